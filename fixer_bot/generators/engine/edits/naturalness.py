"""What an edit's text alone says of it: a true fix reads like its file and speaks the issue's words."""

import ast
import builtins
import keyword
import re
from collections import Counter
from functools import lru_cache

from fixer_bot.generators.engine.edits.site import Edit
from fixer_bot.generators.engine.suspects.observed import words
from fixer_bot.python.source import Source, assigned

# Factors on an edit's odds, set by judgement on the bugs that the engine was developed on.
_NAMED_BY_ISSUE = 1.5
_STANDS_ELSEWHERE = 1.3  # the new line is in the file already
_LAST_USE_LOST = 0.15  # somebody computed that value, or asked for it, for a reason
_FORGETS_ITSELF = 0.3  # `x = f(x)` that no longer reads `x` throws it away
_SAYS_NOTHING = 0.05  # `x == x`
MOST_NATURAL = _NAMED_BY_ISSUE  # both gains at once are too rare to search further for

_SHORTEST_TELLING_LINE = 25
_NAME = re.compile(r"[A-Za-z_]\w*")
_BOTH_SIDES_ALIKE = re.compile(r"(?<![\w.])([A-Za-z_][\w.]*) (=|==|!=|[<>]=?|-|is|in|and|or) \1(:|\)|,|$)")
_PLAIN = {*keyword.kwlist, *dir(builtins), "self", "cls"}


def naturalness(edit: Edit) -> float:
    """A factor on the edit's odds."""
    site = edit.site
    old = Counter(_NAME.findall(edit.old_text))
    new = Counter(_NAME.findall(edit.new_text))
    gained, lost = new - old, old - new
    factor = 1.0
    if any(_is_said(name, site.known.symptom.words) for name in gained.keys() - _PLAIN):
        factor *= _NAMED_BY_ISSUE
    if any(name in site.variables and 0 < site.reads[name] <= count for name, count in lost.items()):
        factor *= _LAST_USE_LOST
    elif isinstance(site.statement, ast.Assign) and _forgets_itself(site.statement, edit, lost):
        factor *= _FORGETS_ITSELF
    line = _new_line(edit)
    if _BOTH_SIDES_ALIKE.search(line):
        factor *= _SAYS_NOTHING
    if len(line) >= _SHORTEST_TELLING_LINE and line in _lines(site.source):
        factor *= _STANDS_ELSEWHERE
    return factor


def _is_said(name: str, said: frozenset[str]) -> bool:
    return len(name) > 2 and bool(words(name)) and words(name) <= said


def _forgets_itself(statement: ast.Assign, edit: Edit, lost: Counter[str]) -> bool:
    source = edit.site.source
    in_value = all(splice.start >= source.start(statement.value) for splice in edit.splices)
    read = Counter(_NAME.findall(source.code(statement.value)))
    return in_value and any(0 < read[name] <= lost[name] for name in assigned(statement))


def _new_line(edit: Edit) -> str:
    """What an edit within one line makes of it; nothing for a larger edit."""
    (start, end, new), *others = edit.splices
    if others or "\n" in new:
        return ""
    text = edit.site.source.text
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end)
    return (text[line_start:start] + new + text[end:line_end]).strip()


@lru_cache(maxsize=64)
def _lines(source: Source) -> frozenset[str]:
    return frozenset(line.strip() for line in source.lines)
