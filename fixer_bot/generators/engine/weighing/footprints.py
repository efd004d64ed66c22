"""Which lines of the edited function are run, before and after a candidate, whatever the runs assert.

A true fix leaves ordinary runs on their old way. An edit that only fits the example tends to send them down
other lines, or to switch code off, in ways that no assertion happens to notice.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.trying.bench import Place
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.python.source import spliced
from fixer_bot.python.syntax import lines_of


@dataclass(frozen=True)
class Watched:
    """The function that holds a site, with its rows as some candidate leaves them."""

    place: Place | None
    rows: list[str]

    @classmethod
    def at(cls, site: Site, candidate: Candidate) -> Watched:
        source, function = site.source, site.function
        if function is None or site.runs_at_import or candidate.needs_import:
            return cls(None, [])
        first = lines_of(function)[0]
        start, end = source.line_start(first), source.rows(function)[1]
        inside = (each for each in candidate.splices.get(source.path, ()) if start < each.start <= end)
        text = spliced(source.text[:end], inside)[start:]
        return cls((source.path, first, function.name), [row.strip() for row in text.split("\n")])

    def named(self, offsets: Iterable[int]) -> frozenset[str]:
        """Lines go by their text, since an edit renumbers them."""
        return frozenset(self.rows[at] for at in offsets if 0 <= at < len(self.rows))


@dataclass(frozen=True)
class Footprint:
    rows: frozenset[str]  # all of the function's
    in_variations: frozenset[str]
    by_test: Mapping[str, frozenset[str]]

    @property
    def reached(self) -> frozenset[str]:
        return self.in_variations.union(*self.by_test.values())


def drift(before: Footprint, after: Footprint) -> dict[str, float]:
    """The evidence for a candidate, as factors on its weight."""
    standing = before.rows & after.rows
    tests = [name for name, lines in before.by_test.items() if lines and name in after.by_test]
    is_diverted = any((before.by_test[name] ^ after.by_test[name]) & standing for name in tests)
    reached = before.in_variations.union(*(before.by_test[name] for name in tests))
    return {
        "tests on their old way": 0.6 if is_diverted else (1 + len(tests)) ** 0.15,
        "code still in use": 0.4 if after.reached and (reached & standing) - after.reached else 1.0,
    }
