"""Gathering the evidence on a candidate that makes the example pass."""

from collections.abc import Sequence
from dataclasses import replace

from fixer_bot.behaviour.variations import Variation
from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.suspects.observed import Knowledge
from fixer_bot.generators.engine.trying.bench import Bench, Place
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.trying.commands import CommandBench
from fixer_bot.generators.engine.trying.suite import Suite
from fixer_bot.generators.engine.weighing.decision import Baseline, Behaviour, Survivor, behaviour_of
from fixer_bot.generators.engine.weighing.footprints import Footprint, Watched, drift


class Vetter:
    def __init__(
        self, bench: Bench | CommandBench, suite: Suite, known: Knowledge, variations: Sequence[Variation]
    ) -> None:
        self._bench, self._suite, self._known = bench, suite, known
        self._scripts = [variation.steps for variation in variations]
        self._before: dict[Place, Footprint] = {}
        once, again = (self._observe(Candidate(), None)[0] for _ in range(2))
        steady = {key: shown for key, shown in once.items() if again.get(key) == shown}
        repeats = [
            ((number, first), (number, second))
            for number, variation in enumerate(variations)
            for first, second in variation.repeats
        ]
        self._baseline = Baseline(steady, known.symptom, repeats)

    def survivor(self, candidate: Candidate, kept: float) -> Survivor:
        """`kept` is the share of the issue's other outputs that stay."""
        site, suite = candidate.edits[0].site, self._suite
        watched = Watched.at(site, candidate)
        behaviour, offsets = self._observe(candidate, watched.place)
        is_checked = bool(suite.reach(self._known.trace.raised[:1]))
        judged = self._baseline.judge(
            candidate, behaviour, kept, len(suite.reach(candidate.lines)), is_checked
        )
        factors = dict(judged.factors)
        if watched.place:
            after = self._footprint(site, candidate, watched, offsets)
            factors |= drift(self._footprint_before(site, watched.place), after)
        return replace(judged, factors=factors, mended=suite.mended_by(candidate))

    def _observe(self, candidate: Candidate, place: Place | None) -> tuple[Behaviour, list[int]]:
        observed, offsets = self._bench.observe(candidate, self._scripts, place)
        return behaviour_of(observed), offsets

    def _footprint(self, site: Site, candidate: Candidate, watched: Watched, offsets: list[int]) -> Footprint:
        lines = [(site.source.path, line) for line in site.function_lines]
        by_test = self._suite.footprints(candidate, watched.place, lines)
        named = {name: watched.named(each) for name, each in by_test.items()}
        return Footprint(frozenset(watched.rows), watched.named(offsets), named)

    def _footprint_before(self, site: Site, place: Place) -> Footprint:
        if place not in self._before:
            offsets = self._observe(Candidate(), place)[1]
            self._before[place] = self._footprint(site, Candidate(), Watched.at(site, Candidate()), offsets)
        return self._before[place]
