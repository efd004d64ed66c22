"""The issue's example must pass, and no test that passed may stop passing."""

from fixer_bot.context import Context
from fixer_bot.repo.change import Change
from fixer_bot.results import Verdict


class Tests:
    __test__ = False
    name = "tests"

    def review(self, change: Change, context: Context) -> Verdict:
        if context.runner is None:
            return Verdict.skipped("nothing is run without --run")
        from fixer_bot.reviewers.tests.verdict import verdict_on  # the hook seldom gets here

        return verdict_on(change, context, context.runner)
