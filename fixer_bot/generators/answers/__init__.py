"""Findings answered directly: those that an issue reports, and those that a review raises."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fixer_bot.context import Context, Declined, Draft
from fixer_bot.events import Progress
from fixer_bot.generators.answers.environment import moved_to_environment
from fixer_bot.generators.answers.lint_mends import mend_lint
from fixer_bot.generators.answers.signatures import restored
from fixer_bot.generators.answers.type_mends import mend_types
from fixer_bot.issue.model import Issue
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.change import Change, FileChange, Hunk
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding
from fixer_bot.reviewers import lint, secrets, types
from fixer_bot.reviewers.secrets.reported import reported_secrets
from fixer_bot.reviewers.secrets.scanning import Found, in_files

_CHECKERS = {"lint": (lint.findings_in, mend_lint), "types": (types.findings_in, mend_types)}
_KIND = "finding"

# The tree after one kind of answer, and what was done, in words.
Answer = tuple[Tree, str]


def answer_issue(context: Context) -> Draft | Declined | None:
    """Fix what the issue says a checker found. None where it says no such thing, or has an example to try."""
    issue = context.issue
    exposed = reported_secrets(context)
    if issue is None or not (issue.findings or exposed):
        return None
    context.emit(Progress("Fixing the finding that the issue reports"))
    tree, moved = _move(context.base, exposed, context)
    done = [moved]
    kept = (each for each in exposed if each.is_in(tree.text(each.path)))
    left = [f"a credential at {each.path}:{each.line}" for each in kept]
    for reviewer, (_, mend) in _CHECKERS.items():
        if wanted := _reported(reviewer, issue, tree, context):
            before, tree = tree, mend(tree, wanted, context)
            done.append(f"Fix {_listed(wanted)}.")
            left += [f"{each.rule} at {each.place} ({each.message})" for each in wanted if tree == before]
    if tree != context.base and not left:
        context.start_from(tree)
        return Draft(" ".join(filter(None, done)), _KIND)
    if issue.examples:
        return None
    if left:
        return Declined(
            f"Found {'; '.join(left[:3])}, but no edit that is sure to be right for it. "
            "Say in the issue what should happen there, or use --model or --agent."
        )
    sought = ", ".join(
        f"{each.code or each.reviewer} in {each.path or 'any file'}" for each in issue.findings[:3]
    )
    return Declined(
        f"Looked for what the issue reports ({sought}) and did not find it: it may be fixed already. "
        "Paste the checker's current output, with the path.",
        "nothing_to_try",
    )


def _reported(reviewer: str, issue: Issue, tree: Tree, context: Context) -> list[Finding]:
    """The checker's findings that the issue describes; where it gives a line that fits, just those."""
    reports = [each for each in issue.findings if each.reviewer == reviewer]
    files = [path for path in tree if any(each.is_in(path) for each in reports)]
    found = _CHECKERS[reviewer][0](tree, files, context) if files else []
    meant = []
    for report in reports:
        described = [each for each in found if report.describes(each.rule, each.path, each.message)]
        meant += [each for each in described if each.line == report.line] or described
    return list(dict.fromkeys(meant))


def _listed(findings: Sequence[Finding]) -> str:
    return ", ".join(dict.fromkeys(f"{each.rule} in {each.path}" for each in findings))


def _move(tree: Tree, exposed: Sequence[Found], context: Context) -> Answer:
    moved, variables = moved_to_environment(tree, exposed, context.issue.text if context.issue else "")
    said = f"Read {', '.join(variables)} from the environment; set it there, and revoke the old value."
    return moved, said if variables else ""


def answer_review(context: Context) -> Draft | None:
    """Mend the blocking findings of the best attempt, and keep what that attempt set out to do."""
    best = context.best
    if best is None:
        return None
    change, done = best.change, []
    for reviewer, answer in _ANSWERS.items():
        if blocking := [each for each in best.review.blocking if each.reviewer == reviewer]:
            tree, said = answer(change, blocking, context)
            if tree != change.candidate and _keeps_its_point(revised := change.to(tree), change):
                change = revised
                done.append(said)
    if not done or any(attempt.change.candidate == change.candidate for attempt in context.attempts):
        return None
    context.start_from(change.candidate)
    return Draft(" ".join([best.summary, *done]).strip(), best.kind)


def _keeps_its_point(revised: Change, change: Change) -> bool:
    """Undoing a change, or all of it but its tests and notes, would pass any review."""

    def edits_code(version: Change) -> bool:
        return any(map(roles_of(change.base).is_product_code, version.paths))

    return bool(revised.files) and (edits_code(revised) or not edits_code(change))


def _drop_hunks(change: Change, findings: Sequence[Finding], context: Context) -> Answer:
    def is_blamed(file: FileChange, hunk: Hunk) -> bool:
        lines = (None, *(hunk.new_lines or (hunk.new_start, hunk.new_start - 1)))
        return any(each.path == file.path and (each.line in lines or file.new is None) for each in findings)

    entries = dict(change.reverting(is_blamed))
    for file in change.files:
        if not file.hunks and any(each.path == file.path for each in findings):
            entries.pop(file.path, None)
            entries |= {file.old_path: change.base[file.old_path]} if file.old is not None else {}
    places = ", ".join(dict.fromkeys(each.place for each in findings))
    return change.base.objects.tree(entries), f"Drop what is out of scope: {places}."


def _again(findings: Sequence[Finding], now: Sequence[Finding]) -> list[Finding]:
    """The same findings, at the lines where earlier answers have left them."""
    known = {(each.rule, each.path) for each in findings}
    return [each for each in now if (each.rule, each.path) in known]


def _move_secrets(change: Change, findings: Sequence[Finding], context: Context) -> Answer:
    places = {
        (each.path, each.line)
        for each in _again(findings, secrets.Secrets().review(change, context).findings)
    }
    found = in_files(change.candidate, {path for path, _ in places if path}, context.budget)
    return _move(change.candidate, [each for each in found if (each.path, each.line) in places], context)


def _restore_signatures(change: Change, findings: Sequence[Finding], context: Context) -> Answer:
    return restored(change, findings), "Keep the public signatures."


def _mend_lint(change: Change, findings: Sequence[Finding], context: Context) -> Answer:
    wanted = _again(findings, lint.Lint().review(change, replace(context, issue=None)).findings)
    return mend_lint(change.candidate, wanted, context), f"Fix {_listed(wanted)}."


def _mend_types(change: Change, findings: Sequence[Finding], context: Context) -> Answer:
    wanted = _again(findings, types.Types().review(change, replace(context, issue=None)).findings)
    return mend_types(change.candidate, wanted, context), f"Fix {_listed(wanted)}."


# Scope is first, while the findings' lines still hold, and since what is dropped needs no other answer.
_ANSWERS: dict[str, Callable[[Change, Sequence[Finding], Context], Answer]] = {
    "scope": _drop_hunks,
    "secrets": _move_secrets,
    "signatures": _restore_signatures,
    "lint": _mend_lint,
    "types": _mend_types,
}
