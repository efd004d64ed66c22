"""A project's own rules and checks, and the paths that no patch may write."""

from collections.abc import Iterator

from fixer_bot.context import Context
from fixer_bot.errors import BadInput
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
        findings += [finding for rule in rules for finding in breaches(rule, change)]
        findings += _made_unreadable(change)
        checked = run_checks(change, context) if is_safe else Verdict()
        counts = ((len(rules), "rule"), (len(context.settings.checks), "check"))
        detail = checked.detail or ", ".join(plural(*count) for count in counts if count[0])
        return Verdict((*findings, *checked.findings), detail, ran=checked.ran)


def _made_unreadable(change: Change) -> Iterator[Finding]:
    """Settings and rules come from the base, so a broken one, once in, stops every review after it."""
    for read, places in ((project_settings, (".fixer-bot.toml", "pyproject.toml")), (project_rules, FOLDER)):
        if touched := [path for path in change.paths if path.startswith(places)]:
            try:
                read(change.candidate)
            except BadInput as error:
                path = next((path for path in touched if path in str(error)), touched[0])
                yield rulebook.finding("policy/bad-configuration", path, None, cause=str(error))
