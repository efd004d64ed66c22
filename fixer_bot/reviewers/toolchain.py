"""The project's own checkers and their configuration, which a change can't alter for its own review."""

import posixpath
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from fixer_bot import processes
from fixer_bot.errors import BadInput
from fixer_bot.repo.tree import SYMLINK, Entry, Tree
from fixer_bot.running.interpreter import Interpreter
from fixer_bot.settings.project import read_toml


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


def environment_without(prefix: str) -> dict[str, str]:
    """A checker's own variables would make one person's verdict differ from another's."""
    return {name: value for name, value in processes.environment().items() if not name.startswith(prefix)}


def folders_above(path: str) -> Iterator[str]:
    """`a/b/`, `a/` and the empty string, for `a/b/c.py`."""
    parts = path.split("/")[:-1]
    for depth in range(len(parts), -1, -1):
        yield "".join(f"{part}/" for part in parts[:depth])


def content(tree: Tree, path: str) -> bytes:
    """A file's bytes; for a symlink, as packages use to share one configuration, its target's."""
    if tree[path].mode == SYMLINK:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), tree.text(path)))
    return tree.read(path) if path in tree and tree[path].is_file else b""


def table(tree: Tree, path: str, *keys: str) -> dict[str, Any] | None:
    """A table of a TOML file. A broken file that names it counts as having it, for its tool to refuse."""
    if path not in tree:
        return None
    data = content(tree, path)
    found: Any = {} if ".".join(keys).encode() in data else None
    if not keys or keys[-1].encode() in data:
        with suppress(BadInput):
            found = read_toml(data, path)
            for key in keys:
                found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else None


def entries(tree: Tree, wanted: Callable[[str], bool]) -> dict[str, Entry]:
    return {path: entry for path, entry in tree.entries.items() if wanted(path)}
