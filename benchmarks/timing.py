"""The time and memory of a command, with those of the resident processes that work for it. Linux only."""

import ctypes
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from fixer_bot.resident.calling import IDLE_SECONDS, SWITCH

_SET_CHILD_SUBREAPER = 36
_TIMES = slice(11, 15)  # in /proc/PID/stat after the name: its own user and system time, and its children's


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu: float
    code: int
    printed: str


@contextmanager
def own_residents() -> Iterator[None]:
    """Residents that start in the block are this process's children, so they are counted, and end with it."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)
    if os.environ.get(SWITCH) != "0":
        os.environ[SWITCH] = str(IDLE_SECONDS + os.getpid() % 1000)  # each setting has residents of its own
    try:
        yield
    finally:
        for process in _family(os.getpid()):
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)


def timed(command: Sequence[str | Path], repo: Path) -> Run:
    spent, started = _cpu(), time.perf_counter()
    done = subprocess.run(command, cwd=repo, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    time.sleep(0.05)  # a process that is reaped while the family is read would be missed
    return Run(seconds, _cpu() - spent, done.returncode, done.stdout)


def peak_megabytes(run: Callable[[], object]) -> float:
    """Of all the processes together. A page that several share is counted once."""
    thread = threading.Thread(target=run)
    thread.start()
    peak = 0
    while thread.is_alive():
        kilobytes = 0
        for process in _family(os.getpid()):
            with suppress(OSError, IndexError):
                kilobytes += int(
                    Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
                )
        peak = max(peak, kilobytes)
        time.sleep(0.01)
    return peak / 1024


def _cpu() -> float:
    """The seconds of all descendants, living or not."""
    ticks = 0
    for process in _family(os.getpid()):
        with suppress(OSError):
            fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[_TIMES]))
    ended = os.times()
    return ticks / os.sysconf("SC_CLK_TCK") + ended.children_user + ended.children_system


def _family(process: int) -> list[int]:
    found = []
    with suppress(OSError):
        for listing in Path(f"/proc/{process}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                found += [child, *_family(child)]
    return found
