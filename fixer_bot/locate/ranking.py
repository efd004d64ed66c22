"""Ranks a tree's files, and the symbols in them, by how likely an issue's fix is to lie there.

Take "`Cart.total` is a cent short", with a traceback through `round_cents`.

    clues      what the text holds: the names `Cart` and `total`, the word "cent"
    leads      what those mean in this tree: the files that define them, the frames, and a shortlist of files
    signals    a number for each lead, in each shortlisted file and symbol: `named`, `traced`, `words`...
    ranking    their weighted sums, made into chances: one model for files, one for the symbols of a file
"""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from fixer_bot.issue.model import Issue
from fixer_bot.locate.index import with_index
from fixer_bot.locate.leads import Executed, Leads
from fixer_bot.locate.signals import SignalReader, Signals
from fixer_bot.python.outline import Symbol
from fixer_bot.repo.tree import Tree

Weights = dict[str, dict[str, float]]

WEIGHTS = Path(__file__).with_name("weights.json")
# The issues that the weights are fitted to report no findings, their examples are not run, and no
# fix of theirs is to a test or a script.
_SET_BY_JUDGEMENT = {
    "file": {"reported": 10.0, "best_executed": 3.0, "test": -2.0, "around": -1.0},
    "symbol": {"reported": 10.0, "executed": 3.0},
}
_FILES = 20
_SYMBOLS = 3  # shown for a file whose share is over `_LIKELY_FILE`; for another, one
_LIKELY_FILE = 0.05
_CLOSE = 2  # in the logarithm of a chance: a symbol a seventh as likely as the best is still shown
_NAMED_FILE = 0.1  # the share of a file that isn't Python, and so has only its path to be found by


@dataclass(frozen=True)
class Location:
    """`symbol` is a dotted name within the file, or None for its top level. `score` runs from 0 to 1."""

    path: str
    symbol: str | None
    line: int
    score: float


@cache
def fitted(file: Path) -> Weights:
    """What `tools.fit` wrote: for each model, the weight of each signal."""
    weights: Weights = json.loads(file.read_text())
    return weights


def weighed(signals: Signals, weights: Mapping[str, float]) -> float:
    return sum(weight * signals[name] for name, weight in weights.items())


def _log_sum(scores: Iterable[float]) -> float:
    return math.log(sum(map(math.exp, scores)))


class Ranking:
    """The chance, as a logarithm, that the fix lies in a file, and in a symbol given its file."""

    def __init__(self, reader: SignalReader, weights: Weights | None = None) -> None:
        self.leads, self.reader = reader.leads, reader
        self._weights = {
            name: each | _SET_BY_JUDGEMENT[name] for name, each in (weights or fitted(WEIGHTS)).items()
        }
        self._symbol_scores = cache(self._score_symbols)
        self.symbol_chances = cache(self._symbol_chances)
        self.file_score = cache(lambda path: weighed(self.file_signals(path), self._weights["file"]))

    @cached_property
    def files(self) -> dict[str, float]:
        return {path: self.file_score(path) for path in self.leads.shortlist}

    def _score_symbols(self, path: str) -> dict[Symbol, float]:
        return {
            symbol: weighed(each, self._weights["symbol"])
            for symbol, each in self.reader.symbols(path).items()
        }

    def file_signals(self, path: str) -> Signals:
        return self.reader.file(path) | {"best_symbol": max(self._symbol_scores(path).values()) / 10}

    def file_chance(self, path: str) -> float:
        return min(0, self.file_score(path) - _log_sum(self.files.values()))

    def _symbol_chances(self, path: str) -> dict[Symbol, float]:
        total = _log_sum(self._symbol_scores(path).values())
        return {symbol: score - total for symbol, score in self._symbol_scores(path).items()}


def locate(issue: Issue, tree: Tree, cache: Path, executed: Executed | None = None) -> list[Location]:
    """The likeliest files, best first, each with its likeliest symbols. The example ran `executed`."""
    return with_index(
        tree, cache, lambda index: _locations(Ranking(SignalReader(Leads(issue, index, executed or {}))))
    )


def _locations(ranking: Ranking) -> list[Location]:
    leads, tree = ranking.leads, ranking.leads.index.tree
    shares = {path: math.exp(ranking.file_chance(path)) for path in ranking.files}
    for path in (*leads.named_paths, *leads.reported):
        if path not in leads.index.files and tree[path].is_file:
            shares[path] = _share_of_other_file(path, leads)
    if len(shares) < _FILES:
        rest = [path for path, entry in tree.items() if entry.is_file and path not in shares]
        shares.update(dict.fromkeys(sorted(rest, key=leads.roles.is_test)[:_FILES], 0.0))
    total = sum(shares.values()) or 1
    return [
        location
        for path in sorted(shares, key=shares.__getitem__, reverse=True)[:_FILES]
        for location in _within(path, shares[path] / total, ranking)
    ]


def _share_of_other_file(path: str, leads: Leads) -> float:
    return 2.0 if path in leads.reported else _NAMED_FILE * leads.named_paths[path] ** 4


def _within(path: str, share: float, ranking: Ranking) -> list[Location]:
    """Every row of a file bears the file's score, so that the rows stay in order."""
    if path not in ranking.files:
        return [Location(path, None, 1, round(share, 4))]
    chances = ranking.symbol_chances(path)
    shown = _SYMBOLS if share > _LIKELY_FILE else 1
    best = sorted(chances, key=chances.__getitem__, reverse=True)[:shown]
    close = [symbol for symbol in best if chances[symbol] > chances[best[0]] - _CLOSE]
    return [Location(path, symbol.name or None, symbol.line, round(share, 4)) for symbol in close]
