"""One issue set against one tree: the files, symbols and lines that it points at."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, cached_property
from pathlib import PureWindowsPath

from fixer_bot.issue.model import Issue
from fixer_bot.locate.clues import read_clues
from fixer_bot.locate.index import Index
from fixer_bot.locate.path_finder import PathFinder
from fixer_bot.locate.words import Words
from fixer_bot.python.imports import import_graph
from fixer_bot.python.outline import symbol_at
from fixer_bot.python.roles import roles_of

Executed = Mapping[str, Collection[int]]

_FRAMES = 200  # of a traceback's end; more is a recursion
_NAMESAKES = 3  # files that one frame may mean
# The shortlist need only hold the right file somewhere, so its size and weights are set by judgement.
_SHORTLIST = 30
_REPORTED, _SUPPORTING, _NAMED_MODULE = 2, 0.5, 0.3  # beside 1 for the best match of all the issue's words
_OUTSIDE_THE_PRODUCT = 0.3  # a factor for tests, examples and scripts
_AROUND = re.compile(r"(^|/)(docs?|examples?|benchmarks?|tutorials?|galleries|scripts|tools|bin|_?vendor)/")


def is_around(path: str) -> bool:
    """Whether a file stands around the product, as examples and scripts do, and is no part of it."""
    return _AROUND.search(path) is not None


class Leads:
    def __init__(self, issue: Issue, index: Index, executed: Executed) -> None:
        self.issue, self.index, self.executed = issue, index, executed
        self.clues = read_clues(issue)
        self.words = Words(index, self.clues.terms)
        self.graph = import_graph(index.tree, index.cache)
        self.roles = roles_of(index.tree)
        self.sources = [path for path in index.files if not self.roles.is_test(path)]
        self.defining = cache(index.defining)
        self._find = cache(PathFinder(index.tree).find)

    @cached_property
    def named_paths(self) -> dict[str, float]:
        """Files that the issue names by path. A name that several files bear is shared among them."""
        named: dict[str, float] = {}
        for written, strength in self.clues.paths.items():
            found = self._find(written)
            named.update({path: max(named.get(path, 0), strength / len(found)) for path in found})
        return named

    @cached_property
    def named_modules(self) -> set[str]:
        return {path for name in self.clues.dotted for path in self.graph.files_of(name)}

    def _lines(self, places: Collection[tuple[str, int]]) -> dict[str, set[int]]:
        lines: dict[str, set[int]] = {}
        for written, line in places:
            for path in self._find(written):
                lines.setdefault(path, set()).add(line)
        return lines

    @cached_property
    def linked(self) -> dict[str, set[int]]:
        """The lines that the issue gives by number, outside a traceback."""
        # By file name, as a Windows path is spelt one way in a frame and another in the text.
        framed = {(PureWindowsPath(frame.path).name, frame.line) for frame in self.issue.frames}
        places = self.clues.places
        return self._lines(
            [(path, line) for path, line in places if (PureWindowsPath(path).name, line) not in framed]
        )

    @cached_property
    def reported(self) -> dict[str, set[int]]:
        """The lines of the ruff, mypy and secret findings that the issue reports."""
        return self._lines([(finding.path, finding.line or 0) for finding in self.issue.findings])

    @cached_property
    def traced(self) -> dict[str, dict[str, float]]:
        """The symbols in the issue's traceback, by file: 1 for the deepest, then less and less."""
        traced: dict[str, dict[str, float]] = {}
        depth = 0
        for frame in reversed(self.issue.frames[-_FRAMES:]):
            found = [path for path in self._find(frame.path) if path in self.index.files]
            depth += bool(found)
            for path in found[:_NAMESAKES]:
                symbols = [passage.symbol for passage in self.index.passages(path)]
                # The reporter's version may differ, so the name counts for more than the line.
                alike = [symbol for symbol in symbols[1:] if symbol.short_name == frame.function]
                nearest = sorted(alike, key=lambda symbol: abs(symbol.line - frame.line))
                symbol = nearest[0] if nearest else symbol_at(symbols, frame.line)
                traced.setdefault(path, {}).setdefault(symbol.name, 1 / depth)
        return traced

    def uniqueness(self, name: str) -> float:
        """1 for a name with one definition, less for one with many."""
        return 1 / math.sqrt(sum(self.defining(name).values()) or 1)

    def naming(self, name: str) -> float:
        """How surely the issue means one definition of this name."""
        strength = self.clues.names.get(name, 0)
        return strength and strength * self.uniqueness(name)

    @cached_property
    def definers(self) -> dict[str, float]:
        """How much of what the issue names each file defines."""
        scores: dict[str, float] = defaultdict(float)
        for name in self.clues.names:
            for path in self.defining(name):
                scores[path] += self.naming(name) * (1 + (name in self.clues.title_names))
        return dict(scores)

    @cached_property
    def file_words(self) -> dict[str, dict[str, float]]:
        """Each query's score of each file, as a share of the best among the files that aren't tests."""
        shares = {}
        for name, scores in self.words.files.items():
            best = max((scores[path] for path in self.sources), default=0) or 1
            shares[name] = {path: min(1, score / best) for path, score in scores.items()}
        return shares

    @cached_property
    def shortlist(self) -> list[str]:
        """The files worth a closer look."""
        words, most = self.file_words, max(self.definers.values(), default=1)
        sources = {path for path in self.sources if not is_around(path)}

        def promise(path: str) -> float:
            pointed = (
                self.named_paths.get(path, 0) + (path in self.traced) + _REPORTED * (path in self.reported)
            )
            score = words["words"][path] + _SUPPORTING * (words["prose"][path] + words["title"][path])
            score += _SUPPORTING * (self.definers.get(path, 0) / most + (path in self.executed))
            score += _NAMED_MODULE * (path in self.named_modules)
            return pointed + score * (1 if path in sources else _OUTSIDE_THE_PRODUCT)

        return sorted(self.index.files, key=promise, reverse=True)[:_SHORTLIST]
