"""What an edit to one module affects directly."""

import ast
import re
from dataclasses import dataclass, field

from fixer_bot.python.syntax import Function, defaults_of
from fixer_bot.repo.change import FileChange
from fixer_bot.reviewers.types.affected import EVERYTHING
from fixer_bot.reviewers.types.interface import UNNAMED, Part, changed_names, interface

PLAIN_DECORATORS = {"property", "staticmethod", "classmethod", "cached_property"}


@dataclass
class Edited:
    names: set[str] = field(default_factory=set)  # at the top level
    members: set[str] = field(default_factory=set)
    extended: set[str] = field(default_factory=set)  # classes with members that only those who name them see
    # Classes in which only ordinary members changed, and functions that gained an optional parameter.
    # Code that names no such member can break only by a protocol or by what is inferred.
    altered: set[str] = field(default_factory=set)


def edited_in(file: FileChange, *, checks_untyped_code: bool) -> Edited:
    is_edit = file.old is not None and file.new is not None and file.path == file.old_path
    old = interface(file.old_text) if is_edit else None
    new = interface(file.new_text) if is_edit else None
    if old is None or new is None:
        return Edited({EVERYTHING})
    edited = Edited()
    for name in changed_names(old, new):
        before, after = old.get(name, Part()), new.get(name, Part())
        owner, dot, member = name.partition(".")
        if before.declared == after.declared and (name == UNNAMED or not checks_untyped_code):
            continue
        if name in (UNNAMED, "__getattr__"):
            edited.names.add(EVERYTHING)
        elif name == "__all__":
            edited.names |= _exports_changed(before, after)
        elif not dot and _gains_an_option(before, after):
            edited.altered.add(name)
        elif not dot or owner not in old or owner not in new:
            edited.names.add(owner)
        elif _only_extends(member, before, after) and not _is_protocol(new[owner]):
            edited.members.add(member)
            edited.extended.add(owner)
        elif _is_ordinary(member, [*before.nodes, *after.nodes], new[owner]):
            edited.members.add(member)
            edited.altered.add(owner)
        else:
            edited.names.add(owner)
            edited.members.add(member)
    edited.members -= {name for name in edited.members if not name or name.startswith("__")}
    return edited


def _exports_changed(before: Part, after: Part) -> set[str]:
    if not before.declared or not after.declared:
        return {EVERYTHING}
    was, now = (set(re.findall(r"\w+", " ".join(part.declared))) for part in (before, after))
    return was ^ now


def _is_protocol(owner: Part) -> bool:
    return any("Protocol" in piece for piece in owner.declared)


def _only_extends(member: str, before: Part, after: Part) -> bool:
    """Whether a class can do all that it could: it gains a method, an attribute or an optional parameter."""
    if not member or member.startswith("__") or not after.nodes:
        return False
    if not before.nodes:
        return all(map(_is_plain_member, after.nodes))
    return _gains_an_option(before, after)


def _gains_an_option(before: Part, after: Part) -> bool:
    match before.nodes, after.nodes:
        case [ast.FunctionDef() as old], [ast.FunctionDef() as new]:
            # The parameters come first in a function's part.
            return before.declared[1:] == after.declared[1:] and _takes_more(old.args, new.args)
    return False


def _is_ordinary(member: str, nodes: list[ast.AST], owner: Part) -> bool:
    if not member or member.startswith("__"):
        return False
    match owner.nodes:
        case [ast.ClassDef(bases=[], keywords=[], decorator_list=[])]:  # which makes no field of a variable
            return True
        case [ast.ClassDef(decorator_list=[])] if all(isinstance(node, ast.Assign) for node in nodes):
            return not _is_protocol(owner)
    return not _is_protocol(owner) and all(map(_is_plain_member, nodes))


def _is_plain_member(node: ast.AST) -> bool:
    """A variable in a class's body is not: it may be a field, or a member of an enum."""
    if isinstance(node, Function):
        return {ast.unparse(decorator) for decorator in node.decorator_list} <= PLAIN_DECORATORS
    return any(
        isinstance(piece, ast.Attribute) and isinstance(piece.ctx, ast.Store) for piece in ast.walk(node)
    )


def _takes_more(old: ast.arguments, new: ast.arguments) -> bool:
    was, now = _parameters(old), _parameters(new)
    added = [parameter for parameter in now if parameter not in was]
    keeps_all = set(was) <= set(now)
    positions = len(old.posonlyargs + old.args)
    keeps_order = was[:positions] == now[:positions]
    shifts_the_rest = old.vararg is not None and len(new.args) != len(old.args)
    return keeps_all and keeps_order and not shifts_the_rest and all(optional for _, _, optional in added)


def _parameters(arguments: ast.arguments) -> list[tuple[str, str, bool]]:
    """Each parameter's kind, its name with its annotation, and whether it may be left out."""
    defaults = defaults_of(arguments)
    kinds = {
        "by position": arguments.posonlyargs,
        "either way": arguments.args,
        "by keyword": arguments.kwonlyargs,
        "*": [arguments.vararg] if arguments.vararg else [],
        "**": [arguments.kwarg] if arguments.kwarg else [],
    }
    return [
        (kind, ast.unparse(parameter), parameter in defaults)
        for kind, parameters in kinds.items()
        for parameter in parameters
    ]
