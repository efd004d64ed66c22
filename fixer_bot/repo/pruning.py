"""Keeping the cache folder to a size, by emptying the slots that have gone unused the longest."""

import os
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from fixer_bot.folders import cache_folder
from fixer_bot.repo.scratch import remove

_MEASURE_EVERY = 600  # seconds; a slot in steady use hardly grows, and walking it takes time


def prune(megabytes: float) -> None:
    """A slot that a run has locked is never touched, and no failure here matters to the caller."""
    with suppress(OSError, KeyboardInterrupt):  # the run is over, and its result is still to be told
        room = megabytes * 2**20
        slots = [slot for slot in cache_folder().glob("*/slot-*") if not slot.suffix]
        for slot in sorted(slots, key=_last_used, reverse=True):
            with suppress(OSError):  # filelock's Timeout is one
                room -= _size(slot)
                # Under a free lock, the mark of use is that of a killed run, whose draft nobody checked.
                if room < 0 or (slot / "in-use").exists():
                    _empty(slot)
        for parent in cache_folder().glob("*/private"):
            with suppress(OSError), _try_lock(parent / "sweep.lock"):
                sweep(parent)


def sweep(parent: Path) -> None:
    """Remove the private folders that killed runs left. The caller holds `sweep.lock` there."""
    for left in parent.glob("run-*"):
        with suppress(OSError), _try_lock(left / "lock"):
            remove(left)


def _try_lock(file: Path) -> FileLock:
    return FileLock(file, timeout=0)


def _empty(slot: Path) -> None:
    with _try_lock(slot.with_suffix(".lock")):
        (slot / "in-use").touch()  # if this is cut short, the next run must not trust what is left
        for part in slot.iterdir():
            if part.name != "in-use":
                remove(part)
        remove(slot)
        remove(slot.with_suffix(".size"))


def _last_used(slot: Path) -> float:
    """Every run makes and removes a mark in its slot."""
    with suppress(OSError):
        return slot.stat().st_mtime
    return 0


def _size(slot: Path) -> int:
    record = slot.with_suffix(".size")
    with suppress(OSError, ValueError):
        measured = record.stat().st_mtime
        if measured >= _last_used(slot) or time.time() - measured < _MEASURE_EVERY:
            return int(record.read_text())
    size = 0
    for folder, _, names in os.walk(slot):
        for name in (".", *names):
            with suppress(OSError):
                size += os.lstat(f"{folder}/{name}").st_blocks * 512
    record.write_text(str(size))
    return size
