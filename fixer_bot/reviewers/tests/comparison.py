"""Which of the things that went wrong in a run the change caused. Real suites are partly red and flaky.

Say that 200 tests ran with the change, and A, B and C failed. Only those three run on the base, where A fails
too: it is old. The same three then run with the change, this time with no probes. B fails, which makes it a
regression. Only two runs that differ in nothing but the change can show one. If neither B nor C fails,
they are flaky or fail only after their neighbours, and all 200 run on both sides to tell which.

No outcome on the base is remembered, since a test that failed there yesterday may pass today.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from fixer_bot.repo.tree import Tree
from fixer_bot.running.testing.outcomes import WHOLE_COMMAND, SuiteRun, file_of, function_of, is_single_test
from fixer_bot.running.testing.suite import Limits, Suite
from fixer_bot.running.worker.testing.records import Outcome

# A change that breaks hundreds of tests is rejected as surely by the first few.
_FIRST_FAILURES = 20
# A test hangs if it takes this many times as long as on the base.
_HANG_FACTOR = 10


@dataclass(frozen=True)
class Regression:
    """A test that fares worse with the change. An outcome is None on a side that lacks the test."""

    test: str
    before: Outcome | None
    after: Outcome | None
    message: str
    traceback: str

    @property
    def fails(self) -> bool:
        return self.after in ("failed", "slow")


@dataclass
class Differences:
    regressions: list[Regression] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    base: SuiteRun = field(default_factory=SuiteRun)  # whatever ran there


@dataclass(frozen=True)
class Comparison:
    """`after` is a run of `files` on `tree` under `limits`."""

    suite: Suite
    base: Tree
    tree: Tree
    files: Sequence[str]
    limits: Limits
    after: SuiteRun
    is_fully_probed: bool  # every way in which the change can act shows in the hits

    def differences(self) -> Differences:
        if self._may_have_lost_tests or self._suspects:
            return self._in_steps()
        return Differences()

    @property
    def _may_have_lost_tests(self) -> bool:
        """Only code that ran during collection can have changed what is collected."""
        has_listed = any(map(is_single_test, self.after.outcomes))
        return not self.is_fully_probed or self.after.change_ran_for_all or not has_listed

    @property
    def _suspects(self) -> list[str]:
        """Every failure, and whatever else the change may have kept from passing."""
        unfinished = self.after.having("skipped", "slow")
        if not self._may_have_lost_tests:
            unfinished = list(filter(self.after.reaches_change, unfinished))
        return [*self.after.having("failed"), *unfinished]

    def _in_steps(self) -> Differences:
        failed = sorted(self.after.having("failed"), key=lambda test: not self.after.reaches_change(test))
        later = [test for test in failed[_FIRST_FAILURES:] if is_single_test(test)]
        found = self._among(set(self._suspects) - set(later))
        if later and not found.regressions and self._takes_files:
            return self._among(set(self._suspects))
        return found

    @property
    def _takes_files(self) -> bool:
        return self.suite.runner_of(self.suite.package_of(self.files[0] if self.files else "")).takes_files

    def _among(self, suspects: set[str]) -> Differences:
        files = self.files if self._may_have_lost_tests else self._files_of(suspects)
        cleared = [test for test in self.after.outcomes if is_single_test(test) and test not in suspects]
        # What a file that failed to load would have held isn't listed, so an allowance still bounds the run.
        alone = replace(
            self.limits, omit=[*self.limits.omit, *cleared], must=list(filter(is_single_test, suspects))
        )
        before = self._run(self.base, files, alone)
        worse = _worse(before, self.after)
        again = self._run(self.tree, files, _for_confirming(worse, before, alone)) if worse else SuiteRun()
        confirmed = _worse(before, again)
        steady = [test for test in worse if test in confirmed]
        unsteady = [test for test in worse if test not in steady and self.after.outcomes.get(test) != "slow"]
        if not steady and (unsteady or self._fails_in_another_way(before, suspects)):
            return self._with_neighbours(unsteady, suspects)
        return Differences([_regression(test, before, again) for test in steady], unsteady, before)

    def _files_of(self, tests: Collection[str]) -> Sequence[str]:
        """A test may come from a file other than the one that was named, through a base class."""
        files = set(map(file_of, tests))
        return [file for file in self.files if file in files] if files <= set(self.files) else self.files

    def _run(self, tree: Tree, files: Sequence[str], limits: Limits) -> SuiteRun:
        present = [file for file in files if file in tree]
        return self.suite.run(tree, present, limits) if present or not self._takes_files else SuiteRun()

    def _fails_in_another_way(self, before: SuiteRun, suspects: set[str]) -> bool:
        """Alone, a test may fail on the base only because it needs those that come before it."""
        failed = [
            test for test in before.having("failed") if test in suspects and self.after.reaches_change(test)
        ]
        return any(before.messages.get(test) != self.after.messages.get(test) for test in failed)

    def _with_neighbours(self, unsteady: list[str], suspects: set[str]) -> Differences:
        ran = self.after.having("passed", "failed", "skipped")
        limits = replace(
            self.limits, omit=[*self.limits.omit, *self.after.having("waiting", "slow")], must=ran
        )
        before = self._run(self.base, self.files, limits)
        again = self._run(self.tree, self.files, limits)
        steady = [test for test in _worse(before, again) if test in suspects or test in unsteady]
        always_red = set(before.having("failed")) & set(again.having("failed"))
        flaky = [test for test in unsteady if test not in steady and test not in always_red]
        return Differences([_regression(test, before, again) for test in steady], flaky, before)


def _for_confirming(worse: Sequence[str], before: SuiteRun, limits: Limits) -> Limits:
    slowest = max(before.seconds.get(test, 0) for test in worse)
    per_test = max(limits.per_test, _HANG_FACTOR * slowest) if limits.per_test else 0
    return replace(limits, must=[*limits.must, *worse], per_test=per_test)


def _outcome(run: SuiteRun, test: str) -> Outcome | None:
    """A test that was never collected shares the fate of its file."""
    return run.outcomes.get(test) or run.outcomes.get(file_of(test))


def _worse(before: SuiteRun, after: SuiteRun) -> list[str]:
    """The tests that passed and no longer do, and those that fail and didn't."""
    # A case's id may hold a value that the change alters, so cases are counted and not matched.
    lost_cases = Counter(map(function_of, before.outcomes)) - Counter(map(function_of, after.outcomes))
    worse = []
    for test in before.having("passed"):
        outcome = after.outcomes.get(test)
        if outcome in ("failed", "skipped", "slow") or (outcome is None and function_of(test) in lost_cases):
            worse.append(test)
    # The exit code adds nothing to what single tests show, and has no outcome where they fail.
    if WHOLE_COMMAND in worse and (len(worse) > 1 or WHOLE_COMMAND not in after.outcomes):
        worse.remove(WHOLE_COMMAND)
    if before.outcomes or not before.last_words:  # else the base's files couldn't be run, and say nothing
        worse += _failing_afresh(before, after, has_lost_tests=bool(worse))
    return worse


def _failing_afresh(before: SuiteRun, after: SuiteRun, *, has_lost_tests: bool) -> list[str]:
    """Failures of what the base skips or lacks. A file that stops loading is known by its lost tests."""
    failed = [test for test in after.having("failed") if test != WHOLE_COMMAND]
    afresh = [test for test in failed if _outcome(before, test) in (None, "skipped")]
    return [test for test in afresh if is_single_test(test) or not has_lost_tests]


def _regression(test: str, before: SuiteRun, after: SuiteRun) -> Regression:
    """Where the test didn't even start, the cause is its file's failure, or the runner's last words."""
    causes = [test, file_of(test), *(other for other in after.having("failed") if not is_single_test(other))]
    cause = next((name for name in causes if name in after.outcomes), "")
    outcome = after.outcomes.get(cause)
    message = "it does not finish" if outcome == "slow" else after.messages.get(cause, "")
    if not cause:
        has_collected = any(map(is_single_test, after.outcomes))
        message = "it is not collected" if has_collected else after.last_words or "it is not collected"
    return Regression(test, before.outcomes.get(test), outcome, message, after.tracebacks.get(cause, ""))
