"""What a module's `__getattr__` offers, read from the table or the imports that it works from.

{"total": ".cart"}, {"total": "shop.cart:total"}, {"sum": (".cart", "total")}, {"cart": ["total"]}
"""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fixer_bot.python.names import bound_as


class LazyExport(NamedTuple):
    """`name` is `attribute` of the module that `origin` names."""

    name: str
    origin: str
    attribute: str


def lazy_exports(
    module: ast.Module, getter: ast.stmt, is_module: Callable[[str], bool]
) -> Iterator[LazyExport]:
    for node in ast.walk(getter):
        if isinstance(node, ast.ImportFrom):
            origin = "." * node.level + (node.module or "")
            yield from (LazyExport(bound_as(alias), origin, alias.name) for alias in node.names)
    for statement in module.body:
        tables = ast.walk(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else ()
        for table in (node for node in tables if isinstance(node, ast.Dict)):
            for key, value in zip(table.keys, table.values, strict=True):
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    yield from _of_entry(key.value, _strings_in(value), is_module)


def _strings_in(value: ast.expr) -> list[str]:
    constants = (node.value for node in ast.walk(value) if isinstance(node, ast.Constant))
    return [part for constant in constants if isinstance(constant, str) for part in constant.split(":")]


def _of_entry(key: str, strings: list[str], is_module: Callable[[str], bool]) -> Iterator[LazyExport]:
    def origin_of(written: str) -> str | None:
        return (
            next(filter(is_module, (f".{written.lstrip('.')}", written)), None)
            if written.strip(".")
            else None
        )

    for written in strings:
        if origin := origin_of(written):
            others = [other for other in strings if other != written and other.isidentifier()]
            yield from (LazyExport(key, origin, attribute) for attribute in (*others, key))
        elif "." in written and (origin := origin_of(written.rpartition(".")[0])):
            yield LazyExport(key, origin, written.rpartition(".")[2])
    if origin := origin_of(key):
        yield from (LazyExport(name, origin, name) for name in strings if name.isidentifier())
