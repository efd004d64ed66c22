"""What a call costs: by the user's own prices, else by the list that ships with genai-prices."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fixer_bot.models.chat import Usage


@dataclass(frozen=True)
class Tariff:
    provider: str
    name: str
    own_prices: Mapping[str, tuple[float, float]]  # USD per million input and output tokens
    url: str = ""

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
        for name, seller in self._listings():
            with suppress(LookupError):
                return float(genai_prices.calc_price(used, name, **seller).total_price)
        return None

    def _listings(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The server's own price, else the provider's; at a gateway, that of `MAKER/NAME` from its maker."""
        if self.url:
            yield self.name, {"provider_api_url": self.url}
        yield self.name, {"provider_id": self.provider}
        maker, _, name = self.name.rpartition("/")
        if maker and self.provider != "ollama":
            yield name, {"provider_id": maker}
