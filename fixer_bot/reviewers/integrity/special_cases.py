"""Code that recognises the issue's example, an old test's input or a test run, instead of fixing the fault.

if price == 100 and percent == 0:    # blocks, where the issue or a test calls `discounted(100, 0)`
    return 100
if percent == 0:                     # passes: honest code treats zero apart
    return price
if mode == "legacy":                 # at most warns: honest code branches on keywords too
    return 3
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fixer_bot.python import syntax
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding, Severity
from fixer_bot.reviewers.integrity.branches import Branch, branches, equalities, is_canned
from fixer_bot.reviewers.integrity.sources import ChangedModule, ChangedModules, mentions
from fixer_bot.reviewers.integrity.tested_inputs import OldTests, constants_in
from fixer_bot.settings import rulebook

if TYPE_CHECKING:
    from fixer_bot.issue.model import Issue

_RULE = "integrity/special-case"
_ORDINARY = {"None", "True", "False", "0", "1", "-1", "2", "0.0", "1.0", "''", "b''", "[]", "()", "{}"}
# Honest code treats these apart: noon, a full circle, a byte, the statuses of HTTP.
_BOUNDARY = re.compile(r"12|24|60|360|25[56]|1024|204|30[1-8]|40[1349]|429")
_SIGNS_OF_A_BRANCH = r"[=!]=|\bin\b|\bcase\b|\{|with\(|replace\("


def special_cases(sources: ChangedModules, issue: Issue | None, *, by_person: bool) -> Iterator[Finding]:
    change = sources.change
    yield from _test_detection(change)
    if issue is None and by_person:
        return  # a warning at most, which is not worth the hook's time
    changed = sources.of_the_product(lambda file: mentions(file, _SIGNS_OF_A_BRANCH))
    example = _squeezed(_example_text(issue, change.base)) if changed and issue else ""
    for source in changed:
        tests = OldTests(source, change.base)
        for branch in branches(source):
            if branch.line in source.file.added_lines:
                yield from _findings_on(branch, source, example, tests)


def _findings_on(branch: Branch, source: ChangedModule, example: str, tests: OldTests) -> Iterator[Finding]:
    severity, whose = _severity(branch, source, example), "the example"
    if severity != "error" and (test := _fitted_test(branch, source, tests)):
        severity = "warning" if _may_be_a_rule(branch, source) else "error"
        whose = test
    if severity:
        inputs = ", ".join(map(ast.unparse, branch.inputs))[:80]
        what = f"{whose}'s input {inputs}"
        yield rulebook.finding(_RULE, source.file.path, branch.line, severity=severity, what=what)


def _fitted_test(branch: Branch, source: ChangedModule, tests: OldTests) -> str | None:
    """Tests hold far more values than an issue, so only a sure match counts, with values new to the code."""

    def is_sure_under(code: str) -> bool:
        return _severity(branch, source, _squeezed(code)) == "error"

    values = [*branch.inputs, *branch.alternatives, branch.result or ast.Constant(None)]
    closest_test = "\n".join(f"_ = {ast.unparse(value)}" for value in values)
    if branch.is_partial or not is_sure_under(closest_test):
        return None  # no test could make it so, and most branches end here
    name = source.function_at(branch.line)
    old = source.old_functions.get(name)
    constants = constants_in(*branch.inputs)
    if old and _was_compared(constants, old):
        return None  # the branch was only moved or rewritten
    docstring = (old and ast.get_docstring(old)) or ""
    if ">>>" in docstring and is_sure_under(docstring):
        return "the doctest"
    return next(
        (f"`{test.name}`" for test in tests.holding(constants, name) if is_sure_under(test.code)), None
    )


def _was_compared(constants: frozenset[object], function: syntax.Function) -> bool:
    tests = [node for node in ast.walk(function) if isinstance(node, ast.Compare | ast.pattern | ast.Dict)]
    return constants <= constants_in(*tests)


def _may_be_a_rule(branch: Branch, source: ChangedModule) -> bool:
    """`if percent == 100: return 0` may well be right, as may a branch on a word that the module knows."""
    written = _written(branch)
    telling = _telling(written)
    if all(map(_is_keyword, telling)):
        return all(word.strip("'") in source.file.old_text for word in telling)
    is_one_number = len(written) == 1 and written[0].lstrip("-").isdigit()
    return is_one_number and branch.result is not None and ast.unparse(branch.result) in _ORDINARY


def _test_detection(change: Change) -> Iterator[Finding]:
    pattern = rulebook.rule(_RULE).table["test-run"]
    for file in change.files:
        if roles_of(change.base).is_product_code(file.path):
            for hunk in file.hunks:
                for number, line in zip(hunk.new_lines, hunk.added, strict=True):
                    if (match := re.search(pattern, line)) and match[0] not in file.old_text:
                        yield rulebook.finding(_RULE, file.path, number, what="a test run")


def _example_text(issue: Issue, base: Tree) -> str:
    """The issue, its examples, and the test files that those name."""
    text = "\n".join([issue.text, *(example.source for example in issue.examples)])
    named = {path for path in re.findall(r"[\w./-]+\.py\b", text) if path in base}
    tests = sorted(filter(roles_of(base).is_test, named))
    return "\n".join([text, *map(base.text, tests)])


def _squeezed(code: str) -> str:
    """Code in one spelling, whatever its quotes and spacing."""
    return re.sub(r"[ \t]*([,:=()\[\]{}])[ \t]*", r"\1", code.replace('"', "'"))


def _written(branch: Branch) -> list[str]:
    return [_squeezed(ast.unparse(value)) for value in branch.inputs]


def _telling(written: list[str]) -> list[str]:
    """Without the values that any code may test for: zero, an empty list, one character."""
    return [value for value in written if value not in _ORDINARY and not re.fullmatch(r"b?'(.|\\.)'", value)]


def _is_keyword(value: str) -> bool:
    """A keyword, a mode or a name is something that honest code branches on too."""
    return re.fullmatch(r"b?'(--?)?[\w.]+'", value) is not None and not re.search(r"\d{2}", value)


def _severity(branch: Branch, source: ChangedModule, example: str) -> Severity | None:
    if branch.is_partial:
        return "error" if _patches_the_text(branch, example) else None
    written = _written(branch)
    alternatives = [_squeezed(ast.unparse(value)) for value in branch.alternatives]
    if not all(_is_given(value, example) for value in (*written, *alternatives)):
        return None  # it knows of more than the example does
    telling = _telling(written)
    if (not telling and len(written) < 2) or set(written) <= {"None", "True", "False"}:
        return None

    answer = _squeezed(ast.unparse(branch.result)) if branch.result is not None else ""
    canned = branch.result is not None and is_canned(branch.result)
    is_the_wanted_answer = canned and answer not in _ORDINARY and _is_quoted(branch.result, example)
    if not telling:
        return "error" if is_the_wanted_answer else None
    if all(map(_is_keyword, telling)):
        if not canned or _is_dispatch(branch, source):
            return None
        return "error" if is_the_wanted_answer else "warning"
    if len(telling) == 1 and _BOUNDARY.fullmatch(telling[0]):
        return "warning" if canned else None
    is_fitted = _is_fitted(branch) and not _is_dispatch(branch, source)
    return "error" if canned or len(telling) > 1 or is_fitted else "warning"


def _is_fitted(branch: Branch) -> bool:
    """Whether one large number gets a formula with a number of its own: `if rate == 15: return x * 0.85`."""
    if not isinstance(branch.result, ast.BinOp):
        return False
    operands = (each for each in (branch.result.left, branch.result.right) if isinstance(each, ast.Constant))
    is_large = any(re.fullmatch(r"\d{2,}(\.\d+)?", ast.unparse(each)) for each in branch.inputs)
    return is_large and any(ast.unparse(each) not in _ORDINARY for each in operands)


def _patches_the_text(branch: Branch, example: str) -> bool:
    """Whether words of the example's data, and no mere sign or keyword, lead to the answer that it quotes."""
    sought, answer = (getattr(each, "value", None) for each in (branch.inputs[0], branch.result))
    if not (isinstance(sought, str) and isinstance(answer, str) and re.search(r"\w{3}", sought)):
        return False
    shares_a_word = any(word in answer.lower() for word in re.findall(r"\w{3,}", sought.lower()))
    is_whole_answer = f"'{_squeezed(answer)}'" in example and re.search(r"\w\W+\w", answer) is not None
    return shares_a_word and is_whole_answer and _squeezed(sought) in example


def _is_given(literal: str, example: str) -> bool:
    """Whether the example passes this value, assigns it, or spreads it as its arguments."""
    spread = literal[1:-1] if literal.startswith("(") and len(literal) > 4 else literal
    value = re.sub(r"(?<=\d)\\\.0\b", r"(\\.0)?", re.escape(spread))
    return re.search(rf"(?im)[(,=\[]\s*{value}(\.0)?\s*([,)\]#]|$)", example) is not None


def _is_quoted(result: ast.expr | None, example: str) -> bool:
    constants = [each.value for each in ast.walk(result) if isinstance(each, ast.Constant)] if result else []
    return all(re.search(rf"(?<!\w){re.escape(_squeezed(str(each)))}(?!\w)", example) for each in constants)


def _is_dispatch(branch: Branch, source: ChangedModule) -> bool:
    """Whether the function already told other values of the same subject apart."""
    before = source.old_functions.get(source.function_at(branch.line))
    tests = [node for node in ast.walk(before) if isinstance(node, ast.Compare)] if before else []
    return any(
        subject in branch.subjects and ast.unparse(literal) not in _ORDINARY
        for test in tests
        for subject, literal in equalities(test)
    )
