"""Paths in a repository: which are litter, how a diff writes them, and matching a user's patterns."""

import codecs
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_LITTER = re.compile(
    r"(^|/)(__pycache__|\.(mypy|ruff|pytest)_cache|\.hypothesis|\.tox|\.nox|\.aider[^/]*|\.DS_Store"
    r"|\.coverage(\.[^/]*)?|[^/]*\.egg-info)(/|$)|\.py[co]$"
)


def is_litter(path: str) -> bool:
    """What tools leave behind, and nobody means to commit."""
    return _LITTER.search(path) is not None


def in_diff_header(written: str) -> str:
    """The path that follows `---` or `+++`, without its date or git's quoting."""
    name = written.partition("\t")[0].strip()
    if name.startswith('"') and name.endswith('"'):
        escaped = name[1:-1].encode("utf-8", "replace")
        return re.sub(rb"\\([0-3][0-7]{2}|[abtnvfr\"\\])", _unescaped, escaped).decode(errors="replace")
    return name


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return codecs.escape_decode(escape[0])[0]


def matches(path: str, patterns: Sequence[str]) -> bool:
    """Whether `path` matches patterns written as in `.gitignore`."""
    return bool(patterns) and _spec(tuple(patterns)).match_file(path)


@cache
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)
