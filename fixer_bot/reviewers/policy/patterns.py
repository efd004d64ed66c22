"""Python patterns, written as the code that they match.

`...` stands for any expression, arguments or statements, and `$NAME` for any one expression, the same one
wherever it recurs. Names match as written or as imported, so
`os.system(...)` also finds `from os import system`.
"""

import ast
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from importlib.util import resolve_name
from typing import Any, cast

from fixer_bot.python import syntax

_VARIABLE = "__any_"
_OPTIONAL = ("msg", "cause", "name", "decorator_list", "returns", "finalbody", "orelse")
_UNWRITTEN = ("ctx", "kind", "type_comment")


class CodePattern:
    def __init__(self, source: str) -> None:
        self.source = source.strip()
        module = syntax.parse(re.sub(r"\$(?=[A-Z_]\w*)", _VARIABLE, textwrap.dedent(source).strip()))
        if module is None or len(module.body) != 1:
            raise ValueError(
                f"must be one Python expression or statement, such as 'print(...)', not {source!r}"
            )
        statement = module.body[0]
        self._node = statement.value if isinstance(statement, ast.Expr) else statement

    def matches(self, module: ast.Module, package: str = "") -> Iterator[ast.stmt | ast.expr]:
        """`package` is the one that holds the module, for its relative imports."""
        imported = _imported(module, package)
        for node in ast.walk(module):
            if isinstance(node, ast.stmt | ast.expr) and _Matcher(imported, package).fits(self._node, node):
                yield node


def _imported(module: ast.Module, package: str) -> dict[str, str]:
    """What each imported name stands for."""
    names: dict[str, str] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias, origin in zip(node.names, _modules(node, package), strict=True):
                if alias.asname or isinstance(node, ast.ImportFrom):
                    names[alias.asname or alias.name] = origin
    return names


def _is_ellipsis(node: Any) -> bool:
    node = node.value if isinstance(node, ast.Expr) else node
    return isinstance(node, ast.Constant) and node.value is ...


def _modules(node: ast.Import | ast.ImportFrom, package: str = "") -> list[str]:
    """The full name of each thing imported. One that is relative to no known package keeps its dots."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    origin = "." * node.level + (node.module or "")
    with suppress(ImportError):
        origin = resolve_name(origin, package)
    return [f"{origin}.{alias.name}" for alias in node.names]


@dataclass
class _Matcher:
    imported: dict[str, str]
    package: str
    bound: dict[str, str] = field(default_factory=dict)

    def fits(self, pattern: Any, node: Any) -> bool:
        if isinstance(pattern, list):
            return self._fits_all(pattern, node)
        if _is_ellipsis(pattern):
            return True
        name = pattern if isinstance(pattern, str) else getattr(pattern, "id", "")
        if name.startswith(_VARIABLE):
            code = ast.unparse(node) if isinstance(node, ast.expr) else node
            return isinstance(code, str) and self.bound.setdefault(name, code) == code
        if not isinstance(pattern, ast.AST):
            return type(pattern) is type(node) and pattern == node
        if isinstance(pattern, ast.Import | ast.ImportFrom):
            return isinstance(node, ast.Import | ast.ImportFrom) and _imports(pattern, node, self.package)
        if isinstance(node, ast.Name) and node.id in self.imported:
            first, *rest = self.imported[node.id].split(".")
            origin = reduce(ast.Attribute, rest, cast(ast.expr, ast.Name(first)))
            if _Matcher({}, self.package, self.bound).fits(pattern, origin):
                return True
        if type(pattern) is not type(node):
            return False
        if isinstance(pattern, ast.Call) and isinstance(node, ast.Call):
            return self._fits_call(pattern, node)
        left_out = [name for name in _OPTIONAL if not getattr(pattern, name, None)]
        parts = (name for name in pattern._fields if name not in (*_UNWRITTEN, *left_out))
        return all(self.fits(getattr(pattern, name), getattr(node, name)) for name in parts)

    def _fits_all(self, patterns: list[Any], nodes: list[Any]) -> bool:
        if not patterns:
            return not nodes
        if _is_ellipsis(patterns[0]):
            rests = (nodes[skipped:] for skipped in range(len(nodes) + 1))
            return any(replace(self, bound=dict(self.bound))._fits_all(patterns[1:], rest) for rest in rests)
        return bool(nodes) and self.fits(patterns[0], nodes[0]) and self._fits_all(patterns[1:], nodes[1:])

    def _fits_call(self, pattern: ast.Call, call: ast.Call) -> bool:
        """Keywords match in any order, and `...` among the arguments allows further ones."""
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        return (
            self.fits(pattern.func, call.func)
            and self._fits_all(pattern.args, call.args)
            and all(each.arg in given and self.fits(each.value, given[each.arg]) for each in pattern.keywords)
            and (len(given) == len(pattern.keywords) or any(map(_is_ellipsis, pattern.args)))
        )


def _imports(pattern: ast.Import | ast.ImportFrom, node: ast.Import | ast.ImportFrom, package: str) -> bool:
    """`import a` matches every way of importing `a` or anything in it."""
    wanted = [re.escape(name) for name in _modules(pattern)]
    shapes = [re.sub(rf"{_VARIABLE}\w*", r"[\\w.]+", name) + r"(\.|$)" for name in wanted]
    names = (*_modules(node), *_modules(node, package))
    return any(re.match(shape, name) for shape in shapes for name in names)
