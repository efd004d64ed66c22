"""One run of an example on the base, set beside what its issue shows."""

import ast
from dataclasses import dataclass
from functools import cached_property

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import expression_of, parsed
from fixer_bot.issue.model import IN_A_SENTENCE, Example, Step
from fixer_bot.reproduction.reported_errors import ReportedErrors
from fixer_bot.reproduction.shown import is_shown, loosely, resembles
from fixer_bot.running.worker.judging import displayed
from fixer_bot.running.worker.records import StepResult

_LINE_LIMIT = 50


@dataclass(frozen=True)
class Observation:
    example: Example
    results: list[StepResult]  # one for each step
    text: str  # the issue's

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.example.steps

    @cached_property
    def errors(self) -> ReportedErrors:
        return ReportedErrors(self.example, self.results, self.text)

    @cached_property
    def usable(self) -> list[int]:
        """The issue's own steps, without those that fail for reasons of their own."""
        own = (index for index, step in enumerate(self.steps) if not step.prepares)
        return [index for index in own if index not in self.errors.unreported]

    @cached_property
    def outcomes(self) -> list[int]:
        """The steps that an issue can be about: those that fail, print, or end a block with a value."""
        return [index for index in self.usable if self._has_outcome(index)]

    def _has_outcome(self, index: int) -> bool:
        step, result = self.steps[index], self.results[index]
        if isinstance(expression_of(step.source), ast.Constant):  # print("done")
            return False
        if result["error"] or step.shown is not None or result["printed"].strip():
            return True
        module = parsed(step.source)
        is_bare = module is not None and len(module.body) == 1 and isinstance(module.body[0], ast.Expr)
        if is_bare and result["value"] not in (None, "None"):
            return True
        return expression_of(step.source) is not None and ends_its_block(self.example, index)

    def did(self, index: int) -> str:
        return displayed(self.results[index])

    @cached_property
    def confirmed(self) -> list[int]:
        """The steps that do what the issue shows under them."""
        return [index for index in self._with_output if self._is_as_shown(index)]

    @cached_property
    def unconfirmed(self) -> list[int]:
        return [index for index in self._with_output if index not in self.confirmed]

    @property
    def _with_output(self) -> list[int]:
        return [index for index in self.usable if self.steps[index].shown is not None]

    def _is_as_shown(self, index: int) -> bool:
        step, shown = self.steps[index], self.steps[index].shown or ""
        is_close = bool(step.command) and resembles(shown, self.did(index))  # its paths and timings vary
        return is_close or is_shown(shown, self.results[index])

    @cached_property
    def confirmed_elsewhere(self) -> list[int]:
        """The steps whose output the issue shows in a block of its own, or in a sentence."""
        outputs = self.example.outputs
        everything = loosely("".join(output.text for output in outputs))
        found = []
        for index in self.outcomes:
            result = self.results[index]
            is_printed = result["printed"].strip() and loosely(result["printed"]) in everything
            if is_printed or any(is_shown(output.text, result) for output in outputs):
                found.append(index)
        return found

    @property
    def agreement(self) -> int:
        """How much of what the issue reports was seen."""
        failed = [index for index in self.usable if self.results[index]["error"]]
        return len({*self.confirmed, *self.confirmed_elsewhere, *failed})

    def contradicts_output(self, index: int) -> bool:
        """Whether the issue shows this step's script crashing, or printing something else."""
        block = self.steps[index].block
        after = [text for at, text in self.example.outputs if at == block + 1 and at != IN_A_SENTENCE]
        if not after:
            return False
        pieces = [after[0], *after[0].split("\n")[:_LINE_LIMIT]]
        if any(is_shown(piece, self.results[index]) for piece in pieces):
            return False
        if phrases.EXCEPTION.search(after[0]):
            return not any(self.results[other]["error"] for other in self.usable)
        return loosely(self.did(index)) not in loosely(after[0])


def ends_its_block(example: Example, index: int) -> bool:
    following = (step for step in example.steps[index + 1 :] if not step.prepares)
    return next((step.block for step in following), None) != example.steps[index].block
