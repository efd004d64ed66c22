"""What a run of the base's tests has settled, so that reading a test's text need not guess it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from fixer_bot.context import Context
from fixer_bot.errors import CannotRun
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding

_EXPECTATION = "integrity/expectation-changed"


@dataclass(frozen=True)
class Suspicion:
    """A finding that a run may overrule. `path` and `test` name the test as the base has it."""

    finding: Finding
    path: str = ""
    test: str = ""


def unsettled(suspicions: Iterable[Suspicion], change: Change, context: Context) -> Iterator[Finding]:
    """A run says nothing of a test that it left out or that fails on the base, so those suspicions stand."""
    suspicions = list(suspicions)
    is_worth_asking = any(suspicion.test for suspicion in suspicions)
    passing, worse = _outcomes(change, context) if is_worth_asking else (set(), set())
    for suspicion in suspicions:
        finding = suspicion.finding
        test = (suspicion.path, suspicion.test.rpartition(".")[2])
        if test in worse:
            continue  # `tests` reports it, or has found that the issue asks for it
        if finding.rule != _EXPECTATION:
            yield finding
        elif test not in passing:
            yield replace(finding, needs_approval=context.author != "person")


def _outcomes(change: Change, context: Context) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    """The base's tests that still pass, and those that did and no longer do, each by file and function."""
    if context.runner is None or context.settings.is_off("tests"):
        return set(), set()
    from fixer_bot.reviewers.tests.edits import last_name
    from fixer_bot.reviewers.tests.examination import examine
    from fixer_bot.running.testing.outcomes import file_of

    try:
        seen = examine(change, context.runner, context.issue.text if context.issue else "")
    except CannotRun:
        return set(), set()
    regressions = [*seen.swept.regressions, *seen.own.regressions]
    passing = {(file_of(test), last_name(test)) for test in seen.swept.run.having("passed")}
    worse = {(file_of(lost.test), last_name(lost.test)) for lost in regressions if lost.before == "passed"}
    return passing, worse
