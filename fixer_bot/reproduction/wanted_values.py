"""What a wanted value means, given the value that the step has now."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fixer_bot.issue.model import Check, Step, Wish
from fixer_bot.reproduction.targets import ORDINALS, is_shown
from fixer_bot.running.worker.judging import displayed
from fixer_bot.running.worker.matching import NOTHING, literal, same_text

OPPOSITE = {"True": "False", "False": "True"}


def value_check(wish: Wish, index: int, step: Step, seen: dict[str, Any]) -> Check | None:
    """None where the wish can't be about this step."""
    is_bare_text = seen["value"] is None and seen["printed"][:1] not in ("", "'", '"')
    if is_bare_text and wish.words and isinstance(literal(wish.value), str):
        wish = replace(wish, value=literal(wish.value))  # a sentence puts quotes round what is printed
    check = Check(index, wish.relation, wish.value, broken=True)
    if wish.relation == "differs":
        if wish.value not in seen["gives"]:
            return None
        if seen["value"] in OPPOSITE:
            return replace(check, relation="gives", value=OPPOSITE[seen["value"]])
        return replace(check, value=displayed(seen), weak=True)
    if wish.relation == "counts":
        count = displayed(seen)
        is_counted = count in (wish.value, wish.instead_of)
        return Check(index, "gives", wish.value, broken=count != wish.value) if is_counted else None
    if wish.relation != "gives":
        return check
    if wish.value == "empty":
        return replace(check, value="0", part="len(_)")
    if seen["error"]:
        return check
    if wish.value in seen["gives"] or same_text(wish.value, seen["printed"]):
        form = _wanted_form(wish, step, seen)
        return replace(check, value=repr(form), part="repr(_)") if form else replace(check, broken=False)
    if wish.value == step.shown or (wish.value == wish.instead_of and wish.words):
        return None
    return next(_parts(wish, check, seen), None) or _whole(wish, check, seen)


def _wanted_form(wish: Wish, step: Step, seen: dict[str, Any]) -> str:
    """The repr that is wanted, where a report is about a difference that `==` overlooks, as of 2.0 from 2."""
    shown, wanted = step.shown or wish.instead_of, wish.value.replace('"', "'")
    if shown != seen["value"] or seen["printed"] or seen["type"] in ("dict", "set", "list", "tuple", "str"):
        return ""
    if shown.replace('"', "'").replace(" ", "") == wanted.replace(" ", ""):
        return ""
    if literal(wish.value) is not NOTHING:
        return repr(literal(wish.value))
    call = re.fullmatch(r"([\w.]+\()[^=]*\)", wanted)
    return wanted if call and shown.startswith(call[1]) and shown.count(",") == wanted.count(",") else ""


def _parts(wish: Wish, check: Check, seen: dict[str, Any]) -> Iterator[Check]:
    """Readings in which the wish is about one key, item, attribute or line of the result."""
    now, wanted = literal(seen["value"] or ""), literal(wish.value)
    words = re.findall(r"[\w@#-]+", wish.words)[::-1][:8]
    if wanted is not NOTHING and isinstance(now, dict) and not isinstance(wanted, dict):
        for key in (word for word in words if word in now):
            yield replace(check, value=repr({**now, key: wanted}))
    if isinstance(now, list | tuple) and not isinstance(wanted, list | tuple):
        for position in (ORDINALS[word] for word in words if word in ORDINALS):
            yield replace(check, part=f"_[{position}]") if position < len(now) else check
    if isinstance(wanted, int) and not isinstance(now, int | float) and {"length", "len"} & set(words):
        yield replace(check, part="len(_)")
    if now is NOTHING and wanted is not NOTHING:
        for name in (word for word in words if word in seen["attributes"]):
            yield replace(check, part=f"_.{name}", broken=seen["attributes"][name] != repr(wanted))
    if isinstance(now, float) and "." in wish.value and re.search(r"about|roughly|approx|around", wish.words):
        yield replace(check, part=f"round(_, {len(wish.value.partition('.')[2])})")
    text = seen["printed"] or (now if isinstance(now, str) else "")
    old, new = (
        literal(each) if isinstance(literal(each), str) else each for each in (wish.instead_of, wish.value)
    )
    if old and text.count(old) == 1 and not is_shown(wish.instead_of, seen):
        yield replace(
            check, value=text.replace(old, new) if seen["printed"] else repr(text.replace(old, new))
        )


def _whole(wish: Wish, check: Check, seen: dict[str, Any]) -> Check | None:
    now, wanted = literal(seen["value"] or ""), literal(wish.value)
    is_code = re.fullmatch(r"[\w.]+\(.*\)|[\[({].*|b?['\"].*|None|True|False", wish.value, re.DOTALL)
    if isinstance(now, str) and not seen["printed"] and not is_code:
        return replace(check, value=repr(wish.value), broken=now != wish.value)  # prose leaves the quotes out
    if not wish.words:
        return check
    is_container = isinstance(now, list | tuple | dict | set) and len(now) > 1
    if is_container and isinstance(wanted, str | int | float) and not wish.instead_of:
        return replace(check, relation="includes", weak=True)
    if wish.tentative and wanted is not NOTHING and now is not NOTHING and type(wanted) is not type(now):
        return None
    return None if wish.value.isidentifier() and wanted is NOTHING and isinstance(now, int | float) else check
