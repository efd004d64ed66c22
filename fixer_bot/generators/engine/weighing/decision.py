"""Choosing among the candidates that make the example pass, or refusing to.

Passing one example is weak evidence, so each candidate is also run on variations of it. Those that behave
alike there are one solution. For `shipping(50)`, which should be free:

| Solution | Weight | Share |
|---|---|---|
| `total >= 50`, `total > 49` | 0.60 | 94% |
| `total > 50 or not total % 10` | 0.02 | 3% |
| None of them | 0.02 | 3% |

The first is written only if its share is large enough and nothing holds it in doubt.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.weighing.conduct import Conduct, Probe, disagreements
from fixer_bot.generators.engine.weighing.merits import Coincidence, Merits, worth

# Chosen from the table that `tools.engine.fit_decision` prints (docs/benchmarks/repair.md).
NEEDED_SHARE = 0.6
# The rest are set by judgement, as too few cases turn on them for a fit.
UNTRIED = 1 / 3  # what a candidate that was never run is expected to keep of its prior
_NEGLIGIBLE_RIVAL = 0.15  # beside the leader
_RIVALS_SHARE = 0.15
MOST_RIVALS = 3
_CONFIRMED = 10.0  # for giving the answer that a person gave, on an input that no candidate was chosen for


@dataclass(frozen=True)
class Doubt:
    """Why a person must choose a candidate, however it weighs. `probe` is an input that would settle it."""

    reason: str
    probe: Probe | None = None

    @classmethod
    def of_a_job(cls, code: str, probe: Probe | None = None) -> Doubt:
        return cls(f"the code that it removes has a job: it decides what `{code}` gives", probe)


@dataclass(frozen=True, eq=False)
class Survivor:
    """A candidate that passes the example and the tests tried."""

    candidate: Candidate
    conduct: Conduct
    merits: Merits = field(default_factory=Merits)
    mended: frozenset[str] = frozenset()  # the project's red tests that it turns green
    doubt: Doubt | None = None
    confirmations: int = 0

    @cached_property
    def weight(self) -> float:
        return self.candidate.prior * worth(self.merits) * _CONFIRMED**self.confirmations

    def is_like(self, other: Survivor) -> bool:
        # With no variation to compare them on, no two candidates are known to be alike.
        is_comparable = bool(self.conduct) and self.mended == other.mended
        return is_comparable and not disagreements(self.conduct, other.conduct)


@dataclass(frozen=True)
class Solution:
    """Survivors that behave alike, the weightiest first."""

    survivors: tuple[Survivor, ...]

    @property
    def weight(self) -> float:
        """Many poor ways to say a thing don't make it likely."""
        return self.survivors[0].weight

    @property
    def best(self) -> Survivor:
        return next((survivor for survivor in self.survivors if not survivor.doubt), self.survivors[0])

    @property
    def doubt(self) -> Doubt | None:
        """An edit that does just what a harmful removal does is the same removal in other words."""
        removals = (survivor for survivor in self.survivors if survivor.merits.removed_code_had_a_job)
        return next(removals, self.best).doubt


@dataclass(frozen=True)
class Standing:
    """`untried` is the prior of the likeliest candidate that is out of the running without having lost."""

    solutions: tuple[Solution, ...]
    untried: float = 0
    checks: int = 1  # how many the example has that fail on the base

    @classmethod
    def of(cls, survivors: Iterable[Survivor], untried: float = 0, checks: int = 1) -> Standing:
        groups: list[list[Survivor]] = []
        for survivor in sorted(survivors, key=_heaviest_first):
            alike = next((group for group in groups if group[0].is_like(survivor)), None)
            if alike:
                alike.append(survivor)
            else:
                groups.append([survivor])
        return cls(tuple(Solution(tuple(group)) for group in groups), untried, checks)

    @property
    def survivors(self) -> list[Survivor]:
        return [survivor for solution in self.solutions for survivor in solution.survivors]

    @property
    def coincidence(self) -> Coincidence:
        return Coincidence(crowding=math.log(len(self.survivors)), checks_mended=math.log(self.checks))

    def share_of(self, solution: Solution) -> float:
        """The chance that it is the true fix."""
        found = sum(rival.weight for rival in self.solutions)
        return solution.weight / (found + worth(self.coincidence) + UNTRIED * self.untried)

    @property
    def has_a_leader(self) -> bool:
        return bool(self.solutions) and self.share_of(self.solutions[0]) >= NEEDED_SHARE

    @property
    def winner(self) -> Survivor | None:
        """The candidate to write, if there is one."""
        return self.solutions[0].best if self.has_a_leader and not self.solutions[0].doubt else None

    @property
    def rivals(self) -> list[Solution]:
        """Those that are likely enough to be worth a review, and a person's time."""
        return [rival for rival in self.solutions[:MOST_RIVALS] if self.share_of(rival) >= _RIVALS_SHARE]

    @property
    def bar(self) -> float:
        """Evidence seldom raises a weight, so a prior below this won't change the decision."""
        leader, *rivals = self.solutions
        bar = max(_NEGLIGIBLE_RIVAL * leader.weight, sum(rival.weight for rival in rivals[:MOST_RIVALS]))
        # What the leader gains from red tests, an untried candidate may gain as well.
        return bar / worth(Merits(mends_red_tests=bool(leader.best.mended)))

    def without(self, dropped: Collection[Survivor]) -> Standing:
        return self.mapped(lambda survivor: None if survivor in dropped else survivor)

    def replacing(self, old: Survivor, new: Survivor) -> Standing:
        return self.mapped(lambda survivor: new if survivor is old else survivor)

    def mapped(self, changed: Callable[[Survivor], Survivor | None]) -> Standing:
        """With each survivor changed, or dropped for None, in the solution where it is."""
        groups = (filter(None, map(changed, solution.survivors)) for solution in self.solutions)
        return self._with([list(group) for group in groups])

    def joining(self, one: Solution, other: Solution) -> Standing:
        """With two solutions that were found to be one."""
        rest = [list(solution.survivors) for solution in self.solutions if solution not in (one, other)]
        return self._with([[*one.survivors, *other.survivors], *rest])

    def _with(self, groups: Sequence[list[Survivor]]) -> Standing:
        solutions = [Solution(tuple(sorted(group, key=_heaviest_first))) for group in groups if group]
        return replace(self, solutions=tuple(sorted(solutions, key=_heaviest_first)))


def _heaviest_first(weighed: Survivor | Solution) -> float:
    return -weighed.weight


def with_red_tests_counted(survivors: Sequence[Survivor]) -> list[Survivor]:
    """A red test that a real rival mends belongs to the bug, and counts against those that leave it red."""
    least = _NEGLIGIBLE_RIVAL * max((survivor.weight for survivor in survivors), default=0)
    mendable = frozenset[str]().union(*(rival.mended for rival in survivors if rival.weight >= least))
    return [
        replace(survivor, merits=replace(survivor.merits, leaves_red_tests=not mendable <= survivor.mended))
        for survivor in survivors
    ]
