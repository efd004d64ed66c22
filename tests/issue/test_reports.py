"""Whole reports in many layouts: each must fail on the bug, pass on the fix, and ask nothing more of that."""

from pathlib import Path

import pytest

from benchmarks.fuzz import reports
from fixer_bot.issue.reading import parse_issue
from fixer_bot.reproduction.reproducing import Reproducer
from fixer_bot.reproduction.trial import trial_of
from tests.reproduction.evaluators import evaluators_of

FIXTURES = Path(__file__).parents[2] / "fixtures/reports"
REPORTS = reports()
# What they want is not understood, which must never turn into wanting something else.
NOT_UNDERSTOOD = {"diff-of-outputs", "wrongly-returns", "value-for-a-side-of-a-comparison"}


@pytest.fixture(scope="module")
def evaluators(tmp_path_factory):
    trees = [{"stock.py": (FIXTURES / name).read_text()} for name in ("buggy.py", "fixed.py")]
    with evaluators_of(tmp_path_factory, *trees) as opened:
        yield opened


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_asks_for_the_fix_and_never_for_the_bug(evaluators, name):
    buggy, fixed = evaluators
    issue = parse_issue(REPORTS[name])
    before = Reproducer(buggy, issue).reproduction()
    is_understood = before.status == "reproduced" and not any(each.weak for each in before.examples)
    assert is_understood == (name not in NOT_UNDERSTOOD), before.reason
    assert before.status != "already_passes"
    assert trial_of(before.examples, fixed).passed
    after = Reproducer(fixed, issue).reproduction()
    assert after.status != "reproduced", after.understood
