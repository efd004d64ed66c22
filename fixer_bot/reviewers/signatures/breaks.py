"""The ways in which one definition fails to stand in for another."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fixer_bot.python.syntax import Function, lines_of
from fixer_bot.reviewers.signatures.annotations import annotation_breaks, retyped
from fixer_bot.reviewers.signatures.classes import Class, Member, decorators, is_called
from fixer_bot.reviewers.signatures.modules import Definition, Module
from fixer_bot.reviewers.signatures.parameters import Break, Signature, call_breaks

# Python passes the arguments of other special methods by place.
_CALLED_BY_NAME = ("__init__", "__new__", "__call__")
_ON_THE_CLASS = {"classmethod", "staticmethod"}


@dataclass(frozen=True)
class Located:
    """A break of `subject`, such as `Cart.add`, and the definition that it is to be shown at."""

    subject: str
    what: Break
    module: Module
    line: int | None


def is_private(name: str) -> bool:
    return name.startswith("_") and not (name.startswith("__") and name.endswith("__"))


def breaks(name: str, old: Definition, new: Definition) -> Iterator[Located]:
    if isinstance(old.node, ast.ClassDef) and isinstance(new.node, ast.ClassDef):
        yield from _class_breaks(name, Class(old), Class(new))
        return
    found = list(annotation_breaks(old.node, new.node, old.module, new.module))
    if isinstance(old.node, Function) and isinstance(new.node, Function):
        found += _function_breaks(old.node, new.node, old.module, new.module, bound=False)
    elif isinstance(old.node, Function | ast.ClassDef) and isinstance(
        getattr(new.node, "value", None), ast.Constant
    ):
        found.append(Break("changed-kind", was="callable", now="a constant"))
    yield from (Located(name, each, new.module, new.node.lineno) for each in found)


def _function_breaks(
    old: Function, new: Function, was: Module, now: Module, *, bound: bool
) -> Iterator[Break]:
    if type(old) is not type(new):
        yield Break("changed-async", was=_asynchrony(old), now=_asynchrony(new))
    yield from retyped(old, new, was, now)
    before = Signature(old.args, bound and "staticmethod" not in decorators(old), was)
    after = Signature(new.args, bound and "staticmethod" not in decorators(new), now, new.body)
    by_place = new.name.startswith("__") and new.name not in _CALLED_BY_NAME
    for what in call_breaks(before, after, by_place=by_place):
        if not _is_shimmed(what, new):
            yield replace(what, is_sure=False) if _is_passed_on(what, old, new) else what


def _asynchrony(function: Function) -> str:
    return "async" if isinstance(function, ast.AsyncFunctionDef) else "not async"


def _is_shimmed(what: Break, new: Function) -> bool:
    """A decorator that names the old parameter is there to keep it working."""
    shims = " ".join(map(ast.unparse, new.decorator_list))
    if what.rule == "keyword-only":
        return "deprecat" in shims
    return what.rule.endswith("-parameter") and (f"'{what.part}'" in shims or f"{what.part}=" in shims)


def _is_passed_on(what: Break, old: Function, new: Function) -> bool:
    """An untyped option that `**kwargs` now carries breaks only the rare call that gave it by position."""
    options = old.args.args[len(old.args.args) - len(old.args.defaults) :]
    used = {each.id for statement in new.body for each in ast.walk(statement) if isinstance(each, ast.Name)}
    is_option = any(each.arg == what.part and each.annotation is None for each in options)
    return what.rule == "removed-parameter" and is_option and getattr(new.args.kwarg, "arg", "") in used


def _class_breaks(name: str, old: Class, new: Class) -> Iterator[Located]:
    old_bases = [base.name for base in old.lineage[1:]]
    new_bases = [base.name for base in new.lineage[1:]]
    # What a base class loses is reported at that class, unless nobody can name it.
    answers_for_bases = old_bases != new_bases or any(map(is_private, old_bases))
    of_constructor = []
    if answers_for_bases or _makes_own_constructor(old) or _makes_own_constructor(new):
        of_constructor = list(_constructor_breaks(name, old, new))
    yield from of_constructor

    lost_fields = {located.what.part for located in of_constructor}
    names = old.own_names()
    if answers_for_bases:
        names += old.all_names()
    for member in dict.fromkeys(names):
        was = old.member(member)
        if was and not is_private(member):
            for located in _member_breaks(f"{name}.{member}", was, new):
                if located.what.rule != "removed-name" or member not in lost_fields:
                    yield located


def _constructor_breaks(name: str, old: Class, new: Class) -> Iterator[Located]:
    old_arguments, new_arguments = old.constructor(), new.constructor()
    if old_arguments is None or new_arguments is None:
        return
    written = new.member("__init__") or new.member("__new__")  # else it is made from fields
    module = written.owner.module if written else new.definition.module
    node = written.node if written else new.definition.node
    body = node.body if isinstance(node, Function) else ()
    before = Signature(old_arguments, True, old.definition.module)
    after = Signature(new_arguments, True, new.definition.module, body)
    for what in call_breaks(before, after):
        is_inherited_default = (
            what.rule == "changed-default" and written and "__init__" not in old.own_names()
        )
        if not is_inherited_default:
            yield Located(name, what, module, node.lineno)


def _makes_own_constructor(cls: Class) -> bool:
    own = cls.definition.members
    return (
        "__init__" in own
        or "__new__" in own
        or any(isinstance(nodes[-1], ast.AnnAssign) for nodes in own.values())
    )


def _member_breaks(subject: str, was: Member, new: Class) -> Iterator[Located]:
    name = subject.rpartition(".")[2]
    now = new.member(name)
    if now is None:
        if removal := _removal(name, was, new):
            yield Located(subject, removal, new.definition.module, new.definition.node.lineno)
        return
    old_node, old_module = was.node, was.owner.module
    new_node, new_module = now.node, now.owner.module
    if list(map(old_module.text, was.nodes)) == list(map(new_module.text, now.nodes)):
        return
    if isinstance(old_node, ast.ClassDef) and isinstance(new_node, ast.ClassDef):
        inner = Definition(old_module, name, old_node), Definition(new_module, name, new_node)
        yield from breaks(subject, *inner)
        return
    is_override_gone = was.owner.name != now.owner.name and was.owner.name == new.definition.name
    found = [] if is_override_gone else list(annotation_breaks(old_node, new_node, old_module, new_module))
    found += _kind_breaks(was, now)
    if isinstance(old_node, Function) and isinstance(new_node, Function):
        if name in ("__init__", "__new__"):  # how they are called is compared as the class's constructor
            found += retyped(old_node, new_node, old_module, new_module)
        elif is_called(old_node) and is_called(new_node):
            found += _function_breaks(old_node, new_node, old_module, new_module, bound=True)
    for what in found:
        is_sure = what.is_sure and not is_override_gone
        yield Located(subject, replace(what, is_sure=is_sure), new_module, new_node.lineno)


def _kind_breaks(was: Member, now: Member) -> Iterator[Break]:
    old, new = was.node, now.node
    if not isinstance(new, Function):
        return  # it may have been given any callable or descriptor
    was_on_class = _ON_THE_CLASS.intersection(decorators(old))
    if is_called(old) != is_called(new) and (isinstance(old, Function) or was.on_instance):
        yield Break("changed-kind", was=_how_used(old), now=_how_used(new))
    elif was_on_class and _ON_THE_CLASS.isdisjoint(decorators(new)) and new.name != "__new__":
        yield Break("changed-kind", was=f"a {was_on_class.pop()}", now="an instance method")
    elif now.is_read_only and not was.is_read_only:
        had_setter = any("setter" in decorators(node) for node in was.nodes)
        yield Break("changed-kind", was="writable", now="read-only", is_sure=had_setter)


def _how_used(member: ast.stmt) -> str:
    return "a method" if is_called(member) else "an attribute"


def _removal(name: str, was: Member, new: Class) -> Break | None:
    is_setting = name.startswith("__") and not isinstance(was.node, Function)  # such as __slots__
    overrides = any(
        isinstance(each, ast.Attribute) and each.attr == name and "super(" in ast.unparse(each.value)
        for each in ast.walk(was.node)
    )
    if is_setting or new.inherits_from_outside(name) or name == "__post_init__":
        return None
    if new.is_open and (overrides or "override" in decorators(was.node)):
        return None
    # Of what methods assign, only what the constructor sets can be relied on.
    constructors = [lines_of(node) for node in was.owner.members.get("__init__", [])]
    is_set_at_once = any(node.lineno in lines for lines in constructors for node in was.nodes)
    is_state = was.on_instance and not is_set_at_once
    only_raises = isinstance(was.node, Function) and [type(each) for each in was.node.body] == [ast.Raise]
    return Break("removed-name", is_sure=not (new.is_open or is_state or only_raises))
