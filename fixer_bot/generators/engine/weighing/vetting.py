"""Gathering the evidence on a candidate that makes the example pass."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fixer_bot.behaviour.variations import Variation
from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.edits.tokens import only_removes
from fixer_bot.generators.engine.suspects.observed import Knowledge
from fixer_bot.generators.engine.trying.bench import Bench
from fixer_bot.generators.engine.trying.candidate import UNPATCHED, Candidate
from fixer_bot.generators.engine.trying.nearby_tests import NearbyTests
from fixer_bot.generators.engine.weighing import removals
from fixer_bot.generators.engine.weighing.conduct import Conduct, Contrast, Probe, conduct_of, meant_for
from fixer_bot.generators.engine.weighing.decision import Doubt, Survivor
from fixer_bot.generators.engine.weighing.footprints import Drift, EditedFunction, Footprint, drift
from fixer_bot.generators.engine.weighing.merits import Merits
from fixer_bot.running.worker.records import HANG
from fixer_bot.running.worker.search.records import FunctionPlace, VariationRuns

# Where the issue gives no value, these make any exception go away without putting anything right.
_SILENCERS = ("drop-statement", "drop-operand", "drop-clause", "unwrap", "skip-statement", "loop-exit")
_WELL_TESTED = 27  # tests that reach an edit, beyond which more say nothing new


class Vetter:
    """`unpatched` is what the old code does on the variations; only what it does twice alike is kept."""

    def __init__(
        self, bench: Bench, tests: NearbyTests, known: Knowledge, variations: Sequence[Variation]
    ) -> None:
        self._bench, self._tests, self._known = bench, tests, known
        self._variations = variations
        self._examples = {number for number, variation in enumerate(variations) if variation.changed is None}
        self._repeats = [
            (Probe(number, first), Probe(number, second))
            for number, variation in enumerate(variations)
            for first, second in variation.repeats
        ]
        self._scripts = [list(variation.steps) for variation in variations]
        self._footprints: dict[FunctionPlace, Footprint] = {}
        self.unpatched = meant_for(self._steady_conduct(), self._examples)
        # What is never compared need not be run.
        for number, steps in enumerate(self._scripts):
            while steps and Probe(number, len(steps) - 1) not in self.unpatched:
                steps.pop()

    def _steady_conduct(self) -> Conduct:
        once = conduct_of(self._bench.observe(UNPATCHED, self._scripts, None))
        hung = {probe.variation for probe, shown in once.items() if shown.error == HANG}
        again = conduct_of(self._bench.observe(UNPATCHED, _without(hung, self._scripts), None))
        # Unless the example hangs too, a slow input is near the limit, and would fall on either side of it.
        if self._known.symptom.raised == HANG:
            again |= {probe: shown for probe, shown in once.items() if probe.variation in hung}
        return {probe: shown for probe, shown in once.items() if again.get(probe) == shown}

    def survivor(self, candidate: Candidate, outputs_lost: float) -> Survivor:
        site = candidate.edits[0].site
        function = EditedFunction.at(site, candidate)
        observation = self._bench.observe(candidate, self._scripts, function.place if function else None)
        contrast = Contrast.of(self.unpatched, conduct_of(observation), self._examples)
        unasked = removals.unasked(contrast)
        removes_code = any(map(only_removes, candidate.edits))
        mended = self._tests.mended_by(candidate)
        drifted = self._drift(site, candidate, function, observation) if function else Drift()
        reaching = len(self._tests.reach(candidate.lines))
        merits = replace(
            self._from_variations(candidate, contrast),
            at_the_raise=any(edit.site.raises for edit in candidate.edits),
            invents_a_condition=any(edit.was_a_sketch for edit in candidate.edits),
            outputs_lost=outputs_lost,
            unasked_changes=bool(unasked),
            removes_code=removes_code,
            removed_code_had_a_job=removes_code and bool(unasked),
            untested=max(0.0, 1 - math.log1p(reaching) / math.log1p(_WELL_TESTED)),
            tests_on_their_way=math.log1p(drifted.tests_on_their_way),
            diverts_a_test=drifted.diverts_a_test,
            strands_code=drifted.strands_code,
            mends_red_tests=bool(mended),
        )
        doubt = self._job(min(unasked, key=self._length)) if merits.removed_code_had_a_job else None
        return Survivor(candidate, contrast.after, merits, mended, doubt)

    def _from_variations(self, candidate: Candidate, contrast: Contrast) -> Merits:
        symptom = self._known.symptom
        # Only an issue that asks for a refusal where there was a result excuses new refusals.
        refusal_is_wanted = bool(symptom.wanted_error) and symptom.raised in ("", "Failed", "AssertionError")
        new_crashes = contrast.new_crashes(refusal_is_wanted=refusal_is_wanted)
        return Merits(
            yes_or_no=contrast.is_yes_or_no,
            no_value_to_check=symptom.says_no_value,
            silences=symptom.says_no_value and any(edit.kind in _SILENCERS for edit in candidate.edits),
            crashes_anew=new_crashes > 0,
            new_crashes=new_crashes,
            leaves_crashes=contrast.crashes_left > 0,
            crashes_left=contrast.crashes_left,
            other_changes=contrast.other_changes,
            changes_elsewhere=contrast.changes_elsewhere,
            variety_lost=contrast.variety_lost,
            moves_the_bug=contrast.moves_the_bug,
            side_effect=contrast.has_side_effect(self._repeats),
            switches_a_check_off=contrast.ends_a_refusal and self._edits_an_untested_check(candidate),
        )

    def _edits_an_untested_check(self, candidate: Candidate) -> bool:
        """Whether it edits the statement that raises in the example, and no passing test gets there."""
        raised = self._known.trace.raised[:1]
        if not raised or self._tests.reach(raised):
            return False
        path, line = raised[0]
        statements = (edit.site.statement for edit in candidate.edits if edit.site.source.path == path)
        return any(node.lineno <= line <= (node.end_lineno or 0) for node in statements)

    def _length(self, probe: Probe) -> int:
        return len("".join(self._variations[probe.variation].steps))

    def _job(self, probe: Probe) -> Doubt:
        code = self._variations[probe.variation].steps[probe.step]
        return Doubt.of_a_job(code, probe)

    def _drift(
        self, site: Site, candidate: Candidate, function: EditedFunction, observation: VariationRuns | None
    ) -> Drift:
        if function.place not in self._footprints:
            unedited = EditedFunction.at(site, UNPATCHED)
            assert unedited
            hung = {probe.variation for probe, shown in self.unpatched.items() if shown.error == HANG}
            seen = self._bench.observe(UNPATCHED, _without(hung, self._scripts), function.place)
            self._footprints[function.place] = self._footprint(site, UNPATCHED, unedited, seen)
        return drift(
            self._footprints[function.place], self._footprint(site, candidate, function, observation)
        )

    def _footprint(
        self, site: Site, candidate: Candidate, function: EditedFunction, observation: VariationRuns | None
    ) -> Footprint:
        lines = [(site.source.path, line) for line in site.function_lines]
        by_test = self._tests.footprints(candidate, function.place, lines)
        return Footprint(
            frozenset(function.rows),
            function.named(observation["offsets"] if observation else ()),
            {name: function.named(offsets) for name, offsets in by_test.items()},
        )


def _without(numbers: set[int], scripts: list[list[str]]) -> list[list[str]]:
    """With some emptied, so that the others keep their numbers."""
    return [[] if number in numbers else steps for number, steps in enumerate(scripts)]
