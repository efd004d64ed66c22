r"""Path patterns as people type them, turned into the `.gitignore` patterns that they meant.

A pattern that matches nothing would switch a rule off in silence, so each is read as meant or refused:

    "shop/, api/"      shop/  api/
    "*.{py,pyi}"       *.py  *.pyi
    'src\shop'         src/shop
    '^shop/.*\.py$'    refused
"""

import re
from collections.abc import Iterator
from typing import Any

from fixer_bot.settings.tables import strings

_MOST_PATTERNS = 10_000  # braces multiply
# A backslash before a letter is a Windows separator; before anything else it is an escape.
_WINDOWS_SEPARATOR = re.compile(r"\\(?=\w|$|\*\.|\*\*)")
_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)\}")
_SEPARATOR = re.compile(r"(?<!\\)[,;\n](?![^\[]*\])")
_LIKE_A_PATH = re.compile(r"[/*]|\.\w")
_NEVER_MATCHING = {
    r"^\^|^\(\?|\$$|\|": "is a regular expression; write it as in .gitignore, such as 'shop/**/*.py'",
    r"(^|/)\.\.(/|$)|^~/|^[A-Za-z]:/": "leads outside; give it from the top of the repository",
    r"^#": "would be a comment in .gitignore; put a backslash before the #",
}


def patterns(value: Any) -> tuple[str, ...]:
    meant: list[str] = []
    for typed in strings(value):
        for expanded in _without_braces(typed):
            meant += map(_checked, _listed_in(expanded))
            if len(meant) > _MOST_PATTERNS:
                raise ValueError(f"is over the limit of {_MOST_PATTERNS:,} patterns")
    if meant and all(pattern.startswith("!") for pattern in meant):
        raise ValueError("has only exceptions (`!`), so it matches nothing; put '*' before them")
    from pathspec import GitIgnoreSpec  # slow to import, and most projects set no pattern

    GitIgnoreSpec.from_lines(meant)  # raises ValueError for a malformed one
    return tuple(meant)


def _without_braces(typed: str) -> Iterator[str]:
    waiting = [typed]
    while waiting:
        pattern = waiting.pop()
        braces = _BRACES.search(pattern)
        if braces is None:
            yield pattern
            continue
        for option in reversed(braces[1].split(",")):
            waiting.append(pattern[: braces.start()] + option.strip() + pattern[braces.end() :])


def _listed_in(typed: str) -> list[str]:
    """Spaces divide only what is plainly a list of paths, since a name may hold one."""
    found: list[str] = []
    for part in _SEPARATOR.split(typed):
        words = part.split()
        is_list = "\\ " not in part and all(map(_LIKE_A_PATH.search, words))
        found += words if is_list else [part.strip()]
    if len(found) > 1 and not re.search(r"\s", typed):
        found.append(typed)  # it may be one name after all, as in `2020,2021.csv`
    return found


def _checked(pattern: str) -> str:
    pattern = _WINDOWS_SEPARATOR.sub("/", pattern)
    for shape, complaint in _NEVER_MATCHING.items():
        if re.search(shape, pattern):
            raise ValueError(f"{pattern!r} {complaint}")
    if pattern in (".", "./", "/"):
        return "*"
    return re.sub(r"/(\.?/)+", "/", pattern)
