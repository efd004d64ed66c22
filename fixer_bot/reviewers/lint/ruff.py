"""Running ruff on a tree, under the base's configuration."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from fixer_bot import processes, text
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.python import configuration
from fixer_bot.repo.tree import Entry, Tree
from fixer_bot.reviewers import toolchain
from fixer_bot.reviewers.diagnostics import Diagnostic, source_line
from fixer_bot.reviewers.lint import notebooks
from fixer_bot.settings import rulebook

SYNTAX, UNREADABLE = "invalid-syntax", "E902"
FATAL = (SYNTAX, UNREADABLE)
_OLDEST_TARGET, _NEWEST_TARGET = 7, 14
_FILES_A_RUN = 1000
_CONFIGS = {".ruff.toml": (), "ruff.toml": (), "pyproject.toml": ("tool", "ruff")}  # in ruff's own order
_HOOKS = ".pre-commit-config.yaml"
_PINNED = re.compile(r"ruff-pre-commit.*\n(?:\s*#.*\n)*\s*rev:.*?\bv(\d+\.\d+)\.")
_UNKNOWN_SETTING = re.compile(r"(?i)(unknown (field|variant|rule selector:?)|rule) `[^`]*`( was removed)?")


class _Outdated(Exception):
    """The configuration is written for another version of ruff, which the project's environment lacks."""

    def __init__(self, config: str, reason: str) -> None:
        self.config, self.reason = config, reason


class Edit(NamedTuple):
    """Rows and columns count from 1."""

    start: tuple[int, int]
    end: tuple[int, int]
    content: str


@dataclass(frozen=True, eq=False)
class Violation(Diagnostic):
    configured: bool  # the project chose the rule
    advice: str
    edits: tuple[Edit, ...]
    safe: bool


@dataclass(frozen=True)
class Setup:
    """How ruff is run for the files of one package."""

    folder: str = ""
    config: str | None = None
    target: int | None = None
    select: tuple[str, ...] = ()  # with `ignore`, in place of the configuration's
    ignore: tuple[str, ...] = ()

    @property
    def options(self) -> list[str]:
        if self.config:
            return ["--force-exclude", "--no-cache"]
        return ["--isolated", "--no-cache", f"--target-version=py3{self.target}"]


class Ruff:
    """`name` is the scratch tree to use."""

    def __init__(self, context: Context, name: str) -> None:
        self._context, self._name = context, name
        self._setups: dict[str, Setup] = {}
        self._program = toolchain.program(context.python, "ruff")
        self._projects_own = not context.python.is_own and self._program is not None
        self.outdated: dict[str, str] = {}  # configurations that our ruff can't read, each with the reason

    def setup(self, path: str) -> Setup:
        folder = next(configuration.folders_above(path))
        if folder not in self._setups:
            self._setups[folder] = self._configured(path) or Setup(
                target=self._target(path), select=_default_codes()
            )
        return self._setups[folder]

    def _configured(self, path: str) -> Setup | None:
        base = self._context.base
        for folder in configuration.folders_above(path):
            for name, keys in _CONFIGS.items():
                if (table := configuration.table(base, folder + name, *keys)) is not None:
                    setup = Setup(folder, folder + name)
                    if setup.config in self.outdated:
                        return None
                    return setup if self._has_its_defaults else _steadied(setup, table)
        return None

    @cached_property
    def _has_its_defaults(self) -> bool:
        """Whether this ruff is the project's, and not of another series than its pre-commit hook's."""
        base, site = self._context.base, toolchain.site_packages(self._context.python)
        if not (self._projects_own and site):
            return self._projects_own
        hooks = base.text(_HOOKS) if _HOOKS in base else ""
        pinned = _PINNED.search(hooks)
        return pinned is None or any(site.glob(f"ruff-{pinned[1]}.*.dist-info"))

    def _target(self, path: str) -> int:
        """The oldest Python that the package supports, else the one that it runs on."""
        minor = toolchain.minor_version(self._context.python)
        for folder in configuration.folders_above(path):
            project = configuration.table(self._context.base, f"{folder}pyproject.toml", "project") or {}
            if oldest := re.search(r"[>~=]=\s*3\.(\d+)", str(project.get("requires-python"))):
                minor = int(oldest[1])
                break
        return min(max(minor, _OLDEST_TARGET), _NEWEST_TARGET)

    def check(self, tree: Tree, files: Sequence[str], codes: Sequence[str] = ()) -> list[Violation]:
        """Every violation in `files`: of `codes` if given, else of the project's rules, else of ours."""
        while True:
            try:
                return self._check(tree, files, codes)
            except _Outdated as refusal:
                self.outdated[refusal.config] = refusal.reason
                self._setups.clear()

    def _check(self, tree: Tree, files: Sequence[str], codes: Sequence[str]) -> list[Violation]:
        groups = defaultdict(list)
        for path in files:
            setup = self.setup(path)
            groups[replace(setup, select=tuple(codes), ignore=()) if codes else setup].append(path)
        top = self.checkout(tree, files) if files else Path()
        found: list[Violation] = []
        for setup, members in groups.items():
            for at in range(0, len(members), _FILES_A_RUN):
                for row in self._rows(top, setup, members[at : at + _FILES_A_RUN]):
                    found.append(_violation(row, tree, top, setup))
        return found

    def checkout(self, tree: Tree, files: Sequence[str]) -> Path:
        held = {path: tree[path] for path in files}
        if any(self.setup(path).config for path in files):
            # Rules about imports and packages look at which other files exist.
            held |= toolchain.entries(tree, (".py", ".pyi"))
            held |= toolchain.entries(self._context.base, (".toml",))
        return self._context.workspace.checkout(self._name, held | dict(_as_utf8(tree, files)), carry=False)

    def _rows(self, top: Path, setup: Setup, files: list[str]) -> list[dict[str, Any]]:
        options = ["--no-fix", "--no-fix-only", "--output-format=json", f"--extend-select={UNREADABLE}"]
        if setup.select:
            options.append(f"--select={','.join(setup.select)}")
        if setup.ignore:
            options.append(f"--ignore={','.join(setup.ignore)}")
        done = self.run(top, setup, "check", *options, "--", *(str(top / path) for path in files))
        # An issue may quote a code of flake8's or pylint's, and the project's own ruff may be an old one.
        if done.code == 2 and (unknown := set(setup.select).intersection(re.findall(r"\w+", done.stderr))):
            known = tuple(code for code in setup.select if code not in unknown)
            return self._rows(top, replace(setup, select=known), files) if known else []
        if done.code in (0, 1) and "Failed to lint" not in done.stderr:
            with suppress(ValueError):
                rows: list[dict[str, Any]] = json.loads(done.stdout)
                if rows or done.code == 0:
                    return rows
        said = done.tail.replace(f"{top}/", "")
        if "required version" in said.lower():
            said += "; install that version in the project's environment"
        elif setup.config and not self._projects_own and (unknown_setting := _UNKNOWN_SETTING.search(said)):
            raise _Outdated(setup.config, unknown_setting[0])
        raise toolchain.CheckerFailed(f"ruff failed with exit {done.code}: {said}")

    def run(self, top: Path, setup: Setup, command: str, *options: str, stdin: bytes = b"") -> processes.Exit:
        context = self._context
        done = processes.run(
            [self._executable(), command, *setup.options, *options],
            cwd=top / setup.folder,
            timeout=context.budget.timeout(context.settings.check_timeout),
            env=toolchain.environment_without("RUFF_"),
            stdin=stdin,
        )
        if done.code is None:
            raise CannotFinish("ruff ran out of time; raise `check-timeout` or --time-limit")
        return done

    def _executable(self) -> str | Path:
        if self._program:
            return self._program
        from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

        return str(find_ruff_bin())


def _default_codes() -> tuple[str, ...]:
    unconfigured = rulebook.document("lint")["unconfigured"]
    return (*unconfigured["block"], *unconfigured["warn"])


def _steadied(setup: Setup, table: dict[str, Any]) -> Setup:
    """A project that selects no rules means the defaults of its own ruff, and ours may have hundreds more."""
    options = table | table["lint"] if isinstance(table.get("lint"), dict) else table
    lists = [options.get(key, []) for key in ("extend-select", "ignore", "extend-ignore")]
    if options.keys() & {"select", "extend"} or not all(isinstance(each, list) for each in lists):
        return setup
    added, ignored, also_ignored = ([str(code) for code in each] for each in lists)
    likely_bugs = rulebook.document("lint")["unconfigured"]["block"]
    steady = [code for code in _default_codes() if code in likely_bugs or code.startswith("F")]
    # To ruff, a code that is named in full outranks an ignored prefix.
    ignore = (*ignored, *also_ignored)
    kept = [code for code in steady if not code.startswith(ignore)]
    # With other rules than the project's, there is no telling which `noqa` is unused.
    return replace(setup, select=(*kept, *added, UNREADABLE), ignore=(*ignore, "RUF100"))


def _as_utf8(tree: Tree, files: Sequence[str]) -> Iterator[tuple[str, Entry]]:
    """Python honours a coding comment; ruff reads UTF-8 only."""
    for path, data in tree.read_many(files):
        if not data.isascii() and b"coding" in data[:400] and b"\0" not in data:
            with suppress(UnicodeEncodeError):
                yield path, Entry(tree[path].mode, tree.objects.add(text.decode(data).encode()))


def _violation(row: dict[str, Any], tree: Tree, top: Path, setup: Setup) -> Violation:
    path, message, fix = os.path.relpath(row["filename"], top), row["message"], row["fix"] or {}
    # Newer rules have a name and no code. Older versions give a syntax error neither, or E999.
    code = (row["code"] or row.get("name") or SYNTAX).replace("E999", SYNTAX)
    line = row["location"]["row"] if row["location"] else 1
    if cell := row.get("cell"):
        message += f" (cell {cell}, line {line})"
        line, source = notebooks.place(tree.read(path), cell, line)
    else:
        source = source_line(tree.read(path), line)
    edits = tuple(
        Edit(_position(edit["location"]), _position(edit["end_location"]), edit["content"])
        for edit in fix.get("edits", ())
        if not cell
    )
    return Violation(
        f"lint/{code}",
        path,
        line,
        message,
        source,
        configured=setup.config is not None,
        advice=fix.get("message") or "",
        edits=edits,
        safe=fix.get("applicability") == "safe",
    )


def _position(location: dict[str, int]) -> tuple[int, int]:
    return location["row"], location["column"]
