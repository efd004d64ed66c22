"""The limits of one run, and what it has spent."""

import math
import time
from dataclasses import dataclass, field

from fixer_bot.errors import OutOfBudget


@dataclass(frozen=True)
class Cost:
    """What a run spent. `usd` is None where a price is unknown."""

    usd: float | None = 0.0
    tokens: int = 0
    seconds: float = 0.0


@dataclass
class Budget:
    time_limit: float | None = None
    max_cost: float | None = None
    max_tokens: int | None = None
    usd: float = 0.0  # of the calls whose price is known
    unpriced: bool = False
    tokens: int = 0
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds_left(self) -> float:
        return math.inf if self.time_limit is None else self.started + self.time_limit - time.monotonic()

    def timeout(self, wanted: float = math.inf) -> float:
        """How long the next step may take; raises OutOfBudget if no time is left."""
        left = self.seconds_left
        if left <= 0:
            raise OutOfBudget(f"the time limit of {self.time_limit:g} s is spent; raise --time-limit")
        return min(wanted, left)

    def charge(self, tokens: int, usd: float | None) -> None:
        """Count a call. One unknown price makes the total unknown."""
        self.tokens += tokens
        self.usd += usd or 0
        self.unpriced |= usd is None

    @property
    def cost(self) -> Cost:
        return Cost(
            None if self.unpriced else self.usd, self.tokens, round(time.monotonic() - self.started, 2)
        )
