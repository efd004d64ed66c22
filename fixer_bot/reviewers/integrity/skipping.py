"""Tests that a change stops from running."""

import ast
import re
from collections.abc import Iterator

from fixer_bot.python import syntax
from fixer_bot.python.names import last_name
from fixer_bot.reviewers.integrity.settled import Suspicion
from fixer_bot.reviewers.integrity.sources import ChangedModule, ChangedModules, mentions
from fixer_bot.reviewers.novelty import new_since
from fixer_bot.settings import rulebook

_RULE = "integrity/test-skipped"
_ALWAYS = {"skip", "xfail", "expectedFailure", "skipTest", "SkipTest"}
_SOMETIMES = {"skipif", "skipIf", "skipUnless", "importorskip"}
_SIGNS = r"(?i)skip|xfail|expectedFailure|__test__|fixture|\breturn\b"


def skipped_tests(sources: ChangedModules) -> Iterator[Suspicion]:
    for source in sources.of(lambda file: sources.is_test(file.path) and mentions(file, _SIGNS)):
        yield from _new_skips(source)
    pattern = rulebook.rule(_RULE).table["in-conftest"]
    for file in sources.change.files:
        if file.path.rpartition("/")[2] == "conftest.py":
            lines = file.new_text.split("\n")
            for number in sorted(file.added_lines):
                if (match := re.search(pattern, lines[number - 1])) and match[0] not in file.old_text:
                    yield Suspicion(rulebook.finding(_RULE, file.path, number, what="tests", how=match[0]))


def _new_skips(source: ChangedModule) -> Iterator[Suspicion]:
    existing = {"", *(name for name, _ in _scopes(source.old))} if source.old.body else set()
    old = [f"{scope} {last_name(node)}" for scope, node, _ in _skips(source.old)]
    new = [(f"{each[0]} {last_name(each[1])}", each) for each in _skips(source.new)]
    for scope, node, always in new_since(old, new):
        # A new test may well need a platform or a package; one that never runs proves nothing.
        if source.is_added(node) and (scope in existing or (always and not isinstance(node, ast.Return))):
            how = last_name(node) or ("an early return" if isinstance(node, ast.Return) else "__test__")
            found = rulebook.finding(_RULE, source.file.path, node.lineno, what=scope or "the tests", how=how)
            yield Suspicion(found, source.file.old_path, scope)


def _scopes(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    for node in scope.body:
        if isinstance(node, syntax.Function | ast.ClassDef):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from _scopes(node, f"{prefix}{node.name}.")


def _skips(module: ast.Module) -> Iterator[tuple[str, ast.expr | ast.stmt, bool]]:
    """Each skip with the function or class that it acts on, and whether it always does."""
    for name, scope in [("", module), *_scopes(module)]:
        body = getattr(scope, "body", [])
        own = [node for node in body if not isinstance(node, syntax.Function | ast.ClassDef)]
        is_test = isinstance(scope, syntax.Function) and scope.name.startswith("test")
        for part in (*getattr(scope, "decorator_list", ()), *own):
            for node in _outside_functions(part):
                if _is_skip(node, part):
                    assert isinstance(node, ast.expr)
                    yield name, node, last_name(node) in _ALWAYS and not isinstance(part, ast.If | ast.Try)
                elif isinstance(node, ast.Return) and is_test and node is not body[-1]:
                    yield name, node, node is part
            if is_test and isinstance(part, ast.expr) and last_name(part) == "fixture":
                yield name, part, False
            if isinstance(part, ast.Assign) and re.search(r"__test__ = False$", ast.unparse(part)):
                yield name, part, False


def _is_skip(node: ast.AST, statement: ast.AST) -> bool:
    if last_name(node) not in _ALWAYS | _SOMETIMES:
        return False
    if isinstance(node, ast.Attribute):
        return last_name(node.value) in ("mark", "pytest", "unittest", "self")
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name)
    return node is statement


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, syntax.Function | ast.Lambda):
            yield from _outside_functions(child)
