"""Where candidates are tried: workers that have imported the project, one for each core."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.trying.connection import Connection, WorkerLost
from fixer_bot.running.worker.records import HANG
from fixer_bot.running.worker.search.records import (
    AttemptRequest,
    CheckOutcomeRecord,
    FunctionPlace,
    ObserveRequest,
    PatchRecord,
    TraceRecord,
    TraceRequest,
    VariationRuns,
    Warmed,
    WarmRequest,
)

# CPU seconds for one step. A candidate that takes this much longer than the old code is taken to hang.
_SLOWEST_STEP = 2.0
_HANG_FACTOR = 12
_WATCHED = 2  # watching slows a run down, and that must not pass for a hang
_SHORTEST_LIMIT = 0.03  # several ticks of the kernel's clock
# Where the example itself hangs, there is no duration to go by.
_WATCHED_HANG = 0.3
_HANG_LIMIT = 0.05

# The work (see the worker's `metering.py`) around one run, rounded from timings of `benchmarks/cases`.
_SWAP = 0.001
_FORK = 0.005
_IMPORT = 0.02  # besides the calls that it makes
_COLLECTION = 0.2  # of a test that is the example


class CheckOutcome(NamedTuple):
    """One check of the example, under one candidate."""

    holds: bool
    shown: str
    timed_out: bool = False


ExampleOutcome = list[CheckOutcome]  # empty where the candidate doesn't compile, or kills its process


class Bench(Protocol):
    """`work` is all that was done so far. `paths` are the modules that the example has loaded."""

    work: float
    paths: list[str]

    def cost_of(self, candidate: Candidate) -> float:
        """The work of trying it."""

    def trace(self) -> tuple[TraceRecord, TraceRecord | None]:
        """A run of the example as the project is, and one that begins by importing it."""

    def trace_after(self, candidate: Candidate) -> TraceRecord | None: ...

    def begin(self, candidates: Sequence[Candidate]) -> None: ...

    def outcomes(self) -> list[ExampleOutcome]:
        """Of the candidates last begun, in their order."""

    def observe(
        self, candidate: Candidate, scripts: list[list[str]], function: FunctionPlace | None
    ) -> VariationRuns | None:
        """What each step of each script does, and the lines run in the function."""


class ForkingBench:
    def __init__(self, workers: Sequence[Connection], *, hangs: bool, is_pytest: bool) -> None:
        self._workers = workers
        self._begun: Sequence[Candidate] = ()
        for worker in workers:
            worker.send(WarmRequest(do="warm", timeout=_WATCHED_HANG if hangs else _SLOWEST_STEP))
        answers: list[Warmed | None] = [worker.answer() for worker in workers]
        warmed = answers[0]
        if warmed is None:
            raise WorkerLost("the example ends the interpreter")
        self.work = 0.0
        self.paths = warmed["paths"]
        self._wrong = [check["shown"] for check in warmed["checks"] if not check["holds"]]
        if hangs:
            self._timeout = self._hang_work = _HANG_LIMIT
            self._run_work = _FORK
        else:
            self._timeout = _SHORTEST_LIMIT + _HANG_FACTOR * max(warmed["cpu_seconds"], warmed["work"])
            self._hang_work = _SHORTEST_LIMIT + _HANG_FACTOR * warmed["work"]
            self._run_work = warmed["work"] + (_SWAP if warmed["is_repeatable"] else _FORK)
        self._import_work = _COLLECTION if is_pytest else _IMPORT

    def cost_of(self, candidate: Candidate) -> float:
        return self._run_work + (self._import_work if candidate.needs_import else 0)

    def trace(self) -> tuple[TraceRecord, TraceRecord | None]:
        first, last = self._workers[0], self._workers[-1]
        for worker, needs_import in ((first, False), (last, True)):
            patch = PatchRecord(splices={}, needs_import=needs_import)
            worker.send(TraceRequest(do="trace", patch=patch, wrong=self._wrong))
        warm: TraceRecord | None = first.answer()
        fresh: TraceRecord | None = last.answer()
        if warm is None:
            raise WorkerLost("the example ends the interpreter")
        if fresh:
            self._import_work += fresh["work"]
        return warm, fresh

    def trace_after(self, candidate: Candidate) -> TraceRecord | None:
        patch = PatchRecord(splices=candidate.record["splices"], needs_import=True)
        self._workers[0].send(TraceRequest(do="trace", patch=patch, wrong=[]))
        self.work += self._import_work
        trace: TraceRecord | None = self._workers[0].answer()
        return trace

    def begin(self, candidates: Sequence[Candidate]) -> None:
        self._begun = candidates
        for number, worker in enumerate(self._workers):
            share = [candidate.record for candidate in candidates[number :: len(self._workers)]]
            worker.send(AttemptRequest(do="attempt", patches=share, timeout=self._timeout))

    def outcomes(self) -> list[ExampleOutcome]:
        shares: list[list[list[CheckOutcomeRecord] | None]] = [worker.answer() for worker in self._workers]
        outcomes = []
        for position, candidate in enumerate(self._begun):
            place_in_share, number = divmod(position, len(shares))
            outcome = [CheckOutcome(**check) for check in shares[number][place_in_share] or ()]
            self.work += self.cost_of(candidate)
            if any(check.timed_out for check in outcome):
                self.work += self._hang_work
            outcomes.append(outcome)
        return outcomes

    def observe(
        self, candidate: Candidate, scripts: list[list[str]], function: FunctionPlace | None
    ) -> VariationRuns | None:
        if not scripts:
            return None
        timeout = _WATCHED * self._timeout
        worker, patch = self._workers[0], candidate.record
        worker.send(
            ObserveRequest(do="observe", patch=patch, scripts=scripts, function=function, timeout=timeout)
        )
        observation: VariationRuns | None = worker.answer()
        self.work += self.cost_of(candidate)
        if observation:
            hangs = sum(step["error"] == HANG for steps in observation["scripts"] for step in steps)
            self.work += observation["work"] + hangs * _WATCHED * self._hang_work
        return observation
