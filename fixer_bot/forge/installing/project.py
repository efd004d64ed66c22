"""What a project's packaging files declare, in one form whichever tool they are for."""

import configparser
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from fixer_bot import text
from fixer_bot.repo.git import Git
from fixer_bot.settings.tables import read_toml

_MANIFESTS = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "*requirements*.txt",
    "requirements/*.txt",
)
_REQUIREMENTS = ("*requirements*.txt", "requirements/*.txt", "tests/*requirements*.txt")
_NOT_PROJECTS = re.compile(r"\..*|docs?|examples?|tests?|benchmarks?|scripts|tools|requirements|.*venv")


@dataclass(frozen=True)
class Dependencies:
    """A named set of requirements. `path` is a file's; a `list` is in another tool's settings."""

    kind: Literal["group", "extra", "file", "list"]
    name: str
    requirements: tuple[str, ...]
    path: str = ""


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def text(self, name: str) -> str:
        file = self.folder / name
        return text.decode_document(file.read_bytes()) if file.is_file() else ""

    def has(self, name: str) -> bool:
        """Whether CI's checkout will have it: libraries often have git ignore their lock file."""
        if not (self.folder / name).is_file():
            return False
        return not Git(self.folder)("check-ignore", "--", name, ok=(0, 1, 128))

    @cached_property
    def _pyproject(self) -> dict[str, Any]:
        file = self.folder / "pyproject.toml"
        return read_toml(file.read_bytes(), str(file)) if file.is_file() else {}

    def value(self, *keys: str) -> Any:
        """From pyproject.toml; None where it has no such key."""
        found: Any = self._pyproject
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def table(self, *keys: str) -> dict[str, Any]:
        found = self.value(*keys)
        return found if isinstance(found, dict) else {}

    def section(self, file: str, name: str) -> dict[str, str]:
        """From a file in the form of setup.cfg."""
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error):
            parser.read_string(self.text(file))
        return dict(parser[name]) if parser.has_section(name) else {}

    def groups(self) -> Iterator[Dependencies]:
        tables = (
            self.table("dependency-groups"),
            self.table("tool", "pdm", "dev-dependencies"),
            {
                name: self.table("tool", "poetry", "group", name, "dependencies")
                for name in self._poetry_groups
            },
        )
        for table in tables:
            for name, listed in table.items():
                yield Dependencies("group", name, strings(listed))

    @property
    def _poetry_groups(self) -> list[str]:
        return list(self.table("tool", "poetry", "group"))

    def extras(self) -> Iterator[Dependencies]:
        tables = (
            self.table("project", "optional-dependencies"),
            self.table("tool", "poetry", "extras"),
            self.table("tool", "setuptools", "dynamic", "optional-dependencies"),
            self.section("setup.cfg", "options.extras_require"),
            self._extras_of_setup_py(),
        )
        for table in tables:
            for name, listed in table.items():
                yield Dependencies("extra", name, strings(listed))

    def _extras_of_setup_py(self) -> dict[str, str]:
        """It isn't run, so only the keys that are written out are found."""
        _, _, after = self.text("setup.py").lower().partition("extras_require")
        return dict(re.findall(r"""["']([\w-]+)["']\s*:\s*(\[[^\]]*\]|\w+)""", after))

    def requirement_files(self) -> Iterator[Dependencies]:
        """`requirements-dev.txt` and `requirements/dev.txt` are both named `dev`."""
        for file in sorted({file for pattern in _REQUIREMENTS for file in self.folder.glob(pattern)}):
            path = file.relative_to(self.folder).as_posix()
            words = re.split(r"[-_./]", path.removesuffix(".txt"))
            name = "-".join(word for word in words if word != "requirements")
            if self.has(path):
                yield Dependencies("file", name, strings(self.text(path)), path)

    def lists_of_other_tools(self) -> Iterator[Dependencies]:
        """What Hatch and tox would install for the tests."""
        for name in ("hatch-test", "test", "default"):
            environment = self.table("tool", "hatch", "envs", name)
            listed = (
                *strings(environment.get("dependencies")),
                *strings(environment.get("extra-dependencies")),
            )
            yield Dependencies("list", name, listed)
        for_tox = strings(self.section("tox.ini", "testenv").get("deps"))
        for_tox += strings(self.value("tool", "tox", "env_run_base", "deps"))
        unconditional = (line for line in for_tox if not re.search(r"[{:]|^-", line))
        yield Dependencies("list", "tox", tuple(unconditional))


def strings(listed: object) -> tuple[str, ...]:
    """The requirements in a list, among the keys of a table, or on the lines of a text."""
    if isinstance(listed, str):
        listed = re.sub(r"(?m)(^|\s)#.*", "", listed).split("\n")
    if not isinstance(listed, list | dict):
        return ()
    return tuple(item.strip() for item in listed if isinstance(item, str) and item.strip())


def find_projects(root: Path) -> list[Project]:
    """The one at the top, else those one folder down, as in `backend/`."""

    def is_project(folder: Path) -> bool:
        return any(any(folder.glob(pattern)) for pattern in _MANIFESTS)

    if is_project(root):
        return [Project(root)]
    folders = [folder for folder in sorted(root.iterdir()) if not _NOT_PROJECTS.fullmatch(folder.name)]
    return [Project(folder) for folder in folders if folder.is_dir() and is_project(folder)] or [
        Project(root)
    ]
