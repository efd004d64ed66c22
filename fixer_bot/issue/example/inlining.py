"""Tests and `main` functions as plain statements, each of which can be watched, and which run far faster.

def test_total():             cart = Cart()
    cart = Cart()       ─►    assert cart.total() == 0
    assert cart.total() == 0
"""

import ast
import re

from fixer_bot.issue.example.snippets import STATEMENT_LIMIT, Statement, cut, mended, parsed, statements_of

_DEFINES_TEST = re.compile(r"(?m)^[ \t]*(async )?def test")
_STARTS_TESTS = re.compile(r"test\w*\(\)|if __name__|(unittest|pytest)\.main\(")
_CALLS_MAIN = re.compile(r"(main|repro\w*)\(\)")
BORROWED_SELF = "self = unittest.TestCase()"
_SELF = (Statement("import unittest"), Statement(BORROWED_SELF))


def plain_statements(code: str) -> list[Statement] | None:
    """None for tests that need pytest to run them."""
    code = mended(code) or ""
    has_tests = _DEFINES_TEST.search(code) is not None
    body = _test_bodies(code) if has_tests else _with_main_inlined(code)
    if body is None:
        return None
    statements = cut(body, code)
    uses = ("self.", "with self.") if has_tests else ("self.assert", "with self.assert")
    borrows_self = any(each.source.startswith(uses) for each in statements)
    return [*_SELF, *statements] if borrows_self else statements


def for_pytest(code: str) -> list[Statement]:
    """Without what starts the tests, which would end pytest's import of them."""
    return [each for each in statements_of(code) if not _STARTS_TESTS.match(each.source)]


def _top_level(code: str) -> list[ast.stmt]:
    module = parsed(code)
    return module.body if module else []


def _is_plain(node: ast.stmt) -> bool:
    """Whether a function's body does the same outside the function."""
    return (
        isinstance(node, ast.FunctionDef)
        and ast.unparse(node.args) in ("", "self")
        and not node.decorator_list
        and not any(isinstance(each, ast.Return | ast.Nonlocal | ast.Yield) for each in ast.walk(node))
    )


def _with_main_inlined(code: str) -> list[ast.stmt]:
    body = _top_level(code)
    last = body[-1:]
    if last and isinstance(last[0], ast.If) and "__main__" in ast.unparse(last[0].test):
        last = last[0].body
    called = _CALLS_MAIN.fullmatch("\n".join(map(ast.unparse, last)))
    for node in body:
        if called and isinstance(node, ast.FunctionDef) and node.name == called[1] and _is_plain(node):
            return [*(each for each in body[:-1] if each is not node), *node.body]
    return body


def _test_bodies(code: str) -> list[ast.stmt] | None:
    lines = code.split("\n")
    body: list[ast.stmt] = []
    for node in _top_level(code):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test"):
            if not _is_plain(node):
                return None
            body += node.body
        elif isinstance(node, ast.ClassDef) and _holds_tests(node):
            if (inlined := _methods_bodies(node)) is None:
                return None
            body += inlined
        elif not _STARTS_TESTS.match(lines[node.lineno - 1]):
            body.append(node)
    return body


def _holds_tests(node: ast.ClassDef) -> bool:
    return any(getattr(member, "name", "").startswith("test") for member in node.body)


def _methods_bodies(node: ast.ClassDef) -> list[ast.stmt] | None:
    """Each test after its set-up, if the class is nothing more than those."""
    methods = {each.name: each.body for each in node.body if isinstance(each, ast.FunctionDef)}
    set_up = methods.pop("setUp", [])
    is_simple = (
        not node.decorator_list
        and {ast.unparse(base) for base in node.bases} <= {"TestCase", "unittest.TestCase"}
        and all(map(_is_plain, node.body))
        and all(name.startswith("test") for name in methods)
    )
    is_short = len(methods) * len(set_up) <= STATEMENT_LIMIT
    inlined = (each for test in methods.values() for each in (*set_up, *test))
    return list(inlined) if is_simple and is_short else None
