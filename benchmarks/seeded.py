"""Faults seeded into other packages' tested functions, repaired through the installed command.

    python -m benchmarks.seeded [PACKAGE...] [--count 200] [--seed 1] [--red-tests]

A fault counts if it makes one of its function's doctests fail and also one of the package's tests. That
doctest is the issue. The tests that the fault turns red are hidden from the command, since a released bug has
none. The repair is right if all the tests that passed before the fault pass again.
"""

import argparse
import ast
import doctest
import itertools
import json
import os
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.bug_cases import environment
from benchmarks.bugs import INSTALLED, CaseEnd, logging_to, report, run_command
from benchmarks.mutations import faults
from benchmarks.releases import copy_of
from fixer_bot.python.source import Source, Splice, spliced


@dataclass(frozen=True)
class Package:
    release: str
    modules: dict[str, str]  # each with its test file
    root: str = "."
    prelude: str = ""  # what its doctests take for granted


PACKAGES = (
    Package(
        "toolz==0.12.1",
        {f"toolz.{name}": f"toolz/tests/test_{name}.py" for name in ("itertoolz", "dicttoolz", "recipes")},
    ),
    Package("more-itertools==8.14.0", {"more_itertools.recipes": "tests/test_recipes.py"}),
    Package("inflection==0.5.1", {"inflection": "test_inflection.py"}),
    Package(
        "pydash==5.1.2",
        {f"pydash.{name}": f"tests/test_{name}.py" for name in ("arrays", "numerical", "objects", "strings")},
        root="src",
    ),
    Package(
        "pyrsistent==0.20.0",
        {f"pyrsistent._p{name}": f"tests/{name}_test.py" for name in ("bag", "deque", "list")},
    ),
    Package(
        "w3lib==2.1.2",
        {f"w3lib.{name}": f"tests/test_{name}.py" for name in ("html", "http", "url")},
        prelude="import w3lib.html, w3lib.http, w3lib.url",
    ),
    Package(
        "networkx==3.1",
        {
            f"networkx.algorithms.{name}": f"networkx/algorithms/tests/test_{name}.py"
            for name in ("dag", "euler", "link_prediction", "chordal")
        },
        prelude="import networkx as nx",
    ),
)
_TESTS_SECONDS = 12
_ONLY_THESE = """
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.nodeid in {passing!r}]
"""
_PYTEST = """
import pytest, resource
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
pytest.main()
"""
# Prints the first statement of a doctest that fails, as JSON.
_FIRST_FAILURE = """
import doctest, importlib, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
class Runner(doctest.DocTestRunner):
    def report_failure(self, out, test, example, got):
        out(json.dumps([test.examples.index(example), got]))
        sys.exit()
    def report_unexpected_exception(self, out, test, example, info):
        got = f"Traceback (most recent call last):\\n  ...\\n{info[0].__name__}: {info[1]}\\n"
        self.report_failure(out, test, example, got)
names = {}
exec(sys.argv[1], names)
Runner().run(doctest.DocTestParser().get_doctest(sys.stdin.read(), names, "", "", 0))
"""


class Subject:
    """A package's repository, into which one fault at a time is put."""

    def __init__(self, package: Package, folder: Path, red_tests: bool = False) -> None:
        self.package, self.folder, self._red_tests = package, folder, red_tests
        self.repo = copy_of(package.release, folder / "repo")
        self.python = environment([])
        # By default bytecode is checked by size and second, which a fault may leave the same.
        files = (str(self._file(module)) for module in package.modules)
        self._run("-m", "compileall", "--invalidation-mode", "checked-hash", *files, timeout=60)
        self._green = {module: self._passing(module) for module in package.modules}
        if not all(self._green.values()):
            raise SystemExit(f"the tests of {package.release} don't run")

    def _run(self, *args: str, stdin: str = "", timeout: float) -> str | None:
        env = os.environ | {"PYTHONPATH": self.package.root, "PYTHONPYCACHEPREFIX": str(self.folder / "pyc")}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        with suppress(subprocess.TimeoutExpired):
            options = {"cwd": self.repo, "env": env, "input": stdin, "timeout": timeout}
            return subprocess.run([self.python, *args], capture_output=True, text=True, **options).stdout
        return None

    def _file(self, module: str) -> Path:
        stem = self.repo / self.package.root / module.replace(".", "/")
        return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")

    def _passing(self, module: str) -> set[str]:
        """Of the module's tests and doctests; none if they hang."""
        quiet = (
            "-q",
            "-rp",
            "--tb=no",
            "-oaddopts=",
            "-ofilterwarnings=",
            "-p",
            "no:cacheprovider",
            "--assert=plain",
        )
        targets = (self.package.modules[module], "--doctest-modules", str(self._file(module)))
        printed = self._run("-c", _PYTEST, *quiet, *targets, timeout=_TESTS_SECONDS)
        return set(re.findall(r"(?m)^PASSED (.*)", printed or ""))

    def is_green(self, module: str) -> bool:
        (self.repo / "conftest.py").unlink(missing_ok=True)
        return self._passing(module) >= self._green[module]

    def seeded(self, chance: random.Random) -> Iterator[tuple[str, str, Path]]:
        """Each time with a new fault in the working files: its name, its module and its issue."""
        for sort, module, source, function, splice in self._faults(chance):
            if self._failure(module, function) == "":
                Path(source.path).write_text(spliced(source.text, [splice]))
                if (failure := self._failure(module, function)) and self._is_caught(module):
                    issue = self.folder / "issue.md"
                    issue.write_text(_issue(self._imports(module), function, *json.loads(failure)))
                    yield f"{module}.{function.name}@{splice.start} ({sort})", module, issue
                (self.repo / "conftest.py").unlink(missing_ok=True)
                # A repair may have edited other files too.
                subprocess.run(["git", "checkout", "-q", "."], cwd=self.repo, check=True)

    def _faults(self, chance: random.Random) -> Iterator[tuple[str, str, Source, ast.FunctionDef, Splice]]:
        """In random order, the sorts taking turns."""
        by_sort: dict[str, list[tuple[str, str, Source, ast.FunctionDef, Splice]]] = {}
        for module in self.package.modules:
            source = Source.of(str(file := self._file(module)), file.read_text())
            for function in filter(_doctest, source.functions):
                for sort, splice in faults(function, source, chance):
                    by_sort.setdefault(sort, []).append((sort, module, source, function, splice))
        rows = itertools.zip_longest(*(chance.sample(each, len(each)) for each in by_sort.values()))
        return filter(None, itertools.chain.from_iterable(rows))

    def _is_caught(self, module: str) -> bool:
        """Whether a test catches the fault. If so, the red ones are hidden."""
        passing = self._passing(module)
        red = self._green[module] - passing
        if not passing or not any(name.startswith(self.package.modules[module]) for name in red):
            return False
        if not self._red_tests:
            (self.repo / "conftest.py").write_text(_ONLY_THESE.format(passing=sorted(passing)))
        return True

    def _imports(self, module: str) -> str:
        return "\n".join(filter(None, [self.package.prelude, f"from {module} import *"]))

    def _failure(self, module: str, function: ast.FunctionDef) -> str | None:
        docstring = ast.get_docstring(function) or ""
        return self._run("-c", _FIRST_FAILURE, self._imports(module), stdin=docstring, timeout=5)


def _doctest(function: ast.FunctionDef) -> list[doctest.Example]:
    return doctest.DocTestParser().get_examples(ast.get_docstring(function) or "")


def _issue(imports: str, function: ast.FunctionDef, failing: int, got: str) -> str:
    *before, last = _doctest(function)[: failing + 1]

    def typed(example: doctest.Example) -> str:
        return ">>> " + example.source.rstrip("\n").replace("\n", "\n... ") + "\n"

    session = "".join(f">>> {line}\n" for line in imports.split("\n"))
    session += "".join(typed(each) + each.want for each in before) + typed(last) + got
    return (
        f"# `{function.name}` does the wrong thing\n\n```pycon\n{session}```\n\n"
        f"Expected:\n\n```\n{last.want or 'no exception'}```\n"
    )


def endings(subjects: list[Subject], seed: int) -> Iterator[CaseEnd]:
    """The packages take turns, for as long as each has faults left."""
    waiting = [(subject, subject.seeded(random.Random(seed))) for subject in subjects]
    while waiting:
        subject, cases = turn = waiting.pop(0)
        if case := next(cases, None):
            name, module, issue = case
            command, cache = [INSTALLED, issue, "--python", subject.python], subject.folder / "cache"
            yield run_command(name, subject.repo, command, cache, partial(subject.is_green, module))
            waiting.append(turn)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help="only the packages whose name holds one of these")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--red-tests", action="store_true", help="let the command see the tests that fail")
    parser.add_argument("--log", type=Path, help="append each fault's patch or reason to this file, as JSON")
    args = parser.parse_args()
    packages = [each for each in PACKAGES if any(name in each.release for name in args.names or [""])]
    if not packages:
        parser.error("no package matches")
    with tempfile.TemporaryDirectory() as folder:
        subjects = [Subject(each, Path(folder, each.release), args.red_tests) for each in packages]
        report(logging_to(args.log, itertools.islice(endings(subjects, args.seed), args.count)))


if __name__ == "__main__":
    main()
