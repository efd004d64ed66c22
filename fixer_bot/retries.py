"""Trying a step again after a failure that `rules/retries.toml` knows how to repair."""

import re
import threading
import time
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from fixer_bot import events, processes
from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish, OutOfBudget
from fixer_bot.folders import shipped

T = TypeVar("T")


class Setback(CannotFinish):
    """A failure that its raiser has recognised as a row of the table. `wait` is a server's Retry-After."""

    def __init__(self, row: str, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.row = row
        self.wait = wait


@dataclass(frozen=True)
class Row:
    failure: str
    repair: str
    retries: int
    wait: float = 0
    longest_wait: float = 60
    statuses: Sequence[int] = ()
    pattern: str = ""


@cache
def table() -> dict[str, Row]:
    rows = tomllib.loads((shipped("rules") / "retries.toml").read_text(encoding="utf-8"))
    return {name: Row(**{key.replace("-", "_"): row[key] for key in row}) for name, row in rows.items()}


def recognise(among: Sequence[str], message: str, status: int | None = None) -> str | None:
    """The first of some rows that describes a failure."""
    for name in among:
        row = table()[name]
        if status in row.statuses or (row.pattern and re.search(row.pattern, message)):
            return name
    return None


class Retries:
    """Counts one step's failures against the table."""

    def __init__(self, budget: Budget | None = None, emit: events.Observer = events.ignore) -> None:
        self._budget, self._emit = budget or Budget(), emit
        self._used: Counter[str] = Counter()

    def allow(self, name: str, wait: float | None = None) -> bool:
        """Whether the step may be tried again. If so, this is traced, and any wait is over on return."""
        row, used = table()[name], self._used[name]
        if wait is None:
            wait = min(row.wait * 2**used, row.longest_wait)
        if used >= row.retries or wait > row.longest_wait:
            return False
        if wait >= self._budget.timeout():
            if used:  # it has outlasted the waits that there was time for, so the failure is what to report
                return False
            raise OutOfBudget(f"{row.failure}, and no time is left to wait {wait:g} s; raise --time-limit")
        self._used[name] += 1
        self._emit(events.Retried(row.failure, f"{row.repair} ({wait:g} s)" if wait else row.repair))
        pause(wait)
        return True


def pause(seconds: float, until: threading.Event | None = None) -> None:
    """Wait, but not past an interrupt, which a thread other than the main one has to look for."""
    work, over = processes.children.get(processes.Children()), until or threading.Event()
    deadline = time.monotonic() + seconds
    while not work.stopped:
        left = deadline - time.monotonic()
        if left <= 0 or over.wait(min(left, 0.1)):
            return
    raise CannotFinish("interrupted")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait: in milliseconds, in seconds or as a date."""
    from email.utils import parsedate_to_datetime  # the hook imports this module, and can spare that one

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "").strip(), re.ASCII):
            return float(headers[name]) * unit
    with suppress(ValueError, OverflowError):
        when = parsedate_to_datetime(headers.get("retry-after", "")).timestamp()
        return max(0.0, round(when - time.time(), 1))
    return None


def retrying(
    step: Callable[[], T],
    repairs: Mapping[str, Callable[[], object] | None],
    budget: Budget | None = None,
    emit: events.Observer = events.ignore,
) -> T:
    """Run `step`, and again after each `Setback` that `repairs` names, as often as the table allows.

    Its repair runs before the next try; None stands for waiting alone. The last failure is raised as it was.
    """
    retries = Retries(budget, emit)
    while True:
        try:
            return step()
        except Setback as setback:
            if setback.row not in repairs or not retries.allow(setback.row, setback.wait):
                raise
            if repair := repairs[setback.row]:
                repair()
