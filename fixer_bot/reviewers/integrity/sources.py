"""The changed Python files that a check needs to parse, and what is new in them."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from fixer_bot.python import syntax
from fixer_bot.python.roles import is_script, roles_of
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.results import Finding


@dataclass(frozen=True)
class ChangedModule:
    """A new or deleted file has an empty module on its other side."""

    file: FileChange
    old: ast.Module
    new: ast.Module

    @cached_property
    def old_statements(self) -> set[str]:
        return {ast.dump(node) for node in ast.walk(self.old) if isinstance(node, ast.stmt)}

    @cached_property
    def old_functions(self) -> dict[str, syntax.Function]:
        return dict(syntax.functions(self.old))

    def function_at(self, line: int) -> str:
        """The dotted name of the innermost function around a new line; empty outside any."""
        return self._functions_by_line.get(line, "")

    @cached_property
    def _functions_by_line(self) -> dict[int, str]:
        return {line: name for name, node in syntax.functions(self.new) for line in syntax.lines_of(node)}

    def is_added(self, node: ast.stmt | ast.expr | ast.ExceptHandler) -> bool:
        return not self.file.added_lines.isdisjoint(syntax.lines_of(node))


class ChangedModules:
    """The hook can't afford to parse every file, so each check asks for those whose text looks suspect."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self.is_test = roles_of(change.base).is_test
        self.unreadable: list[FileChange] = []  # asked for, and not valid Python
        self._mended: dict[str, FileChange] = {}  # not valid Python before the change

    def of(self, keep: Callable[[FileChange], bool]) -> list[ChangedModule]:
        found = []
        for file in filter(keep, filter(_is_module, self.change.files)):
            old = syntax.parse(file.old_text)
            new = syntax.parse(file.new_text if _stays_python(file) else "")
            if new is None:
                self.unreadable.append(file)
                continue
            if old is None:
                self._mended[file.path] = file
            found.append(ChangedModule(file, old or ast.Module([], []), new))
        return found

    def of_the_product(self, is_suspect: Callable[[FileChange], bool]) -> list[ChangedModule]:
        return self.of(lambda file: not self.is_test(file.path) and is_suspect(file))

    def may_be_new(self, finding: Finding) -> bool:
        """In a file whose syntax the change mends, only the lines can tell what is old."""
        file = self._mended.get(finding.path or "")
        return file is None or finding.line in file.added_lines


def _is_module(file: FileChange) -> bool:
    return not file.binary and (file.old_path.endswith(".py") or _stays_python(file))


def _stays_python(file: FileChange) -> bool:
    return file.path.endswith(".py") or is_script(file.path, file.new or b"")


def mentions(file: FileChange, words: str) -> bool:
    return any(re.search(words, line) for hunk in file.hunks for line in (*hunk.added, *hunk.removed))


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


def value_of(node: ast.expr, values: Mapping[str, ast.expr]) -> ast.expr:
    """What a name was assigned, where `values` knows. Any other expression is itself."""
    return values.get(node.id, node) if isinstance(node, ast.Name) else node
