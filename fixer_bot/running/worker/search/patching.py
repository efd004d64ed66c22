"""Putting a candidate patch into a running process, without touching a file.

For `>` changed to `>=` inside `shipping`, that one function is compiled again and every live `shipping` gets
the new `__code__`: a fraction of a millisecond, and it holds for callers that imported it by name. A change
to `RATE = 5` at the top of a module can't be made so. Then the project's modules are forgotten, in a child,
and imported again from code that was compiled beforehand.
"""

from __future__ import annotations
import __future__

import ast
import gc
import itertools
import sys
import tokenize
from collections import defaultdict
from contextlib import contextmanager
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType, ModuleType
from typing import Iterator, NamedTuple, Sequence, Tuple

from ..watching import ROOT
from .records import Splices

_Splice = Tuple[int, int, str]
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class CannotSwap(Exception):
    """The patch only takes effect when the project is imported again."""


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


class _Definition(NamedTuple):
    """A function that no other holds. `start` and `end` are those of its body; `owner` names its class."""

    node: ast.FunctionDef | ast.AsyncFunctionDef
    owner: str
    start: int
    end: int


class _File:
    def __init__(self, path: str) -> None:
        self.name = ROOT + path
        with tokenize.open(self.name) as stream:
            self.text = stream.read()
        self.tree = ast.parse(self.text)
        self.starts = [0, 0, *itertools.accumulate(len(line) + 1 for line in self.text.split("\n"))]
        futures = [node for node in self.tree.body if getattr(node, "module", "") == "__future__"]
        lazy = any(alias.name == "annotations" for node in futures for alias in getattr(node, "names", ()))
        self.flags = __future__.annotations.compiler_flag if lazy else 0
        self.functions = list(self._outermost(self.tree, ""))

    def _outermost(self, scope: ast.AST, owner: str) -> Iterator[_Definition]:
        for node in ast.iter_child_nodes(scope):
            if isinstance(node, _FUNCTIONS):
                yield _Definition(node, owner, self.starts[node.body[0].lineno], self.span(node)[1])
            elif not isinstance(node, ast.expr):
                yield from self._outermost(node, node.name if isinstance(node, ast.ClassDef) else owner)

    def holder(self, start: int, end: int) -> _Definition:
        for function in self.functions:
            if function.start <= start <= end <= function.end:
                return function
        raise CannotSwap

    def span(self, node: ast.stmt) -> tuple[int, int]:
        return self.starts[_first_line(node)], self.starts[(node.end_lineno or 0) + 1]

    def edited(self, start: int, end: int, splices: Sequence[_Splice]) -> str:
        text = self.text[start:end]
        for at, to, new in sorted(splices, reverse=True):
            text = text[: at - start] + new + text[to - start :]
        return text

    def function_code(self, function: _Definition, splices: Sequence[_Splice]) -> CodeType:
        """Compile one function alone: in a class of the same name, for `super()` and private names."""
        node = function.node
        head = []
        if node.col_offset:
            head.append(f"class {function.owner}:\n" if function.owner else "if 1:\n")
        padding = "\n" * (_first_line(node) - 1 - len(head))  # so that its lines keep their numbers
        source = "".join([padding, *head, self.edited(*self.span(node), splices)])
        code: CodeType = compile(source, self.name, "exec", self.flags, True)
        for name in filter(None, (function.owner, node.name)):
            code = next(inner for inner in reversed(_nested(code)) if name in inner.co_name)
        return code

    def module_codes(self, splices: Sequence[_Splice]) -> list[CodeType]:
        """The patched module in three parts, of which only the middle one is new to the compiler."""
        low = min(start for start, _, _ in splices)
        high = max(end for _, end, _ in splices)
        edges = [self.span(node)[0] for node in self.tree.body[1:] if not node.col_offset]
        start = max((edge for edge in edges if edge < low), default=0)
        end = min((edge for edge in edges if edge > high), default=len(self.text))
        middle = "\n" * self.text.count("\n", 0, start) + self.edited(start, end, splices)
        parts = (self.text[:start], middle, "\n" * middle.count("\n") + self.text[end:])
        return [_compiled(part, self.name, self.flags) for part in parts]


_file = lru_cache(maxsize=None)(_File)


@lru_cache(maxsize=64)
def _compiled(text: str, name: str, flags: int) -> CodeType:
    code: CodeType = compile(text, name, "exec", flags, True)
    return code


def _nested(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _counterparts(old: CodeType, new: CodeType | None) -> Iterator[tuple[CodeType, CodeType | None]]:
    """A function and those nested in it, each with its new version."""
    yield old, new
    waiting = _nested(new) if new else []
    for inner in _nested(old):
        match = next((code for code in waiting if code.co_name == inner.co_name), None)
        if match:
            waiting.remove(match)
        yield from _counterparts(inner, match)


def _is_ours(module: ModuleType) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and file.startswith(ROOT) and file.endswith(".py")


class Patcher:
    """Knows the project's live functions, as they are when it is made."""

    def __init__(self) -> None:
        self._live: dict[tuple[str, int, str], list[FunctionType]] = defaultdict(list)
        gc.unfreeze()
        for found in gc.get_objects():
            if type(found) is FunctionType and found.__code__.co_filename.startswith(ROOT):
                self._live[self._key(found.__code__)].append(found)
        gc.freeze()  # or each fork's collector would copy every page
        self._modules = {name: module for name, module in sys.modules.copy().items() if _is_ours(module)}
        self._by_file = {module.__file__: module for module in self._modules.values()}
        self._unchanged: dict[str, CodeType | None] = {}

    @property
    def paths(self) -> list[str]:
        return sorted(str(file)[len(ROOT) :] for file in self._by_file)

    @staticmethod
    def _key(code: CodeType) -> tuple[str, int, str]:
        return code.co_filename, code.co_firstlineno, code.co_name

    def prepare(self, patch: Splices) -> None:
        """Read the patch's files before forking, so that no child has to."""
        for path in patch:
            _file(path)

    @contextmanager
    def swapped(self, patch: Splices) -> Iterator[None]:
        """Give the patched functions their new code. Raises CannotSwap, or SyntaxError."""
        swaps = [swap for path, splices in patch.items() for swap in self._swaps(_file(path), splices)]
        before = [(function, function.__code__) for function, _ in swaps]
        for function, code in swaps:
            function.__code__ = code
        try:
            yield
        finally:
            for function, code in before:
                function.__code__ = code

    def _swaps(self, file: _File, splices: Sequence[_Splice]) -> Iterator[tuple[FunctionType, CodeType]]:
        if file.name not in self._by_file:
            raise CannotSwap
        by_function: dict[_Definition, list[_Splice]] = defaultdict(list)
        for start, end, text in splices:
            if start == end and text.startswith("import "):
                exec(text, vars(self._by_file[file.name]))
            else:
                by_function[file.holder(start, end)].append((start, end, text))
        for definition, inside in by_function.items():
            live = self._live.get((file.name, _first_line(definition.node), definition.node.name))
            old = live[0].__code__ if live else file.function_code(definition, [])
            for was, new in _counterparts(old, file.function_code(definition, inside)):
                for function in self._live.get(self._key(was), ()):
                    if new is None or new.co_freevars != function.__code__.co_freevars:
                        raise CannotSwap
                    yield function, new

    def reloading(self, patch: Splices) -> dict[str, list[CodeType]]:
        """Compile what `reload` needs; do it before forking. Raises SyntaxError."""
        for name, module in self._modules.items():
            loader = getattr(module, "__loader__", None)
            if (
                type(loader) is SourceFileLoader
                and loader.name == name
                and loader.path not in self._unchanged
            ):
                self._unchanged[loader.path] = loader.get_code(name)
        codes = {file: [code] for file, code in self._unchanged.items() if code}
        codes.update((ROOT + path, _file(path).module_codes(splices)) for path, splices in patch.items())
        return codes

    def reload(self, codes: dict[str, list[CodeType]]) -> None:
        """Forget the project's modules, so that they are imported again from `codes`. For a child only."""
        original = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            if loader.path not in codes:
                original(loader, module)
            for code in codes.get(loader.path, ()):
                exec(code, vars(module))

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]
        for name in self._modules:
            sys.modules.pop(name, None)
