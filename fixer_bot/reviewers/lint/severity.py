"""Which of ruff's new findings block: those that the project's own ruff would fail on, and likely bugs."""

from collections.abc import Iterator
from dataclasses import replace

from fixer_bot.python.roles import roles_of
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding
from fixer_bot.reviewers import diagnostics
from fixer_bot.reviewers.lint.ruff import FATAL, SYNTAX, Ruff, Setup, Violation
from fixer_bot.reviewers.own_commands import own_commands
from fixer_bot.settings import rulebook


def findings_for(found: list[Violation], ruff: Ruff, base: Tree) -> Iterator[Finding]:
    """A matter of style blocks only if the project's own command asks for it, and the base holds to it."""
    style = {violation for violation in found if violation.configured and not _is_likely_bug(violation)}
    asked = {violation for violation in style if _is_asked_for(violation, ruff, base)}
    habits = {setup: _habits(setup, ruff, base) for setup in {ruff.setup(new.path) for new in asked}}
    for violation in found:
        finding = finding_of(violation)
        if _is_test_of_newer_syntax(violation, base):
            yield replace(finding, severity="warning")
        elif violation in asked and violation.code in habits[ruff.setup(violation.path)]:
            yield replace(finding, severity="warning", hint=f"{finding.hint} {diagnostics.HABIT}")
        elif violation in asked or violation not in style:
            yield finding


def finding_of(violation: Violation) -> Finding:
    return rulebook.finding(
        violation.rule,
        violation.path,
        violation.line,
        severity="error" if violation.configured or _is_likely_bug(violation) else "warning",
        message=violation.message,
        advice=f"{violation.advice}." if violation.advice else f"`ruff rule {violation.code}` explains it.",
    )


def _is_test_of_newer_syntax(violation: Violation, base: Tree) -> bool:
    """A project keeps such tests from its older Pythons. One that configures ruff has told it which."""
    is_too_new = violation.code == SYNTAX and "(syntax was added in" in violation.message
    return is_too_new and not violation.configured and roles_of(base).is_test(violation.path)


def _is_likely_bug(violation: Violation) -> bool:
    return violation.code in FATAL or violation.code in rulebook.document("lint")["unconfigured"]["block"]


def _is_asked_for(violation: Violation, ruff: Ruff, base: Tree) -> bool:
    commands = own_commands(base, "ruff", ruff.setup(violation.path).folder)
    return commands.look_at(violation.path) and commands.report(violation.path, violation.code)


def _habits(setup: Setup, ruff: Ruff, base: Tree) -> set[str]:
    files = [path for path in diagnostics.modules(base, base) if ruff.setup(path) == setup]
    return diagnostics.habits(old for old in ruff.check(base, files) if _is_asked_for(old, ruff, base))
