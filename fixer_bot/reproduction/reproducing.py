"""Running an issue's examples on the base. One counts only if it fails there in the way reported."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from fixer_bot.errors import BadInput, CannotRun
from fixer_bot.issue.model import Check, Example, Frame, Issue
from fixer_bot.issue.phrases import HANGS
from fixer_bot.issue.reports import frames_in
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.imports import with_imports
from fixer_bot.reproduction.oracle import Oracle
from fixer_bot.reproduction.trial import described
from fixer_bot.running.worker.judging import displayed

Lines = dict[str, set[int]]
Run = Callable[..., dict[str, Any]]
_SET_UP_FAULTS = ("ModuleNotFoundError", "FixtureLookupError", "NameError", "SyntaxError", "ImportError")


@dataclass(frozen=True)
class Reproduction:
    """`executed` holds the lines that run up to the failure; `frames` its traceback, outermost first."""

    status: Literal["reproduced", "already_passes", "cannot_run", "no_example"]
    reason: str = ""
    examples: tuple[Example, ...] = ()
    executed: Lines = field(default_factory=dict)
    frames: tuple[Frame, ...] = ()

    @property
    def understood(self) -> str:
        broken = ((example, check) for example in self.examples for check in example.checks if check.broken)
        return "\n".join(described(example, check, check.was) for example, check in broken)


def reproduce(issue: Issue, base: Tree, run: Run) -> Reproduction:
    settled, reasons = [], []
    for example in issue.examples:
        try:
            settle = _settle_code if example.kind == "code" else _settle_whole
            settled.append(settle(with_imports(example, base, issue.text), issue, base, run))
        except CannotRun as error:
            reasons.append(str(error))
    if failing := [each for each in settled if any(check.broken for check in each[0].checks)]:
        return _reproduced(failing)
    if settled and not (reasons and any(example.supplied for example in issue.examples)):
        return Reproduction("already_passes", "the example already does what the issue wants")
    if reasons:
        return Reproduction("cannot_run", reasons[0])
    return Reproduction("no_example", "the issue has no example to run")


def _settle_code(
    example: Example, issue: Issue, base: Tree, run: Run
) -> tuple[Example, list[dict[str, Any]]]:
    hangs = HANGS.search(issue.text) is not None
    values = [wish.value for wish in example.wishes if wish.relation in ("gives", "prints", "differs")]
    words = sorted({word for wish in example.wishes for word in re.findall(r"\w+", wish.words)})
    observed = run(example, hangs, values=values, words=words)["steps"]
    example = Oracle(example, observed, issue.text).settled()
    reply = run(example, hangs, trace=True)
    # What failed only this second time varies from run to run, and can't be held against a patch.
    checks = [
        replace(check, broken=not held, was=displayed(reply["steps"][check.step]))
        for check, held in zip(example.checks, reply["checks"], strict=True)
        if check.broken or held
    ]
    checks = [replace(check, timed_out=check.was.startswith("Hang:")) for check in checks]
    imports = any(step.source.startswith(("import ", "from ")) for step in example.steps)
    if not (example.supplied or imports or any(map(_reaches_project, reply["steps"]))):
        raise CannotRun("the example runs none of this repository's code")
    return replace(example, checks=tuple(checks)), reply["steps"]


def _reaches_project(step: dict[str, Any]) -> bool:
    return bool(step["lines"] or (step["error"] and step["error"]["frames"]))


def _settle_whole(
    example: Example, issue: Issue, base: Tree, run: Run
) -> tuple[Example, list[dict[str, Any]]]:
    """Tests, or a command, which say for themselves what is right."""
    whole = Check(0, "completes")
    steps = run(replace(example, checks=(whole,)), HANGS.search(issue.text) is not None, trace=True)["steps"]
    failed = [step for step in steps if step["error"]]
    for step in failed:
        kind = step["error"]["type"]
        is_unreported = kind in _SET_UP_FAULTS and not (example.supplied or kind in issue.text)
        if is_unreported or (
            kind in ("exit 126", "exit 127", "ModuleNotFoundError") and kind not in issue.text
        ):
            raise CannotRun(f"`{example.target or 'the test'}` can't run here: {displayed(step)}")
    if example.kind == "pytest" and not failed and not any(step["passed"] for step in steps):
        # Going on without a test that was asked for would pass patches that it never judged.
        error = BadInput if example.supplied and example.target else CannotRun
        raise error(f"pytest ran no test for `{example.target or 'the example'}` on the base; check its id")
    checks = [replace(whole, broken=bool(failed), was=displayed(failed[0]) if failed else "")]
    if example.kind == "command" and failed:
        frames = frames_in(failed[0]["error"]["message"])
        own = ((re.sub(r".*/trees/run-\d+/", "", frame.path), frame) for frame in frames)
        failed[0]["error"]["frames"] = [[path, at.line, at.function] for path, at in own if path in base]
    # By name too, so that a failing test can't pass by being skipped.
    named = (step for step in failed if "::" in step.get("test", "") or not example.target)
    checks += [
        replace(whole, value=step["test"], broken=True, was=displayed(step)) for step in named if step["test"]
    ]
    return replace(example, checks=tuple(checks)), steps


def _reproduced(settled: list[tuple[Example, list[dict[str, Any]]]]) -> Reproduction:
    executed: Lines = {}
    frames: list[Frame] = []
    for example, steps in settled:
        broken = {check.step for check in example.checks if check.broken}
        for index, step in enumerate(steps):
            # A step that only prepares may be where the wrong value is made.
            if index <= max(broken) if example.kind == "code" else step["error"]:
                for path, numbers in step["lines"].items():
                    executed.setdefault(path, set()).update(numbers)
                is_the_bug = step["error"] and (index in broken or example.kind != "code")
                frames += [Frame(*frame) for frame in step["error"]["frames"]] if is_the_bug else []
    examples = tuple(example for example, _ in settled)
    return Reproduction(
        "reproduced", "the example fails in the way reported", examples, executed, tuple(frames)
    )
