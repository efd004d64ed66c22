"""How one run of tests went, judged by a report for each test and never by the runner's exit code."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fixer_bot.running.worker.testing.records import Event, Outcome

WHOLE_COMMAND = "test-command"  # stands for the exit code, as a command may do more than run tests

_OF_THE_PROCESS = ("probed", "loaded")  # a module is imported once, for all the tests that follow
_REACHING = ("entered", "executed", "read", "read-by-test")


class Hit(NamedTuple):
    """A place in a changed file that was reached. The kinds are those of `records.HitKind`."""

    kind: str
    line: int
    path: str
    function: str

    @property
    def reaches_change(self) -> bool:
        return self.kind in _REACHING


@dataclass
class SuiteRun:
    """Keyed by test id. A file that can't be collected has an outcome under its own path."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)  # of CPU
    messages: dict[str, str] = field(default_factory=dict)
    tracebacks: dict[str, str] = field(default_factory=dict)
    hits: dict[str, set[Hit]] = field(default_factory=dict)
    shared_hits: set[Hit] = field(default_factory=set)  # on import, and in set-up between tests
    cpu_seconds: float = 0.0
    started: bool = False  # the runner itself did
    cut: bool = False  # tests were left waiting for lack of time
    timed_out: bool = False
    last_words: str = ""

    def having(self, *outcomes: Outcome) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome in outcomes]

    def reaches_change(self, test: str) -> bool:
        return any(hit.reaches_change for hit in self.hits.get(test, ()))

    def executes_change(self, test: str) -> bool:
        """Whether it ran a changed line itself, and not only other parts of a changed function."""
        return any(hit.reaches_change and hit.kind != "entered" for hit in self.hits.get(test, ()))

    @property
    def change_ran_for_all(self) -> bool:
        """Whether changed code ran outside the tests, where it may have affected any of them."""
        return any(hit.reaches_change or hit.kind == "loaded" for hit in self.shared_hits)

    def cause_of(self, tests: Iterable[str]) -> str:
        """Why the first of these tests that says so did not pass; failing that, the runner's last words."""
        messages = (self.messages.get(test) for test in tests)
        return next(filter(None, messages), self.last_words or "no test was found")

    def fail(self, test: str, message: str) -> None:
        self.outcomes[test] = "failed"
        self.messages[test] = message

    def absorb(self, later: "SuiteRun") -> None:
        """Add another run. A test that it only listed keeps the outcome that it has."""
        for test, outcome in later.outcomes.items():
            if outcome != "waiting" or test not in self.outcomes:
                self.outcomes[test] = outcome
        self.seconds |= later.seconds
        self.messages |= later.messages
        self.tracebacks |= later.tracebacks
        self.hits |= later.hits
        self.shared_hits |= later.shared_hits
        self.cpu_seconds += later.cpu_seconds
        self.started |= later.started
        self.cut |= later.cut
        self.timed_out |= later.timed_out
        self.last_words = later.last_words or self.last_words


def file_of(test: str) -> str:
    return test.partition("::")[0]


def function_of(test: str) -> str:
    """The id without its parameters."""
    return test.partition("[")[0]


def is_single_test(test: str) -> bool:
    return "::" in test


def read_report(report: Path, folder: Path, *, timed_out: bool) -> SuiteRun:
    """`folder` is the scratch tree, which is taken out of the paths in messages."""
    run = SuiteRun(timed_out=timed_out, cut=timed_out)
    unfinished = ""
    for event in _events(report):
        for hit in map(_hit, event.get("hits", ())):
            is_shared = not unfinished or hit.kind in _OF_THE_PROCESS
            (run.shared_hits if is_shared else run.hits.setdefault(unfinished, set())).add(hit)
        for test in event.get("listed", ()):
            run.outcomes.setdefault(test, "waiting")
        run.started |= event.get("ready", False)
        run.cut |= event.get("cut", False)
        run.cpu_seconds = max(run.cpu_seconds, event.get("cpu", 0))
        unfinished = event.get("started", unfinished)
        if "ended" in event:
            _note_ending(run, event, folder)
            unfinished = ""
    if unfinished and timed_out:
        run.outcomes[unfinished] = "slow"
    elif unfinished:
        run.fail(unfinished, "the process ends during it")
    return run


def _note_ending(run: SuiteRun, event: Event, folder: Path) -> None:
    test = event["ended"]
    if run.outcomes.get(test) == "failed":  # a runner may run a test twice
        return
    run.outcomes[test] = event["outcome"]
    run.seconds[test] = event["seconds"]
    run.messages[test] = event["message"].replace(f"{folder}/", "")
    run.tracebacks[test] = event["traceback"].replace(f"{folder}/", "")


def _events(report: Path) -> Iterator[Event]:
    for line in report.read_bytes().splitlines():
        with suppress(ValueError):  # the last line of a killed run
            yield json.loads(line)


def _hit(written: str) -> Hit:
    kind, line, place = written.split(" ", 2)
    path, _, function = place.rpartition("::")
    return Hit(kind, int(line), path, function)
