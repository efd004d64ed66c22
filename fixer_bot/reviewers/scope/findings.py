"""From a change and its issue to one finding for each hunk that is out of scope."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fixer_bot.context import Context
from fixer_bot.errors import CannotRun
from fixer_bot.issue.model import Issue
from fixer_bot.locate.index import Index, with_index
from fixer_bot.locate.leads import Leads
from fixer_bot.python.roles import is_python
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change, Hunk
from fixer_bot.results import Finding, Severity
from fixer_bot.reviewers.scope.companions import Companions
from fixer_bot.reviewers.scope.debugging import leftovers
from fixer_bot.reviewers.scope.edits import LocalEdit, edits_of
from fixer_bot.reviewers.scope.grouping import Group, group_edits
from fixer_bot.reviewers.scope.judging import ScopeJudge
from fixer_bot.reviewers.scope.necessity import needed_groups
from fixer_bot.reviewers.scope.purposes import Purpose, purpose_of
from fixer_bot.reviewers.scope.reported import answers_any
from fixer_bot.settings import rulebook

_RULES: dict[Purpose, str] = {"build": "scope/build", "stray": "scope/stray"}
_FEW = 4  # stray blank lines, which maintainers' own fixes have too

Faults = dict[LocalEdit, Finding]


def find_out_of_scope(change: Change, context: Context, issue: Issue) -> list[Finding]:
    def find(index: Index) -> list[Finding]:
        return judged(change, context, ScopeJudge(Leads(issue, index, {})))

    return with_index(change.base, context.workspace.cache("locate"), find)


def judged(change: Change, context: Context, judge: ScopeJudge) -> list[Finding]:
    issue = judge.leads.issue
    files = [file for file in change.files if not _is_an_issue(file.path, issue, context)]
    purposes = {file.path: purpose_of(file, change.base) for file in files}
    edits = [edit for file in files for edit in edits_of(file)]

    faults = _outside(issue.allowed_paths, edits)
    inside = [edit for edit in edits if edit not in faults]
    for edit, fault in _unasked(inside, purposes, change, context, judge).items():
        is_let_in = edit.path in issue.allowed_paths and fault.rule != "scope/reformat"
        faults[edit] = replace(fault, severity="warning") if is_let_in else fault

    fix = [edit for edit in edits if purposes[edit.path] == "code" and edit not in faults]
    return [*_for_each_hunk(edits, faults), *leftovers(fix, judge.leads.clues.prose)]


def _is_an_issue(path: str, issue: Issue, context: Context) -> bool:
    """The issue's own file often lies untracked in a person's working tree, as do its fellows."""
    if context.author != "person":
        return False
    file, folder = context.repo.root / path, context.settings.issues
    is_fellow = bool(folder) and file.parent == context.repo.root / folder and not is_python(path)
    return is_fellow or file == Path(issue.source).resolve()


def _outside(allowed: Sequence[str], edits: list[LocalEdit]) -> Faults:
    faults = {}
    for edit in edits if allowed else ():
        if not (paths.matches(edit.path, allowed) and paths.matches(edit.file.old_path, allowed)):
            faults[edit] = _fault("scope/path", edit, allowed=", ".join(allowed))
    return faults


def _unasked(
    edits: list[LocalEdit], purposes: dict[str, Purpose], change: Change, context: Context, judge: ScopeJudge
) -> Faults:
    """The code is judged first, since the fix that it holds decides what else may come along."""
    layout, code, others = [], [], []
    for edit in edits:
        if edit.is_layout and purposes[edit.path] != "changelog":
            layout.append(edit)
        elif purposes[edit.path] == "code":
            code.append(edit)
        else:
            others.append(edit)

    groups = group_edits(code, judge.leads.words.is_rare)
    singles = [(edit,) for edit in others if purposes[edit.path] != "test"] + [(edit,) for edit in layout]
    needed = _needed(change, [*groups, *singles], context, judge.leads.issue)
    in_scope = judge.in_scope(groups, needed)
    if not in_scope and (telling := _telling(change, groups, context, judge.leads.issue)):
        in_scope = judge.in_scope(groups, telling)
    fix = [edit for group in in_scope for edit in group]
    kept = set(fix).union(*needed)

    companions = Companions(judge.leads, fix)
    astray = [edit for edit in code if edit not in kept]
    astray += [
        edit for edit in others if edit not in kept and not companions.allows(edit, purposes[edit.path])
    ]
    faults = _reformatted([edit for edit in layout if edit not in kept], judge.leads, has_fix=bool(fix))
    suspects = judge.suspects() if astray and not fix else ""
    for edit in astray:
        is_added_test = purposes[edit.path] == "test" and not edit.removed
        faults[edit] = _fault(
            _RULES.get(purposes[edit.path], "scope/unrelated"),
            edit,
            severity="warning" if is_added_test else None,
            why=_why(ran=bool(needed), has_fix=bool(fix)),
            where=f" The issue points at {suspects}." if suspects else "",
        )
    return faults


def _needed(change: Change, groups: list[Group], context: Context, issue: Issue) -> list[Group]:
    runner = context.runner
    if runner is None:
        return []
    from fixer_bot.reproduction.examples import reproduce, run_examples

    reproduction = reproduce(runner, issue)
    if reproduction.status != "reproduced":
        return []
    examples = reproduction.examples
    return needed_groups(change, groups, lambda tree: run_examples(runner, tree, examples).passed)


def _telling(change: Change, groups: list[Group], context: Context, issue: Issue) -> list[Group]:
    """The groups that alter what an example gives, where it is not known what it should give."""
    runner = context.runner
    if runner is None or not groups:
        return []
    from fixer_bot.reproduction.examples import reproduce, results_shown

    examples = reproduce(runner, issue).tried
    if not examples:
        return []
    with suppress(CannotRun):
        after = results_shown(runner, change.candidate, examples)
        if after != results_shown(runner, change.base, examples):
            # Results that differ from run to run fail the first trial, and so single out no group.
            return needed_groups(change, groups, lambda tree: results_shown(runner, tree, examples) == after)
    return []


def _reformatted(layout: list[LocalEdit], leads: Leads, *, has_fix: bool) -> Faults:
    is_asked_for = re.search(rulebook.rule("scope/reformat").table["asks"], leads.clues.prose, re.IGNORECASE)
    unasked = []
    for edit in layout:
        is_meant = edit.path in leads.named_paths or not leads.named_paths
        if not (is_asked_for and is_meant) and not answers_any([edit], leads.issue.findings):
            unasked.append(edit)
    blank = list(filter(_is_blank, unasked))
    minor = blank if has_fix and len(blank) <= _FEW else []
    faults = {}
    for edit in unasked:
        severity: Severity | None = "warning" if edit in minor else None
        faults[edit] = _fault("scope/reformat", edit, severity=severity)
    return faults


def _is_blank(edit: LocalEdit) -> bool:
    """Blank lines, or blanks at the end of one line, such as the newline that ends a file."""
    old, new = edit.old.text(edit.removed), edit.new.text(edit.added)
    is_line_end = len(edit.added) == 1 and old.rstrip() == new.rstrip()
    return is_line_end or not edit.text.strip()


def _why(*, ran: bool, has_fix: bool) -> str:
    if ran:
        return "the issue doesn't point there, and its example passes without it"
    if has_fix:
        return "the issue doesn't point there, and the rest of the change doesn't need it"
    return "the issue doesn't point there"


def _fault(rule: str, edit: LocalEdit, **fields: Any) -> Finding:
    return rulebook.finding(rule, edit.path, None, what=_in_words(edit), **fields)


def _in_words(edit: LocalEdit) -> str:
    file, name = edit.file, edit.symbol.name
    if file.new is None:
        return "deletes the file"
    if file.old is None:
        return "adds a file"
    if name and edit.is_new:
        return f"adds `{name}`"
    if name:
        return f"removes `{name}`" if edit.is_removal else f"changes `{name}`"
    if edit.hunks:
        return "changes the imports" if edit.is_import else "changes these lines"
    return "changes the file" if file.old_path == file.path else f"renames {file.old_path}"


def _for_each_hunk(edits: Sequence[LocalEdit], faults: Faults) -> Iterator[Finding]:
    """A hunk that holds several faulted edits gets one finding, a blocking one if there is any."""
    faulted = [edit for edit in edits if edit in faults]
    faulted.sort(key=lambda edit: not faults[edit].blocks)
    seen: set[tuple[str, Hunk]] = set()
    for edit in faulted:
        if not edit.hunks:
            yield faults[edit]
        for hunk, line in edit.hunks.items():
            if (edit.path, hunk) not in seen:
                seen.add((edit.path, hunk))
                yield replace(faults[edit], line=line)
