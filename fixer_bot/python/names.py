"""The names that code binds, and the names that it goes by."""

import ast
from collections.abc import Iterable, Iterator

from fixer_bot.python.syntax import Function

_BINDS_ELSEWHERE = (ast.stmt, ast.Lambda, ast.comprehension)


def last_name(node: ast.AST) -> str:
    """`c` for `c`, `a.b.c` and `a.b.c()`; empty for anything else."""
    match node:
        case ast.Call(called):
            return last_name(called)
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def bound_as(alias: ast.alias) -> str:
    """`a` for `import a.b`, and `c` for `import a.b as c`."""
    return alias.asname or alias.name.partition(".")[0]


def _bound_at(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias() if node.name != "*":
            return bound_as(node)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.MatchMapping():
            return node.rest
    return None


def bound_by(statement: ast.stmt) -> list[str]:
    """What a statement binds in its own scope, without what the statements nested in it bind."""
    if isinstance(statement, Function | ast.ClassDef):
        return [statement.name]
    found = []
    waiting: list[ast.AST] = [statement]
    for node in waiting:
        if name := _bound_at(node):
            found.append(name)
        children = ast.iter_child_nodes(node)
        waiting += [child for child in children if not isinstance(child, _BINDS_ELSEWHERE)]
    return found


def bound_anywhere(node: ast.AST) -> set[str]:
    """Every name bound at any depth: parameters and the variables of comprehensions too."""
    return {name for inner in ast.walk(node) if (name := _bound_at(inner))}


def scope_statements(body: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    """The statements of one scope in the order written, those under `if`, `try` and loops included."""
    for node in body:
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, Function | ast.ClassDef | ast.expr):
            yield from scope_statements(ast.iter_child_nodes(node))


def bindings(statements: Iterable[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """Each name with the statements that bind it, unless `del` has taken it away again."""
    found: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        for name in bound_by(statement):
            found.setdefault(name, []).append(statement)
        if isinstance(statement, ast.Delete):
            for target in statement.targets:
                found.pop(ast.unparse(target), None)
    return found


def bound_in(scope: ast.Module | ast.ClassDef | Function) -> set[str]:
    """The variables of a module, a class or a function, with the function's parameters."""
    names = {name for statement in scope_statements(scope.body) for name in bound_by(statement)}
    if isinstance(scope, Function):
        names |= {node.arg for node in ast.iter_child_nodes(scope.args) if isinstance(node, ast.arg)}
    return names
