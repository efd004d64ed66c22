"""The changed Python files that a check needs to parse, and what is new in them."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from fixer_bot.python import syntax
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change, FileChange

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    """A new or deleted file has an empty module on its other side."""

    file: FileChange
    old: ast.Module
    new: ast.Module

    @cached_property
    def old_statements(self) -> set[str]:
        return {ast.dump(node) for node in ast.walk(self.old) if isinstance(node, ast.stmt)}

    def is_added(self, node: ast.stmt | ast.expr | ast.ExceptHandler) -> bool:
        return not self.file.added_lines.isdisjoint(syntax.lines_of(node))


def sources(change: Change, keep: Callable[[FileChange], bool]) -> list[Source]:
    """A file that doesn't parse is left to `lint`, which blocks it."""
    found = []
    for file in change.files:
        if (file.path.endswith(".py") or file.old_path.endswith(".py")) and not file.binary and keep(file):
            old, new = syntax.parse(file.old_text), syntax.parse(file.new_text)
            if old and new:
                found.append(Source(file, old, new))
    return found


def product_sources(change: Change, is_suspect: Callable[[FileChange], bool]) -> list[Source]:
    """Files other than tests. The hook can't afford to parse all, so `is_suspect` reads just the text."""
    return sources(change, lambda file: not paths.is_test(file.path) and is_suspect(file))


def mentions(file: FileChange, words: str) -> bool:
    return any(re.search(words, line) for hunk in file.hunks for line in (*hunk.added, *hunk.removed))


def unmatched(new: Iterable[tuple[str, T]], old: Iterable[str]) -> Iterator[T]:
    """The new items left over once each old key has excused one of its own: moved code is not new."""
    excuses = Counter(old)
    for key, item in new:
        excuses[key] -= 1
        if excuses[key] < 0:
            yield item


def statements(body: list[ast.stmt]) -> list[ast.stmt]:
    """A body without its docstring."""
    first = body[0].value if body and isinstance(body[0], ast.Expr) else None
    return body[1:] if isinstance(first, ast.Constant) and isinstance(first.value, str) else body


def is_literal(node: ast.AST | None) -> bool:
    """Whether an expression is made of constants alone. A bare `return` has such a value."""
    parts = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp, ast.unaryop, ast.expr_context)
    return node is None or all(isinstance(each, parts) for each in ast.walk(node))


def assigned_in(body: list[ast.stmt]) -> dict[str, ast.expr]:
    """The names that a block's own statements assign just once, with their values."""
    pairs = [
        (target.id, each.value)
        for each in body
        if isinstance(each, ast.Assign | ast.AnnAssign) and each.value
        for target in (each.targets if isinstance(each, ast.Assign) else [each.target])
        if isinstance(target, ast.Name)
    ]
    times = Counter(name for name, _ in pairs)
    return {name: value for name, value in pairs if times[name] == 1}


def called(node: ast.AST) -> str:
    """The last name of what is called or referred to: `skip` for `pytest.mark.skip(...)`."""
    target = node.func if isinstance(node, ast.Call) else node
    return target.attr if isinstance(target, ast.Attribute) else getattr(target, "id", "")
