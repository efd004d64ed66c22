"""The project's tests and doctests as the search uses them: passing runs to contrast, and a quick filter."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fixer_bot.generators.engine.suspects.observed import Line
from fixer_bot.generators.engine.trying.bench import Place, Worker, WorkerLost
from fixer_bot.generators.engine.trying.candidate import Candidate

_PROFILE_SECONDS = 2.5
_QUICK_SECONDS = 0.4
_THOROUGH_SECONDS = 3.0
_WATCH_SECONDS = 0.15
_SAMPLE = 30


class Suite:
    def __init__(self, worker: Worker | None) -> None:
        self.reaching: dict[Line, list[str]] = defaultdict(list)
        self._red_reaching: dict[Line, list[str]] = defaultdict(list)
        self._worker = worker
        self._unprofiled: list[str] = []
        self._killers: list[str] = []
        self._red: set[str] = set()

    @property
    def cpu_seconds(self) -> float:
        return self._worker.cpu_seconds if self._worker else 0.0

    def begin_profile(self, words: frozenset[str]) -> None:
        """Start running tests to see which lines they reach; those named like the issue go first."""
        with self._doing_without():
            if self._worker:
                self._unprofiled = _varied_first(self._worker.ask("collected"), words)
                self._worker.begin("profile", names=self._unprofiled, seconds=_PROFILE_SECONDS)

    @contextmanager
    def _doing_without(self) -> Iterator[None]:
        """Tests that can't be run here are left to the review."""
        try:
            yield
        except WorkerLost:
            self._worker = None

    def finish_profile(self) -> None:
        profile: dict[str, tuple[bool, dict[str, list[int]]]] = {}
        with self._doing_without():
            profile = (self._worker and self._worker.answer()) or {}
        if not profile:
            self._worker = None  # they end or stall their process on the base too
        for name, (passes, lines) in profile.items():
            if not passes:
                self._red.add(name)
            for path, numbers in lines.items():
                for number in numbers:
                    (self.reaching if passes else self._red_reaching)[path, number].append(name)
        self._unprofiled = [name for name in self._unprofiled if name not in profile]

    def reach(self, lines: Sequence[Line]) -> list[str]:
        """The passing tests that are known to run any of the lines."""
        return _tests_at(lines, self.reaching)

    def footprints(
        self, candidate: Candidate, place: Place | None, lines: Sequence[Line]
    ) -> dict[str, list[int]]:
        """The lines run at `place` by a sample of the passing tests that reach `lines`."""
        return self._passing(candidate, place, self.reach(lines), _WATCH_SECONDS)

    def mended_by(self, candidate: Candidate) -> frozenset[str]:
        """Of the tests that reach the edit and fail on the base, those that the candidate turns green."""
        paths = candidate.splices if candidate.needs_import else ()
        lines = [*candidate.lines, *(line for line in self._red_reaching if line[0] in paths)]
        green = list(self._passing(candidate, None, _tests_at(lines, self._red_reaching), _QUICK_SECONDS))
        # A test that was red only for what ran before it is no evidence.
        return frozenset(green) - self._passing(Candidate(), None, green, _THOROUGH_SECONDS).keys()

    def _passing(
        self, candidate: Candidate, place: Place | None, names: list[str], seconds: float
    ) -> dict[str, list[int]]:
        if not (self._worker and names):
            return {}
        sample = names[:: 1 + len(names) // _SAMPLE]
        return (
            self._worker.ask(
                "footprints", candidate=candidate.wire, function=place, names=sample, seconds=seconds
            )
            or {}
        )

    def broken_by(self, candidate: Candidate, *, thorough: bool = False, known_only: bool = False) -> str:
        """A test that passes on the base and fails with the candidate; empty if none turns up in the time."""
        if self._worker is None:
            return ""
        near = self.reach(candidate.lines)
        if candidate.needs_import:
            near = self.reach([line for line in self.reaching if line[0] in candidate.splices])
        names = list(dict.fromkeys([*self._killers[::-1], *near, *self._unprofiled * (thorough or not near)]))
        names = self._killers[::-1] if known_only else names
        seconds = _THOROUGH_SECONDS if thorough else _QUICK_SECONDS
        for _ in range(5):
            names = [name for name in names if name not in self._red]
            failed = self._first_failure(candidate, names, seconds) if names else ""
            if not failed or failed in self._killers:
                return failed
            if failed not in names or self._is_to_blame(candidate, failed):
                self._killers.append(failed)
                return failed
            self._red.add(failed)
        return ""

    def _is_to_blame(self, candidate: Candidate, name: str) -> bool:
        """A test may be red already, or depend on which tests ran before it."""
        fails_anyway = self._first_failure(Candidate(), [name], _THOROUGH_SECONDS)
        return not fails_anyway and bool(self._first_failure(candidate, [name], _THOROUGH_SECONDS))

    def _first_failure(self, candidate: Candidate, names: list[str], seconds: float) -> str:
        assert self._worker
        failed = self._worker.ask("test", candidate=candidate.wire, names=names, seconds=seconds)
        return "the tests' process" if failed is None else str(failed)


def _tests_at(lines: Sequence[Line], reaching: dict[Line, list[str]]) -> list[str]:
    return list(dict.fromkeys(name for line in lines for name in reaching.get(line, ())))


def _varied_first(names: list[str], words: frozenset[str]) -> list[str]:
    """One case of each test before the second of any, as there may be no time for all."""
    cases: dict[str, list[str]] = defaultdict(list)
    for name in names:
        cases[name.partition("[")[0]].append(name)
    telling = [word for word in words if len(word) > 3]
    tests = sorted(cases, key=lambda test: -sum(word in test.lower() for word in telling))
    return [name for row in itertools.zip_longest(*(cases[test] for test in tests)) for name in row if name]
