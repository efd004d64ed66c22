"""The issue's example must pass, and no test that passed may fail."""

from dataclasses import replace

from fixer_bot.context import Context
from fixer_bot.repo.change import Change
from fixer_bot.results import Verdict
from fixer_bot.settings.rulebook import finding


class Tests:
    __test__ = False
    name = "tests"

    def review(self, change: Change, context: Context) -> Verdict:
        if context.runner is None:
            return Verdict.skipped("nothing is run without --run")
        from fixer_bot.reviewers.tests.comparison import compare_tests  # the hook seldom gets here

        example = _example(change, context)
        suite = compare_tests(change, context, context.runner)
        both = Verdict(
            example.findings + suite.findings, f"{example.detail}; {suite.detail}", example.evidence
        )
        if suite.ran == "error" or example.ran == suite.ran == "skipped":
            return replace(both, ran=suite.ran)
        return both


def _example(change: Change, context: Context) -> Verdict:
    runner = context.runner
    if runner is None or context.issue is None:
        return Verdict.skipped("no issue, so no example")
    from fixer_bot.reproduction.examples import reproduce, run_examples

    reproduction = reproduce(runner, context.issue)
    if reproduction.status != "reproduced":
        return Verdict.skipped(reproduction.reason)
    trial = run_examples(runner, change.candidate, reproduction.examples)
    if not trial.passed:
        return Verdict(
            (finding("tests/example-fails", None, None, detail=trial.detail),), "the example still fails"
        )
    doubts = tuple(finding("tests/output-changed", None, None, detail=doubt) for doubt in trial.doubts)
    broken = (check for example in reproduction.examples for check in example.checks if check.broken)
    if all(check.weak and check.relation == "differs" for check in broken):
        return Verdict(doubts, "the example's output changed, but the issue doesn't say what it should be")
    return Verdict(doubts, "the example failed before and passes now", "reproduced")
