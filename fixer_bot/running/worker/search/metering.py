"""Counting the work that code does, so that a limit falls at the same place however busy the machine is.

Work is in nominal seconds: what the calls made and the lines watched take on an idle laptop. A test that
makes 100,000 calls and sleeps for 0.05 s has done 0.17 of it, whether that took 0.1 s or 3 s by the clock.
"""

from __future__ import annotations

import math
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from types import FrameType
from typing import Any, ClassVar, Iterator

from ..watching import ROOT, Hang
from .records import FunctionPlace

# Rounded from timings of watched test suites under CPython 3.11. Only their size matters.
CALL = 1.2e-6
LINE = 0.3e-6
_PROCESS = 0.1
_STARTS_A_PROCESS = ("subprocess.Popen", "os.system", "os.fork")


class Meter:
    """It raises Hang in code that does more than `most`, and notes the lines asked for on the way."""

    _running: ClassVar[list[Meter]] = []

    def __init__(
        self, most: float = math.inf, *, note_lines: bool = False, function: FunctionPlace | None = None
    ) -> None:
        self.work = 0.0
        self.lines: dict[str, set[int]] = defaultdict(set)  # by path
        self.offsets: set[int] = set()  # in `function`, counted from its first line
        self._most, self._notes_lines = most, note_lines
        self._function = function and (ROOT + function[0], function[1], function[2])

    @classmethod
    def count_waiting(cls) -> None:
        """From now on, charge for sleeping and for child processes, which make no calls to count."""
        sleep = time.sleep

        class Sleep:  # as a function, it would turn into a method where a class stores it
            def __call__(self, seconds: float) -> None:
                for meter in cls._running:
                    meter._charge(seconds)
                sleep(seconds)

        def on_audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _STARTS_A_PROCESS:
                for meter in cls._running:
                    meter._charge(_PROCESS)

        time.sleep = Sleep()  # type: ignore[assignment]
        sys.addaudithook(on_audit)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._running.append(self)
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(None)
            self._running.remove(self)

    def _charge(self, work: float) -> None:
        self.work += work
        self._stop_if_spent()

    def _stop_if_spent(self) -> None:
        if self.work > self._most:
            self.work, self._most = self._most, math.inf  # once, so that the code can clean up
            raise Hang("it does not finish")

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.work += CALL
        code = frame.f_code
        if not code.co_filename.startswith(ROOT):
            return None
        self._stop_if_spent()  # only in the project's code, as pytest's own must not be left half done
        if self._notes_lines:
            return self._line_watcher(self.lines[code.co_filename[len(ROOT) :]], 0)
        if (code.co_filename, code.co_firstlineno, code.co_name) == self._function:
            return self._line_watcher(self.offsets, code.co_firstlineno)
        return None

    def _line_watcher(self, seen: set[int], first: int) -> Any:
        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "line":
                seen.add((frame.f_lineno or 0) - first)
                self.work += LINE
                if self.work > self._most:
                    self._stop_if_spent()
            return on_event

        return on_event
