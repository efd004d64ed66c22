"""The examples that a model's fix must pass: the issue's, and a script of the model's own."""

from collections.abc import Sequence
from dataclasses import replace

from fixer_bot.context import Context
from fixer_bot.generators.model.tools.desk import Desk, Misuse
from fixer_bot.issue.example.finding import example_from_script
from fixer_bot.issue.model import Example
from fixer_bot.models.prompts import quoted, render
from fixer_bot.reproduction.examples import reproduce, run_examples
from fixer_bot.reproduction.reproducing import Reproduction
from fixer_bot.reproduction.trial import Trial

_OUTPUT = 2000  # characters


class Examples:
    def __init__(self, context: Context) -> None:
        runner, issue = context.runner, context.issue
        reproduction = reproduce(runner, issue) if runner and issue else None
        is_reproduced = reproduction is not None and reproduction.status == "reproduced"
        self._reported: Sequence[Example] = reproduction.examples if reproduction and is_reproduced else ()
        self._own: Sequence[Example] = ()
        self.for_review: Example | None = None  # the model's, where the issue has none

    @property
    def has_reported(self) -> bool:
        """Whether the issue's own example fails on the base, so that it can prove a fix."""
        return bool(self._reported)

    def introduction(self, desk: Desk, limit: int) -> list[str]:
        if not self._reported:
            return []
        sources = quoted("\n\n".join(example.source for example in self._reported), limit)
        return [render("example-fails", example=sources, result=self.run(desk))]

    def run(self, desk: Desk, code: str = "") -> str:
        """The tool: keep `code` as the model's example, or with none run the examples."""
        if code:
            return self._keep(desk.context, code)
        examples = (*self._reported, *self._own)
        if not examples:
            return "There is no example to run."
        trial = _trial(desk, examples)
        if not trial.passed:
            return f"It fails now:\n{quoted(trial.detail, _OUTPUT)}"
        if trial.proves:
            return "It passes now."
        doubts = "; ".join(trial.doubts) or trial.detail
        return f"What it should give is not certain:\n{quoted(doubts, _OUTPUT)}"

    def require_own_to_pass(self, desk: Desk) -> None:
        """The review runs only the issue's example where there is one, so the model's is checked here."""
        if self._own and not self.for_review and not (trial := _trial(desk, self._own)).passed:
            raise Misuse(f"Not submitted: your own example fails.\n{quoted(trial.detail, _OUTPUT)}")

    def _keep(self, context: Context, script: str) -> str:
        runner, issue = context.runner, context.issue
        assert runner and issue
        example = example_from_script(script)
        reproduction = reproduce(runner, replace(issue, examples=(example,)))
        reason = quoted(reproduction.understood or reproduction.reason, _OUTPUT)
        if not _shows_a_bug(reproduction, issue.text):
            return f"The example was not kept, as it doesn't show the bug:\n{reason}"
        self._own = reproduction.examples
        if not self._reported and not issue.findings:
            self.for_review = example
        return f"The example is kept: your fix must make it pass.\n{reason}"


def _trial(desk: Desk, examples: Sequence[Example]) -> Trial:
    assert desk.context.runner
    return run_examples(desk.context.runner, desk.tree, examples)


def _shows_a_bug(reproduction: Reproduction, issue: str) -> bool:
    """A script that fails by a slip of its own would fail after any fix, and reject them all."""
    failures = [check.was for example in reproduction.examples for check in example.checks if check.broken]
    kinds = {failure.partition(":")[0] for failure in failures}
    is_meant = all(kind in ("AssertionError", "Hang") or kind in issue for kind in kinds)
    return bool(failures) and (is_meant or bool(reproduction.frames))
