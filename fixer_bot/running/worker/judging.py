"""Whether a step did what a check asks. Values change, so each is judged right after its step."""

from __future__ import annotations

import collections.abc
import numbers
import re
from typing import Any

from .matching import NOTHING, equal, is_value, literal, same_text, steady
from .session import Session
from .watching import Hang, time_limit

_ACCIDENTS = ("NameError", "UnboundLocalError", "RecursionError", "Hang")


def holds(check: dict[str, Any], session: Session) -> bool:
    try:
        with time_limit(session.timeout):
            return _holds(check, session)
    except (Exception, Hang):
        return False


def displayed(step: dict[str, Any]) -> str:
    """What a prompt would show for a step."""
    if step["error"]:
        return ": ".join(filter(None, (step["error"]["type"], step["error"]["message"])))
    return steady(step["printed"] or step["value"] or "")


def _holds(check: dict[str, Any], session: Session) -> bool:
    relation, wanted, step = check["relation"], check["value"], session.steps[-1]
    if relation == "raises":
        return _raises(wanted, step["error"])
    if relation in ("includes", "excludes"):
        text = wanted if not isinstance(literal(wanted), str) else literal(wanted)
        result = "" if session.values[-1] is NOTHING else str(session.values[-1])
        found = any(text in each for each in (step["logged"], result, displayed(step)))
        return found if relation == "includes" else not found and not step["error"]
    if step["error"] or relation == "completes":
        return not step["error"]
    since = session.steps[-1 if check["other"] is None else check["other"] :]
    if relation == "prints":
        return _prints(wanted, since)
    if relation == "differs":
        return "\n".join(filter(None, map(displayed, since))) != str(wanted)
    value = session.values[-1]
    if check["part"]:
        value = eval(check["part"], dict(session.namespace, _=value))
    if relation == "is_a":
        return _is_a(wanted, value)
    if relation == "like":
        return value is not NOTHING and type(value) is type(session.values[check["other"]])
    if relation == "same":
        return _same(since[0], session.values[check["other"]], step, value)
    if step["printed"] and not check["part"] and _prints(wanted, since):
        return True
    return value is not NOTHING and is_value(wanted, value, session.namespace)


def _raises(wanted: str, error: dict[str, Any] | None) -> bool:
    if error is None:
        return False
    if wanted:
        return any(name.rpartition(".")[2] in error["kinds"] for name in wanted.split("|"))
    return bool(error["deliberate"]) and error["type"] not in _ACCIDENTS


def _prints(wanted: str, steps: list[dict[str, Any]]) -> bool:
    printed = "".join(step["printed"] for step in steps)
    everything = "".join(step["printed"] + step["logged"] for step in steps)
    return same_text(wanted, printed) or same_text(wanted, everything)


def _is_a(name: str, value: Any) -> bool:
    abstract = getattr(collections.abc, name.title(), None) or getattr(numbers, name.title(), None)
    if isinstance(abstract, type) and name.lower() != "set" and isinstance(value, abstract):
        return True
    kinds = (bool,) if isinstance(value, bool) else type(value).__mro__
    return any(kind.__name__.lower() == name.rpartition(".")[2].lower() for kind in kinds)


def _same(other: dict[str, Any], other_value: Any, step: dict[str, Any], value: Any) -> bool:
    if other["error"]:
        return False
    if value is NOTHING or other_value is NOTHING:
        return displayed(step) == displayed(other)
    is_telling = not re.search(r" at 0x[0-9a-f]+>", step["value"])
    return (is_telling and step["value"] == other["value"]) or equal(other_value, value)
