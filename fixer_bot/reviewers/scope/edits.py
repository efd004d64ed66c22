"""A change cut into edits: what it does to one function, or in one place outside any."""

import ast
import bisect
import copy
import keyword
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from fixer_bot.locate.terms import IDENTIFIER, count_terms
from fixer_bot.python import syntax
from fixer_bot.python.outline import STRING_OR_COMMENT, Symbol, bare_code, outline, statements, symbol_at
from fixer_bot.repo import paths
from fixer_bot.repo.change import FileChange, Hunk

_TOKEN = re.compile(r"\.?\w+|[^\w\s]")
_IMPORT = re.compile(r"\s*(?:from\s+[\w.]+\s+)?import\s")


class Side:
    """A file before or after the change."""

    def __init__(self, source: str, is_python: bool) -> None:
        code = bare_code(source) if is_python else source
        python = code if is_python else ""
        self.source = source
        self.lines, self.code_lines = source.split("\n"), code.split("\n")
        self.symbols = outline(python)
        self._spans = [statement[:2] for statement in statements(python)]

    def named(self, name: str) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.name == name]

    def whole_statements(self, numbers: Iterable[int]) -> list[int]:
        """These lines, with the rest of each statement that they are part of."""
        spans = set()
        for number in numbers:
            at = bisect.bisect(self._spans, (number + 1, 0)) - 1
            spans.add(self._spans[at] if at >= 0 and self._spans[at][1] >= number else (number, number))
        return [number for first, last in sorted(spans) for number in range(first, last + 1)]

    def text(self, numbers: Iterable[int]) -> str:
        return "\n".join(self.lines[number - 1] for number in numbers)

    def code(self, numbers: Iterable[int]) -> str:
        return "\n".join(self.code_lines[number - 1] for number in numbers)

    def lines_of(self, name: str) -> list[int]:
        return [number for each in self.named(name) for number in range(each.start, each.end + 1)]


# Each attempt of a run is compared with the same base.
_side = lru_cache(maxsize=64)(Side)


@dataclass(eq=False)
class Edit:
    """`hunks` maps each hunk that it has lines in to the first of them. A file with no hunks is one edit."""

    file: FileChange
    old: Side
    new: Side
    symbol: Symbol
    removed: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    hunks: dict[Hunk, int] = field(default_factory=dict)

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def is_new(self) -> bool:
        return not self.old.named(self.symbol.name)

    @cached_property
    def home(self) -> Symbol:
        """Its symbol in the base; for a new one, the class or module that gains it."""
        name = self.symbol.name
        while not self.old.named(name):
            name = name.rpartition(".")[0]
        line = next(iter(self.hunks)).old_start if self.hunks else 1
        return min(self.old.named(name), key=lambda each: max(each.start - line, line - each.end))

    @cached_property
    def text(self) -> str:
        return f"{self.old.text(self.removed)}\n{self.new.text(self.added)}"

    @cached_property
    def statements(self) -> str:
        """The code, before and after, of every statement that it touches."""
        old, new = self.old.whole_statements(self.removed), self.new.whole_statements(self.added)
        return f"{self.old.code(old)}\n{self.new.code(new)}".strip("\n")

    @cached_property
    def body(self) -> str:
        """The code of the function that it is in, before and after; outside one, its own statements."""
        if self.symbol.kind != "function":
            return self.statements
        return "\n".join(side.code(side.lines_of(self.symbol.name)) for side in (self.old, self.new))

    @cached_property
    def delta(self) -> frozenset[str]:
        """The tokens that come or go, in comments and strings too. An attribute keeps its dot."""
        return _delta(self.old.text(self.removed), self.new.text(self.added))

    @cached_property
    def code_delta(self) -> frozenset[str]:
        return _delta(self.old.code(self.removed), self.new.code(self.added))

    @cached_property
    def mentions(self) -> frozenset[str]:
        return names_in(self.statements)

    @cached_property
    def body_names(self) -> frozenset[str]:
        return names_in(self.body)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(count_terms(self.text))

    @cached_property
    def is_import(self) -> bool:
        starts = [text for *_, text in statements(self.statements)]
        return bool(starts) and all(_IMPORT.match(text) for text in starts)

    @cached_property
    def is_prose(self) -> bool:
        """Whether only comments and docstrings change."""
        return paths.is_python(self.path) and bool(self.hunks) and not self.statements.strip("[] \t\n")

    @cached_property
    def is_layout(self) -> bool:
        """Whether only spacing, line endings, quotes or brackets change, to the same meaning."""
        if not self.hunks or self.file.old is None or self.file.new is None:
            return False
        before, after = self.old.text(self.removed), self.new.text(self.added)
        if _trimmed(before) == _trimmed(after) and not (self.removed and paths.is_python(self.path)):
            return True
        if not paths.is_python(self.path) or _words(before) != _words(after):
            return False
        if self.symbol.kind == "function":
            old, new = self.old.lines_of(self.symbol.name), self.new.lines_of(self.symbol.name)
        else:
            old, new = self.old.whole_statements(self.removed), self.new.whole_statements(self.added)
        meaning = _meaning(self.old.text(old))
        return meaning is not None and meaning == _meaning(self.new.text(new))


def names_in(text: str) -> frozenset[str]:
    return frozenset(name for name in IDENTIFIER.findall(text) if not keyword.iskeyword(name))


def _delta(before: str, after: str) -> frozenset[str]:
    old, new = Counter(_TOKEN.findall(before)), Counter(_TOKEN.findall(after))
    return frozenset((old - new) + (new - old))


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if word != "u"]


def _meaning(source: str) -> str | None:
    """The syntax tree of some statements, with the spacing inside docstrings levelled."""
    opening = "if 1:\n" if source[:1].isspace() else ""
    unfinished = " pass" if bare_code(source).rstrip().endswith(":") else ""
    if unfinished:
        source = STRING_OR_COMMENT.sub(lambda found: "" if found[0][0] == "#" else found[0], source)
    tree = copy.deepcopy(syntax.parse(opening + source + unfinished))
    if tree is None:
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = " ".join(str(node.value.value).split())
    return ast.dump(tree)


def edits_of(file: FileChange) -> list[Edit]:
    is_python = paths.is_python(file.path) and not file.binary
    sources = ("", "") if file.binary else (file.old_text, file.new_text)
    old, new = (_side(source, is_python) for source in sources)
    if not file.hunks:
        return [Edit(file, old, new, old.symbols[0])]
    edits: dict[tuple[str, Hunk | None], Edit] = {}
    for hunk in file.hunks:
        for is_added, number, symbol in _changed_lines(hunk, old, new):
            key = (symbol.name, hunk if symbol.kind in ("module", "class") else None)
            edit = edits.setdefault(key, Edit(file, old, new, symbol))
            (edit.added if is_added else edit.removed).append(number)
            edit.hunks.setdefault(hunk, number if is_added else hunk.new_start)
    return list(edits.values())


def _changed_lines(hunk: Hunk, old: Side, new: Side) -> Iterator[tuple[bool, int, Symbol]]:
    """A hunk's lines with their symbols. Blank lines, and comments between symbols, go with the code."""
    lines = [(True, new, number) for number in hunk.new_lines]
    lines += [(False, old, number) for number in hunk.old_lines]
    filled = [(is_added, side, at) for is_added, side, at in lines if side.lines[at - 1].strip()] or lines
    symbols = [symbol_at(side.symbols, at) for _, side, at in filled]
    coded = [
        each for each, (_, side, at) in zip(symbols, filled, strict=True) if side.code_lines[at - 1].strip()
    ]
    known = set(coded)
    for symbol, (is_added, _, at) in zip(symbols, filled, strict=True):
        yield is_added, at, symbol if symbol in known or not coded else coded[0]
