"""Edits that need each other form a group, which is in or out of scope as one.

    import math                    offers `math`
    def area(r): ...math.pi...     wants `math`, and offers `area`
    def report(): ...area(2)...    wants `area`
    def label(): ...upper()...     wants and offers nothing of these

The first three are one group. Edits also join when they share a mark, such as the same rare name or the same
replacement made in two places. Offers, wants and marks are all keys, so the time is linear in the edits.
"""

import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from fixer_bot.locate.terms import IDENTIFIER
from fixer_bot.reviewers.scope.edits import LocalEdit, names_in

Group = tuple[LocalEdit, ...]
IsRare = Callable[[str], bool]

_EVERYDAY = {"self", "cls", "args", "kwargs"}.union(*map(dir, (builtins, str, list, dict, set, object)))
_ASSIGNMENT = re.compile(r"^[ \t]*+([\w., ]++)(?::[^=\n]++)?=(?!=)(.*)", re.MULTILINE)  # targets, value
_CALLED = re.compile(r"(\w+)\(")
_PARAMETER = re.compile(r"[(,*]\s*(\w+)(?=\s*[:=,)])")
_LOOP_TARGETS = re.compile(r"\bfor (.+?) in\b")
_ALIKE = 4  # tokens that two edits must both change before that is more than chance


class _Groups:
    """Disjoint sets: each edit points towards the one that leads its group."""

    def __init__(self, edits: Sequence[LocalEdit]) -> None:
        self._leaders = {edit: edit for edit in edits}

    def join(self, edit: LocalEdit, other: LocalEdit) -> None:
        self._leaders[self._leader(other)] = self._leader(edit)

    def all(self) -> list[Group]:
        members = defaultdict(list)
        for edit in self._leaders:
            members[self._leader(edit)].append(edit)
        return [tuple(group) for group in members.values()]

    def _leader(self, edit: LocalEdit) -> LocalEdit:
        while self._leaders[edit] is not edit:
            self._leaders[edit] = self._leaders[self._leaders[edit]]
            edit = self._leaders[edit]
        return edit


def group_edits(edits: Sequence[LocalEdit], is_rare: IsRare) -> list[Group]:
    groups = _Groups(edits)
    if len(edits) < 2:
        return groups.all()
    marks = {edit: list(_marks(edit, is_rare)) for edit in edits}
    offered: dict[Hashable, list[LocalEdit]] = defaultdict(list)
    for edit in edits:
        for key in (*marks[edit], *_offers(edit, is_rare)):
            offered[key].append(edit)
    for edit in edits:
        for key in (*marks[edit], *_wants(edit)):
            if key in offered:
                for other in offered[key]:
                    groups.join(edit, other)
                offered[key] = [edit]  # they are one group by now
    return groups.all()


def _marks(edit: LocalEdit, is_rare: IsRare) -> Iterator[Hashable]:
    """What makes two edits the same work when both have it."""
    name = edit.symbol.short_name
    if edit.is_to_whole_file:
        yield "file", edit.path
    if edit.symbol.kind != "module" and (edit.is_new or edit.is_removal):
        for hunk in edit.hunks:
            if hunk.added and hunk.removed:
                yield "renamed", edit.path, hunk
    if edit.symbol.kind == "function" and not name.startswith("__") and name != "main":
        yield "namesake", name
    if len(edit.code_delta) >= _ALIKE and _names(edit.code_delta):
        yield "same edit", edit.code_delta
    if edit.removed and edit.added:
        yield "same lines", " ".join(edit.text.split())

    own = _locals(edit)
    in_code = _names(edit.code_delta - own)
    in_strings = _names(edit.delta - edit.code_delta - own)
    for word in (*in_code, *filter(_is_compound, in_strings)):
        if is_rare(word):
            yield "name", word


def _offers(edit: LocalEdit, is_rare: IsRare) -> Iterator[Hashable]:
    """The names whose meaning the edit changes: in its own file, and anywhere if they are rare or new."""
    names = set()
    if edit.symbol.kind != "module" and not edit.is_prose:
        owner, _, name = edit.symbol.name.rpartition(".")
        is_constructor = name in ("__init__", "__new__")
        names.add(owner.rpartition(".")[2] if is_constructor else name)
    if edit.symbol.kind != "function":
        names.update(_names(edit.code_delta) if edit.is_import else _assigned(edit.statements))
    if edit.is_to_whole_file:
        names.update(PurePosixPath(path).stem for path in (edit.path, edit.file.old_path))
    if edit.file.old is None:
        yield "new in", PurePosixPath(edit.path).parent
    for name in names - _EVERYDAY:
        yield "defined", edit.path, name
        if not edit.is_import and (edit.is_new or is_rare(name) or _changes_signature(edit)):
            yield "defined", name


def _wants(edit: LocalEdit) -> Iterator[Hashable]:
    """The names that the edit's own code depends on. Rewording a string beside a call adapts to nothing."""
    changed = _names(edit.delta)
    names = {name for name in changed if name in edit.mentions or _is_compound(name)}
    changes_only_values = all(token.lstrip(".").isdigit() for token in edit.code_delta)
    if edit.is_import:
        names |= _names(edit.code_delta)
    elif not changes_only_values:
        names |= edit.mentions | _calls_that_feed(edit)
    if edit.symbol.name == "__all__":
        names |= changed
    if edit.file.old is None and edit.path.endswith("/__init__.py"):
        yield "new in", PurePosixPath(edit.path).parent
    for name in names - _locals(edit) - {edit.symbol.short_name}:
        yield "defined", edit.path, name
        yield "defined", name


def _calls_that_feed(edit: LocalEdit) -> set[str]:
    """The functions whose results the edited lines use, or whose errors they handle."""
    if re.search(r"\b(try|except)\b", edit.statements):
        return set(_CALLED.findall(edit.body))
    called = set()
    for targets, value in _ASSIGNMENT.findall(edit.body):
        if (names_in(targets) - _EVERYDAY) & edit.mentions:
            called.update(_CALLED.findall(value))
    return called


def _changes_signature(edit: LocalEdit) -> bool:
    name = edit.symbol.short_name
    return not name.startswith("__") and f"def {name}(" in edit.statements


def _names(tokens: Iterable[str]) -> frozenset[str]:
    return names_in(" ".join(tokens)) - _EVERYDAY


def _is_compound(word: str) -> bool:
    """As `max_size` and `maxSize` are, which no sentence holds by chance."""
    tail = word[1:]
    return "_" in word.strip("_") or tail not in (tail.lower(), tail.upper())


def _assigned(code: str) -> set[str]:
    return {name for targets, _ in _ASSIGNMENT.findall(code) for name in IDENTIFIER.findall(targets)}


def _locals(edit: LocalEdit) -> set[str]:
    """Two functions that each have an `items` share nothing. A parameter that comes or goes is no local."""
    if edit.symbol.kind != "function":
        return set()
    old_header = edit.old.code(edit.old.lines_of(edit.symbol.name)).partition(":\n")[0]
    targets = [targets for targets, _ in _ASSIGNMENT.findall(edit.body)] + _LOOP_TARGETS.findall(edit.body)
    variables = re.findall(r"(?<![.\w])\w+", " ".join(targets))
    attributes = re.findall(r"\.(\w+)", edit.statements)
    return {*_PARAMETER.findall(old_header), *variables}.difference(attributes)
