"""What fixer-bot and a process that records calls tell each other, through two files in a private folder."""

from __future__ import annotations

from typing import Literal, TypedDict

from ..testing.records import ChangedLines

PLAN_FILE = "behaviour-plan.json"
REPORT_FILE = "behaviour-report.jsonl"
EXAMPLE = "the example"  # the origin of a call that no test made
HANG = "Hang"  # the `error` of an input that ran out of time
PRINTED = ""  # the key of `Outcome.effects` for standard output

# What a varied value is. An "odd" one has another type, which the function may never have been meant for.
Nature = Literal["ordinary", "empty", "odd"]


class Definition(TypedDict):
    """A function as source, from its `def` on."""

    scope: list[str]  # the classes around it, outermost first
    name: str
    source: str
    line: int


class OldFunction(Definition):
    decorators: list[str]
    new_line: int  # of the `def` that replaces it; 0 if there is none
    new_start: int  # the same with its decorators; 0 also if those changed


class OldStatement(TypedDict):
    scope: list[str]
    source: str


class Twin(TypedDict):
    """A function that is like a changed one, and was left as it was."""

    path: str
    module: str
    definition: Definition
    is_short: bool  # so short that two functions are alike by chance, as `add` and a faulty `subtract` are
    mended: str  # its source with the same edit made; empty where the edit doesn't fit


class Watched(TypedDict):
    """A function whose calls are recorded."""

    name: str
    line: int
    is_new: bool  # then the old side is the method that it overrides
    only_from_outside: bool  # it merely calls a changed function, so only a test's own calls add anything
    optional: list[str]  # the parameters that take None
    twins: list[Twin]
    omissions: dict[str, Definition]  # by the "PATH:LINE" of an added statement: the function without it


class ChangedFile(TypedDict):
    """How to watch one file, and all that it takes to put its old code back in a running process."""

    lines: ChangedLines
    removed_lines: list[int]
    watched: list[Watched]
    old_functions: list[OldFunction]
    old_statements: list[OldStatement]
    new_members: list[list[str]]  # each is the classes, then the name that the change adds to the last


class Script(TypedDict):
    """Statements of the example, of which the first is varied and the last is asked about."""

    sources: list[str]
    nature: Nature


class Plan(TypedDict):
    root: str
    files: dict[str, ChangedFile]
    constants: list[str]  # the literals in changed lines, as source
    test_files: list[str]
    seconds: float  # of CPU, for all replays in the process


class ExampleStep(TypedDict):
    source: str
    scripts: list[Script]  # those that start at this step; the first is not varied


class Outcome(TypedDict):
    """What one side did with one input."""

    text: str  # the result, or the exception with its message
    error: str  # the exception's class; empty if there was none
    deliberate: bool  # it came from a `raise` statement of the project
    place: str  # "PATH:LINE" of the project's last line before the exception
    effects: dict[str, str]  # what it changed in its arguments, such as {"cart.items": "[]"}
    lines: list[str]  # the changed lines that it executed, as "PATH:LINE"


class Replay(TypedDict):
    input: str  # as code; empty where the call showed no difference, or this one was not run again
    varied: str  # the parameter, or "parameter.attribute"; empty for the call as it was made
    nature: Nature
    before: Outcome
    after: Outcome
    cause: str  # the added statement without which the two would agree, if there is one


class TwinReplay(TypedDict):
    twin: Twin
    input: str
    as_it_is: Outcome
    mended: Outcome | None


class Recorded(TypedDict):
    """One line of the report: a real call, and its variations on both sides."""

    origin: str  # a test's id, or EXAMPLE
    path: str  # empty for statements of the example, like the next two
    function: str
    line: int
    is_direct: bool  # the test or the example made it itself
    replays: list[Replay]
    twins: list[TwinReplay]
    needed_lines: list[str]  # the added statements without which the real call has another result
    unrepeatable: int  # inputs that reach outside the process, or take too long
    unsteady: int  # inputs on which one side disagrees with itself
    is_last: bool  # the time is spent


def differ(one: Outcome, other: Outcome) -> bool:
    """Two ways to word the same exception are one answer."""
    if one["error"] or other["error"]:
        return one["error"] != other["error"]
    return one["text"] != other["text"] or one["effects"] != other["effects"]
