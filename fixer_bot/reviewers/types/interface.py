"""What of a module the types in other modules can depend on: everything but what its functions do.

    class Cart(Base):                       Cart        Base
        def __init__(self, till: Till):     Cart.__init__   self, till: Till
            self.size = till.count()        Cart.size   self.size = till.count(); self, till: Till
        def total(self) -> Price:           Cart.total  self; Price
            return self.size * 2

Each part is source text in a normal form. So two versions can be compared, and a part names all that it
rests on.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from fixer_bot.python.names import bound_as, bound_by, scope_statements
from fixer_bot.python.syntax import Function, lines_of, parse

UNNAMED = ""  # statements that bind no name
_STAND_IN = (ast.Pass, ast.Raise)
_TYPE_COMMENT = re.compile(r"#\s*type:(?!\s*ignore).*")
_FILE_COMMENT = re.compile(r"(?m)#\s*mypy:.*|^#\s*type:.*")
# What a variable is given matters under these annotations: it is the type, or narrows it.
_DEPENDS_ON_VALUE = re.compile(r"Final|TypeAlias|Optional|Union|\|")


@dataclass
class Part:
    """All that is said of one name. Any change to the module's types shows in one of the two lists."""

    declared: list[str] = field(default_factory=list)
    untyped: list[str] = field(default_factory=list)  # from functions that mypy skips unless it is asked
    nodes: list[ast.AST] = field(default_factory=list, compare=False, repr=False)


Interface = dict[str, Part]  # by `name`, or by `Class.name`, in the order of the source


@lru_cache(maxsize=16)
def interface(source: str) -> Interface | None:
    module = parse(source)
    if module is None:
        return None
    reader = _Reader(source)
    reader.read(module.body, "")
    for comment in _FILE_COMMENT.findall(source):
        reader.parts[UNNAMED].declared.append(comment)
    return dict(reader.parts)


def changed_names(old: Interface, new: Interface) -> set[str]:
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def bound_names(statement: ast.stmt) -> list[str]:
    """The names that a statement and those nested in it bind in its scope. A star import binds `UNNAMED`."""
    names = []
    for inner in scope_statements([statement]):
        is_star = isinstance(inner, ast.ImportFrom) and inner.names[0].name == "*"
        names += [UNNAMED] if is_star else bound_by(inner)
    return names


def names_in(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def is_annotated(function: Function) -> bool:
    annotations = (node.annotation for node in ast.walk(function.args) if isinstance(node, ast.arg))
    return function.returns is not None or any(annotations)


_written = lru_cache(maxsize=256)(ast.unparse)


def _is_inert(node: ast.AST) -> bool:
    """A docstring, `...` or `pass`."""
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _only_imports(body: Sequence[ast.stmt]) -> bool:
    return all(isinstance(node, ast.Import | ast.ImportFrom) for node in body)


class _Reader:
    def __init__(self, source: str) -> None:
        self.lines = source.split("\n")
        self.parts: defaultdict[str, Part] = defaultdict(Part)

    def text(self, node: ast.stmt) -> str:
        span = lines_of(node)
        return "\n".join(self.lines[span.start - 1 : span.stop - 1])

    def add(self, name: str, node: ast.AST, *declared: str) -> Part:
        self.parts[name].declared += declared
        self.parts[name].nodes.append(node)
        return self.parts[name]

    def read(self, body: Sequence[ast.stmt], prefix: str) -> None:
        for node in body:
            if isinstance(node, Function):
                self.function(node, prefix)
            elif isinstance(node, ast.ClassDef) and not prefix:
                self.add(node.name, node, *_class_header(node))
                self.read(node.body, f"{node.name}.")
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self.imports([node], prefix)
            elif isinstance(node, ast.If) and not node.orelse and _only_imports(node.body):
                self.imports(node.body, prefix, ast.unparse(node.test))
            elif not _is_inert(node):
                self.statement(node, prefix)

    def imports(self, statements: Sequence[ast.stmt], prefix: str, condition: str = "") -> None:
        """One part a name, so that adding a name to a statement leaves the others as they were."""
        for node in statements:
            origin = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
            for alias in getattr(node, "names", ()):
                declared = f"{condition}: {origin} import {alias.name} as {alias.asname}"
                self.add(prefix + (UNNAMED if alias.name == "*" else bound_as(alias)), node, declared)

    def statement(self, node: ast.stmt, prefix: str) -> None:
        names = dict.fromkeys(bound_names(node))
        comments = _TYPE_COMMENT.findall(self.text(node))
        for name in names:
            self.add(prefix + name, node, _declaration(node, in_class=bool(prefix)), *comments)
        if names:
            return
        if prefix or isinstance(node, ast.Delete | ast.Assert | ast.Raise):
            self.add(prefix + UNNAMED, node, ast.unparse(node))
            return
        self.add(UNNAMED, node).untyped.append(ast.unparse(node))
        # It can still complete or narrow the type of a variable, as `SIZES.append(1)` does.
        for name in sorted(names_in(node) & self.parts.keys()):
            first = next(iter(self.parts[name].nodes), None)
            can_narrow = isinstance(first, ast.Assign | ast.AnnAssign) and not isinstance(node, ast.Expr)
            if can_narrow or _is_partial(first) or name == "__all__":
                self.add(name, node, ast.unparse(node))

    def function(self, node: Function, prefix: str) -> None:
        source = self.text(node)
        statements = [statement for statement in node.body if not _is_inert(statement)]
        header = [node.args, *node.decorator_list, *getattr(node, "type_params", ()), node.returns]
        declared = [ast.unparse(piece) for piece in header if piece] + _TYPE_COMMENT.findall(source)
        if isinstance(node, ast.AsyncFunctionDef):
            declared.append("async yield" if "yield" in source else "async")
        if all(isinstance(statement, _STAND_IN) for statement in statements):
            declared.append("...")  # which makes a protocol's method abstract
        self.add(prefix + node.name, node, *declared)
        if "global " in source:
            self.globals(node)
        if prefix and (receivers := [*node.args.posonlyargs, *node.args.args]):
            receiver = receivers[0].arg
            for at, statement in enumerate(statements):
                if f"{receiver}." in self.text(statement):
                    self.attributes(statements, at, receiver, prefix, node)

    def globals(self, function: Function) -> None:
        """A variable that starts as `None` takes its type from the function that sets it."""
        for node in ast.walk(function):
            for name in node.names if isinstance(node, ast.Global) else ():
                if name in self.parts and any(map(_is_partial, self.parts[name].nodes)):
                    self.inferred(self.parts[name], function, [ast.unparse(function)])

    def attributes(self, body: list[ast.stmt], at: int, receiver: str, prefix: str, method: Function) -> None:
        """The attributes whose type mypy infers from one statement of a method."""
        for node, name in _stores(body[at], receiver):
            if isinstance(node, ast.AnnAssign):
                annotation = ast.unparse(node.annotation)
                part = self.add(prefix + name, node, annotation)
                if not annotation.endswith("Final"):
                    continue
            elif prefix + name in self.parts and not _is_partial(self.parts[prefix + name].nodes[0]):
                continue
            else:
                part = self.add(prefix + name, node, "=")
            sources = [_written(statement) for statement in _feeding(body, at, receiver)]
            if _is_partial(node):
                sources += [ast.unparse(later) for later in body[at + 1 :] if name in self.text(later)]
            used = set(re.findall(r"\w+", " ".join(sources)))
            parameters = [found for found in ast.walk(method.args) if isinstance(found, ast.arg)]
            sources += [ast.unparse(parameter) for parameter in parameters if parameter.arg in used]
            self.inferred(part, method, sources)

    def inferred(self, part: Part, function: Function, sources: list[str]) -> None:
        """Out of an annotated function, an inferred type is as firm as a declared one."""
        is_typed = is_annotated(function) or _TYPE_COMMENT.search(self.text(function))
        (part.declared if is_typed else part.untyped).extend(sources)


def _class_header(node: ast.ClassDef) -> list[str]:
    """With the fields in their order, which is that of a dataclass's parameters."""
    header = (*node.decorator_list, *node.bases, *node.keywords, *getattr(node, "type_params", ()))
    fields = [member.target for member in node.body if isinstance(member, ast.AnnAssign)]
    return [ast.unparse(piece) for piece in (*header, *fields)]


def _declaration(node: ast.stmt, *, in_class: bool) -> str:
    """An annotated variable keeps its type whatever it is given, as does a module's given a constant."""
    match node:
        case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value) if name != "__all__":
            declared = ast.unparse(annotation)
            is_field = in_class and isinstance(value, ast.Call)
            if not is_field and not _DEPENDS_ON_VALUE.search(declared):
                return f"{declared} ="
        case ast.Assign([ast.Name()], ast.Constant(constant)) if not in_class:
            return type(constant).__name__
    return ast.unparse(node)


def _stores(statement: ast.stmt, receiver: str) -> Iterator[tuple[ast.stmt, str]]:
    """Each attribute of the receiver that is given a value, with the statement that does it."""
    for node in ast.walk(statement):
        targets: Sequence[ast.AST]
        if isinstance(node, ast.Assign):
            targets = node.targets
        elif isinstance(node, ast.AnnAssign | ast.For | ast.AsyncFor):
            targets = [node.target]
        elif isinstance(node, ast.With | ast.AsyncWith):
            targets = node.items
        else:
            continue
        for target in targets:
            for piece in ast.walk(target):
                match piece:
                    case ast.Attribute(ast.Name(owner), name, ast.Store()) if owner == receiver:
                        yield node, name


def _is_partial(node: ast.AST | None) -> bool:
    """mypy completes the type of `None` or of an empty container from what is done with it later."""
    match node:
        case ast.Assign(_, ast.Constant(None) | ast.List([]) | ast.Dict([])):
            return True
        case ast.Assign(_, ast.Call(maker, [] | [ast.Name()])):
            return re.search(r"(?i)(list|set|dict)$", ast.unparse(maker)) is not None
    return False


def _feeding(body: list[ast.stmt], at: int, receiver: str) -> list[ast.stmt]:
    """A statement, and the earlier ones that may bind or narrow a name that it uses."""
    found = [body[at]]
    names = set(_variables(body[at], receiver))
    for earlier in reversed(body[:at]):
        if isinstance(earlier, ast.Expr):
            continue
        used = _variables(earlier, receiver)
        settles = set(_targets(earlier, receiver)) if isinstance(earlier, ast.Assign) else used
        if names & settles:
            found.append(earlier)
            names |= used
    return found


def _targets(statement: ast.stmt, receiver: str) -> Iterator[str]:
    yield from bound_names(statement)
    for _, attribute in _stores(statement, receiver):
        yield f".{attribute}"


@lru_cache(maxsize=256)  # each attribute of a long `__init__` looks back over the same statements
def _variables(statement: ast.stmt, receiver: str) -> set[str]:
    """The names in a statement, and as `.name` the receiver's attributes."""
    found = set(bound_names(statement))
    for node in ast.walk(statement):
        match node:
            case ast.Attribute(ast.Name(owner), attribute) if owner == receiver:
                found.add(f".{attribute}")
            case ast.Name(name):
                found.add(name)
    return found - {receiver}
