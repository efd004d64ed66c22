"""Moved to `python/roles.py`."""

from fixer_bot.python.roles import is_script, scripts_among

__all__ = ["is_script", "scripts_among"]
