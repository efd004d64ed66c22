"""The settings that may send code away or loosen the sandbox. They are the user's, never a repository's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from fixer_bot.errors import BadInput
from fixer_bot.folders import user_settings_file
from fixer_bot.settings import tables
from fixer_bot.settings.tables import choice, positive, require, string, true_or_false

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
SANDBOX_MODES = ("auto", "require", "off")


def _prices(value: Any) -> dict[str, tuple[float, float]]:
    wanted = "a table of [input, output] prices in USD per million tokens"
    require(isinstance(value, dict), value, wanted)
    for pair in value.values():
        require(isinstance(pair, list) and len(pair) == 2 and all(map(_is_price, pair)), pair, wanted)
    return {model: (float(pair[0]), float(pair[1])) for model, pair in value.items()}


def _is_price(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= tables.LARGEST_NUMBER


@dataclass(frozen=True)
class UserSettings:
    agent: Annotated[str, string] = ""
    model: Annotated[str, string] = ""
    critic: Annotated[str, string] = ""
    tester: Annotated[str, string] = ""
    effort: Annotated[str, choice(*EFFORTS)] = ""
    base_url: Annotated[str, string] = ""
    api_url: Annotated[str, string] = ""
    sandbox: Annotated[str, choice(*SANDBOX_MODES)] = "auto"
    allow_network: Annotated[bool, true_or_false] = False
    cache_megabytes: Annotated[float, positive] = 4096
    prices: Annotated[Mapping[str, tuple[float, float]], _prices] = field(default_factory=dict)


def user_settings() -> UserSettings:
    file = user_settings_file()
    if not file.is_file():
        return UserSettings()
    try:
        document = tables.read_toml(file.read_bytes(), str(file))
    except OSError as error:
        raise BadInput(f"can't read the settings {file}: {error.strerror}") from None
    return tables.read_settings(UserSettings, tables.own_table(document) or document, str(file))
