"""Mends for ruff's findings: its own fix where it has one."""

import ast
import re
from collections.abc import Iterator, Sequence

from fixer_bot.context import Context
from fixer_bot.generators.answers.annotations import optional
from fixer_bot.generators.answers.mending import Complaint, Mend, mended
from fixer_bot.generators.answers.names import defining
from fixer_bot.python.source import Source, Splice
from fixer_bot.python.syntax import defaults_of
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding
from fixer_bot.reviewers.lint import autofixed, findings_in


def mend_lint(tree: Tree, wanted: Sequence[Finding], context: Context) -> Tree:
    """Ruff's fixes go first and together; ours, and those that overlapped, then follow one at a time."""
    mends = {each.rule: _ruffs_own for each in wanted} | _MENDS
    plain = [each for each in wanted if each.rule not in _MENDS]
    fixed = autofixed(tree, plain, context) if plain else tree
    if fixed == tree:
        return mended(tree, wanted, context, findings_in, mends)
    files = [path for path in dict.fromkeys(each.path for each in wanted) if path]
    others = [(each.rule, each.message) for each in findings_in(tree, files, context) if each not in wanted]
    left = [each for each in findings_in(fixed, files, context) if (each.rule, each.message) not in others]
    return mended(fixed, left, context, findings_in, mends)


def _ruffs_own(complaint: Complaint) -> Iterator[Source]:
    fixed = autofixed(complaint.tree, [complaint.finding], complaint.context)
    if fixed != complaint.tree:
        yield Source.read(complaint.module.path, fixed.text(complaint.module.path))


def _mutable_default(complaint: Complaint) -> Iterator[Source]:
    """Ruff makes the default None, and leaves an annotation that doesn't allow it."""
    for module in _ruffs_own(complaint):
        for was, now in zip(_defaults(complaint.module), _defaults(module), strict=False):
            annotation = now[0].annotation
            is_new = ast.dump(was[1]) != ast.dump(now[1])
            if is_new and annotation and not re.search(r"\b(None|Optional)\b|^Any$", module.code(annotation)):
                yield optional(module, annotation)
        yield module


def _defaults(module: Source) -> Iterator[tuple[ast.arg, ast.expr]]:
    for node in ast.walk(module.tree):
        if isinstance(node, ast.arguments):
            yield from defaults_of(node).items()


def undefined_name(complaint: Complaint) -> Iterator[Source]:
    for name in complaint.said(r"[`\"](\w+)[`\"]"):
        yield from defining(complaint.module, name, complaint.line, complaint.tree, complaint.context.base)


def _bare_except(complaint: Complaint) -> Iterator[Source]:
    for handler in complaint.module.on_line(ast.ExceptHandler, complaint.line)[:1]:
        # A handler that cleans up and raises again should still do so on Ctrl-C.
        raises_again = any(isinstance(each, ast.Raise) and not each.exc for each in handler.body)
        at = complaint.module.start(handler) + len("except")
        yield complaint.module.edited(Splice(at, at, " BaseException" if raises_again else " Exception"))


def _raise_without_cause(complaint: Complaint) -> Iterator[Source]:
    module = complaint.module
    for statement in module.on_line(ast.Raise, complaint.line)[:1]:
        handler = next(each for each in module.ancestors(statement) if isinstance(each, ast.ExceptHandler))
        scope = module.function_around(handler) or module.tree
        taken = {node.id for node in ast.walk(scope) if isinstance(node, ast.Name)}
        name = handler.name or next((each for each in ("error", "exc", "cause") if each not in taken), None)
        if name and handler.type:
            end, colon = module.end(statement), module.text.index(":", module.end(handler.type))
            naming = [] if handler.name else [Splice(colon, colon, f" as {name}")]
            yield module.edited(Splice(end, end, f" from {name}"), *naming)


def _ambiguous_variable(complaint: Complaint) -> Iterator[Source]:
    """`l`, `O` or `I` as a local variable; a parameter's name is part of the interface."""
    module, (name,) = complaint.module, complaint.said(r"`(\w)`") or ("",)
    for use in [node for node in module.on_line(ast.Name, complaint.line) if node.id == name][:1]:
        function = module.function_around(use)
        nodes = list(ast.walk(function)) if function else []
        taken = {getattr(node, "id", None) or getattr(node, "arg", None) for node in nodes}
        uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
        if not any(isinstance(node, ast.arg) and node.arg == name for node in nodes):
            for new in [each for each in ("item", "value", "entry") if each not in taken and uses][:1]:
                yield module.edited(*(module.replace(each, new) for each in uses))


def _assert_on_tuple(complaint: Complaint) -> Iterator[Source]:
    module = complaint.module
    for statement in module.on_line(ast.Assert, complaint.line)[:1]:
        pair = statement.test
        if isinstance(pair, ast.Tuple) and len(pair.elts) == 2 and module.code(pair.elts[1])[-1] in "\"'":
            yield module.edited(module.replace(pair, ", ".join(map(module.code, pair.elts))))


_MENDS: dict[str, Mend] = {
    "lint/F821": undefined_name,
    "lint/F631": _assert_on_tuple,
    "lint/E722": _bare_except,
    "lint/E741": _ambiguous_variable,
    "lint/B006": _mutable_default,
    "lint/B904": _raise_without_cause,
}
