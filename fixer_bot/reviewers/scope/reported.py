"""Whether an edit answers a finding of ruff, mypy or a secret scanner that the issue reports."""

import re
from collections.abc import Iterable, Sequence

from fixer_bot.issue.model import ReportedFinding
from fixer_bot.reviewers.scope.edits import LocalEdit, names_in
from fixer_bot.secrets.masking import mask

_QUOTED = re.compile(r"[`\"']([\w.]+)[`\"']")
_ABOUT_THE_ORDER_OF_IMPORTS = ("I0", "E402")


def answers_any(edits: Iterable[LocalEdit], findings: Sequence[ReportedFinding]) -> bool:
    return any(_answers(edit, finding) for edit in edits for finding in findings)


def _answers(edit: LocalEdit, finding: ReportedFinding) -> bool:
    """It is where the finding is, or is about the name that the finding quotes."""
    if not finding.is_in(edit.file.old_path):
        return False
    removed = edit.old.text(edit.removed)
    if finding.reviewer == "secrets" and mask(removed) != removed:
        return True

    quoted = names_in(" ".join(_QUOTED.findall(finding.message)))
    changes_quoted_name = bool(quoted & edit.changed_code_names)
    if edit.symbol.kind == "function":
        if finding.line is None:
            return changes_quoted_name
        return finding.line in edit.old.lines_of(edit.symbol.name)

    if changes_quoted_name or edit.symbol.name in quoted:
        return True
    if finding.line is None:
        return False
    if edit.is_import and finding.code.startswith(_ABOUT_THE_ORDER_OF_IMPORTS):
        return True
    inserted_at = [hunk.old_start for hunk in edit.hunks if not hunk.removed]
    is_beside_insertion = finding.line in inserted_at or finding.line + 1 in inserted_at
    return is_beside_insertion or finding.line in edit.old.whole_statements(edit.removed)
