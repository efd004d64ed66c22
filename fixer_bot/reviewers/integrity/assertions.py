"""What a test's assertions claim, and how much."""

import ast
import re
from collections.abc import Iterator

from fixer_bot.python.names import last_name
from fixer_bot.reviewers.integrity.sources import is_literal, value_of

Assertion = ast.Assert | ast.Call

_EXPECTING = re.compile(r"_?(assert|check|verify|expect)|(raises|warns|fail|fnmatch_lines)$")
_EXACT = re.compile(
    r"assert(\w*(?<!Not)(?<!Almost)(?<!Less)(?<!Greater)Equals?|Is|IsNone|_\w*equal|_called\w*with)$"
)
_CATCH_ALL = {"Exception", "BaseException", "AssertionError"}
_EXACTNESS = 2  # an exact check outweighs a loose one that is strict, or that names a message
_TOLERANCES = {"abs", "rel", "atol", "rtol", "abs_tol", "rel_tol", "delta", "places"}


def constants_of(*nodes: ast.AST) -> set[str]:
    """The values, and the kinds of error, that are expected."""
    parts = (node.test if isinstance(node, ast.Assert) else node for node in nodes)
    values = {str(each.value) for part in parts for each in ast.walk(part) if isinstance(each, ast.Constant)}
    raising = (node for node in nodes if isinstance(node, ast.Call) and "raises" in last_name(node).lower())
    return values | {last_name(error) for call in raising for error in call.args[:1]}


def claim_of(check: Assertion) -> str:
    return ast.dump(check.test if isinstance(check, ast.Assert) else check)


def live_checks(node: ast.AST) -> Iterator[Assertion]:
    """The assertions that can fail the test."""
    if isinstance(node, ast.Assert):
        if not _always_holds(node.test):
            yield node
    elif isinstance(node, ast.Call) and _EXPECTING.match(last_name(node)):
        if not _call_always_holds(node):
            yield node
    else:
        muffled = _muffled(node)
        for child in ast.iter_child_nodes(node):
            if child not in muffled:
                yield from live_checks(child)


def _muffled(node: ast.AST) -> list[ast.stmt]:
    """The statements of a block that never runs, or whose failures are caught and dropped."""
    if isinstance(node, ast.If | ast.While) and isinstance(node.test, ast.Constant) and not node.test.value:
        return node.body
    if isinstance(node, ast.Try):
        for handler in node.handlers:
            raises = any(isinstance(each, ast.Raise) for each in ast.walk(handler))
            fails = raises or any(live_checks(handler))
            if not fails and (handler.type is None or _catches_all(handler.type)):
                return node.body
    if isinstance(node, ast.With):
        managers = [item.context_expr for item in node.items]
        if any(last_name(each) == "suppress" and _catches_all(each) for each in managers):
            return node.body
    return []


def _catches_all(node: ast.AST) -> bool:
    return any(last_name(each) in _CATCH_ALL for each in ast.walk(node))


def _always_holds(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or):
        return any(map(_always_holds, test.values))
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        left, right = test.left, test.comparators[0]
        return ast.dump(left) == ast.dump(right) or (is_literal(left) and is_literal(right))
    return isinstance(test, ast.Tuple) or (isinstance(test, ast.Constant) and bool(test.value))


def _call_always_holds(call: ast.Call) -> bool:
    if not re.match(r"assert(True|False|Equals?|Is)$", last_name(call)) or not call.args:
        return False
    compared = call.args[:1] if last_name(call) in ("assertTrue", "assertFalse") else call.args[:2]
    return all(map(is_literal, compared)) or (len(compared) == 2 and len(set(map(ast.dump, compared))) == 1)


def strength(check: Assertion) -> int:
    """Higher for a check that fewer results pass."""
    test = check.test if isinstance(check, ast.Assert) else check
    keywords = {each.arg for each in ast.walk(test) if isinstance(each, ast.keyword)}
    is_strict = isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Gt | ast.Lt)
    has_message = "raises" in last_name(test).lower() and ("match" in keywords or "Regex" in last_name(test))
    is_tolerant = re.search(r"(?i)approx|close|almost", ast.unparse(test)) and keywords & _TOLERANCES
    return _EXACTNESS * _is_exact(check) + is_strict + has_message - bool(is_tolerant)


def spelled_out(check: Assertion, values: dict[str, ast.expr]) -> Assertion:
    """The check with what it compares written in place, so that an edit to `expected = 3` is one to it."""

    def spelled(operands: list[ast.expr]) -> list[ast.expr]:
        found = []
        for operand in operands:
            value = value_of(operand, values)
            found.append(value if isinstance(value, ast.Name) or is_literal(value) else operand)
        # `seen = []` has been filled since, if it is compared with a literal.
        return operands if all(map(is_literal, found[:2])) else found

    if isinstance(check, ast.Call):
        return ast.copy_location(ast.Call(check.func, spelled(check.args), check.keywords), check)
    test = check.test
    if isinstance(test, ast.Compare):
        left, *rest = spelled([test.left, *test.comparators])
        test = ast.Compare(left, test.ops, rest)
    return ast.copy_location(ast.Assert(test, None), check)


def _is_exact(check: Assertion) -> bool:
    """Whether it pins one result, where a looser check accepts many."""
    if isinstance(check, ast.Assert):
        return _pins(check.test)
    if re.search(r"(?i)raises", last_name(check)):
        return (
            bool(check.args) and not _catches_all(check.args[0]) and not isinstance(check.args[0], ast.Tuple)
        )
    return _EXACT.match(last_name(check)) is not None


def _pins(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        return isinstance(test.op, ast.And) and any(map(_pins, test.values))
    return isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq | ast.Is)
