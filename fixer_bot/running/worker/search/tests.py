"""pytest tests, collected once and then run in forks."""

from __future__ import annotations

import json
import os
import time
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, Callable, Iterator, Sequence, TypeVar

from ..watching import Hang, failure, listed, time_limit
from .metering import Meter
from .records import CheckRun, TestRecord, TestRequest
from .tracing import SHOWN_LENGTH, Tracer

T = TypeVar("T")

_FAILED_SUBTESTS = "_failed_subtests"
_SKIPS = ("Skipped", "SkipTest")
# Under `--capture=sys` a fork shares no file with its parent; plain asserts need no rewriting.
_QUICK = ("--tb=no", "--assert=plain", "--capture=sys", "--continue-on-collection-errors")
_COLLECTING_SECONDS = 8.0  # of CPU for one file, with all that it is the first to import
_MOST_WORK = 0.5  # of one test: a dearer one, or one that hangs, is no quick filter and is left to the review
# Work done in C can't be counted, so there is a limit on CPU seconds too, this many times the allowance.
_UNCOUNTED = 5


def with_tests(targets: Sequence[str], use: Callable[[CollectedTests], T]) -> T:
    """Collect the tests, and call `use` while their session is open."""
    import pytest

    answers: list[T] = []

    class Holder:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_make_collect_report(self) -> Iterator[None]:
            with time_limit(_COLLECTING_SECONDS):
                yield

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
            # A subtest's failure is reported instead of raised.
            if call.excinfo and call.excinfo.typename not in _SKIPS:
                vars(item).setdefault(_FAILED_SUBTESTS, []).append(call.excinfo)

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtestloop(self, session: Any) -> bool:
            answers.append(use(CollectedTests(targets, session.items)))
            return True

    options = json.loads(os.environ["FIXER_BOT_PYTEST_OPTIONS"])
    # A conftest.py that can't be loaded still leaves the tests that need none.
    for extra in ([], ["--noconftest"]):
        with suppress(Exception):
            pytest.main([*options, *_QUICK, *extra, *targets], plugins=[Holder()])
        if answers:
            return answers[0]
    return use(CollectedTests(targets, []))


class CollectedTests:
    def __init__(self, targets: Sequence[str], items: list[Any]) -> None:
        self._targets = targets
        self._timeout = 1.0
        self.items = {item.nodeid: item for item in items}

    @contextmanager
    def ready(self, timeout: float) -> Iterator[None]:
        self._timeout = timeout
        yield

    def run(self, tracer: Tracer | None = None) -> list[CheckRun]:
        """The tests as an example, with a check for each."""
        checks = []
        for number, (name, run) in enumerate(self._runs(list(self.items))):
            if tracer:
                tracer.step = number
            with tracer.watching() if tracer else nullcontext():
                raised = run()
            if type(raised).__name__ not in _SKIPS:
                checks.append(_as_check(name, number, raised))
        return checks

    def run_afresh(self, tracer: Tracer | None = None) -> list[CheckRun]:
        return self._collected_again(self._targets, lambda tests: tests.run(tracer))

    def test(self, request: TestRequest) -> list[TestRecord]:
        """A record for each test that is started."""
        records = []
        allowance = request["allowance"]
        deadline = time.process_time() + _UNCOUNTED * max(allowance, _MOST_WORK)
        for name, run in self._runs(request["names"]):
            meter = Meter(_MOST_WORK, note_lines=request["note_lines"], function=request["function"])
            with meter.running():
                raised = run()
            timed_out = isinstance(raised, Hang)
            record = TestRecord(
                name=name,
                passed=raised is None,
                timed_out=timed_out,
                lines=listed(meter.lines),
                offsets=sorted(meter.offsets),
                work=_MOST_WORK if timed_out else meter.work,
            )
            records.append(record)
            allowance -= record["work"]
            if allowance <= 0 or time.process_time() > deadline:
                break
            if raised is not None and request["stop_at_failure"]:
                break
        return records

    def test_afresh(self, request: TestRequest) -> list[TestRecord]:
        files = {name.partition("::")[0] for name in request["names"]}
        needed = [target for target in self._targets if target in files or target.startswith("-")]
        return self._collected_again(needed, lambda tests: tests.test(request))

    def _collected_again(self, targets: Sequence[str], use: Callable[[CollectedTests], T]) -> T:
        """For when the project's modules have been forgotten."""

        def when_ready(tests: CollectedTests) -> T:
            with tests.ready(self._timeout):
                return use(tests)

        return with_tests(targets, when_ready)

    def _runs(self, names: Sequence[str]) -> Iterator[tuple[str, Callable[[], BaseException | None]]]:
        known = [name for name in names if name in self.items]
        for name, following in zip(known, [*known[1:], ""]):
            yield name, partial(self._raised_by, name, following)

    def _raised_by(self, name: str, following: str) -> BaseException | None:
        """Run one test through pytest's own phases, less the reports, which cost more than most tests."""
        item = self.items[name]
        errors = self._phase(item, "setup") or self._phase(item, "call")
        errors += self._phase(item, "teardown", nextitem=self.items.get(following))
        if hasattr(item, "_initrequest"):
            item._initrequest()  # so that it can run again
        return errors[0] if errors else None

    def _phase(self, item: Any, phase: Any, **more: Any) -> list[BaseException]:
        from _pytest.runner import CallInfo

        hook = getattr(item.ihook, f"pytest_runtest_{phase}")
        with time_limit(self._timeout):
            call = CallInfo.from_call(partial(hook, item=item, **more), phase)
        # unittest's failures are kept on the item, for a report to pick up.
        kept = (*vars(item).pop("_excinfo", ()), *vars(item).pop(_FAILED_SUBTESTS, ()))
        return [caught.value for caught in (call.excinfo, *kept) if caught]


def _as_check(name: str, number: int, raised: BaseException | None) -> CheckRun:
    error = None if raised is None else failure(raised)
    shown = f"{error['type']}: {error['message']}" if error else ""
    return CheckRun(
        holds=error is None,
        shown=shown[:SHOWN_LENGTH],
        timed_out=isinstance(raised, Hang),
        step=number,
        relation="passes",
        value=name,
        firm=True,
        error=error,
    )
