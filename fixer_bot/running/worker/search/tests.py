"""pytest tests, collected once and then run in forks."""

from __future__ import annotations

import json
import os
import time
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, Callable, Iterator, Sequence

from ..watching import Hang, failure, listed, time_limit, tracing
from .tracing import Tracer, footprint

_SUBTESTS = "_failed_subtests"


def with_tests(targets: Sequence[str], use: Callable[[Tests], Any]) -> Any:
    """Collect the tests, and call `use` while their session is open."""
    import pytest

    answers = []

    class Holder:
        @pytest.hookimpl(tryfirst=True)
        def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
            # A subtest's failure is reported instead of raised.
            if call.excinfo and not call.excinfo.typename.startswith("Skip"):
                vars(item).setdefault(_SUBTESTS, []).append(call.excinfo)

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtestloop(self, session: Any) -> bool:
            answers.append(use(Tests(targets, session.items)))
            return True

    options = json.loads(os.environ["FIXER_BOT_PYTEST_OPTIONS"])
    # Under `--capture=sys` a fork shares no file with its parent; plain asserts need no rewriting.
    quick = ["--tb=no", "--assert=plain", "--capture=sys", "--continue-on-collection-errors"]
    # A warning filter or a conftest.py that this pytest can't load still leaves the tests that need none.
    for extra in ([], ["-ofilterwarnings="], ["-ofilterwarnings=", "--noconftest"]):
        if not answers:
            with suppress(Exception):
                pytest.main([*options, *quick, *extra, *targets], plugins=[Holder()])
    return answers[0] if answers else use(Tests(targets, []))


class Tests:
    def __init__(self, targets: Sequence[str], items: list[Any]) -> None:
        self._targets, self._timeout = targets, 1.0
        self.items = {item.nodeid: item for item in items}

    @contextmanager
    def ready(self, timeout: float) -> Iterator[None]:
        self._timeout = timeout
        yield

    def _error(self, name: str, following: str) -> BaseException | None:
        """Run one test through pytest's own phases, less the reports, which cost more than most tests."""
        item = self.items[name]
        errors = self._phase(item, "setup") or self._phase(item, "call")
        errors += self._phase(item, "teardown", nextitem=self.items.get(following))
        if hasattr(item, "_initrequest"):
            item._initrequest()  # so that it can run again
        return errors[0] if errors else None

    def _phase(self, item: Any, phase: Any, **more: Any) -> list[BaseException]:
        from _pytest.runner import CallInfo

        with time_limit(self._timeout):
            call = CallInfo.from_call(
                partial(getattr(item.ihook, f"pytest_runtest_{phase}"), item=item, **more), phase
            )
        # unittest's failures are kept on the item, for a report to pick up.
        kept = (*vars(item).pop("_excinfo", ()), *vars(item).pop(_SUBTESTS, ()))
        return [each.value for each in (call.excinfo, *kept) if each]

    def _each(self, names: Sequence[str], seconds: float) -> Iterator[tuple[str, Callable[[], Any]]]:
        deadline = time.process_time() + seconds
        for name, following in zip(names, [*names[1:], ""]):
            if time.process_time() < deadline and name in self.items:
                yield name, partial(self._error, name, following)

    def run(self, tracer: Tracer | None = None) -> list[dict[str, Any]]:
        """A result for each test, in the form of a script's checks."""
        results = []
        for number, (name, run) in enumerate(self._each(list(self.items), 3600)):
            if tracer:
                tracer.step = number
            with tracer.watching() if tracer else nullcontext():
                raised = run()
            if type(raised).__name__ not in ("Skipped", "SkipTest"):
                error = failure(raised) if raised else None
                shown = f"{error['type']}: {error['message']}"[:400] if error else ""
                check = {"relation": "passes", "value": name, "firm": True}
                results.append(
                    {"holds": not error, "shown": shown, "check": check, "step": number, "error": error}
                )
        return results

    def afresh(self, use: Callable[[Tests], Any]) -> Any:
        """Collect again, once the project's modules have been forgotten."""

        def when_ready(tests: Tests) -> Any:
            with tests.ready(self._timeout):
                return use(tests)

        return with_tests(self._targets, when_ready)

    def run_afresh(self, tracer: Tracer | None = None) -> list[dict[str, Any]]:
        results: list[dict[str, Any]] = self.afresh(lambda tests: tests.run(tracer))
        return results

    def profile(self, names: Sequence[str], seconds: float) -> dict[str, Any]:
        """For as many tests as there is time for: whether each passes, and the lines that it reaches."""
        reached: dict[str, Any] = {}
        for name, run in self._each(names, seconds):
            lines: dict[str, set[int]] = {}
            with tracing(lines):
                error = run()
            if not isinstance(error, Hang):
                reached[name] = [not error, listed(lines)]
        return reached

    def footprints(self, function: list[Any] | None, names: Sequence[str], seconds: float) -> dict[str, Any]:
        """For each test that passes in the time, the lines that it runs in the function."""
        passed = {}
        for name, run in self._each(names, seconds):
            with footprint(function) as offsets:
                error = run()
            if not error:
                passed[name] = sorted(offsets)
        return passed

    def first_failure(self, names: Sequence[str], seconds: float) -> str:
        return next((name for name, run in self._each(names, seconds) if run()), "")
