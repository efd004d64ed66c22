"""What each file of a project is for.

    tests/test_cart.py          a test file: a runner collects tests from it
    tests/helpers.py, tests/data/order.json, conftest.py
                                test support: tests load it, and it is no part of the product
    django/test/client.py       product, in spite of its folder's name: no tests lie beside it

Roles are read from the base, also for a path that a patch adds, so a patch can't change one.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache

from fixer_bot.python.configuration import folders_above, pytest_setting
from fixer_bot.repo.tree import Objects, Tree

_TEST_FOLDER = re.compile(
    r"_*tests_*|(unit|integration|functional|regression|acceptance|e2e)[-_]?tests"
    r"|tests[-_].+|test-.+|test_?data|__snapshots__"
)
# Products have packages of these names too, so what such a folder holds decides.
_MAYBE_TEST_FOLDER = re.compile(r"test|testing|test[-_]?suite")
_MAYBE_OUTSIDE_A_PACKAGE = re.compile(r"specs?|e2e|t|test_.+|.+[-_]tests?")
_TEST_FILE = re.compile(r"(test_.*|.*_tests?|tests)\.py")
_ALSO_IN_A_TEST_FOLDER = re.compile(r"(test|tests_.*)\.py")
_SUPPORT_FILE = re.compile(r"conftest\.py|run_?tests\.py")
_SIGN_OF_TESTS = re.compile(rb"assert|unittest|pytest|doctest|Test|def test\w*\((self)?\)|import \*")
_DEFINITION = re.compile(rb"(?m)^(def|class|async def) ")
# Of a folder's modules. Tests outnumber their helpers; a product's `testing` package has hardly any.
_SHARE_OF_TESTS = 1 / 3
_SHEBANG = re.compile(rb"(\xef\xbb\xbf)?#!.{0,200}?(\b(python|pypy)(3[\d.]*t?)?(?!\S)|\buv run .*--script)")


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


def is_script(path: str, data: bytes) -> bool:
    """Python with no extension, which only its first line gives away."""
    return _has_no_extension(path) and _SHEBANG.match(data) is not None


def scripts_among(tree: Tree, names: Iterable[str]) -> list[str]:
    files = (path for path in names if _has_no_extension(path) and path in tree and tree[path].is_file)
    return [path for path, data in tree.read_many(files) if is_script(path, data)]


def _has_no_extension(path: str) -> bool:
    return "." not in posixpath.basename(path)


def roles_of(base: Tree | None) -> "Roles":
    """With no base, as for a path in a log, names alone decide."""
    return _shared(base, None if base is None else base.objects)


@lru_cache(maxsize=8)
def _shared(base: Tree | None, store: Objects | None) -> "Roles":
    """An equal tree of an earlier run can't be read any more, so its store is part of the key."""
    return Roles(base)


class Roles:
    def __init__(self, base: Tree | None) -> None:
        self._base = base
        self._is_among_tests = cache(self._lies_among_tests)

    def is_test(self, path: str) -> bool:
        """A test file or test support. Everything else is the product, its docs or its tooling."""
        name = posixpath.basename(path)
        if self._is_among_tests(posixpath.dirname(path)) or _SUPPORT_FILE.fullmatch(name):
            return True
        # `test_*.py` is never the product's, but `jinja2/tests.py` and an `ab_test.py` may be.
        return self._has_a_tests_name(name) and (name.startswith("test_") or path not in self._misnamed)

    def is_test_file(self, path: str) -> bool:
        """Whether a runner looks for tests in it: by pytest's `python_files`, else by the usual names."""
        name = posixpath.basename(path)
        if not name.endswith(".py") or name == "__init__.py" or _SUPPORT_FILE.fullmatch(name):
            return False
        if self._declared_names:
            is_named = any(fnmatchcase(name, pattern) for pattern in self._declared_names)
        else:
            is_named = bool(_TEST_FILE.fullmatch(name) or _ALSO_IN_A_TEST_FOLDER.fullmatch(name))
        return is_named and self.is_test(path)

    def is_test_support(self, path: str) -> bool:
        """Fixtures, helpers, settings and data of the tests."""
        return self.is_test(path) and not self.is_test_file(path)

    def is_product_code(self, path: str) -> bool:
        return is_python(path) and not self.is_test(path)

    @cached_property
    def _declared_names(self) -> list[str]:
        patterns = [] if self._base is None else pytest_setting(self._base, "python_files")
        return [posixpath.basename(pattern) for pattern in patterns]

    def _has_a_tests_name(self, name: str) -> bool:
        telling = (pattern for pattern in self._declared_names if pattern not in ("*.py", "__init__.py"))
        return bool(_TEST_FILE.fullmatch(name)) or any(fnmatchcase(name, pattern) for pattern in telling)

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The names of the base's modules, by folder."""
        found = defaultdict(list)
        for path in self._base or ():
            if path.endswith(".py"):
                folder, _, name = path.rpartition("/")
                found[folder].append(name)
        return dict(found)

    @cached_property
    def _misnamed(self) -> set[str]:
        """Modules outside the test folders that are named like tests, define things and test nothing."""
        if self._base is None:
            return set()
        named = [
            posixpath.join(folder, name)
            for folder, names in self._modules.items()
            if not self._is_among_tests(folder)
            for name in names
            if self._has_a_tests_name(name) and not name.startswith("test_")
        ]
        files = self._base.read_many(path for path in named if self._base[path].is_file)
        return {path for path, data in files if _DEFINITION.search(data) and not _SIGN_OF_TESTS.search(data)}

    def _lies_among_tests(self, folder: str) -> bool:
        if not folder:
            return False
        parent, _, name = folder.rpartition("/")
        if self._is_among_tests(parent) or _TEST_FOLDER.fullmatch(name):
            return True
        in_a_package = any(
            "__init__.py" in self._modules.get(above[:-1], ()) for above in folders_above(folder)
        )
        if _MAYBE_TEST_FOLDER.fullmatch(name):
            return not self._is_ordinary(folder, in_a_package=in_a_package)
        if _MAYBE_OUTSIDE_A_PACKAGE.fullmatch(name) and not in_a_package:
            return self._is_mostly_tests(self._modules_under(folder))
        return False

    def _is_ordinary(self, folder: str, *, in_a_package: bool) -> bool:
        own = [name for name in self._modules.get(folder, ()) if name not in ("__init__.py", "conftest.py")]
        under = self._modules_under(folder)
        if not in_a_package:  # `src/testing/` is a package to ship; `testing/` beside `src/` is not
            above = posixpath.dirname(folder).split("/")
            if above[0] in ("doc", "docs"):
                return True
            return above[-1] == "src" and bool(under) and not any(map(self._has_a_tests_name, under))
        # Only its own modules count if it has some: `sympy/testing` has a `tests` folder of its own.
        return not self._is_mostly_tests(own or under)

    def _modules_under(self, folder: str) -> list[str]:
        inside = (names for other, names in self._modules.items() if f"{other}/".startswith(f"{folder}/"))
        return [name for names in inside for name in names if name not in ("__init__.py", "conftest.py")]

    def _is_mostly_tests(self, names: list[str]) -> bool:
        tests = sum(map(self._has_a_tests_name, names))
        return tests > 0 and tests >= _SHARE_OF_TESTS * len(names)
