"""What a run is doing, on stderr: a spinner on a terminal, plain lines in a log."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fixer_bot import events
from fixer_bot.report.terminal import paint, print_attempt, show
from fixer_bot.text import printable

if TYPE_CHECKING:
    from rich.status import Status

_QUIET_SECONDS = 30


@contextmanager
def watching(*, attempts: bool, steps: bool = True) -> Iterator[events.Observer]:
    """An observer that shows notices, and if asked each attempt as it is judged and each step."""
    spinner = _spinner() if steps and sys.stderr.isatty() else None
    logged: dict[str, float] = {}  # when each step was last shown

    def log(message: str) -> None:
        """A counter that ticks is one line, and then only a sign of life."""
        step, now = re.sub(r"\d", "", message), time.monotonic()
        if step not in logged or now - logged[step] > _QUIET_SECONDS:
            logged[step] = now
            say(paint(f"{message}...", dim=True))

    def observe(event: events.Event) -> None:
        match event:
            case events.Progress(message) if spinner:
                spinner.update(printable(message).replace("[", r"\["))
                spinner.start()
            case events.Progress(message) if steps:
                log(message)
            case events.Started(_, title, _):
                say(paint(title, bold=True))
            case events.AttemptStarted():
                logged.clear()
            case events.Notice(message):
                say(paint(message, dim=True))
            case events.Retried(failure, repair):
                say(paint(f"{failure}: {repair}", "yellow"))
            case events.AttemptReviewed(attempt) if attempts:
                pause()
                print_attempt(attempt, details=attempt.review.passed)

    def pause() -> None:
        if spinner:
            spinner.stop()

    def say(line: str) -> None:
        pause()
        show(line, err=True)

    try:
        yield observe
    finally:
        pause()


def _spinner() -> "Status":
    from rich.console import Console

    return Console(stderr=True).status("")
