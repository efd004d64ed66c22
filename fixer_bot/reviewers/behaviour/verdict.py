"""Gathering the calls, and saying how far the comparison went."""

from dataclasses import dataclass, field

from fixer_bot.behaviour.plan import Edits
from fixer_bot.behaviour.replays import FOR_THE_TESTS_THEMSELVES, Comparison, compare
from fixer_bot.context import Context
from fixer_bot.errors import CannotRun
from fixer_bot.issue.model import Example
from fixer_bot.repo.change import Change
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.results import Finding, Verdict
from fixer_bot.reviewers.behaviour.choosing import tests_to_record
from fixer_bot.reviewers.behaviour.findings import Findings
from fixer_bot.reviewers.behaviour.intent import Intent
from fixer_bot.reviewers.tests.examination import examine, judging_tree
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.outcomes import SuiteRun
from fixer_bot.running.testing.suite import suite_of
from fixer_bot.running.worker.testing.records import is_among
from fixer_bot.text import plural


@dataclass
class _Tested:
    run: SuiteRun = field(default_factory=SuiteRun)
    own: list[str] = field(default_factory=list)  # the patch's tests that fail on the base
    are_broken: bool = False


def verdict_on(change: Change, context: Context, runner: Runner) -> Verdict:
    edits = Edits(change.to(judging_tree(change, runner)))
    if not edits.files:
        return Verdict.skipped("no code that was there before has changed")
    try:
        examples = _examples(context, runner)
        tested = _tested(change, context, runner)
        if tested.are_broken:
            return Verdict.skipped("the tests already show a difference")
        named = {example.target for example in examples if example.kind == "pytest"}
        of_the_issue = [test for test in tested.run.having("passed") if is_among(test, named)]
        watched = {f"{path}::{one['name']}" for path, file in edits.files.items() for one in file["watched"]}
        seconds = runner.settings.test_budget * FOR_THE_TESTS_THEMSELVES
        tests = tests_to_record(tested.run, [*of_the_issue, *tested.own], watched, seconds)
        if not set(tests).isdisjoint(tested.own):  # they exist only in the patch's own tree
            edits = Edits(change)
        seen = compare(runner, edits, examples, tests)
    except CannotRun as error:  # `tests` reports it
        return Verdict.skipped(str(error))
    if not seen.pairs:
        return Verdict.skipped(_why_nothing(seen))
    intent = Intent(context.issue, edits, seen, tested.run, of_the_issue, tested.own)
    findings = Findings(seen, edits, intent, is_by_person=context.author == "person").all()
    return Verdict(tuple(findings), _summary(seen, findings), unchecked=_unchecked(seen))


def _examples(context: Context, runner: Runner) -> tuple[Example, ...]:
    """An example whose point was not understood still makes real calls."""
    if context.issue is None:
        return ()
    reproduction = reproduce(runner, context.issue)
    return reproduction.examples or reproduction.tried


def _tested(change: Change, context: Context, runner: Runner) -> _Tested:
    suite = suite_of(runner)
    if not (suite.files(change.base) or suite.files(change.candidate) or context.settings.test_command):
        return _Tested()
    seen = examine(change, runner, context.issue.text if context.issue else "")
    run = SuiteRun()
    run.absorb(seen.swept.run)
    run.absorb(seen.own.run)
    are_broken = any(run.outcomes.get(found.test) == "failed" for found in seen.swept.regressions)
    return _Tested(run, seen.own.proving, are_broken)


def _why_nothing(seen: Comparison) -> str:
    if seen.unrepeatable or seen.unsteady:
        return "no call to the changed code can be repeated"
    if seen.calls:
        return "no call that was tried reaches the changed lines"
    return "no call to a function that was there before and has changed was recorded"


def _summary(seen: Comparison, findings: list[Finding]) -> str:
    pairs = seen.pairs
    calls = plural(sum(bool(call.pairs) for call in seen.calls), "real call")
    differing = sum(pair.differs for pair in pairs)
    inputs = plural(len(pairs), "input")
    summary = f"{inputs} from {calls} ran on both sides, {differing or 'none'} with a difference"
    return f"{summary}, each taken as part of the fix" if differing and not findings else summary


def _unchecked(seen: Comparison) -> tuple[str, ...]:
    phrases = []
    if seen.unrepeatable:
        phrases.append(f"{plural(seen.unrepeatable, 'input')} can't be replayed")
    if seen.unsteady:
        phrases.append(f"{plural(seen.unsteady, 'input')} gave another result on a second run")
    if seen.ran_out_of_time:
        phrases.append("further calls were not recorded, for lack of time")
    return tuple(phrases)
