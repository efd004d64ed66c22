"""Reading the TOML that people write: the file, a table's keys, and the plain kinds of value.

A table is described by a dataclass, whose fields each name the function that reads their value:

    @dataclass(frozen=True)
    class Check:
        run: Annotated[str, string] = ""

A reader returns the value as it was meant, or raises ValueError with the end of a sentence about the key.
"""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from fixer_bot import text
from fixer_bot.errors import BadInput

SIZE_LIMIT = 2**20
LARGEST_NUMBER = 10**6  # a longer timeout overflows the system's timers
T = TypeVar("T")

# tomllib takes quadratic time over the parts of one key.
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{text.NESTING_LIMIT}}}"""
)


class BadKey(ValueError):
    """What is wrong with one key of a table, which is spelt as it was written."""

    def __init__(self, key: str, complaint: str) -> None:
        super().__init__(complaint)
        self.key = key


def read_toml(data: bytes, source: str) -> dict[str, Any]:
    """Parse a TOML file that a user wrote."""
    if len(data) > SIZE_LIMIT:
        raise BadInput(f"{source} is over the limit of 1 MB")
    written = text.decode_document(data)
    try:
        if not _LONG_KEY.search(written) and not text.is_too_deep(document := _loads(written)):
            return document
    except ValueError as error:
        raise BadInput(f"{source} is not valid TOML: {error}") from None
    except RecursionError:
        pass
    raise BadInput(f"{source} is {text.TOO_DEEP}")


def _loads(written: str) -> dict[str, Any]:
    """A hard space in a string may be meant, so they are replaced only where they break the syntax."""
    try:
        return tomllib.loads(written)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(written.replace("\xa0", " "))


def plain_key(key: str) -> str:
    return key.strip().lower().replace("_", "-")


def own_table(document: Mapping[str, Any]) -> Any:
    """`[tool.fixer-bot]`, however it is spelt; None where there is none."""
    tools = document.get("tool")
    if not isinstance(tools, dict):
        return None
    return next((table for name, table in tools.items() if plain_key(name) == "fixer-bot"), None)


def read_keys(kind: type, table: Any, noun: str, aliases: Mapping[str, str] | None = None) -> dict[str, Any]:
    """A table's values, under the names of `kind`'s fields. `noun` is what an error calls a key."""
    require(isinstance(table, dict), table, "a table")
    readers = {
        plain_key(name): annotation.__metadata__[0]
        for name, annotation in kind.__annotations__.items()
        if hasattr(annotation, "__metadata__")
    }
    values = {}
    for key, value in table.items():
        name = (aliases or {}).get(plain_key(key), plain_key(key))
        if name not in readers:
            raise BadKey(key, f"there is no {noun} {key!r}{text.suggestion(name, readers)}")
        field = name.replace("-", "_")
        if field in values:
            raise BadKey(key, f"{key}: repeats {name!r}")
        try:
            values[field] = readers[name](value)
        except ValueError as error:
            raise BadKey(key, f"{key}: {error}") from None
    return values


def read_settings(kind: type[T], table: Any, source: str) -> T:
    try:
        return kind(**read_keys(kind, table, "setting"))
    except ValueError as error:
        raise BadInput(f"{source}: {error}") from None


def require(holds: bool, value: object, wanted: str) -> None:
    if not holds:
        raise ValueError(f"must be {wanted}, not {value!r}")


def string(value: Any) -> str:
    """Text copied from a web page has hard spaces, which no shell takes for spaces."""
    require(isinstance(value, str), value, "a string")
    return str(value).replace("\xa0", " ")


def verbatim_strings(value: Any) -> tuple[str, ...]:
    """A list of strings, where one alone needs no brackets."""
    items = [value] if isinstance(value, str) else value
    is_text = isinstance(items, list) and all(isinstance(item, str) for item in items)
    require(is_text, value, "a list of strings")
    return tuple(items)


def strings(value: Any) -> tuple[str, ...]:
    return tuple(map(string, verbatim_strings(value)))


def true_or_false(value: Any) -> bool:
    require(isinstance(value, bool), value, "true or false")
    return bool(value)


def positive(value: Any) -> float:
    number = _unquoted(value)
    require(type(number) in (int, float) and number > 0, value, "a number above 0")
    return float(min(number, LARGEST_NUMBER))


def whole_number(value: Any) -> int:
    number = _unquoted(value)
    require(type(number) is int and number >= 0, value, "a whole number")
    return int(number)


def _unquoted(value: Any) -> Any:
    """A whole number that was put in quotes; any other value as it is."""
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value) else value


def choice(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        word = string(value).strip().lower()
        if word not in choices:
            raise ValueError(f"can't be {value!r}{text.suggestion(word, choices)}")
        return word

    return read


def tables_of(kind: type[T]) -> Callable[[Any], tuple[T, ...]]:
    def read(value: Any) -> tuple[T, ...]:
        require(isinstance(value, list), value, "a list of tables")
        return tuple(kind(**read_keys(kind, table, "setting")) for table in value)

    return read
