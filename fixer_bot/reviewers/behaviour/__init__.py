"""The change must do nothing new on inputs that the issue is not about."""

from fixer_bot.context import Context
from fixer_bot.repo.change import Change
from fixer_bot.results import Verdict


class Behaviour:
    name = "behaviour"

    def review(self, change: Change, context: Context) -> Verdict:
        if context.runner is None:
            return Verdict.skipped("nothing is run without --run")
        from fixer_bot.reviewers.behaviour.verdict import verdict_on  # the hook seldom gets here

        return verdict_on(change, context, context.runner)
