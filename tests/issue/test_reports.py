"""Whole reports in many layouts: each must fail on the bug, pass on the fix, and ask nothing more of that."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from benchmarks.fuzz import reports
from fixer_bot.issue.reading import parse_issue
from fixer_bot.reproduction.examples import reproduce, run_examples
from tests.conftest import Project

FIXTURES = Path(__file__).parents[2] / "fixtures/reports"
REPORTS = reports()
# What they want is not understood, which must never turn into wanting something else.
NOT_UNDERSTOOD = {"diff-of-outputs", "quoted-mail", "result-arrow", "wrongly-returns"}


@pytest.fixture(scope="module")
def contexts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        yield [
            Project(folder / name, stack).write({"stock.py": (FIXTURES / name).read_text()}).context(run=True)
            for name in ("buggy.py", "fixed.py")
        ]


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_asks_for_the_fix_and_never_for_the_bug(contexts, name):
    buggy, fixed = contexts
    issue = parse_issue(REPORTS[name])
    before = reproduce(buggy.runner, issue)
    is_understood = before.status == "reproduced" and not any(each.weak for each in before.examples)
    assert is_understood == (name not in NOT_UNDERSTOOD), before.reason
    assert before.status != "already_passes"
    assert run_examples(fixed.runner, fixed.base, before.examples).passed
    after = reproduce(fixed.runner, issue)
    assert after.status != "reproduced", after.understood
