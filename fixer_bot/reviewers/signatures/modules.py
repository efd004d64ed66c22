"""The names that a tree's modules define, followed through imports, aliases and base classes."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from fixer_bot.python.modules import source_roots
from fixer_bot.python.syntax import Function, lines_of, parse
from fixer_bot.repo.tree import Tree

_LONGEST_CHAIN = 20  # of imports and aliases, which may run in a circle
_TYPE_PARAMETERS = re.compile(
    r"(?m)^( *(?:async +)?(?:def|class) +\w+)\[(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])*\]"
)
_TYPE_STATEMENT = re.compile(r"(?m)^( *)type +(\w+)(?:\[.*?\])? *=")


@dataclass(frozen=True)
class Definition:
    """Where a name is bound. `node` is an import only if that leads out of the project, or to a module."""

    module: Module
    name: str
    node: ast.stmt

    @cached_property
    def members(self) -> dict[str, list[ast.stmt]]:
        return bindings(self.node.body) if isinstance(self.node, ast.ClassDef) else {}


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
        else:
            yield node


def is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def bindings(body: Sequence[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """Each name with the statements that bind it. The last is the one that counts."""
    found: dict[str, list[ast.stmt]] = {}
    for node in statements(body):
        for name in _bound(node):
            found.setdefault(name, []).append(node)
        if isinstance(node, ast.Delete):
            for target in node.targets:
                found.pop(ast.unparse(target), None)
    return found


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, Function | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names if alias.name != "*"]
    targets = getattr(node, "targets", None) or [getattr(node, name, None) for name in ("target", "name")]
    inside = (
        each for target in targets if target and not isinstance(node, ast.For) for each in ast.walk(target)
    )
    return [each.id for each in inside if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]


def imported_name(node: ast.ImportFrom, bound: str) -> str:
    """`a`, where `from m import a as b` binds `b`."""
    return next(each.name for each in node.names if (each.asname or each.name) == bound)


def _parsed(source: str) -> ast.Module | None:
    """A project may use the generics of a newer Python than the one that reviews it."""
    if (module := parse(source)) is not None:
        return module
    plain = _TYPE_PARAMETERS.sub(lambda match: match[1] + "\\\n" * match[0].count("\n"), source)
    return parse(_TYPE_STATEMENT.sub(r"\1\2 =", plain))


class Module:
    def __init__(self, path: str, project: Project) -> None:
        self.path, self.project = path, project
        self.source = project.tree.text(path)
        self.lines = self.source.split("\n")
        self.syntax = _parsed(self.source)
        self.body = self.syntax.body if self.syntax else []
        self.names = bindings(self.body)

    @property
    def is_package(self) -> bool:
        return posixpath.basename(self.path).startswith("__init__.")

    def text(self, node: ast.stmt) -> list[str]:
        span = lines_of(node)
        return self.lines[span.start - 1 : span.stop - 1]

    def submodule(self, name: str) -> Module | None:
        return (
            self.project.at(posixpath.join(posixpath.dirname(self.path), name)) if self.is_package else None
        )

    @cached_property
    def listed(self) -> set[str] | None:
        """The names in `__all__`; None if there is none."""
        if "__all__" not in self.names:
            return None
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
                case ast.Attribute(ast.Name(owner), "__all__") if depth < 3:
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
        if not node.level:
            return self.project.named(dotted, near=self.path)
        folder = posixpath.normpath(posixpath.join(self.path, *[".."] * node.level, *dotted.split(".")))
        return self.project.at(folder)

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
            offering = (each for each in self.stars if each and (each.listed is None or name in each.listed))
            return next(filter(None, (each.find(name, depth + 4) for each in offering)), None)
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

    def evaluate(self, node: ast.expr, depth: int = 0) -> Definition | None:
        """The definition that `name` or `module.name` refers to."""
        if isinstance(node, ast.Name):
            return self.find(node.id, depth)
        if isinstance(node, ast.Attribute):
            first, *rest = ast.unparse(node.value).split(".")
            owner = self.imported_module(first)
            if owner and rest:
                owner = self.project.at("/".join([posixpath.dirname(owner.path), *rest]))
            return owner.find(node.attr, depth + 1) if owner else None
        return None

    def may_have(self, name: str) -> bool:
        """Whether the name may come from somewhere that can't be read: a lazy export, a compiled module."""
        is_lazy = "__getattr__" in self.names and re.search(rf"""["']{re.escape(name)}["']""", self.source)
        return bool(is_lazy) or None in self.stars


class Project:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._modules: dict[str, Module] = {}

    def module(self, path: str) -> Module | None:
        if path not in self._modules and path in self.tree and self.tree[path].is_file:
            self._modules[path] = Module(path, self)
        return self._modules.get(path)

    def at(self, stem: str) -> Module | None:
        stem = "" if stem == "." else stem
        files = (f"{stem}/__init__.py".lstrip("/"), f"{stem}.py", f"{stem}/__init__.pyi", f"{stem}.pyi")
        return next(filter(None, map(self.module, files)), None)

    def named(self, dotted: str, near: str = "") -> Module | None:
        roots = sorted(source_roots(self.tree), key=lambda root: not near.startswith(root))
        stems = (posixpath.join(root, *dotted.split(".")) for root in roots)
        return next(filter(None, map(self.at, stems)), None)
