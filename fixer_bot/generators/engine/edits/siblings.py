"""Code borrowed from elsewhere in the file: what is missing here is often right a few lines away."""

import ast
import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice

from fixer_bot.generators.engine.edits.conditions import is_in_reach
from fixer_bot.generators.engine.edits.kinds import kind, likeness, shared
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.source import Source, assigned, names_in, opens, own_nodes
from fixer_bot.python.syntax import Function

_BORROWED = ast.Assign | ast.AugAssign | ast.Expr | ast.Delete | ast.If | ast.For
_LONGEST = 4
_MOST_DONORS = 120


@lru_cache(maxsize=2**15)
def _vocabulary(node: ast.AST) -> frozenset[str]:
    """Its names and constants."""
    found = set()
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            found.add(part.id)
        elif isinstance(part, ast.Attribute):
            found.add(part.attr)
        elif isinstance(part, ast.Constant):
            found.add(repr(part.value))
    return frozenset(found - {"self"})


@lru_cache(maxsize=2**15)
def _reads(node: ast.AST) -> frozenset[str]:
    read, looped = set(), set()
    for part in ast.walk(node):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load):
            read.add(part.id)
        elif isinstance(part, ast.For | ast.comprehension):
            looped |= names_in(ast.walk(part.target))
    return frozenset(read - looped)


@lru_cache(maxsize=2**14)
def overlap(one: ast.AST, other: ast.AST) -> float:
    """From 0 to 1: how many of their names and constants two pieces of code share."""
    ours, theirs = _vocabulary(one), _vocabulary(other)
    in_both = len(ours & theirs)
    return in_both / max(1, len(ours) + len(theirs) - in_both)


def works_here(node: ast.AST, site: Site, also: Collection[str] = ()) -> bool:
    """Whether every variable that borrowed code reads exists at the site."""
    missing = _reads(node).difference(site.variables, also)
    return all(is_in_reach(name, site) for name in missing)


@lru_cache(maxsize=64)
def _donors(source: Source, taker: Function) -> list[tuple[ast.stmt, Function, str]]:
    """The short statements of the functions that are most like the one in need."""
    owner = source.class_around(taker)
    likest_first = sorted(_short_statements(source), key=lambda row: -overlap(row[1], taker))
    fitting = (
        (node, function, code)
        for node, function, code in likest_first
        if source.class_around(function) is owner or "self" not in _reads(node)
    )
    return list(islice(fitting, _MOST_DONORS))


@lru_cache(maxsize=64)
def _short_statements(source: Source) -> list[tuple[ast.stmt, Function, str]]:
    found: list[tuple[ast.stmt, Function, str]] = []
    for node in source.statements:
        function, is_short = source.function_around(node), (node.end_lineno or 0) - node.lineno < _LONGEST
        if function and is_short and isinstance(node, _BORROWED) and source.indent(node) is not None:
            start, end = source.rows(node)
            found.append((node, function, textwrap.dedent(source.text[start:end]).rstrip("\n")))
    return found


@kind(
    ast.stmt,
    ("if a:\n    b.pop()\n    c.clear()\nb.pop()", "if a:\n    b.pop()\n    c.clear()\nb.pop()\nc.clear()"),
)
def borrow_statement(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Add a statement that sibling code has."""
    if not site.stands_alone or not site.function:
        return
    source = site.source
    present = {source.code(neighbour) for neighbour in source.block(node)}
    set_here = assigned(node)
    above: dict[str, float] = defaultdict(float)
    below: dict[str, float] = defaultdict(float)
    for donor, function, code in _donors(source, site.function):
        if not works_here(donor, site, set_here) or source.code(donor) in present:
            continue
        odds = 0.02 + 0.3 * overlap(function, site.function) + 0.1 * overlap(donor, node)
        above[code] += odds + _like_a_neighbour(node, donor, 1, source)
        below[code] += odds + _like_a_neighbour(node, donor, -1, source)
        if isinstance(donor, ast.If) and opens(function, donor) and opens(site.function, node):
            above[code] += 0.3  # how its siblings begin
    yield from (site.insert_before(code, odds) for code, odds in shared(above, 0.6, most=8))
    if not isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
        yield from (site.insert_after(code, odds) for code, odds in shared(below, 0.6, most=8))


@kind(
    ast.stmt,
    (
        "def g(x):\n    if callable(x):\n        x = x()\nreturn f(a)",
        "def g(x):\n    if callable(x):\n        x = x()\nif callable(a):\n    a = a()\nreturn f(a)",
    ),
)
def adapt_statement(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Put a variable right, as other code does with its own."""
    if not site.stands_alone:
        return
    used = [name for name in site.variables if name in names_in(own_nodes(node)) - {"self", "cls"}]
    options: dict[str, float] = defaultdict(float)
    for source in site.known.sources.values():
        for donor, theirs, code in _corrections(source):
            if works_here(donor, site, [theirs]):
                for ours in used:
                    adapted = re.sub(rf"(?<![\w.]){theirs}\b", ours, code)
                    options[adapted] += (0.3 + likeness(ours, theirs)) * (1 if source is site.source else 0.3)
    yield from (site.insert_before(code, odds) for code, odds in shared(options, 0.4, most=6))


@lru_cache(maxsize=64)
def _corrections(source: Source) -> list[tuple[ast.stmt, str, str]]:
    """Statements such as `if callable(x): x = x()`, each with its variable and its text."""
    found: list[tuple[ast.stmt, str, str]] = []
    for node, _, code in _short_statements(source):
        match node:
            case ast.If(test, [ast.Assign([ast.Name(name)])], []) if name in _reads(test):
                found.append((node, name, code))
    return found


def _like_a_neighbour(node: ast.stmt, donor: ast.stmt, step: int, source: Source) -> float:
    """Best of all is a donor that stands beside a statement much like this one."""
    home = source.block(donor)
    position = home.index(donor) + step
    return 2 * overlap(home[position], node) ** 2 if 0 <= position < len(home) else 0


@lru_cache(maxsize=64)
def _expressions(source: Source) -> dict[str, ast.expr]:
    kinds = ast.Call | ast.Attribute | ast.Subscript | ast.BinOp | ast.Compare | ast.BoolOp | ast.IfExp
    nodes = (node for statement in source.statements for node in own_nodes(statement))
    whole = (node for node in nodes if isinstance(node, kinds) and node.lineno == node.end_lineno)
    return {
        source.code(node): node for node in whole if getattr(source.parents[node], "func", None) is not node
    }


@lru_cache(maxsize=2**12)
def _sharing_a_word(words: frozenset[str], source: Source) -> list[tuple[str, ast.expr]]:
    return [
        (code, node) for code, node in _expressions(source).items() if not words.isdisjoint(_vocabulary(node))
    ]


@kind(ast.expr, ("f(max(a, b) + 1)\nreturn max(a, b)", "f(max(a, b) + 1)\nreturn max(a, b) + 1"))
def borrow_expression(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Write an expression the way that sibling code does."""
    if not site.is_value(node) or not site.function or isinstance(site.parent(node), ast.Attribute):
        return
    ours, around = _vocabulary(node), {node, *site.source.ancestors(node)}
    options = {}
    for code, other in _sharing_a_word(ours, site.source):
        if other not in around and (alike := overlap(node, other)) >= 0.3:
            is_same_sort = site.is_tested(node) == site.is_tested(other)
            if is_same_sort and works_here(other, site, site.loop_variables):
                options[code] = alike**2 * (1 if other.lineno in site.function_lines else 0.5)
    if isinstance(site.parent(node), ast.Return):  # what the same method returns in other classes
        for namesake in site.known.functions.get(site.function.name, ())[:30]:
            last = namesake.body[-1]
            if isinstance(last, ast.Return) and last.value and works_here(last.value, site):
                options.setdefault(ast.unparse(last.value), 0.2)
    options.pop(site.source.code(node), None)
    yield from (site.replace(node, code, odds) for code, odds in shared(options, 0.3, most=8))
