"""The repair engine's worker: it imports the project once, then tries candidate patches in forks."""

from __future__ import annotations

import builtins
import os
import resource
import sys
import time
import warnings
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, Callable

from ..channel import Channel
from ..forking import in_child
from ..watching import Hang, time_limit, tracing
from .fence import fence_in
from .patching import CannotSwap, Patch, Patcher
from .script import Script
from .tests import Tests, with_tests
from .tracing import Tracer, footprint

_PATIENCE = 30.0
_SWAP_FAILED = "cannot swap"


class _Visits:
    """Stands for a sketch's open condition: true on the chosen visit, or on all of them for 0."""

    count = 0

    def __call__(self, chosen: int) -> bool:
        self.count += 1
        return chosen in (0, self.count)


class Worker:
    """Each public method answers the request of its name."""

    def __init__(self, subject: Any) -> None:
        self._subject = subject
        self._timeout = 1.0
        self._patcher = Patcher()
        self._base: Any = None

    def _forked(self, work: Callable[[], Any], seconds: float = _PATIENCE) -> Any:
        def when_ready() -> Any:
            with self._subject.ready(self._timeout):
                return work()

        return in_child(when_ready, seconds)

    def _outcome(self, run: Callable[[], Any]) -> list[Any]:
        vars(builtins)["__visit__"] = _Visits()
        return [[result["holds"], result["shown"]] for result in run()]

    def warm(self, timeout: float) -> dict[str, Any]:
        """Import what the example imports on its way, and learn whether its runs can share a process."""
        self._timeout = timeout

        def imported() -> list[str]:
            self._subject.run()
            return list(sys.modules)

        for name in self._forked(imported) or ():
            if name not in sys.modules and not name.endswith("__main__"):
                with suppress(Exception, SystemExit, Hang), time_limit(10):
                    import_module(name)
        self._patcher = Patcher()

        def twice() -> dict[str, Any]:
            started = time.process_time()
            outcomes = [self._outcome(self._subject.run)]
            seconds = time.process_time() - started
            outcomes.append(self._outcome(self._subject.run))
            return {"outcome": outcomes[0], "seconds": seconds, "repeats": outcomes[0] == outcomes[1]}

        def takes_the_same_path() -> bool:
            runs: list[dict[str, set[int]]] = [{}, {}]
            for lines in runs:
                with tracing(lines):
                    self._subject.run()
            return runs[0] == runs[1]

        reply = self._forked(twice) or {"outcome": None, "seconds": timeout, "repeats": False}
        if reply["repeats"] and reply["seconds"] < 0.1 and self._forked(takes_the_same_path):
            self._base = reply["outcome"]
        return dict(reply, paths=self._patcher.paths)

    def trace(self, patch: Patch, wrong: list[str], afresh: bool) -> Any:
        codes = self._patcher.reloading(patch) if afresh else {}

        def work() -> dict[str, Any]:
            tracer = Tracer(wrong)
            if afresh:
                self._patcher.reload(codes)
            results = (self._subject.run_afresh if afresh else self._subject.run)(tracer)
            return dict(tracer.report(), results=results)

        return self._forked(work)

    def _swapped(self, patch: Patch, work: Callable[[], Any]) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", SyntaxWarning)  # `x is 1`, `"a"(b)`: no fix looks like that
                with self._patcher.swapped(patch):
                    return work()
        except CannotSwap:
            return _SWAP_FAILED
        except (SyntaxError, ValueError, StopIteration):
            return None

    def _patched(self, candidate: dict[str, Any], work: Callable[[bool], Any], seconds: float) -> Any:
        """What `work` returns in a child that has the patch; it is told whether the project was forgotten."""
        patch = candidate["patch"]
        self._patcher.prepare(patch)
        if not candidate["afresh"]:
            answer = in_child(lambda: self._swapped(patch, lambda: work(False)), seconds)
            if answer != _SWAP_FAILED:
                return answer
        try:
            codes = self._patcher.reloading(patch)
        except (SyntaxError, ValueError):
            return None

        def reloaded() -> Any:
            self._patcher.reload(codes)
            return work(True)

        return in_child(reloaded, seconds + 5)

    def _run(self, afresh: bool) -> list[Any]:
        return self._outcome(self._subject.run_afresh if afresh else self._subject.run)

    def attempt(self, candidates: list[dict[str, Any]], timeout: float) -> list[Any]:
        """For each candidate, whether each check holds and what its step shows; None if it can't run."""
        self._timeout, patience = timeout, 6 * timeout + 2
        for candidate in candidates:
            self._patcher.prepare(candidate["patch"])

        def together() -> list[Any] | None:
            run = partial(self._run, False)
            outcomes = [_SWAP_FAILED if c["afresh"] else self._swapped(c["patch"], run) for c in candidates]
            return outcomes if run() == self._base else None  # else one of them has left its mark

        outcomes = self._forked(together, patience + len(candidates) * timeout) if self._base else None
        outcomes = outcomes or [_SWAP_FAILED] * len(candidates)
        apart = [at for at, outcome in enumerate(outcomes) if outcome == _SWAP_FAILED]

        def one_by_one() -> list[Any]:
            return [self._patched(candidates[at], self._run, patience) for at in apart]

        if apart:
            with suppress(SyntaxError, ValueError):
                self._patcher.reloading(
                    candidates[apart[0]]["patch"] if candidates[apart[0]]["afresh"] else {}
                )
            for at, outcome in zip(
                apart, self._forked(one_by_one, len(apart) * (patience + 5)) or [None] * len(apart)
            ):
                outcomes[at] = outcome
        return outcomes

    def observe(
        self, candidate: dict[str, Any], scripts: list[list[str]], function: list[Any] | None, timeout: float
    ) -> Any:
        """What each variation does under a candidate, and the lines that they run in a function."""
        script = Script([])

        def work(afresh: bool) -> list[Any]:
            with script.ready(timeout), footprint(function) as offsets:
                observed = [script.observe(sources) for sources in scripts]
            return [observed, sorted(offsets)]

        return self._patched(candidate, work, _PATIENCE)

    def collected(self) -> list[str]:
        return list(self._subject.items)

    def profile(self, names: list[str], seconds: float) -> Any:
        return self._forked(lambda: self._subject.profile(names, seconds), _PATIENCE)

    def test(self, candidate: dict[str, Any], names: list[str], seconds: float) -> Any:
        """The first of the tests that fails, empty if none does in the time, None if the run died."""
        return self._with_tests(candidate, lambda tests: tests.first_failure(names, seconds))

    def footprints(
        self, candidate: dict[str, Any], function: list[Any] | None, names: list[str], seconds: float
    ) -> Any:
        return self._with_tests(candidate, lambda tests: tests.footprints(function, names, seconds))

    def _with_tests(self, candidate: dict[str, Any], use: Callable[[Tests], Any]) -> Any:
        def work(afresh: bool) -> Any:
            return self._subject.afresh(use) if afresh else use(self._subject)

        return self._patched(candidate, work, _PATIENCE)


def _cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _answer(channel: Channel, subject: Any) -> None:
    worker = Worker(subject)
    for request in iter(channel.receive, None):
        answer = getattr(worker, request.pop("do"))(**request)
        channel.send({"answer": answer, "cpu": _cpu_seconds()})
    os._exit(0)


def serve(channel: Channel) -> None:
    subject = channel.receive()
    fence_in()
    if "tests" in subject:
        with_tests(subject["tests"], partial(_answer, channel))
    else:
        _answer(channel, Script(subject["examples"]))
