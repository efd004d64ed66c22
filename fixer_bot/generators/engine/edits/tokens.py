"""Code as a row of tokens, to say what an edit removes and adds however much text it replaces."""

import keyword
import re
from collections import Counter
from typing import NamedTuple

from fixer_bot.generators.engine.edits.site import Edit

# `tokenize` refuses a piece of code whose brackets or indentation are open, which most pieces are.
_TOKEN = re.compile(r"""#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""")


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokens_in(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """Less the comments."""
    found = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(match[0], *match.span()) for match in found if match[0][0] != "#"]


def is_name(token: str) -> bool:
    return token.isidentifier() and not keyword.iskeyword(token)


def is_text(token: str) -> bool:
    return len(token) > 1 and token[0] in "'\""


def removed_and_added(edit: Edit) -> tuple[Counter[str], Counter[str]]:
    """For `int(a) + b` to `a + b`: `int`, `(` and `)`, and nothing."""
    old = Counter(token.text for token in tokens_in(edit.old_text))
    new = Counter(token.text for token in tokens_in(edit.new_text))
    return old - new, new - old


def only_removes(edit: Edit) -> bool:
    """Whether it takes away a call, an argument, a clause or a statement, and puts nothing in its place.

    To drop a `not` or a `- 1` is to correct a value, and doesn't count.
    """
    removed, added = removed_and_added(edit)
    if any(token not in "()," for token in added):
        return False
    is_whole_line = edit.old_text.endswith("\n")
    return any(is_whole_line or is_text(token) or is_name(token) for token in removed.keys() - {"self"})
