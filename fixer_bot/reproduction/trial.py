"""Trying settled examples on a candidate, and saying in words how that went."""

from collections.abc import Sequence
from dataclasses import dataclass

from fixer_bot.errors import CannotRun
from fixer_bot.issue.model import Check, Example
from fixer_bot.reproduction.evaluating import HANG_SECONDS, STEP_SECONDS, Evaluator
from fixer_bot.reproduction.misreading import Unmet, may_be_misread
from fixer_bot.running.worker.judging import displayed
from fixer_bot.running.worker.records import StepResult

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
_MOST_FAILURES = 3
_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Trial:
    """`doubts` are results that the issue doesn't say plainly to be right or wrong."""

    passed: bool
    detail: str = ""
    doubts: tuple[str, ...] = ()
    proves: bool = False  # it passed, and that shows the fix to be the one asked for


def trial_of(examples: Sequence[Example], evaluator: Evaluator) -> Trial:
    failures: list[str] = []
    doubts: list[str] = []
    proves = False
    for example in examples:
        hung = any(check.timed_out for check in example.checks)
        try:
            reply = evaluator.run(example, HANG_SECONDS if hung else STEP_SECONDS)
        except CannotRun as error:
            return Trial(False, str(error))
        unmet = []
        for check, held in zip(example.checks, reply["checks"], strict=False):
            if held:
                proves = proves or (check.broken and check.relation != "differs")
            elif not (check.is_guess and check.relation == "same"):  # too faint a guess to warn of
                unmet.append(_unmet(check, reply["steps"]))
        for failure in unmet:
            words = described(example, failure.check, failure.did)
            if failure.check.firm and not may_be_misread(failure, unmet):
                failures.append(words)
            else:
                doubts.append(words)
    if failures:
        return Trial(False, "; ".join(failures[:_MOST_FAILURES]), tuple(doubts))
    if proves:
        return Trial(True, "the example failed before and passes now", tuple(doubts), proves=True)
    bugs = [(example, check) for example in examples for check in example.checks if check.broken]
    advice = f"; {line_that_would_do(bugs[0][0], bugs[0][1].step)}" if bugs else ""
    return Trial(
        True, f"the example is no evidence, as what it should give is not certain{advice}", tuple(doubts)
    )


def _unmet(check: Check, steps: list[StepResult]) -> Unmet:
    if not steps or any(step["test"] for step in steps):
        failed = (step for step in steps if step["error"] and check.value in ("", step["test"]))
        return Unmet(check, next(map(displayed, failed), "no test that passes"), raised=True)
    return Unmet(check, displayed(steps[check.step]), raised=steps[check.step]["error"] is not None)


def line_that_would_do(example: Example, index: int) -> str:
    """What to add to an issue that wasn't understood."""
    source = _short(example.label(index))
    verb = "print" if example.steps[index].command else "give"
    return f'a line such as "`{source}` should {verb} `...`" in the issue or in --hint would settle it'


def described(example: Example, check: Check, did: str) -> str:
    if example.kind != "code":
        return f"`{check.value or example.target or 'the test'}` should pass, but gives {_short(did)}"
    other = example.label(check.other) if check.other is not None else ""
    value = _short(check.value.replace("|", " or ") if check.relation == "raises" else check.value)
    wants = _WANTS[check.relation].format(value=value or "an error", other=_short(other))
    part = f" (as `{check.part}`)" if check.part else ""
    source = _short(example.label(check.step))
    if source.startswith("assert") and check.relation == "completes":
        return f"`{source}` should hold, but gives {_short(did)}"
    should = "should perhaps" if check.broken and not check.firm else "should"
    return f"`{source}`{part} {should} {wants}, but gives {_short(did) or 'nothing'}"


def _short(text: str) -> str:
    line = text.strip().replace("\n", "\\n")
    half = _LONGEST_TEXT // 2
    return line if len(line) <= _LONGEST_TEXT else f"{line[:half]} ... {line[-half:]}"
