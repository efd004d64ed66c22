"""Mends for mypy that change only annotations, and so no behaviour."""

import ast
import re
from collections.abc import Iterator

from fixer_bot.generators.answers.mending import Complaint
from fixer_bot.python import syntax
from fixer_bot.python.names import last_name
from fixer_bot.python.source import Source, Splice

# Nothing converts to this type, so where it is declared mypy says what it found in its place.
_PROBE = "slice"


def optional(module: Source, annotation: ast.expr) -> Source:
    """The annotation allowing None, spelt as the file spells that."""
    code = module.code(annotation)
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        return module.edited(module.replace(annotation, f"{code[:-1]} | None{code[-1]}"))
    if _prefers_typing(module):
        return module.edited(module.replace(annotation, f"Optional[{code}]")).with_import(
            "typing", "Optional"
        )
    return module.edited(module.replace(annotation, f"{code} | None"))


def _prefers_typing(module: Source) -> bool:
    """`X | None` needs Python 3.10, so it is used only where the file shows that it may be."""
    if re.search(r"\bOptional\[", module.text):
        return True
    return not re.search(r"\w\]? \| None|from __future__ import annotations", module.text) and bool(
        re.search(r"\b(List|Dict|Tuple|Set|Union)\[", module.text)
    )


def none_default(complaint: Complaint) -> Iterator[Source]:
    """`limit: int = None`, as a parameter or a variable."""
    module = complaint.module
    for name in complaint.said(r'default for (?:argument|parameter) "(\w+)" \(default has type "None"'):
        for function in functions_at(complaint):
            for parameter in ast.walk(function.args):
                if isinstance(parameter, ast.arg) and parameter.arg == name and parameter.annotation:
                    yield optional(module, parameter.annotation)
    if complaint.said(r'expression has type "(None|[^"]* \| None)"'):
        for statement in module.on_line(ast.AnnAssign, complaint.line)[:1]:
            yield optional(module, statement.annotation)


def functions_at(complaint: Complaint) -> list[syntax.Function]:
    """The innermost function around the finding, if any."""
    found = complaint.module.on_line(ast.stmt, complaint.line)
    return [each for each in found if isinstance(each, syntax.Function)][:1]


def returning(module: Source, function: syntax.Function, annotation: str) -> Source:
    _, closing, colon = module.header(function)
    return module.edited(Splice(closing + 1, colon, f" -> {annotation}"))


def true_return_type(complaint: Complaint) -> Iterator[Source]:
    """The function annotated with what it really returns."""
    for function in functions_at(complaint):
        own = [node for node in ast.walk(function) if complaint.module.function_around(node) is function]
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own):
            return
        if not any(isinstance(node, ast.Return) and node.value for node in own):
            yield returning(complaint.module, function, "None")
            return
        found = complaint.findings_with(returning(complaint.module, function, _PROBE))
        said = "\n".join(each.message for each in found if each.line in syntax.lines_of(function))
        types = re.findall(rf'\(got "([^"]+)", expected "{_PROBE}', said)
        if re.search("Missing return statement|Return value expected", said):
            types.append("None")
        if types:
            yield returning(complaint.module, function, _union(types))


def _union(types: list[str]) -> str:
    members = [part for each in types for part in ([each] if "[" in each else each.split(" | "))]
    members = [each for each in members if not (each == "int" and "float" in members)]
    return " | ".join(sorted(dict.fromkeys(members), key=lambda each: each == "None"))


def untyped_function(complaint: Complaint) -> Iterator[Source]:
    if complaint.said("missing a return type"):
        yield from true_return_type(complaint)


def missing_return(complaint: Complaint) -> Iterator[Source]:
    """The value that the last line computes and drops; else the None that the function already gives."""
    module = complaint.module
    for function in functions_at(complaint):
        last, indent = function.body[-1], module.margin(function.body[0])
        if isinstance(last, ast.Expr) and not isinstance(last.value, ast.Constant):
            yield module.edited(module.replace(last, f"return {module.code(last)}"))
        end = module.line_start(syntax.lines_of(function).stop)
        ending = "" if module.text[:end].endswith("\n") else "\n"
        if isinstance(last, ast.If | ast.For | ast.While | ast.Try | ast.Match) and function.returns:
            explicit = module.edited(Splice(end, end, f"{ending}{indent}return None\n"))
            allows_none = re.search(r"Optional|None", module.code(function.returns))
            yield explicit if allows_none else optional(explicit, function.returns)


def empty_collection(complaint: Complaint) -> Iterator[Source]:
    """Annotates `found = []` with what the rest of the file puts into it."""
    module, said = complaint.module, complaint.said(r'hint: "\w+: (\w+)\[(<type>(?:, <type>)?)\]')
    if not said:
        return
    for statement in module.on_line(ast.Assign, complaint.line)[:1]:
        kind, at = said[0], module.end(statement.targets[0])

        def annotated(*types: str, kind: str = kind, at: int = at) -> Source:
            edited = module.edited(Splice(at, at, f": {kind}[{', '.join(types)}]"))
            return edited.with_import("typing", "Any") if "Any" in types else edited

        is_mapping = "," in said[1]
        probes = [_PROBE, _PROBE] if is_mapping else [_PROBE]
        found = "\n".join(each.message for each in complaint.findings_with(annotated(*probes)))
        keys = re.findall(
            r'(?:Invalid index type|Argument 1 to "(?:get|setdefault)".*? type) "([^"]+)"', found
        )
        items = re.findall(
            rf'(?:expression has type|"(?:append|add|insert)".*? type) "([^"]+)".*"{_PROBE}', found
        )
        whole = re.findall(rf'got "{kind}\[{_PROBE}.*?", expected "{kind}\[([^"]+)\]"', found)
        if whole:
            yield annotated(whole[0])
        key = [_union(keys) or "Any"] if is_mapping else []
        if items:
            yield annotated(*key, _union(items))
        yield annotated(*key, "Any")


def unused_ignore(complaint: Complaint) -> Iterator[Source]:
    module, line = complaint.module, complaint.line or 1
    comment = re.compile(r"[ \t]*#\s*type:\s*ignore(\[[^\]]*\])?")
    if found := comment.search(module.text, module.line_start(line), module.line_start(line + 1)):
        yield module.edited(Splice(*found.span(), ""))


def redundant_cast(complaint: Complaint) -> Iterator[Source]:
    module = complaint.module
    for call in module.on_line(ast.Call, complaint.line):
        if last_name(call.func) == "cast" and len(call.args) == 2:
            value = module.code(call.args[1])
            is_atom = isinstance(call.args[1], ast.Name | ast.Attribute | ast.Call | ast.Subscript)
            alone = isinstance(module.parents[call], ast.stmt)
            yield module.edited(module.replace(call, value if is_atom or alone else f"({value})"))


def function_as_type(complaint: Complaint) -> Iterator[Source]:
    """`any` and `callable`, where `Any` and `Callable` were meant."""
    for name in complaint.said(r'"builtins\.(any|callable)"'):
        for use in (each for each in complaint.module.on_line(ast.Name, complaint.line) if each.id == name):
            yield complaint.module.edited(complaint.module.replace(use, name.title())).with_import(
                "typing", name.title()
            )
