"""What a candidate must do to the example."""

from dataclasses import dataclass

from fixer_bot.generators.engine.trying.bench import ExampleOutcome
from fixer_bot.running.worker.search.records import CheckRun


@dataclass(frozen=True)
class Goal:
    """`base` are the example's checks as they fare unpatched. The firm ones must all come to hold."""

    base: list[CheckRun]

    @property
    def broken(self) -> int:
        return sum(check["firm"] and not check["holds"] for check in self.base)

    def is_met(self, outcome: ExampleOutcome) -> bool:
        return self.mended(outcome) == self.broken and self.lost(outcome, firm=True) == 0

    def mended(self, outcome: ExampleOutcome) -> int:
        """How many of the broken checks hold now."""
        return sum(holds for was, holds in self._beside(outcome) if was["firm"] and not was["holds"])

    def lost(self, outcome: ExampleOutcome, *, firm: bool) -> float:
        """The share of the checks that held on the base, and no longer do."""
        held = [holds for was, holds in self._beside(outcome) if was["holds"] and was["firm"] == firm]
        return held.count(False) / len(held) if held else 0.0

    def has_moved(self, outcome: ExampleOutcome) -> bool:
        """Whether the example ran to its end, broke nothing that held, and did something new."""
        if len(outcome) != len(self.base) or self.lost(outcome, firm=True):
            return False
        before = [(check["holds"], check["shown"]) for check in self.base]
        return before != [(check.holds, check.shown) for check in outcome]

    def _beside(self, outcome: ExampleOutcome) -> list[tuple[CheckRun, bool]]:
        """Each check, with whether it holds now. None does where some are missing."""
        if len(outcome) != len(self.base):
            return [(was, False) for was in self.base]
        return [(was, now.holds) for was, now in zip(self.base, outcome, strict=True)]
