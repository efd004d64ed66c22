"""The example's own statements, varied. These are inputs as a user would give them, from the outside."""

import ast
import re
from collections.abc import Sequence

from fixer_bot.behaviour.variations import variations
from fixer_bot.issue.model import Example, Step
from fixer_bot.python.syntax import Function, parse
from fixer_bot.running.worker.behaviour.records import ExampleStep, Nature, Script

_MOST_VARIATIONS = 40
_MOST_STEPS_VARIED = 4  # the last ones; each costs a few forks
_EMPTY = re.compile(r"""''|""|\[\]|\{\}|(?<![\w.'"])0(?![\w.'"])""")
_DECLARATIONS = ast.Import | ast.ImportFrom | ast.ClassDef | Function


def steps_with_scripts(example: Example) -> list[ExampleStep]:
    """A script goes from the step that is varied to the next that the issue complains of, or asks about."""
    is_own = [_is_the_reporters(step) for step in example.steps]
    sources = [step.source if own else "pass" for step, own in zip(example.steps, is_own, strict=True)]
    as_written, _, *others = variations(sources, (), {}, _MOST_VARIATIONS)
    broken = sorted({check.step for check in example.checks if check.broken})
    asked = broken or _questions(as_written.steps)
    varied = {variation.changed for variation in others if variation.changed is not None}
    starts = sorted(index for index in {*varied, *asked} if index <= max(asked, default=-1) and is_own[index])
    steps = [ExampleStep(source=step.source, scripts=[]) for step in example.steps]
    for start in starts[-_MOST_STEPS_VARIED:]:
        end = next(index for index in asked if index >= start) + 1
        for variation in (as_written, *(other for other in others if other.changed == start)):
            between = [source for source in variation.steps[start:end] if source != "pass"]
            nature = _nature(variation.steps[start], as_written.steps[start])
            steps[start]["scripts"].append(Script(sources=between, nature=nature))
    return steps


def _nature(varied: str, original: str) -> Nature:
    if varied.count("None") < original.count("None"):
        return "odd"
    return "empty" if len(_EMPTY.findall(varied)) > len(_EMPTY.findall(original)) else "ordinary"


def _is_the_reporters(step: Step) -> bool:
    """And something that can be run again: a class that is defined twice may register twice."""
    module = parse(step.source)
    if step.prepares or step.command or not (module and module.body):
        return False
    return not any(isinstance(node, _DECLARATIONS) for node in module.body)


def _questions(sources: Sequence[str]) -> list[int]:
    modules = map(parse, sources)
    return [index for index, module in enumerate(modules) if module and isinstance(module.body[-1], ast.Expr)]
