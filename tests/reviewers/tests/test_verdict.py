"""What the `tests` reviewer says of a change to the product's code."""

import pytest

from fixer_bot.reviewers.tests import Tests

TEST = "import shop\n\ndef test_rate():\n    assert shop.rate() == 2\n"
FILES = {"shop.py": "def rate(): return 2\n", "tests/test_shop.py": TEST}
SAME, BROKEN = {"shop.py": "def rate(): return 1 + 1\n"}, {"shop.py": "def rate(): return 3\n"}
UNITTEST = """
import shop, unittest
class T(unittest.TestCase):
    def test_red(self): self.fail()
    def test_rate(self): self.assertEqual(shop.rate(), 2)
"""


def rules(verdict):
    return [finding.rule for finding in verdict.findings]


def test_nothing_runs_unless_allowed(project):
    assert project.write(FILES).review(Tests(), BROKEN).status == "skipped"


def test_a_broken_test_comes_with_its_traceback_and_command_whatever_addopts_says(project):
    project.write(FILES | {"pytest.ini": "[pytest]\naddopts = -x --collect-only --cov=shop\n"})
    (finding,) = project.review(Tests(), BROKEN, run=True).findings
    assert (finding.rule, finding.place) == ("tests/broken", "tests/test_shop.py:3")
    assert (
        "assert 3 == 2\n  tests/test_shop.py:4: in test_rate\n      assert shop.rate() == 2"
        in finding.message
    )
    assert finding.hint.endswith("To run it: python -m pytest tests/test_shop.py::test_rate")


def test_the_verdict_counts_what_ran_and_what_executed_the_change(project):
    more = "def test_red(): assert False\ndef test_later(): __import__('pytest').skip()\n"
    project.write(FILES | {"tests/test_shop.py": TEST + more, "tests/test_other.py": "def test_x(): pass"})
    verdict = project.review(Tests(), SAME, run=True)
    assert (verdict.status, verdict.unchecked) == ("passed", ())
    assert verdict.detail.endswith(
        "3 tests ran, 1 executed the changed lines, 1 already failed, 1 skipped (`python -m pytest`)"
    )


def test_a_change_that_no_test_executes_passes_and_says_so(project):
    verdict = project.write(FILES | {"tax.py": "def tax(): return 1"}).review(
        Tests(), {"tax.py": "def tax(): return 2"}, run=True
    )
    assert (verdict.status, verdict.unchecked) == ("passed", ("no test that ran executes the changed lines",))


def test_a_test_that_fails_only_once_does_not_block(project):
    """The first run is the one with probes."""
    flaky = "def test_flaky(): assert not hasattr(__import__('builtins'), '__fixer_bot_hit__')\n"
    verdict = project.write(FILES | {"tests/test_shop.py": TEST + flaky}).review(Tests(), SAME, run=True)
    assert verdict.status == "passed"
    assert "1 flaky (tests/test_shop.py::test_flaky)" in verdict.detail


def test_a_test_that_needs_its_neighbour_is_judged_with_it(project):
    tests = "import shop\nseen = []\ndef test_first(): seen.append(2)\n"
    tests += "def test_second(): assert shop.rate() == seen[0]\n"
    verdict = project.write(FILES | {"tests/test_shop.py": tests}).review(Tests(), BROKEN, run=True)
    assert rules(verdict) == ["tests/broken"]


def test_cases_that_the_product_no_longer_supplies_are_missed(project):
    tests = "import pytest, shop\n@pytest.mark.parametrize('rate', shop.RATES)\ndef test_it(rate): pass\n"
    project.write({"shop.py": "RATES = [1, 2]", "test_shop.py": tests})
    (finding,) = project.review(Tests(), {"shop.py": "RATES = [1]"}, run=True).findings
    assert finding.message == "test_shop.py::test_it[2] passed before and no longer runs: it is not collected"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"tests/conftest.py": "import absent"}, "No module named 'absent'"),
        (
            {"tests/test_shop.py": "import absent\n" + TEST, "tests/test_far.py": "def test_x(): pass"},
            "absent",
        ),
        ({"tests/test_shop.py": "import pytest\npytest.importorskip('absent')\n" + TEST}, "absent"),
        ({".fixer-bot.toml": 'setup = "exit 9"'}, "`exit 9` fails"),
    ],
)
def test_tests_that_cannot_run_put_the_change_to_a_person(project, files, cause):
    verdict = project.write(FILES | files).review(Tests(), BROKEN, run=True)
    (finding,) = verdict.findings
    assert (verdict.status, finding.rule, finding.needs_approval) == ("error", "tests/cannot-run", True)
    assert cause in finding.message


@pytest.mark.parametrize(
    ("files", "wanted"),
    [(SAME, []), (BROKEN, ["tests/broken"]), ({"shop.py": "import time; time.sleep(60)"}, ["tests/broken"])],
    ids=["passes", "fails", "hangs"],
)
def test_a_command_with_no_known_runner_is_judged_by_its_exit(project, files, wanted):
    settings = "test-timeout = 3\ntest-command = \"python -c 'import shop; assert shop.rate() == 2'\""
    verdict = project.write(FILES | {".fixer-bot.toml": settings}).review(Tests(), files, run=True)
    assert (verdict.ran, rules(verdict)) == ("yes", wanted)


@pytest.mark.parametrize("command", ["PYTHONPATH=. pytest -x", "python -m unittest discover -f -s tests"])
def test_one_red_test_does_not_switch_off_the_rest_of_a_command(project, command):
    project.write(FILES | {"tests/test_shop.py": UNITTEST, ".fixer-bot.toml": f'test-command = "{command}"'})
    (finding,) = project.review(Tests(), BROKEN, run=True).findings
    assert finding.message.startswith("tests/test_shop.py::T::test_rate passed before")


def test_what_the_budget_leaves_out_is_counted(project):
    far = {f"tests/test_far_{number}.py": "def test_x(): pass\n" + "#" * 60_000 for number in range(9)}
    project.write(FILES | far | {".fixer-bot.toml": "test-budget = 0.1"})
    verdict = project.review(Tests(), SAME, run=True)
    assert verdict.status == "passed" and "1 executed the changed lines" in verdict.detail
    assert "further test file" in verdict.unchecked[0]


def test_a_test_that_sleeps_does_not_hide_the_next(project):
    tests = TEST.replace("def", "def test_sleeps(): __import__('time').sleep(60)\ndef")
    project.write(FILES | {"tests/test_shop.py": tests, ".fixer-bot.toml": "test-timeout = 12"})
    assert rules(project.review(Tests(), BROKEN, run=True)) == ["tests/broken"]


def test_a_passing_example_is_evidence(project):
    verdict = project.write({"shop.py": FILES["shop.py"]}).review(
        Tests(), BROKEN, "`rate()` should be 3", run=True
    )
    assert (verdict.status, verdict.evidence) == ("passed", "reproduced")


def test_a_test_that_loads_only_after_its_neighbour_and_always_fails_is_not_blamed(project):
    once = (
        "import sys\nif not hasattr(sys, 'tried'):\n    sys.tried = True\n    raise ImportError('no yaml')\n"
    )
    extra = {"extra/__init__.py": once, "extra/test_a.py": "", "extra/test_b.py": "def test_b(): assert 0\n"}
    verdict = project.write(FILES | extra).review(Tests(), SAME, run=True)
    assert verdict.status == "passed" and "flaky" not in verdict.detail
