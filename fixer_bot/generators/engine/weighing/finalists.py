"""A last look at the leading candidates, on the calls that the tests and the example really make.

These are the `behaviour` reviewer's recorded calls and their variations. They reach what a variation of the
example's text can't, such as a test with fixtures, but each look starts a process. So they are asked only two
things: whether removed code had a job, and whether rivals that could not be compared are one solution.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fixer_bot.behaviour import replays
from fixer_bot.behaviour.plan import Edits
from fixer_bot.generators.engine.trying.candidate import UNPATCHED, Candidate
from fixer_bot.generators.engine.weighing import removals
from fixer_bot.generators.engine.weighing.conduct import Seen
from fixer_bot.generators.engine.weighing.decision import MOST_RIVALS, Doubt, Standing, Survivor
from fixer_bot.issue.model import Example
from fixer_bot.repo.change import Change
from fixer_bot.running.runner import Runner
from fixer_bot.running.worker.behaviour.records import EXAMPLE

_MOST_TESTS = 20
_FEWEST_INPUTS = 5  # on which two candidates must agree to be called one
_KIND_OF_VALUE = re.compile(r"[\w.]+(?=\()|[\[({<]|")  # a recorded result comes with no type, so its opening


@dataclass(frozen=True)
class Finals:
    runner: Runner
    examples: Sequence[Example]
    failing: Sequence[str]  # the project's tests that are the example
    reaching: Callable[[Candidate], list[str]]  # and its passing tests that run an edit

    def held(self, standing: Standing) -> Standing:
        standing = self._with_alike_joined(standing)
        for _ in range(MOST_RIVALS):
            winner = standing.winner
            doubted = self._doubted(winner) if winner and winner.merits.removes_code else None
            if winner is None or doubted is None:
                break
            standing = standing.replacing(winner, doubted)
        return standing

    def _with_alike_joined(self, standing: Standing) -> Standing:
        for rival in standing.solutions[1:MOST_RIVALS]:
            leader = standing.solutions[0]
            if standing.has_a_leader or leader.best.conduct:
                break
            if leader.best.mended == rival.best.mended and self._agree(leader.best, rival.best):
                standing = standing.joining(leader, rival)
        return standing

    def _agree(self, one: Survivor, other: Survivor) -> bool:
        """Two ways to fail are not two answers."""
        pairs = self._pairs(one.candidate, other.candidate)
        meant = [pair for pair in pairs if not (pair.before.error and pair.after.error)]
        return len(meant) >= _FEWEST_INPUTS and not any(pair.differs for pair in meant)

    def _doubted(self, removal: Survivor) -> Survivor | None:
        pairs = self._pairs(UNPATCHED, removal.candidate)
        if not pairs and not removal.conduct:
            return replace(removal, doubt=Doubt("it removes code, and no other input could be tried on that"))
        reported = [
            pair for pair in pairs if not pair.varied and pair.call.origin in (EXAMPLE, *self.failing)
        ]
        asked = removals.sorts_in((_seen(pair.before), _seen(pair.after)) for pair in reported)
        for pair in pairs:
            if pair.differs and removals.is_another_sort(_seen(pair.before), _seen(pair.after), asked):
                merits = replace(removal.merits, removed_code_had_a_job=True)
                return replace(removal, merits=merits, doubt=Doubt.of_a_job(pair.input))
        return None

    def _pairs(self, one: Candidate, other: Candidate) -> list[replays.Pair]:
        """Less the odd inputs, which the code was never meant for."""
        base = self.runner.base
        edits = Edits(Change.between(one.applied_to(base), other.applied_to(base)))
        tests = [*self.failing, *self.reaching(other)][:_MOST_TESTS]
        pairs = replays.compare(self.runner, edits, self.examples, tests).pairs
        return [pair for pair in pairs if pair.nature != "odd"]


def _seen(outcome: replays.Outcome) -> Seen:
    kind = _KIND_OF_VALUE.match(outcome.text)
    text = " ".join([outcome.text, *outcome.effects.values()])
    return Seen(text, kind[0] if kind else "", outcome.error, outcome.deliberate)
