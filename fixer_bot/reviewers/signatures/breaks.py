"""The ways in which one definition fails to stand in for another."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fixer_bot.python.syntax import Function
from fixer_bot.reviewers.signatures.annotations import annotation_breaks, retyped
from fixer_bot.reviewers.signatures.classes import Class, Member, decorators, is_called
from fixer_bot.reviewers.signatures.modules import Definition, Module
from fixer_bot.reviewers.signatures.parameters import Break, Signature, call_breaks

# Python passes the arguments of other special methods by place.
_CALLED_BY_NAME = ("__init__", "__new__", "__call__")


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
        kinds = ["async" if isinstance(each, ast.AsyncFunctionDef) else "not async" for each in (old, new)]
        yield Break("changed-async", was=kinds[0], now=kinds[1])
    yield from retyped(old, new, was, now)
    skip = [int(bound and "staticmethod" not in decorators(each)) for each in (old, new)]
    by_place = new.name.startswith("__") and new.name not in _CALLED_BY_NAME
    # A decorator that names the old parameter is there to keep it working.
    shims = " ".join(map(ast.unparse, new.decorator_list))
    before, after = Signature(old.args, skip[0], was), Signature(new.args, skip[1], now, new.body)
    for each in call_breaks(before, after, by_place=by_place):
        is_shimmed = each.rule.endswith("-parameter") and any(
            form in shims for form in (f"'{each.part}'", f"{each.part}=")
        )
        if not is_shimmed and not (each.rule == "keyword-only" and "deprecat" in shims):
            yield replace(each, is_sure=False) if _is_passed_on(each, old, new) else each


def _is_passed_on(what: Break, old: Function, new: Function) -> bool:
    """An untyped option that `**kwargs` now carries breaks only the rare call that gave it by position."""
    options = old.args.args[len(old.args.args) - len(old.args.defaults) :]
    used = {each.id for statement in new.body for each in ast.walk(statement) if isinstance(each, ast.Name)}
    is_option = any(each.arg == what.part and each.annotation is None for each in options)
    return what.rule == "removed-parameter" and is_option and getattr(new.args.kwarg, "arg", "") in used


def _class_breaks(name: str, old: Class, new: Class) -> Iterator[Located]:
    here = new.definition
    inherits_alike = [each.name for each in old.lineage[1:]] == [each.name for each in new.lineage[1:]]
    # What a base class loses is reported at that class, unless nobody can name it.
    is_hidden = any(is_private(each.name) for each in old.lineage[1:])
    names = old.own_names() + (old.all_names() if is_hidden or not inherits_alike else [])
    before, after = old.constructor(), new.constructor()
    shows_own = not inherits_alike or is_hidden or _makes_own_constructor(old) or _makes_own_constructor(new)
    reported = set()
    if before and after and shows_own:
        built = new.member("__init__") or new.member("__new__")
        where, line = (built.owner.module, built.node.lineno) if built else (here.module, here.node.lineno)
        body = built.node.body if built and isinstance(built.node, Function) else ()
        for each in call_breaks(
            Signature(before, 1, old.definition.module), Signature(after, 1, here.module, body)
        ):
            if each.rule != "changed-default" or "__init__" in old.own_names() or not built:
                reported.add(each.part)
                yield Located(name, each, where, line)
    for member in dict.fromkeys(names):
        was = old.member(member)
        if was and not is_private(member):
            for located in _member_breaks(f"{name}.{member}", was, new):
                if located.what.rule != "removed-name" or member not in reported:
                    yield located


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
    old_node, new_node, modules = was.node, now.node, (was.owner.module, now.owner.module)
    if [*map(modules[0].text, was.nodes)] == [*map(modules[1].text, now.nodes)]:
        return
    if isinstance(old_node, ast.ClassDef) and isinstance(new_node, ast.ClassDef):
        yield from breaks(
            subject, Definition(modules[0], name, old_node), Definition(modules[1], name, new_node)
        )
        return
    is_override_gone = was.owner.name != now.owner.name and was.owner.name == new.definition.name
    found = [] if is_override_gone else list(annotation_breaks(old_node, new_node, *modules))
    found += _kind_breaks(was, now)
    if isinstance(old_node, Function) and isinstance(new_node, Function):
        if name in ("__init__", "__new__"):  # how they are called is compared as the class's constructor
            found += retyped(old_node, new_node, *modules)
        elif is_called(old_node) and is_called(new_node):
            found += _function_breaks(old_node, new_node, *modules, bound=True)
    for each in found:
        yield Located(
            subject, replace(each, is_sure=each.is_sure and not is_override_gone), modules[1], new_node.lineno
        )


def _kind_breaks(was: Member, now: Member) -> Iterator[Break]:
    old, new = was.node, now.node
    on_class = [{"classmethod", "staticmethod"} & set(decorators(each)) for each in (old, new)]
    if not isinstance(new, Function):
        return  # it may have been given any callable or descriptor
    if is_called(old) != is_called(new) and (isinstance(old, Function) or was.on_instance):
        kinds = ["a method" if is_called(each) else "an attribute" for each in (old, new)]
        yield Break("changed-kind", was=kinds[0], now=kinds[1])
    elif on_class[0] and not on_class[1] and new.name != "__new__":
        yield Break("changed-kind", was=f"a {on_class[0].pop()}", now="an instance method")
    elif now.is_read_only and not was.is_read_only:
        had_setter = any("setter" in decorators(each) for each in was.nodes)
        yield Break("changed-kind", was="writable", now="read-only", is_sure=had_setter)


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
    constructor = was.owner.members.get("__init__", [])
    is_state = was.on_instance and not any(
        node in ast.walk(each) for each in constructor for node in was.nodes
    )
    return Break("removed-name", is_sure=not new.is_open and not is_state)
