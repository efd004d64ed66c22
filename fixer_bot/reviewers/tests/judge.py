"""The tree that judges a change: its product code under the base's tests, with all that those load."""

import ast
import posixpath
import re
from collections.abc import Collection

from fixer_bot import text
from fixer_bot.python import syntax
from fixer_bot.python.configuration import pytest_section
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import Tree

# Python or the runner loads these unasked, or would find them in place of itself.
_LOADED_UNASKED = re.compile(
    r"(^|/)(conftest|sitecustomize|usercustomize|run_?tests|manage|noxfile)(\.py|/__init__\.py)$|\.pth$"
)
_IN_PLACE_OF_A_RUNNER = re.compile(r"^(src/)?(_?pytest|unittest|pluggy|doctest)(\.py$|/)")
_READ_BY_PROGRAM = {"make": ("Makefile", "GNUmakefile"), "tox": ("tox.ini",), "just": ("justfile",)}


def test_side(change: Change, test_files: Collection[str], test_command: str) -> set[str]:
    """The changed paths that test the product, and are no part of it."""
    scripts = _scripts_of(test_command, change.base)
    roles = roles_of(change.base)
    found = set()
    for path in change.paths:
        is_stand_in = path not in change.base and _IN_PLACE_OF_A_RUNNER.search(path)
        configures_pytest = pytest_section(change.base, path) != pytest_section(change.candidate, path)
        is_test = roles.is_test(path) or (path in test_files and posixpath.basename(path).startswith("test"))
        if is_test or is_stand_in or configures_pytest or path in scripts or _LOADED_UNASKED.search(path):
            found.add(path)
    return found


def _scripts_of(command: str, base: Tree) -> set[str]:
    """The files that a command names, and those that its shell scripts and makefiles name in turn."""
    found: set[str] = set()
    unread = [command]
    while unread:
        words = [posixpath.normpath(word) for word in re.findall(r"[\w./-]+", unread.pop())]
        named = [path for word in words for path in _READ_BY_PROGRAM.get(word, [word])]
        for path in named:
            if path in base and path not in found and base[path].is_file:
                found.add(path)
                if not path.endswith((".py", ".toml", ".cfg", ".txt", ".md", ".rst")):
                    unread.append(base.text(path))
    return found


def laid_over(tree: Tree, other: Tree, chosen: Collection[str]) -> Tree:
    """`tree`, with the chosen paths as `other` has them, or gone where it has none."""
    if not chosen:
        return tree
    entries = {path: entry for path, entry in tree.entries.items() if path not in chosen}
    entries |= {path: other[path] for path in chosen if path in other}
    return tree.objects.tree(entries)


def judge_of(change: Change, side: Collection[str], test_files: Collection[str]) -> Tree:
    with_doctests = [file for file in change.files if file.path in test_files and file.path not in side]
    restored = {file.path: _with_old_doctests(file) for file in with_doctests if file.old and file.new}
    return laid_over(change.candidate, change.base, side).edited(restored)


def _with_old_doctests(file: FileChange) -> bytes | None:
    """A module whose doctests run is product and test at once: its code is new, and its examples are old."""
    if not file.path.endswith(".py"):
        return file.old
    old, new = _docstrings(file.old_text), _docstrings(file.new_text)
    old_lines, lines = text.lines(file.old_text), text.lines(file.new_text)
    for name, place in sorted(new.items(), key=lambda item: -item[1].start):
        if name in old and ">>>" in "".join(old_lines[old[name]]):
            lines[place] = old_lines[old[name]]
    return text.encode_like("".join(lines), file.new or b"")


def _docstrings(source: str) -> dict[str, slice]:
    """By the dotted name of what each documents: its lines, where it has them to itself."""
    module = syntax.parse(source)
    scopes: list[tuple[str, ast.Module | ast.ClassDef | syntax.Function]] = [("", module)] if module else []
    found = {}
    for name, scope in scopes:
        inner = (node for node in scope.body if isinstance(node, ast.ClassDef | syntax.Function))
        scopes += [(f"{name}.{node.name}", node) for node in inner]
        if ast.get_docstring(scope) and scope.body[0].lineno > getattr(scope, "lineno", 0):
            found[name] = slice(scope.body[0].lineno - 1, scope.body[0].end_lineno)
    return found
