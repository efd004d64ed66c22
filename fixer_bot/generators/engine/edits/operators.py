"""Wrong operators and operands, and bounds that are off by one."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.edits.kinds import kind
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.names import last_name

_COMPARISONS: dict[type[ast.cmpop], dict[str, float]] = {
    ast.Lt: {"<=": 1, ">": 0.3, "!=": 0.1, ">=": 0.1, "==": 0.05},
    ast.LtE: {"<": 1, ">=": 0.3, "==": 0.1, ">": 0.1, "!=": 0.05},
    ast.Gt: {">=": 1, "<": 0.3, "!=": 0.15, "<=": 0.1, "==": 0.05},
    ast.GtE: {">": 1, "<=": 0.3, "==": 0.1, "<": 0.1, "!=": 0.05},
    ast.Eq: {"!=": 0.2, ">=": 0.25, "<=": 0.25, "is": 0.1, "in": 0.1, ">": 0.05, "<": 0.05},
    ast.NotEq: {"==": 0.2, ">": 0.2, "<": 0.2, "is not": 0.1, "not in": 0.1, ">=": 0.05, "<=": 0.05},
    ast.Is: {"==": 0.5, "is not": 0.2},
    ast.IsNot: {"!=": 0.5, "is": 0.2},
    ast.In: {"not in": 0.2, "==": 0.15},
    ast.NotIn: {"in": 0.2, "!=": 0.15},
}
_ARITHMETIC: dict[type[ast.operator], dict[str, float]] = {
    ast.Add: {"-": 0.5, "*": 0.08},
    ast.Sub: {"+": 0.5, "*": 0.05},
    ast.Mult: {"/": 0.2, "//": 0.1, "**": 0.1, "+": 0.1},
    ast.Div: {"//": 0.8, "*": 0.2, "%": 0.05},
    ast.FloorDiv: {"/": 0.6, "%": 0.15, "*": 0.1},
    ast.Mod: {"//": 0.15, "/": 0.05},
    ast.Pow: {"*": 0.2},
    ast.BitOr: {"&": 0.3, "^": 0.1},
    ast.BitAnd: {"|": 0.3, "^": 0.1},
    ast.BitXor: {"|": 0.2, "&": 0.2, "**": 0.2},
    ast.LShift: {">>": 0.3},
    ast.RShift: {"<<": 0.3},
}


@kind(ast.Compare, ("return a < b", "return a <= b"), ("return (a)is(b)", "return (a)==(b)"))
def comparison(node: ast.Compare, site: Site) -> Iterator[Edit]:
    """Change a comparison."""
    for left, operator, right in zip(
        [node.left, *node.comparators], node.ops, node.comparators, strict=False
    ):
        is_singleton = isinstance(right, ast.Constant) and isinstance(right.value, bool | None)
        needs_identity = is_singleton and isinstance(operator, ast.Is | ast.IsNot)
        is_a_word = isinstance(right, ast.Constant) and isinstance(right.value, str)
        has_no_order = is_a_word and isinstance(operator, ast.Eq | ast.NotEq)
        for new, odds in _COMPARISONS[type(operator)].items():
            if has_no_order and new[0] in "<>":
                continue
            if new.startswith("is") or not needs_identity:
                yield site.operator(left, right, new, odds)


@kind(ast.BinOp | ast.AugAssign, ("return a / b", "return a // b"), ("a += b", "a -= b"), ("a += b", "a = b"))
def arithmetic(node: ast.BinOp | ast.AugAssign, site: Site) -> Iterator[Edit]:
    """Change an arithmetic operator."""
    left, right = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
    if site.families(left) != {"text"} or site.raises:
        for new, odds in _ARITHMETIC.get(type(node.op), {}).items():
            yield site.operator(left, right, f"{new}=" if isinstance(node, ast.AugAssign) else new, odds)
    if isinstance(node, ast.AugAssign):
        yield site.operator(left, right, "=", 0.15)
        if isinstance(node.op, ast.Add) and site.fits(left, "sequence"):
            target = site.code(left)
            yield site.replace(node, f"{target} = {target} + {site.code(right, precedence.PRODUCT)}", 0.4)


@kind(ast.Assign, ("a = b", "a += b"))
def accumulate(node: ast.Assign, site: Site) -> Iterator[Edit]:
    """Add to a value instead of overwriting it."""
    if len(node.targets) == 1 and site.function:
        target = node.targets[0]
        yield site.operator(target, node.value, "+=", 0.2 * site.fits(target, "number", "text", "sequence"))
        yield site.operator(target, node.value, "|=", 0.1 * site.fits(target, "set", "bool"))
        yield site.operator(target, node.value, "-=", 0.05 * site.fits(target, "number"))


@kind(ast.BoolOp, ("return a and b", "return a or b"))
def boolean_operator(node: ast.BoolOp, site: Site) -> Iterator[Edit]:
    """Exchange `and` and `or`."""
    new = "or" if isinstance(node.op, ast.And) else "and"
    edits = [site.operator(a, b, new, 0.4) for a, b in pairwise(node.values)]
    if len(edits) > 1:
        yield Edit(site, tuple(edit.splices[0] for edit in edits), 0.3)
    yield from edits


@kind(ast.expr, ("return -a", "return a"), ("return f(a)", "return f(-a)"))
def sign(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Change a sign."""
    if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
        yield site.replace(node, site.source.code(node.operand), 0.25)
    elif site.is_value(node) and not isinstance(site.parent(node), ast.UnaryOp) and not site.is_tested(node):
        yield site.replace(node, "-" + site.code(node, precedence.SIGN), 0.05 * site.fits(node, "number"))


@kind(ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.Tuple, ("return a - b", "return b - a"))
def swap_operands(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Swap two operands."""
    match node:
        case ast.BinOp(left, operator, right) if not isinstance(operator, ast.Mult):
            yield site.swap(left, right, 0.3)
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
            yield site.swap(left, right, 0.15)
        case ast.IfExp(_, one, other):
            yield site.swap(one, other, 0.2)
        case ast.BoolOp(_, items) | ast.Tuple(items) if len(items) <= 6:
            yield from (site.swap(one, other, 0.25) for one, other in pairwise(items))


@kind(ast.BinOp | ast.IfExp, ("return a + b", "return a"))
def drop_operand(node: ast.BinOp | ast.IfExp, site: Site) -> Iterator[Edit]:
    """Drop an operand."""
    sides = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.body, node.orelse)
    for kept, dropped in (sides, sides[::-1]):
        by_one = isinstance(node, ast.BinOp) and isinstance(dropped, ast.Constant) and dropped.value == 1
        yield site.replace(node, site.source.code(kept), 0.7 if by_one else 0.06)


@kind(
    ast.BinOp | ast.BoolOp,
    ("return a + b * c", "return (a + b) * c"),
    ("return a and b or c", "return a and (b or c)"),
    ("return (a - b) / c", "return a - b / c"),
)
def grouping(node: ast.BinOp | ast.BoolOp, site: Site) -> Iterator[Edit]:
    """Group operators differently."""

    def operands(of: ast.AST) -> list[ast.expr]:
        return [of.left, of.right] if isinstance(of, ast.BinOp) else getattr(of, "values", [])

    def join(operator: ast.AST, left: ast.expr, right: ast.expr) -> ast.expr:
        if isinstance(operator, ast.operator):
            return ast.BinOp(left, operator, right)
        return ast.BoolOp(ast.And() if isinstance(operator, ast.And) else ast.Or(), [left, right])

    match operands(node):
        case [left, right]:
            if isinstance(left, ast.BinOp | ast.BoolOp) and len(inner := operands(left)) == 2:
                yield site.replace(
                    node, ast.unparse(join(left.op, inner[0], join(node.op, inner[1], right))), 0.3
                )
            if isinstance(right, ast.BinOp | ast.BoolOp) and len(inner := operands(right)) == 2:
                yield site.replace(
                    node, ast.unparse(join(right.op, join(node.op, left, inner[0]), inner[1])), 0.3
                )


@kind(ast.expr, ("return a[b]", "return a[b - 1]"), ("return range(a)", "return range(a + 1)"))
def off_by_one(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Move a bound by one."""
    if not site.is_value(node) or site.is_tested(node) or isinstance(node, ast.Constant | ast.UnaryOp):
        return
    match parent := site.parent(node):
        case ast.Slice() | ast.Call(ast.Name("range")):
            odds = 0.6
        case ast.Subscript() if parent.slice is node:
            odds = 0.4 * site.fits(node, "number")
        case ast.Attribute() | ast.BinOp(op=ast.Add() | ast.Sub()):
            odds = 0
        case _:
            odds = 0.08 * site.fits(node, "number")
    match node:
        case ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant()):
            return  # changing that constant says the same
    for step in ("+ 1", "- 1"):
        yield site.replace(node, f"{site.code(node, precedence.SUM)} {step}", odds)


@kind(ast.expr, ("return a[1:b]", "return a[1:]"), ("for c in a: f(c)", "for c in a[1:]: f(c)"))
def slice_bounds(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Change how much of a sequence is taken."""
    parent = site.parent(node)
    if isinstance(node, ast.Subscript) and isinstance(part := node.slice, ast.Slice) and not part.step:
        whole = site.code(node.value, precedence.ATOM)
        lower, upper = (site.code(bound) if bound else "" for bound in (part.lower, part.upper))
        others = [f"{lower}:", f":{upper}"] if lower and upper else [f"{upper}:{lower}"]
        others += [f"{lower or 1}:{upper}", f"{lower}:{upper or -1}"]
        yield from (site.replace(node, f"{whole}[{other}]", 0.15) for other in others)
        yield site.replace(node, whole, 0.1)
    elif site.is_value(node) and not site.is_tested(node) and not isinstance(node, ast.Constant):
        looped = isinstance(parent, ast.For | ast.comprehension) and last_name(node) != "range"
        odds = (0.08 if looped else 0.01) * site.fits(node, "sequence", "text", "bytes")
        for part_taken in ("1:", ":-1", "::-1"):
            yield site.replace(node, f"{site.code(node, precedence.ATOM)}[{part_taken}]", odds)


@kind(
    ast.expr, ("return f(a, b)", "return f(a + b, b)"), ("f(c * int(a), int(b))", "f(c * int(a), c * int(b))")
)
def missing_operand(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Bring another number into a calculation."""
    if not site.is_value(node) or site.is_tested(node) or isinstance(site.parent(node), ast.Attribute):
        return
    if isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        yield from (site.replace(node, code, 0.3) for code in _as_its_like_is_used(node, site))
    names = [name for name in site.variables if site.fits(name, "number")][:8]
    for name in names:
        odds = (0.4 if name in site.unused else 0.06) * site.fits(node, "number") / len(names)
        for operator in "+-*/":
            needed = precedence.SUM if operator in "+-" else precedence.PRODUCT
            yield site.replace(node, f"{site.code(node, needed)} {operator} {name}", odds)


def _as_its_like_is_used(node: ast.expr, site: Site) -> Iterator[str]:
    """For `int(b)`, where the function also has `sign * int(a)`: `sign * int(b)`."""
    source = site.source
    for other in site.scope:
        if not isinstance(other, ast.BinOp) or node in (other.left, other.right):
            continue
        for side in (other.left, other.right):
            if type(side) is type(node) and last_name(side) == last_name(node):
                before = source.text[source.start(other) : source.start(side)]
                yield before + source.code(node) + source.text[source.end(side) : source.end(other)]
