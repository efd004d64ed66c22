"""One hook for every runner that is built on unittest: `manage.py test`, `runtests.py`, `-m unittest`.

Runners bring their own result classes, but all pass the result to `TestSuite.run`. The outermost such call
lists the tests, and wraps the methods of that one result object.
"""

from __future__ import annotations

import re
import sys
import traceback
import unittest
from typing import Any, Callable, Iterator

from .recording import Recorder
from .records import Outcome

_SHARED_FIXTURE = re.compile(r"(\w+) \((.*)\)")  # such as "setUpClass (shop.tests.CartTests)"


def install(recorder: Recorder) -> None:
    usual = unittest.TestSuite.run
    is_running = False

    def run(suite: unittest.TestSuite, result: Any, debug: bool = False) -> Any:
        nonlocal is_running
        if is_running or recorder.current:
            return usual(suite, result, debug)
        is_running = True
        try:
            recorder.runner_started()
            _Run(recorder).watch(suite, result)
            return usual(suite, result, debug)
        finally:
            is_running = False

    unittest.TestSuite.run = run  # type: ignore[method-assign, assignment]


class _Chosen(list):  # type: ignore[type-arg]
    """A suite's tests, of which only those run that are still wanted when their turn comes."""

    wants: Callable[[Any], bool]

    def __iter__(self) -> Iterator[Any]:
        return filter(self.wants, super().__iter__())


class _Run:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        files = recorder.plan["files"]
        # A script may ignore the names that it is given, and run everything.
        self._unasked_files = set(recorder.plan["test_files"]) - set(files) if files else set()
        self._waiting: dict[str, str] = {}  # our id: unittest's
        self._ending: tuple[Outcome, str, str] = ("passed", "", "")

    def watch(self, suite: unittest.TestSuite, result: Any) -> None:
        self._take_in(suite)
        self._recorder.note({"listed": list(self._waiting)})
        result.failfast = False
        listeners: dict[str, Callable[..., None]] = {
            "startTest": self._start,
            "stopTest": self._stop,
            "addError": self._fail,
            "addFailure": self._fail,
            "addSubTest": self._end_subtest,
            "addSkip": self._skip,
            "addExpectedFailure": lambda test, error: self._skip(test, "it is expected to fail"),
            "addUnexpectedSuccess": lambda test: self._settle(test, "failed", "an unexpected success", ""),
        }
        for name, listener in listeners.items():
            if hasattr(result, name):
                setattr(result, name, _both(listener, getattr(result, name)))

    def _take_in(self, suite: Any) -> None:
        for test in suite:
            if isinstance(test, unittest.TestSuite):
                self._take_in(test)
            elif self._is_asked(test):
                self._waiting[self._id(test)] = test.id()
        suite._tests = _Chosen(suite._tests)
        suite._tests.wants = self._wants
        suite._cleanup = False  # it would drop finished tests by their position

    def _is_asked(self, test: Any) -> bool:
        return self._id(test).partition("::")[0] not in self._unasked_files

    def _wants(self, test: Any) -> bool:
        if isinstance(test, unittest.TestSuite) or _stands_for_a_module(test):
            return True
        return self._is_asked(test) and self._recorder.wants(self._id(test))

    def _id(self, test: Any) -> str:
        if _stands_for_a_module(test):
            ending = "/" + test._testMethodName.replace(".", "/") + ".py"
            named = [file for file in self._recorder.plan["files"] if f"/{file}".endswith(ending)]
            return named[0] if len(named) == 1 else str(test._testMethodName)
        if hasattr(test, "_dt_test"):
            return f"{self._recorder.relative(test._dt_test.filename or '.')}::{test._dt_test.name}"
        module = type(test).__module__
        file = getattr(sys.modules.get(module), "__file__", None)
        name = test.id()[len(module) + 1 :] if test.id().startswith(f"{module}.") else test.id()
        return f"{self._recorder.relative(file) if file else module}::{name.replace('.', '::', 1)}"

    def _start(self, test: Any) -> None:
        self._ending = ("passed", "", "")
        self._waiting.pop(self._id(test), None)
        self._recorder.start(self._id(test))
        self._recorder.apply_limits()

    def _stop(self, test: Any) -> None:
        if self._recorder.current:  # some versions of Python never start a skipped test
            self._recorder.end(*self._ending)

    def _fail(self, test: Any, error: Any) -> None:
        self._recorder.lift_limits()
        said = "".join(traceback.format_exception_only(*error[:2])).strip()
        message = said.split("\n")[-1] if _stands_for_a_module(test) else said
        frames = [frame for frame in traceback.extract_tb(error[2]) if "/unittest/" not in frame.filename]
        self._settle(test, "failed", message, "".join(traceback.format_list(frames)) + said)

    def _end_subtest(self, test: Any, subtest: Any, error: Any) -> None:
        if error:
            self._fail(test, error)
            self._recorder.apply_limits()

    def _skip(self, test: Any, reason: str) -> None:
        is_subtest = hasattr(test, "test_case")
        if not is_subtest:
            self._settle(test, "skipped", str(reason), "")

    def _settle(self, test: Any, outcome: Outcome, message: str, trace: str) -> None:
        if self._recorder.current:
            if self._ending[0] != "failed":
                self._ending = (outcome, message, trace)
            return
        for name in self._affected_by(test):
            self._waiting.pop(name, None)
            self._recorder.conclude(name, outcome, message, trace)

    def _affected_by(self, test: Any) -> list[str]:
        """Where a class or a module can't be set up, each of its tests shares that fate."""
        shared = _SHARED_FIXTURE.fullmatch(test.id())
        if not shared:
            return [self._id(test)]
        members = [ours for ours, theirs in self._waiting.items() if theirs.startswith(f"{shared[2]}.")]
        if shared[1].startswith("setUp"):
            return [name for name in members if self._recorder.wants(name)]
        return [test.id()]


def _stands_for_a_module(test: Any) -> bool:
    """The loader makes up a test for a module that fails or skips as it is imported."""
    return type(test).__module__ == "unittest.loader"


def _both(listener: Callable[..., None], method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        listener(*arguments, *keywords.values())
        return method(*arguments, **keywords)

    return call
