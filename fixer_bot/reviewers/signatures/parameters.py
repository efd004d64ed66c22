"""Comparing two signatures: which calls stop working.

Each old parameter is paired with the new one of its name, or else with a new name in its place.

    (items, tax=0)  ->  (items, vat=0)          renamed: `tax=5` fails
    (items, tax=0)  ->  (items, unit, tax=0)    reordered, and `unit` is required
    (items, tax=0)  ->  (items, *, tax=0)       keyword-only: `total(items, 5)` fails
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fixer_bot.python.syntax import Function, defaults_of
from fixer_bot.reviewers.signatures.modules import Module

_MUTABLE = re.compile(r"\[.*\]|\{.*\}|[\w.]+\(.*\)")
_MARKER = re.compile(r"(?i)sentinel|deprecated|unset|missing|not_?(set|given|provided)|^object\(\)")


class Signature(NamedTuple):
    """Where it `is_bound`, the first parameter is `self` or `cls`."""

    args: ast.arguments
    is_bound: bool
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
    args = signature.args
    defaults = defaults_of(args)
    positional = [*args.posonlyargs, *args.args]
    if signature.is_bound:
        positional = positional[1:]
    places = {parameter: place for place, parameter in enumerate(positional)}
    found = {}
    for parameter in (*positional, *args.kwonlyargs):
        found[parameter.arg] = _Parameter(
            name=parameter.arg,
            place=places.get(parameter),
            by_name=_is_named(parameter, args),
            default=defaults.get(parameter),
            is_annotated=parameter.annotation is not None,
        )
    return found


def _is_named(parameter: ast.arg, args: ast.arguments) -> bool:
    return parameter in args.kwonlyargs or (parameter in args.args and not parameter.arg.startswith("_"))


def call_breaks(before: Signature, after: Signature, *, by_place: bool = False) -> Iterator[Break]:
    """Why a call that worked may now fail or mean something else. With `by_place`, no call uses names."""
    old, new = _parameters(before), _parameters(after)
    newcomers = {now.place: now for now in new.values() if now.name not in old and now.place is not None}
    unpaired = dict(new)
    moved = []
    for was in old.values():
        now = new.get(was.name)
        if now is None and was.place is not None:
            now = newcomers.get(was.place)
        if now is None:
            yield from _removal(was, after)
            continue
        del unpaired[now.name]
        if was.by_name and not by_place:
            yield from _naming_breaks(was, now, after)
        if was.place is not None and now.place is None:
            yield Break("keyword-only", was.name, is_sure=not after.args.vararg, place=was.place)
        elif was.place is not None and was.place != now.place:
            moved.append(was)
        yield from _default_breaks(was, now, before.module, after)
    # After a removal the rest close up, which says nothing new.
    if moved and (old.keys() <= new.keys() or newcomers):
        yield Break("reordered-parameters", moved[0].name, _order(old), _order(new), place=moved[0].place)
    yield from _additions(list(unpaired.values()), before.args, after.args)


def _removal(was: _Parameter, after: Signature) -> Iterator[Break]:
    if was.name.startswith("_") and was.default:
        return
    takes_its_place = was.place is None or after.args.vararg
    takes_its_name = not was.by_name or after.args.kwarg
    # Calls still run where `*args` and `**kwargs` take it in, but nothing checks them.
    is_absorbed = takes_its_place and takes_its_name
    yield Break("removed-parameter", was.name, is_sure=not is_absorbed or was.is_annotated, place=was.place)


def _naming_breaks(was: _Parameter, now: _Parameter, after: Signature) -> Iterator[Break]:
    if now.name != was.name:
        still_reads_it = after.args.kwarg and re.search(f"[\"']{was.name}[\"']", after.module.source)
        if not still_reads_it:
            yield Break("renamed-parameter", was.name, now=now.name)
    elif not now.by_name:
        yield Break("positional-only", was.name)


def _order(parameters: dict[str, _Parameter]) -> str:
    return ", ".join(name for name, parameter in parameters.items() if parameter.place is not None)


def _additions(added: list[_Parameter], before: ast.arguments, after: ast.arguments) -> Iterator[Break]:
    """New parameters, which may spell out what `*args` or `**kwargs` took all along."""
    for now in added:
        if now.default is None:
            was_open = before.vararg if now.place is not None else before.kwarg
            yield Break("required-parameter", now.name, is_sure=not was_open, place=now.place)
    if before.vararg and not after.vararg:
        yield Break("removed-parameter", f"*{before.vararg.arg}", is_sure=not added)
    if before.kwarg and not after.kwarg:
        yield Break("removed-parameter", f"**{before.kwarg.arg}", is_sure=not added)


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
    in_the_body = [_value(given, new) for given in _fallbacks(now.name, after, signature.body)]
    if _value(was.default, old) in in_the_body:
        return
    # A marker for "not given" tells that case apart; what happens in it is the body's affair.
    is_marker = _MARKER.search(_value(now.default, new) + after)
    # A function that the change writes to take another's place may do just the same.
    is_a_new_function = after not in old.names and any(
        isinstance(it, Function) for it in new.names.get(after, ())
    )
    replaces_a_function = is_a_new_function and isinstance(was.default, ast.Name | ast.Attribute | ast.Lambda)
    yield Break("changed-default", was.name, before, after, is_sure=not (is_marker or replaces_a_function))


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
