"""Several generators in order: each takes over when the one before it gives up."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from fixer_bot.context import Context, Declined, Draft, Generator
from fixer_bot.errors import OutOfBudget
from fixer_bot.events import Notice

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
            generator = self._waiting[0]
            with suppress(OutOfBudget):
                draft = _generate(generator, _sharing_time(generator, context))
                if isinstance(draft, Draft) and context.draft() != context.starting_point:
                    return draft
            self._waiting.pop(0)
            context.emit(Notice(f"{generator.name} has no fix, so {self._waiting[0].name} takes over."))
            context.start_from(context.starting_point)
        return _generate(self._waiting[0], context)


def _generate(generator: Generator, context: Context) -> Draft | Declined:
    draft = generator.generate(context) or Draft()
    return replace(draft, generator=draft.generator or generator.name) if isinstance(draft, Draft) else draft


def _sharing_time(generator: Generator, context: Context) -> Context:
    """The engine searches for as long as it may, so it gets half of the time where another follows it."""
    budget = context.budget
    if generator.name != "builtin" or budget.time_limit is None:
        return context
    return replace(context, budget=replace(budget, time_limit=budget.time_limit - budget.seconds_left / 2))
