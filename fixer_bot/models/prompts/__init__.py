"""Everything that is said to a model or an agent, as template files with `$fields`."""

import re
import tomllib
from functools import cache
from pathlib import Path
from string import Template

from fixer_bot import text
from fixer_bot.secrets.masking import mask


def render(name: str, **fields: object) -> str:
    """Fill in a template. Fields go in as they are: a `$` in one is just a dollar sign."""
    template = Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")
    return Template(template).substitute(fields).strip()


def description(tool: str, form: str = "tool") -> str:
    """What a model is told of a tool, where it calls it natively (`tool`) or in plain text (`tag`)."""
    return " ".join(_tools()[tool].get(form, "").split())


@cache
def _tools() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("tools.toml").read_text(encoding="utf-8"))


def sendable(content: str) -> str:
    """Text as it may leave the machine: with no secret, and nothing that isn't valid Unicode."""
    return text.printable(mask(content))


def shortened(content: str, limit: int | None) -> str:
    """Sendable text, with the middle left out if it is over `limit` characters."""
    content = sendable(content)  # before the cut, which could leave half a secret unrecognised
    if limit is None or len(content) <= limit:
        return content
    head, tail = content[: limit * 2 // 3], content[len(content) - limit // 3 :]
    return f"{head}\n[{len(content) - limit} characters left out]\n{tail}"


def quoted(content: str, limit: int | None = None) -> str:
    """Foreign text in a fence that it can't close."""
    content = shortened(content, limit).removesuffix("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}\n{content}\n{fence}"
