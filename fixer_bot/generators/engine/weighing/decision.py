"""Choosing among the candidates that make the example pass, or refusing to.

Passing one example is weak evidence, so each candidate is also run on variations of it. Those that
behave alike there are one answer. An answer is given only if it outweighs its rivals together with the chance
that the true fix is none of them.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fixer_bot.generators.engine.suspects.observed import Symptom
from fixer_bot.generators.engine.trying.candidate import Candidate

NONE_OF_THEM = 0.005
NEEDED_SHARE = 0.65
_RED_TESTS = 4.0
# Where the issue gives no value, these make any exception go away without putting anything right.
_SILENCERS = ("drop-statement", "drop-operand", "drop-clause", "unwrap", "skip-statement", "loop-exit")


class Shown(NamedTuple):
    """What one statement did."""

    text: str
    error: str
    deliberate: bool


Key = tuple[int, int]  # a variation, and one of its statements
Behaviour = dict[Key, Shown]


def behaviour_of(observed: list[list[Any]]) -> Behaviour:
    rows = enumerate(observed)
    return {(number, at): Shown(*step) for number, steps in rows for at, step in enumerate(steps)}


@dataclass(frozen=True, eq=False)
class Survivor:
    """A candidate that passes the example and the tests tried. `factors` is the evidence, by name."""

    candidate: Candidate
    behaviour: Behaviour
    factors: dict[str, float] = field(default_factory=dict)
    mended: frozenset[str] = frozenset()  # the project's red tests that it turns green

    @property
    def weight(self) -> float:
        return self.candidate.prior * math.prod(self.factors.values()) * (_RED_TESTS if self.mended else 1)


@dataclass(frozen=True)
class Baseline:
    """What the unpatched code does on the variations; only what it does twice alike is kept."""

    behaviour: Behaviour
    symptom: Symptom
    repeats: Sequence[tuple[Key, Key]]  # a statement, and the same one run again later

    def judge(
        self, candidate: Candidate, behaviour: Behaviour, kept: float, tests: int, is_checked: bool
    ) -> Survivor:
        """`kept` is the share of the issue's other outputs that stay; `tests` how many reach the edit.

        `is_checked` says that a passing test still reaches the line that raises in the example.
        """
        lost = Shown("", "crash", False)
        after = {key: behaviour.get(key, lost) for key in self.behaviour}
        factors = {
            "shown outputs kept": 0.2 + 0.8 * kept,
            "tests that reach it": min(1.0, 0.5 + 0.15 * math.log1p(tests)),
            "new crashes": self._new_crashes(after),
            "crashes left": self._crashes_left(after),
            "other changes": self._other_changes(after),
            "variety": self._variety(after),
            "side effects": self._side_effects(after),
            "refusal kept": 1.0 if is_checked else self._refusal_kept(candidate, after),
        }
        if self._is_yes_or_no(after):
            factors["a yes or no"] = 0.5
        if self.symptom.says_no_value:
            silences = any(edit.kind in _SILENCERS for edit in candidate.edits)
            factors["no value to check"] = 0.1 if silences else 0.6
        return Survivor(candidate, after, factors)

    def _is_yes_or_no(self, after: Behaviour) -> bool:
        """Whether all that the example shows of the patch is what chance would also give half the time."""
        changed = [after[key] for key, was in self.behaviour.items() if not key[0] and was != after[key]]
        return all(now.error or now.text.strip() in ("True", "False") for now in changed)

    def _share(self, keys: Sequence[Key], of: Sequence[Key]) -> float:
        """A statement that a variation leaves alone repeats its result, and counts once."""
        part, whole = (len({(key[1], self.behaviour[key]) for key in each}) for each in (keys, of))
        return part / (whole + 2)

    def _new_crashes(self, after: Behaviour) -> float:
        worked = [key for key, was in self.behaviour.items() if not was.error]
        # Only an issue that asks for a refusal where there was a result excuses new refusals.
        wanted = self.symptom.wanted_error and self.symptom.raised in ("", "Failed")
        broken = [key for key in worked if after[key].error and not (wanted and after[key].deliberate)]
        # A statement that follows a refusal fails for want of its variable.
        broken = [key for key in broken if after[key].error != "NameError" or not wanted]
        return 0.5 * math.exp(-8 * self._share(broken, worked)) if broken else 1.0

    def _crashes_left(self, after: Behaviour) -> float:
        """A fix of the cause also fixes the neighbouring inputs that fail in the same way."""
        mended = (key for key, was in self.behaviour.items() if not key[0] and was.error != after[key].error)
        own = {_failure(self.behaviour[key]) for key in mended}
        crashed = (key for key, was in self.behaviour.items() if was.error and not was.deliberate)
        alike = [key for key in crashed if _failure(self.behaviour[key]) in own]
        left = [key for key in alike if after[key].error and not after[key].deliberate]
        return 0.4 * math.exp(-4 * len(left) / len(alike)) if left else 1.0

    def _other_changes(self, after: Behaviour) -> float:
        """Statements that the issue has no complaint about, and inputs that used to be refused."""
        own = {(key[1], was) for key, was in self.behaviour.items() if not key[0] and was != after[key]}
        rows = ((key, was) for key, was in self.behaviour.items() if (key[1], was) not in own)
        settled = [key for key, was in rows if not was.error or was.deliberate]
        changed = [key for key in settled if _differ(self.behaviour[key], after[key])]
        elsewhere = [key for key in changed if key[1] not in {at for at, _ in own}]
        return math.exp(-self._share(changed, settled) - 2 * self._share(elsewhere, settled))

    def _side_effects(self, after: Behaviour) -> float:
        """A question that got the same answer twice should still do so."""
        for pair in (pair for pair in self.repeats if set(pair) <= self.behaviour.keys()):
            (was, was_again), (now, now_again) = (
                [side[key] for key in pair] for side in (self.behaviour, after)
            )
            if was == was_again and not was.error and _differ(now, now_again):
                return 0.05
        return 1.0

    def _refusal_kept(self, candidate: Candidate, after: Behaviour) -> float:
        """Where the code raises on purpose, to switch the check off is not to fix what it caught."""
        refusals = {was.error for (number, _), was in self.behaviour.items() if not number and was.deliberate}
        if not refusals or any(now.deliberate and now.error in refusals for now in after.values()):
            return 1.0
        for site in (edit.site for edit in candidate.edits):
            span = range(site.statement.lineno, (site.statement.end_lineno or 0) + 1)
            if any(path == site.source.path and line in span for path, line in site.known.trace.raised[:1]):
                return 0.1
        return 1.0

    def _variety(self, after: Behaviour) -> float:
        """A patch that gives the same answer to inputs that used to differ has stopped looking at them."""
        both = [key for key, was in self.behaviour.items() if not was.error and not after[key].error]
        before, now = (len({(key[1], side[key].text) for key in both}) for side in (self.behaviour, after))
        return min(1.0, (now + 1) / (before + 1)) ** 2


def _failure(shown: Shown) -> str:
    """An exception without the values that its message names."""
    return re.sub(r"'[^']*'|\d+", "", shown.text) if shown.error else ""


def _differ(one: Shown, other: Shown) -> bool:
    return one.error != other.error or (not one.error and one.text != other.text)


def disagreements(one: Survivor, other: Survivor) -> list[Key]:
    """Where two candidates answer differently. Two ways to fail are not two answers."""
    pairs = ((key, ours, other.behaviour[key]) for key, ours in one.behaviour.items())
    return [key for key, ours, theirs in pairs if _differ(ours, theirs) and not (ours.error and theirs.error)]


def _is_alike(one: Survivor, other: Survivor) -> bool:
    # With no variation to compare them on, no two candidates are known to be alike.
    return bool(one.behaviour) and one.mended == other.mended and not disagreements(one, other)


def with_red_tests_counted(survivors: Sequence[Survivor]) -> list[Survivor]:
    """A red test that one candidate mends belongs to the bug, and counts against those that leave it red."""
    mendable = frozenset[str]().union(*(each.mended for each in survivors))
    return [
        replace(each, factors=each.factors | {"red tests left": 0.1}) if each.mended != mendable else each
        for each in survivors
    ]


def answers(survivors: Sequence[Survivor]) -> list[list[Survivor]]:
    """The survivors grouped by behaviour; the weightiest group, and in each the weightiest, first."""
    groups: list[list[Survivor]] = []
    for survivor in sorted(survivors, key=lambda each: -each.weight):
        group = next((each for each in groups if _is_alike(each[0], survivor)), None)
        if group is None:
            groups.append([survivor])
        else:
            group.append(survivor)
    return groups


def worth_trying(survivors: Sequence[Survivor]) -> float:
    """Evidence seldom raises a weight, so a candidate with a prior below this won't change the decision."""
    groups = answers(survivors)
    boost = _RED_TESTS if groups[0][0].mended else 1  # which its rivals may get as well
    return max(0.15 * groups[0][0].weight, sum(group[0].weight for group in groups[1:4])) / boost


def share(groups: list[list[Survivor]], unseen: float) -> float:
    """How much of the weight the first answer holds. Many poor ways to say a thing don't make it likely.

    `unseen` is the prior of the likeliest candidate that is out of the running without having lost.
    """
    first, *rivals = (group[0].weight for group in groups)
    # Edits of another sort or place that seem to give the same answer may differ where no variation looks.
    edits = ((each.candidate.edits[0], each.weight) for each in reversed(groups[0]))
    doubles = sorted({(edit.site.statement, edit.kind): weight for edit, weight in edits}.values())[:-1]
    rivals = sorted([*rivals, *(weight / 4 for weight in doubles)], reverse=True)
    # The more edits pass, the less a pass means.
    none = NONE_OF_THEM * math.pow(sum(map(len, groups)), 0.6) + unseen / 3
    return first / (first + sum(weight * 0.8**rank for rank, weight in enumerate(rivals)) + none)


def is_decided(groups: list[list[Survivor]], unseen: float) -> bool:
    return share(groups, unseen) >= NEEDED_SHARE
