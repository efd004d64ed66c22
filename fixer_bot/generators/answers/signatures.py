"""Gives a public function back its old signature, and keeps the change to its body."""

import ast
import re
from collections.abc import Iterator, Sequence

from fixer_bot import text
from fixer_bot.python import syntax
from fixer_bot.python.source import Source, Splice
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding


def restored(change: Change, findings: Sequence[Finding]) -> Tree:
    """The candidate, with each function that the findings name callable as before, where that is safe."""
    files = {}
    for file in change.files:
        said = " ".join(each.message for each in findings if each.path in (file.path, file.old_path))
        if not said or file.new is None:
            continue
        old, new = Source.read(file.path, file.old_text), Source.read(file.path, file.new_text)
        now = dict(syntax.functions(new.tree))
        edits: list[Splice] = []
        for name, was in dict(syntax.functions(old.tree)).items():
            if not re.search(rf"`([\w.]+\.)?{re.escape(name.removesuffix('.__init__'))}(\.__init__)?`", said):
                continue
            edits += _header(old, was, new, now[name], change) if name in now else _revived(old, name, new)
        if edits:
            files[file.path] = text.encode_like(new.edited(*set(edits)).text, file.new)
    return change.candidate.edited(files)


def _revived(old: Source, name: str, new: Source) -> Iterator[Splice]:
    """A renamed function answers to its old name too; a deleted one goes back beside its neighbours."""
    before, (owner, _, short) = dict(syntax.functions(old.tree)), name.rpartition(".")
    was = before[name]
    siblings = {each: node for each, node in syntax.functions(new.tree) if each.rpartition(".")[0] == owner}
    successors = [
        node for each, node in siblings.items() if each not in before and _names(node) == _names(was)
    ]
    earlier = [node for each, node in siblings.items() if each in before and before[each].lineno < was.lineno]
    code = "".join(old.lines[number - 1] for number in syntax.lines_of(was))
    gap = "\n" if owner else "\n\n"
    if len(successors) == 1:
        earlier, code = successors, f"{new.margin(successors[0])}{short} = {successors[0].name}\n"
    if earlier:
        end = new.line_start(syntax.lines_of(earlier[-1]).stop)
        ending = "" if new.text[:end].endswith("\n") else "\n"
        yield Splice(end, end, ending + gap + code)
    elif siblings:
        start = new.line_start(syntax.lines_of(next(iter(siblings.values()))).start)
        yield Splice(start, start, code + gap)


def _parameters(function: syntax.Function) -> list[ast.arg]:
    found = [node for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]
    return sorted(found, key=lambda each: (each.lineno, each.col_offset))


def _names(function: syntax.Function) -> list[str]:
    return [each.arg for each in _parameters(function)]


def _header(
    old: Source, was: syntax.Function, new: Source, now: syntax.Function, change: Change
) -> list[Splice]:
    before, after = _names(was), _names(now)
    renamed = {b: a for a, b in zip(before, after, strict=False) if a not in after and b not in before}
    renamed = renamed if len(before) <= len(after) else {}
    uses = [node for part in now.body for node in ast.walk(part) if isinstance(node, ast.Name)]
    used = {use.id for use in uses}
    added = [each for each in _parameters(now) if each.arg not in before and each.arg not in renamed]
    kept = [renamed.get(name, name) for name in after][: len(before)]
    if type(was) is not type(now) or used & (set(before) - set(after)):
        return []
    # Calls that the change has adapted would break, or worse, pass their arguments in the wrong order.
    if _is_called_anew(now, change, "|".join(renamed) if kept == before else None):
        return []
    extra = [_optional(new, now, each) for each in added]
    if None in extra or (extra and (was.args.vararg or was.args.kwarg)):
        return []
    opening, closing, colon = old.header(was)
    listed = old.text[opening + 1 : closing]
    if extra:
        listed = ", ".join(filter(None, [listed.strip().rstrip(","), *extra]))
    start, new_closing, end = new.header(now)
    returns = old.text[closing + 1 : colon] or new.text[new_closing + 1 : end]
    renames = [new.replace(use, renamed[use.id]) for use in uses if use.id in renamed]
    return [Splice(start, end, f"({listed}){returns}"), *renames]


def _is_called_anew(function: syntax.Function, change: Change, keywords: str | None) -> bool:
    """Whether an added line calls it at all, or, where only some `keywords` went, with one of those."""
    arguments = "" if keywords is None else rf".*\b({keywords or '$^'})="
    call = re.compile(rf"(?<!def )\b{function.name}\({arguments}")
    return any(call.search(line) for file in change.files for hunk in file.hunks for line in hunk.added)


def _optional(module: Source, function: syntax.Function, parameter: ast.arg) -> str | None:
    """A new parameter with a default: its own, else one that switches off what it adds, if any does."""
    annotation = module.code(parameter.annotation) if parameter.annotation else ""
    if given := syntax.defaults_of(function.args).get(parameter):
        default = module.code(given)
    else:
        uses = [
            node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == parameter.arg
        ]
        neutral = {_neutral(module, use) for use in uses} - {""}
        if len(neutral) > 1 or "?" in neutral:
            return None
        default = "".join(neutral) or "None"
        default = "False" if default == "None" and annotation == "bool" else default
        if default == "None" and annotation and "None" not in annotation:
            annotation += " | None"
    return f"{parameter.arg}: {annotation} = {default}" if annotation else f"{parameter.arg}={default}"


def _neutral(module: Source, use: ast.Name) -> str:
    """The value for which this use changes nothing; empty where any will do, and `?` where none will."""
    for block in module.ancestors(use):
        if isinstance(block, ast.If | ast.IfExp) and module.code(block.test) in (
            use.id,
            f"{use.id} is not None",
        ):
            return "None" if use in ast.walk(block.test) else ""
    parent = module.parents[use]
    if isinstance(parent, ast.BinOp) and use is parent.right:
        return {ast.Add: "0", ast.Sub: "0", ast.Mult: "1"}.get(type(parent.op), "?")
    return "?"
