"""Comparing two definitions' annotations: which ones say less than they did."""

import ast
from collections import Counter
from collections.abc import Iterator

from fixer_bot.python.names import last_name
from fixer_bot.python.syntax import Function, defaults_of, functions, parse
from fixer_bot.reviewers.signatures.modules import Module, imported_name
from fixer_bot.reviewers.signatures.parameters import Break

_ALIAS_DEPTH = 4
_VAGUE = ("Any", "object")
_GENERIC = (
    "list",
    "dict",
    "set",
    "frozenset",
    "tuple",
    "type",
    "callable",
    "iterable",
    "sequence",
    "mapping",
)
# Built-in types in families. A value of one family can never stand in for a value of another.
_FAMILIES = {
    **dict.fromkeys(("bool", "int", "float", "complex"), "number"),
    **dict.fromkeys(("bytes", "bytearray"), "bytes"),
    **dict.fromkeys(("set", "frozenset"), "set"),
    **{name: name for name in ("str", "list", "tuple", "dict")},
}


def annotation_breaks(old: ast.stmt, new: ast.stmt, was: Module, now: Module) -> Iterator[Break]:
    if isinstance(old, Function) != isinstance(new, Function) or _has_overloads(new, now):
        return
    if _is_enum_member(new, now):  # type checkers refuse an annotation on one
        return
    before, after = _annotations(old), _annotations(new)
    for part, annotation in before.items():
        if annotation is None or part not in after:
            continue
        had = _words(annotation, was)
        if (current := after[part]) is None:
            has_comment = any("# type: (" in line for line in now.lines[new.lineno - 1 : new.lineno + 1])
            if list(had) not in (["Any"], ["Final"]) and not has_comment:
                yield Break("dropped-annotation", part, ast.unparse(annotation))
            continue
        has = _words(current, now)
        # A bare `Box` has always meant `Box[Any]`.
        is_spelt_out = has >= had and _alternatives(annotation, was) == _alternatives(current, now)
        if _says_less(had, has, part) and not is_spelt_out:
            yield Break("widened-annotation", part, ast.unparse(annotation), ast.unparse(current))
        elif part == "return" and has > had and "None" in has - had:
            yield Break("optional-return", part, ast.unparse(annotation), ast.unparse(current), is_sure=False)


def _has_overloads(definition: ast.stmt, module: Module) -> bool:
    """Then callers go by those, and the function's own annotations are its own affair."""
    if not isinstance(definition, Function) or module.syntax is None or "overload" not in module.source:
        return False
    defined = list(functions(module.syntax))
    own_name = next((name for name, function in defined if function is definition), None)
    namesakes = (function for name, function in defined if name == own_name and function is not definition)
    return any("overload" in map(last_name, function.decorator_list) for function in namesakes)


def _is_enum_member(definition: ast.stmt, module: Module) -> bool:
    if not isinstance(definition, ast.Assign) or module.syntax is None:
        return False
    classes = (node for node in ast.walk(module.syntax) if isinstance(node, ast.ClassDef))
    bases = (base for owner in classes if definition in owner.body for base in owner.bases)
    return any(last_name(base).endswith(("Enum", "Flag")) for base in bases)


def retyped(old: Function, new: Function, was: Module, now: Module) -> Iterator[Break]:
    """Types swapped for unrelated ones, and parameters that no longer take all that they did."""
    before, after = _annotations(old), _annotations(new)
    for part, annotation in before.items():
        if annotation is None or (current := after.get(part)) is None:
            continue
        had, has = _alternatives(annotation, was), _alternatives(current, now)
        said = (part, ast.unparse(annotation), ast.unparse(current))
        if _are_unrelated(had - {"None"}, has - {"None"}):
            # With the body unchanged, a wrong annotation was only put right.
            is_rewritten = [*map(ast.dump, old.body)] != [*map(ast.dump, new.body)]
            yield Break("changed-type", *said, is_sure=is_rewritten)
        elif part != "return" and _is_narrowed(had, has | {"None"} if _defaults_to_none(new, part) else has):
            # The loss of a default is a break of its own, which the issue may ask for.
            is_sure = _defaults_to_none(new, part) or not _defaults_to_none(old, part)
            yield Break("narrowed-annotation", *said, is_sure=is_sure)


def _alternatives(node: ast.AST, module: Module, depth: int = 0) -> set[str]:
    """The members of a union, without their item types. A built-in type gives its family."""
    match node:
        case ast.Constant(str(source)) if (quoted := parse(source.strip())) and quoted.body:
            return _alternatives(getattr(quoted.body[0], "value", quoted), module, depth)
        case ast.BinOp(left, _, right):
            return _alternatives(left, module, depth) | _alternatives(right, module, depth)
        case ast.Subscript(named, inside):
            items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            wrapped = {"Optional": [*items, ast.Constant(None)], "Union": items, "Annotated": items[:1]}
            members = wrapped.get(last_name(named), [named])
            return {name for member in members for name in _alternatives(member, module, depth)}
        case ast.Name(name) | ast.Attribute(_, name):
            if alias := _aliased(node, module, depth):
                return _alternatives(*alias, depth + 1)
            return {_FAMILIES.get(_plain(name), name)}
    return {ast.unparse(node)}


def _are_unrelated(had: set[str], has: set[str]) -> bool:
    return bool(had and has) and had | has <= {*_FAMILIES.values()} and had.isdisjoint(has)


def _is_narrowed(had: set[str], has: set[str]) -> bool:
    """Only where what is left can't include what was lost, as a base class or a protocol might."""
    known = {"None", *_FAMILIES.values()}
    if "None" in had - has:
        return has <= had | known and has.isdisjoint(_VAGUE)
    return has <= known and bool((had - has) & known)


def _defaults_to_none(function: Function, name: str) -> bool:
    """`limit: int = None` still takes None."""
    defaults = defaults_of(function.args).items()
    return any(each.arg == name and ast.unparse(default) == "None" for each, default in defaults)


def _aliased(node: ast.expr, module: Module, depth: int) -> tuple[ast.expr, Module] | None:
    """The type that a name stands for, and the module that says so."""
    found = module.evaluate(node) if depth < _ALIAS_DEPTH else None
    value = getattr(found.node, "value", None) if found else None
    is_type = isinstance(value, ast.Name | ast.Attribute | ast.Subscript | ast.BinOp)
    return (value, found.module) if found and value and is_type else None


def _plain(name: str) -> str:
    """`list` for `List`."""
    return name.lower() if name.lower() in _GENERIC else name


def _annotations(node: ast.stmt) -> dict[str, ast.expr | None]:
    if isinstance(node, Function):
        parameters = (each for each in ast.walk(node.args) if isinstance(each, ast.arg))
        named = {each.arg: each.annotation for each in parameters if each.arg not in ("self", "cls")}
        return named | {"return": node.returns}
    return (
        {"value": getattr(node, "annotation", None)} if isinstance(node, ast.Assign | ast.AnnAssign) else {}
    )


def _words(node: ast.AST, module: Module, depth: int = 0) -> Counter[str]:
    """The types that an annotation names, however they are spelt: quoted, aliased, `List` or `list`."""
    match node:
        case ast.Constant(str(source)) if quoted := parse(source.strip()):
            return _words(quoted, module, depth)
        case ast.Constant(None):
            return Counter(["None"])
        case ast.Subscript(named, ast.Tuple([inside, *_])) if ast.unparse(named).endswith("Annotated"):
            return _words(inside, module, depth)
        case ast.Subscript(named) if ast.unparse(named).endswith("Literal"):
            return Counter(["Literal"])
        case ast.Name(name) | ast.Attribute(_, name):
            if alias := _aliased(node, module, depth):
                return _words(*alias, depth + 1)
            if (found := module.evaluate(node)) and isinstance(found.node, ast.ImportFrom):
                name = imported_name(found.node, found.name)
            plain = {"Optional": "None", "Union": ""}.get(name, _plain(name))
            return Counter([plain] if plain else [])
    return sum((_words(child, module, depth) for child in ast.iter_child_nodes(node)), Counter())


def _says_less(had: Counter[str], has: Counter[str], part: str) -> bool:
    """`int` to `Any`, `list[int]` to `list[Any]` or `list`; not a bare `dict` to `dict[str, Any]`."""
    lost, gained = had - has, has - had
    was_vague = any(word in had for word in _VAGUE)
    if gained["Any"]:
        return bool(lost) or not (was_vague or any(word in has for word in _GENERIC))
    if gained["object"]:
        # `__eq__(self, other: object)` is the right way to write it.
        return bool(lost) and not lost["Any"] and part != "other"
    containers = has.keys() & _GENERIC
    is_bare = bool(containers) and has.keys() <= {*containers, "None"}
    lost_items = bool(lost.keys() - {"Any", "None"}) and had.keys() & _GENERIC <= containers
    return is_bare and lost_items and not gained
