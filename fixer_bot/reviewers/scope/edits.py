"""A change cut into edits: what it does to one function, or in one place outside any."""

import bisect
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from fixer_bot.locate.terms import IDENTIFIER, count_terms
from fixer_bot.python.outline import Symbol, bare_code, outline, statements
from fixer_bot.python.roles import is_python
from fixer_bot.repo.change import FileChange, Hunk
from fixer_bot.reviewers.scope.layout import have_same_lines, have_same_words, mean_the_same

_TOKEN = re.compile(r"\.?\w+|[^\w\s]")
_IMPORT = re.compile(r"\s*(?:from\s+[\w.]+\s+)?import\s")


class Side:
    """A file before or after the change."""

    def __init__(self, source: str, is_code: bool) -> None:
        code = bare_code(source) if is_code else source
        python = code if is_code else ""
        self.source = source
        self.lines, self.code_lines = source.split("\n"), code.split("\n")
        self.symbols = outline(python)
        self._spans = [statement[:2] for statement in statements(python)]
        self._by_name: dict[str, list[Symbol]] = defaultdict(list)
        self._by_line = [self.symbols[0]] * (len(self.lines) + 1)
        for symbol in self.symbols:  # each comes before those inside it
            self._by_name[symbol.name].append(symbol)
            for number in range(symbol.start, symbol.end + 1):
                self._by_line[number] = symbol

    def named(self, name: str) -> list[Symbol]:
        return self._by_name.get(name, [])

    def symbol_at(self, number: int) -> Symbol:
        return self._by_line[number]

    @cached_property
    def stripped_lines(self) -> set[str]:
        return {line.strip() for line in self.lines}

    def whole_statements(self, numbers: Iterable[int]) -> list[int]:
        """These lines, with the rest of each statement that they are part of."""
        spans = set()
        for number in numbers:
            at = bisect.bisect(self._spans, (number + 1, 0)) - 1
            is_in_statement = at >= 0 and self._spans[at][1] >= number
            spans.add(self._spans[at] if is_in_statement else (number, number))
        return [number for first, last in sorted(spans) for number in range(first, last + 1)]

    def text(self, numbers: Iterable[int]) -> str:
        return "\n".join(self.lines[number - 1] for number in numbers)

    def code(self, numbers: Iterable[int]) -> str:
        return "\n".join(self.code_lines[number - 1] for number in numbers)

    def lines_of(self, name: str) -> list[int]:
        return [number for symbol in self.named(name) for number in range(symbol.start, symbol.end + 1)]


# Each attempt of a run is compared with the same base.
_side = lru_cache(maxsize=64)(Side)


@dataclass(eq=False)
class LocalEdit:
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

    @property
    def is_removal(self) -> bool:
        return not self.new.named(self.symbol.name)

    @property
    def is_to_whole_file(self) -> bool:
        """Whether its file is added, deleted or renamed."""
        return self.file.old is None or self.file.new is None or self.file.old_path != self.path

    @cached_property
    def home(self) -> Symbol:
        """Its symbol in the base; for a new one, the class or module that gains it."""
        name = self.symbol.name
        while not self.old.named(name):
            name = name.rpartition(".")[0]
        line = next(iter(self.hunks)).old_start if self.hunks else 1
        return min(self.old.named(name), key=lambda symbol: max(symbol.start - line, line - symbol.end))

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
    def changed_names(self) -> frozenset[str]:
        return names_in(" ".join(self.delta))

    @cached_property
    def changed_code_names(self) -> frozenset[str]:
        return names_in(" ".join(self.code_delta))

    @cached_property
    def mentions(self) -> frozenset[str]:
        """The names in the statements that it touches, changed or not."""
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
        return is_python(self.path) and bool(self.hunks) and not self.statements.strip("[] \t\n")

    @cached_property
    def is_layout(self) -> bool:
        """Whether only spacing, line endings, quotes or brackets change, to the same meaning."""
        if not self.hunks or self.file.old is None or self.file.new is None:
            return False
        before, after = self.old.text(self.removed), self.new.text(self.added)
        if not is_python(self.path):
            return have_same_lines(before, after)
        if not self.removed and not after.strip():
            return True
        if not have_same_words(before, after):
            return False
        if self.symbol.kind == "function":
            old, new = self.old.lines_of(self.symbol.name), self.new.lines_of(self.symbol.name)
        else:
            old, new = self.old.whole_statements(self.removed), self.new.whole_statements(self.added)
        return mean_the_same(self.old.text(old), self.new.text(new))


def names_in(text: str) -> frozenset[str]:
    return frozenset(name for name in IDENTIFIER.findall(text) if not keyword.iskeyword(name))


def _delta(before: str, after: str) -> frozenset[str]:
    old, new = Counter(_TOKEN.findall(before)), Counter(_TOKEN.findall(after))
    return frozenset((old - new) + (new - old))


class _Line(NamedTuple):
    is_added: bool
    number: int
    symbol: Symbol
    is_blank: bool
    has_code: bool


def edits_of(file: FileChange) -> list[LocalEdit]:
    if file.binary:
        old = new = _side("", False)
    else:
        old, new = _side(file.old_text, is_python(file.path)), _side(file.new_text, is_python(file.path))
    if not file.hunks:
        return [LocalEdit(file, old, new, old.symbols[0])]
    edits: dict[tuple[str, Hunk | None], LocalEdit] = {}
    for hunk in file.hunks:
        for line in _changed_lines(hunk, old, new):
            # All the hunks of one function or variable are one edit. Elsewhere each is its own.
            is_outside = line.symbol.kind in ("module", "class")
            key = (line.symbol.name, hunk if is_outside else None)
            edit = edits.setdefault(key, LocalEdit(file, old, new, line.symbol))
            if line.is_added:
                edit.added.append(line.number)
                edit.hunks.setdefault(hunk, line.number)
            else:
                edit.removed.append(line.number)
                edit.hunks.setdefault(hunk, hunk.new_start)
    return list(edits.values())


def _changed_lines(hunk: Hunk, old: Side, new: Side) -> list[_Line]:
    """Blank lines count only in a hunk that has no others. Comments between symbols go with the code."""
    lines = [_line(new, number, is_added=True) for number in hunk.new_lines]
    lines += [_line(old, number, is_added=False) for number in hunk.old_lines]
    lines = [line for line in lines if not line.is_blank] or lines
    with_code = dict.fromkeys(line.symbol for line in lines if line.has_code)
    if not with_code:
        return lines
    first = next(iter(with_code))
    return [line if line.symbol in with_code else line._replace(symbol=first) for line in lines]


def _line(side: Side, number: int, *, is_added: bool) -> _Line:
    is_blank = not side.lines[number - 1].strip()
    has_code = bool(side.code_lines[number - 1].strip())
    return _Line(is_added, number, side.symbol_at(number), is_blank, has_code)
