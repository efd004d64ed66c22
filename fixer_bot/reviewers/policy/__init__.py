"""A project's own rules and checks, and the paths that no patch may write."""

from collections.abc import Iterator

from fixer_bot.context import Context
from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.repo.change import Change
from fixer_bot.repo.safety import unsafe_paths
from fixer_bot.results import Finding, Severity, Verdict
from fixer_bot.reviewers.policy.checks import run_checks
from fixer_bot.reviewers.policy.enforcing import breaches
from fixer_bot.reviewers.policy.files import FOLDER, project_rules
from fixer_bot.settings import rulebook
from fixer_bot.settings.project import project_settings
from fixer_bot.text import plural

__all__ = ["Policy", "project_rules"]


class Policy:
    name = "policy"

    def review(self, change: Change, context: Context) -> Verdict:
        # A person may move a submodule or link to a place outside; nothing is written on their behalf.
        severity: Severity | None = "note" if context.author == "person" else None
        findings = [
            rulebook.finding("policy/unsafe-path", path, None, severity=severity, reason=reason)
            for path, reason in unsafe_paths(change)
        ]
        is_safe = context.author == "person" or not findings
        rules = project_rules(change.base)
        failures = []
        for rule in rules:
            try:
                findings += breaches(rule, change, context)
            except CannotFinish as error:  # the other rules still report
                failures.append(str(error))
        findings += _made_unreadable(change)
        if is_safe:
            failed_checks, unfinished = run_checks(change, context)
            findings += failed_checks
            failures += unfinished
        if failures:
            is_late = context.budget.seconds_left <= 0
            return Verdict(tuple(findings), "; ".join(failures), ran="error", over_budget=is_late)
        counts = ((len(rules), "rule"), (len(context.settings.checks), "check"))
        return Verdict(tuple(findings), ", ".join(plural(count, noun) for count, noun in counts if count))


def _made_unreadable(change: Change) -> Iterator[Finding]:
    """Settings and rules come from the base, so a broken one, once in, stops every review after it."""
    for read, places in ((project_settings, (".fixer-bot.toml", "pyproject.toml")), (project_rules, FOLDER)):
        if touched := [path for path in change.paths if path.startswith(places)]:
            try:
                read(change.candidate)
            except BadInput as error:
                path = next((path for path in touched if path in str(error)), touched[0])
                yield rulebook.finding("policy/bad-configuration", path, None, cause=str(error))
