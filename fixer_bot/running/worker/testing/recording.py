"""Notes each test's fate as it happens, so that a crash or a hang loses nothing, and decides which run.

Tests replace parts of `os`, `time` and `json`, so all that is used here is bound when the module loads.
"""

from __future__ import annotations

import atexit
import json
import os
import signal
from importlib import import_module
from os import times, write
from types import FrameType

from . import probes
from .records import FOLDER_VARIABLE, PLAN_FILE, REPORT_FILE, Event, Outcome, Plan, is_among

_NESTED_VARIABLE = f"{FOLDER_VARIABLE}_NESTED"
_PLUGIN = f"{__package__}.pytest_hooks"
_MESSAGE_LIMIT = 20_000  # cut again after masking, which needs a secret whole
_encode = json.JSONEncoder().encode

recorder: Recorder


class TooSlow(BaseException):
    """Not an `Exception`, which the code under test might catch."""


def begin(folder: str) -> None:
    global recorder
    recorder = Recorder(folder)
    probes.install(recorder.plan)
    atexit.register(recorder.note, {})
    # A process that a test starts shows which lines it executes, but its own tests are not the project's.
    if _NESTED_VARIABLE in os.environ:
        return
    others = [name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name not in ("", _PLUGIN)]
    os.environ["PYTEST_PLUGINS"] = ",".join([_PLUGIN, *others])
    if recorder.plan["hooks_unittest"]:
        from . import unittest_hooks

        unittest_hooks.install(recorder)


def _cpu_seconds() -> float:
    return sum(times()[:4])


class Recorder:
    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, PLAN_FILE), encoding="utf-8") as stream:
            self.plan: Plan = json.load(stream)
        self.current = ""
        self._folder = folder
        self._report = os.open(os.path.join(folder, REPORT_FILE), os.O_WRONLY | os.O_APPEND)
        self._only = set(self.plan["only"])
        self._omit = set(self.plan["omit"])
        self._must = set(self.plan["must"])
        self._allowance_from: float | None = None
        self._started = 0.0
        self._is_cut = False
        self._was_interrupted = False
        self._timers: list[int] = []

    def note(self, event: Event) -> None:
        event["hits"] = probes.take_hits()
        write(self._report, _encode(event).encode() + b"\n")

    def runner_started(self) -> None:
        """From here on, a runner that starts is one that the tests themselves run."""
        os.environ[_NESTED_VARIABLE] = "1"
        others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name != _PLUGIN]
        if any(others):
            os.environ["PYTEST_PLUGINS"] = ",".join(others)
        self.note({"ready": True})
        self._watcher = None
        if self.plan["watcher"]:
            self._watcher = import_module(f"..{self.plan['watcher']}", __package__)
            self._watcher.start(self._folder)

    def relative(self, file: str) -> str:
        return os.path.relpath(file, self.plan["root"])

    def wants(self, test: str) -> bool:
        if (self._only and not is_among(test, self._only)) or is_among(test, self._omit):
            return False
        if self._allowance_from is None or not self.plan["allowance"] or is_among(test, self._must):
            return True
        if not self._is_cut and _cpu_seconds() - self._allowance_from > self.plan["allowance"]:
            self._is_cut = True
            self.note({"cut": True})
        return not self._is_cut

    def start(self, test: str) -> None:
        self.current = test
        self._was_interrupted = False
        self._started = _cpu_seconds()
        self.note({"started": test, "cpu": self._started})
        if self._watcher:
            self._watcher.test_started(test)

    def end(self, outcome: Outcome, message: str = "", traceback: str = "") -> None:
        self.lift_limits()
        if self._watcher:
            self._watcher.test_ended(self.current)
        outcome = "slow" if self._was_interrupted else outcome
        self.conclude(self.current, outcome, message, traceback, _cpu_seconds() - self._started)
        self.current = ""
        if self._allowance_from is None:  # the first test may have built the database for all
            self._allowance_from = _cpu_seconds()

    def conclude(self, test: str, outcome: Outcome, message: str, traceback: str, seconds: float = 0) -> None:
        """Also for what fails without starting, such as a file that can't be imported."""
        event: Event = {"ended": test, "outcome": outcome, "seconds": seconds, "cpu": _cpu_seconds()}
        event["message"] = message[:_MESSAGE_LIMIT]
        event["traceback"] = traceback[-_MESSAGE_LIMIT:]
        self.note(event)

    def apply_limits(self) -> None:
        """Interrupt the current test if it runs too long, unless the project uses that timer itself."""
        timers = [
            (signal.ITIMER_PROF, signal.SIGPROF, self.plan["cpu_limit"]),
            (signal.ITIMER_REAL, signal.SIGALRM, self.plan["wall_limit"]),
        ]
        for timer, number, seconds in timers:
            if seconds and signal.getsignal(number) in (signal.SIG_DFL, self._interrupt):
                try:
                    signal.signal(number, self._interrupt)
                except ValueError:  # this runner runs tests in a thread
                    return
                signal.setitimer(timer, seconds, 1)  # again each second, in case the test catches everything
                self._timers.append(timer)

    def lift_limits(self) -> None:
        while self._timers:
            signal.setitimer(self._timers.pop(), 0)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if self._timers:
            self._was_interrupted = True
            raise TooSlow("it does not finish")
