"""Prints and breakpoints that were left in the code."""

import re
from collections.abc import Iterator, Sequence

from fixer_bot.results import Finding, Severity
from fixer_bot.reviewers.scope.edits import LocalEdit
from fixer_bot.settings import rulebook

_RULE = "scope/debugging"
_QUOTED_LENGTH = 60


def leftovers(fix: Sequence[LocalEdit], prose: str) -> Iterator[Finding]:
    """These hide in edits that are otherwise in scope, so each is blamed at its own line."""
    for edit in fix:
        for number in edit.added:
            code, line = edit.new.code_lines[number - 1], edit.new.lines[number - 1].strip()
            if line in edit.old.stripped_lines:
                continue
            severity: Severity | None = None
            if _has("debugger", code):
                severity = _of_breakpoint(edit, prose)
            elif _has("print", code):
                severity = _of_print(edit, number, prose, is_whole_fix=len(fix) == 1)
            if severity:
                yield rulebook.finding(
                    _RULE, edit.path, number, severity=severity, code=line[:_QUOTED_LENGTH]
                )


def _has(pattern: str, text: str) -> bool:
    return re.search(rulebook.rule(_RULE).table[pattern], text, re.MULTILINE) is not None


def _of_breakpoint(edit: LocalEdit, prose: str) -> Severity | None:
    replaces_one = _has("debugger", edit.old.code(edit.removed))
    return None if replaces_one or _has("asks-debugger", prose) else "error"


def _of_print(edit: LocalEdit, number: int, prose: str, *, is_whole_fix: bool) -> Severity | None:
    if _has("print", edit.old.code(edit.removed)):
        return None
    if _has("telltale", edit.new.lines[number - 1]) and "debug" not in prose.lower():
        return "error"
    file_already_prints = _has("print", "\n".join(edit.old.code_lines))
    if file_already_prints or _has("asks-print", prose):
        return None
    statement = edit.new.code(edit.new.whole_statements([number]))
    is_all_of_the_edit = not edit.removed and edit.statements.strip() == statement.strip()
    return "error" if is_all_of_the_edit and not is_whole_fix else "warning"
