"""What a call costs: by the user's own prices, else by the list that ships with genai-prices."""

from collections.abc import Mapping
from dataclasses import dataclass

from fixer_bot.models.chat import Usage


@dataclass(frozen=True)
class Tariff:
    provider: str
    name: str
    own_prices: Mapping[str, tuple[float, float]]  # USD per million input and output tokens

    def cost(self, usage: Usage) -> float | None:
        """In USD; None where the price is unknown."""
        if own := self.own_prices.get(f"{self.provider}:{self.name}") or self.own_prices.get(self.name):
            return (usage.input * own[0] + usage.output * own[1]) / 1e6
        import genai_prices

        used = genai_prices.Usage(
            input_tokens=usage.input,
            output_tokens=usage.output,
            cache_read_tokens=usage.cache_read or None,
            cache_write_tokens=usage.cache_write or None,
        )
        try:
            return float(genai_prices.calc_price(used, self.name, provider_id=self.provider).total_price)
        except LookupError:
            return None
