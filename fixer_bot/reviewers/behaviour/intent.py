"""What the change is meant to alter, as far as runs show it.

The issue's case is every real call that the example, or a test that fails on the base, makes and whose
result the change alters. Another difference is near that case if it comes about in the same way.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from fixer_bot.behaviour.plan import Edits
from fixer_bot.behaviour.replays import Call, Comparison, Pair
from fixer_bot.issue.model import Issue
from fixer_bot.running.testing.outcomes import SuiteRun
from fixer_bot.running.worker.behaviour.records import EXAMPLE

_MALFORMED = ("JSONDecodeError", "InvalidOperation", "UnicodeDecodeError")


@dataclass(frozen=True)
class Intent:
    issue: Issue | None
    edits: Edits
    seen: Comparison
    run: SuiteRun
    named_tests: Collection[str]  # by the issue
    own_tests: Collection[str]  # the patch's, which fail on the base

    def is_about(self, call: Call) -> bool:
        return call.origin == EXAMPLE or call.origin in self.named_tests or call.origin in self.own_tests

    @cached_property
    def case(self) -> list[Pair]:
        real = (call.real for call in self.seen.calls if self.is_about(call))
        return [pair for pair in real if pair and pair.differs]

    @cached_property
    def is_an_exception(self) -> bool:
        """Whether the fault is an exception alone, so that what worked has no reason to change."""
        return bool(self.case) and all(pair.before.error for pair in self.case)

    @cached_property
    def old_lines(self) -> set[str]:
        """The removed lines that the case went through."""
        return {line for pair in self.case for line in pair.before.lines}

    @cached_property
    def tested_lines(self) -> set[str]:
        """The added lines that a test could miss. One that passes on the base too misses none of them.

        With no case, nothing shows any line to be needed, and all that a test executes count.
        """
        tests = [*self.named_tests, *self.own_tests] if self.case else self.run.having("passed")
        hits = self.run.shared_hits.union(*(self.run.hits.get(test, ()) for test in tests))
        lines = {f"{hit.path}:{hit.line}" for hit in hits if hit.kind == "executed"}
        real = (call.real for call in self.seen.calls if self.is_about(call))
        return lines | {line for pair in real if pair for line in pair.after.lines}

    def trusts_the_old_result(self, pair: Pair) -> bool:
        """Whether the old code was right on this input, and not merely without an exception.

        Where `items[i - 1]` becomes `items[i]`, or `a * b` becomes `a / b`, every old result was wrong, and
        the right fix raises for some inputs. So something must show that the old code was right in part.
        """
        if self._starts_to_parse(pair):
            return False
        is_probed = any(other.after.lines for other in self.seen.pairs)  # a changed constant is not
        agreeing = [other for other in self.seen.pairs if not (other.differs or other.before.error)]
        agreeing = [other for other in agreeing if other.after.lines or not is_probed]
        if self.is_an_exception or any(not other.varied for other in agreeing):
            return True
        # Variations also agree by chance, as 6 * 1 and 6 / 1 do, so they vouch only for the plainest case.
        return bool(agreeing) and pair.nature == "empty" and pair.after.error != "ZeroDivisionError"

    def _starts_to_parse(self, pair: Pair) -> bool:
        """As `int("1x")` does: text is refused as malformed, which the old code never looked into."""
        after = pair.after
        if after.error not in _MALFORMED and not (after.error == "ValueError" and "'" in after.text):
            return False
        is_in_the_function = after.place in after.lines
        if is_in_the_function and not self.edits.calls_more(pair.call.path, pair.call.function):
            return False
        knew_the_format = any(other.before.error == after.error for other in self.seen.pairs)
        real = pair.call.real
        had_a_branch = real is not None and not set(pair.before.lines) <= set(real.before.lines)
        return not (knew_the_format or had_a_branch)

    def asks_for(self, error: str) -> bool:
        """Whether the issue wants this exception, by its example or by naming it."""
        if any(pair.after.error == error for pair in self.case if pair.call.origin not in self.own_tests):
            return True
        is_the_fault = any(pair.before.error == error for pair in self.case)
        text = self.issue.text if self.issue else ""
        return not is_the_fault and re.search(rf"\b{re.escape(error)}\b", text) is not None

    def own_tests_expect(self, error: str) -> bool:
        return any(pair.after.error == error for pair in self.case)
