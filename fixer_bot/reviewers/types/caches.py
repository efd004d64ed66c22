"""Where mypy's caches are. mypy checks each entry against its source, so no cache can change a verdict."""

import hashlib
import json
import math
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock

from fixer_bot.context import Context
from fixer_bot.folders import cache_folder, temporary_folder
from fixer_bot.repo.tree import Entry
from fixer_bot.reviewers.types.configuration import Package
from fixer_bot.reviewers.types.launcher import Launcher

Side = Literal["base", "candidate"]
Versions = dict[str, str]  # the blob of each module, by path

_USUAL_IMPORTS = (
    "import __future__, collections, contextlib, dataclasses, datetime, decimal, functools, itertools, "
    "json, logging, math, os, pathlib, re, string, time, warnings"
)


def versions_in(entries: Mapping[str, Entry]) -> Versions:
    return {path: entry.blob for path, entry in entries.items() if path.endswith(".py") and entry.is_file}


class Caches:
    """A cache for each side, so that checking one keeps the other warm.

    One commit's candidate is the next one's base. So each cache notes the versions that it was last shown,
    and takes over the other's contents when those are nearer to what it is about to be shown.
    """

    def __init__(self, context: Context, package: Package, flags: Sequence[str]) -> None:
        key = _key(package.config, flags, context.python.executable)
        self._parent = context.workspace.cache("types") / key
        self._parent.mkdir(exist_ok=True)
        self.shown: dict[Side, Versions] = {"base": self._read("base"), "candidate": self._read("candidate")}

    def folder(self, side: Side) -> Path:
        return self._parent / side

    def catch_up(self, side: Side, wanted: Versions) -> None:
        other: Side = "candidate" if side == "base" else "base"
        if self._distance(other, wanted) < self._distance(side, wanted):
            _mirror(self.folder(other), self.folder(side))
            self.note(side, self.shown[other])

    def note(self, side: Side, versions: Versions) -> None:
        if versions != self.shown[side]:
            self.shown[side] = versions
            self._record(side).write_text(json.dumps(versions))

    def _distance(self, side: Side, wanted: Versions) -> float:
        if not self.folder(side).exists():
            return math.inf
        return len(self.shown[side].items() ^ wanted.items())

    def _record(self, side: Side) -> Path:
        return self._parent / f"{side}-versions-1.json"

    def _read(self, side: Side) -> Versions:
        try:
            return dict(json.loads(self._record(side).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}


def _mirror(source: Path, target: Path) -> None:
    """Copy only the files that differ. mypy compares their times, so those are kept."""
    wanted, there = _stamps(source), _stamps(target)
    for name in there.keys() - wanted.keys():
        (target / name).unlink()
    for name, _ in wanted.items() - there.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source / name, target / name)


def _stamps(top: Path) -> dict[str, tuple[int, int]]:
    found = {}
    for folder, _, names in os.walk(top):
        for name in names:
            status = os.stat(f"{folder}/{name}")
            found[f"{folder}/{name}".removeprefix(f"{top}/")] = (status.st_size, status.st_mtime_ns)
    return found


def seed(cache: Path, options: Sequence[str], launcher: Launcher) -> None:
    """Start a cache with the standard library, which is analysed once for all of a user's repositories."""
    shared = cache_folder() / "mypy-standard-library"
    shared.mkdir(exist_ok=True)
    # The folder of an interpreter's programs changes when mypy is upgraded.
    made = shared / _key(
        [each for each in options if "executable" not in each],
        launcher.python,
        Path(launcher.python).parent.stat().st_mtime_ns,
    )
    with FileLock(f"{made}.lock"):
        if not made.exists():
            with temporary_folder(shared) as empty:
                if launcher.run([*options, "--cache-dir=cache", "-c", _USUAL_IMPORTS], empty).code == 0:
                    Path(empty, "cache").rename(made)
        with suppress(OSError):
            shutil.copytree(made, cache)


def forget(cache: Path) -> None:
    """Empty a damaged cache. The folder stays, so that it is not filled again from a damaged source."""
    shutil.rmtree(cache, ignore_errors=True)
    cache.mkdir(exist_ok=True)


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
