"""What code does on the variations of the example, and what a change in that says of a candidate.

With the example `area(6, 0)`, which gives 6 and should give 0:

| Variation | Unpatched | `height is None` | `return 0` |
|---|---|---|---|
| `area(7, 0)` | 7 | 0 | 0 |
| `area(6, 1)` | 6 | 6 | 0: a change that the issue has no complaint about, and less variety |
| `area(6)` | 6 | 6 | 0 |
| `area()`, if that were a TypeError | left out: the code was never meant for it | | |
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fixer_bot.running.worker.search.records import VariationRuns

_THE_EXAMPLE = 0  # the first variation changes nothing
_SHORT_RESULT = len("False")
_UNSEEN_INPUTS = 2  # added to every count that a share is taken of, so that one of one is not everything


class Probe(NamedTuple):
    """One statement of one variation."""

    variation: int
    step: int


class Seen(NamedTuple):
    """What one statement did."""

    text: str
    type: str = ""
    error: str = ""
    deliberate: bool = False

    @property
    def crashes(self) -> bool:
        return bool(self.error) and not self.deliberate

    @property
    def failure(self) -> str:
        """Its exception, without the values that the message names."""
        return re.sub(r"'[^']*'|\d+", "", self.text) if self.error else ""

    def differs_from(self, other: Seen) -> bool:
        return self.error != other.error or (not self.error and self.text != other.text)


Conduct = dict[Probe, Seen]
_NEVER_REACHED = Seen("", error="crash")


def conduct_of(observation: VariationRuns | None) -> Conduct:
    conduct = {}
    for variation, steps in enumerate(observation["scripts"] if observation else ()):
        for step, shown in enumerate(steps):
            conduct[Probe(variation, step)] = Seen(**shown)
    return conduct


def disagreements(one: Conduct, other: Conduct) -> list[Probe]:
    """Where two candidates answer differently. Two ways to fail are not two answers."""
    return [
        probe
        for probe, ours in one.items()
        if ours.differs_from(other[probe]) and not (ours.error and other[probe].error)
    ]


def meant_for(unpatched: Conduct, examples: Collection[int]) -> Conduct:
    """Less each variation from where it crashes, unless one of the `examples` crashes in the same way.

    Such an input is no use of the code, before the fix or after, so it is nothing to disagree about.
    """
    reported = {shown.failure for probe, shown in unpatched.items() if probe.variation in examples}
    spoilt: set[int] = set()
    meant = {}
    for probe, shown in unpatched.items():
        if shown.crashes and shown.failure not in reported:
            spoilt.add(probe.variation)
        if probe.variation not in spoilt:
            meant[probe] = shown
    return meant


@dataclass(frozen=True)
class Contrast:
    """One candidate's conduct beside the unpatched code's. `examples` are the unvaried variations."""

    before: Conduct
    after: Conduct
    examples: Collection[int] = (_THE_EXAMPLE,)

    @classmethod
    def of(cls, before: Conduct, seen: Conduct, examples: Collection[int]) -> Contrast:
        return cls(before, {probe: seen.get(probe, _NEVER_REACHED) for probe in before}, examples)

    @cached_property
    def changed(self) -> list[Probe]:
        return [probe for probe, was in self.before.items() if was.differs_from(self.after[probe])]

    @cached_property
    def mended(self) -> list[Probe]:
        """The statements of the example itself that the candidate changes."""
        return [probe for probe in self.changed if probe.variation in self.examples]

    @property
    def is_yes_or_no(self) -> bool:
        """Whether all that the example shows of the patch is what chance would also give half the time."""
        results = (self.after[probe] for probe in self.mended)
        return all(now.error or now.text.strip() in ("True", "False") for now in results)

    def new_crashes(self, *, refusal_is_wanted: bool) -> float:
        """The share of the inputs that worked, and now raise."""
        worked = [probe for probe, was in self.before.items() if not was.error]
        broken = [probe for probe in worked if self.after[probe].error]
        if refusal_is_wanted:
            # A statement that follows a refusal fails for want of its variable.
            broken = [probe for probe in broken if self.after[probe].crashes]
            broken = [probe for probe in broken if self.after[probe].error != "NameError"]
        return self._share(broken, worked)

    @property
    def crashes_left(self) -> float:
        """A fix of the cause also fixes the neighbouring inputs that fail in the same way."""
        own = {self.before[probe].failure for probe in self.mended}
        alike = [probe for probe, was in self.before.items() if was.crashes and was.failure in own]
        left = [probe for probe in alike if self.after[probe].crashes]
        return len(left) / len(alike) if left else 0.0

    @property
    def other_changes(self) -> float:
        """The share of the results that the issue has no complaint about, and that change."""
        return self._share(self._unasked_changes, self._settled)

    @property
    def changes_elsewhere(self) -> float:
        """The same, but only at statements that the example shows to be right."""
        faulty = {probe.step for probe in self.mended}
        elsewhere = [probe for probe in self._unasked_changes if probe.step not in faulty]
        return self._share(elsewhere, self._settled)

    @property
    def variety_lost(self) -> float:
        """A patch that gives one answer to inputs that used to differ has stopped looking at them."""
        both = [probe for probe, was in self.before.items() if not was.error and not self.after[probe].error]
        answers_before = {(probe.step, self.before[probe].text) for probe in both}
        answers_after = {(probe.step, self.after[probe].text) for probe in both}
        return max(0.0, math.log((len(answers_before) + 1) / (len(answers_after) + 1)))

    @property
    def moves_the_bug(self) -> bool:
        """Whether an input that gave the example's right result now gives its wrong one."""
        # Among few possible results, such as True and False, a right fix exchanges some too.
        telling = [probe for probe in self.mended if len(self.before[probe].text) > _SHORT_RESULT]
        reversals = {(probe.step, self.after[probe], self.before[probe]) for probe in telling}
        return any((probe.step, self.before[probe], self.after[probe]) in reversals for probe in self.changed)

    def has_side_effect(self, repeats: Sequence[tuple[Probe, Probe]]) -> bool:
        """A question that got the same answer twice should still do so."""
        for first, second in repeats:
            was = self.before.get(first)
            was_steady = was is not None and not was.error and was == self.before.get(second)
            if was_steady and self.after[first].differs_from(self.after[second]):
                return True
        return False

    @property
    def ends_a_refusal(self) -> bool:
        """Whether the example was refused on purpose, and now nothing is refused in that way."""
        refused = (self.before[probe] for probe in self.mended)
        refusals = {was.error for was in refused if was.deliberate}
        still_raised = {now.error for now in self.after.values() if now.deliberate}
        return bool(refusals) and refusals.isdisjoint(still_raised)

    @cached_property
    def _settled(self) -> list[Probe]:
        """Where the old code gave an answer or a refusal, and not the one that the issue complains of."""
        wrong = {(probe.step, self.before[probe]) for probe in self.mended}
        return [
            probe for probe, was in self.before.items() if not was.crashes and (probe.step, was) not in wrong
        ]

    @cached_property
    def _unasked_changes(self) -> list[Probe]:
        return [probe for probe in self._settled if self.before[probe].differs_from(self.after[probe])]

    def _share(self, part: Sequence[Probe], whole: Sequence[Probe]) -> float:
        return self._distinct(part) / (self._distinct(whole) + _UNSEEN_INPUTS)

    def _distinct(self, probes: Sequence[Probe]) -> int:
        """A statement that a variation leaves alone repeats its result, and counts once."""
        return len({(probe.step, self.before[probe]) for probe in probes})
