"""pyright, ty and pyrefly, for a project that configures one and has it installed.

These infer types from the bodies of functions, so any edit may break any caller. Each is run on the whole
project, as its configuration defines that.
"""

import hashlib
import json
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fixer_bot import processes, text
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.python.configuration import content, folders_above, table
from fixer_bot.python.modules import source_roots
from fixer_bot.python.roles import is_python
from fixer_bot.repo.tree import REGULAR, Entry, Tree
from fixer_bot.reviewers import toolchain
from fixer_bot.reviewers.diagnostics import Diagnostic, source_line
from fixer_bot.reviewers.own_commands import is_under, own_commands

_TY_LINE = re.compile(r"(?m)^(.+?):(\d+):\d+: (error|warning)\[([\w-]+)\] (.*)$")
# Without these, pyright's wrapper asks its package index for a newer version, or installs Node.js.
_OFFLINE = {"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1", "PYRIGHT_PYTHON_GLOBAL_NODE": "1"}
_DERIVED_CONFIG = "pyrightconfig.fixer-bot.json"


class Row(NamedTuple):
    path: str
    line: int
    severity: str
    code: str
    message: str


@dataclass(frozen=True, eq=False)
class Complaint(Diagnostic):
    is_error: bool


@dataclass(frozen=True)
class Run:
    """`roots` are searched before the environment, whose editable installs lead to the real checkout."""

    config: Path
    python: Path
    roots: Sequence[Path]


@dataclass(frozen=True)
class Checker:
    name: str
    own_file: str
    tables: tuple[str, ...]  # in pyproject.toml
    search_option: str  # a project that sets this has said where its modules are
    arguments: Callable[[Run], list[str]]
    read: Callable[[str], Iterator[Row]]
    file_lists: tuple[str, str] = ("include", "exclude")


def _pyright_arguments(run: Run) -> list[str]:
    project = run.config.with_name(_DERIVED_CONFIG) if run.roots else run.config
    return ["--outputjson", "--project", str(project), "--pythonpath", str(run.python)]


def _pyright_rows(printed: str) -> Iterator[Row]:
    for found in json.loads(printed[printed.index("{") :])["generalDiagnostics"]:
        line = found.get("range", {}).get("start", {}).get("line", 0) + 1
        message = found["message"].partition("\n")[0]
        yield Row(found["file"], line, found["severity"], found.get("rule", "syntax"), message)


def _ty_arguments(run: Run) -> list[str]:
    places = [f"--project={run.config.parent}", f"--python={run.python}"]
    searched = [f"--extra-search-path={root}" for root in run.roots]
    # An ignore file above the cache folder could hide the whole scratch tree.
    return [
        "check",
        "--output-format=concise",
        "--color=never",
        "--no-respect-ignore-files",
        *places,
        *searched,
    ]


def _ty_rows(printed: str) -> Iterator[Row]:
    for path, line, severity, code, message in _TY_LINE.findall(printed):
        yield Row(path, int(line), severity, code, message)


def _pyrefly_arguments(run: Run) -> list[str]:
    places = [f"--config={run.config}", f"--python-interpreter-path={run.python}"]
    searched = [f"--search-path={root}" for root in run.roots]
    return ["check", "--output-format=json", "--use-ignore-files=false", *places, *searched]


def _pyrefly_rows(printed: str) -> Iterator[Row]:
    for found in json.loads(printed)["errors"]:
        severity = found.get("severity", "error")
        yield Row(found["path"], found["line"], severity, found["name"], found["concise_description"])


_PYRIGHT = ("extraPaths", _pyright_arguments, _pyright_rows)
CHECKERS = (
    Checker("basedpyright", "pyrightconfig.json", ("basedpyright", "pyright"), *_PYRIGHT),
    Checker("pyright", "pyrightconfig.json", ("pyright",), *_PYRIGHT),
    Checker("ty", "ty.toml", ("ty",), "extra-paths", _ty_arguments, _ty_rows),
    Checker(
        "pyrefly",
        "pyrefly.toml",
        ("pyrefly",),
        "search-path",
        _pyrefly_arguments,
        _pyrefly_rows,
        ("project-includes", "project-excludes"),
    ),
)


@dataclass(frozen=True)
class Configured:
    checker: Checker
    config: str

    @property
    def folder(self) -> str:
        return next(folders_above(self.config))

    def looks_at(self, path: str, base: Tree) -> bool:
        """Whether the project's own run of the checker reports on a file."""
        settings = self._settings(base)
        included, excluded = (self._places(settings.get(key)) for key in self.checker.file_lists)
        if included and not any(is_under(path, place) for place in included):
            return False
        if any(is_under(path, place) for place in excluded):
            return False
        return is_python(path) and own_commands(base, self.checker.name, self.folder).look_at(path)

    def _places(self, listed: object) -> list[str]:
        globs = map(str, listed) if isinstance(listed, list) else ()
        return [posixpath.normpath(self.folder + glob.replace("**/", "*")) for glob in globs]

    def _settings(self, base: Tree) -> dict[str, Any]:
        found: object = None
        if self.config.endswith(".json"):
            with suppress(ValueError):  # it may have comments, and is then taken to ask for every file
                found = json.loads(text.decode_document(content(base, self.config)))
        elif self.config.endswith("pyproject.toml"):
            tables = (table(base, self.config, "tool", name) for name in self.checker.tables)
            found = next(filter(None, tables), None)
        else:
            found = table(base, self.config)
        if isinstance(found, dict) and isinstance(found.get("src"), dict):  # where ty has its lists
            found = found["src"]
        return (
            {key.replace("_", "-"): value for key, value in found.items()} if isinstance(found, dict) else {}
        )


def configured_for(path: str, context: Context) -> list[Configured]:
    """The checkers that the project's environment has, each with its nearest configuration above a file."""
    found: dict[str, Configured] = {}
    for configured in _nearest(path, context.base):
        checker = configured.checker
        if not toolchain.program(context.python, checker.name) or checker.own_file in found:
            continue
        if not own_commands(context.base, checker.name, configured.folder).check_nothing:
            found[checker.own_file] = configured
    return list(found.values())


def is_configured(path: str, base: Tree) -> bool:
    """Whether the project configures a checker, installed here or not."""
    return any(_nearest(path, base))


def is_left_out(path: str, base: Tree) -> bool:
    return is_configured(path, base) and not any(each.looks_at(path, base) for each in _nearest(path, base))


def _nearest(path: str, base: Tree) -> Iterator[Configured]:
    for checker in CHECKERS:
        if config := next(_configs(checker, path, base), None):
            yield Configured(checker, config)


def _configs(checker: Checker, path: str, base: Tree) -> Iterator[str]:
    for folder in folders_above(path):
        if folder + checker.own_file in base:
            yield folder + checker.own_file
        if any(table(base, f"{folder}pyproject.toml", "tool", name) is not None for name in checker.tables):
            yield f"{folder}pyproject.toml"


def complaints(configured: Configured, tree: Tree, context: Context) -> list[Complaint]:
    """All that a checker says of a tree. The answer is kept: one commit's tree is the next one's base."""
    held = toolchain.entries(tree, (".py", ".pyi", "py.typed", ".ipynb"))
    held |= toolchain.entries(context.base, (".toml", ".json"))
    site = toolchain.site_packages(context.python)
    installed = (str(context.python.executable), site and site.stat().st_mtime_ns)
    carried = [(context.repo.root / path).stat().st_mtime_ns for path in context.workspace.carried]
    key = ascii((configured.checker.name, configured.config, installed, carried, sorted(held.items())))
    record = context.workspace.cache("types") / f"said-{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
    try:
        rows = [Row(*row) for row in json.loads(record.read_bytes())]
    except (OSError, ValueError, TypeError):
        rows = _rows(configured, tree, held, context)
    _keep(record, rows)
    rows = [row for row in rows if row.path in tree and row.severity in ("error", "warning", "warn")]
    sources = dict(tree.read_many({row.path for row in rows}))
    return [
        Complaint(
            f"types/{row.code}",
            row.path,
            row.line,
            row.message,
            source_line(sources[row.path], row.line),
            is_error=row.severity == "error",
        )
        for row in rows
    ]


def _keep(record: Path, rows: list[Row], most: int = 12) -> None:
    record.write_text(json.dumps(rows))
    for old in sorted(record.parent.glob("said-*.json"), key=os.path.getmtime)[:-most]:
        old.unlink()


def _rows(configured: Configured, tree: Tree, held: Mapping[str, Entry], context: Context) -> list[Row]:
    checker, base = configured.checker, context.base
    written = content(base, configured.config).replace(b"_", b"-")
    roots = [] if checker.search_option.encode() in written else source_roots(tree)[:-1]
    top = context.workspace.folder("types-others")
    run = Run(top / configured.config, context.python.executable, [top / root for root in roots])
    # pyright has no flag for a search path.
    derived = json.dumps({"extends": run.config.name, "extraPaths": [str(root) for root in run.roots]})
    added = {configured.folder + _DERIVED_CONFIG: Entry(REGULAR, base.objects.add(derived.encode()))}
    context.workspace.checkout(top.name, {**held, **added})
    # Not in the tree: a checker starts Python to find its packages, which would import from there.
    cwd = context.workspace.cache("types")
    done = processes.run(
        [context.python.executable.with_name(checker.name), *checker.arguments(run)],
        cwd=cwd,
        timeout=context.budget.timeout(context.settings.check_timeout),
        env=toolchain.environment_without("PYRIGHT", "TY_", "PYREFLY", "PYTHONPATH") | _OFFLINE,
    )
    if done.code is None:
        raise CannotFinish(f"{checker.name} ran out of time; raise `check-timeout` or --time-limit")
    with suppress(ValueError, KeyError):
        rows = list(checker.read(done.stdout))
        if done.code == 0 or (done.code == 1 and rows):
            return [
                row._replace(
                    path=os.path.relpath(cwd / row.path, top), message=row.message.replace(f"{top}/", "")
                )
                for row in rows
            ]
    said = (done.stderr.strip() or done.tail).replace(f"{top}/", "")
    raise toolchain.CheckerFailed(f"{checker.name} failed with exit {done.code}: {said[-2000:]}")
