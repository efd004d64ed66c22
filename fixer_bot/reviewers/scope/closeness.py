"""How close an edit is to an issue, by names and calls. This holds in a repository of any size.

The issue says "`Cart.total` is a cent short", and its example calls `add`.

    Cart.total      NAMED
    Cart.add        SHOWN
    round_cents     REACHED, since `total` calls it
    Cart.__init__   REACHED, since it runs wherever a `Cart` is used
    median          NONE

Had the issue named no code, and said only "rounding loses a cent", `round_cents` would be close by its WORDS.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from fixer_bot.locate.clues import IN_EXAMPLE, IN_PROSE
from fixer_bot.locate.signals import SignalReader, Signals
from fixer_bot.locate.terms import count_terms, terms_of
from fixer_bot.python.outline import Symbol
from fixer_bot.reviewers.scope.edits import LocalEdit, names_in

# Set by judgement, and checked by tests/reviewers/test_scope.py.
_CALL_DEPTH = 4  # how far below the code that an issue names its fix may lie
_READS_ALIKE = 0.5  # the share of a name's words in the issue, or of the best match's score, that makes it so


class Closeness(IntEnum):
    NONE = 0
    WORDS = 1  # it reads like the issue
    REACHED = 2  # code that the issue points at uses it
    SHOWN = 3  # the example calls it, or the traceback passes through it
    NAMED = 4  # the issue speaks of it


class Place(NamedTuple):
    """The symbol of a file's top level has an empty name."""

    path: str
    symbol: Symbol


class IssueReach:
    """Reads every symbol of the shortlisted files: in a small repository, those are all that there are."""

    def __init__(self, reader: SignalReader) -> None:
        self._reader, self._leads, self._clues = reader, reader.leads, reader.leads.clues
        self._in_prose = names_in(self._clues.prose)

    def closeness(self, edit: LocalEdit) -> Closeness:
        if edit.symbol.kind == "module":
            by_place = self._of_top_level(edit)
        elif edit.is_new:
            by_place = self._of_new(edit)
        else:
            by_place = self.places.get(Place(edit.file.old_path, edit.home), Closeness.NONE)
        return max(by_place, self._by_content(edit))

    @cached_property
    def places(self) -> dict[Place, Closeness]:
        """Each symbol of the base."""
        places = dict(self._direct)
        if not self.points_at_code:
            alike = [
                place for place in places if places[place] == Closeness.WORDS or self._reads_alike(place)
            ]
            for place in self._reached_from(alike):
                places[place] = max(places[place], Closeness.WORDS)
        shown = [place for place in places if places[place] >= Closeness.SHOWN]
        for place in self._reached_from(shown):
            places[place] = max(places[place], Closeness.REACHED)
        return places

    @cached_property
    def points_at_code(self) -> bool:
        """Whether the issue names or shows some function or variable of the repository."""
        shown = [place for place, closeness in self._direct.items() if closeness >= Closeness.SHOWN]
        return any(place.symbol.kind != "class" for place in shown)

    def is_spoken_of(self, edit: LocalEdit) -> bool:
        """Whether the issue's own sentences hold the name, even as a plain word."""
        return edit.symbol.short_name in self._in_prose

    def echoes_issue(self, edit: LocalEdit) -> bool:
        """Whether the edit's name, or what it writes, is in the issue's own words."""
        return (
            self._by_content(edit) > Closeness.NONE
            or self._share_of_name(edit.symbol) >= _READS_ALIKE
            or not edit.terms.isdisjoint(self._clues.terms["title"])
            or self._changes_a_word_of("prose", edit)
        )

    def is_only_implied(self, edit: LocalEdit) -> bool:
        """A special method that nothing in the issue names or shows, close just by being in the class."""
        name = edit.symbol.short_name
        if edit.symbol.kind != "function" or not name.startswith("__"):
            return False
        if self.closeness(edit) > Closeness.REACHED or (edit.removed and name != "__init__"):
            return False
        telling = {name.strip("_"), *edit.changed_code_names} - {"self"}
        return telling.isdisjoint(self._clues.names)

    @cached_property
    def _uses(self) -> dict[Place, list[str]]:
        """The names that each symbol's own lines hold."""
        leads = self._leads
        wanted = {*leads.sources, *leads.traced, *leads.named_paths}
        uses = {}
        for path in filter(wanted.__contains__, leads.shortlist):
            for passage in leads.index.passages(path):
                uses[Place(path, passage.symbol)] = passage.uses
        return uses

    @cached_property
    def _direct(self) -> dict[Place, Closeness]:
        """Before any call is followed."""
        return {place: self._directly(place) for place in self._uses}

    def _directly(self, place: Place) -> Closeness:
        signals = self._signals(place)
        if signals["reported"] or signals["linked"] or signals["traced_deep"] == 1:
            return Closeness.NAMED
        by_name = self._by_name(place.symbol) if self._is_meant(place) else Closeness.NONE
        if signals["traced"] or signals["quoted"] or signals["message"]:
            return max(by_name, Closeness.SHOWN)
        return by_name

    def _signals(self, place: Place) -> Signals:
        return self._reader.symbols(place.path)[place.symbol]

    def _by_name(self, symbol: Symbol) -> Closeness:
        strength = self._clues.names.get(symbol.short_name, 0)
        if strength >= IN_PROSE:
            return Closeness.NAMED
        if strength >= IN_EXAMPLE:
            return Closeness.SHOWN
        return Closeness.WORDS if self._share_of_name(symbol) == 1 else Closeness.NONE

    def _share_of_name(self, symbol: Symbol) -> float:
        """Of its words, those that the issue's prose holds."""
        terms = terms_of(symbol.short_name)
        words = terms[:-1] or terms  # the last of several is the whole name
        return sum(word in self._clues.terms["prose"] for word in words) / (len(words) or 1)

    def _is_meant(self, place: Place) -> bool:
        """Naming `Cart.total` says nothing of `Order.total`."""
        qualified = self._qualified.get(place.symbol.short_name)
        return not qualified or place in qualified

    @cached_property
    def _qualified(self) -> dict[str, set[Place]]:
        """By short name, the symbols whose class, or else whose file, the issue names."""
        files = self._leads.named_modules | self._leads.named_paths.keys()
        found = defaultdict(set)
        for place in self._uses:
            owner, _, name = place.symbol.name.rpartition(".")
            is_qualified = owner in self._clues.names if owner else place.path in files
            if is_qualified:
                found[name].add(place)
        return dict(found)

    def _reads_alike(self, place: Place) -> bool:
        likeness = self._signals(place)["words"] + self._share_of_name(place.symbol) / 2
        return bool(place.symbol.name) and likeness >= _READS_ALIKE

    def _reached_from(self, start: list[Place]) -> set[Place]:
        """These places, what they use, what that uses, and so on."""
        reached, frontier = set(start), start
        for _ in range(_CALL_DEPTH):
            used = set()
            for place in frontier:
                if place.symbol.name:  # a file's top level mentions all that it imports
                    used |= set(self._uses[place]) - {place.symbol.short_name}
            classes = {place.symbol.name.partition(".")[0] for place in frontier}
            frontier = [
                place
                for place in self._uses.keys() - reached
                if place.symbol.short_name in used or _runs_unnamed(place.symbol, classes)
            ]
            reached.update(frontier)
        return reached

    @cached_property
    def _used_by_close_code(self) -> set[str]:
        close = [place for place, closeness in self.places.items() if closeness and place.symbol.name]
        return {name for place in close for name in self._uses[place]}

    @cached_property
    def _close_names(self) -> dict[str, set[str]]:
        """By file."""
        found = defaultdict(set)
        for place, closeness in self.places.items():
            if closeness:
                found[place.path].add(place.symbol.name)
        return dict(found)

    def _of_new(self, edit: LocalEdit) -> Closeness:
        """A definition that was missing: the issue asks for it, or close code already wants it."""
        by_name = self._by_name(edit.symbol)
        joins_close_class = self.places.get(Place(edit.file.old_path, edit.home))
        is_implied = joins_close_class and _runs_unnamed(edit.symbol, {edit.home.name})
        if is_implied or edit.symbol.short_name in self._used_by_close_code:
            return max(by_name, Closeness.REACHED)
        if not self.points_at_code and self._share_of_name(edit.symbol) >= _READS_ALIKE:
            return max(by_name, Closeness.WORDS)
        return by_name

    def _of_top_level(self, edit: LocalEdit) -> Closeness:
        """Outside any definition, an edit is as close as the names that it binds or sets up."""
        close = self._close_names.get(edit.file.old_path)
        if not close:
            return Closeness.NONE
        if edit.is_import:
            is_reached = bool(edit.changed_code_names & self._used_by_close_code)
        else:
            explains_it = edit.is_prose and self._changes_a_word_of("title", edit)
            is_reached = explains_it or bool(edit.mentions & close)
        return Closeness.REACHED if is_reached or "" in close else Closeness.NONE

    def _by_content(self, edit: LocalEdit) -> Closeness:
        """The edit writes or removes a line that the issue quotes, or a name that only the issue has."""
        if any(line.strip() in self._clues.lines for line in edit.text.split("\n")):
            return Closeness.SHOWN
        if any(map(self._is_the_issues_own, edit.changed_names)):
            return Closeness.WORDS
        echoes_title = not self.points_at_code and self._changes_a_word_of("title", edit)
        return Closeness.WORDS if echoes_title else Closeness.NONE

    def _is_the_issues_own(self, name: str) -> bool:
        """The issue writes it as code, the repository doesn't define it, and at most one symbol uses it."""
        is_given = self._clues.names.get(name, 0) >= IN_PROSE and bool(terms_of(name))
        return is_given and not self._leads.defining(name) and self._users[name] <= 1

    @cached_property
    def _users(self) -> Counter[str]:
        return Counter(name for names in self._uses.values() for name in names)

    def _changes_a_word_of(self, part: str, edit: LocalEdit) -> bool:
        return not self._clues.terms[part].keys().isdisjoint(count_terms(" ".join(edit.delta)))


def _runs_unnamed(symbol: Symbol, classes: Collection[str]) -> bool:
    """A class's own lines and special methods run wherever it is used."""
    owner, _, name = symbol.name.rpartition(".")
    if owner:
        return owner in classes and name.startswith("__")
    return symbol.kind == "class" and name in classes
