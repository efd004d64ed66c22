"""Where a change breaks one of the project's rules. What was already broken doesn't count."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.python import syntax
from fixer_bot.python.modules import is_package_file, module_name
from fixer_bot.python.roles import is_python
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change, FileChange, Hunk
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding
from fixer_bot.reviewers.policy.files import ProjectRule
from fixer_bot.settings import regexes


class Breach(NamedTuple):
    path: str
    line: int | None
    fact: str


class Occurrence(NamedTuple):
    """Something forbidden; `code` is the same wherever it moves to."""

    file: FileChange
    pattern: str
    code: str
    lines: range


def breaches(rule: ProjectRule, change: Change, context: Context) -> Iterator[Finding]:
    files = [file for file in change.files if rule.applies_to(file.path) or rule.applies_to(file.old_path)]
    found = (
        *_protected(rule, files),
        *_forbidden(rule, files, change, context),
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
    if rule.max_files is not None and len(files) > rule.max_files:
        yield _too_much(files[0], text.plural(len(files), "file") + " changed", rule.max_files)
    if rule.max_changed_lines is not None and changed > rule.max_changed_lines:
        yield _too_much(files[0], text.plural(changed, "line") + " changed", rule.max_changed_lines)
    for file in files:
        old, new = file.old or b"", file.new or b""
        if not file.binary:
            yield from _growth(file, _line_count(old), _line_count(new), "line", rule.max_file_lines)
        yield from _growth(file, len(old), len(new), "byte", rule.max_file_bytes)


def _line_count(data: bytes) -> int:
    lacks_final_newline = bool(data) and not data.endswith(b"\n")
    return data.count(b"\n") + lacks_final_newline


def _growth(file: FileChange, old: int, new: int, unit: str, limit: int | None) -> Iterator[Breach]:
    if limit is not None and new > max(limit, old):
        yield _too_much(file, f"grows to {text.plural(new, unit)}", limit)


def _too_much(file: FileChange, fact: str, limit: int) -> Breach:
    return Breach(file.path, None, f"{fact}; the limit is {limit}")


def _forbidden(
    rule: ProjectRule, files: list[FileChange], change: Change, context: Context
) -> Iterator[Breach]:
    texts = [file for file in files if not file.binary]
    old, new = _occurrences(rule, texts, change, context)
    unclaimed = Counter(found.code for found in old)
    fresh = []
    # Those on untouched lines claim the old ones first, so that a second copy is blamed and not the first.
    for found in sorted(new, key=lambda found: not found.file.added_lines.isdisjoint(found.lines)):
        unclaimed[found.code] -= 1
        if unclaimed[found.code] < 0:
            fresh.append(found)
    # One that a hunk took away excuses one that the same hunk brings: that is an edit.
    taken: dict[tuple[str, str, int], list[str]] = {}
    for file, pattern, code, lines in old:
        for hunk in _hunks_at(lines, file, lambda hunk: hunk.old_lines):
            taken.setdefault((file.path, pattern, hunk), []).append(code)
    for file, pattern, _, lines in fresh:
        hunks = _hunks_at(lines, file, lambda hunk: hunk.new_lines)
        if not any(_claim(taken.get((file.path, pattern, hunk), []), unclaimed) for hunk in hunks):
            yield Breach(file.path, lines.start, f"`{pattern}` is forbidden")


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


def _occurrences(
    rule: ProjectRule, files: list[FileChange], change: Change, context: Context
) -> tuple[list[Occurrence], list[Occurrence]]:
    """In the files before the change, and after it."""
    old: list[Occurrence] = []
    new: list[Occurrence] = []
    versions = [(file, file.old_text, old) for file in files if file.old_text]
    versions += [(file, file.new_text, new) for file in files if file.new_text]
    timeout = context.budget.timeout(context.settings.check_timeout)
    matched = regexes.find_all(rule.forbid_regex, [source for _, source, _ in versions], timeout)
    for number, (file, source, found) in enumerate(versions):
        for words in rule.forbid_text:
            spans = [match.span() for match in re.finditer(re.escape(words), source)]
            found += _placed(file, source, words, spans)
        for regex, spans_by_version in zip(rule.forbid_regex, matched, strict=True):
            found += _placed(file, source, regex.pattern, spans_by_version[number])
    for file in files:
        if rule.forbid_code and is_python(file.path):
            if cause := syntax.unparsable(file.path, file.new_text):
                raise CannotFinish(f"{cause}, so {rule.id} could not search its code")
            old += _in_code(rule, file, file.old_text, _package_of(file.old_path, change.base))
            new += _in_code(rule, file, file.new_text, _package_of(file.path, change.candidate))
    return old, new


def _package_of(path: str, tree: Tree) -> str:
    """What a relative import in the file starts from."""
    name = module_name(path, tree) or ""
    return name if is_package_file(path) else name.rpartition(".")[0]


def _placed(file: FileChange, source: str, pattern: str, spans: list[regexes.Span]) -> Iterator[Occurrence]:
    lines = source.split("\n")
    line, counted_to = 1, 0
    for start, end in spans:
        line += source.count("\n", counted_to, start)
        counted_to = start
        last = line + source[start:end].rstrip("\n").count("\n")
        yield Occurrence(file, pattern, f"{pattern} {lines[line - 1].strip()}", range(line, last + 1))


def _in_code(rule: ProjectRule, file: FileChange, source: str, package: str) -> Iterator[Occurrence]:
    if module := syntax.parse(source):
        for code in rule.forbid_code:
            for node in code.matches(module, package):
                yield Occurrence(file, code.source, ast.dump(node), syntax.lines_of(node))
