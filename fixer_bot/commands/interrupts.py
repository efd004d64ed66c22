"""What a run has to show when Ctrl-C ends it."""

from collections.abc import Callable

from fixer_bot import events
from fixer_bot.budget import Cost
from fixer_bot.results import Attempt, FixResult


class Interrupted(KeyboardInterrupt):
    """To a caller of the Python API it is the usual KeyboardInterrupt."""

    def __init__(self, result: FixResult) -> None:
        super().__init__()
        self.result = result


class RunSoFar:
    """An observer that can say at any moment how far a run has come."""

    def __init__(self, run: str = "") -> None:
        self._run = run
        self._attempts: dict[int, Attempt] = {}

    def observe(self, event: events.Event) -> None:
        if isinstance(event, events.Started):
            self._run = event.run
        elif isinstance(event, events.AttemptReviewed):
            self._attempts[event.attempt.number] = event.attempt

    def interrupted(self, cost: Cost) -> FixResult:
        attempts = tuple(self._attempts.values())
        return FixResult(self._run, "error", "error", attempts, reason="interrupted", cost=cost)


def result_even_if_interrupted(run: Callable[[], FixResult]) -> FixResult:
    try:
        return run()
    except Interrupted as interrupt:
        return interrupt.result
