"""The YAML or TOML block that may open an issue file."""

import re
import tomllib
from dataclasses import dataclass
from typing import Any

from fixer_bot.errors import BadInput
from fixer_bot.text import TOO_DEEP, is_too_deep

_SIZE_LIMIT = 2**14
_BLOCK = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*[\w-]+ *[:=])((?s:.*?))\n\1[ \t]*(?:\n|\Z)"
)
_PATH_KEYS = ("paths", "allowed_paths", "allow_paths", "allowed", "allow", "scope", "files")


@dataclass(frozen=True)
class FrontMatter:
    title: str = ""
    number: int | None = None
    paths: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    repro: str = ""
    hint: str = ""


def split_front_matter(text: str, name: str) -> tuple[FrontMatter, str]:
    """The front matter, and the text after it. Other tools' keys, such as `labels`, are ignored."""
    found = _BLOCK.match(text)
    if not found:
        return FrontMatter(), text
    try:
        fields = _load(found[2], toml=found[1] == "+++")
        front = FrontMatter(
            title=" ".join(_strings(fields, "title")),
            number=issue_number(fields.get("number")),
            paths=tuple(
                path.strip().replace("\\", "/")
                for listed in _strings(fields, *_PATH_KEYS)
                for path in listed.split(",")
                if path.strip()
            ),
            test=_strings(fields, "test", "tests"),
            repro=" && ".join(_strings(fields, "repro")),
            hint="\n".join(_strings(fields, "hint")),
        )
    except ValueError as error:
        raise BadInput(f"the front matter of {name} is not valid: {error}") from None
    return front, text[found.end() :]


def issue_number(value: object) -> int | None:
    """Exports write it as 12, 12.0, "12" or "#12"."""
    found = (
        re.fullmatch(r"#?([1-9][0-9]{0,17})(\.0)?", str(value))
        if isinstance(value, int | float | str)
        else None
    )
    return int(found[1]) if found else None


def _load(block: str, *, toml: bool) -> dict[str, Any]:
    import yaml

    if len(block) > _SIZE_LIMIT:
        raise ValueError("it is over the limit of 16 KB")
    # People write titles with colons and backticks, and patterns with a leading star, and quote neither.
    block = re.sub(r"(?im)^(title|hint|repro): +(?=[^\s\"'|>])", r"\1: |-\n  ", block)
    block = re.sub(r"(?m)^( *- +|[\w-]+: +)(\*\S*) *$", r"\1'\2'", block)
    try:
        # The base loader leaves `1.10` and `no` as text, and expands no merge keys, which can take forever.
        document = tomllib.loads(block) if toml else yaml.load(block, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    except RecursionError:
        raise ValueError(f"it is {TOO_DEEP}") from None
    if is_too_deep(document):
        raise ValueError(f"it is {TOO_DEEP}")
    if not isinstance(document, dict):
        raise ValueError("it must hold `key: value` lines")
    return {str(key).lower().replace("-", "_"): value for key, value in document.items()}


def _strings(fields: dict[str, Any], *keys: str) -> tuple[str, ...]:
    key = next((key for key in keys if fields.get(key) not in (None, "", "null", "~")), None)
    if key is None:
        return ()
    items = fields[key] if isinstance(fields[key], list) else [fields[key]]
    if any(isinstance(item, list | dict) for item in items):
        raise ValueError(f"`{key}` must be a string or a list of strings")
    return tuple(map(str, items))
