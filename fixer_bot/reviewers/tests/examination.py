"""All that the project's tests show of one change. It is worked out once, for every reviewer that asks."""

import posixpath
from dataclasses import dataclass, field

from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.tests.edits import EditedTests
from fixer_bot.reviewers.tests.judge import judge_of, test_side
from fixer_bot.reviewers.tests.own import OwnTests, OwnVersion
from fixer_bot.reviewers.tests.sweep import Sweep, Swept
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.ranking import Ranked, clues_of_change, nearest_first
from fixer_bot.running.testing.suite import suite_of

_PROSE = (".md", ".rst")


@dataclass(frozen=True)
class Examination:
    """`swept.run` has the base's tests on `judge`, and `own.run` the patch's version of them.

    In each, `hits[test]` holds the changed functions and lines that a test executed.
    """

    judge: Tree
    edited: EditedTests
    ranked: list[Ranked] = field(default_factory=list)
    swept: Swept = field(default_factory=Swept)
    own: OwnTests = field(default_factory=OwnTests)


def judging_tree(change: Change, runner: Runner) -> Tree:
    """The change's product code, with nothing of the change's own to help it through a test."""
    return judge_of(change, _side(change, runner), suite_of(runner).files(change.base))


def _side(change: Change, runner: Runner) -> set[str]:
    suite = suite_of(runner)
    test_files = suite.files(change.base) | suite.files(change.candidate)
    return test_side(change, test_files, runner.settings.test_command)


def examine(change: Change, runner: Runner, issue: str) -> Examination:
    """Raises CannotRun where a `setup` command fails."""
    key = (Examination, change.base, change.candidate)
    return runner.once(key, lambda: _examine(change, runner, issue, _side(change, runner)))


def _examine(change: Change, runner: Runner, issue: str, side: set[str]) -> Examination:
    suite = suite_of(runner)
    test_files = suite.files(change.base)
    judged = change.to(judge_of(change, side, test_files))
    edits_tests = judged.candidate != change.candidate
    clues = clues_of_change(judged, issue)
    clues.paths += [path for path in side if path in test_files]
    ranked = nearest_first(change.base, test_files, clues, suite.history)
    if not judged.files:  # only tests changed, so there is nothing else to judge
        ranked = [file for file in ranked if file.path in side or not side <= test_files.keys()]
    swept = Swept()
    if ranked or runner.settings.test_command:
        swept = Sweep(runner, judged, ranked, clues, stops_early=not edits_tests).run()
    if expected := _read_by_tests(swept, change) - side:
        return _examine(change, runner, issue, side | expected)
    edited = EditedTests(tuple(file for file in change.files if file.path in side or file.old_path in side))
    is_dead = bool(ranked) and not swept.run.having("passed") and not swept.regressions
    if not edits_tests or (is_dead and not swept.run.started):
        return Examination(judged.candidate, edited, ranked, swept)
    own = OwnVersion(runner, change, side, edited, swept, issue).tried()
    return Examination(judged.candidate, edited, ranked, swept, own)


def _read_by_tests(swept: Swept, change: Change) -> set[str]:
    """Changed data that a test's own code opens is that test's expectation, wherever it is kept."""
    hits = swept.run.shared_hits.union(*swept.run.hits.values())
    paths = {hit.path for hit in hits if hit.kind == "read-by-test" and hit.path in change.base}
    return {path for path in paths if posixpath.splitext(path)[1] not in _PROSE}
