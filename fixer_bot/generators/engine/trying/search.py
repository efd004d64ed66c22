"""Trying candidates, likeliest first, until none that is left could change the decision."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from fixer_bot.generators.engine.edits import edits_at
from fixer_bot.generators.engine.edits.naturalness import naturalness
from fixer_bot.generators.engine.edits.predicates import fillings
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.generators.engine.edits.twins import twins_of
from fixer_bot.generators.engine.trying.bench import Bench, Outcome, Result
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.trying.commands import CommandBench

_NEGLIGIBLE = 0.02
_COST_OF_IMPORT = 8  # in ordinary candidates
_REMEMBERED_BONUS = 3.0


@dataclass(frozen=True)
class Trial:
    """`first` is an edit that has made progress already; `sketch` is set while the condition is open."""

    candidate: Candidate
    first: Candidate = field(default_factory=Candidate)
    sketch: Edit | None = None


@dataclass
class Goal:
    """What the example's checks do on the base, and which of them must hold."""

    base: list[Result]
    firm: list[bool]

    def is_met(self, outcome: Outcome) -> bool:
        return self._is_whole(outcome) and all(
            r.holds for r, firm in zip(outcome or (), self.firm, strict=True) if firm
        )

    def _is_whole(self, outcome: Outcome) -> bool:
        return outcome is not None and len(outcome) == len(self.base)

    def mended(self, outcome: Outcome) -> int:
        """How many of the broken checks hold now."""
        rows = zip(self.base, outcome or (), self.firm, strict=False)
        return sum(firm and now.holds and not was.holds for was, now, firm in rows) * self._is_whole(outcome)

    def kept(self, outcome: Outcome, *, firm: bool) -> float:
        """The share of the checks that held on the base and still do."""
        rows = zip(self.base, outcome or (), self.firm, strict=False)
        held = [now.holds for was, now, is_firm in rows if was.holds and is_firm == firm]
        return sum(held) / len(held) if held else 1.0


class Search:
    def __init__(self, bench: Bench | CommandBench, goal: Goal, remembered: Sequence[str]) -> None:
        self.tried = 0
        self._bar = _NEGLIGIBLE
        self.partial: list[Candidate] = []  # each mends some of the example and breaks none of it
        self.advanced: list[Candidate] = []  # each leaves it failing, but in another way
        self._bench, self._goal, self._remembered = bench, goal, remembered
        self._queue: list[tuple[float, int, Trial | tuple[Site, Candidate]]] = []
        self._order = itertools.count()
        self._seen: set[object] = set()

    def add_sites(self, sites: Iterable[Site], first: Candidate | None = None) -> None:
        """Their edits are only made when their turn comes."""
        first = first or Candidate()
        for site in sites:
            heapq.heappush(
                self._queue, (-0.7 * site.suspicion * first.prior, next(self._order), (site, first))
            )

    def could_matter(self, prior: float) -> bool:
        return prior >= self._bar

    def raise_bar(self, prior: float) -> None:
        self._bar = max(self._bar, prior)

    @property
    def best_left(self) -> float:
        """The prior of the likeliest untried candidate that could matter; 0 once the search is done."""
        prior = -self._queue[0][0] if self._queue else 0
        return prior if self.could_matter(prior) else 0

    def run(
        self, on_pass: Callable[[list[tuple[Candidate, Outcome]]], None], may_go_on: Callable[[], bool]
    ) -> None:
        """Call `on_pass` with each round's candidates that make the example pass."""
        trials = self._next_round()
        while trials and may_go_on():
            self._bench.begin([trial.candidate for trial in trials])
            following = self._next_round()  # made while the workers are busy
            results = list(zip(trials, self._bench.outcomes(), strict=True))
            self.tried += len(trials)
            on_pass([(trial.candidate, outcome) for trial, outcome in results if self._learn(trial, outcome)])
            trials = following or self._next_round()
        for trial in trials:
            self._enqueue(trial)

    def _learn(self, trial: Trial, outcome: Outcome) -> bool:
        """Follow up one result; true if it is a whole candidate that passes."""
        goal = self._goal
        if trial.sketch:
            if goal.mended(outcome) > bool(trial.first.edits) * (trial.first in self.partial):
                self._add_edits(
                    fillings(trial.sketch, self._least(trial.sketch.site, trial.first)), trial.first
                )
        elif goal.is_met(outcome):
            return True
        elif (
            outcome and not trial.first.edits and goal.kept(outcome, firm=True) == 1 and outcome != goal.base
        ):
            (self.partial if goal.mended(outcome) else self.advanced).append(trial.candidate)
            edit, *others = trial.candidate.edits
            if not others and (goal.mended(outcome) or edit.odds >= 0.3) and (twins := twins_of(edit)):
                self._push(Trial(Candidate((edit, *twins), trial.candidate.prior)))
        return False

    def _next_round(self) -> list[Trial]:
        trials: list[Trial] = []
        room = self._bench.round_size
        while room > 0 and self.best_left:
            item = heapq.heappop(self._queue)[2]
            if isinstance(item, Trial):
                if self.could_matter(item.candidate.prior):
                    trials.append(item)
                    room -= _COST_OF_IMPORT if item.candidate.needs_import else 1
            else:
                site, first = item
                self._add_edits(edits_at(site, self._least(site, first)), first)
        return trials

    def _least(self, site: Site, first: Candidate) -> float:
        """The odds that an edit there needs, allowing for what its naturalness may add."""
        return self._bar / (1.5 * site.suspicion * first.prior)

    def _add_edits(self, edits: Iterable[Edit], first: Candidate) -> None:
        # Of two ways to write the same text, only the first is tried.
        for edit in sorted(edits, key=lambda each: -each.odds):
            prior = first.prior * edit.site.suspicion * edit.odds
            if not edit.is_sketch:
                self._push(Trial(Candidate((*first.edits, edit), prior * naturalness(edit)), first))
                continue
            # Before any condition is tried: would departing from the old code help at all, on any visit?
            visits = max(edit.site.known.trace.visits.get(line, 0) for line in edit.site.lines)
            for visit in dict.fromkeys([0, *([visits, 1, 2, 3][:visits] if visits > 1 else ())]):
                probe = edit.filled(f"__visit__({visit})", f"not __visit__({visit})")
                self._push(
                    Trial(Candidate((*first.edits, probe), prior / (2 if visit else 1.5)), first, edit)
                )

    def _push(self, trial: Trial) -> None:
        candidate = trial.candidate
        key = candidate.effect
        if key not in self._seen and not (len(candidate.edits) > 1 and candidate.overlaps):
            self._seen.add(key)
            self._enqueue(trial)

    def _enqueue(self, trial: Trial) -> None:
        # Memory decides what is tried first, and never what is believed.
        bonus = _REMEMBERED_BONUS if trial.candidate.edits[-1].kind in self._remembered else 1
        heapq.heappush(self._queue, (-trial.candidate.prior * bonus, next(self._order), trial))

    def leads(self, most: int) -> list[Candidate]:
        """The edits to try a second edit beside. One that mends a check has evidence of its own."""
        partial = sorted(self.partial, key=lambda each: -each.prior)
        advanced = sorted(self.advanced, key=lambda each: -each.prior)
        return [*partial, *(replace(each, prior=each.prior / 4) for each in advanced)][:most]
