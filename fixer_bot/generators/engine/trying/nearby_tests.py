"""The project's tests and doctests as the search uses them: passing runs to contrast, and a quick filter.

First they are run once to learn which lines each reaches. A candidate that edits line 40 then meets only the
tests that reach line 40, and before those, any test that has already ruled another candidate out.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fixer_bot.generators.engine.suspects.observed import Line
from fixer_bot.generators.engine.trying.candidate import UNPATCHED, Candidate
from fixer_bot.generators.engine.trying.connection import Connection, WorkerLost
from fixer_bot.running.worker.search.records import FunctionPlace, ListRequest, TestRecord, TestRequest

# Allowances of work (see the worker's `metering.py`), set so that a run spends about a fifth on tests.
_PROFILE = 2.0
_THOROUGH = 1.5  # for the leader
_QUICK = 0.3  # for any other candidate
_WATCHED = 0.12
_FORK = 0.01
_COLLECTION = 0.5  # after an edit that needs the project imported again

_SAMPLE = 30  # tests to watch
_MOST_EXCUSED = 5  # tests that turn out to fail anyway, in one look at one candidate
_SHORTEST_TELLING_WORD = 4


@dataclass
class _Reach:
    """Which tests run each line."""

    by_line: dict[Line, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, test: TestRecord) -> None:
        for path, numbers in test["lines"].items():
            for number in numbers:
                self.by_line[path, number].append(test["name"])

    def at(self, lines: Iterable[Line]) -> list[str]:
        return list(dict.fromkeys(name for line in lines for name in self.by_line.get(line, ())))

    def of(self, candidate: Candidate) -> list[str]:
        """What is set up at import may be used anywhere in its file."""
        if candidate.needs_import:
            return self.at(line for line in self.by_line if line[0] in candidate.splices)
        return self.at(candidate.lines)


class NearbyTests:
    """With no worker, or once the tests have ended theirs, it finds nothing: the review still runs them."""

    def __init__(self, worker: Connection | None) -> None:
        self.work = 0.0
        self._worker = worker
        self._green, self._red = _Reach(), _Reach()
        self._unprofiled: list[str] = []
        self._killers: list[str] = []  # the latest first
        self._excused: set[str] = set()

    def begin_profile(self, words: frozenset[str]) -> None:
        """Start running tests to see which lines they reach; those named like the issue go first."""
        if self._worker is None:
            return
        try:
            self._worker.send(ListRequest(do="list"))
            self._unprofiled = _varied_first(self._worker.answer(), words)
        except WorkerLost:
            self._worker = None
            return
        request = _request(UNPATCHED, self._unprofiled, _PROFILE)
        request["note_lines"] = True
        self._worker.send(request)

    def finish_profile(self) -> None:
        try:
            profile: list[TestRecord] | None = self._worker.answer() if self._worker else None
        except WorkerLost:
            profile = None
        if not profile:
            self._worker = None
            return
        for test in profile:
            if test["passed"]:
                self._green.add(test)
            elif not test["timed_out"]:
                self._red.add(test)
        started = {test["name"] for test in profile}
        self._unprofiled = [name for name in self._unprofiled if name not in started]

    def reach(self, lines: Sequence[Line]) -> list[str]:
        """The passing tests that are known to run any of the lines."""
        return self._green.at(lines)

    def reaching(self, candidate: Candidate) -> list[str]:
        return self._green.of(candidate)

    def footprints(
        self, candidate: Candidate, function: FunctionPlace, lines: Sequence[Line]
    ) -> dict[str, list[int]]:
        """The lines run in `function` by a sample of the passing tests that reach `lines`."""
        request = _request(candidate, _sample(self.reach(lines)), _WATCHED)
        request["function"] = function
        return {test["name"]: test["offsets"] for test in self._run(request) or () if test["passed"]}

    def mended_by(self, candidate: Candidate) -> frozenset[str]:
        """Of the tests that reach the edit and fail on the base, those that the candidate turns green."""
        green = self._passing(candidate, _sample(self._red.of(candidate)), _QUICK)
        # A test that was red only for what ran before it is no evidence.
        return frozenset(green) - frozenset(self._passing(UNPATCHED, green, _THOROUGH))

    def breaks_a_killer(self, candidate: Candidate) -> bool:
        return self._breaks_any(candidate, self._killers, _QUICK)

    def breaks_a_test(self, candidate: Candidate, *, thorough: bool = False) -> bool:
        """Whether a test turns up, within the allowance, that passes on the base and fails now."""
        names = self.reaching(candidate)
        if thorough or not names:
            names += self._unprofiled
        names = list(dict.fromkeys([*self._killers, *names]))
        return self._breaks_any(candidate, names, _THOROUGH if thorough else _QUICK)

    def _breaks_any(self, candidate: Candidate, names: list[str], allowance: float) -> bool:
        for _ in range(_MOST_EXCUSED):
            request = _request(candidate, [name for name in names if name not in self._excused], allowance)
            request["stop_at_failure"] = True
            tests = self._run(request)
            if tests is None:
                return True  # it kills the process
            if not tests or tests[-1]["passed"]:
                return False
            failed = tests[-1]["name"]
            if failed in self._killers:
                return True
            if self._is_to_blame(candidate, failed):
                self._killers.insert(0, failed)
                return True
            self._excused.add(failed)
        return False

    def _is_to_blame(self, candidate: Candidate, name: str) -> bool:
        """A test may be red already, or depend on which tests ran before it."""
        passed_before = self._passing(UNPATCHED, [name], _THOROUGH)
        return bool(passed_before) and not self._passing(candidate, [name], _THOROUGH)

    def _passing(self, candidate: Candidate, names: list[str], allowance: float) -> list[str]:
        tests = self._run(_request(candidate, names, allowance))
        return [test["name"] for test in tests or () if test["passed"]]

    def _run(self, request: TestRequest) -> list[TestRecord] | None:
        if self._worker is None or not request["names"]:
            return []
        self._worker.send(request)
        tests: list[TestRecord] | None = self._worker.answer()
        self.work += _COLLECTION if request["patch"]["needs_import"] else _FORK
        self.work += sum(test["work"] for test in tests or ())
        return tests


def _request(candidate: Candidate, names: list[str], allowance: float) -> TestRequest:
    return TestRequest(
        do="test",
        patch=candidate.record,
        names=names,
        allowance=allowance,
        stop_at_failure=False,
        note_lines=False,
        function=None,
    )


def _sample(names: list[str]) -> list[str]:
    return names[:: 1 + len(names) // _SAMPLE]


def _varied_first(names: list[str], words: frozenset[str]) -> list[str]:
    """One case of each test before the second of any, as the allowance may not reach them all."""
    cases: dict[str, list[str]] = defaultdict(list)
    for name in names:
        cases[name.partition("[")[0]].append(name)
    telling = [word for word in words if len(word) >= _SHORTEST_TELLING_WORD]
    tests = sorted(cases, key=lambda test: -sum(word in test.lower() for word in telling))
    rounds = itertools.zip_longest(*(cases[test] for test in tests))
    return list(filter(None, itertools.chain.from_iterable(rounds)))
