"""The verdict of `tests`: the issue's example first, then the project's own tests."""

from dataclasses import replace

from fixer_bot.context import Context
from fixer_bot.errors import CannotRun
from fixer_bot.repo.change import Change
from fixer_bot.reproduction.examples import reproduce, run_examples
from fixer_bot.results import Proof, Verdict
from fixer_bot.reviewers.tests.examination import examine, judging_tree
from fixer_bot.reviewers.tests.extent import Extent, Obstacle
from fixer_bot.reviewers.tests.findings import Findings
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.suite import suite_of
from fixer_bot.settings.rulebook import finding

_DOCUMENTATION = (".md", ".rst", ".png", ".jpg", ".svg")
_MOST_PROOFS = 5
_NO_TESTS = "the project has no tests"


def verdict_on(change: Change, context: Context, runner: Runner) -> Verdict:
    example = _example(change, context, runner)
    tests = _project_tests(change, context, runner, fixes_example=example.evidence == "reproduced")
    return replace(
        tests,
        findings=example.findings + tests.findings,
        detail=f"{example.detail}; {tests.detail}",
        evidence=example.evidence,
        ran=example.ran if tests.ran == "skipped" else tests.ran,
    )


def _example(change: Change, context: Context, runner: Runner) -> Verdict:
    if context.issue is None:
        return Verdict.skipped("no issue, so no example")
    reproduction = reproduce(runner, context.issue)
    if reproduction.status != "reproduced":
        return Verdict.skipped(reproduction.reason)
    trial = run_examples(runner, judging_tree(change, runner), reproduction.examples)
    if not trial.passed:
        fails = finding("tests/example-fails", None, None, detail=trial.detail)
        return Verdict((fails,), "the example still fails")
    doubts = tuple(finding("tests/output-changed", None, None, detail=doubt) for doubt in trial.doubts)
    return Verdict(doubts, trial.detail, "reproduced" if trial.proves else "none")


def _project_tests(change: Change, context: Context, runner: Runner, *, fixes_example: bool) -> Verdict:
    suite = suite_of(runner)
    if not (suite.files(change.base) or suite.files(change.candidate) or context.settings.test_command):
        return Verdict(detail=_NO_TESTS, ran="skipped", unchecked=(_NO_TESTS,))
    try:
        seen = examine(change, runner, context.issue.text if context.issue else "")
    except CannotRun as error:
        return _setup_fails(error, runner)
    findings = tuple(Findings(change, context, suite, seen, fixes_example).all())
    extent = Extent(change, seen)
    has_regressions = bool(seen.swept.regressions or seen.own.regressions)
    if extent.obstacle and not has_regressions:
        if all(path.endswith(_DOCUMENTATION) for path in change.paths):
            return Verdict.skipped(f"only documents changed, and no test runs: {extent.obstacle.cause}")
        return _cannot_run(extent.obstacle)
    proof = [Proof("own-test", f"{test} fails on the base and passes now") for test in seen.own.proving]
    summary = extent.summary(suite.command_of(seen.swept.files or list(seen.own.run.outcomes)))
    return Verdict(findings, summary, proof=tuple(proof[:_MOST_PROOFS]), unchecked=extent.unchecked)


def _setup_fails(error: CannotRun, runner: Runner) -> Verdict:
    try:
        with runner.stage(runner.base):
            return Verdict((finding("tests/setup-fails", None, None, detail=str(error)),), "no test ran")
    except CannotRun as on_the_base:
        return _cannot_run(Obstacle(str(on_the_base), "Mend that command in the `setup` setting."))


def _cannot_run(obstacle: Obstacle) -> Verdict:
    held = finding("tests/cannot-run", None, None, cause=obstacle.cause, cure=obstacle.cure)
    return Verdict((replace(held, needs_approval=True),), held.message, ran="error")
