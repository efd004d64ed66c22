"""A class's members, inherited ones included."""

import ast
from abc import ABC
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import Generic, Protocol

from fixer_bot.python.names import last_name
from fixer_bot.python.syntax import Function
from fixer_bot.reviewers.signatures.modules import Definition, Module, imported_name

# Importing a module runs it, so only these are asked what their classes have.
_STANDARD = (
    "abc argparse ast builtins collections collections.abc configparser contextlib datetime decimal enum "
    "fractions html.parser io json logging numbers pathlib queue string threading typing unittest"
)
_WITHOUT_CONSTRUCTOR = (object, ABC, Generic, Protocol)
_RECORDS = ("dataclass", "define", "frozen", "mutable")
_KEYWORD_RECORDS = ("TypedDict", "BaseModel", "BaseSettings")


@dataclass(frozen=True)
class Member:
    owner: Definition
    nodes: list[ast.stmt]
    on_instance: bool = False  # assigned in a method

    @property
    def node(self) -> ast.stmt:
        """A property's getter, else the last binding, with an alias of another member followed."""
        last = next((each for each in self.nodes if _is_getter(each)), self.nodes[-1])
        if isinstance(last, ast.Assign) and isinstance(last.value, ast.Name) and not self.on_instance:
            return self.owner.members.get(last.value.id, [last])[-1]
        return last

    @property
    def is_read_only(self) -> bool:
        used = {name for node in self.nodes for name in decorators(node)}
        return "property" in used and "setter" not in used


def decorators(node: ast.stmt) -> list[str]:
    """The last word of each one's name."""
    return [last_name(decorator) for decorator in getattr(node, "decorator_list", ())]


def _is_getter(node: ast.stmt) -> bool:
    return any(name.lower().endswith(("property", "lazyattr", "cache_readonly")) for name in decorators(node))


def is_called(node: ast.stmt) -> bool:
    return isinstance(node, Function) and not _is_getter(node) and "setter" not in decorators(node)


class Class:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.lineage: list[Definition] = []  # itself, then its bases within the project
        self._outside: list[type | None] = [object]  # None for a base that can't be read
        self._base_names: list[str] = []
        self._descend(definition)

    def _descend(self, definition: Definition) -> None:
        self.lineage.append(definition)
        for base in getattr(definition.node, "bases", ()):
            named = base.value if isinstance(base, ast.Subscript) else base
            self._base_names.append(last_name(named))
            found = definition.module.evaluate(named)
            if found is None or not isinstance(found.node, ast.ClassDef):
                self._outside.append(_standard_class(named, definition.module))
            elif found not in self.lineage:
                self._descend(found)

    def own_names(self) -> list[str]:
        return [*dict.fromkeys([*self.definition.members, *_instance_attributes(self.definition)])]

    def all_names(self) -> list[str]:
        return [*dict.fromkeys(name for each in self.lineage for name in each.members)]

    def member(self, name: str) -> Member | None:
        for each in self.lineage:
            if name in each.members:
                return Member(each, each.members[name])
        for each in self.lineage:
            if nodes := _instance_attributes(each).get(name):
                return Member(each, nodes, on_instance=True)
        return None

    def inherits_from_outside(self, name: str) -> bool:
        return any(hasattr(base, name) for base in self._outside if base)

    @property
    def is_open(self) -> bool:
        """Whether it may have members that can't be seen from here."""
        return None in self._outside or self.member("__getattr__") is not None

    def constructor(self) -> ast.arguments | None:
        """What it is called with, where that is known."""
        for each in self.lineage:
            for name in ("__init__", "__new__"):
                if name in each.members:
                    node = each.members[name][-1]
                    return node.args if isinstance(node, Function) else None
            if self._is_record(each):
                return self._fields()
        is_plain = all(base in _WITHOUT_CONSTRUCTOR for base in self._outside)
        return ast.arguments([], [ast.arg("self")], None, [], [], None, []) if is_plain else None

    def _is_record(self, definition: Definition) -> bool:
        is_decorated = not set(decorators(definition.node)).isdisjoint(_RECORDS)
        return is_decorated or not set(self._base_names).isdisjoint(("NamedTuple", *_KEYWORD_RECORDS))

    def _fields(self) -> ast.arguments:
        fields = {field[0]: field for each in reversed(self.lineage) for field in self._fields_of(each)}
        found = ast.arguments([], [ast.arg("self")], None, [], [], None, [])
        for name, is_keyword, default in fields.values():
            if is_keyword:
                found.kwonlyargs.append(ast.arg(name))
                found.kw_defaults.append(default)
            else:
                found.args.append(ast.arg(name))
                found.defaults += [default] if default else []
        return found

    def _fields_of(self, definition: Definition) -> Iterator[tuple[str, bool, ast.expr | None]]:
        """Each field's name, whether it is passed by keyword only, and its default."""
        assert isinstance(definition.node, ast.ClassDef)
        header = " ".join(map(ast.unparse, (*definition.node.decorator_list, *definition.node.keywords)))
        is_keyword = "kw_only=True" in header or not set(self._base_names).isdisjoint(_KEYWORD_RECORDS)
        for name, (*_, node) in definition.members.items():
            if isinstance(node, ast.AnnAssign):
                said = ast.unparse(node)
                is_keyword = is_keyword or "KW_ONLY" in said
                if not any(word in said for word in ("ClassVar", "KW_ONLY", "init=False")):
                    is_optional = "total=False" in header or "NotRequired[" in said
                    default = ast.Constant(None) if is_optional else _default_of(node.value)
                    if default is None and "BaseSettings" in self._base_names:
                        default = ast.Name("environment")  # no caller need pass it
                    yield name, is_keyword or "kw_only=True" in said, default


def _default_of(value: ast.expr | None) -> ast.expr | None:
    if not (isinstance(value, ast.Call) and ast.unparse(value.func).lower().endswith("field")):
        return value
    options = {each.arg: each.value for each in value.keywords}
    if factory := options.get("default_factory") or options.get("factory"):
        return ast.Call(factory, [], [])
    given = options.get("default") or next(iter(value.args), None)
    return None if isinstance(given, ast.Constant) and given.value is Ellipsis else given


@lru_cache(maxsize=64)
def _instance_attributes(definition: Definition) -> dict[str, list[ast.stmt]]:
    found: dict[str, list[ast.stmt]] = {}
    for node in ast.walk(definition.node):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                for each in target.elts if isinstance(target, ast.Tuple) else [target]:
                    if isinstance(each, ast.Attribute) and ast.unparse(each.value) in ("self", "obj"):
                        found.setdefault(each.attr, []).append(node)
    return found


def _standard_class(named: ast.expr, module: Module) -> type | None:
    first, *rest = ast.unparse(named).split(".")
    node = module.names[first][-1] if first in module.names else None
    origin = ["builtins", first] if node is None else [first]
    if isinstance(node, ast.ImportFrom):
        origin = ["." * node.level + (node.module or ""), imported_name(node, first)]
    where, _, name = ".".join([*origin, *rest]).rpartition(".")
    found = getattr(import_module(where), name, None) if where in _STANDARD.split() else None
    return found if isinstance(found, type) else object if where == "typing" else None
