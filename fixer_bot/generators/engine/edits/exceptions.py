"""The wrong exception, raised or caught, and the missing one. No edit here adds a handler that swallows."""

import ast
from collections.abc import Iterator

from fixer_bot.generators.engine.edits.conditions import is_in_reach
from fixer_bot.generators.engine.edits.kinds import kind
from fixer_bot.generators.engine.edits.site import WHEN, Edit, Site
from fixer_bot.generators.engine.suspects.observed import words
from fixer_bot.python.names import last_name
from fixer_bot.python.source import own_nodes
from fixer_bot.python.syntax import Function


def _wanted(site: Site) -> str:
    """The exception that the issue asks for, as this file can name it."""
    name = site.known.symptom.wanted_error
    raised = (node.exc for node in site.source.statements if isinstance(node, ast.Raise) and node.exc)
    for error in raised:
        if last_name(error) == name:
            return site.code(error.func if isinstance(error, ast.Call) else error)
    return name if is_in_reach(name, site) else ""


def _raising(site: Site, error: str) -> str:
    """A `raise` whose message names the function's input."""
    used = [each.id for each in own_nodes(site.statement) if isinstance(each, ast.Name)]
    names = [
        name for name in (*used, *site.variables) if name in site.variables and words(name) - {"self", "cls"}
    ]
    message = f"invalid {names[0].strip('_').replace('_', ' ')}" if names else "invalid value"
    return f"raise {error}({site.source.literal(message)})"


@kind(
    ast.ExceptHandler,
    ("try: f()\nexcept KeyError: g()", "try: f()\nexcept (KeyError, TypeError): g()"),
    ("try: f()\nexcept KeyError: g()", "try: f()\nexcept TypeError: g()"),
    raised="TypeError",
)
def caught_type(node: ast.ExceptHandler, site: Site) -> Iterator[Edit]:
    """Let a handler catch another exception."""
    name = site.known.symptom.raised
    if node.type and name and is_in_reach(name, site):
        listed = node.type.elts if isinstance(node.type, ast.Tuple) else [node.type]
        swallows = all(isinstance(each, ast.Pass | ast.Continue) for each in node.body)
        odds = 0.1 if swallows else 1
        yield site.replace(node.type, f"({', '.join([*map(site.code, listed), name])})", odds)
        yield site.replace(node.type, name, odds / 4)


@kind(
    ast.Raise | ast.Expr | ast.Return | ast.Pass,
    ("raise KeyError(a)", "raise ValueError(a)"),
    ("ValueError(a)", "raise ValueError(a)"),
    ("return ValueError(a)", "raise ValueError(a)"),
    ("try: f()\nexcept OSError: pass", "try: f()\nexcept OSError: raise"),
    wanted_error="ValueError",
)
def raised_type(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Raise the exception that is meant."""
    match node:
        case ast.Raise(ast.Call(error) | (ast.Name() as error)):
            if wanted := _wanted(site):
                yield site.replace(error, wanted, 1)
            if last_name(error) == "StopIteration":
                yield site.replace(node, "return", 2)
        case ast.Expr(ast.Call() as error) | ast.Return(ast.Call() as error):
            if last_name(error).endswith(("Error", "Exception")):
                yield site.replace(node, f"raise {site.code(error)}", 2)
        case ast.Pass() if site.known.symptom.wanted_error:
            yield site.replace(node, "raise", 0.3)


@kind(
    ast.stmt,
    ("return f(a)", 'if a < 0:\n    raise ValueError("invalid a")\nreturn f(a)'),
    wanted_error="ValueError",
)
def validation(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Refuse a bad value."""
    if site.stands_alone and (error := _wanted(site)) and not isinstance(node, Function):
        yield site.insert_before(f"if {WHEN}:\n\t{_raising(site, error)}", 0.8)


@kind(
    ast.Assign | ast.Return | ast.Expr | ast.AugAssign,
    (
        "return a[b]",
        'try:\n    return a[b]\nexcept KeyError as error:\n    raise ValueError("invalid a") from error',
    ),
    raised="KeyError",
    wanted_error="ValueError",
)
def translate_exception(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Turn an internal exception into the one that callers expect."""
    raised = site.known.symptom.raised
    # These are a programming slip inside, which a translation would only hide.
    is_slip = raised in ("AttributeError", "NameError", "UnboundLocalError", "TypeError")
    is_where_raised = site.raises or not site.known.trace.raised
    if site.stands_alone and is_where_raised and is_in_reach(raised, site) and (error := _wanted(site)):
        handler = f"except {raised} as error:\n\t{_raising(site, error)} from error"
        yield site.enclose("try:", handler, 0.02 if is_slip else 0.4)
