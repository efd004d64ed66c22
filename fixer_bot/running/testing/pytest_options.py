"""A project's pytest configuration, and the options under which its tests are run."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fixer_bot.python.configuration import pytest_file, pytest_section, words_of
from fixer_bot.repo.tree import Tree

_PLUGINS = ("-p", "no:cacheprovider", "-p", "no:randomly")
_ALWAYS = ("-q", "-o", "addopts=", "--rootdir=.", *_PLUGINS)
# What decides which tests there are and whether they import. The rest stops early or needs a plug-in.
_WITH_VALUE = re.compile(r"-[pmkW]|--(import-mode|ignore(-glob)?|deselect|ds|dc|asyncio-mode|doctest-glob)")
_WHOLE = re.compile(rf"(?:{_WITH_VALUE.pattern})=.*|-[pW]\w.*|--doctest-modules|--no-?migrations")


@dataclass(frozen=True)
class PytestConfiguration:
    """`path` is empty where there is none."""

    path: str = ""
    table: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    def setting(self, name: str) -> list[str]:
        return words_of(self.table, name)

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

    @property
    def warning_filters(self) -> list[str]:
        given = self.table.get("filterwarnings", [])
        lines = map(str, given) if isinstance(given, list) else str(given).split("\n")
        return [line.strip() for line in lines if line.strip()]

    @property
    def imports_warnings(self) -> bool:
        """Whether a filter, written as `action:message:class`, takes its class from a package."""
        return any("." in "".join(line.split(":")[2:3]) for line in self.warning_filters)

    def values_of(self, flag: str) -> list[str]:
        """What `addopts` gives a flag, as `--flag value` or `--flag=value`."""
        words = self.options
        apart = [words[at + 1] for at, word in enumerate(words[:-1]) if word == flag]
        joined = [word.partition("=")[2] for word in words if word.startswith(f"{flag}=")]
        return apart + joined


def pytest_configuration(tree: Tree, folder: str = "") -> PytestConfiguration:
    """The one that pytest would use in `folder`: its own, else the nearest above it."""
    path = pytest_file(tree, folder)
    return PytestConfiguration(path, pytest_section(tree, path) or {})
