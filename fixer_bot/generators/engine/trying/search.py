"""Trying candidates, likeliest first, until none that is left could change the decision.

One queue holds suspect statements and candidates, by their priors. For `return ordered[0]` on an empty list:

1. The statement's turn comes, and its edits join the queue: `ordered[1]`, `ordered[-1]`, and the sketch
   `if <open>: return None`.
2. The sketch is tried as a probe, with its condition simply true. That mends the example.
3. Only now do its real conditions join the queue: `not ordered`, `len(ordered) < 2`, ...
4. `not ordered` passes, and once it is weighed the bar rises, so that far weaker candidates are never run.

Nothing here reads a clock or counts the cores, so the same candidates are tried in the same order anywhere.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from fixer_bot.generators.engine.edits import edits_at
from fixer_bot.generators.engine.edits.naturalness import MOST_NATURAL, naturalness
from fixer_bot.generators.engine.edits.predicates import fillings
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.generators.engine.edits.twins import twins_of
from fixer_bot.generators.engine.trying.bench import Bench, ExampleOutcome
from fixer_bot.generators.engine.trying.candidate import UNPATCHED, Candidate
from fixer_bot.generators.engine.trying.goal import Goal
from fixer_bot.running.worker.search.records import VISIT

# Set by judgement on `benchmarks/cases`. They order the search and end it; none is evidence for a candidate.
_NEGLIGIBLE = 0.02  # a prior that is too low to be written even with no rival
_BEST_EDIT = 0.7  # the odds expected of a statement's likeliest edit, before its edits are made
_LIKELY_EDIT = 0.3
_REMEMBERED_BONUS = 3.0
_PROBE_OF_EVERY_VISIT = 2 / 3  # a probe's prior, as a share of its sketch's
_PROBE_OF_ONE_VISIT = 1 / 2
_MOVED_ONLY = 1 / 4  # on the prior of a first edit that mends no check

_ROUND = 0.3  # the work that is handed to the bench at once; more would run candidates after the bar rose
_MAKING_EDITS = 0.01  # the work of making one statement's edits
_EVERY_VISIT = 0
_EARLY_VISITS = 3

Passing = list[tuple[Candidate, ExampleOutcome]]


@dataclass(frozen=True)
class _Queued:
    """`first` is an edit that has made progress already; `sketch` is set where the candidate is its probe."""

    candidate: Candidate
    first: Candidate = UNPATCHED
    sketch: Edit | None = None


@dataclass(frozen=True)
class _Unopened:
    """A statement whose edits are not made yet."""

    site: Site
    first: Candidate


def visits_to_force(count: int) -> list[int]:
    """All visits at once; in a loop also the last and the first few, where edge cases lie."""
    if count <= 1:
        return [_EVERY_VISIT]
    early = range(1, min(count - 1, _EARLY_VISITS) + 1)
    return [_EVERY_VISIT, count, *early]


class Search:
    def __init__(self, bench: Bench, goal: Goal, remembered: Sequence[str]) -> None:
        self.tried = 0
        self.work = 0.0  # besides the bench's
        self._bench, self._goal, self._remembered = bench, goal, remembered
        self._bar = _NEGLIGIBLE
        self._partial: list[Candidate] = []  # each mends some of the example and breaks none of it
        self._moved: list[Candidate] = []  # each leaves it failing, but in another way
        self._queue: list[tuple[float, int, _Queued | _Unopened]] = []
        self._arrivals = itertools.count()
        self._waiting: list[_Queued] = []  # the next round, taken from the queue while the workers were busy
        self._seen: set[object] = set()

    def add_sites(self, sites: Iterable[Site], first: Candidate = UNPATCHED) -> None:
        for site in sites:
            self._enqueue(_Unopened(site, first), _BEST_EDIT * site.suspicion * first.prior)

    def could_matter(self, prior: float) -> bool:
        return prior >= self._bar

    def raise_bar(self, prior: float) -> None:
        self._bar = max(self._bar, prior)

    @property
    def best_left(self) -> float:
        """The prior of the likeliest untried candidate that could matter; 0 once the search is done."""
        prior = max([self._best_queued, *(queued.candidate.prior for queued in self._waiting)])
        return prior if self.could_matter(prior) else 0

    @property
    def _best_queued(self) -> float:
        return -self._queue[0][0] if self._queue else 0

    def run(self, on_pass: Callable[[Passing], None], may_go_on: Callable[[], bool]) -> None:
        """Call `on_pass` with each round's candidates that make the example pass."""
        while self.best_left and may_go_on():
            round_ = self._waiting or self._next_round()
            self._bench.begin([queued.candidate for queued in round_])
            self._waiting = self._next_round()
            self.tried += len(round_)
            passing = []
            for queued, outcome in zip(round_, self._bench.outcomes(), strict=True):
                if queued.sketch:
                    self._fill(queued.sketch, queued.first, outcome)
                elif self._goal.is_met(outcome):
                    passing.append((queued.candidate, outcome))
                elif queued.first is UNPATCHED and self._goal.has_moved(outcome):
                    self._note_progress(queued.candidate, outcome)
            on_pass(passing)

    def leads(self, most: int) -> list[Candidate]:
        """The edits to try a second edit beside. One that mends a check has evidence of its own."""
        moved = [replace(candidate, prior=candidate.prior * _MOVED_ONLY) for candidate in self._moved]
        return [*_likeliest_first(self._partial), *_likeliest_first(moved)][:most]

    def _fill(self, sketch: Edit, first: Candidate, outcome: ExampleOutcome) -> None:
        """Queue a sketch's real conditions, if its probe did more than the first edit does alone."""
        mended_already = 1 if first in self._partial else 0
        if self._goal.mended(outcome) > mended_already:
            self._add_edits(fillings(sketch, self._least_odds(sketch.site, first)), first)

    def _note_progress(self, candidate: Candidate, outcome: ExampleOutcome) -> None:
        mends_a_check = self._goal.mended(outcome) > 0
        if mends_a_check:
            self._partial.append(candidate)
        else:
            self._moved.append(candidate)
        edit, *others = candidate.edits
        is_worth_repeating = not others and (mends_a_check or edit.odds >= _LIKELY_EDIT)
        if is_worth_repeating and (twins := twins_of(edit)):
            self._add(_Queued(Candidate((edit, *twins), candidate.prior)))

    def _next_round(self) -> list[_Queued]:
        round_: list[_Queued] = []
        work = 0.0
        while work < _ROUND and self.could_matter(self._best_queued):
            _, _, item = heapq.heappop(self._queue)
            if isinstance(item, _Unopened):
                self.work += _MAKING_EDITS
                self._add_edits(edits_at(item.site, self._least_odds(item.site, item.first)), item.first)
            elif self.could_matter(item.candidate.prior):
                round_.append(item)
                work += self._bench.cost_of(item.candidate)
        return round_

    def _least_odds(self, site: Site, first: Candidate) -> float:
        """What an edit there needs to reach the bar, allowing for what its naturalness may add."""
        return self._bar / (MOST_NATURAL * site.suspicion * first.prior)

    def _add_edits(self, edits: Iterable[Edit], first: Candidate) -> None:
        # Of two ways to write the same text only the first is tried, so the likelier goes first.
        for edit in sorted(edits, key=lambda edit: -edit.odds):
            prior = first.prior * edit.site.suspicion * edit.odds
            if edit.is_sketch:
                self._add_probes(edit, prior, first)
            else:
                self._add(_Queued(Candidate((*first.edits, edit), prior * naturalness(edit)), first))

    def _add_probes(self, sketch: Edit, prior: float, first: Candidate) -> None:
        """Before any condition is tried: would departing from the old code help at all, on any visit?"""
        visits = sketch.site.known.trace.visits
        for visit in visits_to_force(max(visits.get(line, 0) for line in sketch.site.lines)):
            probe = sketch.filled(f"{VISIT}({visit})", f"not {VISIT}({visit})")
            share = _PROBE_OF_EVERY_VISIT if visit == _EVERY_VISIT else _PROBE_OF_ONE_VISIT
            self._add(_Queued(Candidate((*first.edits, probe), prior * share), first, sketch))

    def _add(self, queued: _Queued) -> None:
        candidate = queued.candidate
        effect = candidate.effect
        if effect in self._seen or (len(candidate.edits) > 1 and candidate.overlaps):
            return
        self._seen.add(effect)
        # Memory decides what is tried first, and never what is believed.
        is_remembered = candidate.edits[-1].kind in self._remembered
        self._enqueue(queued, candidate.prior * (_REMEMBERED_BONUS if is_remembered else 1))

    def _enqueue(self, item: _Queued | _Unopened, priority: float) -> None:
        heapq.heappush(self._queue, (-priority, next(self._arrivals), item))


def _likeliest_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.prior)
