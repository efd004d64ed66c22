"""One Python file, to be edited in place so that the rest of it keeps its formatting."""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, takewhile
from typing import NamedTuple, TypeVar

from fixer_bot import text
from fixer_bot.python import syntax

Node = ast.expr | ast.stmt | ast.arg | ast.keyword | ast.ExceptHandler
N = TypeVar("N", bound=Node)


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Module:
    """`tree` is empty where the source doesn't parse, so nothing is found to edit."""

    def __init__(self, path: str, source: str) -> None:
        self.path, self.source = path, source
        self.name = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        self.tree = syntax.parse(source) or ast.Module([], [])
        self.lines = text.lines(source)
        self._starts = [0, *accumulate(map(len, self.lines))]

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def function_around(self, node: ast.AST) -> syntax.Function | None:
        return next((each for each in self.ancestors(node) if isinstance(each, syntax.Function)), None)

    def on_line(self, kind: type[N], line: int | None) -> list[N]:
        """The nodes of a kind that cover a line, innermost first."""
        found = [node for node in ast.walk(self.tree) if isinstance(node, kind)]
        return [node for node in reversed(found) if node.lineno <= (line or 0) <= (node.end_lineno or 0)]

    def line_start(self, line: int) -> int:
        return self._starts[min(line - 1, len(self.lines))]

    def span(self, node: Node) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int | None, column: int | None) -> int:
        """The parser counts columns in UTF-8 bytes."""
        assert line is not None
        return self._starts[line - 1] + len(self.lines[line - 1].encode("utf-8", "replace")[:column].decode())

    def code(self, node: Node) -> str:
        return self.source[slice(*self.span(node))]

    def indent(self, node: Node) -> str:
        line = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def quoted(self, content: str) -> str:
        """A string literal in the file's usual quotes."""
        quote = "'" if self.source.count("'") > self.source.count('"') + 2 else '"'
        return repr(content) if re.search(r"['\"\\\n]", content) else f"{quote}{content}{quote}"

    def replace(self, node: Node, code: str) -> Edit:
        return Edit(*self.span(node), code)

    def parameters(self, function: syntax.Function) -> tuple[int, int, int]:
        """The offsets of a header's `(`, of its `)`, and of the colon that ends it."""
        opening, closing, depth = -1, -1, 0
        marks = r"""#[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()\[\]{}:]"""
        for mark in re.compile(marks).finditer(self.source, self.span(function)[0]):
            if depth == 0 and mark[0] == ":":
                break
            if depth == 0 and mark[0] == "(" and opening < 0:
                opening = mark.start()
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth == 0 and opening >= 0 and closing < 0:
                closing = mark.start()
        return opening, closing, mark.start()

    def edited(self, *edits: Edit) -> "Module":
        source = self.source
        for start, end, new in sorted(edits, reverse=True):
            source = source[:start] + new + source[end:]
        return Module(self.path, source)

    def importing(self, module: str, name: str = "") -> "Module":
        """With `import module` or `from module import name`, where a sorter would put it."""
        body = self.tree.body[1:] if ast.get_docstring(self.tree) is not None else self.tree.body
        imports = [each for each in body if isinstance(each, ast.Import | ast.ImportFrom)]
        if any(_provides(each, module, name) for each in imports):
            return self
        leading = list(takewhile(imports.__contains__, body))
        for each in leading:
            if name and _order(each) == (True, module) and re.fullmatch(r"[\w., ]{,80}", self.code(each)):
                names = sorted([*self.code(each).partition(" import ")[2].split(", "), name], key=_by_case)
                return self.edited(self.replace(each, f"from {module} import {', '.join(names)}"))
        statement = f"from {module} import {name}\n" if name else f"import {module}\n"
        line, new = self._place(statement, (bool(name), module), leading, body)
        return self.edited(Edit(self.line_start(line), self.line_start(line), new))

    def _place(
        self, statement: str, order: tuple[bool, str], leading: list[ast.stmt], body: list[ast.stmt]
    ) -> tuple[int, str]:
        section = _section(order[1])
        earlier = [each for each in leading if (_section(_order(each)[1]), _order(each)) < (section, order)]
        later = [each for each in leading if each not in earlier]
        if earlier and _section(_order(earlier[-1])[1]) == section:
            return syntax.lines_of(earlier[-1]).stop, statement
        if later and (_section(_order(later[0])[1]) == section or not earlier):
            return later[0].lineno, statement + "\n" * (_section(_order(later[0])[1]) != section)
        if earlier:
            return syntax.lines_of(earlier[-1]).stop, f"\n{statement}"
        line = syntax.lines_of(body[0]).start
        while line > 1 and re.match(r"#(?!!|.*(coding[:=]|Copyright|SPDX))", self.lines[line - 2]):
            line -= 1
        return line, statement + "\n" * (2 if isinstance(body[0], syntax.Function | ast.ClassDef) else 1)


def _order(statement: ast.stmt) -> tuple[bool, str]:
    if isinstance(statement, ast.ImportFrom):
        return True, "." * statement.level + (statement.module or "")
    assert isinstance(statement, ast.Import)
    return False, statement.names[0].name


def _section(module: str) -> int:
    top = re.split(r"[. ]", module)[0]
    return 0 if top == "__future__" else 1 if top in sys.stdlib_module_names else 2 if top else 3


def _by_case(name: str) -> tuple[bool, str]:
    return not name.isupper(), name


def _provides(statement: ast.Import | ast.ImportFrom, module: str, name: str) -> bool:
    plain = [alias.name for alias in statement.names if alias.asname is None]
    if name:
        return _order(statement) == (True, module) and name in plain
    return isinstance(statement, ast.Import) and any(f"{each}.".startswith(f"{module}.") for each in plain)
