"""The patch's own version of the tests: it must pass too, and what it adds may prove the fix."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from fixer_bot.repo.change import Change
from fixer_bot.reviewers.tests.comparison import Comparison, Regression
from fixer_bot.reviewers.tests.edits import EditedTests
from fixer_bot.reviewers.tests.judge import laid_over
from fixer_bot.reviewers.tests.sweep import SLOW_TEST, Swept
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.outcomes import SuiteRun, file_of, function_of
from fixer_bot.running.testing.suite import Limits, suite_of

_SHARE_OF_BUDGET = 1 / 6  # for the tests that the patch leaves as they were, which the sweep has run already
_LACKS_A_NAME = re.compile(
    r"ImportError|ModuleNotFoundError|AttributeError|NameError|unexpected keyword argument"
)


@dataclass
class OwnTests:
    run: SuiteRun = field(default_factory=SuiteRun)
    regressions: list[Regression] = field(default_factory=list)
    added: list[str] = field(default_factory=list)  # passing tests that the patch wrote or edited
    proving: list[str] = field(default_factory=list)  # of those: they fail on the base because of the fault
    idle: list[str] = field(default_factory=list)  # of those that are new: they pass on the base too


@dataclass(frozen=True)
class OwnVersion:
    runner: Runner
    change: Change
    side: Collection[str]  # the changed paths that are tests, or are loaded by them
    edited: EditedTests
    swept: Swept
    issue: str

    def tried(self) -> OwnTests:
        suite = suite_of(self.runner)
        own = OwnTests()
        must = [*self.edited.written, *(function_of(found.test) for found in self.swept.regressions)]
        must += [path for path in self.side if path not in self.change.base]
        budget = self.runner.settings.test_budget
        put_off = [test for test in suite.history.slow if test not in must]
        limits = Limits(put_off, budget * _SHARE_OF_BUDGET, must, per_test=max(budget, SLOW_TEST))
        for files in self._files_by_package():
            present = [file for file in files if file in suite.files(self.change.candidate)]
            runs_whole = not suite.runner_of(suite.package_of(files[0]) if files else "").takes_files
            run = SuiteRun()
            if present or runs_whole:
                run = suite.run(self.change.candidate, present, limits, probed=self._product)
            comparison = Comparison(suite, self.change.base, self.change.candidate, files, limits, run, False)
            own.regressions += comparison.differences().regressions
            own.run.absorb(run)
        own.added = list(filter(self._is_the_patchs, own.run.having("passed")))
        if own.added and self._product.files:
            self._try_on_the_base(own)
        return own

    @property
    def _product(self) -> Change:
        return self.change.only(lambda file: file.path not in self.side)

    def _files_by_package(self) -> list[list[str]]:
        """The test files that changed, those that a changed helper may serve, and those with a regression."""
        suite = suite_of(self.runner)
        known = suite.files(self.change.base) | suite.files(self.change.candidate)
        files = [path for path in self.change.paths if path in known]
        files += [file_of(found.test) for found in self.swept.regressions if file_of(found.test) in known]
        for helper in (path for path in self.side if path not in known):
            folder = posixpath.dirname(helper)
            beside = [file for file in self.swept.files if file.startswith(f"{folder}/")]
            files += beside or self.swept.files
        grouped: dict[str, list[str]] = {}
        for file in dict.fromkeys(files):
            grouped.setdefault(known[file], []).append(file)
        return list(grouped.values()) or [[]]

    def _is_the_patchs(self, test: str) -> bool:
        """By its text, or by a run: a new row of a table is a new test of an old function."""
        file = file_of(test)
        is_new_case = file in self.swept.files and test not in self.swept.run.outcomes
        was_not_passing = self.swept.run.outcomes.get(test) in ("failed", "skipped")
        return self.edited.is_written(test) or file not in self.change.base or is_new_case or was_not_passing

    def _try_on_the_base(self, own: OwnTests) -> None:
        with_new_tests = laid_over(self.change.base, self.change.candidate, self.side)
        tests = [test for test in own.added if file_of(test) in self.side]
        if not tests:
            return
        budget = self.runner.settings.test_budget
        slowest = max(own.run.seconds.get(test, 0) for test in tests)
        limits = Limits(allowance=budget, per_test=SLOW_TEST + 10 * slowest)
        before = suite_of(self.runner).run(with_new_tests, tests, limits)
        for test in tests:
            name = test if test in before.outcomes else file_of(test)
            outcome = before.outcomes.get(name, "failed" if not before.outcomes else None)
            message = before.messages.get(name, before.last_words)
            runs_the_change = own.run.executes_change(test) or own.run.change_ran_for_all
            if outcome in ("failed", "slow") and runs_the_change and not self._lacks_a_helper(message):
                own.proving.append(test)
            elif outcome == "passed" and self.edited.is_new(test):
                own.idle.append(test)

    def _lacks_a_helper(self, failure: str) -> bool:
        """Whether a test fails only for a name that the patch brings in and the issue didn't ask for."""
        if not _LACKS_A_NAME.search(failure):
            return False
        names = re.findall(r"(?:name|named|attribute|argument) '(?:[\w.]+\.)?(\w+)'", failure)
        return any(self._is_brought_in(name) and not re.search(rf"\b{name}\b", self.issue) for name in names)

    def _is_brought_in(self, name: str) -> bool:
        word = re.compile(rf"\b{name}\b")
        for file in self._product.files:
            is_new_module = file.old is None and word.search(file.path)
            if is_new_module or (word.search(file.new_text) and not word.search(file.old_text)):
                return True
        return False
