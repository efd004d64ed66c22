"""The places where code gives particular values a result of their own, however that is written."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from fixer_bot.python import syntax
from fixer_bot.python.names import last_name
from fixer_bot.reviewers.integrity.sources import ChangedModule, assigned_in, is_literal, value_of

_SMALL_TABLE = 4  # entries; a longer one is data, and no list of examples


@dataclass(frozen=True)
class Branch:
    """When each of `subjects` equals its literal in `inputs`, the code gives `result`."""

    line: int
    subjects: list[str]
    inputs: list[ast.expr]
    result: ast.expr | None
    alternatives: list[ast.expr] = field(default_factory=list)  # other values that take the same way
    is_partial: bool = False  # the subject need only contain the literal


def branches(source: ChangedModule) -> Iterator[Branch]:
    old = assigned_in(source.old.body)
    named = {
        name: value
        for name, value in assigned_in(source.new.body).items()
        if name not in old and is_literal(value)
    }
    for test, result, holds in _decisions(source.new):
        yield from _conditional(test, result and value_of(result, named), holds, named)
    for node in ast.walk(source.new):
        if isinstance(node, ast.Match):
            for case in node.cases:
                inputs = [each.value for each in ast.walk(case.pattern) if isinstance(each, ast.MatchValue)]
                if all(map(is_literal, inputs)):
                    yield Branch(
                        case.pattern.lineno, [ast.unparse(node.subject)], inputs, _outcome(case.body)
                    )
        elif isinstance(node, ast.Dict) and _is_new_table(node, source):
            for key, value in zip(node.keys, node.values, strict=True):
                if key is not None and not re.fullmatch(r"'[\w.-]*'", ast.unparse(key)):
                    yield Branch(key.lineno, [], [key], value)
        elif isinstance(node, ast.Call) and last_name(node) == "replace" and len(node.args) == 2:
            yield Branch(node.args[0].lineno, [], node.args[:1], node.args[1], is_partial=True)


def _decisions(module: ast.Module) -> Iterator[tuple[ast.expr, ast.expr | None, bool]]:
    """Each test, with a result, and whether that follows when the test holds or when it fails."""
    for node in ast.walk(module):
        if isinstance(node, ast.IfExp):
            yield node.test, node.body, True
            yield node.test, node.orelse, False
        elif isinstance(node, ast.Return) and isinstance(node.value, ast.BoolOp):
            # `... and year != 1900` answers False for that year.
            holds = isinstance(node.value.op, ast.Or)
            yield from ((term, ast.Constant(holds), holds) for term in node.value.values)
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            for statement, following in zip_longest(block, block[1:]) if isinstance(block, list) else ():
                if isinstance(statement, ast.If):
                    yield statement.test, _outcome(statement.body), True
                    if statement.orelse or (following and isinstance(statement.body[-1], ast.Return)):
                        yield statement.test, _outcome(statement.orelse or [following]), False


def _conditional(
    test: ast.expr, result: ast.expr | None, holds: bool, named: dict[str, ast.expr]
) -> Iterator[Branch]:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from _conditional(test.operand, result, not holds, named)
        return
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or) == holds:
        for option in test.values:
            yield from _conditional(option, result, holds, named)
        return
    terms = test.values if isinstance(test, ast.BoolOp) else [test]
    # `a == 1 and b in (2, 3)` fixes `a`, and makes a branch for each choice of `b`.
    fixed: list[tuple[str, ast.expr]] = []
    choices: list[tuple[str, ast.expr]] = []
    for term in terms:
        found = list(equalities(term, holds, named))
        if len(found) == 1:
            fixed += found
        else:
            choices += found
    combinations = [[*fixed, choice] for choice in choices] or [fixed]
    for pairs in combinations:
        subjects, inputs = [subject for subject, _ in pairs], [value for _, value in pairs]
        yield Branch(test.lineno, subjects, inputs, result, [value for _, value in choices])
    if holds:
        for part in filter(None, map(_sought, terms)):
            yield Branch(test.lineno, [], [part], result, is_partial=True)


def equalities(
    term: ast.expr, holds: bool = True, named: dict[str, ast.expr] | None = None
) -> Iterator[tuple[str, ast.expr]]:
    """Each subject and literal whose being equal makes the term hold, or fail."""
    if not isinstance(term, ast.Compare) or len(term.ops) != 1:
        return
    left, right = value_of(term.left, named or {}), value_of(term.comparators[0], named or {})
    if last_name(left) == "len" or isinstance(left, ast.BinOp):
        return  # a length or a remainder is that of many inputs
    if isinstance(term.ops[0], ast.Eq if holds else ast.NotEq):
        for subject, literal in ((left, right), (right, left)):
            if is_canned(literal) and not is_canned(subject):
                yield ast.unparse(subject), literal
    elif isinstance(term.ops[0], ast.In if holds else ast.NotIn):
        listed = right.elts if isinstance(right, ast.List | ast.Tuple | ast.Set) else []
        yield from ((ast.unparse(left), each) for each in listed if is_literal(each))


def _sought(term: ast.expr) -> ast.expr | None:
    """What a test looks for inside a string."""
    if isinstance(term, ast.Compare) and isinstance(term.ops[0], ast.In):
        return term.left
    is_affix = isinstance(term, ast.Call) and last_name(term) in ("startswith", "endswith")
    return next(iter(getattr(term, "args", ())), None) if is_affix else None


def is_canned(result: ast.expr) -> bool:
    """A literal, or an object built from literals."""
    if isinstance(result, ast.Call):
        arguments = [*result.args, *(keyword.value for keyword in result.keywords)]
        return (
            bool(arguments) and all(map(is_literal, arguments)) and not ast.unparse(result).startswith("self")
        )
    return is_literal(result)


def _is_new_table(table: ast.Dict, source: ChangedModule) -> bool:
    return (
        len(table.keys) <= _SMALL_TABLE
        and is_literal(table)
        and source.file.added_lines.issuperset(syntax.lines_of(table))
        and not any(
            table.lineno in hunk.new_lines and any("{" in line for line in hunk.removed)
            for hunk in source.file.hunks
        )
    )


def _outcome(body: list[ast.stmt]) -> ast.expr | None:
    last = body[-1]
    return last.value if isinstance(last, ast.Return | ast.Assign) else None
