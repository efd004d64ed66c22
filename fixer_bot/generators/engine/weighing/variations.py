from fixer_bot.behaviour.variations import Variation, variations

__all__ = ["Variation", "variations"]
