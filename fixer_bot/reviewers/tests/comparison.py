"""The project's tests on both sides of a change. Real suites are slow, flaky and partly red."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from fixer_bot.context import Context
from fixer_bot.errors import CannotRun
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding, Verdict
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.related import all_tests
from fixer_bot.running.testing.suite import WHOLE_COMMAND, SuiteRun
from fixer_bot.settings.rulebook import finding
from fixer_bot.text import plural

_FILE_LIMIT = 60
_FINDING_LIMIT = 10
_CACHE_FORMAT = 1


def compare_tests(change: Change, context: Context, runner: Runner) -> Verdict:
    settings, files, unchosen = context.settings, [], 0
    if not settings.test_command:
        every = all_tests(change.candidate)
        files = (
            every
            if settings.tests == "all"
            else runner.related_tests(change.candidate, change.paths)[:_FILE_LIMIT]
        )
        unchosen = len(every) - len(files)
        if not files:
            return Verdict.skipped("no test reaches the change" if every else "the project has no tests")
        if runner.installation.why_no_pytest:
            return Verdict.skipped(f"no test ran: {runner.installation.why_no_pytest}")
    return _Comparison(change, context, runner, files, unchosen).verdict()


@dataclass
class _Comparison:
    change: Change
    context: Context
    runner: Runner
    files: list[str]
    unchosen: int

    def verdict(self) -> Verdict:
        old_files = [file for file in self.files if file in self.change.base]
        has_past = bool(old_files or self.context.settings.test_command)
        try:
            before = self._on_base(old_files) if has_past else SuiteRun()
        except CannotRun as error:
            return Verdict.skipped(f"no test ran: {error}")
        is_dead = (
            has_past
            and not before.having("passed")
            and not any("::" in test for test in before.having("failed"))
        )
        if is_dead and (before.timed_out or not before.outcomes or old_files == self.files):
            cause = "they exceed test-timeout" if before.timed_out else before.last_words or "none passes"
            return Verdict.skipped(f"the tests don't run on the base either: {cause}")
        try:
            return self._compared(before)
        except CannotRun as error:
            return Verdict((finding("tests/setup-fails", None, None, detail=str(error)),), "no test ran")

    def _on_base(self, files: list[str]) -> SuiteRun:
        """Kept between runs, without the tests' messages: those may hold a secret."""
        facts = (self.change.base.id, files, self.runner.conditions)
        name = hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]
        cached = self.context.workspace.cache("tests") / f"{name}.{_CACHE_FORMAT}.json"
        with suppress(OSError, ValueError, TypeError):
            return SuiteRun(**json.loads(cached.read_text()))
        run = self.runner.run_tests(self.change.base, files)
        if run.having("passed"):
            cached.write_text(
                json.dumps({"outcomes": run.outcomes, "seconds": run.seconds, "timed_out": run.timed_out})
            )
        return run

    def _compared(self, before: SuiteRun) -> Verdict:
        limits = {test: max(5.0, 20 * before.seconds.get(test, 0)) for test in before.having("passed")}
        if before.timed_out:  # what had no time on the base can't be compared
            slowest = sorted(before.having("failed"), key=lambda test: before.seconds.get(test, 0))[-1:]
            limits |= dict.fromkeys([*before.having("waiting"), *slowest], 0)
        after = self.runner.run_tests(self.change.candidate, self.files, limits)
        worse = self._worse(before, after)
        steady = self._worse_again(worse, before, limits) if worse else set()
        suspects = [test for test in worse if test in steady]
        flaky = [test for test in worse if test not in steady]
        findings = [*self._findings(suspects, before, after)][:_FINDING_LIMIT]
        if after.timed_out and not before.timed_out and not worse:
            return Verdict(detail="the tests ran out of time; raise test-timeout", ran="error")
        return Verdict(tuple(findings), self._counts(before, after, suspects, flaky))

    def _worse_again(self, tests: list[str], before: SuiteRun, limits: dict[str, float]) -> set[str]:
        """Whole files run a second time on both sides, as a test may fail only after its neighbours."""
        files = [file for file in self.files if file in map(_file_of, tests)] or self.files
        again = self.runner.run_tests(self.change.candidate, files, limits)
        if len(files) < len(self.files) and set(tests).isdisjoint(self._worse(before, again, files)):
            files, again = self.files, self.runner.run_tests(self.change.candidate, self.files, limits)
        old_files = [file for file in files if file in self.change.base]
        if old_files or not files:
            before = self.runner.run_tests(self.change.base, old_files, limits)
        return set(self._worse(before, again, files))

    def _worse(self, before: SuiteRun, after: SuiteRun, files: list[str] | None = None) -> list[str]:
        """Tests that fail and didn't; failing those, tests that passed and no longer run."""
        failing = [
            test
            for test in after.having("failed")
            if "failed" not in (before.outcomes.get(test), before.outcomes.get(test.partition("::")[0]))
            and before.outcomes.get(test) != "waiting"
        ]
        if WHOLE_COMMAND in failing and before.having("failed"):
            failing.remove(WHOLE_COMMAND)
        # A test whose own file was edited is the integrity reviewer's concern.
        lost = [
            test
            for test in before.having("passed")
            if after.outcomes.get(test, "skipped") == "skipped"
            or (after.outcomes[test] == "waiting" and not after.timed_out)
            if test != WHOLE_COMMAND
            and _file_of(test) not in self.change.paths
            and (not files or _file_of(test) in files)
        ]
        still_there = {test.partition("[")[0] for test in (*after.having("passed"), *after.having("failed"))}
        return failing or [
            test for test in lost if test in after.outcomes or test.partition("[")[0] not in still_there
        ]

    def _findings(self, tests: list[str], before: SuiteRun, after: SuiteRun) -> Iterator[Finding]:
        for test in tests:
            path = _file_of(test) if _file_of(test) in self.change.candidate else None
            is_old = test in before.outcomes or ("::" not in test and path in self.change.base)
            if after.outcomes.get(test) != "failed":
                rule = "not-run"
            else:
                rule = "broken" if is_old else "new-test-fails"
            detail = after.messages.get(test) or after.last_words
            yield finding(f"tests/{rule}", path, self._line_of(path, test), test=test, detail=detail)

    def _line_of(self, path: str | None, test: str) -> int | None:
        name = test.partition("[")[0].rpartition("::")[2]
        source = self.change.candidate.text(path) if path else ""
        found = re.search(rf"def {re.escape(name)}\(", source)
        return source.count("\n", 0, found.start()) + 1 if found else None

    def _counts(self, before: SuiteRun, after: SuiteRun, suspects: list[str], flaky: list[str]) -> str:
        ran = {*after.having("passed"), *after.having("failed")}
        ran = ran - {WHOLE_COMMAND} or ran
        counts = {
            "newly failing": len(suspects),
            f"flaky ({', '.join(flaky[:3])})": len(flaky),
            "already failed": len({*after.having("failed")} - {*suspects, *flaky}),
            "didn't run": len({*before.outcomes, *after.outcomes} - ran - {WHOLE_COMMAND}),
        }
        parts = [f"{plural(len(ran), 'test')} ran", *(f"{n} {label}" for label, n in counts.items() if n)]
        if self.unchosen:
            parts.append(f"{plural(self.unchosen, 'other test file')} not run")
        if before.timed_out:
            parts.append("cut short by test-timeout; raise it, or set test-command")
        return ", ".join(parts)


def _file_of(test: str) -> str | None:
    return None if test == WHOLE_COMMAND else test.partition("::")[0]
