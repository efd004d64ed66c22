"""The edited functions of a file, old and new, each side as a module that imports the rest from the base."""

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence

from fixer_bot.python.names import last_name
from fixer_bot.python.syntax import Function, lines_of, parse
from fixer_bot.repo.change import FileChange
from fixer_bot.reviewers.types.edits import PLAIN_DECORATORS
from fixer_bot.reviewers.types.interface import (
    UNNAMED,
    Interface,
    bound_names,
    changed_names,
    interface,
    names_in,
)

OLD, NEW = "__old.py", "__new.py"
_MOST_EDITED = 50  # names; excerpts of more are no quicker to check than the file
_PLAIN_TYPES = ("str", "bytes", "int", "float", "bool", "object", "None", "Any")
_IMPORT = ast.Import | ast.ImportFrom


class Doubt(Exception):
    """Excerpts would not show all that the edit can cause."""


def excerpts(file: FileChange, others: Sequence[FileChange]) -> dict[str, str]:
    """Sources by path, beside the file. There are none where only comments or layout changed."""
    before, after = interface(file.old_text), interface(file.new_text)
    if before is None or after is None:
        raise Doubt
    if [name for name in before if name in after] != [name for name in after if name in before]:
        raise Doubt
    changed = changed_names(before, after)
    if len(changed) > _MOST_EDITED:
        raise Doubt
    for name in changed:
        if _is_unused_function(name, before, after, [file, *others]):
            continue
        _require_harmless_addition(name, before, after)
        is_import = all(isinstance(node, _IMPORT) for node in after[name].nodes)
        texts = [file.old_text, *(each.new_text for each in others if not is_import)]
        if any(re.search(rf"\b{name.rpartition('.')[2]}\b", each) for each in texts):
            raise Doubt
    old, new = _Side(file.path, file.old_text, before), _Side(file.path, file.new_text, before)
    edited = {name for name in new.pieces if not new.agrees_with(old, name)}
    if len(edited) > _MOST_EDITED:
        raise Doubt
    stem = file.path.removesuffix(".py")
    sides = {stem + OLD: old, stem + NEW: new}
    return {path: side.module(edited) for path, side in sides.items() if edited & side.pieces.keys()}


def _is_unused_function(name: str, before: Interface, after: Interface, files: Sequence[FileChange]) -> bool:
    """A test, say: its decorators and parameters are its own affair, as long as nothing calls it."""
    owner, _, word = name.rpartition(".")
    nodes = [node for side in (before, after) if name in side for node in side[name].nodes]
    if not all(isinstance(node, Function) for node in nodes) or word.startswith("__"):
        return False
    if owner and not (word.startswith("test") and owner in before and owner in after):
        return False  # a method may override another, or meet a protocol
    use = re.compile(rf"(?<!def )\b{word}\b")
    return not any(use.search(file.old_text) or use.search(file.new_text) for file in files)


def _require_harmless_addition(name: str, before: Interface, after: Interface) -> None:
    owner, _, word = name.rpartition(".")
    if name in before or word == UNNAMED or word.startswith("__"):
        raise Doubt
    nodes = after[name].nodes
    if owner in before:
        decorators = {ast.unparse(each) for node in nodes for each in getattr(node, "decorator_list", ())}
        if not all(isinstance(node, Function) for node in nodes) or decorators - PLAIN_DECORATORS:
            raise Doubt


class _Side:
    """A module cut into the statements that bind each name, with a class's own under `Class.name`."""

    def __init__(self, path: str, source: str, base: Interface) -> None:
        self._base, self._lines = base, source.split("\n")
        self._origin = "." + posixpath.basename(path).removesuffix(".py").replace("__init__", "")
        self._body = (parse(source) or ast.Module([], [])).body
        self.pieces: dict[str, list[ast.stmt]] = {}
        for node in self._body:
            is_opened = isinstance(node, ast.ClassDef) and node.name in base
            prefix = f"{getattr(node, 'name', '')}." if is_opened else ""
            for each in getattr(node, "body", ()) if is_opened else [node]:
                for name in bound_names(each):
                    self.pieces.setdefault(prefix + name, []).append(each)

    def _text(self, node: ast.stmt) -> str:
        span = lines_of(node)
        return "\n".join(self._lines[span.start - 1 : span.stop - 1])

    def agrees_with(self, other: "_Side", name: str) -> bool:
        ours, theirs = self.pieces[name], other.pieces.get(name, [])
        texts = [*map(self._text, ours)]
        if texts == [*map(other._text, theirs)]:
            return True
        return "type:" not in "".join(texts) and [*map(ast.dump, ours)] == [*map(ast.dump, theirs)]

    def module(self, edited: set[str]) -> str:
        body: list[str] = []
        defined: set[str] = set()
        for node in self._body:
            if isinstance(node, ast.ClassDef) and node.name in self._base:
                body += self._subclass(node, edited)
            elif edited.intersection(bound_names(node)):
                self._require_defined_before(node)
                defined.update(bound_names(node))
                body.append(self._text(node))
        imports = (each for each in self._body if isinstance(each, ast.ImportFrom))
        kept = [
            self._text(each) for each in imports if each.module == "__future__" or each.names[0].name == "*"
        ]
        names = sorted(set(re.findall(r"\w+", "\n".join(body))) & self._base.keys() - defined)
        # The comment is for names that the module imports and doesn't export.
        taken = [f"from {self._origin} import {name}  # type: ignore[attr-defined]" for name in names]
        return "\n".join([*kept, *taken, *body, ""])

    def _require_defined_before(self, node: ast.stmt) -> None:
        """In an excerpt every other name is there from the first line."""
        is_function = isinstance(node, Function)
        parts = [node.args, *node.decorator_list] if isinstance(node, Function) else [node]
        used = {
            name for part in parts for name in names_in(part) if name in self.pieces or name in self._base
        }
        earlier = {name for each in self._body[: self._body.index(node)] for name in bound_names(each)}
        if used - earlier - (set() if is_function else set(bound_names(node))):
            raise Doubt

    def _subclass(self, node: ast.ClassDef, edited: set[str]) -> Iterator[str]:
        """The edited methods, in a subclass, so that `self` is still an instance of the real class."""
        members = [
            each for each in node.body if any(f"{node.name}.{name}" in edited for name in bound_names(each))
        ]
        if not members:
            return
        # Of several bindings of a name, mypy goes by the first.
        first, *later = self._base[node.name].nodes
        if not isinstance(first, ast.ClassDef) or any(isinstance(other, ast.ClassDef) for other in later):
            raise Doubt
        yield f"class {node.name}__probe({node.name}{_type_variables(node)}):"
        yield self._lines[members[0].lineno - 1][: members[0].col_offset] + "__slots__ = ()"
        siblings = {name for each in node.body for name in bound_names(each)}
        for member in members:
            if not isinstance(member, Function):
                raise Doubt
            header = [member.args, *member.decorator_list, *filter(None, [member.returns])]
            if any(names_in(each) & siblings - {member.name} for each in header):
                raise Doubt
            receiver = [each.arg for each in (*member.args.posonlyargs, *member.args.args)][:1]
            yield re.sub(r"\bsuper\(\s*\)", f"super({', '.join([node.name, *receiver])})", self._text(member))


def _type_variables(node: ast.ClassDef) -> str:
    """Those that a subclass must hand on: `[T]` for `class Box(Generic[T])`, and none for `list[str]`."""
    # A subclass is no protocol, and has type parameters of its own.
    if getattr(node, "type_params", None) or any("Protocol" in ast.unparse(base) for base in node.bases):
        raise Doubt
    subscripted = [base for base in node.bases if isinstance(base, ast.Subscript)]
    for base in subscripted:
        if last_name(base.value) == "Generic":
            return f"[{ast.unparse(base.slice)}]"
    parts = (part for base in subscripted for part in ast.walk(base.slice))
    if not all(isinstance(part, ast.Tuple | ast.Load) or ast.unparse(part) in _PLAIN_TYPES for part in parts):
        raise Doubt
    return ""
