"""The parts of a search that need no worker."""

import textwrap
import time

import pytest

from fixer_bot.generators.engine.trying.bench import CheckOutcome
from fixer_bot.generators.engine.trying.goal import Goal
from fixer_bot.generators.engine.trying.scripts import scripts_of
from fixer_bot.generators.engine.trying.search import visits_to_force
from fixer_bot.running.worker.search import metering
from fixer_bot.running.worker.watching import Hang


@pytest.mark.parametrize(("count", "visits"), [(1, [0]), (2, [0, 2, 1]), (9, [0, 9, 1, 2, 3])])
def test_which_visits_of_a_line_are_forced(count, visits):
    assert visits_to_force(count) == visits


@pytest.mark.parametrize(
    ("holds", "is_met", "has_moved"),
    [
        ([True, True, True], True, True),
        ([True, True, False], True, True),
        ([True, False, True], False, False),
        ([False, True, True], False, False),
        ([True], False, False),
        ([], False, False),
    ],
)
def test_only_firm_checks_must_hold(holds, is_met, has_moved):
    base = [(False, True), (True, True), (True, False)]
    goal = Goal([{"holds": held, "firm": firm, "shown": ""} for held, firm in base])
    outcome = [CheckOutcome(held, "") for held in holds]
    assert (goal.is_met(outcome), goal.has_moved(outcome)) == (is_met, has_moved)


TESTS = """
class TestWait(TestCase):
    def test_first(self):
        self.assertEqual(500, wait(self.start, 1))
        self.assertRaises(ValueError, wait, 1, -1)

@pytest.mark.parametrize("start, wanted", [(1, 2), (3, 4)])
def test_table(start, wanted):
    assert wait(start, 1) == wanted

def test_with_fixture(clock):
    assert wait(clock, 1) == 2
"""


def test_a_projects_failing_tests_become_statements_that_can_be_varied(project):
    base = project.commit({"test_wait.py": textwrap.dedent(TESTS)}).context().base
    failing = ["TestWait::test_first", "test_table[1-2]", "test_table[3-4]", "test_with_fixture"]
    scripts = scripts_of([], [f"test_wait.py::{name}" for name in failing], base)
    assert [script.steps[len(script.fixed) :] for script in scripts] == [
        ["wait(self.start, 1)", "wait(1, -1)"],
        ["start, wanted = (1, 2)", "wait(start, 1)", "start, wanted = (3, 4)", "wait(start, 1)"],
    ]


def test_work_is_counted_and_not_timed(monkeypatch):
    monkeypatch.setattr(metering, "ROOT", __file__)

    def work_of(rounds, pause):
        def spin():
            time.sleep(pause)
            for _ in range(rounds):
                pass

        meter = metering.Meter(0.001, note_lines=True)
        with meter.running():
            spin()
        return meter.work

    assert 0 < work_of(10, 0) == work_of(10, 0.01) < work_of(20, 0)
    with pytest.raises(Hang):
        work_of(10**12, 0)
