"""Classic mutations of a function. They share no code with the engine's edits, and some have no inverse."""

import ast
import random
from collections.abc import Iterator

from fixer_bot.python.source import Source, Splice, own_nodes

_OPERATORS = (
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv),
    (ast.And, ast.Or),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
)


def faults(function: ast.FunctionDef, source: Source, chance: random.Random) -> Iterator[tuple[str, Splice]]:
    """Each with the name of its sort."""
    variables = sorted({node.arg for node in ast.walk(function) if isinstance(node, ast.arg)})
    statements = [each for each in source.statements if function in source.ancestors(each)]
    for node in (node for statement in statements for node in own_nodes(statement)):
        for sort, new in _mutations(node, variables, chance):
            yield sort, Splice(source.start(node), source.end(node), new)


def _mutations(node: ast.AST, variables: list[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    def another(operator: ast.AST) -> list[ast.AST]:
        groups = (group for group in _OPERATORS if type(operator) in group)
        return [chance.choice([each for each in group if each is not type(operator)])() for group in groups]

    match node:
        case ast.Compare(left, [operator], rights):
            yield from (
                ("operator", ast.unparse(ast.Compare(left, [new], rights))) for new in another(operator)
            )
        case ast.BinOp(left, operator, right):
            yield from (("operator", ast.unparse(ast.BinOp(left, new, right))) for new in another(operator))
            yield "operand lost", ast.unparse(left)
        case ast.BoolOp(operator, values):
            yield from (("operator", ast.unparse(ast.BoolOp(new, values))) for new in another(operator))
            yield "operand lost", ast.unparse(chance.choice(values))
        case ast.UnaryOp(_, operand):
            yield "operator", ast.unparse(operand)
        case ast.Constant(bool(value)):
            yield "constant", repr(not value)
        case ast.Constant(int(value)):
            yield "constant", repr(value + chance.choice((1, -1)))
        case ast.Name(name, ast.Load()) if name in variables and variables[1:]:
            yield "variable", chance.choice([each for each in variables if each != name])
        case ast.Call(function, [first, second], keywords):
            yield "arguments", ast.unparse(ast.Call(function, [second, first], keywords))
            yield "arguments", ast.unparse(ast.Call(function, [first], keywords))
        case ast.Call(_, [ast.Name() | ast.Call() as only], []):
            yield "call lost", ast.unparse(only)
        case ast.Return(ast.Call() as value):
            yield "return lost", ast.unparse(value)
        case ast.AugAssign() | ast.Expr(ast.Call()) | ast.Continue() | ast.Break():
            yield "statement lost", "pass"
