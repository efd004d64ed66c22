"""What a changed file is for, which decides how `scope` judges an edit to it."""

import re
from typing import Literal

from fixer_bot.python.roles import is_python, roles_of
from fixer_bot.repo import paths
from fixer_bot.repo.change import FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.settings import rulebook

Purpose = Literal["code", "test", "changelog", "migration", "document", "build", "stray", "data"]

_RUNS_ITSELF = re.compile(r"(?m)^(print\(|assert |if __name__\b)")
_TEST_CASE = re.compile(r"(?m)^\s*(async )?def test|^class \w+\(.*TestCase")


def purpose_of(file: FileChange, base: Tree) -> Purpose:
    path, is_new = file.path, file.old is None
    if is_new and _is_stray(file, base):
        return "stray"
    if roles_of(base).is_test(path):
        return "test"
    if is_ci(path) or _is_listed(path, "scope/build", "dependencies"):
        return "build"
    if is_python(path):
        is_migration = is_new and _is_listed(path, "scope/unrelated", "migrations")
        return "migration" if is_migration else "code"
    if _is_listed(path, "scope/unrelated", "changelogs"):
        return "changelog"
    if not _is_listed(path, "scope/unrelated", "documents"):
        return "data"
    # Notes on the work, left at the top, are no part of the project's documentation.
    return "stray" if is_new and "/" not in path else "document"


def is_ci(path: str) -> bool:
    return _is_listed(path, "scope/build", "ci")


def _is_listed(path: str, rule: str, key: str) -> bool:
    return paths.matches(path.lower(), rulebook.rule(rule).table[key].split())


def _is_stray(new: FileChange, base: Tree) -> bool:
    is_test = roles_of(base).is_test(new.path)
    is_at_top = "/" not in new.path
    if _is_listed(new.path, "scope/stray", "leftovers"):
        may_be_test_data = is_test and not is_at_top and not new.path.endswith((".orig", ".rej"))
        return not may_be_test_data
    if is_test and is_at_top and new.path != "conftest.py":
        return _keeps_tests_in_folders(base) or not _TEST_CASE.search(new.new_text)
    if is_test:
        return False
    if is_at_top and new.path.endswith(".py") and _RUNS_ITSELF.search(new.new_text):
        return True
    return _is_listed(new.path, "scope/stray", "scratch")


def _keeps_tests_in_folders(base: Tree) -> bool:
    """A `conftest.py` or a `runtests.py` at the top serves those folders, and is no test."""
    tests = list(filter(roles_of(base).is_test_file, base))
    return bool(tests) and all("/" in path for path in tests)
