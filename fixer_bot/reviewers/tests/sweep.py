"""The base's tests against a change: nearest first, on every core, for as long as they tell something.

The files are run in rounds, with one batch for each core. A batch gets a slice of the budget, so that one
slow file can't take it all; what it leaves waits for a later round. A sweep ends when:

- every test has run;
- a test is found to be broken;
- `test-budget` is spent. It stretches threefold while no test has reached the change, or to finish the suite;
- a third of it is spent, the last round reached no changed code, and the suite can't be finished anyway.
"""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fixer_bot.repo.change import Change
from fixer_bot.reviewers.tests.comparison import Comparison, Differences, Regression
from fixer_bot.running.cores import side_by_side, usable_cores
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.outcomes import SuiteRun, file_of, function_of, is_single_test
from fixer_bot.running.testing.ranking import Clues, Ranked, nearest_tests
from fixer_bot.running.testing.suite import Limits, is_all_skipped, is_convincing, suite_of

SLOW_TEST = 4.0  # CPU seconds, after which a test is put off until the others have run
_STRETCH = 3
_LEAST_SHARE = 1 / 3
# A batch's bytes of tests, and its share of the budget. Both double each round, to spare starts.
_FIRST_BATCH = 50_000
_FIRST_SLICE = 1 / 6
_SMALL_FILE = 2_500  # bytes; a batch looks as far ahead as it would take such files to fill it
_SURE_TESTS = 8  # the nearest tests of a batch's first file run even once its slice is spent
_FILES_OVERTAKING = 6  # an unfinished file waits for this many, unless it is the nearest of all
_MOST_IDLE_RUNS = 6  # with none that passed a test, the environment is at fault
_ENOUGH_REGRESSIONS = 10


@dataclass
class Swept:
    run: SuiteRun = field(default_factory=SuiteRun)
    regressions: list[Regression] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    red: set[str] = field(default_factory=set)  # seen to fail on the base
    files: list[str] = field(default_factory=list)  # those that were started
    files_left: int = 0

    @property
    def reaching(self) -> list[str]:
        """The passing tests that ran a changed function or read a changed file."""
        return list(filter(self.run.reaches_change, self.run.having("passed")))


@dataclass(frozen=True)
class _Batch:
    package: str
    files: tuple[str, ...]
    limits: Limits


class Sweep:
    def __init__(
        self, runner: Runner, judged: Change, ranked: Sequence[Ranked], clues: Clues, *, stops_early: bool
    ) -> None:
        """`judged` leads from the base to the judging tree. With `stops_early`, one regression ends it."""
        self._runner = runner
        self._suite = suite_of(runner)
        self._judged = judged
        self._clues = clues
        self._enough_regressions = 1 if stops_early else _ENOUGH_REGRESSIONS
        self._sizes = {file.path: file.size for file in ranked}
        self._queue = deque(self._sizes)
        self._alone: set[str] = set()  # files of a batch that one of them kept from starting
        self._put_off: set[str] = set(self._suite.history.slow)
        self._tried_packages: set[str] = set()
        self._idle_runs = 0
        self._started = time.monotonic()
        self._swept = Swept()
        settings = runner.settings
        self._budget = float("inf") if settings.tests == "all" else settings.test_budget
        # With the network open, two runs would share one database.
        self._cores = 1 if runner.has_network else usable_cores()

    def run(self) -> Swept:
        if not self._suite.runner_of("").takes_files:
            self._run_round([_Batch("", tuple(self._queue), Limits(per_test=SLOW_TEST))])
            return self._swept
        scale = 1
        is_worth_more = True
        while self._queue and is_worth_more and self._may_go_on():
            reached = len(self._swept.reaching)
            self._run_round(self._next_batches(scale))
            is_worth_more = len(self._swept.reaching) > reached or self._should_look_further()
            scale *= 2
        if self._may_go_on() and (not self._queue or not self._has_reached):
            self._run_those_put_off()
        self._swept.files_left = len(self._sizes) - len(self._swept.files)
        self._suite.history.learn(self._swept.run, self._judged.paths)
        self._suite.remember()
        return self._swept

    @property
    def _has_reached(self) -> bool:
        """A change with no changed function has been reached once it is imported."""
        kinds = {hit.kind for hit in self._swept.run.shared_hits}
        is_all_run = self._swept.run.change_ran_for_all and ("probed" not in kinds or "entered" in kinds)
        return is_all_run or bool(self._swept.reaching)

    @property
    def _seconds_left(self) -> float:
        stretches = not self._has_reached or self._can_finish
        allowed = self._budget * _STRETCH if stretches else self._budget
        return allowed - self._swept.run.cpu_seconds

    @property
    def _can_finish(self) -> bool:
        """Whether all the files would fit the stretched budget, at the pace so far, by CPU and clock."""
        if time.monotonic() - self._started > self._budget * _STRETCH:
            return False
        size_of_all = sum(self._sizes.values())
        size_run = size_of_all - sum(self._sizes[file] for file in self._queue)
        return self._swept.run.cpu_seconds * size_of_all <= self._budget * _STRETCH * size_run

    def _may_go_on(self) -> bool:
        if len(self._swept.regressions) >= self._enough_regressions:
            return False
        if self._idle_runs >= _MOST_IDLE_RUNS and not self._swept.run.having("passed"):
            return False
        elapsed = time.monotonic() - self._started
        # Another round may take as long as all before it, and the run's own limit should not cut into it.
        is_short_of_time = self._has_reached and self._runner.budget.seconds_left < 2 * elapsed
        is_in_time = elapsed < self._runner.settings.test_timeout and not is_short_of_time
        return is_in_time and self._seconds_left > min(SLOW_TEST, self._budget / 4)

    def _should_look_further(self) -> bool:
        spent = self._swept.run.cpu_seconds
        return not self._swept.reaching or spent < self._budget * _LEAST_SHARE or self._can_finish

    def _next_batches(self, scale: int) -> list[_Batch]:
        seconds_left = self._seconds_left  # before the queue shrinks, which would flatter the pace
        groups: list[list[str]] = []
        while self._queue and len(groups) < self._cores:
            groups.append(self._next_files(_FIRST_BATCH * scale))
        allowance = min(seconds_left / len(groups), self._budget * _FIRST_SLICE * scale)
        return [self._batch_of(files, allowance) for files in groups]

    def _batch_of(self, files: list[str], allowance: float) -> _Batch:
        done = [test for test, outcome in self._swept.run.outcomes.items() if outcome != "waiting"]
        omit = [test for test in (*done, *self._put_off) if is_single_test(test) and file_of(test) in files]
        limits = Limits(omit, per_test=SLOW_TEST)
        if allowance != float("inf"):
            sure = nearest_tests(self._judged.base, files[0], self._clues)[:_SURE_TESTS]
            limits = replace(limits, allowance=allowance, must=sure)
        return _Batch(self._suite.package_of(files[0]), tuple(files), limits)

    def _next_files(self, size_limit: int) -> list[str]:
        """The nearest file, and those of its package that soon follow and fit beside it."""
        first = self._queue.popleft()
        package = self._suite.package_of(first)
        takes_files = self._suite.runner_of(package).takes_files
        files = [first]
        size = size_limit - self._sizes[first]
        following = list(self._queue)
        if takes_files:
            following = following[: size_limit // _SMALL_FILE]
        for file in () if first in self._alone else following:
            fits = self._sizes[file] <= size or not takes_files
            if fits and self._suite.package_of(file) == package and file not in self._alone:
                self._queue.remove(file)
                files.append(file)
                size -= self._sizes[file]
        return files

    def _run_those_put_off(self) -> None:
        outcomes = self._swept.run.outcomes
        tests = [test for test in outcomes if outcomes[test] in ("slow", "waiting")]
        tests = [test for test in tests if function_of(test) in self._put_off]
        for package in dict.fromkeys(map(self._suite.package_of, tests)):
            own = [test for test in tests if self._suite.package_of(test) == package]
            files = tuple(dict.fromkeys(map(file_of, own)))
            others = [test for test in outcomes if file_of(test) in files and test not in own]
            seconds = min(self._seconds_left, self._runner.settings.test_timeout)
            if self._may_go_on():
                self._run_round([_Batch(package, files, Limits(others, seconds, per_test=seconds))])

    def _run_round(self, batches: list[_Batch]) -> None:
        runs = side_by_side(self._run_batch, batches)
        ran = zip(batches, runs, strict=True)
        self._tried_packages.update(batch.package for batch, run in ran if is_convincing(run))
        runs = [self._under_the_right_runner(batch, run) for batch, run in zip(batches, runs, strict=True)]
        # Where nothing isolates them, runs may fight over a port. That must not look like a regression twice.
        at_once = self._runner.mechanism != "none"
        found = side_by_side(self._compare, list(zip(batches, runs, strict=True)), at_once=at_once)
        # In reverse, as each may put files back at the head of the queue.
        for batch, run, differences in reversed(list(zip(batches, runs, found, strict=True))):
            self._take_in(batch, run, differences)

    def _run_batch(self, batch: _Batch) -> SuiteRun:
        return self._suite.run(self._judged.candidate, batch.files, batch.limits, probed=self._judged)

    def _under_the_right_runner(self, batch: _Batch, run: SuiteRun) -> SuiteRun:
        if batch.package in self._tried_packages or not self._suite.has_choice(batch.package):
            return run
        if is_all_skipped(run):
            return run
        self._tried_packages.add(batch.package)
        used = self._suite.runner_of(batch.package)
        self._suite.try_runners(batch.package, batch.files)
        return run if self._suite.runner_of(batch.package) == used else self._run_batch(batch)

    def _compare(self, ran: tuple[_Batch, SuiteRun]) -> Differences:
        batch, run = ran
        judged = self._judged
        is_fully_probed = all(file.new and file.path == file.old_path for file in judged.files)
        comparison = Comparison(
            self._suite, judged.base, judged.candidate, batch.files, batch.limits, run, is_fully_probed
        )
        return comparison.differences()

    def _take_in(self, batch: _Batch, run: SuiteRun, differences: Differences) -> None:
        swept = self._swept
        swept.run.absorb(run)
        swept.run.cpu_seconds += differences.base.cpu_seconds
        swept.regressions += differences.regressions
        swept.red.update(differences.base.having("failed"))
        swept.flaky += differences.flaky
        swept.files += [file for file in batch.files if file not in swept.files]
        self._idle_runs += not run.having("passed")
        broken = {regression.test for regression in differences.regressions}
        slow = [test for test in run.having("slow") if test not in broken]
        self._put_off.update(map(function_of, slow))
        self._suite.history.learn_speed(run, slow, SLOW_TEST)
        if not self._suite.runner_of(batch.package).takes_files or differences.regressions:
            return
        if not run.outcomes and len(batch.files) > 1:
            self._alone.update(batch.files)
            self._queue.extendleft(reversed(batch.files))
        elif len(run.having("waiting")) < len(run.outcomes):  # it got somewhere, so another run gets further
            self._put_back_unfinished(batch, run)

    def _put_back_unfinished(self, batch: _Batch, run: SuiteRun) -> None:
        waiting = [test for test in run.having("waiting") if self._swept.run.outcomes[test] == "waiting"]
        unfinished = {file_of(test) for test in waiting if function_of(test) not in self._put_off}
        had_a_turn = {file_of(test) for test in run.having("passed", "failed", "slow")}
        nearest = next(iter(self._sizes))
        for file in reversed(batch.files):
            if file in unfinished:
                must_wait = file in had_a_turn and file != nearest
                self._queue.insert(_FILES_OVERTAKING if must_wait else 0, file)
