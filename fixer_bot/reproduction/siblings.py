"""Trying an example on the other functions that its issue says have the same fault.

    >>> dearest([])
    ValueError: max() arg is an empty sequence
    It should return `None`. The same goes for `cheapest`.

`cheapest([])` is run on the base. If it raises the same error, or gives the same wrong value, a fix has to
mend that too. It need not give the same result: `total([])` should stop raising as well, and give 0.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import callees, is_import, parsed
from fixer_bot.issue.model import Check, Example, Step
from fixer_bot.issue.sentences import sentences_of
from fixer_bot.python.missing_imports import homes
from fixer_bot.python.modules import module_name
from fixer_bot.repo.tree import Tree
from fixer_bot.running.worker.judging import displayed, exception_of
from fixer_bot.running.worker.records import StepResult

_NAME = re.compile(r"`(?:[\w.]*\.)?([A-Za-z_]\w*)(?:\(\))?`|\b([A-Za-z_]\w*)\(\)|\b([a-z]\w*_\w+)\b")
_IS_SOUND = re.compile(r"(?i)\b(fine|works?|correct\w*|right|ok|unaffected|same (?:\w+ ){0,2}as|already)\b")
_SIBLING_LIMIT = 3


def sibling_examples(example: Example, tree: Tree, text: str) -> Iterator[tuple[Example, Check]]:
    """The example up to its bug, with a sibling in place of the function; and the check of that bug."""
    bug = next((check for check in example.checks if check.broken and check.firm), None)
    if bug is None or example.steps[bug.step].command:
        return
    steps = example.steps[: bug.step + 1]
    called = [name for step in reversed(steps) if not step.prepares for name in callees(step.source)]
    for sibling in [name for name in _names_said_to_be_alike(text) if name not in called][:_SIBLING_LIMIT]:
        for path in tree.grep([f"def {sibling}"], "*.py"):
            function = next((name for name in called if f"def {name}(" in tree.text(path)), None)
            if function:
                yield Example("code", _with_sibling(steps, function, sibling, path, tree)), bug
                break


def _names_said_to_be_alike(text: str) -> list[str]:
    names = []
    for sentence in sentences_of(re.sub(r"(?s)```.*?```", "\n\n", text)):
        is_denied = phrases.NEGATES.search(sentence) or _IS_SOUND.search(sentence)
        if phrases.ALSO.search(sentence) and not is_denied:
            names += ["".join(groups) for groups in _NAME.findall(sentence)]
    return list(dict.fromkeys(names))


def _with_sibling(
    steps: tuple[Step, ...], function: str, sibling: str, path: str, tree: Tree
) -> tuple[Step, ...]:
    """Only the last step that calls the function changes, as the earlier ones may be the set-up."""
    last = max(
        n for n, step in enumerate(steps) if function in callees(step.source) and not is_import(step.source)
    )
    module = ast.parse(ast.unparse(parsed(steps[last].source) or ast.Module([], [])))
    for node in ast.walk(module):
        match node:
            case ast.Call(ast.Name() as name) if name.id == function:
                name.id = sibling
            case ast.Call(ast.Attribute() as method) if method.attr == function:
                method.attr = sibling
    supplied = f"from {module_name(path, tree)} import {sibling}" if path in homes(sibling, tree) else "pass"
    changed = replace(steps[last], source=ast.unparse(module))
    return (*steps[:last], Step(supplied, prepares=True), changed, *steps[last + 1 :])


def checks_for_sibling(bug: Check, results: list[StepResult]) -> tuple[Check, ...]:
    """Empty unless the sibling, whose result is the last, has the same fault."""
    index, result = len(results) - 1, results[-1]
    error = exception_of(result)
    is_same_error = error is not None and bug.was.partition(":")[0] == error["type"] and bool(error["frames"])
    if any(earlier["error"] for earlier in results[:-1]):
        return ()
    if bug.relation == "raises":
        return (Check(index, "raises", bug.value, broken=True),) if is_same_error or not error else ()
    if is_same_error:
        return (Check(index, "completes", broken=True, weak=True),)
    if error:
        return ()
    # Another value may be as wrong, or may be right for this function.
    return (
        Check(index, "differs", displayed(result), broken=True, weak=True, firm=displayed(result) == bug.was),
    )
