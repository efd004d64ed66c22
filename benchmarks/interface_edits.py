"""Edits to what a module declares, each of which may break a caller in another file."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from fixer_bot.python.syntax import Function

Place = tuple[int, int]  # a line, and a byte in it


@dataclass(frozen=True)
class InterfaceEdit:
    kind: str
    start: Place
    end: Place
    written: str

    def applied_to(self, source: bytes) -> bytes:
        starts = [0, *accumulate(len(line) for line in source.splitlines(keepends=True))]
        start, end = (starts[line - 1] + column for line, column in (self.start, self.end))
        return source[:start] + self.written.encode() + source[end:]


def _span(node: ast.expr | ast.stmt | ast.arg | ast.alias) -> tuple[Place, Place]:
    assert node.end_lineno is not None and node.end_col_offset is not None
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)


def _inserting(kind: str, place: Place, written: str) -> InterfaceEdit:
    return InterfaceEdit(kind, place, place, written)


def interface_edits(source: bytes) -> Iterator[InterfaceEdit]:
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef):
            yield from _of_class(node)
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            for alias in (alias for alias in node.names if alias.name != "*"):
                yield InterfaceEdit("import renamed", *_span(alias), f"{alias.name} as {alias.name}_2")
        else:
            yield from _of_declaration(node, "")


def _of_declaration(node: ast.stmt, prefix: str) -> Iterator[InterfaceEdit]:
    if isinstance(node, Function):
        yield from _of_function(node, prefix)
    elif isinstance(node, ast.AnnAssign):
        yield InterfaceEdit(f"{prefix}variable retyped", *_span(node.annotation), "complex")
    elif isinstance(node, ast.Assign):
        yield InterfaceEdit(f"{prefix}variable inferred otherwise", *_span(node.value), "1j")


def _of_function(node: Function, prefix: str) -> Iterator[InterfaceEdit]:
    keyword = "async def " if isinstance(node, ast.AsyncFunctionDef) else "def "
    yield _inserting(f"{prefix}function renamed", (node.lineno, node.col_offset + len(keyword)), "other_")
    if node.returns:
        optional = f"None | {ast.unparse(node.returns)}"
        yield InterfaceEdit(f"{prefix}result made optional", *_span(node.returns), optional)
    required = node.args.args[: len(node.args.args) - len(node.args.defaults)]
    if required:
        yield _inserting(f"{prefix}parameter added", _span(required[-1])[1], ", extra: complex")
    if required and required[-1].annotation:
        yield InterfaceEdit(f"{prefix}parameter retyped", *_span(required[-1].annotation), "complex")


def _of_class(node: ast.ClassDef) -> Iterator[InterfaceEdit]:
    yield _inserting("class renamed", (node.lineno, node.col_offset + len("class ")), "Other")
    if node.bases:
        yield InterfaceEdit("base dropped", *_span(node.bases[0]), "object")
    last = node.body[-1]
    end, indent = (_span(last)[1][0] + 1, 0), " " * last.col_offset
    if last.lineno > node.lineno:
        yield _inserting("field added", end, f"{indent}extra: complex\n")
        abstract = f"{indent}import abc\n{indent}@abc.abstractmethod\n{indent}def extra(self) -> None: ...\n"
        yield _inserting("abstract method added", end, abstract)
        for name in ("get", "close", "render", "__bool__"):
            yield _inserting(
                "method added", end, f"{indent}def {name}(self, z: complex) -> complex: return z\n"
            )
    for member in node.body:
        yield from _of_declaration(member, "member ")
        if isinstance(member, Function) and member.name == "__init__":
            for statement in member.body:
                if "self." in ast.unparse(statement).partition("=")[0]:
                    yield from _of_declaration(statement, "instance ")
