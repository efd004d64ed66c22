"""From a change and its issue to one finding for each hunk that is out of scope."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fixer_bot.context import Context
from fixer_bot.issue.model import Issue
from fixer_bot.locate.evidence import Evidence
from fixer_bot.locate.index import Index, with_index
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change, Hunk
from fixer_bot.results import Finding
from fixer_bot.reviewers.scope.companions import Companions, Role, role_of
from fixer_bot.reviewers.scope.debugging import leftovers
from fixer_bot.reviewers.scope.edits import Edit, edits_of
from fixer_bot.reviewers.scope.grouping import Group, group_edits
from fixer_bot.reviewers.scope.judging import Judge
from fixer_bot.reviewers.scope.necessity import needed_groups
from fixer_bot.reviewers.scope.ties import answers
from fixer_bot.settings import rulebook

_RULES: dict[Role, str] = {"build": "scope/build", "stray": "scope/stray"}
_FEW = 4  # stray blank lines, which maintainers' own fixes have too

Faults = dict[Edit, Finding]


def find_out_of_scope(change: Change, context: Context, issue: Issue) -> list[Finding]:
    def find(index: Index) -> list[Finding]:
        return judged(change, context, Judge(Evidence(issue, index, {})))

    return with_index(change.base, context.workspace.cache("locate"), find)


def judged(change: Change, context: Context, judge: Judge) -> list[Finding]:
    """One judge serves for any number of changes to the same base under the same issue."""
    issue = judge.evidence.issue
    allowed = issue.allowed_paths
    edits = [
        edit for file in change.files if not _is_issue(file.path, issue, context) for edit in edits_of(file)
    ]
    faults = {
        edit: _fault("scope/path", edit, allowed=", ".join(allowed))
        for edit in edits
        if allowed and not (paths.matches(edit.path, allowed) and paths.matches(edit.file.old_path, allowed))
    }
    inside = [edit for edit in edits if edit not in faults]
    for edit, fault in _faults(inside, change, context, judge).items():
        is_let_in = edit.path in allowed and fault.rule != "scope/reformat"
        faults[edit] = replace(fault, severity="warning") if is_let_in else fault
    code = {file.path for file in change.files if role_of(file, change.base) == "code"}
    fix = [edit for edit in edits if edit.path in code and edit not in faults]
    return [*_for_each_hunk(edits, faults), *leftovers(fix, judge.evidence.clues.prose)]


def _is_issue(path: str, issue: Issue, context: Context) -> bool:
    """The issue's own file often lies untracked in the working tree, as do its fellows."""
    file, folder = context.repo.root / path, context.settings.issues
    is_fellow = bool(folder) and file.parent == context.repo.root / folder and not paths.is_python(path)
    return context.author == "person" and (is_fellow or file == Path(issue.source).resolve())


def _fault(rule: str, edit: Edit, **fields: Any) -> Finding:
    if edit.file.new is None or edit.file.old is None:
        what = "deletes the file" if edit.file.new is None else "adds a file"
    elif edit.symbol.name:
        verb = "adds" if edit.is_new else "changes" if edit.new.named(edit.symbol.name) else "removes"
        what = f"{verb} `{edit.symbol.name}`"
    elif edit.hunks:
        what = "changes the imports" if edit.is_import else "changes these lines"
    else:
        what = "changes the file" if edit.file.old_path == edit.path else f"renames {edit.file.old_path}"
    return rulebook.finding(rule, edit.path, None, what=what, **fields)


def _for_each_hunk(edits: Sequence[Edit], faults: Faults) -> Iterator[Finding]:
    seen: set[tuple[str, Hunk | None]] = set()
    for edit in sorted(filter(faults.__contains__, edits), key=lambda edit: not faults[edit].blocks):
        for hunk, line in edit.hunks.items() or [(None, None)]:
            if (edit.path, hunk) not in seen:
                seen.add((edit.path, hunk))
                yield replace(faults[edit], line=line)


def _faults(edits: list[Edit], change: Change, context: Context, judge: Judge) -> Faults:
    evidence, role = judge.evidence, {file.path: role_of(file, change.base) for file in change.files}
    layout = [edit for edit in edits if edit.is_layout and role[edit.path] != "changelog"]
    edits = [edit for edit in edits if edit not in layout]
    code = [edit for edit in edits if role[edit.path] == "code"]
    others = [edit for edit in edits if role[edit.path] != "code"]

    groups = group_edits(code, evidence.words.is_rare)
    singles = [(edit,) for edit in others if role[edit.path] != "test"]
    needed = _needed(change, [*groups, *singles, *((edit,) for edit in layout)], context, evidence.issue)
    kept = judge.in_scope(groups, needed)
    fix = [edit for group in kept for edit in group]
    companions = Companions(evidence, fix)
    astray = [edit for edit in code if edit not in fix]
    astray += [
        edit for edit in others if (edit,) not in needed and not companions.allows(edit, role[edit.path])
    ]

    faults = _reformatted([edit for edit in layout if (edit,) not in needed], fix, evidence)
    if astray:
        why = _why(ran=bool(needed), has_fix=bool(fix))
        suspects = "" if fix else judge.suspects()
        where = f" The issue points at {suspects}." if suspects else ""
        for edit in astray:
            rule = _RULES.get(role[edit.path], "scope/unrelated")
            is_harmless = role[edit.path] == "test" and not edit.removed
            faults[edit] = _fault(
                rule, edit, why=why, where=where, severity="warning" if is_harmless else None
            )
    return faults


def _why(*, ran: bool, has_fix: bool) -> str:
    if ran:
        return "the issue doesn't point there, and its example passes without it"
    if has_fix:
        return "the issue doesn't point there, and the rest of the change doesn't need it"
    return "the issue doesn't point there"


def _needed(change: Change, groups: list[Group], context: Context, issue: Issue) -> list[Group]:
    runner = context.runner
    from fixer_bot.reproduction.examples import reproduce, run_examples

    if runner is None or (reproduction := reproduce(runner, issue)).status != "reproduced":
        return []
    return needed_groups(
        change, groups, lambda tree: run_examples(runner, tree, reproduction.examples).passed
    )


def _reformatted(layout: list[Edit], fix: list[Edit], evidence: Evidence) -> Faults:
    issue, named = evidence.issue, evidence.named_paths
    asked = re.search(rulebook.rule("scope/reformat").table["asks"], evidence.clues.prose, re.IGNORECASE)
    unasked = [
        edit
        for edit in layout
        if not (asked and (edit.path in named or not named))
        and not any(answers(edit, each) for each in issue.findings)
    ]
    blank = [edit for edit in unasked if not edit.text.strip() or _is_final_newline(edit)]
    minor = blank if fix and len(blank) <= _FEW else []
    return {
        edit: _fault("scope/reformat", edit, severity="warning" if edit in minor else None)
        for edit in unasked
    }


def _is_final_newline(edit: Edit) -> bool:
    return len(edit.added) == 1 and edit.old.text(edit.removed) == edit.new.text(edit.added)
