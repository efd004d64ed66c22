"""What of a module the types in other modules can depend on: everything but what its functions do."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from fixer_bot.python.syntax import Function, lines_of, parse

UNNAMED = ""  # statements that bind no name and may still matter, such as `del x` or a star import
_STAND_IN = (ast.Pass, ast.Raise)


@dataclass
class Part:
    """All that is said of one name. Any change to the module's types shows in one of the two lists."""

    declared: list[str] = field(default_factory=list)
    inferred_from: list[str] = field(default_factory=list)
    nodes: list[ast.AST] = field(default_factory=list, compare=False, repr=False)


Interface = dict[str, Part]  # by `name`, or by `Class.name`, in the order of the source


@lru_cache(maxsize=16)
def interface(source: str) -> Interface | None:
    module = parse(source)
    if module is None:
        return None
    reader = _Reader(source)
    reader.read(module.body, "")
    for line in reader.lines:
        # mypy reads these comments, and the parser drops them.
        if "mypy:" in line or ("# type:" in line and ("# type: ignore" not in line or line[0] == "#")):
            reader.parts[UNNAMED].declared.append(line.strip())
    return dict(reader.parts)


def changed_names(old: Interface, new: Interface) -> set[str]:
    changed = {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
    is_reordered = [name for name in old if name in new] != [name for name in new if name in old]
    return changed | {UNNAMED} if is_reordered else changed


def bound_names(node: ast.AST) -> Iterator[str]:
    """The names that a statement binds in its own scope."""
    if isinstance(node, Function | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield UNNAMED if node.name == "*" else node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.comprehension | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from bound_names(child)


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def is_annotated(function: Function) -> bool:
    annotations = (each.annotation for each in ast.walk(function.args) if isinstance(each, ast.arg))
    return function.returns is not None or any(annotations)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


class _Reader:
    def __init__(self, source: str) -> None:
        self.lines = source.split("\n")
        self.parts: defaultdict[str, Part] = defaultdict(Part)

    def text(self, node: ast.stmt) -> str:
        span = lines_of(node)
        return "\n".join(self.lines[span.start - 1 : span.stop - 1])

    def add(self, name: str, declared: str, node: ast.AST) -> Part:
        self.parts[name].declared.append(declared)
        self.parts[name].nodes.append(node)
        return self.parts[name]

    def read(self, body: Sequence[ast.stmt], prefix: str) -> None:
        for node in body:
            if isinstance(node, Function):
                self.function(node, prefix)
            elif isinstance(node, ast.ClassDef) and not prefix:
                header = (
                    *node.decorator_list,
                    *node.bases,
                    *node.keywords,
                    *getattr(node, "type_params", ()),
                )
                self.add(node.name, str([ast.dump(each) for each in header]), node)
                self.read(node.body, f"{node.name}.")
            elif isinstance(node, ast.Import | ast.ImportFrom):
                origin = f"{node.level}{node.module}" if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    self.add(prefix + next(bound_names(alias)), f"{origin} {alias.name} {alias.asname}", node)
            elif not _is_docstring(node) and not isinstance(node, ast.Pass):
                for name in dict.fromkeys(bound_names(node)) or [UNNAMED]:
                    declared = (
                        ast.dump(node) if name == "__all__" else _declaration(node, in_class=bool(prefix))
                    )
                    self.add(prefix + name, declared, node)

    def function(self, node: Function, prefix: str) -> None:
        header = [node.args, *node.decorator_list, *getattr(node, "type_params", ()), node.returns]
        is_async = isinstance(node, ast.AsyncFunctionDef)
        source = self.text(node)
        statements = [each for each in node.body if not _is_docstring(each)]
        # A stand-in body makes a protocol's method abstract, and `yield` changes what `async def` returns.
        traits = (
            is_async,
            is_async and "yield" in source,
            all(isinstance(each, _STAND_IN) for each in statements),
        )
        part = self.add(prefix + node.name, str([traits, *(ast.dump(each) for each in header if each)]), node)
        if any(isinstance(each, ast.Global) for each in (ast.walk(node) if "global " in source else ())):
            part.inferred_from.append(source)
        if prefix and (receivers := [*node.args.posonlyargs, *node.args.args]):
            for at, statement in enumerate(statements):
                if "=" in self.text(statement) or not isinstance(statement, ast.Expr | ast.Return):
                    self.attributes(statements, at, receivers[0].arg, prefix, node)

    def attributes(self, body: list[ast.stmt], at: int, receiver: str, prefix: str, method: Function) -> None:
        """The attributes whose type mypy infers from one statement of a method."""
        if f"{receiver}." not in self.text(body[at]):
            return
        for node, name in _stores(body[at], receiver):
            first = self.parts[prefix + name].nodes[:1] if prefix + name in self.parts else []
            if first and not isinstance(node, ast.AnnAssign) and not _is_partial(first[0]):
                continue
            declared = node.annotation if isinstance(node, ast.AnnAssign) else None
            part = self.add(prefix + name, ast.dump(declared) if declared else "inferred", node)
            if declared is None:
                sources = [self.text(each) for each in _feeding(body, at, receiver)]
                sources += [
                    each for each in map(self.text, body[at + 1 :]) if _is_partial(node) and name in each
                ]
                # Out of an annotated method, an inferred type is as firm as a declared one.
                (part.declared if is_annotated(method) else part.inferred_from).extend(
                    [*sources, ast.dump(method.args)] if names_in(body[at]) - {receiver} else sources
                )


def _declaration(node: ast.stmt, *, in_class: bool) -> str:
    """An annotated variable keeps its type whatever it is given, as does a module's given a constant."""
    match node:
        case ast.AnnAssign(_, annotation, ast.expr() as value) if not (
            in_class and isinstance(value, ast.Call)
        ):
            if not re.search("Final|TypeAlias", declared := ast.dump(annotation)):
                return declared
        case ast.Assign([ast.Name()], ast.Constant(constant)) if not in_class:
            return type(constant).__name__
        case ast.Assign(targets, value) if all(isinstance(each, ast.Name) for each in targets):
            return ast.dump(value)
    return ast.dump(node)


def _stores(statement: ast.stmt, receiver: str) -> Iterator[tuple[ast.stmt, str]]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.For | ast.With):
            held = (getattr(node, name, None) for name in ("targets", "target", "items"))
            targets = [each for item in held if item for each in (item if isinstance(item, list) else [item])]
            for each in (each for target in targets for each in ast.walk(target)):
                match each:
                    case ast.Attribute(ast.Name(owner), name, ast.Store()) if owner == receiver:
                        yield node, name


def _is_partial(node: ast.AST) -> bool:
    """mypy completes the type of `None` or of an empty container from what is done with it later."""
    if not isinstance(node, ast.Assign):
        return False
    match node.value:
        case ast.Constant(None) | ast.List([]) | ast.Dict([]) | ast.Call(_, [] | [ast.Name()]):
            return True
    return False


def _feeding(body: list[ast.stmt], at: int, receiver: str) -> list[ast.stmt]:
    """A statement, and the earlier ones that may bind or narrow a name that it uses."""
    found, names = [body[at]], names_in(body[at]) - {receiver}
    for earlier in reversed(body[:at] if names else []):
        if not isinstance(earlier, ast.Expr) and names & (used := names_in(earlier)):
            found.append(earlier)
            names |= used - {receiver}
    return found
