"""Running an issue's examples on the base. One counts only if it fails there in the way reported.

prepare     add the files, the Django site and the names that the reporter had       preparing/
observe     run it, and see what each step does                                      observation
settle      choose the checks that fit both the issue and that run                   settling
confirm     run it again with them; what differs from run to run is not held against a patch
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from fixer_bot.errors import CannotRun
from fixer_bot.issue import phrases
from fixer_bot.issue.model import Check, Example, Frame, Issue, Step
from fixer_bot.issue.reports import frames_in
from fixer_bot.python.modules import own_packages
from fixer_bot.reproduction.evaluating import HANG_SECONDS, RETRACE_SECONDS, STEP_SECONDS, Evaluator
from fixer_bot.reproduction.observation import Observation, ends_its_block
from fixer_bot.reproduction.passing import require_proof_of_passing, require_tests_to_prove_it
from fixer_bot.reproduction.preparing import django
from fixer_bot.reproduction.preparing.commands import runs_the_project, with_commands
from fixer_bot.reproduction.preparing.displays import other_displays
from fixer_bot.reproduction.preparing.names import imports_the_project, with_names, without_comparisons
from fixer_bot.reproduction.reported_errors import SLIPS
from fixer_bot.reproduction.settling import Settlement
from fixer_bot.reproduction.siblings import checks_for_sibling, sibling_examples
from fixer_bot.reproduction.trial import described
from fixer_bot.reproduction.wishes import wishes_of
from fixer_bot.running.worker.judging import displayed
from fixer_bot.running.worker.records import HANG, Questions, StepResult

Lines = dict[str, set[int]]
_SET_UP_FAULTS = (*SLIPS, "FixtureLookupError")
_NOT_FOUND = ("exit 126", "exit 127", "ModuleNotFoundError")


@dataclass(frozen=True)
class Reproduction:
    """`executed` holds the lines that run up to the failure; `frames` its traceback, outermost first."""

    status: Literal["reproduced", "already_passes", "cannot_run", "no_example"]
    reason: str = ""
    examples: tuple[Example, ...] = ()
    executed: Lines = field(default_factory=dict)
    frames: tuple[Frame, ...] = ()
    tried: tuple[Example, ...] = ()  # with "cannot_run": the prepared code, which may still make calls

    @property
    def understood(self) -> str:
        broken = ((example, check) for example in self.examples for check in example.checks if check.broken)
        return "\n".join(described(example, check, check.was) for example, check in broken)


class _Settled(NamedTuple):
    example: Example
    results: list[StepResult]

    @property
    def fails(self) -> bool:
        return any(check.broken for check in self.example.checks)


class Reproducer:
    def __init__(self, evaluator: Evaluator, issue: Issue) -> None:
        self._evaluator, self._base = evaluator, evaluator.tree
        self._issue, self._text = issue, issue.text
        self._seconds = HANG_SECONDS if phrases.HANGS.search(issue.text) else STEP_SECONDS
        self._tried: list[Example] = []

    def reproduction(self) -> Reproduction:
        settled: list[_Settled] = []
        reasons: list[str] = []
        for example in self._chosen():
            try:
                settled += self._settle(example)
            except CannotRun as error:
                reasons.append(str(error))
        if failing := [it for it in settled if it.fails]:
            return _reproduced(failing)
        if reasons:
            return Reproduction("cannot_run", reasons[0], tried=tuple(self._tried))
        if settled:
            return Reproduction("already_passes", "the example already does what the issue wants")
        return Reproduction("no_example", "the issue has no example to run")

    def _chosen(self) -> list[Example]:
        """A terminal session that runs the project stands in for the code that the issue pastes."""
        given = [it for it in self._issue.examples if it.supplied or it.target]
        pasted = [it for it in self._issue.examples if it not in given]
        sessions = [it for it in pasted if any(step.command for step in it.steps)]
        for session in sessions:
            if runs_the_project(prepared := with_commands(session, self._base)):
                return [*given, prepared]
        return [*given, *(with_commands(it, self._base) for it in pasted if it not in sessions)]

    def _prepared(self, example: Example) -> Example:
        if example.target:
            return example
        if example.kind == "code" and django.needs_django(example, self._base):
            example = django.with_site(example, self._base, self._text)
            return with_names(example, self._base, self._text, self._probe, django.USUAL_MODULES)
        return with_names(without_comparisons(example, self._base), self._base, self._text, self._probe)

    def _probe(self, sources: Sequence[str]) -> list[bool]:
        reply = self._evaluator.run(Example("code", tuple(map(Step, sources))))
        return [result["error"] is None for result in reply["steps"]]

    def _settle(self, example: Example) -> list[_Settled]:
        """The example, and those of its siblings."""
        example = self._prepared(example)
        if example.kind != "code":
            return [self._settle_whole(example)]
        settled = self._settle_code(example)
        return [settled, *self._siblings(settled.example)]

    def _settle_code(self, example: Example) -> _Settled:
        seen = self._observe(example)
        self._tried.append(example)
        if seen.unconfirmed or not seen.agreement:
            others = map(self._observe, other_displays(example, self._base, self._text))
            seen = max([seen, *others], key=lambda observation: observation.agreement)
        wishes = wishes_of(seen)
        settled = _Settled(Settlement(seen, wishes).example(), seen.results)
        if settled.fails:
            settled = self._confirmed(settled)
        if not settled.fails:
            require_proof_of_passing(seen, wishes)
        if not (example.supplied or self._reaches_the_project(settled)):
            raise CannotRun("the example runs none of this repository's code")
        return settled

    def _observe(self, example: Example) -> Observation:
        wished = [it for it in example.expectations if it.strength != "possible"]
        variables = tuple(f"{it.subject} =" for it in wished)
        looked_at = {it.step for it in wished if it.step is not None}
        for index, step in enumerate(example.steps):
            if step.in_prose or ends_its_block(example, index) or step.source.startswith(variables):
                looked_at.add(index)
        questions = Questions(
            values=[it.value for it in wished if it.relation in ("gives", "prints", "differs")],
            words=sorted({word for it in wished for word in re.findall(r"\w+", it.words)}),
            look_at=sorted(looked_at),
        )
        reply = self._evaluator.run(example, self._seconds, ask=questions)
        return Observation(example, reply["steps"], self._text)

    def _confirmed(self, settled: _Settled) -> _Settled:
        example = settled.example
        hung = {check.step for check in example.checks if _timed_out(settled.results[check.step])}
        seconds = RETRACE_SECONDS if hung else self._seconds
        reply = self._evaluator.run(example, seconds, trace=True)
        if not hung and any(map(_timed_out, reply["steps"])):  # a slow step, which tracing made too slow
            reply = self._evaluator.run(example, seconds)
        checks = []
        for check, held in zip(example.checks, reply["checks"], strict=True):
            was = displayed(reply["steps"][check.step])
            # A stated wish may turn out to hold. Anything else that now comes out otherwise is unsteady.
            is_stated = check.broken and check.firm and not check.weak
            if is_stated or held != check.broken:
                checks.append(replace(check, broken=not held, was=was, timed_out=check.step in hung))
        return _Settled(replace(example, checks=tuple(checks)), reply["steps"])

    def _reaches_the_project(self, settled: _Settled) -> bool:
        """Lines are not traced in an import or in another process, so those count as they are."""
        for step, result in zip(settled.example.steps, settled.results, strict=True):
            has_frames = result["error"] and result["error"]["frames"]
            is_traced = result["lines"] and not step.prepares
            if has_frames or is_traced or step.command or imports_the_project(step.source, self._base):
                return True
        return False

    def _siblings(self, example: Example) -> Iterator[_Settled]:
        for sibling, bug in sibling_examples(example, self._base, self._text):
            with suppress(CannotRun):
                results = self._observe(sibling).results
                if checks := checks_for_sibling(bug, results):
                    yield self._confirmed(_Settled(replace(sibling, checks=checks), results))

    def _settle_whole(self, example: Example) -> _Settled:
        """Tests, or a command, which say for themselves what is right."""
        whole = Check(0, "completes")
        name = example.target or "the test"
        trial = replace(example, checks=(whole,))
        results = self._evaluator.run(trial, self._seconds, trace=True)["steps"]
        failed = [result for result in results if result["error"]]
        for result in failed:
            self._require_started(example, result)
        if not failed:
            require_tests_to_prove_it(example, results, self._text)
            return _Settled(trial, results)
        if not (example.supplied or example.target) and "pytest" in own_packages(self._base):
            raise CannotRun(f"`{name}` may be meant to fail, as an input for pytest; show the command to run")
        checks = [
            replace(whole, broken=True, was=displayed(failed[0]), timed_out=any(map(_timed_out, failed)))
        ]
        for result in failed:  # by name too, so that a failing test can't pass by being skipped
            if result["test"] and ("::" in result["test"] or not example.target):
                was = displayed(result)
                checks.append(
                    replace(whole, value=result["test"], broken=True, was=was, timed_out=_timed_out(result))
                )
        if example.kind == "command" and (error := failed[0]["error"]):
            error["frames"] = self._own_frames(error["message"])
        return _Settled(replace(example, checks=tuple(checks)), results)

    def _require_started(self, example: Example, result: StepResult) -> None:
        kind = result["error"]["type"] if result["error"] else ""
        is_the_set_up = kind in _NOT_FOUND or (kind in _SET_UP_FAULTS and not example.supplied)
        if is_the_set_up and kind not in self._text:
            raise CannotRun(f"`{example.target or 'the test'}` can't run here: {displayed(result)}")

    def _own_frames(self, output: str) -> list[tuple[str, int, str]]:
        frames = ((re.sub(r".*/trees/run-\d+/", "", frame.path), frame) for frame in frames_in(output))
        return [(path, frame.line, frame.function) for path, frame in frames if path in self._base]


def _timed_out(result: StepResult) -> bool:
    return result["error"] is not None and result["error"]["type"] == HANG


def _reproduced(failing: list[_Settled]) -> Reproduction:
    executed: Lines = {}
    frames: list[Frame] = []
    for example, results in failing:
        if example.kind == "code":
            broken = sorted({check.step for check in example.checks if check.broken})
            bugs = [results[index] for index in broken]
            leading_up = results[: broken[-1] + 1]  # a step that only prepares may make the wrong value
        else:
            bugs = leading_up = [result for result in results if result["error"]]
        for result in leading_up:
            for path, numbers in result["lines"].items():
                executed.setdefault(path, set()).update(numbers)
        frames += [Frame(*frame) for result in bugs if result["error"] for frame in result["error"]["frames"]]
    examples = tuple(settled.example for settled in failing)
    return Reproduction(
        "reproduced", "the example fails in the way reported", examples, executed, tuple(frames)
    )
