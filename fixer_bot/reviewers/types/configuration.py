"""Which mypy configuration a file falls under, read from the base."""

import configparser
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import Any

from fixer_bot import text
from fixer_bot.errors import CannotFinish
from fixer_bot.python.configuration import content, folders_above, table
from fixer_bot.python.roles import is_python
from fixer_bot.repo.tree import Tree
from fixer_bot.settings.regexes import is_found_in

CONFIG_NAMES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")  # in mypy's own order


@dataclass(frozen=True)
class Package:
    """The files that mypy checks in one run. `folder`, where it runs, and `home` are empty or end in `/`."""

    home: str
    folder: str = ""
    config: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def config_name(self) -> str:
        """As mypy is given it; empty means none at all."""
        return (self.config or "").removeprefix(self.folder)

    def listed(self, option: str) -> list[str]:
        value = self.options.get(option, [])
        items = re.split(r"[,:\n]", value) if isinstance(value, str) else value
        named = (re.sub(r"^\$\{?MYPY_CONFIG_FILE_DIR\}?/?", "./", str(item).strip()) for item in items)
        return [posixpath.normpath(item) for item in named if item]

    def is_on(self, option: str) -> bool:
        return str(self.options.get(option)).lower() in ("1", "yes", "true", "on")

    def excludes(self, path: str) -> bool:
        """mypy ignores its own `exclude` for a file that is named to it."""
        value = self.options.get("exclude") or []
        patterns = [value] if isinstance(value, str) else value
        try:
            return any(is_found_in(pattern.strip(), path.removeprefix(self.folder)) for pattern in patterns)
        except re.error as error:
            raise CannotFinish(f"{self.config}: mypy's `exclude` is not a valid pattern: {error}") from None

    @property
    def names_its_files(self) -> bool:
        return any(map(self.listed, ("files", "packages", "modules")))

    def covers(self, path: str) -> bool:
        """Whether the configuration has mypy report on the file."""
        path = path.removeprefix(self.folder)
        if not is_python(path):  # mypy finds no script in a folder
            return path in self.listed("files")
        modules = [name.replace(".", "/") for name in (*self.listed("packages"), *self.listed("modules"))]
        patterns = [*self.listed("files"), *(f"*{name}{end}" for name in modules for end in ("", ".py"))]
        globs = [glob.replace("**/", "") + end for glob in patterns for end in ("", "/*")]
        named = not patterns or "." in patterns or any(fnmatch(path, glob) for glob in globs)
        return self.config is not None and named

    @property
    def checks_untyped_code(self) -> bool:
        return self.is_on("check_untyped_defs" if "check_untyped_defs" in self.options else "strict")


def package_of(path: str, base: Tree) -> Package:
    """By the nearest `pyproject.toml`, under the nearest configuration, which may be a monorepo's own."""
    above = list(folders_above(path))
    home = next((folder for folder in above if f"{folder}pyproject.toml" in base), "")
    for folder in above:
        for name in CONFIG_NAMES:
            if folder + name in base and (options := _options(base, folder + name)) is not None:
                return Package(max(home, folder, key=len), folder, folder + name, options)
    return Package(home)


def _options(base: Tree, path: str) -> Mapping[str, Any] | None:
    if path.endswith(".toml"):
        return table(base, path, "tool", "mypy")
    source = text.decode_document(content(base, path))
    if path.endswith(".cfg") and not re.search(r"(?m)^\[mypy\]", source):
        return None
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(source)
    except configparser.Error:
        return {}  # mypy says what is wrong with it
    return dict(parser["mypy"]) if "mypy" in parser else {}
