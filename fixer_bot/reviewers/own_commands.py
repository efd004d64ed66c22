"""How a project runs a checker itself, where that is narrower than the checker's configuration says.

    Makefile:                   mypy --ignore-missing-imports src      only `src`, and no import errors
    .pre-commit-config.yaml:    {id: ruff, exclude: ^migrations/}      all but `migrations`

Only what is plain to read counts. A command that can't be understood asks for everything.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import lru_cache
from typing import Any

from fixer_bot import text
from fixer_bot.python.configuration import folders_above
from fixer_bot.repo.tree import Tree
from fixer_bot.settings.regexes import is_found_in

_HOOKS = ".pre-commit-config.yaml"
_HOLDS_COMMANDS = re.compile(
    r"(^|/)((GNU)?[Mm]akefile|\.?[Jj]ustfile|tox\.(ini|toml)|noxfile\.py|pyproject\.toml|hatch\.toml"
    r"|Taskfile\.ya?ml|\.gitlab-ci\.yml|workflows/[^/]+\.ya?ml|[^/]+\.sh|scripts?/[^/.]+)$"
)
_WITH_CHECK = ("ruff", "ty", "pyrefly")  # these are run as `NAME check`
_NOT_A_RUN = re.compile(r"^\s*#|\b(install|add|echo|name:|description\b)")
_END_OF_COMMAND = re.compile(r"&&| \|+ |[;>#]")
_WORD = re.compile(r"""[^\s"'\[\](),=]+""")
_REPORTS_NOTHING = {"--exit-zero", "--fix-only", "--verifytypes", "--version"}
_IGNORING = ("--ignore", "--extend-ignore", "--disable-error-code")
_EXCLUDING = ("--exclude", "--extend-exclude")
_WITH_OTHER_VALUE = ("--config", "--config-file", "--cache-dir", "--project", "--python", "--pythonpath")


@dataclass(frozen=True)
class Command:
    paths: tuple[str, ...] = ()  # none stands for all
    excluded: tuple[str, ...] = ()
    selected: tuple[str, ...] = ()  # starts of codes; none stands for all
    ignored: tuple[str, ...] = ()
    files_pattern: str = ""

    def looks_at(self, path: str) -> bool:
        is_named = not self.paths or any(is_under(path, named) for named in self.paths)
        is_excluded = any(_matches(pattern, path) for pattern in self.excluded)
        return is_named and not is_excluded and _matches(self.files_pattern, path)

    def reports(self, code: str) -> bool:
        return code.startswith(self.selected or "") and not code.startswith(self.ignored)


@dataclass(frozen=True)
class Commands:
    """A project's commands for one checker. With none, its configuration alone decides."""

    found: tuple[Command, ...]

    def look_at(self, path: str) -> bool:
        return not self.found or any(command.looks_at(path) for command in self.found)

    def name(self, path: str) -> bool:
        return any(command.paths and command.looks_at(path) for command in self.found)

    def report(self, path: str, code: str) -> bool:
        looking = [command for command in self.found if command.looks_at(path)]
        return not looking or any(command.reports(code) for command in looking)

    @property
    def check_nothing(self) -> bool:
        return bool(self.found) and all(command == _NOTHING for command in self.found)


_NOTHING = Command(excluded=("",))


@lru_cache(maxsize=8)
def own_commands(base: Tree, tool: str, folder: str) -> Commands:
    """The commands that bear on the package whose configuration is in `folder`."""
    holders = (path for path in base if _HOLDS_COMMANDS.search(path) and base[path].is_file)
    found = list(_in_hooks(base, tool, folder))
    for path, data in base.read_many(holders):
        lines = text.decode_document(data).replace("\\\n", " ").split("\n") if tool.encode() in data else []
        # A script may be run from any folder above it, and a workflow may enter the package's.
        starts = [*folders_above(path), folder]
        found += filter(None, (_read_line(line, tool, base, starts) for line in lines))
    return Commands(tuple(command for command in found if _bears_on(command, folder)))


def _bears_on(command: Command, folder: str) -> bool:
    inside = (path.startswith(folder) or is_under(folder, path) for path in command.paths)
    return not command.paths or any(inside)


def _in_hooks(base: Tree, tool: str, folder: str) -> Iterator[Command]:
    if _HOOKS not in base or tool.encode() not in base.read(_HOOKS):
        return
    import yaml

    with suppress(yaml.YAMLError, TypeError, KeyError, AttributeError):
        document = yaml.safe_load(text.decode_document(base.read(_HOOKS)))
        for repository in document["repos"]:
            for hook in repository["hooks"]:
                if command := _read_hook(hook, document, tool, base, folder):
                    yield command


def _read_hook(
    hook: Mapping[str, Any], document: Mapping[str, Any], tool: str, base: Tree, folder: str
) -> Command | None:
    is_published = "entry" not in hook and hook["id"] in (tool, f"{tool}-check")
    entry = f"{tool} check" if is_published else hook.get("entry", "")
    usual = ["--ignore-missing-imports"] if is_published and tool == "mypy" else []
    words = _arguments(" ".join(map(str, [entry, *hook.get("args", usual)])), tool)
    if words is None:
        return None
    command = _read_arguments(words, base, ["", folder])
    if command.paths or not hook.get("pass_filenames", True):
        return command
    excluded = (str(table["exclude"]) for table in (document, hook) if table.get("exclude"))
    return replace(command, excluded=(*command.excluded, *excluded), files_pattern=str(hook.get("files", "")))


def _read_line(line: str, tool: str, base: Tree, starts: Sequence[str]) -> Command | None:
    is_a_dependency = re.search(rf"""= *\[.*["']{tool}["']""", line) and not re.search("command|cmd", line)
    words = None if is_a_dependency or _NOT_A_RUN.search(line) else _arguments(line, tool)
    if words is None:
        return None
    command = _read_arguments(words, base, starts)
    if re.search(r"[$*]\w|\$[({]|\{(?!posargs)", line.partition(tool)[2]) and command != _NOTHING:
        return replace(command, paths=())  # a variable may name anything
    # A bare `mypy` may as well be a dependency or a target.
    is_a_run = tool in _WITH_CHECK or command.paths or any(word.startswith("-") for word in words)
    return command if is_a_run or re.search(rf"\b(run:?|-m) {tool}\s*$", line) else None


def _arguments(line: str, tool: str) -> list[str] | None:
    """The words after the checker's name, in a shell's line or a list of strings."""
    for part in _END_OF_COMMAND.split(line):
        words = _WORD.findall(part)
        names = [re.split(r"[/}@]", word)[-1] for word in words]
        if tool in names:
            rest = words[len(names) - names[::-1].index(tool) :]
            if rest[:1] == ["check"]:
                return rest[1:]
            if tool not in _WITH_CHECK:
                return rest
    return None


def _read_arguments(words: Sequence[str], base: Tree, starts: Sequence[str]) -> Command:
    if _REPORTS_NOTHING.intersection(words):
        return _NOTHING
    paths, excluded, selected = [], [], []
    ignored = ["import"] if "--ignore-missing-imports" in words else []
    flag = ""
    for previous, word in zip(["", *words], words, strict=False):
        is_another_code = re.fullmatch(r"[A-Z]+\d*", word) is not None
        flag = flag if is_another_code and not previous.startswith("-") else previous
        if word.startswith("-") or flag in _WITH_OTHER_VALUE:
            continue
        if flag in _IGNORING:
            ignored.append(word)
        elif flag in _EXCLUDING:
            excluded.append(word)
        elif flag == "--select":
            selected.append("" if word == "ALL" else word)
        elif flag in ("-p", "--package", "-m", "--module"):
            stem = word.replace(".", "/")
            paths += [stem, f"*/{stem}", f"{stem}.py", f"*/{stem}.py"]
        else:
            paths += _places(word.removeprefix("{posargs:").removesuffix("}"), base, starts)
    return Command(tuple(paths), tuple(excluded), tuple(selected), tuple(ignored))


def _places(word: str, base: Tree, starts: Sequence[str]) -> list[str]:
    """What a word names in the tree, from the first of some folders in which it names anything."""
    for start in starts:
        place = posixpath.normpath(start + word)
        if any(is_under(path, place) for path in base if path.endswith((".py", ".pyi")) or path == place):
            return [place]
    return []


def is_under(path: str, place: str) -> bool:
    if "*" in place:
        return fnmatch(path, place) or fnmatch(path, f"{place}/*")
    return place == "." or f"{path}/".startswith(f"{place}/")


def _matches(pattern: str, path: str) -> bool:
    """mypy and pre-commit take regular expressions, the others globs."""
    with suppress(re.error):
        if is_found_in(pattern, path):
            return True
    return fnmatch(path, pattern)
