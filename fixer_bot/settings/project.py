"""A project's settings, which come from the base, and the user's own, which a repository can't touch."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from fixer_bot import text
from fixer_bot.errors import BadInput
from fixer_bot.repo import paths
from fixer_bot.settings.folders import user_settings_file

if TYPE_CHECKING:
    from fixer_bot.repo.tree import Tree

Level = Literal["block", "warn", "off"]
REVIEWERS = ("secrets", "scope", "signatures", "types", "lint", "tests", "integrity", "policy", "critic")
SANDBOX_MODES = ("auto", "require", "off")
SIZE_LIMIT = 2**20
T = TypeVar("T")

_LARGEST_NUMBER = 10**6  # a longer timeout overflows the system's timers
# tomllib takes quadratic time over the parts of one key.
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{text.NESTING_LIMIT}}}"""
)


def _check(holds: bool, value: T, wanted: str) -> T:
    if not holds:
        raise ValueError(f"must be {wanted}, not {value!r}")
    return value


def _string(value: Any) -> str:
    """Text copied from a web page has hard spaces, which no shell takes for spaces."""
    return str(_check(isinstance(value, str), value, "a string")).replace("\xa0", " ")


def _flag(value: Any) -> bool:
    return bool(_check(isinstance(value, bool), value, "true or false"))


def _positive(value: Any) -> float:
    number = as_number(value)
    _check(type(number) in (int, float) and number > 0, value, "a number above 0")
    return float(min(number, _LARGEST_NUMBER))


def as_number(value: Any) -> Any:
    """A whole number that was put in quotes; any other value as it is."""
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value) else value


def _strings(value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    _check(
        isinstance(items, list) and all(isinstance(item, str) for item in items), value, "a list of strings"
    )
    return tuple(map(_string, items))


def _patterns(value: Any) -> tuple[str, ...]:
    patterns = _strings(value)
    paths.matches("any", patterns)  # raises ValueError for a malformed one
    return patterns


def _choice(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        word = _string(value).strip().lower()
        return _check(word in choices, word, "one of " + ", ".join(choices))

    return read


def _levels(value: Any) -> dict[str, str]:
    _check(isinstance(value, dict), value, 'a table such as { lint = "warn" }')
    for name in value:
        reviewer = name.partition("/")[0]
        if reviewer.lower() not in REVIEWERS:
            raise ValueError(f"names no reviewer {reviewer!r}{suggestion(reviewer, REVIEWERS)}")
    return {name.lower(): _choice("block", "warn", "off")(level) for name, level in value.items()}


def _tables(kind: type[T]) -> Callable[[Any], tuple[T, ...]]:
    def read(value: Any) -> tuple[T, ...]:
        _check(isinstance(value, list), value, "a list of tables")
        return tuple(_read_table(kind, table) for table in value)

    return read


def _checks(value: Any) -> tuple[Check, ...]:
    items = [value] if isinstance(value, str) else value
    _check(isinstance(items, list), value, "a list of commands or tables")
    checks = _tables(Check)([{"run": item} if isinstance(item, str) else item for item in items])
    _check(all(check.run.strip() for check in checks), value, "commands, each given as `run`")
    return checks


def _prices(value: Any) -> dict[str, tuple[float, float]]:
    wanted = "a table of [input, output] prices in USD per million tokens"
    _check(isinstance(value, dict), value, wanted)
    for pair in value.values():
        numbers = isinstance(pair, list) and all(
            type(price) in (int, float) and 0 <= price <= _LARGEST_NUMBER for price in pair
        )
        _check(numbers and len(pair) == 2, pair, wanted)
    return {model: (float(pair[0]), float(pair[1])) for model, pair in value.items()}


def _read_by(read: Callable[[Any], object]) -> dict[str, Callable[[Any], object]]:
    return {"read": read}


@dataclass(frozen=True)
class Override:
    paths: tuple[str, ...] = field(default=(), metadata=_read_by(_patterns))
    levels: Mapping[str, Level] = field(default_factory=dict, metadata=_read_by(_levels))


@dataclass(frozen=True)
class Check:
    """A further command that must pass, where any of `paths` changed (anywhere, if there are none)."""

    run: str = field(default="", metadata=_read_by(_string))
    name: str = field(default="", metadata=_read_by(_string))
    paths: tuple[str, ...] = field(default=(), metadata=_read_by(_patterns))


@dataclass(frozen=True)
class Settings:
    exclude: tuple[str, ...] = field(default=(), metadata=_read_by(_patterns))
    generated: tuple[str, ...] = field(default=(), metadata=_read_by(_patterns))
    levels: Mapping[str, Level] = field(default_factory=dict, metadata=_read_by(_levels))
    overrides: tuple[Override, ...] = field(default=(), metadata=_read_by(_tables(Override)))
    tests: str = field(default="related", metadata=_read_by(_choice("related", "all")))
    test_command: str = field(default="", metadata=_read_by(_string))
    test_timeout: float = field(default=300, metadata=_read_by(_positive))
    check_timeout: float = field(default=600, metadata=_read_by(_positive))
    pass_env: tuple[str, ...] = field(default=(), metadata=_read_by(_strings))
    carry: tuple[str, ...] = field(default=(), metadata=_read_by(_patterns))
    setup: tuple[str, ...] = field(default=(), metadata=_read_by(_strings))
    checks: tuple[Check, ...] = field(default=(), metadata=_read_by(_checks))
    issues: str = field(default="", metadata=_read_by(_string))
    commit_author: str = field(default="", metadata=_read_by(_string))
    commit_title: str = field(default="", metadata=_read_by(_string))
    sign_off: bool = field(default=False, metadata=_read_by(_flag))

    def level(self, rule: str, path: str | None = None) -> Level | None:
        """The level set for a rule or reviewer: by path before project-wide, by rule before reviewer."""
        tables = [each.levels for each in self.overrides if path and paths.matches(path, each.paths)]
        for levels in (*reversed(tables), self.levels):
            for name in (rule.lower(), rule.partition("/")[0]):
                if name in levels:
                    return levels[name]
        return None

    def is_off(self, reviewer: str) -> bool:
        """Whether nothing that the reviewer finds could be shown."""
        tables = (self.levels, *(each.levels for each in self.overrides))
        set_to = {
            level for table in tables for name, level in table.items() if name.split("/")[0] == reviewer
        }
        return self.level(reviewer) == "off" and set_to == {"off"}


@dataclass(frozen=True)
class UserSettings:
    """What may send code away or loosen the sandbox."""

    agent: str = field(default="", metadata=_read_by(_string))
    model: str = field(default="", metadata=_read_by(_string))
    critic: str = field(default="", metadata=_read_by(_string))
    base_url: str = field(default="", metadata=_read_by(_string))
    api_url: str = field(default="", metadata=_read_by(_string))
    sandbox: str = field(default="auto", metadata=_read_by(_choice(*SANDBOX_MODES)))
    allow_network: bool = field(default=False, metadata=_read_by(_flag))
    cache_megabytes: float = field(default=4096, metadata=_read_by(_positive))
    prices: Mapping[str, tuple[float, float]] = field(default_factory=dict, metadata=_read_by(_prices))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown word: the nearest known one, else all of them."""
    from difflib import get_close_matches

    known = list(known)
    close = get_close_matches(word.lower(), known, n=1)
    return f"; did you mean {close[0]!r}?" if close else "; choose from " + ", ".join(known)


def _read_table(kind: Any, table: Any) -> Any:
    _check(isinstance(table, dict), table, "a table")
    readers = {each.name: each.metadata["read"] for each in fields(kind)}
    values = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if kind is Settings and name in UserSettings.__dataclass_fields__:
            raise ValueError(
                f"a repository can't set {key!r}; pass a flag, or set it in {user_settings_file()}"
            )
        if name not in readers:
            known = (each.replace("_", "-") for each in readers)
            raise ValueError(f"there is no setting {key!r}{suggestion(key, known)}")
        try:
            values[name] = readers[name](value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    return kind(**values)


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


def _own_table(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    named = tools.items() if isinstance(tools, dict) else ()
    return next((table for name, table in named if name.lower().replace("_", "-") == "fixer-bot"), None)


def _read(kind: type[T], table: Any, source: str) -> T:
    try:
        settings: T = _read_table(kind, table)
    except ValueError as error:
        raise BadInput(f"{source}: {error}") from None
    return settings


def project_settings(base: Tree) -> Settings:
    """From `.fixer-bot.toml` if there is one, else `[tool.fixer-bot]` of `pyproject.toml`."""
    if ".fixer-bot.toml" in base:
        document = read_toml(base.read(".fixer-bot.toml"), ".fixer-bot.toml")
        return _read(Settings, _own_table(document) or document, ".fixer-bot.toml")
    if "pyproject.toml" in base:
        data = base.read("pyproject.toml")
        # A broken pyproject.toml with nothing of ours in it must not stop the commit that mends it.
        if "fixer-bot" in text.decode_document(data).lower().replace("_", "-"):
            table = _own_table(read_toml(data, "pyproject.toml"))
            return _read(Settings, {} if table is None else table, "pyproject.toml [tool.fixer-bot]")
    return Settings()


def user_settings() -> UserSettings:
    file = user_settings_file()
    if not file.is_file():
        return UserSettings()
    try:
        document = read_toml(file.read_bytes(), str(file))
    except OSError as error:
        raise BadInput(f"can't read the settings {file}: {error.strerror}") from None
    return _read(UserSettings, _own_table(document) or document, str(file))
