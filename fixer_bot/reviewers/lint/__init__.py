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
from fixer_bot.reviewers.lint.ruff import SYNTAX, UNREADABLE, Ruff, Violation
from fixer_bot.settings import rulebook

_FATAL = (SYNTAX, UNREADABLE)


class Lint:
    name = "lint"

    def review(self, change: Change, context: Context) -> Verdict:
        files = _lintable(change.candidate, change)
        reported = diagnostics.reports(context, self.name)
        if not files and not reported:
            return Verdict.skipped("no Python file to check")
        ruff = Ruff(context, self.name)
        comparison = compared(change, ruff)
        unanswered, evidence = diagnostics.answer_reports(
            reported, change, lambda tree, paths: _with_reported(ruff, tree, paths, context)
        )
        detail = f"ruff checked {text.plural(len(files), 'file')}"
        if broken := sorted({each.path for each in comparison.kept.values() if each.code in _FATAL}):
            detail += f"; {', '.join(broken)} had a syntax error already, which may hide other findings"
        return Verdict((*map(_finding, _first_syntax_errors(comparison.new)), *unanswered), detail, evidence)


def _lintable(tree: Tree, change: Change) -> list[str]:
    return python_files(tree, change.paths) + notebooks_among(tree, change.paths)


def compared(change: Change, ruff: Ruff) -> Comparison[Violation]:
    """The violations in the changed files. The base is checked only if the candidate has some."""
    new = ruff.check(change.candidate, _lintable(change.candidate, change))
    old = ruff.check(change.base, _lintable(change.base, change)) if new else []
    comparison = diagnostics.compare(old, new, change)
    unread = {each.path for each in old} - {each.path for each in old if each.code not in _FATAL}
    own = set(diagnostics.on_own_lines(comparison.new, change, unread))
    return replace(comparison, new=[each for each in comparison.new if each in own or each.code in _FATAL])


def findings_in(tree: Tree, paths: Sequence[str], context: Context) -> list[Finding]:
    """All that ruff finds in some files, old or new, the codes that the issue reports included."""
    found = _with_reported(Ruff(context, "lint"), tree, python_files(tree, paths), context)
    return [_finding(each) for each in found]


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


def _finding(each: Violation) -> Finding:
    likely_bugs = rulebook.document("lint")["unconfigured"]["block"]
    blocks = each.configured or each.code in _FATAL or each.code in likely_bugs
    return rulebook.finding(
        each.rule,
        each.path,
        each.line,
        severity="error" if blocks else "warning",
        message=each.message,
        advice=f"{each.advice}." if each.advice else f"`ruff rule {each.code}` explains it.",
    )
