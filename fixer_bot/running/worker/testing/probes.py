"""Seeing which tests reach a change, at almost no cost: only the changed files are touched, as they load.

With its last line changed, a function is compiled as if it read:

    def total(prices):
        __fixer_bot_hit__("entered 1 shop/cart.py::total")
        subtotal = sum(prices)
        __fixer_bot_hit__("executed 3 shop/cart.py::total")
        return round(subtotal)

Line numbers, the source on disk and `sys.settrace` are left as they are.
"""

from __future__ import annotations

import ast
import builtins
import os
import sys
from importlib.machinery import SourceFileLoader
from os.path import abspath
from types import CodeType, FrameType
from typing import Any, Iterator

from .records import ChangedLines, HitKind, Plan

PROBE = "__fixer_bot_hit__"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_hits: set[str] = set()


def take_hits() -> list[str]:
    taken = list(_hits)
    _hits.clear()
    return taken


def _hit(kind: HitKind, path: str, function: str = "", line: int = 0) -> str:
    return f"{kind} {line} {path}::{function}"


def install(plan: Plan) -> None:
    root = os.path.join(plan["root"], "")
    if plan["changed"]:
        setattr(builtins, PROBE, _hits.add)
        probe_on_import(root, plan["changed"])
    if plan["data"]:
        _notice_reads(root, plan)


def probe_on_import(root: str, changed: dict[str, ChangedLines]) -> None:
    usual = SourceFileLoader.get_code
    paths = {root + path: path for path in changed}

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = paths.get(abspath(loader.path))
        if path is None:
            return usual(loader, name)
        # No bytecode is read or written: with probes in it, it would be wrong for any other run.
        module = ast.parse(loader.get_data(loader.path), loader.path)
        _hits.update(Prober(path, changed[path]).probe(module))
        return compile(ast.fix_missing_locations(module), loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def _notice_reads(root: str, plan: Plan) -> None:
    paths = {root + path: path for path in plan["data"]}
    test_files = {root + path for path in plan["test_files"]}

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not isinstance(arguments[0], (str, os.PathLike)):
            return
        path = paths.get(abspath(arguments[0]))
        if path is None:
            return
        frame: FrameType | None = sys._getframe()
        while frame and not frame.f_code.co_filename.startswith(root):
            frame = frame.f_back
        by_test = frame is not None and frame.f_code.co_filename in test_files
        _hits.add(_hit("read-by-test" if by_test else "read", path))

    sys.addaudithook(audit)


class Prober:
    def __init__(self, path: str, changed: ChangedLines) -> None:
        self._path = path
        self._added = set(changed["added"])
        self._gaps = changed["gaps"]
        self._placed_gaps: list[list[int]] = []
        self._changed_functions = 0
        self._changed_outside = False

    def probe(self, module: ast.Module) -> list[str]:
        """Put the probes in, and return the hits that loading the module counts as."""
        self._visit(module, "")
        has_other_gaps = any(gap not in self._placed_gaps for gap in self._gaps)
        hits = [_hit("probed", self._path)] if self._changed_functions else []
        if self._changed_outside or has_other_gaps or not self._changed_functions:
            hits.append(_hit("loaded", self._path))
        return hits

    def _visit(self, node: ast.AST, prefix: str) -> None:
        """Walk the statements that run on import."""
        for block in _blocks(node):
            for statement in block:
                if isinstance(statement, _FUNCTIONS):
                    self._probe_function(statement, prefix + statement.name)
                    continue
                # An import that is new serves a changed function, and fails loudly by itself.
                if self._changed_line(statement) and not isinstance(statement, (ast.Import, ast.ImportFrom)):
                    self._changed_outside = True
                is_class = isinstance(statement, ast.ClassDef)
                self._visit(statement, f"{prefix}{statement.name}." if is_class else prefix)  # type: ignore[attr-defined]

    def _probe_function(self, function: ast.FunctionDef | ast.AsyncFunctionDef, name: str) -> None:
        last = function.end_lineno or function.lineno
        gaps = [
            [line, indent]
            for line, indent in self._gaps
            if function.lineno < line <= last + 1 and indent > function.col_offset
        ]
        self._placed_gaps += gaps
        header_line = self._changed_line(function)
        has_changed_statements = self._probe_statements(function, name)
        is_changed = bool(gaps or header_line or has_changed_statements)
        self._changed_functions += is_changed
        hits = [_hit("entered" if is_changed else "called", self._path, name, function.lineno)]
        if gaps or header_line:  # there is no new statement to stand for these
            hits.append(_hit("executed", self._path, name, header_line or gaps[0][0]))
        start = int(_is_text(function.body[0]))  # a docstring must stay first
        function.body[start:start] = [_probe(hit, function.body[0]) for hit in hits]

    def _probe_statements(self, node: ast.AST, function: str) -> bool:
        found = False
        for block in _blocks(node):
            probed = []
            for statement in block:
                line = self._changed_line(statement)
                if line:
                    probed.append(_probe(_hit("executed", self._path, function, line), statement))
                found |= self._probe_statements(statement, function) or bool(line)
                probed.append(statement)
            block[:] = probed
        return found

    def _changed_line(self, statement: ast.stmt) -> int:
        """The first changed line of a statement itself, leaving out those nested in it; 0 if none."""
        if _is_text(statement):
            return 0
        lines = set(_lines_of(statement))
        for block in _blocks(statement):
            for inner in block:
                lines.difference_update(_lines_of(inner))
        return min(lines & self._added, default=0)


def _lines_of(statement: ast.stmt) -> range:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return range(first, (statement.end_lineno or first) + 1)


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for clause in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        for name in ("body", "orelse", "finalbody"):
            if getattr(clause, name, None):
                yield getattr(clause, name)


def _is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _probe(hit: str, beside: ast.stmt) -> ast.stmt:
    call = ast.Call(ast.Name(PROBE, ast.Load()), [ast.Constant(hit)], [])
    return ast.copy_location(ast.Expr(call), beside)
