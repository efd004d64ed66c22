"""BM25 of an issue's words against files, and against the symbols in them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from fixer_bot.locate.index import Index, Passage
from fixer_bot.locate.terms import terms_of

_K1, _B = 1.2, 0.75  # BM25's customary values
_FEW_FILES, _ONE_FILE_IN = 8, 30  # a name is rare that is in no more files than either allows
_PASSAGE_LENGTH = 80  # terms in a typical function


def _damping(relative_length: float) -> float:
    """How many repeats of a term give half its weight."""
    return _K1 * (1 - _B + _B * relative_length)


class Words:
    """`texts` are parts of the issue, such as its title, each of which is a query of its own."""

    def __init__(self, index: Index, texts: Mapping[str, Counter[str]]) -> None:
        self._index = index
        self.holders = cache(index.holders)
        self.queries = {
            name: {
                term: self.rarity(term) * count / (count + 2)
                for term, count in terms.items()
                if self.holders(term)
            }
            for name, terms in texts.items()
        }

    def rarity(self, term: str) -> float:
        return math.log((len(self._index.files) + 1) / (self.holders(term) + 0.5))

    def is_rare(self, name: str) -> bool:
        """Whether so few files hold a name that two edits are unlikely to share it by chance."""
        limit = max(_FEW_FILES, len(self._index.files) / _ONE_FILE_IN)
        return any(self.holders(term) <= limit for term in terms_of(name)[-1:])

    @cached_property
    def files(self) -> dict[str, dict[str, float]]:
        """Each query's score of each file."""
        lengths = {file.id: file.length for file in self._index.files.values()}
        usual = sum(lengths.values()) / (len(lengths) or 1) or 1
        damping = {id: _damping(length / usual) for id, length in lengths.items()}
        scores: dict[str, dict[int, float]] = {name: defaultdict(float) for name in self.queries}
        for term in sorted(set().union(*self.queries.values())):
            found = [
                (id, count / (count + damping[id]))
                for id, count in self._index.postings(term)
                if id in damping
            ]
            for name, query in self.queries.items():
                if weight := query.get(term):
                    score = scores[name]
                    for id, frequency in found:
                        score[id] += weight * frequency
        return {
            name: {path: score[file.id] for path, file in self._index.files.items()}
            for name, score in scores.items()
        }

    def passage(self, passage: Passage) -> dict[str, float]:
        """Each query's score of one symbol."""
        terms = passage.terms
        damping = _damping(sum(terms.values()) / _PASSAGE_LENGTH)
        return {
            name: math.fsum(
                [query[term] * terms[term] / (terms[term] + damping) for term in terms.keys() & query.keys()]
            )
            for name, query in self.queries.items()
        }

    def covered(self, terms: Iterable[str], query: str) -> float:
        """The share of some terms that a query holds, the rare ones counting for more."""
        own = set(terms)
        held = math.fsum(map(self.rarity, own & self.queries[query].keys()))
        return held and held / (math.fsum(map(self.rarity, own)) + 1)

    def echoed(self, terms: Iterable[str], query: str) -> float:
        """The share of a query that some terms hold."""
        weights = self.queries[query]
        held = math.fsum([weights[term] for term in weights.keys() & terms])
        return held and held / sum(weights.values())
