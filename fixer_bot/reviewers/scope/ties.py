"""How closely an issue is tied to an edit, by names and calls. This holds in a repository of any size."""

import re
from collections.abc import Collection
from enum import IntEnum
from functools import cached_property

from fixer_bot.issue.model import ReportedFinding
from fixer_bot.locate.clues import IN_EXAMPLE, IN_PROSE
from fixer_bot.locate.index import Passage
from fixer_bot.locate.signals import Signs
from fixer_bot.locate.terms import count_terms, terms_of
from fixer_bot.python.outline import Symbol
from fixer_bot.reviewers.scope.edits import Edit, names_in
from fixer_bot.secrets.masking import mask

_DEPTH = 4
_SHARE_OF_BEST = 0.5
Place = tuple[str, Symbol]


class Tie(IntEnum):
    NONE = 0
    WORDS = 1  # it reads like the issue
    REACHED = 2  # code that the issue points at uses it
    SHOWN = 3  # the example calls it, or the traceback passes through it
    NAMED = 4  # the issue speaks of it


def answers(edit: Edit, finding: ReportedFinding) -> bool:
    """Whether the edit is where a reported finding is, or about the name that it quotes."""
    if not finding.is_in(edit.file.old_path):
        return False
    if finding.reviewer == "secrets":
        removed = edit.old.text(edit.removed)
        if mask(removed) != removed:
            return True
    quoted = names_in(" ".join(re.findall(r"[`\"']([\w.]+)[`\"']", finding.message)))
    if edit.symbol.kind != "function" and quoted & (names_in(" ".join(edit.code_delta)) | {edit.symbol.name}):
        return True
    if finding.line is None:
        return bool(quoted & names_in(" ".join(edit.code_delta)))
    if edit.symbol.kind == "function":
        return finding.line in edit.old.lines_of(edit.symbol.name)
    if finding.code.startswith(("I0", "E402")) and edit.is_import:
        return True
    beside = {hunk.old_start + step for hunk in edit.hunks if not hunk.removed for step in (-1, 0)}
    return finding.line in {*edit.old.whole_statements(edit.removed), *beside}


class Ties:
    """Reads every symbol of the shortlisted files: in a small repository, those are all that there are."""

    def __init__(self, signs: Signs) -> None:
        self._evidence, self._clues, self._signs = signs.evidence, signs.evidence.clues, signs
        self._in_prose = names_in(self._clues.prose)

    @cached_property
    def _passages(self) -> dict[Place, Passage]:
        evidence = self._evidence
        wanted = {*evidence.sources, *evidence.traced, *evidence.named_paths}
        return {
            (path, passage.symbol): passage
            for path in evidence.shortlist
            if path in wanted
            for passage in evidence.index.passages(path)
        }

    def is_spoken_of(self, edit: Edit) -> bool:
        """Whether the issue's own sentences hold the name, even as a plain word."""
        return edit.symbol.short_name in self._in_prose

    def echoes_issue(self, edit: Edit) -> bool:
        """Whether the edit's name, or what it writes, is in the issue's own words."""
        return (
            bool(self._by_content(edit))
            or self._share_of_name(edit.symbol) >= _SHARE_OF_BEST
            or not edit.terms.isdisjoint(self._clues.terms["title"])
            or not self._clues.terms["prose"].keys().isdisjoint(count_terms(" ".join(edit.delta)))
        )

    def is_only_implied(self, edit: Edit) -> bool:
        """A special method that nothing in the issue names or shows, tied just by being in the class."""
        name = edit.symbol.short_name
        if edit.symbol.kind != "function" or not name.startswith("__") or self.of(edit) > Tie.REACHED:
            return False
        shown = {name.strip("_"), *names_in(" ".join(edit.code_delta))} - {"self"}
        return shown.isdisjoint(self._clues.names) and not (edit.removed and name != "__init__")

    def _share_of_name(self, symbol: Symbol) -> float:
        words = terms_of(symbol.short_name)[:-1] or terms_of(symbol.short_name)
        return sum(word in self._clues.terms["prose"] for word in words) / (len(words) or 1)

    def _by_name(self, symbol: Symbol) -> Tie:
        strength = self._clues.names.get(symbol.short_name, 0)
        if strength >= IN_EXAMPLE:
            return Tie.NAMED if strength >= IN_PROSE else Tie.SHOWN
        return Tie.WORDS if self._share_of_name(symbol) == 1 else Tie.NONE

    def _direct(self, place: Place) -> Tie:
        signals, tie = self._signs.symbols(place[0])[place[1]], self._by_name(place[1])
        if tie and not self._is_meant(place):
            tie = Tie.NONE
        if signals["reported"] or signals["linked"] or signals["traced_deep"] == 1:
            return Tie.NAMED
        if signals["traced"] or signals["quoted"] or signals["message"]:
            return max(tie, Tie.SHOWN)
        return tie

    def _is_meant(self, place: Place) -> bool:
        """Naming `Cart.total` says nothing of `Order.total`."""
        files = self._evidence.named_modules | self._evidence.named_paths.keys()

        def is_qualified(each: Place) -> bool:
            owner = each[1].name.rpartition(".")[0]
            return owner in self._clues.names if owner else each[0] in files

        namesakes = [each for each in self._passages if each[1].short_name == place[1].short_name]
        return is_qualified(place) or not any(map(is_qualified, namesakes))

    @cached_property
    def _direct_ties(self) -> dict[Place, Tie]:
        return {place: self._direct(place) for place in self._passages}

    @cached_property
    def points_at_code(self) -> bool:
        """Whether the issue names or shows some function or variable of the repository."""
        return any(
            tie >= Tie.SHOWN and symbol.kind != "class" for (_, symbol), tie in self._direct_ties.items()
        )

    @cached_property
    def places(self) -> dict[Place, Tie]:
        ties = dict(self._direct_ties)
        if not self.points_at_code:
            alike = [place for place in ties if ties[place] == Tie.WORDS or self._reads_alike(place)]
            self._spread(alike, ties, Tie.WORDS)
        self._spread([place for place in ties if ties[place] >= Tie.SHOWN], ties, Tie.REACHED)
        return ties

    def _reads_alike(self, place: Place) -> bool:
        words = self._signs.symbols(place[0])[place[1]]["words"]
        return bool(place[1].name) and words + self._share_of_name(place[1]) / 2 >= _SHARE_OF_BEST

    def _spread(self, start: list[Place], ties: dict[Place, Tie], tie: Tie) -> None:
        """Give at least `tie` to these places, to what they use, and to what that uses."""
        seen, frontier = set(start), start
        for _ in range(_DEPTH):
            used = {
                name
                for place in frontier
                if place[1].name
                for name in self._passages[place].uses
                if name != place[1].short_name
            }
            classes = {symbol.name.partition(".")[0] for _, symbol in frontier}
            frontier = [
                place
                for place in self._passages
                if place not in seen and (place[1].short_name in used or _is_implicit(place[1], classes))
            ]
            seen.update(frontier)
        ties.update({place: max(ties[place], tie) for place in seen})

    def of(self, edit: Edit) -> Tie:
        if edit.symbol.kind == "module":
            tie = self._of_top_level(edit)
        elif edit.is_new:
            tie = self._of_new(edit)
        else:
            tie = self.places.get((edit.file.old_path, edit.home), Tie.NONE)
        return max(tie, self._by_content(edit))

    def _is_used(self, names: Collection[str]) -> bool:
        tied = (self._passages[place] for place, tie in self.places.items() if tie and place[1].name)
        return any(name in passage.uses for passage in tied for name in names)

    def _of_new(self, edit: Edit) -> Tie:
        """A definition that is missing: the issue asks for it, or tied code already wants it."""
        owner = self.places.get((edit.file.old_path, edit.home))
        if self._is_used([edit.symbol.short_name]) or (owner and _is_implicit(edit.symbol, {edit.home.name})):
            return max(Tie.REACHED, self._by_name(edit.symbol))
        alike = not self.points_at_code and self._share_of_name(edit.symbol) >= _SHARE_OF_BEST
        return self._by_name(edit.symbol) or (Tie.WORDS if alike else Tie.NONE)

    def _of_top_level(self, edit: Edit) -> Tie:
        """Outside any definition, an edit is as close as the names that it binds or sets up."""
        here = {
            symbol.name for (path, symbol), tie in self.places.items() if tie and path == edit.file.old_path
        }
        if edit.is_import:
            is_tied = bool(here) and self._is_used(names_in(" ".join(edit.code_delta)))
        else:
            is_tied = not here.isdisjoint(edit.mentions) or (
                edit.is_prose and bool(here) and self._echoes_title(edit)
            )
        return Tie.REACHED if is_tied or "" in here else Tie.NONE

    def _echoes_title(self, edit: Edit) -> bool:
        return not self._clues.terms["title"].keys().isdisjoint(count_terms(" ".join(edit.delta)))

    def _by_content(self, edit: Edit) -> Tie:
        """The edit writes or removes a line that the issue quotes, or a name that only the issue has."""
        if any(line.strip() in self._clues.lines for line in edit.text.split("\n")):
            return Tie.SHOWN
        for name in names_in(" ".join(edit.delta)):
            is_given = self._clues.names.get(name, 0) >= IN_PROSE and not self._evidence.defining(name)
            if is_given and terms_of(name) and sum(name in each.uses for each in self._passages.values()) < 2:
                return Tie.WORDS
        return Tie.WORDS if not self.points_at_code and self._echoes_title(edit) else Tie.NONE


def _is_implicit(symbol: Symbol, classes: set[str]) -> bool:
    """A class's own lines and special methods run wherever it is used, without being named."""
    owner, _, name = symbol.name.rpartition(".")
    return owner in classes and name.startswith("__") if owner else symbol.kind == "class" and name in classes
