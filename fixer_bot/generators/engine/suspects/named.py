"""Functions that the issue says have the same fault, and that its example doesn't run.

    `first([])` raises IndexError. The same goes for `last`.

The words only say where to look. Whether `last` is mended is then a matter of the patch and of the code.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.suspects.observed import Knowledge
from fixer_bot.issue.sentences import sentences_of
from fixer_bot.python.source import Source, assigned, names_in
from fixer_bot.python.syntax import Function

_SAME_FAULT = re.compile(
    r"(?i)\bsame (problem|bug|issue|thing|error|fault|mistake|way|goes|happens|applies|is true|for|with)"
    r"|\b(also|too|as well|likewise|similarly|both|so does|so do|affect(s|ed))\b"
)
_NO_FAULT = re.compile(r"(?i)\b(works?|fine|correct(ly)?|properly|unlike|whereas|(not |un)affected|tried)\b")
_CODE_BLOCK = re.compile(r"(?ms)^ *(```|~~~).*?^ *\1")
_WRITTEN_AS_CODE = re.compile(r"`[^`\n]+`|\b\w+(?=\(\))|\b\w+_\w+")
_CALL_DEPTH = 4


@dataclass(frozen=True)
class NamedSibling:
    source: Source
    function: Function


def named_siblings(site: Site) -> list[NamedSibling]:
    """Less those that use the code at the site, and so are mended with it."""
    siblings = []
    for name in _said_to_share_the_fault(site.known.symptom.prose):
        found = _called(name, site)
        if not any(_has_run(sibling, site.known) or _uses(sibling.function, site) for sibling in found):
            siblings += found[:1]
    return siblings


@lru_cache(maxsize=4)
def _said_to_share_the_fault(text: str) -> list[str]:
    names: list[str] = []
    for sentence in sentences_of(_CODE_BLOCK.sub("\n\n", text)):
        if _SAME_FAULT.search(sentence) and not _NO_FAULT.search(sentence):
            for code in _WRITTEN_AS_CODE.findall(sentence):
                names += re.findall(r"\w+", code.partition("(")[0])[-1:]
    return list(dict.fromkeys(names))


def _called(name: str, site: Site) -> list[NamedSibling]:
    """The functions that a name may mean: in the site's class, else anywhere, its file first."""
    owner = site.source.class_around(site.statement)
    sources = [site.source, *(source for source in site.known.sources.values() if source is not site.source)]
    found = [sibling for source in sources for sibling in _defined_in(source, name, site)]
    beside = [sibling for sibling in found if owner and sibling.function in owner.body]
    return beside or found


def _defined_in(source: Source, name: str, site: Site) -> Iterator[NamedSibling]:
    """A class's name stands for its own version of the method that is edited."""
    for function in source.functions:
        owner = source.class_around(function)
        is_namesake = site.function is not None and function.name == site.function.name
        if function.name == name or (is_namesake and owner and owner.name == name):
            yield NamedSibling(source, function)


def _has_run(sibling: NamedSibling, known: Knowledge) -> bool:
    lines = range(sibling.function.lineno, (sibling.function.end_lineno or 0) + 1)
    return any((sibling.source.path, line) in known.trace.visits for line in lines)


def _uses(function: Function, site: Site) -> bool:
    """Whether it leads to the site's function or constant, going by the names that each function holds."""
    wanted = set(assigned(site.statement)) if site.function is None else {site.function.name}
    owner = site.source.class_around(site.statement)
    if owner and any(name.startswith("__") for name in wanted):
        wanted |= {owner.name, "self"}  # a special method is called without its name
    seen: set[str] = set()
    callers = [function]
    for _ in range(_CALL_DEPTH):
        names = names_in(node for caller in callers for node in ast.walk(caller)) - seen
        if names & wanted:
            return True
        seen |= names
        callers = [callee for name in names for callee in site.known.functions.get(name, ())]
    return False
