"""The base's tests that may reach a changed function, as text: a patch can fit their inputs as an issue's."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from fixer_bot import text
from fixer_bot.python import syntax
from fixer_bot.python.modules import last_part
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.integrity.sources import Source, assigned_in


@dataclass(frozen=True)
class OldTest:
    name: str
    code: str  # with the tables of cases that it takes from its module


def tests_of(function: str, source: Source, base: Tree, constants: set[object]) -> Iterator[OldTest]:
    """Those that hold all the `constants`, in files that name the function, its class or its module."""
    old = dict(syntax.functions(source.old)).get(function)
    docstring = ast.get_docstring(old) if old else None
    if docstring and ">>>" in docstring:
        yield OldTest(f"the doctest of `{function}`", docstring)
    words = [word for word in function.split(".") if not word.startswith("__")]
    paths = filter(roles_of(base).is_test, base.grep([*words, last_part(source.file.old_path)], "*.py"))
    for _, data in base.read_many(paths):
        code = text.decode(data)
        if all(_may_hold(code, constant) for constant in constants):
            yield from _tests_with(constants, code)


def constants_in(*nodes: ast.AST) -> set[object]:
    return {part.value for node in nodes for part in ast.walk(node) if isinstance(part, ast.Constant)}


def _may_hold(code: str, constant: object) -> bool:
    """Spares most files the parsing. Only plain text is sure to be written as it reads."""
    is_plain = isinstance(constant, str) and constant.replace(" ", "").isalnum() and constant.isascii()
    return not is_plain or str(constant) in code


def _tests_with(constants: set[object], code: str) -> Iterator[OldTest]:
    module = syntax.parse(code)
    if module is None:
        return
    shared = assigned_in(module.body)
    for name, test in syntax.functions(module):
        used = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
        tables = [shared[table] for table in sorted(used & shared.keys())]
        if test.name.startswith("test") and constants <= constants_in(test, *tables):
            values = [f"_ = {ast.unparse(table)}" for table in tables]
            yield OldTest(f"`{name}`", "\n".join([*values, ast.unparse(test)]))
