"""Where mypy's caches are. mypy checks each entry against its source, so no cache can change a verdict."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from fixer_bot.context import Context
from fixer_bot.folders import cache_folder, temporary_folder
from fixer_bot.reviewers.types.configuration import Package
from fixer_bot.reviewers.types.launcher import Launcher

_USUAL_IMPORTS = (
    "import __future__, collections, contextlib, dataclasses, datetime, decimal, functools, itertools, "
    "json, logging, math, os, pathlib, re, string, time, warnings"
)


def folder(context: Context, side: str, package: Package, flags: Sequence[str]) -> Path:
    """One side's cache. A new one starts as a copy of the other side's, which differs by a few files."""
    parent = context.workspace.cache("types") / _key(package.config, flags, context.python.executable)
    parent.mkdir(exist_ok=True)
    if not (parent / side).exists() and (other := next(parent.iterdir(), None)):
        shutil.copytree(other, parent / side)
    return parent / side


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
