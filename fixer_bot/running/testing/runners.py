"""The ways in which projects run their tests. To add one, write a class and name it in `likely_runners`."""

import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import Protocol

from fixer_bot.python.roles import roles_of
from fixer_bot.repo.tree import Tree
from fixer_bot.running.testing.outcomes import file_of, function_of
from fixer_bot.running.testing.pytest_options import PytestConfiguration, pytest_configuration

_PYTEST_FILES = ("test_*.py", "*_test.py", "*_tests.py", "tests.py", "test.py")
_NOT_SEARCHED = (".*", "*.egg", "build", "dist", "node_modules", "venv")  # as in pytest's `norecursedirs`
_SCRIPTS = ("runtests.py", "run_tests.py", "tests/runtests.py", "test/runtests.py")


class TestRunner(Protocol):
    @property
    def folder(self) -> str:
        """Where it is started, from the top of the repository."""

    @property
    def takes_files(self) -> bool:
        """False for a command that always runs all that it has."""

    def test_files(self, tree: Tree, among: Sequence[str]) -> list[str]: ...

    def command(self, tests: Sequence[str] = ()) -> str:
        """The shell line that a person would type in `folder`, for these files or single tests."""

    def batch_command(self, files: Sequence[str]) -> str:
        """The line that fixer-bot runs, unattended."""


@dataclass(frozen=True)
class Pytest:
    folder: str
    configuration: PytestConfiguration
    takes_files = True

    def test_files(self, tree: Tree, among: Sequence[str]) -> list[str]:
        searched = [path for path in among if not self._is_left_out(path)]
        wanted = [self._from_top(path) for path in self.configuration.setting("testpaths")]
        searched = [path for path in searched if _is_under(path, wanted)] or searched
        patterns = self.configuration.setting("python_files") or _PYTEST_FILES
        found = [path for path in searched if _is_named(path, patterns) and not _is_product(path, tree)]
        return list(dict.fromkeys([*found, *self._doctests(tree, searched)]))

    def _from_top(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.configuration.folder, path))

    def _is_left_out(self, path: str) -> bool:
        ignored = [*self.configuration.values_of("--ignore"), *self.configuration.values_of("--ignore-glob")]
        if _is_under(path, [self._from_top(pattern) for pattern in ignored]):
            return True
        not_searched = self.configuration.setting("norecursedirs") or _NOT_SEARCHED
        return any(fnmatch(f"/{_inside(path, self.folder)}", f"*/{name}/*") for name in not_searched)

    def _doctests(self, tree: Tree, searched: Sequence[str]) -> list[str]:
        patterns = self.configuration.values_of("--doctest-glob") or ["test*.txt"]
        if "--doctest-modules" in self.configuration.options:
            patterns.append("*.py")
        named = [path for path in searched if _is_named(path, patterns)]
        return [path for path, data in tree.read_many(named) if b">>>" in data]

    def command(self, tests: Sequence[str] = ()) -> str:
        return shlex.join(["python", "-m", "pytest", *(_inside(test, self.folder) for test in tests)])

    def batch_command(self, files: Sequence[str]) -> str:
        options = [*self.configuration.options, "--tb=short", "--"]
        return shlex.join(
            ["python", "-m", "pytest", *options, *(_inside(file, self.folder) for file in files)]
        )


@dataclass(frozen=True)
class Unittest:
    """Whatever takes dotted names of unittest's tests: `-m unittest`, `manage.py test`, a `runtests.py`."""

    folder: str
    words: tuple[str, ...]
    names_from: str  # the folder where dotted names start
    unattended: tuple[str, ...] = ()
    takes_files = True

    def test_files(self, tree: Tree, among: Sequence[str]) -> list[str]:
        reachable = [path for path in among if not self.names_from or path.startswith(f"{self.names_from}/")]
        named = [
            path
            for path in reachable
            if _is_named(path, ["test*.py", "*_test.py"]) and not _is_product(path, tree)
        ]
        return [path for path in named if all(map(str.isidentifier, self._label(path).split(".")))]

    def _label(self, test: str) -> str:
        module = _inside(file_of(test), self.names_from).removesuffix(".py").replace("/", ".")
        return ".".join([module, *function_of(test).split("::")[1:]])

    def command(self, tests: Sequence[str] = ()) -> str:
        return shlex.join(["python", *self.words, *map(self._label, tests)])

    def batch_command(self, files: Sequence[str]) -> str:
        return shlex.join(["python", *self.words, *self.unattended, *map(self._label, files)])


@dataclass(frozen=True)
class Command:
    """`test-command`, or a script that takes no names."""

    folder: str
    line: str
    takes_files = False

    def test_files(self, tree: Tree, among: Sequence[str]) -> list[str]:
        return [
            path
            for path in among
            if _is_named(path, ["test*.py", *_PYTEST_FILES]) and not _is_product(path, tree)
        ]

    def command(self, tests: Sequence[str] = ()) -> str:
        return self.line

    def batch_command(self, files: Sequence[str]) -> str:
        return self.line


def likely_runners(tree: Tree, folder: str, *, has_pytest: bool) -> list[TestRunner]:
    """Those that may run the tests of the package in `folder`, likeliest first. A run decides."""
    configuration = pytest_configuration(tree, folder)
    # A workspace that is configured at its top runs its tests from there.
    starts = dict.fromkeys([configuration.folder, folder] if configuration.path else [folder, ""])
    with_pytest: list[TestRunner] = [Pytest(start, configuration) for start in starts]
    scripts = [*_django(tree, folder), *_scripts(tree, folder)]
    plain = Unittest(folder, ("-m", "unittest"), folder)
    prefers_pytest = configuration.path or posixpath.join(folder, "conftest.py") in tree
    if prefers_pytest:
        return [*with_pytest, *scripts, plain]
    if has_pytest:
        return [*scripts, *with_pytest, plain]
    return [*scripts, plain, *with_pytest]


def _django(tree: Tree, folder: str) -> list[TestRunner]:
    if posixpath.join(folder, "manage.py") not in tree:
        return []
    return [Unittest(folder, ("manage.py", "test"), folder, unattended=("--noinput",))]


def _scripts(tree: Tree, folder: str) -> list[TestRunner]:
    found: list[TestRunner] = []
    for script in _SCRIPTS:
        path = posixpath.join(folder, script)
        if path in tree:
            beside = posixpath.dirname(path)
            is_in_package = posixpath.join(beside, "__init__.py") in tree
            found.append(Unittest(folder, (script,), folder if is_in_package else beside))
            found.append(Command(folder, f"python {script}"))
    return found


def _inside(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/") if folder else path


def _is_under(path: str, patterns: Sequence[str]) -> bool:
    return any(pattern == "." or fnmatch(f"{path}/", f"{pattern}/*") for pattern in patterns)


def _is_named(path: str, patterns: Sequence[str]) -> bool:
    name = posixpath.basename(path)
    return any(fnmatch(f"/{path}", f"*/{it}") if "/" in it else fnmatch(name, it) for it in patterns)


def _is_product(path: str, tree: Tree) -> bool:
    """Inside a package, `test.py` or `testing.py` is more often a part of the product than its tests."""
    name = posixpath.basename(path)
    is_vague = name in ("test.py", "testing.py", "testcases.py", "testutils.py")
    return is_vague and "/" in path and not roles_of(tree).is_test(path)
