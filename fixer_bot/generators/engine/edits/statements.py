"""Statements that are missing, surplus or out of place."""

import ast
import textwrap
from collections.abc import Iterator

from fixer_bot.generators.engine.edits.guards import is_in_loop
from fixer_bot.generators.engine.edits.kinds import kind
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.names import last_name
from fixer_bot.python.source import Splice, is_docstring, names_in

_Compound = ast.If | ast.For | ast.While | ast.With
_Exit = ast.Return | ast.Raise | ast.Break | ast.Continue
_ABOVE, _BELOW = 0, 1  # a statement, as they index its `rows`
_FURTHEST = 4


def _neighbours(site: Site) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The statements of the same block: those before, nearest first, and those after."""
    block = [each for each in site.source.block(site.statement) if not is_docstring(each)]
    at = block.index(site.statement)
    return block[:at][::-1], block[at + 1 :]


@kind(
    ast.stmt,
    ("f(a)", "return f(a)"),
    ("c = f(a)", "c = f(a)\nreturn c"),
    ("if a:\n    f(a)\ng()", "if a:\n    f(a)\n    return\ng()"),
)
def missing_return(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Add a missing `return`."""
    if not site.stands_alone or not site.function or _neighbours(site)[1] or isinstance(node, _Exit):
        return
    start = site.source.start(node)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call | ast.Await):
        yield site.splice(start, start, "return ", 0.8)
    if node is site.function.body[-1]:
        for name in dict.fromkeys([*sorted(names_in(ast.walk(node)) & site.bound), *site.variables]):
            yield site.insert_after(f"return {name}", 0.5 if name in site.unused or name == "self" else 0.2)
    else:
        yield site.insert_after("return", 0.15)


@kind(ast.Expr, ("a.strip()", "a = a.strip()"), ("sorted(a)", "a = sorted(a)"))
def lost_result(node: ast.Expr, site: Site) -> Iterator[Edit]:
    """Keep a result that is thrown away."""
    start = site.source.start(node)
    if isinstance(call := node.value, ast.Call):
        owner = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        for target in (*owner, *call.args[:1]):
            if isinstance(target, ast.Name | ast.Attribute) and site.is_value(target):
                yield site.splice(start, start, f"{site.code(target)} = ", 0.5)
        if isinstance(site.function, ast.AsyncFunctionDef):
            yield site.splice(start, start, "await ", 1)
        if any(isinstance(each, ast.Yield) for each in site.scope):
            yield site.splice(start, start, "yield from ", 0.5)
    elif isinstance(call, ast.Compare) and isinstance(call.ops[0], ast.Eq):
        yield site.operator(call.left, call.comparators[0], "=", 2)
    elif isinstance(call, ast.Yield) and call.value:
        yield site.replace(node, f"yield from {site.code(call.value)}", 0.2)


@kind(
    ast.stmt,
    ("for x in a:\n    break", "for x in a:\n    continue"),
    ("for x in a:\n    if x:\n        f(x)", "for x in a:\n    if x:\n        f(x)\n        break"),
)
def loop_exit(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Change how a loop is left."""
    if not is_in_loop(site):
        return
    if isinstance(node, ast.Break | ast.Continue | ast.Pass) or ast.unparse(node) in (
        "return",
        "return None",
    ):
        yield from (site.replace(node, word, 0.4) for word in ("break", "continue"))
    elif site.stands_alone and not _neighbours(site)[1] and not isinstance(node, _Exit):
        yield from (site.insert_after(word, 0.2) for word in ("break", "continue"))


@kind(ast.stmt, ("f(a)\nreturn b", "return b"), ("if a:\n    f(a)\ng()", "f(a)\ng()"))
def drop_statement(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Drop a statement or a condition."""
    if not site.stands_alone:
        return
    start, end = site.source.rows(node)
    if any(_neighbours(site)):
        size = sum(isinstance(each, ast.stmt) for each in ast.walk(node))
        is_stray = isinstance(node, ast.Expr) and last_name(node.value) in ("print", "breakpoint")
        yield site.splice(start, end, "", 0.8 if is_stray else 0.08 / size**0.5)
    if isinstance(node, ast.If) and not node.orelse and site.source.indent(node.body[0]):
        body = site.source.text[site.source.line_start(node.body[0].lineno) : end]
        yield site.splice(start, end, site.indented(textwrap.dedent(body).rstrip("\n")), 0.05)


@kind(
    ast.stmt,
    ("f(a)\ng(a)", "g(a)\nf(a)"),
    ("if a:\n    f()\nelif b:\n    g()", "if b:\n    g()\nelif a:\n    f()"),
)
def reorder(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Move a statement."""
    source = site.source
    if isinstance(node, ast.If) and node.orelse and source.is_elif(other := node.orelse[0]):
        assert isinstance(other, ast.If)
        one, two = ((source.start(each.test), source.rows(each.body[-1])[1]) for each in (node, other))
        first, second = (source.text[start:end].rstrip("\n") + "\n" for start, end in (one, two))
        yield Edit(site, (Splice(*one, second), Splice(*two, first)), 0.25)
    if not site.stands_alone or isinstance(node, _Exit):
        return
    start, end = source.rows(node)
    text = source.text[start:end].rstrip("\n") + "\n"
    before, after = _neighbours(site)
    # To move it above its nearest neighbour is to move that one below it, which is that one's edit.
    places = [(distance, other, _ABOVE) for distance, other in enumerate(before[1:_FURTHEST], start=2)]
    places += [(distance, other, _BELOW) for distance, other in enumerate(after[:_FURTHEST], start=1)]
    for distance, other, side in places:
        if source.indent(other) is not None and not isinstance(other, _Exit):
            at = source.rows(other)[side]
            yield Edit(site, (Splice(start, end, ""), Splice(at, at, text)), 0.2 / distance)


@kind(
    ast.stmt,
    ("for x in a:\n    f(x)\n    return b", "for x in a:\n    f(x)\nreturn b"),
    ("if a:\n    f(a)\ng(a)", "if a:\n    f(a)\n    g(a)"),
    ("for x in a:\n    b = []\n    f(b)", "b = []\nfor x in a:\n    f(b)"),
    ("b = []\nfor x in a:\n    f(b)", "for x in a:\n    b = []\n    f(b)"),
)
def indentation(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Move a statement into or out of a block."""
    if not site.stands_alone:
        return
    source, parent, (before, after) = site.source, site.parent(node), _neighbours(site)
    start, end = source.rows(node)
    code = textwrap.dedent(source.text[start:end]).rstrip("\n")

    def moved(beside: ast.stmt, side: int, odds: float) -> Edit:
        at, text = source.rows(beside)[side], site.indented(code, like=beside)
        splices = [Splice(start, end, text)] if at == end else [Splice(start, end, ""), Splice(at, at, text)]
        return Edit(site, tuple(splices), 0 if source.indent(beside) is None else odds)

    if isinstance(parent, _Compound) and (before or after):
        if not after:
            yield moved(parent, _BELOW, 0.3)
        if not before:
            yield moved(parent, _ABOVE, 0.2)
    if before and isinstance(before[0], _Compound):
        yield moved(before[0].body[-1], _BELOW, 0.15)
        if isinstance(before[0], ast.If) and not before[0].orelse:
            yield site.enclose("else:", odds=0.15)
    if after and isinstance(after[0], _Compound):
        yield moved(after[0].body[0], _ABOVE, 0.15)


@kind(ast.Assign, ("self.a = a", "self.a = a\nself.b = b"))
def store_parameter(node: ast.Assign, site: Site) -> Iterator[Edit]:
    """Keep a parameter that is ignored."""
    if site.stands_alone and site.code(node.targets[0]).startswith("self.") and not _neighbours(site)[1]:
        for name in sorted(
            site.unused - {last_name(each) for each in site.scope if isinstance(each, ast.Attribute)}
        ):
            yield from (site.insert_after(f"self.{prefix}{name} = {name}", 0.8) for prefix in ("", "_"))
