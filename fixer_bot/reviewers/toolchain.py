"""The project's own checkers and their configuration, which a change can't alter for its own review."""

import os
import re
import sys
from contextvars import ContextVar
from pathlib import Path
from threading import Event

from fixer_bot import processes
from fixer_bot.errors import CannotFinish
from fixer_bot.repo.tree import Entry, Tree
from fixer_bot.running.interpreter import Interpreter

# Set when a slow reviewer has only to wait for its tool, so that the other reviewers may begin.
under_way: ContextVar[Event] = ContextVar("under_way")


class CheckerFailed(CannotFinish):
    """A checker crashed, or refused its configuration. Running out of time is not this."""


def program(python: Interpreter, name: str) -> Path | None:
    """A command that is installed in the interpreter's environment."""
    file = python.executable.with_name(name)
    return file if os.access(file, os.X_OK) else None


def site_packages(python: Interpreter) -> Path | None:
    """Found without starting the interpreter, which the hook has no time for."""
    folders = python.executable.parent.parent.glob("lib/python3.*/site-packages")
    named = {folder.parent.name: folder for folder in folders}
    return named.get(python.executable.resolve().name) or max(named.values(), key=_minor, default=None)


def minor_version(python: Interpreter) -> int:
    """The 12 of Python 3.12."""
    folder = site_packages(python)
    return _minor(folder) if folder else sys.version_info.minor


def _minor(site: Path) -> int:
    return int(re.findall(r"\d+", site.parent.name)[1])


def environment_without(*prefixes: str) -> dict[str, str]:
    """A checker's own variables would make one person's verdict differ from another's."""
    return {name: value for name, value in processes.environment().items() if not name.startswith(prefixes)}


def entries(tree: Tree, endings: tuple[str, ...]) -> dict[str, Entry]:
    return {path: entry for path, entry in tree.entries.items() if path.endswith(endings)}
