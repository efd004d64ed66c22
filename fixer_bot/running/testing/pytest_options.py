"""A project's pytest configuration, and the options under which its tests are run."""

import configparser
import posixpath
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fixer_bot.repo.tree import Tree
from fixer_bot.running.installation import FILTERS_PLUGIN

_PLUGINS = ("-p", "no:cacheprovider", "-p", "no:randomly", "-p", FILTERS_PLUGIN)
_ALWAYS = ("-q", "-o", "addopts=", "--rootdir=.", *_PLUGINS)
# What decides which tests there are and whether they import. The rest stops early or needs a plug-in.
_WITH_VALUE = re.compile(r"-[pmkW]|--(import-mode|ignore(-glob)?|deselect|ds|dc|asyncio-mode|doctest-glob)")
_WHOLE = re.compile(rf"(?:{_WITH_VALUE.pattern})=.*|-[pW]\w.*|--doctest-modules|--no-?migrations")
# In pytest's order. It reads only the first that has its section; its own files count even without.
_OWN_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
CONFIGURATION_FILES = (*_OWN_FILES, "pyproject.toml", "tox.ini", "setup.cfg")


@dataclass(frozen=True)
class PytestConfiguration:
    """`path` is empty where there is none."""

    path: str = ""
    table: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    def setting(self, name: str) -> list[str]:
        given = self.table.get(name, [])
        try:
            return shlex.split(given, comments=True) if isinstance(given, str) else list(map(str, given))
        except (ValueError, TypeError):
            return []  # pytest will say what is wrong with it

    @property
    def options(self) -> list[str]:
        kept = list(_ALWAYS)
        words = iter(self.setting("addopts"))
        for word in words:
            if _WITH_VALUE.fullmatch(word):
                kept += [word, next(words, "")]
            elif _WHOLE.fullmatch(word):
                kept.append(word)
        return kept

    def values_of(self, flag: str) -> list[str]:
        """What `addopts` gives a flag, as `--flag value` or `--flag=value`."""
        words = self.options
        apart = [words[at + 1] for at, word in enumerate(words[:-1]) if word == flag]
        joined = [word.partition("=")[2] for word in words if word.startswith(f"{flag}=")]
        return apart + joined


def pytest_configuration(tree: Tree, folder: str = "") -> PytestConfiguration:
    """The one that pytest would use in `folder`: its own, else the nearest above it."""
    while True:
        for name in CONFIGURATION_FILES:
            path = posixpath.join(folder, name)
            table = pytest_section(path, tree)
            if table is not None:
                return PytestConfiguration(path, table)
        if not folder:
            return PytestConfiguration()
        folder = posixpath.dirname(folder)


def pytest_section(path: str, tree: Tree) -> Mapping[str, Any] | None:
    """What a file sets for pytest, if it is a configuration file of pytest's."""
    name = posixpath.basename(path)
    if path not in tree or name not in CONFIGURATION_FILES:
        return None
    try:
        section = (
            _toml_section(tree.text(path)) if name.endswith(".toml") else _ini_section(name, tree.text(path))
        )
    except (ValueError, AttributeError, configparser.Error):
        section = None  # pytest will say what is wrong with the file
    return {} if section is None and name in _OWN_FILES else section


def _toml_section(content: str) -> Mapping[str, Any] | None:
    document = tomllib.loads(content)
    table = document.get("tool", document).get("pytest")
    return None if table is None else dict(table.get("ini_options", table))


def _ini_section(name: str, content: str) -> Mapping[str, Any] | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(content)
    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    return dict(parser[section]) if parser.has_section(section) else None
