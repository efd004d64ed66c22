"""A Python file as text and syntax tree at once, so that an edit can keep all that it doesn't change."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from fixer_bot import text as plain
from fixer_bot.python.import_order import Import, imports_in, leading_imports, placed
from fixer_bot.python.names import bindings, last_name, scope_statements
from fixer_bot.python.syntax import Function, defaults_of, parse

Placed = ast.expr | ast.stmt | ast.keyword | ast.arg | ast.ExceptHandler
N = TypeVar("N", bound=Placed)

_HEADER_MARKS = re.compile(r"""#[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()\[\]{}:]""")
_SHORT_IMPORT = re.compile(r"[\w., ]{,80}")


class Splice(NamedTuple):
    """The characters from `start` to `end` become `text`."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def opens(function: Function, statement: ast.stmt) -> bool:
    return statement is next((node for node in function.body if not is_docstring(node)), None)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A statement and its expressions, without its annotations or the statements nested in it."""
    yield node
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not isinstance(child, ast.stmt | ast.match_case):
                    yield from own_nodes(child)


def own_lines(statement: ast.stmt) -> set[int]:
    """The lines on which running this statement, and none nested in it, can be seen."""
    return {node.lineno for node in own_nodes(statement) if hasattr(node, "lineno")}


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Variables and attributes alike."""
    named = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
    return {node.id if isinstance(node, ast.Name) else node.attr for node in named}


def clauses(test: ast.expr) -> list[ast.expr]:
    """The parts of a condition, without their `not`."""
    if isinstance(test, ast.BoolOp):
        return [clause for value in test.values for clause in clauses(value)]
    return clauses(test.operand) if isinstance(test, ast.UnaryOp) else [test]


def parameters(function: Function) -> list[str]:
    """Those that a call can name."""
    return [node.arg for node in (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)]


def constant_options(function: Function) -> dict[str, ast.Constant]:
    """The keywords that a call may leave out, where their default is a constant."""
    defaults = defaults_of(function.args).items()
    return {
        parameter.arg: default
        for parameter, default in defaults
        if isinstance(default, ast.Constant) and parameter not in function.args.posonlyargs
    }


class Source:
    def __init__(self, path: str, text: str, tree: ast.Module) -> None:
        self.path, self.text, self.tree = path, text, tree
        self.lines = plain.lines(text)
        self._starts = [0, *itertools.accumulate(map(len, self.lines))]

    @classmethod
    def of(cls, path: str, text: str) -> Source | None:
        # Python counts a lone CR as a line break and git doesn't, so no position could be trusted.
        tree = None if "\r" in text else parse(text)
        return cls(path, text, tree) if tree else None

    @classmethod
    def read(cls, path: str, text: str) -> Source:
        """With an empty tree where the text doesn't parse, so that nothing is found to edit."""
        return cls.of(path, text) or cls(path, text, ast.Module([], []))

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def statements(self) -> list[ast.stmt]:
        found = (node for node in self.parents if isinstance(node, ast.stmt) and not is_docstring(node))
        return sorted(found, key=lambda node: (node.lineno, node.col_offset))

    @cached_property
    def functions(self) -> list[Function]:
        return [node for node in self.statements if isinstance(node, Function)]

    @cached_property
    def globals(self) -> dict[str, ast.stmt]:
        """The names that the module binds, each with the statement that does it."""
        return {name: nodes[-1] for name, nodes in bindings(scope_statements(self.tree.body)).items()}

    @cached_property
    def constants(self) -> list[object]:
        """The short constants in the code, each once."""
        nodes = (node for node in self.parents if isinstance(node, ast.Constant))
        values = (node.value for node in nodes if not is_docstring(self.parents[node]))
        return list({(type(value), value): value for value in values if len(str(value)) <= 40}.values())

    @cached_property
    def calls(self) -> dict[str, list[ast.Call]]:
        """By the last name of what is called."""
        found: dict[str, list[ast.Call]] = {}
        for node in self.parents:
            if isinstance(node, ast.Call):
                found.setdefault(last_name(node), []).append(node)
        return found

    @cached_property
    def attributes(self) -> dict[str, set[str]]:
        """The attributes that the file uses, by the variable that has them."""
        found: dict[str, set[str]] = {}
        for node in self.parents:
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                found.setdefault(node.value.id, set()).add(node.attr)
        return found

    @cached_property
    def conditions(self) -> list[ast.expr]:
        """The clauses of every test in the file."""
        tests = (node.test for node in self.parents if isinstance(node, ast.If | ast.While | ast.IfExp))
        return [clause for test in tests for clause in clauses(test)]

    @cached_property
    def checked_types(self) -> set[str]:
        """The types that the file asks `isinstance` about."""
        asked = (node for call in self.calls.get("isinstance", ()) for node in call.args[1:])
        return {name.id for node in asked for name in ast.walk(node) if isinstance(name, ast.Name)}

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def function_around(self, node: ast.AST) -> Function | None:
        return next((above for above in self.ancestors(node) if isinstance(above, Function)), None)

    def class_around(self, node: ast.AST) -> ast.ClassDef | None:
        return next((above for above in self.ancestors(node) if isinstance(above, ast.ClassDef)), None)

    def symbol(self, node: ast.AST) -> str:
        """The dotted name of the function or class that holds the node."""
        around = [above.name for above in self.ancestors(node) if isinstance(above, Function | ast.ClassDef)]
        return ".".join(reversed(around))

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statement and its neighbours."""
        fields = (value for _, value in ast.iter_fields(self.parents[statement]) if isinstance(value, list))
        return next(value for value in fields if statement in value)

    def line_start(self, line: int) -> int:
        return self._starts[min(line - 1, len(self.lines))]

    def _offset(self, line: int, column: int) -> int:
        row = self.lines[line - 1]
        if not row.isascii():  # the tree counts bytes
            column = len(row.encode("utf-8", "replace")[:column].decode(errors="ignore"))
        return self._starts[line - 1] + column

    def start(self, node: Placed) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Placed) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def code(self, node: Placed) -> str:
        return self.text[self.start(node) : self.end(node)]

    def rows(self, statement: ast.stmt) -> tuple[int, int]:
        """From the start of the statement's first line to the end of its last."""
        return self.line_start(statement.lineno), self.line_start((statement.end_lineno or 0) + 1)

    def margin(self, node: Placed) -> str:
        """The white space that opens the node's first line."""
        line = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def indent(self, statement: ast.stmt) -> str | None:
        """None where the statement shares a line with another, or is an `elif`."""
        before = self.text[self.line_start(statement.lineno) : self.start(statement)]
        after = self.text[self.end(statement) : self.rows(statement)[1]].strip()
        shares = before.strip() or after.startswith(";") or self.is_elif(statement)
        return None if shares else before

    def is_elif(self, statement: ast.stmt) -> bool:
        return isinstance(statement, ast.If) and self.text.startswith("elif", self.start(statement))

    @cached_property
    def step(self) -> str:
        """One level of indentation, as this file writes it."""
        bodies = (node.body[0] for node in self.tree.body if isinstance(node, Function | ast.ClassDef))
        return next(filter(None, map(self.indent, bodies)), "    ")

    @cached_property
    def _quote(self) -> str:
        bare = self.text.replace('"""', "")
        return "'" if bare.count("'") > bare.count('"') else '"'

    def literal(self, value: object) -> str:
        """A constant, with strings in the quotes that this file prefers."""
        shown = repr(value)
        if isinstance(value, str) and not {"'", '"'} & set(value):
            return self._quote + shown[1:-1] + self._quote
        return shown

    def on_line(self, kind: type[N], line: int | None) -> list[N]:
        """The nodes of a kind that cover a line, innermost first."""
        found = [node for node in ast.walk(self.tree) if isinstance(node, kind)]
        return [node for node in reversed(found) if node.lineno <= (line or 0) <= (node.end_lineno or 0)]

    def header(self, function: Function) -> tuple[int, int, int]:
        """The offsets of a definition's `(`, of its `)`, and of the colon that ends it."""
        opening, closing, depth = -1, -1, 0
        for mark in _HEADER_MARKS.finditer(self.text, self.start(function)):
            if depth == 0 and mark[0] == ":":
                break
            if depth == 0 and mark[0] == "(" and opening < 0:
                opening = mark.start()
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth == 0 and opening >= 0 and closing < 0:
                closing = mark.start()
        return opening, closing, mark.start()

    def replace(self, node: Placed, code: str) -> Splice:
        return Splice(self.start(node), self.end(node), code)

    def edited(self, *splices: Splice) -> Source:
        return Source.read(self.path, spliced(self.text, splices))

    def importing(self, statement: str) -> Splice:
        """Add an import statement on a line of its own, where a sorter would put it."""
        new = imports_in(ast.parse(statement).body[0])[0]
        line, inserted = placed(new, self.tree, self.lines)
        return Splice(self.line_start(line), self.line_start(line), inserted)

    def with_import(self, module: str, name: str = "") -> Source:
        """With `import module` or `from module import name`; a short statement of that module is extended."""
        new = Import(module, name)
        if any(new.is_provided_by(present) for node in self.tree.body for present in imports_in(node)):
            return self
        for node in leading_imports(self.tree):
            present = imports_in(node)
            if name and present[0].order == new.order and _SHORT_IMPORT.fullmatch(self.code(node)):
                names = [listed.name for listed in (*present, new)]
                names.sort(key=lambda listed: (not listed.isupper(), listed))
                return self.edited(self.replace(node, Import(module, ", ".join(names)).statement))
        return self.edited(self.importing(new.statement))


def assigned(statement: ast.stmt) -> list[str]:
    """The variables that the statement itself binds."""
    names = (node for node in own_nodes(statement) if isinstance(node, ast.Name))
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]
