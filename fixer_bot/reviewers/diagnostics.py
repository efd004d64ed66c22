"""What ruff or mypy says of two trees: which of it is new, and whether what an issue reports is gone."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Generic, TypeVar

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.python.roles import is_python, scripts_among
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Evidence, Finding, Verdict
from fixer_bot.reviewers.toolchain import CheckerFailed
from fixer_bot.settings import rulebook

if TYPE_CHECKING:
    from fixer_bot.issue.model import ReportedFinding

# Line numbers, and measures such as "(95 > 88)", change while the fault stays the same.
_DRIFTING = re.compile(r"\b(line|cell) \d+|\(\d+ ?[>/] ?\d+\)")
_QUOTED_TYPE = re.compile(r'"[^"]*"')
# A project that runs a checker breaks none of its rules. One that has let a few slip may still mean them.
_HABIT_TIMES, _HABIT_FILES = 10, 5
_UNUSED_SUPPRESSIONS = ("lint/RUF100", "types/unused-ignore")
HABIT = "The base breaks this rule too, and is far from passing, so it only warns."


@dataclass(frozen=True, eq=False)
class Diagnostic:
    """One message of a checker. Two that read the same are still two."""

    rule: str
    path: str
    line: int
    message: str
    source: str  # the line that it is about

    @property
    def code(self) -> str:
        return self.rule.partition("/")[2]

    @property
    def wording(self) -> str:
        return _DRIFTING.sub("", self.message)


def source_line(data: bytes, line: int) -> str:
    return "".join(_lines(data)[line - 1 : line])


@lru_cache(maxsize=8)
def _lines(data: bytes) -> list[str]:
    return text.decode(data).split("\n")


D = TypeVar("D", bound=Diagnostic)


@dataclass(frozen=True)
class Comparison(Generic[D]):
    new: list[D]
    kept: dict[D, D]  # each old diagnostic that is still there, and what it is now


@dataclass(frozen=True)
class _Place:
    """Where a line stands, in terms that are the same on both sides of a change."""

    path: str
    spot: int  # the candidate's line; for an edited line, minus the start of its hunk


def compare(old: Sequence[D], new: Sequence[D], change: Change) -> Comparison[D]:
    """Pair diagnostics one to one, surest likeness first, so that a second copy of an old one is new."""
    was = {file.old_path: file for file in change.files if file.old is not None}
    now = {file.path: file for file in change.files if file.new is not None}
    places = {each: _old_place(each, was.get(each.path)) for each in old}
    places |= {each: _new_place(each, now.get(each.path)) for each in new}

    def moved(each: D, wording: str) -> Hashable:
        return (wording, "".join(each.source.split())) if places[each].spot < 0 else each

    likenesses: tuple[Callable[[D], Hashable], ...] = (
        lambda each: (places[each], each.wording, each.source.strip()),
        lambda each: moved(each, each.wording),
        lambda each: (places[each], each.wording),
        # Where code moved, git may hold either of the two swapped parts to be the one that stayed.
        lambda each: (places[each].path, each.wording, each.source.strip(), places[each].path in now or each),
        # The same faulty line, after one of the types in its message was renamed or moved.
        lambda each: (places[each], _QUOTED_TYPE.sub("", each.wording), each.source.strip()),
        lambda each: moved(each, re.sub(r"\b(\w+\.)+(?=\w)", "", each.wording)),
    )
    kept: dict[D, D] = {}
    unpaired = list(new)
    for likeness in likenesses:
        waiting = defaultdict(list)
        for each in reversed(old):
            if each not in kept:
                waiting[each.rule, likeness(each)].append(each)
        for each in unpaired:
            if alike := waiting[each.rule, likeness(each)]:
                kept[alike.pop()] = each
        paired = set(kept.values())
        unpaired = [each for each in unpaired if each not in paired]
    return Comparison(unpaired, kept)


def _old_place(each: Diagnostic, file: FileChange | None) -> _Place:
    if file is None:
        return _Place(each.path, each.line)
    shift = 0
    for hunk in file.hunks:
        if each.line in hunk.old_lines:
            return _Place(file.path, -hunk.new_start)
        if hunk.old_start <= each.line:
            shift = hunk.new_lines.stop - hunk.old_lines.stop
    return _Place(file.path, each.line + shift)


def _new_place(each: Diagnostic, file: FileChange | None) -> _Place:
    starts = [hunk.new_start for hunk in file.hunks if each.line in hunk.new_lines] if file else []
    return _Place(each.path, -starts[0] if starts else each.line)


def on_own_lines(found: Sequence[D], change: Change, mended: set[str]) -> list[D]:
    """In a file that could not be read on the base, only the change's own lines are known to be its doing."""
    own = {file.path: file.added_lines for file in change.files if file.old_path in mended}
    return [each for each in found if each.path not in own or each.line in own[each.path]]


def habits(old: Iterable[Diagnostic]) -> set[str]:
    """The codes that the project can't be holding to.

    If the base breaks one rule all over, nobody runs the checker, and any rule that it breaks is among them.
    """
    places = defaultdict(list)
    for found in old:
        places[found.code].append(found.path)
    all_over = (len(paths) >= _HABIT_TIMES or len(set(paths)) >= _HABIT_FILES for paths in places.values())
    return set(places) if any(all_over) else set()


def allowing_for_new_rules(found: Finding, config: str | None, change: Change) -> Finding:
    """A suppression is unused under the base's configuration if it is for a rule that the change turns on."""
    if found.rule in _UNUSED_SUPPRESSIONS and config in change.paths:
        return replace(found, severity="warning")
    return found


def unless_broken(
    reviewer: str, change: Change, judge: Callable[[], Verdict], check: Callable[[Tree, list[str]], object]
) -> Verdict:
    """The verdict of `judge`. Where its checker fails on the base too, the change is put to a person."""
    try:
        return judge()
    except CheckerFailed:
        files = python_files(change.candidate, change.paths)
        blank = change.base.edited({path: b"" for path in files if path not in change.base})
        try:
            check(blank, files)
        except CheckerFailed as failure:
            finding = rulebook.finding(f"{reviewer}/cannot-run", None, None)
            return Verdict((replace(finding, needs_approval=True),), str(failure), ran="error")
        raise


def modules(tree: Tree, among: Iterable[str]) -> list[str]:
    return [path for path in among if is_python(path) and path in tree and tree[path].is_file]


def python_files(tree: Tree, among: Iterable[str]) -> list[str]:
    """Those of some paths that are modules or scripts."""
    names = list(dict.fromkeys(among))
    return modules(tree, names) + scripts_among(tree, names)


def reports(context: Context, reviewer: str) -> list[ReportedFinding]:
    """The findings of one checker that the issue is about."""
    return [each for each in context.issue.findings if each.reviewer == reviewer] if context.issue else []


def answer_reports(
    reported: Sequence[ReportedFinding], change: Change, check: Callable[[Tree, list[str]], Sequence[D]]
) -> tuple[list[Finding], Evidence]:
    """Block for each reported finding that is still there. It is evidence if all of them went."""
    if not reported:
        return [], "none"
    named = [path for path in change.base if any(each.path and each.is_in(path) for each in reported)]
    files = [*named, *change.paths]
    old = check(change.base, python_files(change.base, files))
    meant = dict.fromkeys(each for report in reported for each in _meant(report, old))
    if not meant:
        return [], "none"
    comparison = compare(old, check(change.candidate, python_files(change.candidate, files)), change)
    left = [comparison.kept[each] for each in meant if each in comparison.kept]
    left += [each for each in comparison.new if any(_describes(report, each) for report in reported)]
    rule = f"{reported[0].reviewer}/not-fixed"
    findings = [
        rulebook.finding(rule, each.path, each.line, code=each.code, message=each.message) for each in left
    ]
    return findings, "none" if left else "finding"


def _describes(report: ReportedFinding, each: Diagnostic) -> bool:
    return report.describes(each.rule, each.path, each.message)


def _meant(report: ReportedFinding, old: Sequence[D]) -> list[D]:
    described = [each for each in old if _describes(report, each)]
    return [each for each in described if each.line == report.line] or described
