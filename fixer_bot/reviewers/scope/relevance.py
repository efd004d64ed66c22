"""In a repository large enough for ranks to mean something: the odds that a group belongs to the issue.

Two logistic models give log-odds, as a weighted sum of signals. `tools/fit.py` fits their weights to real
fixes, set against the fixes of other issues.

    alone     Could this group be the fix? It asks how `locate` ranks its place, and which words it shares
              with the issue.
    beside    Could it be a further part of the fix? It asks also how near and how alike it is to the groups
              that are already accepted.

So a one-line edit to a helper that fails `alone` can pass `beside` the function that calls it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, islice, product
from pathlib import Path

from fixer_bot.locate.clues import IN_EXAMPLE, phrases_in
from fixer_bot.locate.ranking import Ranking, Weights, fitted, weighed
from fixer_bot.locate.signals import Signals
from fixer_bot.locate.terms import count_terms
from fixer_bot.reviewers.scope.edits import LocalEdit, names_in
from fixer_bot.reviewers.scope.grouping import Group

WEIGHTS = Path(__file__).with_name("weights.json")
# A group is set beside this many of the likeliest edits, or time would grow with their square.
MOST_COMPARED = 60
_FLOOR = -12  # below this logarithm of a chance, one place is as unlikely as another
_MOST_PAIRED = 20  # edits on each side that are compared one with one
# These only bring a signal to about 0 to 1 for the fitting. Change one, and the weights must be fitted again.
_LOG_FILES, _LOG_LINES, _LOG_ODDS = 5, 3, 5
_FROM_LOCATE = (
    "words",
    "prose",
    "title",
    "named",
    "owner_named",
    "name_words",
    "name_in_title",
    "traced",
    "called",
)


def _scaled(log_chance: float, floor: float) -> float:
    """1 for a certainty, and 0 at the floor or below."""
    return 1 - max(floor, log_chance) / floor


def _strongest(signals: Iterable[Signals]) -> Signals:
    rows = list(signals)
    return {name: max(row[name] for row in rows) for name in rows[0]}


class Relevance:
    def __init__(self, ranking: Ranking, weights: Weights | None = None) -> None:
        self.weights = weights or fitted(WEIGHTS)
        self.ranking, self._leads = ranking, ranking.leads
        self.signals: Callable[[Group], Signals] = cache(self._signals)

    def likely(self, groups: Sequence[Group], sure: Sequence[Group] = (), bar: float = 0) -> list[Group]:
        """The `sure` groups, and those of the others whose odds clear the bar, the likeliest judged first."""
        kept = list(sure)
        for group in sorted(groups, key=self.alone, reverse=True):
            odds = self.beside(group, kept) if kept else self.alone(group)
            if odds > bar:
                kept.append(group)
        return kept

    def alone(self, group: Group) -> float:
        """Above zero, the group may be the fix."""
        return weighed(self.signals(group), self.weights["alone"])

    def beside(self, group: Group, kept: Sequence[Group]) -> float:
        """Above zero, the group may be a further part of the fix that `kept` began."""
        return weighed(self.signals_beside(group, kept), self.weights["beside"])

    def _signals(self, group: Group) -> Signals:
        return {
            "bias": 1,
            "files": math.log(len(self._leads.sources) + 1) / _LOG_FILES,
            **_strongest(self._place(edit) | self._content(edit) for edit in group),
        }

    def _place(self, edit: LocalEdit) -> Signals:
        """How well the issue points at where the edit is."""
        path = edit.file.old_path
        if path not in self._leads.index.files:
            return dict.fromkeys(("file", "symbol", "place", "rank", "file_words", *_FROM_LOCATE), 0)
        signals = self.ranking.reader.symbols(path)
        home = edit.home if edit.home in signals else next(iter(signals))
        file, symbol = self.ranking.file_chance(path), self.ranking.symbol_chances(path)[home]
        score = self.ranking.file_score(path)
        rank = 1 + sum(other > score for other in self.ranking.files.values())
        return {
            "file": _scaled(file, _FLOOR),
            "symbol": _scaled(symbol, _FLOOR),
            "place": _scaled(file + symbol, 2 * _FLOOR),
            "rank": 1 / math.sqrt(rank),
            "file_words": self._leads.file_words["words"][path],
            **{name: signals[home][name] for name in _FROM_LOCATE},
        }

    def _content(self, edit: LocalEdit) -> Signals:
        """How much of the issue is in what the edit writes."""
        leads, clues = self._leads, self._leads.clues
        changed = count_terms(" ".join([*edit.delta, edit.symbol.short_name if edit.is_new else ""]))
        lines = edit.terms.union(count_terms(edit.symbol.name))
        coded = [name for name in names_in(edit.text) if clues.names.get(name, 0) >= IN_EXAMPLE]
        return {
            "changed_in_issue": leads.words.covered(changed, "words"),
            "lines_in_issue": leads.words.covered(lines, "words"),
            "lines_in_prose": leads.words.covered(lines, "prose"),
            "title_in_lines": self._echoed(lines, "title"),
            "prose_in_lines": self._echoed(lines, "prose"),
            "title_in_changed": self._echoed(changed, "title"),
            "rare_name": max(map(self._rarity, coded), default=0),
            "quotes": any(line.strip() in clues.lines for line in edit.text.split("\n")),
            "phrase": bool(phrases_in(edit.text) & clues.phrases),
        }

    def _rarity(self, name: str) -> float:
        rarity = self._leads.words.rarity
        return max(map(rarity, count_terms(name)), default=0) / rarity("")

    def _echoed(self, terms: Iterable[str], query: str) -> float:
        return math.sqrt(self._leads.words.echoed(terms, query))

    def signals_beside(self, group: Group, kept: Sequence[Group]) -> Signals:
        others = list(islice(chain.from_iterable(kept), MOST_COMPARED))
        pairs = product(group[:_MOST_PAIRED], others[:_MOST_PAIRED])
        lines = sum(len(edit.added) + len(edit.removed) for edit in group)
        return {
            "bias": 1,
            "alone": self.alone(group) / _LOG_ODDS,
            "best": max(map(self.alone, kept[:MOST_COMPARED])) / _LOG_ODDS,
            "lines": math.log1p(lines) / _LOG_LINES,
            "prose": all(edit.is_prose for edit in group),
            "imports": all(edit.is_import for edit in group),
            "alike": self._alike(group, others),
            **_strongest(self._nearness(edit, other) for edit, other in pairs),
        }

    def _alike(self, one: Sequence[LocalEdit], other: Sequence[LocalEdit]) -> float:
        """The cosine between the words of two sets of edits."""
        ours, theirs = ({term for edit in edits for term in edit.terms} for edits in (one, other))

        def weight(terms: set[str]) -> float:
            return math.fsum(self._leads.words.rarity(term) ** 2 for term in terms)

        return math.sqrt(weight(ours & theirs) / (math.sqrt(weight(ours) * weight(theirs)) or 1))

    def _nearness(self, edit: LocalEdit, other: LocalEdit) -> Signals:
        same_file = edit.path == other.path
        owners = [edit.symbol.name.partition(".")[0], other.symbol.name.partition(".")[0]]
        imports = self._leads.graph.imports
        return {
            "same_file": same_file,
            "same_class": same_file and owners[0] == owners[1] != "",
            "same_folder": edit.path.rpartition("/")[0] == other.path.rpartition("/")[0],
            "imported": same_file or edit.path in imports(other.path) or other.path in imports(edit.path),
            "calls": _calls(edit, other) or _calls(other, edit),
        }


def _calls(caller: LocalEdit, called: LocalEdit) -> bool:
    name = called.symbol.short_name
    return name in caller.body_names and name != caller.symbol.short_name
