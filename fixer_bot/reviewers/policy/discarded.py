"""Where a revision throws away a person's uncommitted work, rather than mend it.

The person added these lines, and a finding blames the second:

    def total(prices):
        return sum(price)

Rewriting or removing the second line is a mend. So is rewriting both. Removing the first line with nothing
in its place is not, nor is putting back what the base had there, nor deleting the file.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from fixer_bot.python import syntax
from fixer_bot.python.roles import is_python
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.results import Finding
from fixer_bot.settings import rulebook
from fixer_bot.text import plural

_RULE = "policy/discards-work"
_SHRINKAGE = 2  # a rewrite may be this many times shorter than what it replaces
_IMPORT = re.compile(r"\s*(?:import|from \S+ import) .*?(\w+)\s*$")


def discarded_work(theirs: Change, revision: Change, faults: Sequence[Finding]) -> Iterator[Finding]:
    """`revision` starts from `theirs.candidate`, in which the `faults` were found."""
    own = {file.path: file for file in theirs.files}
    # A line that the revision writes anywhere has only moved.
    written = {line.strip() for file in revision.files for hunk in file.hunks for line in hunk.added}
    for revised in revision.files:
        work = own.get(revised.old_path)
        if work is None:
            continue
        blame = [fault for fault in faults if fault.path == work.path]
        if loss := _loss(work, revised, blame, written):
            yield rulebook.finding(_RULE, work.path, None, loss=loss)


def _loss(work: FileChange, revised: FileChange, blame: list[Finding], written: set[str]) -> str | None:
    if revised.new is None:
        return "deletes the file"
    if work.binary and revised.new != work.new:
        return "overwrites the file"
    if revised.new == work.old and not blame:
        return "undoes every edit in it"
    of_value = work.added_lines - _blamed_lines(work, blame)
    from_the_base = {line.strip() for hunk in work.hunks for line in hunk.removed}
    lost = []
    for hunk in revised.hunks:
        removed = [
            number
            for number, line in zip(hunk.old_lines, hunk.removed, strict=True)
            if number in of_value and _is_work(line, work) and line.strip() not in written
        ]
        fresh = [line for line in hunk.added if line.strip() and line.strip() not in from_the_base]
        if len(removed) > _SHRINKAGE * len(fresh):
            lost += removed
    return f"drops {plural(len(lost), 'line')}, from line {lost[0]} on" if lost else None


def _is_work(line: str, work: FileChange) -> bool:
    """Not a blank or a bracket, nor the import of a name in use, which a mend of that use leaves idle."""
    if imported := _IMPORT.match(line):
        return len(re.findall(rf"\b{imported[1]}\b", work.new_text)) == 1
    return re.search(r"\w", line) is not None


def _blamed_lines(work: FileChange, blame: list[Finding]) -> set[int]:
    """With the rest of each blamed statement, or of its header where it has a body."""
    blamed = {fault.line for fault in blame if fault.line}
    module = syntax.parse(work.new_text) if is_python(work.path) else None
    whole = set(blamed)
    for node in ast.walk(module) if module else ():
        if isinstance(node, ast.stmt):
            lines = syntax.lines_of(node)
            if body := getattr(node, "body", None):
                lines = range(lines.start, syntax.lines_of(body[0]).start)
            if not blamed.isdisjoint(lines):
                whole.update(lines)
    return whole
