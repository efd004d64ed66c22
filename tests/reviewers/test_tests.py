from dataclasses import replace

import pytest

from fixer_bot.repo.change import Change
from fixer_bot.reviewers.tests import Tests
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.suite import SuiteRun

TEST = "import shop\n\ndef test_rate():\n    assert shop.rate() == 2\n"
FILES = {"shop.py": "def rate(): return 2\n", "tests/test_shop.py": TEST}
SAME, BROKEN = {"shop.py": "def rate(): return 1 + 1\n"}, {"shop.py": "def rate(): return 3\n"}


def rules(verdict):
    return [finding.rule for finding in verdict.findings]


def test_nothing_runs_unless_allowed(project):
    assert project.write(FILES).review(Tests(), BROKEN).status == "skipped"


def test_a_broken_test_is_named_whatever_addopts_says(project):
    project.write(FILES | {"pytest.ini": "[pytest]\naddopts = -x --collect-only --cov=shop\n"})
    (finding,) = project.review(Tests(), BROKEN, run=True).findings
    assert (finding.rule, finding.place) == ("tests/broken", "tests/test_shop.py:3")
    assert "assert 3 == 2" in finding.message


def test_old_failures_and_unrelated_tests_are_counted_and_do_not_block(project):
    more = "def test_red(): assert False\ndef test_later(): __import__('pytest').skip()\n"
    project.write(FILES | {"tests/test_shop.py": TEST + more, "tests/test_other.py": "def test_x(): pass"})
    verdict = project.review(Tests(), SAME, run=True)
    assert verdict.status == "passed"
    assert verdict.detail.endswith("2 tests ran, 1 already failed, 1 didn't run, 1 other test file not run")


def test_a_test_that_fails_only_once_does_not_block(project):
    context = project.write(FILES).context(run=True)
    real, runs = context.runner.run_tests, []

    def second_run_fails(*arguments):
        runs.append(real(*arguments))
        return (
            replace(runs[-1], outcomes=dict.fromkeys(runs[-1].outcomes, "failed"))
            if len(runs) == 2
            else runs[-1]
        )

    context.runner.run_tests = second_run_fails
    change = Change.between(context.base, context.base.edited({"shop.py": SAME["shop.py"].encode()}))
    verdict = Tests().review(change, context)
    assert (verdict.status, len(runs)) == ("passed", 4)
    assert "1 flaky" in verdict.detail
    Tests().review(change, context)
    assert len(runs) == 5, "the base's results are kept"


def test_tests_that_cannot_run_on_the_base_are_skipped_with_the_reason(project):
    project.write(FILES | {"tests/conftest.py": "import no_such_package"})
    verdict = project.review(Tests(), BROKEN, run=True)
    assert verdict.status == "skipped"
    assert "no_such_package" in verdict.detail


@pytest.mark.parametrize(
    ("files", "wanted"),
    [(SAME, []), (BROKEN, ["tests/broken"]), ({"shop.py": "import time; time.sleep(60)"}, ["tests/broken"])],
    ids=["passes", "fails", "hangs"],
)
def test_a_projects_own_command_is_judged_by_its_exit(project, files, wanted):
    settings = "test-timeout = 3\ntest-command = \"python -c 'import shop; assert shop.rate() == 2'\""
    verdict = project.write(FILES | {".fixer-bot.toml": settings}).review(Tests(), files, run=True)
    assert (verdict.ran, rules(verdict)) == ("yes", wanted)


def test_a_command_that_runs_pytest_is_judged_test_by_test(project):
    red = {
        "tests/test_red.py": "def test_red(): assert False",
        ".fixer-bot.toml": 'test-command = "pytest -x"',
    }
    (finding,) = project.write(FILES | red).review(Tests(), BROKEN, run=True).findings
    assert finding.message.startswith("tests/test_shop.py::test_rate")


def test_a_passing_example_is_evidence(project):
    verdict = project.write({"shop.py": FILES["shop.py"]}).review(
        Tests(), BROKEN, "`rate()` should be 3", run=True
    )
    assert (verdict.status, verdict.evidence) == ("passed", "reproduced")


def test_a_suite_that_the_time_limit_cuts_short_says_so(project, monkeypatch):
    cut = SuiteRun(
        {"tests/test_shop.py::test_rate": "passed", "tests/test_shop.py::test_late": "waiting"},
        timed_out=True,
    )
    monkeypatch.setattr(Runner, "run_tests", lambda *_: cut)
    verdict = project.write(FILES).review(Tests(), SAME, run=True)
    assert verdict.status == "passed" and "1 didn't run, cut short by test-timeout" in verdict.detail
