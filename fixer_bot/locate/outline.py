"""Moved to `python/outline.py`."""

from fixer_bot.python.outline import Symbol, bare_code, outline

__all__ = ["Symbol", "bare_code", "outline"]
