"""The names whose type a change may have altered, and how that spreads from one module to the next.

Code can depend on a declaration only by naming it, or by naming something that is declared in terms of it.
So a name is affected if its own declaration changed, or if that mentions an affected name:

    pay.py    class Pay(Enum): ...              gains a member, so `pay.Pay` is affected
    api.py    from pay import Pay as Method     and so `api.Method`
    order.py  def chosen() -> api.Method: ...   and so `order.chosen`
    fees.py   match order.chosen(): ...         is checked, though it names neither `pay` nor `Pay`

A class is affected as a whole, since operators, protocols and exhaustive matches use its members without
naming them. A module goes by the last word of its name: every import of it spells that, in any layout.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from fixer_bot.python.modules import last_part
from fixer_bot.python.names import bound_by, scope_statements
from fixer_bot.python.syntax import parse
from fixer_bot.reviewers.types.interface import UNNAMED, Interface, Part, interface

EVERYTHING = "*"
_WORD = re.compile(r"\w+")
_DOTTED = re.compile(r"\b(\w+)\s*\.\s*(?=(\w+))")
_MEMBER = re.compile(r"(?:\.\s*|def )(\w+)")
_ATTRIBUTE = re.compile(r"\.\s*(\w+)")
# A module that is assigned, passed or returned can stand for a protocol, or go on under another name.
_VALUE = re.compile(r"(?:[=(\[{,:]|\b(?:return|else|or|yield))\s*(?:\w+\.)*(\w+)\b(?!\s*[.(=])")
_REACH = 200  # characters before a name in which `_VALUE` may start
_FEW_WORDS = 20  # searching for each of so many is quicker than splitting a file into words
_IMPORT_STATEMENT = re.compile(r"(?m)^[ \t]*(?:from +\S+ +)?import +(?:\([^)]*\)|.*)")


@dataclass
class Affected:
    names: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by module word
    members: set[str] = field(default_factory=set)  # of any class

    def __bool__(self) -> bool:
        return bool(self.members) or any(self.names.values())

    def holds(self, module: str, name: str) -> bool:
        names = self.names.get(module, ())
        return name in names or EVERYTHING in names

    def take(self, other: "Affected") -> "Affected":
        """Add what another has, and return the part of it that is new."""
        fresh = Affected(members=other.members - self.members)
        self.members |= other.members
        for module, names in other.names.items():
            if new := names - self.names[module]:
                fresh.names[module] = new
                self.names[module] |= new
        return fresh


@dataclass(frozen=True)
class _Import:
    """`from a.b import c as d` is (b, c, d). `import a.b as d` is (a, b, d), and `import b` is ("", b, b)."""

    module: str
    name: str
    bound: str


class Source:
    """A file that may use what is affected. It is parsed only once its text suggests that it does."""

    def __init__(self, path: str, text: str, *, is_imported: bool = True) -> None:
        self.path, self.text, self.is_imported = path, text, is_imported

    def may_use(self, affected: Affected) -> bool:
        """A quick test, which errs only towards yes."""
        if self._mentions(affected.members):
            return True
        for module, names in affected.names.items():
            is_in_package = f"/{module}/" in f"/{self.path}" and "from ." in self.text
            if module not in self.text and not is_in_package:
                continue
            if EVERYTHING in names or "import *" in self.text or self._mentions(names):
                return True
            if re.search(rf"{re.escape(module)}\s+as\s", self.text) or self._hands_on(module):
                return True
        return False

    def _mentions(self, words: set[str]) -> bool:
        if len(words) > _FEW_WORDS:
            return not words.isdisjoint(self._words)
        # With the word first, the search runs at the speed of `in`.
        return any(word in self.text and re.search(rf"{word}(?<!\w{word})\b", self.text) for word in words)

    def _hands_on(self, module: str) -> bool:
        """Whether a module may be used as a value."""
        for use in re.finditer(rf"{re.escape(module)}\b(?!\s*[.(=])", self._body):
            if module in _VALUE.findall(self._body, max(0, use.start() - _REACH), use.end()):
                return True
        return False

    def passes_on(self, affected: Affected, own: set[str], *, by_name: bool) -> Affected | None:
        """What is affected here, given the names `own` that the change edits. None if it uses nothing.

        With `by_name`, only imports, subclasses and variables pass anything on.
        """
        word = last_part(self.path)
        found = Affected()
        if self._imports is None:
            found.names[word] = {EVERYTHING}
            return found
        local = own | self._imported(affected)
        for imported in self._imports:
            if imported.bound != imported.name and affected.names.get(imported.name):
                found.names[imported.bound] |= affected.names[imported.name]
        uses_a_member = self._mentions(affected.members)
        if by_name and uses_a_member:  # a variable or an argument may be called `name` too
            uses_a_member = not affected.members.isdisjoint(_MEMBER.findall(self.text))
        if not (local or found or uses_a_member or self._names_one(self._body, affected)):
            return None
        if not self.is_imported:
            return Affected()
        declarations = self._other_names if by_name else self._declarations
        found.names[word] |= self._declared_by(local, declarations, affected)
        return found

    def _imported(self, affected: Affected) -> set[str]:
        """The names under which the file imports something affected."""
        local = set()
        for imported in self._imports or ():
            if imported.name == EVERYTHING:
                local |= affected.names.get(imported.module, set())
            elif affected.holds(imported.module, imported.name) or affected.holds(imported.name, EVERYTHING):
                local.add(imported.bound)
        return local

    def _declared_by(self, local: set[str], declarations: dict[str, str], affected: Affected) -> set[str]:
        """The top-level names that are among `local`, or rest on one of them or on anything else affected."""
        if EVERYTHING in local:
            return {EVERYTHING}
        local = local | {name for name, text in declarations.items() if self._names_one(text, affected)}
        words = {name: set(_WORD.findall(text)) for name, text in declarations.items()}
        while resting := {name for name in words.keys() - local if words[name] & local}:
            local |= resting
        # What only a function imports is no name of the module's.
        return local - self._imported_inside

    def _names_one(self, text: str, affected: Affected) -> bool:
        """Whether some of the file's code reaches something affected through a module or an object."""
        if any(affected.holds(module, name) for module, name in _DOTTED.findall(text)):
            return True
        if affected.members and not affected.members.isdisjoint(_ATTRIBUTE.findall(text)):
            return True
        modules = {name for name in self._modules if affected.names.get(name)}
        return bool(modules) and not modules.isdisjoint(_VALUE.findall(text))

    @cached_property
    def _declarations(self) -> dict[str, str]:
        return _declarations(interface(self.text) or {})

    @cached_property
    def _other_names(self) -> dict[str, str]:
        """Each class with its bases, and each variable with its value."""
        found = {}
        for node in self._statements:
            if isinstance(node, ast.ClassDef):
                found[node.name] = ", ".join(map(ast.unparse, node.bases))
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                found |= dict.fromkeys(bound_by(node), ast.unparse(node))
        return found

    @cached_property
    def _imported_inside(self) -> set[str]:
        at_the_top = {name for node in self._statements for name in bound_by(node)}
        imported = {found.bound for found in self._imports or ()}
        return set() if EVERYTHING in imported else imported - at_the_top

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        return list(scope_statements((parse(self.text) or ast.Module([], [])).body))

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self.text))

    @cached_property
    def _body(self) -> str:
        return _IMPORT_STATEMENT.sub("", self.text)

    @cached_property
    def _modules(self) -> set[str]:
        """The words that may stand for a module here."""
        return {word for imported in self._imports or () for word in (imported.name, imported.bound)}

    @cached_property
    def _imports(self) -> list[_Import] | None:
        module = parse(self.text)
        return None if module is None else list(_imports_in(module, self.path))


def _imports_in(scope: ast.AST, path: str) -> Iterator[_Import]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.Import):
            for alias in node.names:
                *_, package, name = ["", *alias.name.split(".")]
                yield _Import(package, name, alias.asname or name)
        elif isinstance(node, ast.ImportFrom):
            folders = [""] * node.level + path.split("/")[:-1]
            module = node.module.rpartition(".")[2] if node.module else folders[-node.level]
            for alias in node.names:
                yield _Import(module, alias.name, alias.asname or alias.name)
        elif not isinstance(node, ast.expr):
            yield from _imports_in(node, path)


def _declarations(parts: Interface) -> dict[str, str]:
    """The text that each top-level name's type rests on. A class's is that of all its members."""
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for name, part in parts.items():
        owner, _, member = name.partition(".")
        if name != UNNAMED and (member or not _is_import(part)):
            texts[owner] += (f"= {piece}" for piece in (*part.declared, *part.untyped))
    return {name: "\n".join(pieces) for name, pieces in texts.items()}


def _is_import(part: Part) -> bool:
    return all(isinstance(node, ast.Import | ast.ImportFrom) for node in part.nodes)
