"""Whether a step did what a check asks. Values change, so each is judged right after its step."""

from __future__ import annotations

import collections.abc
import numbers
import re
from typing import Any, Sequence

from .matching import NOTHING, equal, is_value, literal, same_text, steady
from .records import EXIT, HANG, Condition, Failure, StepResult
from .session import Session
from .watching import Hang, time_limit

_ACCIDENTS = ("NameError", "UnboundLocalError", "RecursionError", HANG)


def holds(check: Condition, session: Session) -> bool:
    try:
        with time_limit(session.timeout):
            return _holds(check, session)
    except (Exception, Hang):
        return False


def exception_of(step: StepResult) -> Failure | None:
    """What stopped a step. A command that ends with a status of its own has run to its end."""
    error = step["error"]
    return None if error is None or error["type"] == EXIT else error


def displayed(step: StepResult) -> str:
    """What a prompt would show for a step."""
    error = step["error"]
    if error and (exception_of(step) or not step["printed"].strip()):
        return ": ".join(filter(None, (error["type"], error["message"])))
    return steady(step["printed"] or step["value"] or "")


def all_displayed(steps: Sequence[StepResult]) -> str:
    """What a prompt would show for some steps, the last of which is looked at."""
    shown = [step for step in steps[:-1] if step["printed"] or not step["assigned"]]
    return "\n".join(filter(None, map(displayed, [*shown, steps[-1]])))


def _holds(check: Condition, session: Session) -> bool:
    relation, wanted, step = check["relation"], check["value"], session.steps[-1]
    if relation == "raises":
        return _raises(wanted, step["error"])
    if relation == "completes":
        return not step["error"]
    if relation == "includes":
        return _includes(wanted, step, session.values[-1])
    first = -1 if check["other"] is None else check["other"]
    since = session.steps[first:]
    if exception_of(step):
        # Refusing the input is one way to stop giving a wrong result.
        return relation == "differs" and _raises("", step["error"])
    if relation == "excludes":
        return not _includes(wanted, step, session.values[-1])
    if relation == "prints":
        return _prints(wanted, since)
    if relation == "differs":
        return all_displayed(since) != wanted
    value = session.values[-1]
    if check["part"]:
        value = eval(check["part"], dict(session.namespace, _=value))
    if relation == "is_a":
        return _is_a(wanted, value)
    if relation == "like":
        return value is not NOTHING and type(value) is type(session.values[first])
    if relation == "same":
        return _same(since[0], session.values[first], step, value)
    if step["printed"] and not check["part"] and _prints(wanted, since):
        return True
    return value is not NOTHING and is_value(wanted, value, session.namespace)


def _raises(wanted: str, error: Failure | None) -> bool:
    if error is None:
        return False
    if wanted:
        return any(name.rpartition(".")[2] in error["kinds"] for name in wanted.split("|"))
    # An operator refuses by returning NotImplemented, and then Python raises.
    is_refusal = error["type"] == EXIT or (not error["frames"] and "unsupported operand" in error["message"])
    return is_refusal or (error["deliberate"] and error["type"] not in _ACCIDENTS)


def _includes(wanted: str, step: StepResult, value: Any) -> bool:
    text = literal(wanted) if isinstance(literal(wanted), str) else wanted
    result = "" if value is NOTHING else str(value)
    return any(text in shown for shown in (step["logged"], result, displayed(step)))


def _prints(wanted: str, steps: list[StepResult]) -> bool:
    printed = "".join(step["printed"] for step in steps)
    everything = "".join(step["printed"] + step["logged"] for step in steps)
    return same_text(wanted, printed) or same_text(wanted, everything)


def _is_a(name: str, value: Any) -> bool:
    abstract = getattr(collections.abc, name.title(), None) or getattr(numbers, name.title(), None)
    if isinstance(abstract, type) and name.lower() != "set" and isinstance(value, abstract):
        return True
    kinds = (bool,) if isinstance(value, bool) else type(value).__mro__
    return any(kind.__name__.lower() == name.rpartition(".")[2].lower() for kind in kinds)


def _same(other: StepResult, other_value: Any, step: StepResult, value: Any) -> bool:
    if other["error"]:
        return False
    if value is NOTHING or other_value is NOTHING:
        return displayed(step) == displayed(other)
    is_telling = not re.search(r" at 0x[0-9a-f]+>", step["value"] or "")
    return (is_telling and step["value"] == other["value"]) or equal(other_value, value)
