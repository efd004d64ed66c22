"""Turn an issue into a patch, review it, and write it only if it passes.

Each name is imported when it is first used: the hook comes through here, and has no time for them.
"""

from importlib import import_module

TYPE_CHECKING = False  # `typing` is slow to import too
if TYPE_CHECKING:
    from fixer_bot import events
    from fixer_bot.api import fix, review
    from fixer_bot.budget import Cost
    from fixer_bot.context import Context, Declined, Draft, Generator, Reviewer
    from fixer_bot.errors import BadInput, CannotFinish, FixerBotError
    from fixer_bot.results import Attempt, Finding, FixResult, Proof, Review, Verdict

__all__ = [
    "Attempt",
    "BadInput",
    "CannotFinish",
    "Context",
    "Cost",
    "Declined",
    "Draft",
    "Finding",
    "FixResult",
    "FixerBotError",
    "Generator",
    "Proof",
    "Review",
    "Reviewer",
    "Verdict",
    "events",
    "fix",
    "review",
]
_HOMES = ("errors", "budget", "results", "context", "api")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "events":
            return import_module("fixer_bot.events")
        if name not in __all__:
            raise AttributeError(f"module 'fixer_bot' has no attribute {name!r}")
        homes = (import_module(f"fixer_bot.{home}") for home in _HOMES)
        return next(getattr(home, name) for home in homes if hasattr(home, name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
