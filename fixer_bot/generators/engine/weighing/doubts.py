"""Candidates that are never written on their weight alone, whatever they pass."""

from fixer_bot.generators.engine.edits.site import Edit
from fixer_bot.generators.engine.edits.tokens import is_name, removed_and_added
from fixer_bot.generators.engine.suspects.named import named_siblings
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.weighing.decision import Doubt


def of_a_pair(candidate: Candidate, *, each_mends_a_check: bool) -> Doubt | None:
    """With thousands of edits to pair, some two fit any example. Two are believed as one mistake made twice,
    or as two faults that the example shows apart, in different functions."""
    first, *others = candidate.edits
    if all(_is_the_same_change(first, other) for other in others):
        return None
    functions = {edit.site.function for edit in candidate.edits}
    if each_mends_a_check and len(functions) == len(candidate.edits):
        return None
    return Doubt("it takes two unlike edits to pass, and such a pair may only happen to fit")


def _is_the_same_change(one: Edit, other: Edit) -> bool:
    return one.kind == other.kind and _gist(one) == _gist(other)


def _gist(edit: Edit) -> list[set[str]]:
    """What it removes and adds, less the variables at hand."""
    own = {*edit.site.variables, *edit.site.bound}
    return [
        {token for token in side if not (is_name(token) and token in own)} for side in removed_and_added(edit)
    ]


def of_half_a_fix(candidate: Candidate) -> Doubt | None:
    edited = {edit.site.function for edit in candidate.edits}
    for sibling in named_siblings(candidate.edits[0].site):
        if sibling.function not in edited:
            return Doubt(f"the issue says the same of `{sibling.function.name}`, which it leaves as it is")
    return None
