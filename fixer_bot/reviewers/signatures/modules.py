"""The names that a tree's modules define, followed through imports, aliases and base classes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from fixer_bot.python.imports import import_graph
from fixer_bot.python.modules import is_package_file
from fixer_bot.python.names import bindings
from fixer_bot.python.syntax import Function, lines_of, parse
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.signatures.lazy import LazyExport, lazy_exports

_LONGEST_CHAIN = 20  # of imports and aliases, which may run in a circle
_STAR_STEP = 4  # a star import counts as this many links, since it branches
_LIST_DEPTH = 3  # of one module's `__all__` made from another's


@dataclass(frozen=True)
class Definition:
    """Where a name is bound. `node` is an import only if that leads out of the project, or to a module."""

    module: Module
    name: str
    node: ast.stmt

    @cached_property
    def members(self) -> dict[str, list[ast.stmt]]:
        return bindings(statements(self.node.body)) if isinstance(self.node, ast.ClassDef) else {}


def statements(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """A scope's statements, those under `if`, `try` and `with` included, but not a script's main part."""
    for node in body:
        if isinstance(node, ast.If):
            yield from statements([*node.orelse, *(() if is_main_guard(node) else node.body)])
        elif isinstance(node, ast.Try):
            fallbacks = [each for handler in node.handlers for each in handler.body]
            yield from statements([*fallbacks, *node.body, *node.orelse, *node.finalbody])
        elif isinstance(node, ast.With):
            yield from statements(node.body)
        elif not isinstance(node, ast.For | ast.While | ast.Match):
            yield node


def is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _is_written_out(assignment: ast.stmt) -> bool:
    value = getattr(assignment, "value", None)
    return isinstance(value, ast.List | ast.Tuple) and all(
        isinstance(item, ast.Constant) for item in value.elts
    )


def imported_name(node: ast.ImportFrom, bound: str) -> str:
    """`a`, where `from m import a as b` binds `b`."""
    return next(each.name for each in node.names if (each.asname or each.name) == bound)


class Module:
    def __init__(self, path: str, project: ModuleTable) -> None:
        self.path, self.project = path, project
        self.source = project.tree.text(path)
        self.lines = self.source.split("\n")
        self.syntax = parse(self.source)
        self.body = self.syntax.body if self.syntax else []
        self.names = bindings(statements(self.body))

    @property
    def is_package(self) -> bool:
        return is_package_file(self.path)

    def text(self, node: ast.stmt) -> list[str]:
        span = lines_of(node)
        return self.lines[span.start - 1 : span.stop - 1]

    def submodule(self, name: str) -> Module | None:
        return self.project.named(f".{name}", self.path) if self.is_package else None

    @cached_property
    def stub(self) -> Module | None:
        """The `.pyi` beside a module whose names are lazy, which lists them."""
        return self.project.module(f"{self.path}i") if "__getattr__" in self.names else None

    @cached_property
    def lazy(self) -> dict[str, list[LazyExport]]:
        """The names that its `__getattr__` is seen to offer."""
        found: dict[str, list[LazyExport]] = {}
        if self.syntax and "__getattr__" in self.names:
            for export in lazy_exports(self.syntax, self.names["__getattr__"][-1], self._is_module):
                found.setdefault(export.name, []).append(export)
        return found

    def _is_module(self, dotted: str) -> bool:
        return self.project.named(dotted, self.path) is not None

    @cached_property
    def listed(self) -> set[str] | None:
        """The names in `__all__`; None if there is none, or only running the module would tell."""
        if "__all__" not in self.names:
            return None
        if self.lazy and not _is_written_out(self.names["__all__"][-1]):
            return None
        if self.stub and not _is_written_out(self.names["__all__"][-1]):
            return self.stub.listed
        found: set[str] = set()
        for node in statements(self.body):
            target = node.value if isinstance(node, ast.Expr) else None
            call = ast.unparse(target.func) if isinstance(target, ast.Call) else ""
            if node in self.names["__all__"] or call.startswith("__all__."):
                strings = set(self._strings(node, 0))
                found = found - strings if call.endswith("remove") else found | strings
        return found

    def _strings(self, node: ast.AST, depth: int) -> Iterator[str]:
        for each in ast.walk(node):
            match each:
                case ast.Constant(str(name)) if name.isidentifier():
                    yield name
                case ast.ListComp() | ast.Call(ast.Name("dir" | "globals" | "locals")):
                    yield from (name for name in self.names if not name.startswith("_"))
                case ast.Attribute(ast.Name(owner), "__all__") if depth < _LIST_DEPTH:
                    if (other := self.imported_module(owner)) and other is not self:
                        yield from (
                            name
                            for node in other.names.get("__all__", ())
                            for name in other._strings(node, depth + 1)
                        )

    @cached_property
    def stars(self) -> list[Module | None]:
        """The modules of its star imports, last first; None for one outside the project."""
        imports = (node for node in statements(self.body) if isinstance(node, ast.ImportFrom))
        return [self.origin(node) for node in imports if node.names[0].name == "*"][::-1]

    def starred(self, seen: tuple[Module, ...] = ()) -> set[str]:
        """The names that its star imports bring in."""
        found: set[str] = set()
        for other in self.stars:
            if other and other not in seen:
                names = (
                    {*other.names, *other.starred((*seen, self))} if other.listed is None else other.listed
                )
                found |= {name for name in names if other.listed is not None or not name.startswith("_")}
        return found

    def origin(self, node: ast.ImportFrom, below: str = "") -> Module | None:
        dotted = ".".join(filter(None, (node.module, below)))
        return self.project.named("." * node.level + dotted, self.path)

    def imported_module(self, name: str) -> Module | None:
        match self.names.get(name):
            case [*_, ast.ImportFrom() as node]:
                return self.origin(node, imported_name(node, name))
            case [*_, ast.Import(aliases)]:
                dotted = next((alias.name for alias in aliases if alias.asname == name), name)
                return self.project.named(dotted, near=self.path)
        return None

    def find(self, name: str, depth: int = 0) -> Definition | None:
        """What a name stands for in the end."""
        if depth > _LONGEST_CHAIN:
            return None
        if name not in self.names:
            return next(filter(None, self._found_elsewhere(name, depth)), None)
        node = self.names[name][-1]
        here = Definition(self, name, node)
        if isinstance(node, ast.ImportFrom):
            original = imported_name(node, name)
            origin = self.origin(node)
            is_module = origin and original not in origin.names and origin.submodule(original)
            if origin is None or origin.syntax is None or origin is self or is_module:
                return here
            return origin.find(original, depth + 1) or (here if origin.may_have(original) else None)
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name != ast.unparse(node.value):
            target = self.evaluate(node.value, depth + 1)
            return target if target and isinstance(target.node, Function | ast.ClassDef) else here
        return here

    def _found_elsewhere(self, name: str, depth: int) -> Iterator[Definition | None]:
        for other in filter(None, self.stars):
            if other.listed is None or name in other.listed:
                yield other.find(name, depth + _STAR_STEP)
        for export in self.lazy.get(name, ()):
            if origin := self.project.named(export.origin, self.path):
                yield origin.find(export.attribute, depth + 1)
        if self.stub:
            yield self.stub.find(name, depth + 1)

    def evaluate(self, node: ast.expr, depth: int = 0) -> Definition | None:
        """The definition that `name` or `module.name` refers to."""
        if isinstance(node, ast.Name):
            return self.find(node.id, depth)
        if isinstance(node, ast.Attribute):
            first, *rest = ast.unparse(node.value).split(".")
            owner = self.imported_module(first)
            if owner and rest:
                owner = owner.submodule(".".join(rest))
            return owner.find(node.attr, depth + 1) if owner else None
        return None

    def may_have(self, name: str) -> bool:
        """Whether the name may come from somewhere that can't be read: a lazy export, a compiled module."""
        is_quoted = "__getattr__" in self.names and re.search(rf"""["']{re.escape(name)}["']""", self.source)
        return (bool(is_quoted) and name not in self.lazy) or None in self.stars


class ModuleTable:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._modules: dict[str, Module] = {}

    def module(self, path: str) -> Module | None:
        if path not in self._modules and path in self.tree and self.tree[path].is_file:
            self._modules[path] = Module(path, self)
        return self._modules.get(path)

    def named(self, dotted: str, near: str = "") -> Module | None:
        """As Python chooses: a package before a module of its name. A stub only where it stands alone."""
        files = import_graph(self.tree).files_of(dotted, near, whole=True)
        chosen = min(files, key=lambda path: (path.endswith(".pyi"), not is_package_file(path)), default=None)
        return self.module(chosen) if chosen else None
