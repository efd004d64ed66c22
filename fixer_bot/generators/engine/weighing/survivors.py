"""The candidates that are still in the running, as the search brings more that pass the example."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.edits.twins import twins_of
from fixer_bot.generators.engine.trying.bench import Bench, ExampleOutcome
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.trying.goal import Goal
from fixer_bot.generators.engine.trying.nearby_tests import NearbyTests
from fixer_bot.generators.engine.weighing import doubts
from fixer_bot.generators.engine.weighing.decision import Standing, Survivor, with_red_tests_counted
from fixer_bot.generators.engine.weighing.vetting import Vetter

# Set by judgement on `benchmarks/cases`.
_CROWDED = 0.003  # the prior that the second candidate at a statement needs; the tenth needs 81 times as much
_LEADERS_TESTED = 4
_AHEAD = 1.01  # a whole fix weighs what its half does, and only has to come first


class Survivors:
    def __init__(self, bench: Bench, tests: NearbyTests, vetter: Vetter, goal: Goal) -> None:
        self.broke_tests = 0
        self._bench, self._tests, self._vetter, self._goal = bench, tests, vetter, goal
        self._all: list[Survivor] = []
        self._halves: list[Survivor] = []  # each is seen to leave a twin unmended
        self._vetted: Counter[Site] = Counter()

    def __len__(self) -> int:
        return len(self._all)

    def standing(self, untried: float = 0) -> Standing:
        counted = with_red_tests_counted(self._all)
        return Standing.of(map(self._with_twins_counted, counted), untried, self._goal.broken)

    def is_crowded_out(self, candidate: Candidate) -> bool:
        """Where edit after edit passes, the example says little about that statement."""
        return candidate.prior < _CROWDED * self._vetted[candidate.edits[-1].site] ** 2

    def admit(self, candidate: Candidate, outcome: ExampleOutcome) -> None:
        self._vetted[candidate.edits[-1].site] += 1
        survivor = self._vetted_and_tested(candidate, outcome)
        if survivor is None:
            self.broke_tests += 1
            return
        doubt = survivor.doubt or doubts.of_half_a_fix(candidate)
        if len(candidate.edits) > 1:
            doubt = doubt or doubts.of_a_pair(
                candidate, each_mends_a_check=self._each_mends_a_check(candidate)
            )
        whole = self._with_its_twins(survivor)
        if whole:
            self._all.append(whole)
        if whole and whole.conduct and not whole.is_like(survivor):
            self._halves.append(survivor)
        else:
            # It stays for a review that refuses the twins' places.
            self._all.append(replace(survivor, doubt=doubt))

    def test_the_leader(self, may_go_on: Callable[[], bool]) -> None:
        """Give it the tests that would have been too dear to give everyone; if it fails, the next one."""
        for _ in range(_LEADERS_TESTED):
            standing = self.standing()
            if not standing.rivals:
                return
            leader = standing.solutions[0].best.candidate
            if not may_go_on() or not self._tests.breaks_a_test(leader, thorough=True):
                return
            others = [survivor for survivor in self._all if survivor.candidate is not leader]
            left = [survivor for survivor in others if not self._tests.breaks_a_killer(survivor.candidate)]
            self.broke_tests += len(self._all) - len(left)
            self._all = left

    def _vetted_and_tested(self, candidate: Candidate, outcome: ExampleOutcome) -> Survivor | None:
        if self._tests.breaks_a_killer(candidate):
            return None
        survivor = self._vetter.survivor(candidate, self._goal.lost(outcome, firm=False))
        # One that only repeats a better one's solution is tested if it ever comes to lead.
        is_a_repeat = any(other.weight >= survivor.weight and other.is_like(survivor) for other in self._all)
        return survivor if is_a_repeat or not self._tests.breaks_a_test(candidate) else None

    def _outcomes(self, candidates: list[Candidate]) -> list[ExampleOutcome]:
        self._bench.begin(candidates)
        return self._bench.outcomes()

    def _each_mends_a_check(self, candidate: Candidate) -> bool:
        outcomes = self._outcomes([Candidate((edit,)) for edit in candidate.edits])
        return all(self._goal.mended(outcome) and self._goal.has_moved(outcome) for outcome in outcomes)

    def _with_its_twins(self, half: Survivor) -> Survivor | None:
        """The same edit wherever its mistake stands, if that passes all that it passes alone."""
        edit, *others = half.candidate.edits
        twins = [] if others else twins_of(edit)
        wider = Candidate((edit, *twins), half.candidate.prior * _AHEAD)
        if not twins or wider.overlaps:
            return None
        (outcome,) = self._outcomes([wider])
        if not self._goal.is_met(outcome) or self._tests.breaks_a_test(wider):
            return None
        whole = self._vetter.survivor(wider, self._goal.lost(outcome, firm=False))
        ours, theirs = whole.merits, half.merits
        does_harm = ours.new_crashes > theirs.new_crashes or ours.outputs_lost > theirs.outputs_lost
        if does_harm or (whole.doubt and not half.doubt) or not whole.mended >= half.mended:
            return None
        # What it changes at the twins is meant, and is not held against it.
        merits = replace(ours, other_changes=theirs.other_changes, unasked_changes=theirs.unasked_changes)
        merits = replace(merits, changes_elsewhere=theirs.changes_elsewhere, variety_lost=theirs.variety_lost)
        merits = replace(merits, untested=theirs.untested, strands_code=theirs.strands_code)
        return replace(whole, merits=merits, doubt=whole.doubt or doubts.of_half_a_fix(wider))

    def _with_twins_counted(self, survivor: Survivor) -> Survivor:
        """What behaves as half a fix does is half a fix, however it is written."""
        if any(half.is_like(survivor) for half in self._halves):
            return replace(survivor, merits=replace(survivor.merits, leaves_twins=True))
        return survivor
