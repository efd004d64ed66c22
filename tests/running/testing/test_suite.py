"""Each test has its own outcome, under any runner."""

import pytest

from fixer_bot.errors import CannotFinish
from fixer_bot.repo.change import Change
from fixer_bot.running.testing.suite import Limits, suite_of

CASES = """
import unittest

class A(unittest.TestCase):
    def test_passes(self): pass
    def test_fails(self): self.assertEqual(1, 2)
    def test_in_part(self):
        for n in (0, 1):
            with self.subTest(n): self.assertTrue(n)
    @unittest.skip("later")
    def test_skips(self): pass
    def test_hangs(self):
        while True: pass
    def test_omitted(self): pass
    def test_runs_tests(self):
        unittest.TestSuite([A("test_fails")]).run(unittest.TestResult())

class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no database")
    def test_never_starts(self): pass
"""
RUNTESTS = "import unittest; unittest.main(module=None)"
BAD_FILTER = "[pytest]\nfilterwarnings = ignore::pytest.NoSuchWarning"


@pytest.mark.parametrize(
    "runner", [{"pytest.ini": BAD_FILTER}, {"runtests.py": RUNTESTS}], ids=["pytest", "script"]
)
def test_each_test_has_its_own_outcome(project, runner):
    context = project.write({"test_it.py": CASES, "test_bad.py": "import absent", **runner}).context(run=True)
    limits = Limits(omit=["test_it.py::A::test_omitted"], per_test=0.3)
    run = suite_of(context.runner).run(context.base, ["test_it.py", "test_bad.py"], limits)
    assert {test.rpartition("::")[2]: outcome for test, outcome in run.outcomes.items()} == {
        "test_passes": "passed",
        "test_fails": "failed",
        "test_in_part": "failed",
        "test_skips": "skipped",
        "test_hangs": "slow",
        "test_omitted": "waiting",
        "test_runs_tests": "passed",
        "test_never_starts": "failed",
        "test_bad.py": "failed",
    }
    assert run.messages["test_it.py::A::test_fails"] == "AssertionError: 1 != 2"
    assert "self.assertEqual(1, 2)" in run.tracebacks["test_it.py::A::test_fails"]
    assert run.messages["test_bad.py"] == "ModuleNotFoundError: No module named 'absent'"


def test_after_the_allowance_only_the_tests_that_must_run_do(project):
    tests = "import time\ndef test_first(): pass\ndef test_a():\n    end = time.process_time() + 0.1\n"
    tests += "    while time.process_time() < end: pass\n"
    tests += "".join(f"def test_{name}(): pass\n" for name in "bcd")
    context = project.write({"test_it.py": tests}).context(run=True)
    run = suite_of(context.runner).run(
        context.base, ["test_it.py"], Limits(allowance=0.02, must=["test_it.py::test_d"])
    )
    assert (run.having("waiting"), run.cut) == (["test_it.py::test_c"], True)


def test_a_run_shows_which_tests_execute_a_change(project):
    shop = 'def fee(n):\n    """The fee."""\n    if n:\n        return 1\n    return 0\n\ndef other(): pass\n'
    tests = """
import shop, subprocess, sys
def test_line(): assert shop.fee(1) == 2 and shop.fee.__doc__ == "The fee."
def test_function(): shop.fee(0)
def test_file(): shop.other()
def test_child(): subprocess.run([sys.executable, "-c", "import shop; shop.fee(1)"])
"""
    context = project.write({"shop.py": shop, "test_it.py": tests}).context(run=True)
    change = Change.between(context.base, context.base.edited({"shop.py": shop.replace("1", "2").encode()}))
    run = suite_of(context.runner).run(change.candidate, ["test_it.py"], probed=change)
    reach = {
        test.partition("::")[2]: (run.reaches_change(test), run.executes_change(test))
        for test in run.having("passed")
    }
    assert reach == {
        "test_line": (True, True),
        "test_function": (True, False),
        "test_file": (False, False),
        "test_child": (True, True),
    }
    assert not run.change_ran_for_all


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"pytest.py": "import os; os.abort()", "test_it.py": ""}, "was ended by signal 6"),
        ({"test_it.py": "import os\ndef test_it(): os.kill(os.getpid(), 9)"}, "killed on the base"),
    ],
)
def test_a_runner_that_dies_on_the_base_leaves_nothing_to_compare_with(project, files, said):
    context = project.write(files).context(run=True)
    with pytest.raises(CannotFinish, match=said):
        suite_of(context.runner).run(context.base, ["test_it.py"])


def test_the_runner_under_which_tests_pass_is_found_and_remembered(project):
    files = {"conftest.py": "import absent", "test_it.py": CASES.partition("    def test_fails")[0]}
    context = project.write(files).context(run=True)
    suite = suite_of(context.runner)
    assert suite.command() == "python -m pytest"
    assert suite.try_runners("", ["test_it.py"]).having("passed") == ["test_it.py::A::test_passes"]
    suite.remember()
    assert type(suite)(context.runner).command() == "python -m unittest"


def test_ignored_folders_exist_and_are_empty(project):
    context = project.write({".gitignore": "/data", "data/cache/old.db": "private"}).context(run=True)
    assert context.runner.run_command(context.base, "find data", 60).stdout.split() == ["data", "data/cache"]


def test_a_file_that_stops_a_runner_does_not_speak_against_it(project):
    script = "import sys, unittest\nif 'test_gis' in sys.argv: sys.exit('no GIS')\nunittest.main(module=None)"
    case = CASES.partition("    def test_fails")[0]
    files = {"runtests.py": script, "test_it.py": case, "test_gis.py": case}
    suite = suite_of(project.write(files).context(run=True).runner)
    suite.try_runners("", ["test_gis.py", "test_it.py"])
    assert suite.command(["test_it.py"]) == "python runtests.py test_it"


def test_tests_that_all_skip_do_not_speak_against_their_runner(project):
    skipped = "import unittest\n@unittest.skip('no database')\nclass A(unittest.TestCase):\n"
    skipped += "    def test_it(self): pass\ndef test_that_only_pytest_finds(): pass"
    files = {"runtests.py": RUNTESTS, "test_db.py": skipped}
    suite = suite_of(project.write(files).context(run=True).runner)
    assert suite.try_runners("", ["test_db.py"]).outcomes == {"test_db.py::A::test_it": "skipped"}
    assert suite.command() == "python runtests.py"
