"""The options under which a project's tests are run."""

import configparser
import re
import shlex
import tomllib
from collections.abc import Mapping
from typing import Any

from fixer_bot.repo.tree import Tree

_ALWAYS = ("-q", "-o", "addopts=", "-p", "no:cacheprovider", "-p", "no:randomly", "--rootdir=.")
# What decides which tests there are and whether they import. The rest stops early or needs a plug-in.
_WITH_VALUE = re.compile(r"-[pmk]|--(import-mode|ignore(-glob)?|deselect|ds|dc|asyncio-mode)")
_WHOLE = re.compile(rf"(?:{_WITH_VALUE.pattern})=.*|-p\w.*|--doctest-modules|--no-?migrations")
# In pytest's order. It reads only the first that has its section; its own files count even without.
_OWN_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
CONFIGURATION_FILES = (*_OWN_FILES, "pyproject.toml", "tox.ini", "setup.cfg")


def pytest_options(tree: Tree) -> list[str]:
    kept = list(_ALWAYS)
    words = iter(pytest_setting(tree, "addopts"))
    for word in words:
        if _WITH_VALUE.fullmatch(word):
            kept += [word, next(words, "")]
        elif _WHOLE.fullmatch(word):
            kept.append(word)
    return kept


def pytest_setting(tree: Tree, name: str) -> list[str]:
    try:
        given = _configuration(tree).get(name, [])
        return shlex.split(given, comments=True) if isinstance(given, str) else list(map(str, given))
    except (ValueError, TypeError, AttributeError, configparser.Error):
        return []  # pytest will say what is wrong with the file


def _configuration(tree: Tree) -> Mapping[str, Any]:
    for path in CONFIGURATION_FILES:
        if path in tree and ((section := _section(path, tree.text(path))) is not None or path in _OWN_FILES):
            return section or {}
    return {}


def _section(path: str, content: str) -> Mapping[str, Any] | None:
    if path.endswith(".toml"):
        document = tomllib.loads(content)
        table = document.get("tool", document).get("pytest")
        return table.get("ini_options", table) if table else None
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(content)
    name = "tool:pytest" if path == "setup.cfg" else "pytest"
    return parser[name] if parser.has_section(name) else None
