"""What fixer-bot and a test process tell each other, through two files in a private folder."""

from __future__ import annotations

from typing import Literal, TypedDict

FOLDER_VARIABLE = "FIXER_BOT_TESTS"
PLAN_FILE = "plan.json"
REPORT_FILE = "report.jsonl"

# "slow" is a test that was interrupted at its limit; "waiting" one that was collected and never reached.
Outcome = Literal["passed", "failed", "skipped", "slow", "waiting"]
HitKind = Literal[
    "called",  # a function of a changed file, itself unchanged
    "entered",  # a changed function
    "executed",  # a changed statement in a function
    "probed",  # a file with changed functions was imported
    "loaded",  # a file was imported whose change lies outside its functions
    "read",  # a changed file other than Python was opened by the product
    "read-by-test",  # the same, by a test's own code
]


class ChangedLines(TypedDict):
    added: list[int]
    gaps: list[list[int]]  # where lines were only removed: the line that follows, and their indentation


class Plan(TypedDict):
    root: str
    hooks_unittest: bool
    watcher: str
    changed: dict[str, ChangedLines]
    data: list[str]  # the changed files that aren't Python
    test_files: list[str]  # all that the project has, for "read-by-test"
    files: list[str]  # those of this run; empty where the command decides
    only: list[str]  # ids, or their beginnings up to a `::` or `[`; empty for all
    omit: list[str]  # the same
    must: list[str]  # the same, for tests that run although the allowance is spent
    allowance: float  # CPU seconds for all tests; 0 for no limit
    cpu_limit: float  # the same for one test
    wall_limit: float


class Event(TypedDict, total=False):
    """One line of the report. Hits belong to the test that has started and not ended, if there is one."""

    cpu: float
    ready: bool  # the runner itself has started
    listed: list[str]
    started: str
    ended: str
    outcome: Outcome
    seconds: float
    message: str
    traceback: str
    hits: list[str]  # each is "KIND LINE PATH::FUNCTION"
    cut: bool  # the allowance is spent


def is_among(test: str, chosen: set[str]) -> bool:
    """Whether a test is chosen itself, or by its function, its class or its file."""
    function = test.partition("[")[0]
    parts = function.split("::")
    return test in chosen or any("::".join(parts[:end]) in chosen for end in range(1, len(parts) + 1))
