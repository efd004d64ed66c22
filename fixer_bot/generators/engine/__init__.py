"""The built-in repair engine: a search for the small edit that fixes an issue, with no model."""

from fixer_bot.generators.engine.generator import RepairEngine

__all__ = ["RepairEngine"]
