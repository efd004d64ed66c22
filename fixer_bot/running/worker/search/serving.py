"""The repair engine's worker: it imports the project once, then tries candidate patches in forks.

A batch of candidates is tried in the cheapest way that is sound:

1. all in one fork, each swapped in and out, if the unpatched example still gives its old result afterwards;
2. else each in a fork of its own;
3. and one that can't be swapped in, in a fork that imports the project again.
"""

from __future__ import annotations

import builtins
import gc
import math
import os
import resource
import sys
import time
import warnings
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Callable, List, Optional, TypeVar

from ..channel import Channel
from ..forking import in_child
from ..records import HANG
from ..watching import Hang, time_limit
from .fence import fence_in
from .metering import Meter
from .patching import CannotSwap, Patcher
from .records import (
    VISIT,
    AttemptRequest,
    CheckOutcomeRecord,
    ObserveRequest,
    PatchRecord,
    SearchRequest,
    SearchSubject,
    Splices,
    TestRecord,
    TestRequest,
    TraceRecord,
    TraceRequest,
    VariationRuns,
    Warmed,
    WarmRequest,
)
from .script import RepeatedCode
from .tests import CollectedTests, with_tests
from .tracing import Tracer

T = TypeVar("T")
_Outcome = Optional[List[CheckOutcomeRecord]]

# A child that can't be interrupted is killed by the CPU that it has used, which load doesn't stretch.
_CPU_SECONDS = 20.0  # for a request that runs tests or variations
_START_SECONDS = 2.0  # for an attempt, besides its steps
_IMPORT_SECONDS = 10.0
_SLOWEST_MACHINE = 15  # the clock is only for a child that sleeps, so it allows this many times as long
_MOST_SHARED_WORK = 0.2  # beside a dearer example a fork costs nothing, so each run may as well have its own
_OBJECTS_BETWEEN_COLLECTIONS = (
    50_000  # a collection in a fork touches, and so copies, the pages that it shares
)
_DOES_NOT_COMPILE = (SyntaxError, ValueError, StopIteration)


class _Visits:
    """Stands for a sketch's open condition: true on the chosen visit, or on all of them for 0."""

    count = 0

    def __call__(self, chosen: int) -> bool:
        self.count += 1
        return chosen in (0, self.count)


def _in_child(work: Callable[[], T], cpu_seconds: float) -> T | None:
    def limited() -> T:
        hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
        with suppress(ValueError):  # the user's own limit is lower
            resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(cpu_seconds), hard))
        return work()

    answer: T | None = in_child(limited, _SLOWEST_MACHINE * cpu_seconds)
    return answer


class _Server:
    def __init__(self, subject: RepeatedCode | CollectedTests) -> None:
        self._subject = subject
        self._timeout = 1.0
        self._patcher = Patcher()
        self._unpatched: _Outcome = None  # set where runs can share a process

    def answer(self, request: SearchRequest) -> object:
        if request["do"] == "warm":
            return self._warm(request)
        if request["do"] == "trace":
            return self._trace(request)
        if request["do"] == "attempt":
            return self._attempt(request)
        if request["do"] == "observe":
            return self._observe(request)
        assert isinstance(self._subject, CollectedTests)
        if request["do"] == "list":
            return list(self._subject.items)
        return self._test(self._subject, request)

    def _warm(self, request: WarmRequest) -> Warmed | None:
        self._timeout = request["timeout"]
        self._import_what_it_needs()
        self._patcher = Patcher()
        warmed = self._when_ready(self._timed, _CPU_SECONDS)
        if warmed is None:
            return None
        work, is_steady = self._when_ready(self._metered, _CPU_SECONDS) or (self._timeout, False)
        warmed["work"] = work
        warmed["is_repeatable"] = is_steady and work < _MOST_SHARED_WORK
        if warmed["is_repeatable"]:
            self._unpatched = warmed["checks"]
        return warmed

    def _import_what_it_needs(self) -> None:
        def imported() -> list[str]:
            self._subject.run()
            return list(sys.modules)

        for name in self._when_ready(imported, _CPU_SECONDS) or ():
            if name not in sys.modules and not name.endswith("__main__"):
                with suppress(Exception, SystemExit, Hang), time_limit(_IMPORT_SECONDS):
                    import_module(name)

    def _timed(self) -> Warmed:
        started = time.process_time()
        checks = self._run(False)
        seconds = time.process_time() - started
        paths = self._patcher.paths
        return Warmed(checks=checks, cpu_seconds=seconds, work=0, is_repeatable=False, paths=paths)

    def _metered(self) -> tuple[float, bool]:
        """The work of one run, and whether a second gives the same result by the same lines."""
        first, second = Meter(note_lines=True), Meter(note_lines=True)
        with first.running():
            once = self._run(False)
        if any(check["timed_out"] for check in once):
            return self._timeout, False  # how far it got depends on the machine
        with second.running():
            again = self._run(False)
        return second.work, once == again and first.lines == second.lines

    def _trace(self, request: TraceRequest) -> TraceRecord | None:
        is_afresh = request["patch"]["needs_import"]
        codes = self._patcher.reloading(request["patch"]["splices"]) if is_afresh else {}

        def traced() -> TraceRecord:
            tracer = Tracer(request["wrong"])
            if not is_afresh:
                return tracer.report(self._subject.run(tracer))
            self._patcher.reload(codes)
            return tracer.report(self._subject.run_afresh(tracer))

        return self._when_ready(traced, _CPU_SECONDS)

    def _attempt(self, request: AttemptRequest) -> list[_Outcome]:
        self._timeout, patches = request["timeout"], request["patches"]
        for patch in patches:
            self._patcher.prepare(patch["splices"])
        seconds = _START_SECONDS + len(patches) * self._timeout
        outcomes: dict[int, _Outcome] = {}
        if self._unpatched:
            outcomes.update(self._when_ready(partial(self._together, patches), seconds) or ())
        left = [position for position in range(len(patches)) if position not in outcomes]
        if left:
            outcomes.update(zip(left, self._apart([patches[position] for position in left])))
        return [outcomes.get(position) for position in range(len(patches))]

    def _together(self, patches: list[PatchRecord]) -> list[tuple[int, _Outcome]]:
        """The outcomes of those that can be swapped in; none if one of them has left its mark."""
        outcomes = []
        for position, patch in enumerate(patches):
            if not patch["needs_import"]:
                with suppress(CannotSwap):
                    outcomes.append((position, self._swapped(patch["splices"], partial(self._run, False))))
        return outcomes if self._run(False) == self._unpatched else []

    def _apart(self, patches: list[PatchRecord]) -> list[_Outcome]:
        self._patcher.reloading({})  # here, so that the unchanged modules are read only once
        seconds = _START_SECONDS + 2 * self._timeout

        def one_by_one() -> list[_Outcome]:
            return [self._patched(patch, self._run, seconds) for patch in patches]

        return self._when_ready(one_by_one, len(patches) * seconds) or []

    def _observe(self, request: ObserveRequest) -> VariationRuns | None:
        script = RepeatedCode([])

        def observed(is_afresh: bool) -> VariationRuns:
            meter = Meter(function=request["function"])
            shown, work = [], 0.0
            with script.ready(request["timeout"]):
                for sources in request["scripts"]:
                    meter.work = 0.0
                    with meter.running():
                        shown.append(script.observe(sources))
                    if not any(step["error"] == HANG for step in shown[-1]):
                        work += meter.work  # how far a hang gets depends on the machine
            return VariationRuns(scripts=shown, offsets=sorted(meter.offsets), work=work)

        return self._patched(request["patch"], observed, _CPU_SECONDS)

    def _test(self, tests: CollectedTests, request: TestRequest) -> list[TestRecord] | None:
        def tested(is_afresh: bool) -> list[TestRecord]:
            return tests.test_afresh(request) if is_afresh else tests.test(request)

        return self._patched(request["patch"], tested, _CPU_SECONDS)

    def _run(self, is_afresh: bool) -> list[CheckOutcomeRecord]:
        vars(builtins)[VISIT] = _Visits()
        checks = self._subject.run_afresh() if is_afresh else self._subject.run()
        return [
            CheckOutcomeRecord(holds=check["holds"], shown=check["shown"], timed_out=check["timed_out"])
            for check in checks
        ]

    def _when_ready(self, work: Callable[[], T], cpu_seconds: float) -> T | None:
        def readied() -> T:
            with self._subject.ready(self._timeout):
                return work()

        return _in_child(readied, cpu_seconds)

    def _swapped(self, splices: Splices, work: Callable[[], T]) -> T | None:
        """Raises CannotSwap."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", SyntaxWarning)  # `x is 1`, `"a"(b)`: no fix looks like that
                with self._patcher.swapped(splices):
                    return work()
        except _DOES_NOT_COMPILE:
            return None

    def _patched(self, patch: PatchRecord, work: Callable[[bool], T], cpu_seconds: float) -> T | None:
        """What `work` returns in a child that has the patch; it is told whether the project was forgotten."""
        splices = patch["splices"]
        self._patcher.prepare(splices)

        def by_swapping() -> tuple[bool, T | None]:
            try:
                return True, self._swapped(splices, partial(work, False))
            except CannotSwap:
                return False, None

        if not patch["needs_import"]:
            could_swap, answer = _in_child(by_swapping, cpu_seconds) or (True, None)
            if could_swap:
                return answer
        try:
            codes = self._patcher.reloading(splices)
        except _DOES_NOT_COMPILE:
            return None

        def by_importing() -> T:
            self._patcher.reload(codes)
            return work(True)

        return _in_child(by_importing, cpu_seconds + _IMPORT_SECONDS)


def _answer_all(channel: Channel, subject: RepeatedCode | CollectedTests) -> None:
    server = _Server(subject)
    for request in iter(channel.receive, None):
        channel.send([server.answer(request)])
    os._exit(0)


def serve(channel: Channel) -> None:
    subject: SearchSubject = channel.receive()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    fence_in()
    Meter.count_waiting()
    if subject["tests"]:
        with_tests(subject["tests"], partial(_answer_all, channel))
    else:
        _answer_all(channel, RepeatedCode(subject["examples"]))
