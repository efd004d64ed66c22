"""When a check that a patch fails may be our misreading of the issue, and so only warns.

The base's run chooses the readings. The patch's run can still speak against one:

    wanted `Max[x,2]`, got `Max[2, x]`      the result changed to the wanted one, in another order
    wanted `A^2`, got `tr(A^2)`             the result changed to hold the wanted one, as a part
    two calls shown, one blamed by us       the other one changed, so the issue may be about that
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fixer_bot.issue.model import Check
from fixer_bot.running.worker.matching import NOTHING, literal

_FORMULA = re.compile(r"\w[(\[].*,|\w ?[*+] ?\w")


class Unmet(NamedTuple):
    """A check that doesn't hold with a patch, and what its step did."""

    check: Check
    did: str
    raised: bool


def may_be_misread(failure: Unmet, all_unmet: Sequence[Unmet]) -> bool:
    """`all_unmet` are those of the same example."""
    check, did = failure.check, failure.did
    if not check.broken:
        return False
    if did == check.was:
        return _names_no_result(check) and any(_is_another_suspect(it, check) for it in all_unmet)
    return check.relation == "gives" and (_is_written_another_way(check, did) or _was_a_part(check, did))


def _names_no_result(check: Check) -> bool:
    """Then it was we who chose the step, as no wanted value ties the issue's words to it."""
    return check.weak or (check.relation == "raises" and not check.value)


def _is_another_suspect(unmet: Unmet, blamed: Check) -> bool:
    """A step that was not known to be right, and that the patch gives another result."""
    check = unmet.check
    is_shown = check.relation == "gives" and check.step != blamed.step
    return is_shown and not (check.broken or check.firm or unmet.raised)


def _is_written_another_way(check: Check, did: str) -> bool:
    """People write a formula from memory, and its program puts it in order."""
    wanted = literal(check.value)
    is_formula = (wanted is NOTHING or isinstance(wanted, str)) and _FORMULA.search(check.value) is not None
    return is_formula and _pieces(check.value) == _pieces(did) != _pieces(check.was)


def _was_a_part(check: Check, did: str) -> bool:
    """A value far shorter than a text may have been meant for a part of it."""
    is_text = isinstance(literal(check.was), str) and isinstance(literal(did), str)
    wanted, before, after = map(_pieces, (check.value, check.was, did))
    is_short = 0 < 2 * wanted.total() < before.total()
    return is_text and is_short and wanted <= after and not wanted <= before


def _pieces(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+|[^\w\s'\"]", text))
