"""What a project's files say to its tools. A broken file is left for its own tool to refuse."""

import configparser
import posixpath
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from fixer_bot import text
from fixer_bot.errors import BadInput
from fixer_bot.repo.tree import SYMLINK, Tree
from fixer_bot.settings.tables import read_toml

# In pytest's order. It reads only the first that has its section; its own files count even without.
_PYTESTS_OWN = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
PYTEST_FILES = (*_PYTESTS_OWN, "pyproject.toml", "tox.ini", "setup.cfg")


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
    """A table of a TOML file, shared between callers. A broken file that names it counts as having it."""
    if path not in tree:
        return None
    data = content(tree, path)
    if keys and keys[-1].encode() not in data:
        return None
    found: Any = _document(data)
    if found is None:
        return {} if ".".join(keys).encode() in data else None
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else None


@lru_cache(maxsize=32)
def _document(data: bytes) -> dict[str, Any] | None:
    with suppress(BadInput):
        return read_toml(data, "")
    return None


def section(tree: Tree, path: str, name: str) -> dict[str, str] | None:
    """A section of an INI file such as `setup.cfg`."""
    if path not in tree:
        return None
    written = text.decode_document(content(tree, path))
    if f"[{name}]" not in written:
        return None
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(written)
    return dict(parser[name]) if parser.has_section(name) else None


def pytest_setting(tree: Tree, name: str, folder: str = "") -> list[str]:
    """The words of one of pytest's settings, for pytest started in `folder`."""
    return words_of(pytest_section(tree, pytest_file(tree, folder)) or {}, name)


def words_of(settings: Mapping[str, Any], name: str) -> list[str]:
    given = settings.get(name, [])
    if isinstance(given, list):
        return [str(word) for word in given]
    try:
        return shlex.split(str(given), comments=True)
    except ValueError:
        return []


@lru_cache(maxsize=32)
def pytest_file(tree: Tree, folder: str) -> str:
    """The file that configures pytest in `folder`: its own, else the nearest above. Empty if none."""
    for above in folders_above(posixpath.join(folder, "_")):
        for name in PYTEST_FILES:
            if pytest_section(tree, above + name) is not None:
                return above + name
    return ""


def pytest_section(tree: Tree, path: str) -> Mapping[str, Any] | None:
    """What a file sets for pytest, if it is a configuration file of pytest's."""
    name = posixpath.basename(path)
    if name not in PYTEST_FILES or path not in tree:
        return None
    if name.endswith(".toml"):
        keys = ("tool", "pytest") if name == "pyproject.toml" else ("pytest",)
        found = table(tree, path, *keys, "ini_options")
        if found is None:
            found = table(tree, path, *keys)
    else:
        found = section(tree, path, "tool:pytest" if name == "setup.cfg" else "pytest")
    return {} if found is None and name in _PYTESTS_OWN else found
