"""Tokens in the formats that `formats.toml` lists.

The hook starts on every commit, and compiling every shape would take longer than scanning a change. So the
file is read once a text has a word that could be a token, and a shape is compiled once one holds its mark.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from fixer_bot.secrets import checksums
from fixer_bot.secrets.values import is_filler, looks_random

_CLASSES = {
    "%a": "[A-Za-z0-9]",
    "%h": "[0-9A-Fa-f]",
    "%u": "[A-Z0-9]",
    "%b": "[A-Za-z0-9+/]",
    "%w": "[A-Za-z0-9_-]",
}
# Not by chance inside longer data, unless it follows an escape such as `\n` or `%20`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_END = r"(?![A-Za-z0-9])"
_PLAIN_START = re.compile(r"(?:(?:[\w/:~-]|\\\W)(?![?*{]))*")
_WORD = re.compile(r"[\w+/=.:~%|!$-]{16,}")
_PART_OF_A_NAME = re.compile(r"(?:[a-z]{0,20}+(?:[A-Z][a-z]{2,15}+)*+|[A-Z]{1,15})\d*+")
_SEPARATOR = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Format:
    kind: str
    shape: str
    mark: str
    checksum: str = ""
    needs_checksum: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        shape = self.shape
        for short, characters in _CLASSES.items():
            shape = shape.replace(short, characters)
        return re.compile(f"{_START}(?:{shape}){_END}", re.ASCII)

    def kind_of(self, token: str) -> str | None:
        """What to call a string of this shape. None for one that a person made up."""
        if self.checksum and getattr(checksums, self.checksum)(token):
            return f"{self.kind} with a valid checksum"
        if self.needs_checksum or is_filler(token) or _is_a_name(token) or _is_one_letter(token):
            return None
        return self.kind


@cache
def formats() -> list[Format]:
    document = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [_format(kind, written) for group in document.values() for kind, written in group.items()]


def _format(kind: str, written: str | dict[str, Any]) -> Format:
    table: dict[str, Any] = {"shape": written} if isinstance(written, str) else written
    plain = _PLAIN_START.match(table["shape"])
    assert plain
    mark = table.get("mark", plain[0].replace("\\", ""))
    return Format(kind, table["shape"], mark, table.get("checksum", ""), table.get("needs-checksum", False))


def tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each token."""
    words = [word for word in _WORD.finditer(text) if not _is_a_name(word[0])]
    if not words:
        return
    together = " ".join(word[0] for word in words)
    for format in formats():
        if format.mark not in together:
            continue
        for word in words:
            for match in format.pattern.finditer(text, *word.span()) if format.mark in word[0] else ():
                if kind := format.kind_of(match[0]):
                    yield kind, *match.span()


def _is_a_name(text: str) -> bool:
    """Such as `secret_key_for_v2_uploads` or `shop.views.OrderList`: nearly all the long words in code."""
    parts = _SEPARATOR.split(text)
    return all(map(_PART_OF_A_NAME.fullmatch, parts)) and not any(map(looks_random, parts))


def _is_one_letter(token: str) -> bool:
    """As manuals print them: a prefix, and then one character over and over."""
    return len(set(token[len(token) // 2 :])) == 1
