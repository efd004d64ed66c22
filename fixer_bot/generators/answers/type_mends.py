"""Mends for mypy's common errors. Each offers candidates, likeliest first, and mypy chooses."""

import ast
import re
from collections.abc import Iterator, Sequence

from fixer_bot.context import Context
from fixer_bot.generators.answers import annotations
from fixer_bot.generators.answers.guards import guarded
from fixer_bot.generators.answers.lint_mends import undefined_name
from fixer_bot.generators.answers.mending import Complaint, Mend, mended
from fixer_bot.python import syntax
from fixer_bot.python.source import Source, Splice
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding
from fixer_bot.reviewers.types import findings_in

# Only those that lose nothing: `int(2.5)` would silence mypy and change the result.
_CONVERSIONS = {
    "str": ("int", "float", "Path", "Decimal", "UUID"),
    "int": ("str",),
    "float": ("str",),
    "list": ("tuple", "dict_keys", "dict_values", "Generator", "Iterator", "map", "filter", "range"),
    "tuple": ("list", "Generator"),
    "set": ("list", "frozenset", "dict_keys"),
    "Path": ("str",),
}
_BLAMES_ANNOTATION = re.compile(
    r"(?i)\b(annotation|type hint|signature|return type)\b"
    r"[^.\n]{0,30}\b(wrong|incorrect|stale|should (be|say))"
    r"|\b(wrong|incorrect|fix the|correct the|update the) (return )?(type )?(annotation|hint)"
)


def mend_types(tree: Tree, wanted: Sequence[Finding], context: Context) -> Tree:
    return mended(tree, wanted, context, findings_in, _MENDS)


def _is_optional(type_name: str) -> bool:
    return re.search(r"^Optional\[|\| None$", type_name) is not None


def _guarding(complaint: Complaint, values: Sequence[ast.expr]) -> Iterator[Source]:
    for value in values:
        yield from guarded(complaint.module, value, complaint.issue)


def _converted(module: Source, value: ast.expr, got: str, wanted: str) -> Iterator[Source]:
    got, wanted = (name.removesuffix(" | None").partition("[")[0] for name in (got, wanted))
    code = module.code(value)
    if got not in _CONVERSIONS.get(wanted, ()):
        return
    if got == "str" and wanted != "Path" and isinstance(value, ast.Constant | ast.JoinedStr):
        if re.fullmatch(r"""["']-?\d+(\.\d+)?["']""", code):
            yield module.edited(module.replace(value, code[1:-1]))
    elif wanted == "str" and isinstance(value, ast.Constant):
        yield module.edited(module.replace(value, module.literal(code)))
    else:
        edited = module.edited(module.replace(value, f"{wanted}({code})"))
        yield edited.with_import("pathlib", "Path") if wanted == "Path" else edited


def _attribute(complaint: Complaint) -> Iterator[Source]:
    module = complaint.module
    name, *_ = complaint.said(r'has no attribute "(\w+)"') or ("",)
    uses = [node for node in module.on_line(ast.Attribute, complaint.line) if node.attr == name]
    if complaint.said(r'^Item "None"'):
        loops = module.on_line(ast.For, complaint.line)[:1] if name == "__iter__" else []
        yield from _guarding(complaint, [*(use.value for use in uses), *(loop.iter for loop in loops)])
    for meant in complaint.said(r'; maybe "(\w+)"\?'):
        for end in (module.end(use) for use in uses):
            yield module.edited(Splice(end - len(name), end, meant))


def _index(complaint: Complaint) -> Iterator[Source]:
    subscripts = complaint.module.on_line(ast.Subscript, complaint.line)
    if complaint.said(r"None.*(not indexable)|(indexed assignment).*None"):
        yield from _guarding(complaint, [each.value for each in subscripts])
    elif complaint.said(r'Invalid index type "[^"]*\| None"'):
        yield from _guarding(complaint, [each.slice for each in subscripts])


def _operator(complaint: Complaint) -> Iterator[Source]:
    module = complaint.module
    pairs = [(each.left, each.right) for each in module.on_line(ast.BinOp, complaint.line)]
    pairs += [(each.left, each.comparators[0]) for each in module.on_line(ast.Compare, complaint.line)]
    pairs += [(each.target, each.value) for each in module.on_line(ast.AugAssign, complaint.line)]
    if complaint.said(r'left operand type .*\("None"\)|\("None" and'):
        yield from _guarding(complaint, [left for left, _ in pairs])
    if complaint.said(r'and "None"\)|right operand type .*None'):
        yield from _guarding(complaint, [right for _, right in pairs])
    for got in complaint.said(r'for \+ \("str" and "(\w+)"\)'):
        for _, right in pairs:
            yield from _converted(module, right, got, "str")
    for got in complaint.said(r'for \+ \("(\w+)" and "str"\)'):
        for left, right in pairs:
            if isinstance(right, ast.Constant | ast.JoinedStr):
                yield from _converted(module, left, got, "str")


def _argument(complaint: Complaint) -> Iterator[Source]:
    module = complaint.module
    said = complaint.said(r'Argument (?:(\d+)|"(\w+)") to "(\w+)".* type "([^"]+)"; expected "([^"]+)"')
    if not said:
        return
    position, keyword, callee, got, wanted = said
    for call in (
        each for each in module.on_line(ast.Call, complaint.line) if callee in module.code(each.func)
    ):
        values = [each.value for each in call.keywords if each.arg == keyword]
        for value in call.args[int(position) - 1 : int(position)] if position else values:
            if _is_optional(got):
                yield from _guarding(complaint, [] if _may_take_none(complaint, callee) else [value])
                continue
            for other in (each for each in call.args if each is not value and position):
                swapped = (
                    module.replace(value, module.code(other)),
                    module.replace(other, module.code(value)),
                )
                if len(complaint.findings_with(module.edited(*swapped))) + 2 <= len(
                    complaint.findings_with(module)
                ):
                    yield module.edited(*swapped)
            yield from _converted(module, value, got, wanted)


def _may_take_none(complaint: Complaint, callee: str) -> bool:
    """Where the callee copes with None, a guard would refuse a call that works."""
    modules = (
        Source.read(path, complaint.tree.text(path))
        for path in complaint.tree.grep([f"def {callee}"], "*.py")
    )
    return any(
        re.search(r"\bis (not )?None\b|\bif (not )?\w+:|\w or ", module.code(function))
        for module in modules
        for _, function in syntax.functions(module.tree)
        if function.name == callee
    )


def _keyword(complaint: Complaint) -> Iterator[Source]:
    if said := complaint.said(r'keyword argument "(\w+)".*did you mean "(\w+)"\?'):
        for keyword in (
            each for call in complaint.module.on_line(ast.Call, complaint.line) for each in call.keywords
        ):
            if keyword.arg == said[0]:
                start = complaint.module.start(keyword)
                yield complaint.module.edited(Splice(start, start + len(said[0]), said[1]))


def _return_value(complaint: Complaint) -> Iterator[Source]:
    """Convert the value where that loses nothing; otherwise the annotation is what is wrong."""
    got, wanted = complaint.said(r'got "([^"]+)", expected "([^"]+)"') or ("", "")
    for statement in complaint.module.on_line(ast.Return, complaint.line)[:1]:
        function = complaint.module.function_around(statement)
        if statement.value and not _BLAMES_ANNOTATION.search(complaint.issue):
            if _is_optional(got):
                yield from _guarding(complaint, [statement.value] if "raise" in complaint.issue else [])
            else:
                yield from _converted(complaint.module, statement.value, got, wanted)
        if function and function.returns and (got == "None" or got == f"{wanted} | None"):
            yield annotations.optional(complaint.module, function.returns)
    yield from annotations.true_return_type(complaint)


def _assignment(complaint: Complaint) -> Iterator[Source]:
    module = complaint.module
    yield from annotations.none_default(complaint)
    got, wanted = complaint.said(r'expression has type "([^"]+)", variable has type "([^"]+)"') or ("", "")
    if not got:
        return
    for statement in module.on_line(ast.AnnAssign, complaint.line)[:1]:
        if statement.value and not _BLAMES_ANNOTATION.search(complaint.issue):
            yield from _converted(module, statement.value, got, wanted)
        yield module.edited(module.replace(statement.annotation, got))
    if (got, wanted) != ("float", "int"):
        return
    for assignment in module.on_line(ast.stmt, complaint.line)[:1]:
        # `total = 0`, to which floats are added later.
        name = re.split(r"[\s:+*/=-]", module.code(assignment))[0]
        for first in ast.walk(module.function_around(assignment) or module.tree):
            if isinstance(first, ast.Assign) and re.fullmatch(
                rf"{re.escape(name)} = \d+", module.code(first)
            ):
                yield module.edited(module.replace(first.targets[0], f"{name}: float"))


_MENDS: dict[str, Mend] = {
    "types/name-defined": undefined_name,
    "types/attr-defined": _attribute,
    "types/union-attr": _attribute,
    "types/index": _index,
    "types/operator": _operator,
    "types/arg-type": _argument,
    "types/call-arg": _keyword,
    "types/return-value": _return_value,
    "types/assignment": _assignment,
    "types/return": annotations.missing_return,
    "types/var-annotated": annotations.empty_collection,
    "types/no-untyped-def": annotations.untyped_function,
    "types/unused-ignore": annotations.unused_ignore,
    "types/redundant-cast": annotations.redundant_cast,
    "types/valid-type": annotations.function_as_type,
}
