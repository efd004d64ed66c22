"""Where a change breaks one of the project's rules. What was already broken doesn't count."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fixer_bot import text
from fixer_bot.python import syntax
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change, FileChange, Hunk
from fixer_bot.results import Finding
from fixer_bot.reviewers.policy.files import ProjectRule


class Breach(NamedTuple):
    path: str
    line: int | None
    fact: str


class Occurrence(NamedTuple):
    """Something forbidden; `code` is the same wherever it moves to."""

    pattern: str
    code: str
    lines: range


def breaches(rule: ProjectRule, change: Change) -> Iterator[Finding]:
    files = [file for file in change.files if rule.applies_to(file.path) or rule.applies_to(file.old_path)]
    found = (
        *_protected(rule, files),
        *_forbidden(rule, files),
        *_sizes(rule, files),
        *_alone(rule, files, change),
    )
    for path, line, fact in dict.fromkeys(found):
        yield Finding(
            rule.id,
            "error" if rule.action == "block" else "warning",
            path,
            line,
            f"{rule.message} ({fact})" if rule.message else fact,
            rule.hint or rule.why or f"The rule is in {rule.place}.",
            needs_approval=rule.action == "approve",
        )


def _first_line(file: FileChange) -> int | None:
    return min(file.added_lines, default=None)


def _protected(rule: ProjectRule, files: list[FileChange]) -> Iterator[Breach]:
    for file in files:
        for path in (file.path, file.old_path):
            if paths.matches(path, rule.protect):
                yield Breach(path, _first_line(file), f"{path} is protected")


def _alone(rule: ProjectRule, files: list[FileChange], change: Change) -> Iterator[Breach]:
    answered = any(file.new is not None and paths.matches(file.path, rule.require) for file in change.files)
    if rule.require and files and not answered:
        fact = f"a change to {files[0].path} needs one to {' or '.join(rule.require)}"
        yield Breach(files[0].path, _first_line(files[0]), fact)


def _sizes(rule: ProjectRule, files: list[FileChange]) -> Iterator[Breach]:
    changed = sum(len(hunk.added) + len(hunk.removed) for file in files for hunk in file.hunks)
    for limit, size, unit in (
        (rule.max_files, len(files), "file"),
        (rule.max_changed_lines, changed, "line"),
    ):
        if limit is not None and size > limit:
            yield Breach(files[0].path, None, f"{text.plural(size, unit)} changed; the limit is {limit}")
    for file in files:
        sides = (file.old or b"", file.new or b"")
        lines = [0 if file.binary else data.count(b"\n") + (data[-1:] not in b"\n") for data in sides]
        for limit, (old, new), unit in (
            (rule.max_file_lines, lines, "line"),
            (rule.max_file_bytes, [len(data) for data in sides], "byte"),
        ):
            if limit is not None and new > max(limit, old):
                yield Breach(file.path, None, f"grows to {text.plural(new, unit)}; the limit is {limit}")


def _forbidden(rule: ProjectRule, files: list[FileChange]) -> Iterator[Breach]:
    texts = [file for file in files if not file.binary]
    old = [(file, each) for file in texts for each in _occurrences(rule, file.old_path, file.old_text)]
    new = [(file, each) for file in texts for each in _occurrences(rule, file.path, file.new_text)]
    unclaimed = Counter(each.code for _, each in old)
    fresh = []
    # Those on untouched lines claim the old ones first, so that a second copy is blamed and not the first.
    for file, each in sorted(new, key=lambda pair: not pair[0].added_lines.isdisjoint(pair[1].lines)):
        unclaimed[each.code] -= 1
        if unclaimed[each.code] < 0:
            fresh.append((file, each))
    # One that a hunk took away excuses one that the same hunk brings: that is an edit.
    taken: dict[tuple[str, str, int], list[str]] = {}
    for file, each in old:
        for hunk in _hunks_at(each.lines, file, lambda hunk: hunk.old_lines):
            taken.setdefault((file.path, each.pattern, hunk), []).append(each.code)
    for file, each in fresh:
        hunks = _hunks_at(each.lines, file, lambda hunk: hunk.new_lines)
        if not any(_claim(taken.get((file.path, each.pattern, hunk), []), unclaimed) for hunk in hunks):
            yield Breach(file.path, each.lines.start, f"`{each.pattern}` is forbidden")


def _hunks_at(lines: range, file: FileChange, side: Callable[[Hunk], range]) -> range:
    """The numbers of the hunks that touch some lines."""
    first = bisect_right(file.hunks, lines.start, key=lambda hunk: side(hunk).stop)
    return range(first, bisect_left(file.hunks, lines.stop, key=lambda hunk: side(hunk).start))


def _claim(codes: list[str], unclaimed: Counter[str]) -> bool:
    while codes:
        if unclaimed[code := codes.pop()] > 0:
            unclaimed[code] -= 1
            return True
    return False


def _occurrences(rule: ProjectRule, path: str, source: str) -> Iterator[Occurrence]:
    literal = [(each, re.compile(re.escape(each))) for each in rule.forbid_text]
    for name, pattern in (*literal, *((each.pattern, each) for each in rule.forbid_regex)):
        lines, line, at = source.split("\n"), 1, 0
        for match in pattern.finditer(source) if source else ():
            line, at = line + source.count("\n", at, match.start()), match.start()
            span = range(line, line + match[0].rstrip("\n").count("\n") + 1)
            yield Occurrence(name, f"{name} {lines[line - 1].strip()}", span)
    if rule.forbid_code and paths.is_python(path) and (module := syntax.parse(source)):
        for code in rule.forbid_code:
            for node in code.matches(module):
                yield Occurrence(code.source, ast.dump(node), syntax.lines_of(node))
