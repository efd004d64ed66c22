"""Several generators in order: each takes over when the one before it gives up."""

from collections.abc import Sequence
from dataclasses import replace

from fixer_bot.context import Context, Declined, Draft, Generator
from fixer_bot.errors import OutOfBudget
from fixer_bot.events import Notice


class Chain:
    def __init__(self, generators: Sequence[Generator]) -> None:
        self.name = ",".join(generator.name for generator in generators)
        self._waiting = list(generators)

    def generate(self, context: Context) -> Draft | Declined:
        # Revisions are few, so two rejected attempts are a generator's whole turn.
        if (
            len(self._waiting) > 1
            and sum(a.generator == self._waiting[0].name for a in context.attempts) >= 2
        ):
            self._waiting.pop(0)
        while True:
            generator = self._waiting[0]
            try:
                draft = generator.generate(_turn(generator, context, last=len(self._waiting) == 1)) or Draft()
            except OutOfBudget as error:
                draft = Declined(str(error), "budget")
            if isinstance(draft, Draft):
                return replace(draft, generator=draft.generator or generator.name)
            if len(self._waiting) == 1:
                return draft
            self._waiting.pop(0)
            context.emit(Notice(f"{generator.name} has no fix, so {self._waiting[0].name} takes over."))
            context.start_from(context.starting_point)


def _turn(generator: Generator, context: Context, *, last: bool) -> Context:
    """The engine searches for as long as it may, so it gets half of the time where another follows it."""
    budget = context.budget
    if last or generator.name != "builtin" or budget.time_limit is None:
        return context
    return replace(context, budget=replace(budget, time_limit=budget.time_limit - budget.seconds_left / 2))
