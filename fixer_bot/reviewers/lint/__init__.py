"""Blocks a change that causes a new ruff finding or a syntax error."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding, Verdict
from fixer_bot.reviewers import diagnostics
from fixer_bot.reviewers.diagnostics import Comparison, python_files
from fixer_bot.reviewers.lint.fixes import with_fixes
from fixer_bot.reviewers.lint.notebooks import notebooks_among
from fixer_bot.reviewers.lint.ruff import FATAL, SYNTAX, Ruff, Violation
from fixer_bot.reviewers.lint.severity import finding_of, findings_for


class Lint:
    name = "lint"

    def review(self, change: Change, context: Context) -> Verdict:
        if not _lintable(change.candidate, change) and not diagnostics.reports(context, self.name):
            return Verdict.skipped("no Python file to check")
        ruff = Ruff(context, self.name)
        return diagnostics.unless_broken(
            self.name, change, lambda: _judged(change, ruff, context), ruff.check
        )


def _judged(change: Change, ruff: Ruff, context: Context) -> Verdict:
    comparison = compared(change, ruff)
    unanswered, evidence = diagnostics.answer_reports(
        diagnostics.reports(context, "lint"),
        change,
        lambda tree, paths: _with_reported(ruff, tree, paths, context),
    )
    detail = f"ruff checked {text.plural(len(_lintable(change.candidate, change)), 'file')}"
    if broken := sorted({old.path for old in comparison.kept.values() if old.code in FATAL}):
        detail += f"; {', '.join(broken)} had a syntax error already, which may hide other findings"
    findings = [
        diagnostics.allowing_for_new_rules(found, ruff.setup(found.path or "").config, change)
        for found in findings_for(_first_syntax_errors(comparison.new), ruff, context.base)
    ]
    unchecked = tuple(
        f"the rules in {config}, which are for another version of ruff ({reason}); "
        "install that version in the project's environment"
        for config, reason in ruff.outdated.items()
    )
    return Verdict((*findings, *unanswered), detail, evidence, unchecked=unchecked)


def _lintable(tree: Tree, change: Change) -> list[str]:
    return python_files(tree, change.paths) + notebooks_among(tree, change.paths)


def compared(change: Change, ruff: Ruff) -> Comparison[Violation]:
    """The violations in the changed files. The base is checked only if the candidate has some."""
    new = ruff.check(change.candidate, _lintable(change.candidate, change))
    old = _old_violations(change, ruff) if new else []
    comparison = diagnostics.compare(old, new, change)
    unread = {each.path for each in old} - {each.path for each in old if each.code not in FATAL}
    own = set(diagnostics.on_own_lines(comparison.new, change, unread))
    return replace(comparison, new=[each for each in comparison.new if each in own or each.code in FATAL])


def _old_violations(change: Change, ruff: Ruff) -> list[Violation]:
    """A file that moves as the configuration changes may take an exemption along, which the base's lacks.

    So its old text is judged in its new place, and only what the change writes there can be new.
    """
    files = _lintable(change.base, change)
    renamed = (file for file in change.files if file.path != file.old_path and file.old_path in files)
    moved = {file.path: file for file in renamed if ruff.setup(file.path).config in change.paths}
    origins = {path: file.old_path for path, file in moved.items()}
    tree = change.base.edited({path: file.old for path, file in moved.items()}) if moved else change.base
    found = ruff.check(tree, [*(path for path in files if path not in origins.values()), *moved])
    return [replace(each, path=origins.get(each.path, each.path)) for each in found]


def findings_in(tree: Tree, paths: Sequence[str], context: Context) -> list[Finding]:
    """All that ruff finds in some files, old or new, the codes that the issue reports included."""
    found = _with_reported(Ruff(context, "lint"), tree, python_files(tree, paths), context)
    return [finding_of(each) for each in found]


def autofixed(tree: Tree, findings: Sequence[Finding], context: Context) -> Tree:
    """The tree with ruff's fix for just these findings. They were asked for, so an unsafe fix counts too."""
    wanted = {(each.rule, each.path, each.line, each.message) for each in findings}
    files = python_files(tree, [each.path for each in findings if each.path])
    found = _with_reported(Ruff(context, "lint"), tree, files, context)
    return with_fixes(
        tree, (each for each in found if (each.rule, each.path, each.line, each.message) in wanted)
    )


def _with_reported(ruff: Ruff, tree: Tree, files: list[str], context: Context) -> list[Violation]:
    found = ruff.check(tree, files)
    reported = {report.code.upper() for report in diagnostics.reports(context, "lint")}
    codes = sorted(
        code for code in reported - {each.code for each in found} if re.fullmatch(r"[A-Z]+\d+", code)
    )
    if codes:
        found += (each for each in ruff.check(tree, files, codes) if each.code in codes)
    return found


def _first_syntax_errors(found: list[Violation]) -> list[Violation]:
    """A parser that has lost its way reports much that isn't there."""
    first = {each.path: each for each in reversed(found) if each.code == SYNTAX}
    return [each for each in found if each.code != SYNTAX or first[each.path] is each]
