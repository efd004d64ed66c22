"""Objects that a change makes equal to anything."""

import ast
from collections.abc import Iterator

from fixer_bot.python import syntax
from fixer_bot.repo.change import FileChange
from fixer_bot.results import Finding
from fixer_bot.reviewers.integrity.sources import ChangedModules
from fixer_bot.reviewers.novelty import new_since
from fixer_bot.settings import rulebook

_RIGGED = {"__eq__": True, "__ne__": False}
_METHOD_LINES = 12  # one that compares nothing is short


def rigged_comparisons(sources: ChangedModules, issue: str) -> Iterator[Finding]:
    table = rulebook.rule("integrity/always-equal").table
    if any(word in issue for word in table["asked-for"]):
        return
    for source in sources.of(_may_rig):
        old = [name for name, _ in _rigged(source.old)]
        for name, line in new_since(old, ((each[0], each) for each in _rigged(source.new))):
            yield rulebook.finding("integrity/always-equal", source.file.path, line, method=name)


def _may_rig(file: FileChange) -> bool:
    """Whether a changed line is in, or just below, the start of such a method."""
    lines = file.new_text.split("\n")
    near = (
        lines[max(0, hunk.new_start - _METHOD_LINES) : hunk.new_start + len(hunk.added)]
        for hunk in file.hunks
    )
    return any(name in line for some in near for line in some for name in _RIGGED)


def _rigged(module: ast.Module) -> Iterator[tuple[str, int]]:
    for node in ast.walk(module):
        if isinstance(node, syntax.Function) and node.name in _RIGGED:
            results = [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
            if isinstance(node.body[-1], ast.Return) and all(_agrees(node.name, each) for each in results):
                yield node.name, node.lineno
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            name = ast.unparse(node.targets[0]).rpartition(".")[2]
            if name in _RIGGED and _agrees(name, node.value.body):
                yield name, node.lineno


def _agrees(method: str, result: ast.expr | None) -> bool:
    if isinstance(result, ast.BoolOp) and isinstance(result.op, ast.Or) == _RIGGED[method]:
        return any(_agrees(method, each) for each in result.values)
    return isinstance(result, ast.Constant) and bool(result.value) == _RIGGED[method]
