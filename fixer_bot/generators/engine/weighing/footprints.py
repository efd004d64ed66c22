"""Which lines of the edited function are run, before and after a candidate, whatever the runs assert.

A true fix leaves ordinary runs on their old way. An edit that only fits the example tends to send them down
other lines, or to switch code off, in ways that no assertion happens to notice.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.python.source import spliced
from fixer_bot.python.syntax import lines_of
from fixer_bot.running.worker.search.records import FunctionPlace


@dataclass(frozen=True)
class EditedFunction:
    """The function that holds a site, with its rows as some candidate leaves them."""

    place: FunctionPlace
    rows: list[str]

    @classmethod
    def at(cls, site: Site, candidate: Candidate) -> EditedFunction | None:
        """None where the edit takes effect at import, and so in no one function."""
        source, function = site.source, site.function
        if function is None or site.runs_at_import or candidate.needs_import:
            return None
        first = lines_of(function)[0]
        start, end = source.line_start(first), source.rows(function)[1]
        inside = (splice for splice in candidate.splices.get(source.path, ()) if start < splice.start <= end)
        text = spliced(source.text[:end], inside)[start:]
        return cls((source.path, first, function.name), [row.strip() for row in text.split("\n")])

    def named(self, offsets: Iterable[int]) -> frozenset[str]:
        """Lines go by their text, since an edit renumbers them."""
        return frozenset(self.rows[offset] for offset in offsets if 0 <= offset < len(self.rows))


@dataclass(frozen=True)
class Footprint:
    rows: frozenset[str]  # all of the function's
    in_variations: frozenset[str]
    by_test: Mapping[str, frozenset[str]]

    @property
    def reached(self) -> frozenset[str]:
        return self.in_variations.union(*self.by_test.values())


class Drift(NamedTuple):
    tests_on_their_way: int = 0  # none if any is diverted
    diverts_a_test: bool = False
    strands_code: bool = False


def drift(before: Footprint, after: Footprint) -> Drift:
    """Only the rows that the edit leaves standing are compared."""
    standing = before.rows & after.rows
    tests = [name for name, lines in before.by_test.items() if lines and name in after.by_test]
    diverts = any((before.by_test[name] ^ after.by_test[name]) & standing for name in tests)
    reached = before.in_variations.union(*(before.by_test[name] for name in tests))
    stranded = (reached & standing) - after.reached
    return Drift(0 if diverts else len(tests), diverts, bool(after.reached and stranded))
