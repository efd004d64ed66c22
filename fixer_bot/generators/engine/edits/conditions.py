"""Conditions that are too wide, too narrow or of the wrong sort."""

import ast
import builtins
from collections.abc import Iterator

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.edits.kinds import kind, shared
from fixer_bot.generators.engine.edits.site import UNLESS, WHEN, Edit, Site
from fixer_bot.python.modules import last_part
from fixer_bot.python.names import last_name

_RELATED_TYPES = (("list", "tuple", "set"), ("str", "bytes"), ("int", "float"), ("set", "frozenset"))


@kind(
    ast.expr,
    ("if a: f()", "if a is not None: f()"),
    ("if not a: f()", "if a is None: f()"),
    ("if a is None: f()", "if not a: f()"),
    ("return a or b", "return a if a is not None else b"),
    ("return filter(None, a)", "return filter(lambda each: each is not None, a)"),
    ("if a.get(b): f()", "if b in a: f()"),
)
def none_check(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Tell None from other false values, or stop doing so."""
    match node:
        case ast.Compare(value, [ast.Is() | ast.IsNot() as operator], [ast.Constant(None)]):
            code = site.code(value, precedence.NOT)
            yield site.replace(node, f"not {code}" if isinstance(operator, ast.Is) else code, 0.6)
        case ast.BoolOp(ast.Or(), [value, default]) if not (site.is_tested(node) or _is_a_test(value)):
            code = site.code(value, precedence.BIT_OR)
            yield site.replace(node, f"{code} if {code} is not None else {site.code(default)}", 1)
        case ast.Call(ast.Name("filter"), [ast.Constant(None) as test, _]):
            yield site.replace(test, "lambda each: each is not None", 1)
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call) and site.is_tested(node):
        parent, code = site.parent(node), site.code(node)
        whole: ast.expr
        if isinstance(parent, ast.UnaryOp):
            whole, identity, sign = parent, "is", "<="
        else:
            whole, identity, sign = node, "is not", ">"
        is_flag = site.families(node) == {"bool"}
        yield site.replace(whole, f"{code} {identity} None", 0.2 if is_flag else 1.2)
        yield site.replace(whole, f"{code} {identity} False", 0.05)
        yield site.replace(whole, f"{code} {sign} 0", 0.2 * site.fits(node, "number"))
    match node:
        case ast.Call(ast.Attribute(owner, "get"), [key]) if site.is_tested(node):
            yield site.replace(node, f"{site.code(key, precedence.BIT_OR)} in {site.code(owner)}", 0.8)


def _is_a_test(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))


@kind(ast.expr, ("if a: f()", "if not a: f()"), ("return not a", "return a"))
def negation(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Negate a condition."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield site.replace(node, site.source.code(node.operand), 0.2)
    elif not isinstance(node, ast.Compare | ast.Constant) and not isinstance(site.parent(node), ast.UnaryOp):
        is_flag = site.is_value(node) and site.families(node) == {"bool"}
        if is_flag or site.is_tested(node):
            yield site.replace(node, f"not {site.code(node, precedence.NOT)}", 0.15)


@kind(ast.BoolOp | ast.Compare, ("if a and b and c: f()", "if a and c: f()"), ("0 < a < b", "a < b"))
def drop_clause(node: ast.BoolOp | ast.Compare, site: Site) -> Iterator[Edit]:
    """Drop part of a condition."""
    if isinstance(node, ast.BoolOp):
        word, needed = (" and ", precedence.AND) if isinstance(node.op, ast.And) else (" or ", precedence.OR)
        for dropped in node.values:
            kept = (site.code(value, needed) for value in node.values if value is not dropped)
            yield site.replace(node, word.join(kept), 0.12)
    elif len(node.ops) == 2:
        middle, last = node.comparators
        yield site.replace(node, ast.unparse(ast.Compare(node.left, node.ops[:1], [middle])), 0.1)
        yield site.replace(node, ast.unparse(ast.Compare(middle, node.ops[1:], [last])), 0.1)


@kind(
    ast.expr,
    ("if a: f()", "if a and b is not None: f()"),
    ("if a[0]: f()", "if a and a[0]: f()"),
    ("if a > 1: f()", "if a > 1 or not b: f()"),
    ("return [x for x in a]", "return [x for x in a if x]"),
)
def add_clause(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Add a clause to a condition."""
    parent = site.parent(node)
    if isinstance(parent, ast.comprehension) and node is parent.iter and not parent.ifs:
        yield site.splice(site.source.end(node), site.source.end(node), f" if {UNLESS}", 0.6)
    is_result = isinstance(parent, ast.Return | ast.Assign) and isinstance(node, ast.Compare | ast.BoolOp)
    if not (site.is_tested(node) or is_result) or isinstance(parent, ast.UnaryOp):
        return
    joined_by = type(parent.op) if isinstance(parent, ast.BoolOp) else None
    if joined_by is not ast.And:
        code = site.code(node, precedence.AND)
        yield site.replace(node, f"{code} and {UNLESS}", 0.15 if joined_by else 0.5)
        yield site.replace(node, f"{UNLESS} and {code}", 0.15 if joined_by else 0.45)
    if joined_by is not ast.Or:
        code = site.code(node, precedence.OR)
        yield site.replace(node, f"{code} or {WHEN}", 0.1 if joined_by else 0.35)
        yield site.replace(node, f"{WHEN} or {code}", 0.1 if joined_by else 0.3)


@kind(
    ast.Call | ast.Compare,
    ("return isinstance(a, list)", "return isinstance(a, (list, tuple))"),
    ("return type(a) == dict", "return isinstance(a, dict)"),
)
def type_check(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Check for other types."""
    match node:
        case ast.Call(ast.Name("isinstance"), [value, types]):
            listed = [site.code(each) for each in (types.elts if isinstance(types, ast.Tuple) else [types])]
            for name, odds in shared(_other_types(value, listed, site), 1):
                yield site.replace(types, f"({', '.join([*listed, name])})", odds)
                yield site.replace(types, name, odds / 8)
            if len(listed) == 2:
                yield from (site.replace(types, name, 0.1) for name in listed)
            if len(listed) == 1:
                yield site.replace(node, f"type({site.code(value)}) is {listed[0]}", 0.08)
        case ast.Compare(ast.Call(_, [value]) as call, [operator], [types]) if last_name(call) == "type":
            negation = "not " if isinstance(operator, ast.IsNot | ast.NotEq | ast.NotIn) else ""
            yield site.replace(node, f"{negation}isinstance({site.code(value)}, {site.code(types)})", 0.8)


def _other_types(value: ast.expr, listed: list[str], site: Site) -> dict[str, float]:
    """Those related to the listed ones, and those that the value was seen to have."""
    related = [other for group in _RELATED_TYPES if {*group} & {*listed} for other in group]
    options = dict.fromkeys(related, 0.4)
    for type_name in sorted(site.types(value)):
        if name := _name_here(type_name, site):
            options[name] = 1.0 if name in related else 0.6
    for name in ("Mapping", "Sequence", "Iterable"):
        if name in site.source.globals:
            options[name] = 0.1
    return {name: odds for name, odds in options.items() if name not in listed}


@kind(
    ast.Compare | ast.Call,
    ("return a in b", "return b.startswith(a)"),
    ("return b.endswith(a)", "return b == a"),
    ("return b.startswith(a)", "return a in b"),
)
def text_test(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Match another part of a text."""
    match node:
        case ast.Compare(part, [ast.In()], [whole]) | ast.Compare(whole, [ast.Eq()], [part]):
            odds = 0.15 * site.fits(part, "text") * site.fits(whole, "text")
            for method in ("startswith", "endswith"):
                yield site.replace(
                    node, f"{site.code(whole, precedence.ATOM)}.{method}({site.code(part)})", odds
                )
        case ast.Call(ast.Attribute(whole, "startswith" | "endswith"), [part], []):
            text, sought = (site.code(side, precedence.BIT_OR) for side in (whole, part))
            yield site.replace(node, f"{text} == {sought}", 0.25)
            yield site.replace(node, f"{sought} in {text}", 0.15)


def _name_here(type_name: str, site: Site) -> str:
    """How the site's file can write a class: by its name, or through a module that it takes classes from."""
    if is_in_reach(type_name, site):
        return type_name
    for path, source in site.known.sources.items():
        module = last_part(path)
        if module in site.source.globals and isinstance(source.globals.get(type_name), ast.ClassDef):
            return f"{module}.{type_name}"
    return ""


def is_in_reach(name: str, site: Site) -> bool:
    """Whether the name means something in the site's file."""
    return name in site.source.globals or hasattr(builtins, name)


@kind(
    ast.If,
    ("if a: a = f(a)", "while a: a = f(a)"),
    ("if a: f()\nelif b: g()", "if a: f()\nif b: g()"),
    ("if a: f()\nif b: g()", "if a: f()\nelif b: g()"),
)
def branching(node: ast.If, site: Site) -> Iterator[Edit]:
    """Change how a branch joins its neighbours."""
    start, block = site.source.start(node), site.source.block(node)
    if site.source.is_elif(node):
        yield site.splice(start, start + 4, "if", 0.3)
        return
    if not node.orelse:
        yield site.splice(start, start + 2, "while", 0.15)
    if (at := block.index(node)) and isinstance(block[at - 1], ast.If):
        yield site.splice(start, start + 2, "elif", 0.3)
