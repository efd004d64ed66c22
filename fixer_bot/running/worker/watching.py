"""Watching foreign code run: for how long, through which lines, and how it fails."""

from __future__ import annotations

import linecache
import os
import re
import signal
import sys
import threading
import traceback
from contextlib import contextmanager
from types import FrameType
from typing import Any, Iterator

from .records import Failure

ROOT = os.path.join(os.getcwd(), "")
_FRAME_LIMIT = 60


class Hang(BaseException):
    """Out of time. It is no `Exception`, so that the project's handlers let it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """CPU time, which a busy machine doesn't stretch; and more by the clock, for sleeps and deadlocks."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        raise Hang("it does not finish")

    timers = (
        (signal.SIGPROF, signal.ITIMER_PROF, seconds),
        (signal.SIGALRM, signal.ITIMER_REAL, 3 * seconds + 1),
    )
    for number, timer, limit in timers:
        signal.signal(number, interrupt)
        signal.setitimer(timer, limit, 0.5)
    try:
        yield
    finally:
        for _, timer, _ in timers:
            signal.setitimer(timer, 0)


@contextmanager
def tracing(lines: dict[str, set[int]] | None) -> Iterator[None]:
    """Note in `lines` which of the project's are run."""
    if lines is None:
        yield
        return

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        if not frame.f_code.co_filename.startswith(ROOT):
            return None
        seen = lines.setdefault(frame.f_code.co_filename[len(ROOT) :], set())

        def on_line(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "line":
                seen.add(frame.f_lineno)
            return on_line

        return on_line

    threading.settrace(on_call)
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(None)


def listed(lines: dict[str, set[int]] | None) -> dict[str, list[int]]:
    return {path: sorted(filter(None, numbers)) for path, numbers in (lines or {}).items()}


def failure(error: BaseException) -> Failure:
    """An exception as data. `frames` are the project's own, outermost first."""
    places = [(frame.f_code, line or 0) for frame, line in traceback.walk_tb(error.__traceback__)]
    frames = [
        (code.co_filename[len(ROOT) :], line, code.co_name)
        for code, line in places
        if code.co_filename.startswith(ROOT)
    ]
    last = linecache.getline(places[-1][0].co_filename, places[-1][1]) if places else ""
    try:
        message = str(error)[:2000]
    except Exception:
        message = ""
    return Failure(
        type=type(error).__name__,
        kinds=[kind.__name__ for kind in type(error).__mro__],
        message=message,
        deliberate=bool(frames) and re.search(r"\braise\b", last) is not None,
        frames=frames[-_FRAME_LIMIT:],
    )
