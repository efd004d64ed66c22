"""What an edit's text alone says of it: a true fix reads like its file and speaks the issue's words."""

import ast
import builtins
import keyword
import re
from collections import Counter
from functools import lru_cache

from fixer_bot.generators.engine.edits.site import Edit
from fixer_bot.generators.engine.suspects.observed import words
from fixer_bot.python.source import Source, assigned, spliced

_NAME = re.compile(r"[A-Za-z_]\w*")
_SAYS_NOTHING = re.compile(r"(?<![\w.])([A-Za-z_][\w.]*) (=|==|!=|[<>]=?|-|is|in|and|or) \1(:|\)|,|$)")
_PLAIN = {*keyword.kwlist, *dir(builtins), "self", "cls"}


@lru_cache(maxsize=64)
def _rows(source: Source) -> frozenset[str]:
    return frozenset(line.strip() for line in source.lines)


def naturalness(edit: Edit) -> float:
    """A factor on the edit's odds."""
    site, source = edit.site, edit.site.source
    removed = Counter(
        name for start, end, _ in edit.splices for name in _NAME.findall(source.text[start:end])
    )
    added = Counter(name for _, _, text in edit.splices for name in _NAME.findall(text))
    factor = 1.0
    brought = (added - removed).keys() - _PLAIN
    if any(len(name) > 2 and words(name) and words(name) <= site.known.symptom.words for name in brought):
        factor *= 1.5
    reads = site.reads
    if any(name in site.variables and 0 < reads[name] <= count for name, count in (removed - added).items()):
        factor *= 0.15  # somebody computed that value, or asked for it, for a reason
    elif isinstance(site.statement, ast.Assign) and _forgets_itself(site.statement, edit, removed - added):
        factor *= 0.3  # `x = f(x)` that no longer reads `x` throws it away
    if len(edit.splices) == 1 and "\n" not in edit.splices[0].text:
        start, end, _ = edit.splices[0]
        first, last = source.text.rfind("\n", 0, start) + 1, source.text.find("\n", end)
        row = spliced(
            source.text[first:last], [edit.splices[0]._replace(start=start - first, end=end - first)]
        )
        if _SAYS_NOTHING.search(row):
            factor *= 0.05
        if len(row.strip()) > 24 and row.strip() in _rows(source):
            factor *= 1.3
    return factor


def _forgets_itself(statement: ast.Assign, edit: Edit, lost: Counter[str]) -> bool:
    source = edit.site.source
    in_value = all(splice.start >= source.start(statement.value) for splice in edit.splices)
    read = Counter(_NAME.findall(source.code(statement.value)))
    return in_value and any(0 < read[name] <= lost[name] for name in assigned(statement))
