"""What fixer-bot and the worker that runs examples say to each other. Both sides import these types.

    fixer-bot                                  worker
    Request(example, questions)       ──►      runs each step, and answers the questions about it
                                      ◄──      Reply(steps)
    Request(example with its checks)  ──►      runs each step, and judges the checks on it
                                      ◄──      Reply(steps, checks)

Records travel as JSON, so a tuple arrives as a list.
"""

from __future__ import annotations

from typing import TypedDict

HANG = "Hang"  # the `type` of the failure of a step that ran out of time
EXIT = "CommandFailed"  # and of a command that ended with a status other than 0


class StepRecord(TypedDict):
    """The fields of `issue.model.Step` that the worker reads."""

    source: str
    prepares: bool


class Condition(TypedDict):
    """What `judging.holds` needs of a check."""

    relation: str
    value: str
    part: str
    other: int | None


class CheckRecord(Condition):
    """An `issue.model.Check`, as `dataclasses.asdict` gives it."""

    step: int
    broken: bool
    firm: bool
    weak: bool
    was: str
    timed_out: bool


class ExampleRecord(TypedDict):
    """The fields of `issue.model.Example` that the worker reads."""

    kind: str
    steps: list[StepRecord]
    target: str
    checks: list[CheckRecord]


class Failure(TypedDict):
    """An exception."""

    type: str
    kinds: list[str]  # the names of its class and of that one's bases
    message: str
    deliberate: bool  # it comes from a `raise` statement, and passed through the project's code
    frames: list[tuple[str, int, str]]  # path, line and function in the project, outermost first


class StepResult(TypedDict):
    """What one step did."""

    value: str | None  # the repr of what it computes, assigns or prints; None if there is no such thing
    text: str | None  # the same value's str, for a step that was looked at
    type: str  # the name of the value's class
    assigned: bool  # so a prompt would not show the value
    printed: str
    logged: str  # standard error
    error: Failure | None
    lines: dict[str, list[int]]  # those of the project that it ran, by path, if tracing was asked for
    gives: list[str]  # which of `Questions.values` it gives
    attributes: dict[str, str]  # which of `Questions.words` its value has as attributes, with their reprs
    test: str  # where the example is a pytest run, a step is a test, and this is its id
    passed: bool  # whether that test passed


class Questions(TypedDict):
    """What to find out about each step, before any check is known."""

    values: list[str]
    words: list[str]
    look_at: list[int]  # steps whose value is to be shown even if it is only assigned


class Request(TypedDict):
    example: ExampleRecord
    questions: Questions | None
    trace: bool
    packages: list[str]  # the project's own, which must be imported from the scratch tree
    timeout: float  # CPU seconds for one step
    patience: float  # seconds by the clock for all of them


class Reply(TypedDict):
    steps: list[StepResult]
    checks: list[bool]  # whether each of the example's holds
    shadowed: list[str]  # files from elsewhere that were imported in place of the project's


def empty_result() -> StepResult:
    """That of a step which did nothing."""
    return StepResult(
        value=None,
        text=None,
        type="",
        assigned=False,
        printed="",
        logged="",
        error=None,
        lines={},
        gives=[],
        attributes={},
        test="",
        passed=False,
    )
