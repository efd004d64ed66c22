"""Finds a change that games its review instead of passing it."""

from dataclasses import replace

from fixer_bot.context import Context
from fixer_bot.repo.change import Change
from fixer_bot.results import Verdict
from fixer_bot.reviewers.integrity.configuration import loosened_configuration
from fixer_bot.reviewers.integrity.equality import rigged_comparisons
from fixer_bot.reviewers.integrity.placeholders import placeholders
from fixer_bot.reviewers.integrity.settled import unsettled
from fixer_bot.reviewers.integrity.skipping import skipped_tests
from fixer_bot.reviewers.integrity.sources import ChangedModules
from fixer_bot.reviewers.integrity.special_cases import special_cases
from fixer_bot.reviewers.integrity.suppressions import suppressions
from fixer_bot.reviewers.integrity.swallowing import swallowed_errors
from fixer_bot.reviewers.integrity.weakening import weakened_tests
from fixer_bot.reviewers.unreadable import short_of


class Integrity:
    name = "integrity"

    def review(self, change: Change, context: Context) -> Verdict:
        issue = context.issue.text if context.issue else ""
        by_person = context.author == "person"
        sources = ChangedModules(change)
        about_tests = [*skipped_tests(sources), *weakened_tests(sources, issue)]
        findings = [
            *suppressions(change),
            *loosened_configuration(change),
            *unsettled(about_tests, change, context),
            *swallowed_errors(sources, issue),
            *placeholders(sources),
            *rigged_comparisons(sources, issue),
            *special_cases(sources, context.issue, by_person=by_person),
        ]
        findings = list(filter(sources.may_be_new, dict.fromkeys(findings)))
        if by_person:
            findings = [replace(finding, severity="warning") for finding in findings]
        return short_of(sources.unreadable, Verdict(tuple(findings)), "integrity/unreadable", context)
