"""Where candidates are tried: workers that have imported the project, one for each core."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.running.launcher import Job

_SLOWEST_STEP = 2.0
_HANG_FACTOR = 12
_SHORTEST_LIMIT = 0.02
_HANG_LIMIT = 0.05  # where the example itself hangs, there is no duration to go by
_ROUND_SECONDS = 0.15


class WorkerLost(CannotFinish):
    """The project's code ended or stalled a worker, which is no fault of fixer-bot's."""


class Result(NamedTuple):
    """One check of the example, under one candidate."""

    holds: bool
    shown: str


Outcome = list[Result] | None
Place = tuple[str, int, str]  # a function's path, first line and name
Observed = tuple[list[list[Any]], list[int]]


class Worker:
    """One end of a conversation with `running/worker/search/serving.py`."""

    def __init__(self, job: Job, subject: dict[str, Any], budget: Budget) -> None:
        self.cpu_seconds = 0.0
        self._job, self._budget = job, budget
        job.send(subject)

    def begin(self, request: str, **arguments: Any) -> None:
        self._job.send({"do": request, **arguments})

    def answer(self) -> Any:
        try:
            reply = self._job.receive(self._budget.timeout())
        except CannotFinish as error:
            self._budget.timeout()
            raise WorkerLost(str(error)) from None
        if reply is None:
            self._budget.timeout()
            raise WorkerLost("a worker did not answer")
        self.cpu_seconds = reply["cpu"]
        return reply["answer"]

    def ask(self, request: str, **arguments: Any) -> Any:
        self.begin(request, **arguments)
        return self.answer()


class Bench:
    def __init__(self, workers: Sequence[Worker], hangs: bool) -> None:
        self._workers = workers
        self._patience = 0.3 if hangs else _SLOWEST_STEP
        for worker in workers:
            worker.begin("warm", timeout=self._patience)
        warm, *_ = [worker.answer() for worker in workers]
        self.paths: list[str] = warm["paths"]
        self.base = [Result(*result) for result in warm["outcome"] or ()]
        self.seconds: float = max(0.0005, warm["seconds"])
        self._timeout = _HANG_LIMIT if hangs else _SHORTEST_LIMIT + _HANG_FACTOR * self.seconds

    @property
    def cpu_seconds(self) -> float:
        """For each worker, on average."""
        return sum(worker.cpu_seconds for worker in self._workers) / len(self._workers)

    @property
    def round_size(self) -> int:
        """How many candidates to hand over at once."""
        return len(self._workers) * max(4, min(100, int(_ROUND_SECONDS / self.seconds)))

    def trace(self, candidate: Candidate, wrong: list[str]) -> tuple[dict[str, Any], dict[str, Any] | None]:
        """The example's run as the project now is, and one from a fresh import with the candidate."""
        first, last = self._workers[0], self._workers[-1]
        first.begin("trace", patch={}, wrong=wrong, afresh=False)
        last.begin("trace", patch=candidate.splices, wrong=wrong, afresh=True)
        warm, fresh = first.answer(), last.answer()
        if warm is None:
            raise WorkerLost("the example ends the interpreter")
        return warm, fresh

    def begin(self, candidates: Sequence[Candidate]) -> None:
        for at, worker in enumerate(self._workers):
            share = [candidate.wire for candidate in candidates[at :: len(self._workers)]]
            worker.begin("attempt", candidates=share, timeout=self._timeout)

    def outcomes(self) -> list[Outcome]:
        """Of the candidates last begun, in their order."""
        rows = itertools.zip_longest(*(worker.answer() for worker in self._workers), fillvalue=...)
        flat = (each for row in rows for each in row if each is not ...)
        return [each and [Result(*result) for result in each] for each in flat]

    def observe(self, candidate: Candidate, scripts: list[list[str]], place: Place | None) -> Observed:
        """What each step of each script does, and the lines run at `place`; nothing if the process died."""
        # Watching slows a run down, and that must not pass for a hang.
        asked = {
            "candidate": candidate.wire,
            "scripts": scripts,
            "function": place,
            "timeout": 2 * self._timeout,
        }
        shown, offsets = (scripts and self._workers[0].ask("observe", **asked)) or ([], [])
        return shown, offsets
