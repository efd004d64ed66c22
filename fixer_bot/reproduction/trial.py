"""How a run of settled examples went, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fixer_bot.issue.model import Check, Example
from fixer_bot.running.worker.judging import displayed

_WANTS = {
    "gives": "give {value}",
    "prints": "print {value}",
    "raises": "raise {value}",
    "completes": "run without an error",
    "differs": "give something else",
    "same": "give the same as `{other}`",
    "like": "give the same type as `{other}`",
    "is_a": "give an instance of {value}",
    "includes": "include {value}",
    "excludes": "not include {value}",
}


@dataclass(frozen=True)
class Trial:
    """`doubts` are outputs that changed, where the issue doesn't say whether they were right."""

    passed: bool
    detail: str = ""
    doubts: tuple[str, ...] = ()
    proves: bool = False  # it passed, and that shows the fix to be the one asked for


def trial_of(runs: Sequence[tuple[Example, dict[str, Any]]]) -> Trial:
    failures: dict[bool, list[str]] = {True: [], False: []}
    for example, reply in runs:
        for check, held in zip(example.checks, reply["checks"], strict=False):
            if not held:
                failures[check.firm].append(described(example, check, _did(check, reply["steps"])))
    doubts = tuple(failures[False])
    if failures[True]:
        return Trial(False, "; ".join(failures[True][:3]), doubts)
    broken = [check for example, _ in runs for check in example.checks if check.broken]
    if all(check.weak and check.relation == "differs" for check in broken):
        return Trial(
            True, "the example's output changed, but the issue doesn't say what it should be", doubts
        )
    return Trial(True, "the example failed before and passes now", doubts, proves=True)


def _did(check: Check, steps: list[dict[str, Any]]) -> str:
    if not steps or "test" in steps[0]:
        failed = (step for step in steps if step["error"] and check.value in ("", step["test"]))
        return next(map(displayed, failed), "no test that passes")
    return displayed(steps[check.step])


def described(example: Example, check: Check, did: str) -> str:
    if example.kind != "code":
        return f"`{check.value or example.target or 'the test'}` should pass, but gives {_short(did)}"
    other = example.steps[check.other].source if check.other is not None else ""
    value = _short(check.value.replace("|", " or ") if check.relation == "raises" else check.value)
    wants = _WANTS[check.relation].format(value=value or "an error", other=_short(other))
    part = f" (as `{check.part}`)" if check.part else ""
    source = _short(example.steps[check.step].source)
    if source.startswith("assert") and check.relation == "completes":
        return f"`{source}` should hold, but gives {_short(did)}"
    return f"`{source}`{part} should {wants}, but gives {_short(did) or 'nothing'}"


def _short(text: str) -> str:
    line = text.strip().replace("\n", "\\n")
    return line if len(line) <= 300 else f"{line[:150]} ... {line[-145:]}"
