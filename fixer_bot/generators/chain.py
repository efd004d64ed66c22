"""Several generators in order: each takes over when the one before it gives up, or can't prove its patch."""

import time
from collections.abc import Sequence
from dataclasses import replace

from fixer_bot.context import Context, Declined, Draft, Generator
from fixer_bot.errors import CannotFinish, OutOfBudget
from fixer_bot.events import Notice
from fixer_bot.repo.tree import Tree

_TURN = 2  # revisions are few, so this many rejected attempts are all that one generator gets


class Chain:
    def __init__(self, generators: Sequence[Generator]) -> None:
        self.name = ",".join(generator.name for generator in generators)
        self._waiting = list(generators)

    def generate(self, context: Context) -> Draft | Declined:
        made = sum(attempt.generator == self._waiting[0].name for attempt in context.attempts)
        if made >= _TURN and len(self._waiting) > 1:
            self._waiting.pop(0)
        while len(self._waiting) > 1:
            draft = self._turn(context)
            if draft and _is_unproven(context):
                return self._bettered(draft, context)
            if draft:
                return draft
            self._hand_over(context, "has no fix")
        return _generate(self._waiting[0], context, sharing_with=1)

    def _bettered(self, unproven: Draft, context: Context) -> Draft:
        """A later generator's patch if it passes with proof, else the first, which passes without."""
        kept, generator = context.draft(), self._waiting[0]
        while len(self._waiting) > 1:
            self._hand_over(context, "has no proven fix")
            try:
                draft = self._turn(context)
                if draft and _is_proven(context.draft(), context):
                    return draft
            except CannotFinish as error:
                context.emit(Notice(f"{self._waiting[0].name} could not finish: {error}"))
        self._waiting = [generator]
        context.start_from(kept)
        return unproven

    def _turn(self, context: Context) -> Draft | None:
        """The first generator's edit, if it makes one in its share of the time."""
        try:
            draft = _generate(self._waiting[0], context, sharing_with=len(self._waiting))
        except OutOfBudget:
            return None
        return draft if isinstance(draft, Draft) and context.draft() != context.starting_point else None

    def _hand_over(self, context: Context, why: str) -> None:
        done = self._waiting.pop(0)
        context.emit(Notice(f"{done.name} {why}, so {self._waiting[0].name} takes over."))
        context.start_from(context.starting_point)


def _is_unproven(context: Context) -> bool:
    review = context.rehearse(context.draft())
    return review.approvable and not review.proof


def _is_proven(tree: Tree, context: Context) -> bool:
    review = context.rehearse(tree)
    return bool(review.proof) and not review.holds


def _generate(generator: Generator, context: Context, sharing_with: int) -> Draft | Declined:
    draft = with_share_of_time(generator, context, sharing_with)
    return replace(draft, generator=draft.generator or generator.name) if isinstance(draft, Draft) else draft


def with_share_of_time(generator: Generator, context: Context, among: int) -> Draft | Declined:
    """Run a generator on a clock that starts now. The engine plans its search by that clock."""
    budget = context.budget
    limit = None if budget.time_limit is None else budget.timeout() / among
    share = replace(budget, time_limit=limit, started=time.monotonic(), tokens=0, usd=0.0)
    try:
        return generator.generate(replace(context, budget=share)) or Draft()
    finally:
        budget.charge(share.tokens, None if share.unpriced else share.usd)
