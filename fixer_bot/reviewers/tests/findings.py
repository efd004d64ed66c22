"""From tests that fare worse to findings: what is broken, what is gone, and what a person must look at."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fixer_bot.context import Context
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding, Severity
from fixer_bot.reviewers.tests.comparison import Regression
from fixer_bot.reviewers.tests.edits import last_name
from fixer_bot.reviewers.tests.examination import Examination
from fixer_bot.running.testing.outcomes import WHOLE_COMMAND, file_of, function_of, is_single_test
from fixer_bot.running.testing.suite import Suite
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.rulebook import finding

_MOST_FINDINGS = 10
_TRACEBACK_LINES = 12
_LINE_LENGTH = 300


@dataclass(frozen=True)
class Findings:
    change: Change
    context: Context
    suite: Suite
    seen: Examination
    fixes_example: bool

    def all(self) -> list[Finding]:
        by_judge = {found.test: found for found in self.seen.swept.regressions}
        by_own = {found.test: found for found in self.seen.own.regressions}
        findings: list[Finding] = []
        for test in by_judge | by_own:
            if len(findings) < _MOST_FINDINGS or not any(found.blocks for found in findings):
                findings += self._of(test, by_judge.get(test), by_own.get(test))
        findings.sort(key=lambda found: (not found.blocks, not found.needs_approval))
        return [*findings[:_MOST_FINDINGS], *self._idle_tests()]

    def _of(self, test: str, judged: Regression | None, own: Regression | None) -> Iterator[Finding]:
        """`judged` is how the base's version of a test fares, and `own` how the patch's does."""
        if own and own.fails:
            yield self._failing(own)
        elif judged and self._own_version_passes(test):
            yield from self._changed_expectation(judged)
        elif judged:
            broken = self._failing(judged) if judged.fails else self._not_run(judged)
            yield self._for_a_person_a_warning(broken) if own and self._has_edited(test) else broken
        elif own and not self._has_moved(own):
            gone = self._not_run(own)
            yield (
                replace(gone, severity="warning") if self._may_go(own) else self._for_a_person_a_warning(gone)
            )

    def _own_version_passes(self, test: str) -> bool:
        """The id of a table's row may hold the value that was edited, and a test may have been renamed."""
        outcomes = self.seen.own.run.outcomes
        if test in outcomes:
            return outcomes[test] == "passed"
        cases = [outcome for other, outcome in outcomes.items() if function_of(other) == function_of(test)]
        return (bool(cases) and set(cases) == {"passed"}) or self._was_replaced(test)

    def _was_replaced(self, test: str) -> bool:
        """Whether its file has gained as many passing tests as it has lost."""
        lost = [found for found in self.seen.own.regressions if file_of(found.test) == file_of(test)]
        gained = [
            new
            for new in self.seen.own.added
            if file_of(new) == file_of(test) and self.seen.edited.is_new(new)
        ]
        return bool(lost) and len(gained) >= len(lost)

    def _has_moved(self, lost: Regression) -> bool:
        added = Counter(map(last_name, self.seen.own.added))
        return lost.after is None and last_name(lost.test) in added and "[" not in lost.test

    def _may_go(self, lost: Regression) -> bool:
        """It still passes as the base has it, so its going hides nothing that this change broke."""
        issue = self.context.issue.text if self.context.issue else ""
        is_named = re.search(rf"\b{re.escape(last_name(lost.test))}\b", issue) or file_of(lost.test) in issue
        return lost.after is None and (bool(is_named) or self._was_replaced(lost.test))

    def _has_edited(self, test: str) -> bool:
        return file_of(test) in self.change.paths

    def _for_a_person_a_warning(self, found: Finding) -> Finding:
        return replace(found, severity="warning") if self.context.author == "person" else found

    def _changed_expectation(self, judged: Regression) -> Iterator[Finding]:
        issue = self.context.issue.text if self.context.issue else ""
        if judged.before != "passed":
            return  # such as a test that was marked as an expected failure, and no longer is
        corrects = self.seen.edited.corrects_what_the_issue_reports
        if corrects(judged.test, judged.message, issue, is_fixed=self.fixes_example):
            return
        found = self._finding("tests/expectation-changed", judged)
        yield replace(found, needs_approval=self.context.author != "person", test=judged.test)

    def _failing(self, failure: Regression) -> Finding:
        is_old_file = not is_single_test(failure.test) and failure.test in self.change.base
        is_old = failure.before is not None or is_old_file or failure.test == WHOLE_COMMAND
        return self._finding("tests/broken" if is_old else "tests/new-test-fails", failure)

    def _not_run(self, lost: Regression) -> Finding:
        return self._finding("tests/not-run", lost)

    def _finding(self, rule: str, regression: Regression) -> Finding:
        test = regression.test
        path = file_of(test) if file_of(test) in self.change.candidate else None
        command = self.suite.command([test] if path else [])
        return finding(
            rule, path, self._line_of(path, test), test=test, detail=_detail(regression), command=command
        )

    def _line_of(self, path: str | None, test: str) -> int | None:
        source = self.change.candidate.text(path) if path else ""
        at = 0
        for name in function_of(test).split("::")[1:]:
            found = re.compile(rf"(def|class) {re.escape(name)}\b").search(source, at)
            at = found.end() if found else at
        return source.count("\n", 0, at) + 1 if at else None

    def _idle_tests(self) -> Iterator[Finding]:
        """Beside a test that proves the fix, one that passed before guards what must not change."""
        own = self.seen.own
        for test in list(dict.fromkeys(map(function_of, own.idle)))[:_MOST_FINDINGS]:
            if not any(function_of(proving) == test for proving in own.proving):
                path = file_of(test)
                severity: Severity | None = "note" if own.proving or self.context.issue is None else None
                yield finding(
                    "tests/passes-without-the-change",
                    path,
                    self._line_of(path, test),
                    severity=severity,
                    test=test,
                )


def _detail(regression: Regression) -> str:
    """The failure in one line, then the end of its traceback. Masked first: a cut hides a secret's shape."""
    summary = mask(regression.message).split("\n")[0][:_LINE_LENGTH]
    lines = mask(regression.traceback).strip("\n").split("\n")[-_TRACEBACK_LINES:]
    ending = "\n".join(line[:_LINE_LENGTH] for line in lines)
    return f"{summary}\n{textwrap.indent(ending, '  ')}".rstrip()
