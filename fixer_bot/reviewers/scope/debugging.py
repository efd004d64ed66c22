"""Prints and breakpoints that were left in the code."""

import re
from collections.abc import Iterator, Sequence

from fixer_bot.results import Finding, Severity
from fixer_bot.reviewers.scope.edits import Edit
from fixer_bot.settings import rulebook

_RULE = "scope/debugging"


def leftovers(fix: Sequence[Edit], prose: str) -> Iterator[Finding]:
    """These hide in edits that are otherwise in scope, so each is blamed at its own line."""
    for edit in fix:
        old = {line.strip() for line in edit.old.lines} if edit.added else set()
        for number in edit.added:
            line = edit.new.lines[number - 1].strip()
            if line not in old and (severity := _severity(edit, number, prose, len(fix) > 1)):
                yield rulebook.finding(_RULE, edit.path, number, severity=severity, code=line[:60])


def _severity(edit: Edit, number: int, prose: str, has_company: bool) -> Severity | None:
    table = rulebook.rule(_RULE).table

    def calls(kind: str, code: str) -> bool:
        return re.search(table[kind], code, re.MULTILINE) is not None

    code = edit.new.code_lines[number - 1]
    if calls("debugger", code):
        is_asked_for = re.search(table["asks-debugger"], prose)
        return None if is_asked_for or calls("debugger", edit.old.code(edit.removed)) else "error"
    if not calls("print", code) or calls("print", edit.old.code(edit.removed)):
        return None
    if re.search(table["telltale"], edit.new.lines[number - 1]) and "debug" not in prose.lower():
        return "error"
    if re.search(table["asks-print"], prose) or calls("print", "\n".join(edit.old.code_lines)):
        return None
    only_prints = (
        not edit.removed
        and edit.statements.strip() == edit.new.code(edit.new.whole_statements([number])).strip()
    )
    return "error" if only_prints and has_company else "warning"
