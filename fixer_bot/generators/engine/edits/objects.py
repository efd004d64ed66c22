"""A part of an object that the code forgot, and calls that go to the wrong class."""

import ast
from collections.abc import Iterator

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.edits.kinds import kind, shared
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.names import last_name
from fixer_bot.python.source import assigned, names_in, opens, parameters

_OF_A_FUNCTION = (
    "__kwdefaults__",
    "__defaults__",
    "__annotations__",
    "__doc__",
    "__module__",
    "__qualname__",
)
_OPERATIONS = {"getattr": "__getattr__", "setattr": "__setattr__", "len": "__len__", "iter": "__iter__"}


def _forgotten_fields(owner: str, site: Site) -> dict[str, float]:
    """What an object stores and the function never mentions; those that the issue names count more."""
    stored = [name.partition(".")[2] for name in site.values if name.startswith(f"{owner}.")]
    for type_name in sorted(site.values.get(owner, ())):
        stored += _OF_A_FUNCTION if type_name == "function" else site.about(type_name).fields
    if not site.values:
        stored += sorted(site.source.attributes.get(owner, ()))
    mentioned = names_in(site.scope)
    named = site.known.symptom.names
    return {name: 1.0 + (name.strip("_") in named) for name in stored if name not in mentioned}


@kind(
    ast.Compare,
    (
        "def g(): a.y\ndef e(): return a.x == b.x",
        "def g(): a.y\ndef e(): return a.x == b.x and a.y == b.y",
    ),
)
def compare_field(node: ast.Compare, site: Site) -> Iterator[Edit]:
    """Compare a field that equality leaves out."""
    match node:
        case ast.Compare(
            ast.Attribute(ast.Name(one), field),
            [ast.Eq() | ast.NotEq() as sign],
            [ast.Attribute(ast.Name(other), same)],
        ) if field == same:
            test, joiner = ("==", "and") if isinstance(sign, ast.Eq) else ("!=", "or")
            for name, odds in shared(_forgotten_fields(one, site), 2):
                further = f"{one}.{name} {test} {other}.{name}"
                yield site.replace(node, f"{site.code(node, precedence.AND)} {joiner} {further}", odds)


@kind(
    ast.Assign,
    ("def g(): a.y\ndef e(a):\n    b = Box(a.x)", "def g(): a.y\ndef e(a):\n    b = Box(a.x)\n    b.y = a.y"),
)
def copy_field(node: ast.Assign, site: Site) -> Iterator[Edit]:
    """Carry a field over to a new object."""
    if not (site.stands_alone and isinstance(node.value, ast.Call) and len(made := assigned(node)) == 1):
        return
    parts = (each.value for each in ast.walk(node.value) if isinstance(each, ast.Attribute))
    for old in sorted(
        {each.id for each in parts if isinstance(each, ast.Name)} & {*site.variables} - {*made}
    ):
        is_made = last_name(node.value)[:1].isupper() or last_name(node.value) in ("", "cls", "__class__")
        for name, odds in shared(_forgotten_fields(old, site), 1.5 if is_made else 0.2):
            yield site.insert_after(f"{made[0]}.{name} = {old}.{name}", odds)


@kind(
    ast.Call,
    ("return self.get(a)", "return super().get(a)"),
    ("return super().get(a)", "return self.get(a)"),
    ("return getattr(self, a)", "return self.__getattr__(a)"),
)
def dispatch(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Call another class's version of a method."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("self") as owner)):
            yield site.replace(owner, "super()", 0.1)
        case ast.Call(ast.Attribute(ast.Call(ast.Name("super")) as owner)):
            yield site.replace(owner, "self", 0.2)
        case ast.Call(ast.Name(name), [ast.Name("self"), *rest]) if name in _OPERATIONS:
            yield site.replace(node, f"self.{_OPERATIONS[name]}({', '.join(map(site.code, rest))})", 0.2)


@kind(
    ast.stmt,
    (
        "class Box(Base):\n    def add(self, x):\n        f(x)",
        "class Box(Base):\n    def add(self, x):\n        super().add(x)\n        f(x)",
    ),
)
def inherited_call(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Call the method that this one overrides."""
    method, owner = site.function, site.source.class_around(node)
    if not (site.stands_alone and method and owner and owner.bases) or "super" in names_in(site.scope):
        return
    if not opens(method, node):
        return
    given = ", ".join(parameters(method)[1:])
    for arguments in dict.fromkeys([given, ""]):
        yield site.insert_before(f"super().{method.name}({arguments})", 0.3)
