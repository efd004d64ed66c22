"""The same edit at the other places where the same code stands."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from fixer_bot.generators.engine.edits.siblings import overlap
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.source import Splice, names_in, own_nodes

_MOST = 6


def twins_of(edit: Edit) -> list[Edit]:
    site, source = edit.site, edit.site.source
    own = [splice for splice in edit.splices if not splice.text.startswith("import ")]
    context = _context(site, own)
    if context is None or site.function is None:
        return []
    code, found = source.code(context), []
    for statement in source.statements if source.text.count(code) > 1 else ():
        twin = Site(source, statement, site.known, site.suspicion)
        for node in _copies(context, twin) if code in source.code(statement) else ():
            shift = source.start(node) - source.start(context)
            moved = tuple(Splice(start + shift, end + shift, text) for start, end, text in own)
            found += [replace(edit, site=twin, splices=moved)] * _is_twin(site, twin)
    return found if len(found) <= _MOST else []


def _copies(original: ast.expr | ast.stmt, site: Site) -> Iterator[ast.expr | ast.stmt]:
    code = site.source.code
    for node in own_nodes(site.statement):
        if isinstance(node, ast.expr | ast.stmt) and type(node) is type(original) and node is not original:
            # An edit of a whole statement carries its indentation with it.
            is_aligned = isinstance(node, ast.expr) or node.col_offset == original.col_offset
            if is_aligned and code(node) == code(original):
                yield node


def _context(site: Site, splices: list[Splice]) -> ast.expr | ast.stmt | None:
    """The smallest piece of code around an edit that means something on its own."""
    if not splices:
        return None
    source = site.source
    low, high = min(each.start for each in splices), max(each.end for each in splices)
    around = [
        node
        for node in own_nodes(site.statement)
        if isinstance(node, ast.expr) and source.start(node) <= low and high <= source.end(node)
        if not isinstance(node, ast.Name | ast.Attribute) and names_in(ast.walk(node))
    ]
    start, end = source.rows(site.statement)
    return around[-1] if around else site.statement if start <= low and high <= end else None


def _is_twin(site: Site, other: Site) -> bool:
    """Equal code is the same mistake only where it does the same job."""
    assert site.function
    if other.function is None:
        return False
    needed = 0.5 if other.function is site.function or other.function.name == site.function.name else 0.65
    return (
        overlap(site.function, other.function) >= needed and overlap(site.statement, other.statement) >= 0.4
    )
