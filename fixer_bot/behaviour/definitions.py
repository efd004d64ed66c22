"""The functions and other statements of a file, by the class that holds them."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from fixer_bot import text
from fixer_bot.python import syntax
from fixer_bot.python.names import scope_statements
from fixer_bot.python.source import is_docstring
from fixer_bot.python.syntax import Function
from fixer_bot.running.worker.behaviour.records import Definition

Scope = tuple[str, ...]  # classes, outermost first
Key = tuple[Scope, str, int]  # and a name, and how many of that name come before: a setter follows its getter


@dataclass(frozen=True)
class Definitions:
    """A function inside a function counts as part of it. A file that doesn't parse has nothing."""

    source: str

    @cached_property
    def scopes(self) -> dict[Scope, list[ast.stmt]]:
        module = syntax.parse(self.source)
        return dict(_scopes((), module.body)) if module else {}

    @cached_property
    def functions(self) -> dict[Key, Function]:
        found = {}
        for scope, body in self.scopes.items():
            counts = Counter[str]()
            for node in scope_statements(body):
                if isinstance(node, Function):
                    found[scope, node.name, counts[node.name]] = node
                    counts[node.name] += 1
        return found

    @cached_property
    def _lines(self) -> list[str]:
        return text.lines(self.source)

    def code(self, function: Function) -> str:
        """From the `def` on."""
        return "".join(self._lines[function.lineno - 1 : function.end_lineno])

    def definition(self, key: Key) -> Definition:
        function = self.functions[key]
        return Definition(
            scope=list(key[0]), name=function.name, source=self.code(function), line=function.lineno
        )

    def without(self, key: Key, statement: ast.stmt) -> Definition:
        """The function with `pass` for the lines of one statement."""
        function = self.functions[key]
        before = self._lines[function.lineno - 1 : statement.lineno - 1]
        after = self._lines[statement.end_lineno : function.end_lineno]
        margin = self._lines[statement.lineno - 1][: statement.col_offset]
        return {**self.definition(key), "source": "".join([*before, f"{margin}pass\n", *after])}

    def statements(self, scope: Scope) -> dict[str, ast.stmt]:
        """What runs in a scope besides its definitions, each by its code."""
        body = (node for node in self.scopes.get(scope, ()) if not isinstance(node, Function | ast.ClassDef))
        return {ast.unparse(node): node for node in body if not is_docstring(node)}


def _scopes(scope: Scope, body: list[ast.stmt]) -> Iterator[tuple[Scope, list[ast.stmt]]]:
    yield scope, body
    for node in scope_statements(body):
        if isinstance(node, ast.ClassDef):
            yield from _scopes((*scope, node.name), node.body)


def dotted(key: Key) -> str:
    return ".".join((*key[0], key[1]))
