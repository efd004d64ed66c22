"""Comparing two signatures: which calls stop working."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fixer_bot.python.syntax import Function
from fixer_bot.reviewers.signatures.modules import Module

_MUTABLE = re.compile(r"\[.*\]|\{.*\}|[\w.]+\(.*\)")


class Signature(NamedTuple):
    """`bound` is 1 where the first parameter is `self`."""

    args: ast.arguments
    bound: int
    module: Module
    body: Sequence[ast.stmt] = ()


@dataclass(frozen=True)
class Break:
    """`part` is the parameter concerned, `place` its position. One that is not sure only warns."""

    rule: str
    part: str = ""
    was: str = ""
    now: str = ""
    is_sure: bool = True
    place: int | None = None


@dataclass(frozen=True)
class _Parameter:
    name: str
    place: int | None  # None: by keyword only
    by_name: bool
    default: ast.expr | None
    is_annotated: bool


def _parameters(signature: Signature) -> dict[str, _Parameter]:
    args, skip = signature.args, signature.bound
    positional = [*args.posonlyargs, *args.args]
    defaults: list[ast.expr | None] = [*[None] * (len(positional) - len(args.defaults)), *args.defaults]
    places = [*range(-skip, len(positional) - skip), *[None] * len(args.kwonlyargs)]
    found = (
        _Parameter(each.arg, place, _is_named(each, args), default, each.annotation is not None)
        for each, place, default in zip(
            [*positional, *args.kwonlyargs], places, defaults + args.kw_defaults, strict=True
        )
        if place != -1
    )
    return {each.name: each for each in found}


def _is_named(parameter: ast.arg, args: ast.arguments) -> bool:
    return parameter in args.kwonlyargs or (parameter in args.args and not parameter.arg.startswith("_"))


def call_breaks(before: Signature, after: Signature, *, by_place: bool = False) -> Iterator[Break]:
    """Why a call that worked may now fail or mean something else."""
    old, new = _parameters(before), _parameters(after)
    rest, keywords = after.args.vararg, after.args.kwarg
    added = {each.place: each for each in new.values() if each.name not in old and each.place is not None}
    paired, moved = set(), []
    for was in old.values():
        now = new.get(was.name) or (added.get(was.place) if was.place is not None else None)
        if now is None:
            is_absorbed = (was.place is None or rest) and (not was.by_name or keywords)
            if not (was.name.startswith("_") and was.default):
                # Calls still run where `*args` and `**kwargs` take its place, but nothing checks them.
                yield Break(
                    "removed-parameter",
                    was.name,
                    is_sure=not is_absorbed or was.is_annotated,
                    place=was.place,
                )
            continue
        paired.add(now.name)
        if now.name != was.name and was.by_name and not by_place:
            if not (keywords and f"'{was.name}'" in after.module.source.replace('"', "'")):
                yield Break("renamed-parameter", was.name, now=now.name)
        elif was.by_name and not now.by_name and not by_place:
            yield Break("positional-only", was.name)
        if was.place is not None and now.place is None:
            yield Break("keyword-only", was.name, is_sure=not rest, place=was.place)
        elif was.place is not None and was.place != now.place:
            moved.append(was.name)
        yield from _default_breaks(was, now, before.module, after)
    # After a removal the rest close up, which says nothing new.
    if moved and (old.keys() <= new.keys() or added):
        order = [
            ", ".join(name for name, each in side.items() if each.place is not None) for side in (old, new)
        ]
        yield Break("reordered-parameters", moved[0], order[0], order[1], place=old[moved[0]].place)
    for now in new.values():
        if now.name not in paired and now.default is None:
            # What `*args` or `**kwargs` passed on may have been required all along.
            was_open = before.args.vararg if now.place is not None else before.args.kwarg
            yield Break("required-parameter", now.name, is_sure=not was_open, place=now.place)
    for stars, had, has in (("*", before.args.vararg, rest), ("**", before.args.kwarg, keywords)):
        if had and not has:
            is_spelt_out = bool(new.keys() - paired)
            yield Break("removed-parameter", stars + had.arg, is_sure=not is_spelt_out)


def _default_breaks(was: _Parameter, now: _Parameter, old: Module, signature: Signature) -> Iterator[Break]:
    new = signature.module
    if was.default is None:
        return
    if now.default is None:
        yield Break("required-parameter", now.name, place=now.place)
        return
    before, after = ast.unparse(was.default), ast.unparse(now.default)
    if before == after or _value(was.default, old) == _value(now.default, new):
        return
    # Python makes a default once, so to make it in the body instead mends a bug and breaks no call.
    if after in ("None", "()") and _MUTABLE.fullmatch(before):
        return
    if _value(was.default, old) in (
        _value(given, new) for given in _fallbacks(now.name, after, signature.body)
    ):
        return
    # A marker for "not given" tells that case apart; what happens in it is the body's affair.
    is_marker = re.search(
        r"(?i)sentinel|deprecated|unset|missing|not_?(set|given|provided)|^object\(\)",
        _value(now.default, new) + after,
    )
    yield Break("changed-default", was.name, before, after, is_sure=not is_marker)


def _fallbacks(name: str, marker: str, body: Sequence[ast.stmt]) -> Iterator[ast.expr]:
    """What the body takes where the parameter is `marker`: the 5 of `5 if size is None else size`."""
    for node in (inner for statement in body for inner in ast.walk(statement)):
        if not isinstance(node, ast.If | ast.IfExp):
            continue
        test = ast.unparse(node.test)
        if test in (f"{name} is {marker}", f"{name} == {marker}"):
            branch = node.body
        elif test in (f"{name} is not {marker}", f"{name} != {marker}"):
            branch = node.orelse
        else:
            continue
        if isinstance(branch, ast.expr):
            yield branch
        else:
            yield from (step.value for step in branch if isinstance(step, ast.Assign))


def _value(node: ast.expr, module: Module) -> str:
    """A default as source, with a named constant replaced by its value."""
    found = module.evaluate(node)
    value = getattr(found.node, "value", None) if found else None
    shown = ast.unparse(value if isinstance(value, ast.expr) else node)
    if found and isinstance(found.node, Function | ast.ClassDef):
        return found.node.name
    return {"list()": "[]", "dict()": "{}", "tuple()": "()"}.get(shown, shown)
