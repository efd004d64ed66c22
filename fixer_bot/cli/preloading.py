"""What the resident process keeps loaded for `fixer-bot review`."""

from importlib import import_module

from fixer_bot.cli import main as main
from fixer_bot.folders import shipped
from fixer_bot.resident.garbage import collect_seldom
from fixer_bot.settings import rulebook
from fixer_bot.settings.roster import ROSTER

# What a review imports only when it comes to need it.
_LATE_IMPORTS = (
    "concurrent.futures.thread",
    "git",
    "yaml",
    "pathspec",
    "fixer_bot.cli.review",
    "fixer_bot.commands.review",
    "fixer_bot.reviewers.types.judging",
    "fixer_bot.secrets.masking",
    "detect_secrets.filters.heuristic",
    "detect_secrets.core.plugins.util",
)


def load() -> list[str]:
    collect_seldom()
    for name, traits in ROSTER.items():
        if not traits.asks_model:
            import_module(f"fixer_bot.reviewers.{name}")
            rulebook.rules_of(name)
    for name in _LATE_IMPORTS:
        import_module(name)
    return [str(file) for file in shipped("rules").iterdir()]
