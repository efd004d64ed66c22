"""Where an expression needs brackets."""

import ast
import re
from functools import lru_cache

from fixer_bot.python.syntax import parse

TUPLE, CHOICE, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, SIGN, POWER, ATOM = (
    range(15)
)
_PLAINLY_AN_ATOM = re.compile(r"[\w.]+(\([\w., ]*\)[\w.]*|\[[\w., :-]*\][\w.]*)*")
_OPERATORS: dict[type[ast.AST], int] = {
    ast.Or: OR,
    ast.And: AND,
    ast.Not: NOT,
    ast.BitOr: BIT_OR,
    ast.BitXor: BIT_XOR,
    ast.BitAnd: BIT_AND,
    ast.Pow: POWER,
    **dict.fromkeys((ast.LShift, ast.RShift), SHIFT),
    **dict.fromkeys((ast.Add, ast.Sub), SUM),
    **dict.fromkeys((ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult), PRODUCT),
    **dict.fromkeys((ast.UAdd, ast.USub, ast.Invert), SIGN),
}


def _strength(node: ast.AST) -> int:
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.UnaryOp():
            return _OPERATORS[type(node.op)]
        case ast.Compare():
            return COMPARISON
        case ast.IfExp() | ast.Lambda():
            return CHOICE
        case ast.Tuple() | ast.Yield() | ast.YieldFrom() | ast.NamedExpr():
            return TUPLE
        case ast.Await():
            return POWER
    return ATOM


@lru_cache(maxsize=2**14)
def strength(code: str) -> int:
    """How tightly the expression's outermost operator binds."""
    if _PLAINLY_AN_ATOM.fullmatch(code):  # most are, and parsing is slow
        return ATOM
    tree = parse(f"[{code}\n]")
    match tree.body if tree else None:
        case [ast.Expr(ast.List([node]))]:
            return (
                _strength(node) if (node.lineno, node.col_offset) == (1, 1) and not _is_tuple(node) else ATOM
            )
    return TUPLE


def _is_tuple(node: ast.expr) -> bool:
    """One that stands alone in a list has its brackets already."""
    return isinstance(node, ast.Tuple)


def bracketed(code: str, needed: int = ATOM) -> str:
    """The expression, fit to stand where operators must bind at least as tightly as `needed`."""
    return code if strength(code) >= needed else f"({code})"


def needed_at(node: ast.expr, parent: ast.AST) -> int:
    """How tightly whatever takes the node's place must bind."""
    match parent:
        case ast.BinOp():
            return _strength(parent) + ((node is parent.right) != isinstance(parent.op, ast.Pow))
        case ast.BoolOp() | ast.UnaryOp():
            return _strength(parent)
        case ast.Compare() | ast.Starred():
            return BIT_OR
        case ast.Attribute(value) | ast.Subscript(value) | ast.Call(value) | ast.Await(value) if (
            value is node
        ):
            return ATOM
        case ast.IfExp() | ast.comprehension():
            return OR
        case ast.stmt() | ast.Subscript():
            return TUPLE
    return CHOICE
