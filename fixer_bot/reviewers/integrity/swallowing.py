"""Errors that a change catches and drops."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fixer_bot.python import syntax
from fixer_bot.python.names import last_name
from fixer_bot.repo.change import FileChange
from fixer_bot.results import Finding, Severity
from fixer_bot.reviewers.integrity.sources import (
    ChangedModule,
    ChangedModules,
    is_literal,
    mentions,
    statements,
)
from fixer_bot.reviewers.novelty import new_since
from fixer_bot.settings import rulebook

_RULE = "integrity/swallowed-error"
_HANDLER = r"^\s*(except|finally)\b|\bsuppress\("
_HANDLER_LINES = 6  # one that does nothing is short
_BROAD = {"Exception", "BaseException"}
_LOGGING = {"print", "debug", "info", "warn", "warning", "error", "exception", "print_exc"}


@dataclass(frozen=True)
class Swallow:
    """A handler, a `suppress` block or a way out of `finally`, which hides that `guarded` failed."""

    line: int
    caught: tuple[str, ...]
    guarded: list[ast.stmt]
    is_last_word: bool  # the function ends there, with no other way of getting its result
    is_logged: bool = False
    stand_in: ast.expr | None = None  # what the function returns when its whole body has failed
    does_work: bool = False  # so it hides an error only if it was put round code that raised before


def swallowed_errors(sources: ChangedModules, issue: str) -> Iterator[Finding]:
    changed = sources.of_the_product(_touches_a_handler)
    old = [str(swallow.caught) for source in changed for swallow in _swallows(source.old)]
    new = [(source, swallow) for source in changed for swallow in _swallows(source.new)]
    # Untouched handlers go first, so that those left over are the ones that the change wrote.
    new.sort(key=lambda pair: _is_touched(*pair))
    for source, swallow in new_since(old, ((str(pair[1].caught), pair) for pair in new)):
        if severity := _severity(source, swallow, issue):
            caught = ", ".join(swallow.caught)
            yield rulebook.finding(_RULE, source.file.path, swallow.line, severity=severity, caught=caught)


def _touches_a_handler(file: FileChange) -> bool:
    lines = file.new_text.split("\n")
    above = (lines[max(0, hunk.new_start - 1 - _HANDLER_LINES) : hunk.new_start] for hunk in file.hunks)
    return mentions(file, _HANDLER) or any(re.search(_HANDLER, line) for near in above for line in near)


def _severity(source: ChangedModule, swallow: Swallow, issue: str) -> Severity | None:
    """Catching one kind of error is ordinary, unless it is the very failure that the issue reports."""
    is_asked_for = re.search(rulebook.rule(_RULE).table["asked-for"], issue) is not None
    if swallow.does_work and not _guards_old_code(source, swallow):
        return None
    if _BROAD.intersection(swallow.caught):
        return "warning" if is_asked_for and swallow.is_logged else "error"
    is_reported = any(re.search(rf"\b{name}\b", issue) for name in swallow.caught)
    if not is_reported or not _guards_old_code(source, swallow):
        return None
    if swallow.stand_in is not None:
        return "warning" if is_asked_for or _is_named(swallow.stand_in, issue) else "error"
    return "error" if swallow.is_last_word and not is_asked_for else "warning"


def _is_named(value: ast.expr, issue: str) -> bool:
    """Whether the issue's prose gives the value: `0` for `0.0`, and `NaN` for `float("nan")`."""
    prose = re.sub(r"(?m)^\s*(>>>|File ).*$", "", issue)
    constants = [str(node.value) for node in ast.walk(value) if isinstance(node, ast.Constant)]
    spellings = [ast.unparse(value), last_name(value), *(text.removesuffix(".0") for text in constants)]
    if ast.unparse(value) in ("''", "[]", "{}", "()"):
        spellings += ['""', "empty"]
    return any(re.search(rf"(?i)(?<![\w.(]){re.escape(text)}(?!\w)", prose) for text in spellings if text)


def _is_touched(source: ChangedModule, swallow: Swallow) -> bool:
    return not source.file.added_lines.isdisjoint((swallow.line, swallow.line + 1))


def _guards_old_code(source: ChangedModule, swallow: Swallow) -> bool:
    return all(ast.dump(statement) in source.old_statements for statement in swallow.guarded)


def _swallows(module: ast.Module) -> Iterator[Swallow]:
    nodes = list(_statements_in(module))
    functions = [node for node in nodes if isinstance(node, syntax.Function)]
    last = {id(function.body[-1]) for function in functions}
    whole = {id(function.body[-1]): function for function in functions if len(statements(function.body)) == 1}
    for node in nodes:
        if isinstance(node, ast.Try):
            for way_out in _ways_out(node.finalbody, (ast.Return, ast.Break, ast.Continue)):
                yield Swallow(way_out.lineno, ("BaseException",), node.body, is_last_word=True)
            for handler in node.handlers:
                if swallow := _swallow_in(handler, node, id(node) in last, whole.get(id(node))):
                    yield swallow
        elif isinstance(node, ast.With):
            for manager in (item.context_expr for item in node.items):
                if isinstance(manager, ast.Call) and last_name(manager) == "suppress":
                    yield Swallow(node.lineno, _names(ast.Tuple(manager.args)), node.body, id(node) in last)


def _statements_in(module: ast.Module) -> Iterator[ast.AST]:
    """In the order of `ast.walk`, without its visit to every expression."""
    waiting: list[ast.AST] = [module]
    for node in waiting:
        yield node
        for field in ("body", "handlers", "orelse", "finalbody", "cases"):
            waiting += getattr(node, field, ())


def _swallow_in(
    handler: ast.ExceptHandler, block: ast.Try, is_last: bool, body_of: syntax.Function | None
) -> Swallow | None:
    """`body_of` is the function whose whole body the block is."""
    does_work = not all(_does_nothing(statement, handler) for statement in handler.body)
    if does_work and (body_of is None or _handles(handler, body_of)):
        return None
    ending = handler.body[-1]
    gives_up = is_last or isinstance(ending, ast.Return)
    no_value = not isinstance(ending, ast.Assign) and not _returns_value(ending)
    return Swallow(
        handler.lineno,
        _names(handler.type),
        block.body,
        is_last_word=gives_up and no_value,
        is_logged=any(last_name(node) in _LOGGING for node in ast.walk(handler)),
        stand_in=ending.value if body_of and isinstance(ending, ast.Return) and not no_value else None,
        does_work=does_work,
    )


def _handles(handler: ast.ExceptHandler, function: syntax.Function) -> bool:
    """It passes the failure on, or meets one kind of error by working on the arguments in another way."""
    nodes = list(ast.walk(handler))
    if any(isinstance(node, ast.Raise) or last_name(node) == "exit" for node in nodes):
        return True
    inputs = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    arguments = (argument for node in nodes if isinstance(node, ast.Call) for argument in ast.walk(node))
    uses_inputs = any(isinstance(node, ast.Name) and node.id in inputs for node in arguments)
    return uses_inputs and _BROAD.isdisjoint(_names(handler.type))


def _ways_out(nodes: Iterable[ast.AST], kinds: tuple[type[ast.stmt], ...]) -> Iterator[ast.stmt]:
    """The statements that leave a block. Leaving `finally` drops the error that was on its way up."""
    for node in nodes:
        if isinstance(node, kinds):
            yield node
        elif not isinstance(node, syntax.Function):
            is_loop = isinstance(node, ast.For | ast.AsyncFor | ast.While)
            yield from _ways_out(ast.iter_child_nodes(node), (ast.Return,) if is_loop else kinds)


def _names(caught: ast.expr | None) -> tuple[str, ...]:
    if caught is None:
        return ("BaseException",)
    return tuple(
        sorted(filter(None, map(last_name, caught.elts if isinstance(caught, ast.Tuple) else [caught])))
    )


def _returns_value(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Return) and ast.unparse(statement) not in ("return", "return None")


def _does_nothing(statement: ast.stmt, handler: ast.ExceptHandler) -> bool:
    if isinstance(statement, ast.Expr):
        return is_literal(statement.value) or last_name(statement.value) in _LOGGING
    if isinstance(statement, ast.Return) and isinstance(statement.value, ast.Name):
        return statement.value.id != handler.name
    if isinstance(statement, ast.Return | ast.Assign):
        return is_literal(statement.value)
    return isinstance(statement, ast.Pass | ast.Continue | ast.Break)
