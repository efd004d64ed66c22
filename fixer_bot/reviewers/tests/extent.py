"""How far the tests went: what ran, what was left, and whether that is enough to call the change tested."""

from dataclasses import dataclass

from fixer_bot.repo.change import Change
from fixer_bot.reviewers.tests.examination import Examination
from fixer_bot.running.testing.outcomes import WHOLE_COMMAND, SuiteRun, file_of, is_single_test
from fixer_bot.running.testing.suite import CURE
from fixer_bot.secrets.masking import mask
from fixer_bot.text import plural

_NEAREST = 3  # with no test that reaches the change, these files must have run for a pass to mean anything
_CAUSE_LENGTH = 300
_CURE_FOR_TIME = "Raise `test-budget` or `test-timeout`, or add a test that executes the change."


@dataclass(frozen=True)
class Obstacle:
    """Why no test that bears on the change could run, and what to do about it."""

    cause: str
    cure: str


class Extent:
    def __init__(self, change: Change, seen: Examination) -> None:
        self._change = change
        self._seen = seen
        self._run = SuiteRun()
        self._run.absorb(seen.swept.run)
        self._run.absorb(seen.own.run)
        self._passed = self._run.having("passed")
        self._executing = list(filter(self._run.executes_change, self._run.having("passed", "failed")))

    @property
    def obstacle(self) -> Obstacle | None:
        """A test that fails on both sides shows nothing, so only passing ones count."""
        if any(map(self._run.reaches_change, self._passed)) or WHOLE_COMMAND in self._passed:
            return None
        nearest = [file.path for file in self._seen.ranked[:_NEAREST] if file.is_about_change]
        red = list(filter(self._run.reaches_change, self._run.having("failed")))
        if red:
            return Obstacle(f"{red[0]} fails with and without it: {self._cause(red)}", CURE)
        for file in nearest:
            tests = [test for test in self._run.outcomes if file_of(test) == file]
            outcomes = {self._run.outcomes[test] for test in tests}
            if outcomes & {"slow", "waiting"} and not self._run.change_ran_for_all:
                return Obstacle(f"{file} did not finish in time", _CURE_FOR_TIME)
            if outcomes and outcomes <= {"failed", "skipped"}:
                return Obstacle(f"{file}: {self._cause(tests)}", CURE)
        if self._passed:
            return None
        if self._run.having("slow", "waiting") or self._run.timed_out:
            return Obstacle("no test finished in time", _CURE_FOR_TIME)
        return Obstacle(self._cause(self._run.having("failed", "skipped")), CURE)

    def _cause(self, tests: list[str]) -> str:
        return mask(self._run.cause_of(tests)).split("\n")[0][:_CAUSE_LENGTH]

    def summary(self, command: str) -> str:
        ran = list(filter(is_single_test, self._run.having("passed", "failed")))
        if not ran and WHOLE_COMMAND in self._run.outcomes:
            return f"`{command}` ran, and only its exit code is known"
        regressions = {found.test for found in (*self._seen.swept.regressions, *self._seen.own.regressions)}
        flaky = self._seen.swept.flaky
        failed = set(self._run.having("failed")) - {WHOLE_COMMAND}
        counts = {
            "newly failing": len(failed & regressions),
            f"flaky ({', '.join(flaky[:3])})": len(flaky),
            "already failed": len(failed & self._seen.swept.red),
            "skipped": len(self._run.having("skipped")),
        }
        parts = [f"{plural(len(ran), 'test')} ran", self._reach()]
        parts += [f"{count} {label}" for label, count in counts.items() if count]
        return f"{', '.join([*parts, *self._left()])} (`{command}`)"

    def _reach(self) -> str:
        if self._executing or not self._run.change_ran_for_all:
            return f"{len(self._executing) or 'none'} executed the changed lines"
        return "the changed lines ran on import or in set-up"

    def _left(self) -> list[str]:
        tests, files = len(self._run.having("waiting", "slow")), self._seen.swept.files_left
        left = [plural(tests, "test")] if tests else []
        if files:
            left.append(plural(files, "further test file"))
        return [f"{' and '.join(left)} not run"] if left else []

    @property
    def unchecked(self) -> tuple[str, ...]:
        found = self._left()
        changes_code = any(path.endswith(".py") for path in self._change.to(self._seen.judge).paths)
        is_seen = self._executing or self._run.change_ran_for_all or not self._run.started
        if changes_code and not is_seen:
            found.insert(0, "no test that ran executes the changed lines")
        if broken := [test for test in self._seen.swept.red if test.endswith(".py")]:
            found.append(f"{plural(len(broken), 'test file')} can't be loaded, with or without the change")
        return tuple(found)
