"""Code that recognises the issue's example, or a test run, instead of fixing the fault."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fixer_bot.python import syntax
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding
from fixer_bot.reviewers.integrity.branches import Branch, branches, equalities, is_canned
from fixer_bot.reviewers.integrity.sources import Source, mentions, product_sources
from fixer_bot.settings import rulebook

if TYPE_CHECKING:
    from fixer_bot.issue.model import Issue

_RULE = "integrity/special-case"
_ORDINARY = {"None", "True", "False", "0", "1", "-1", "2", "0.0", "1.0", "''", "b''", "[]", "()", "{}"}
# Honest code treats these apart: noon, a full circle, a byte, the statuses of HTTP.
_BOUNDARY = re.compile(r"12|24|60|360|25[56]|1024|204|30[1-8]|40[1349]|429")
_TESTS = r"[=!]=|\bin\b|\bcase\b|\{|with\(|replace\("


def special_cases(change: Change, issue: Issue | None) -> Iterator[Finding]:
    yield from _test_detection(change)
    if issue is None:
        return
    changed = product_sources(change, lambda file: mentions(file, _TESTS))
    example = _squeezed(_example_text(issue, change)) if changed else ""
    for source in changed:
        for branch in branches(source):
            if branch.line in source.file.added_lines and (severity := _judge(branch, source, example)):
                inputs = ", ".join(ast.unparse(each) for each in branch.inputs)[:80]
                yield rulebook.finding(
                    _RULE,
                    source.file.path,
                    branch.line,
                    severity="warning" if severity == "doubtful" else None,
                    what=f"the example's input {inputs}",
                )


def _test_detection(change: Change) -> Iterator[Finding]:
    pattern = rulebook.rule(_RULE).table["test-run"]
    for file in change.files:
        if paths.is_python(file.path) and not paths.is_test(file.path):
            for hunk in file.hunks:
                for number, line in zip(hunk.new_lines, hunk.added, strict=True):
                    if (match := re.search(pattern, line)) and match[0] not in file.old_text:
                        yield rulebook.finding(_RULE, file.path, number, what="a test run")


def _example_text(issue: Issue, change: Change) -> str:
    """The issue, its examples, and the test files that those name."""
    text = "\n".join([issue.text, *(example.source for example in issue.examples)])
    named = {
        path for path in re.findall(r"[\w./-]+\.py\b", text) if paths.is_test(path) and path in change.base
    }
    return "\n".join([text, *map(change.base.text, sorted(named))])


def _squeezed(code: str) -> str:
    """Code in one spelling, whatever its quotes and spacing."""
    return re.sub(r"[ \t]*([,:=()\[\]{}])[ \t]*", r"\1", code.replace('"', "'"))


def _judge(branch: Branch, source: Source, example: str) -> str | None:
    written = [_squeezed(ast.unparse(each)) for each in branch.inputs]
    if branch.is_partial:
        return "sure" if _patches_the_text(branch, example) else None
    if not written or not all(_is_given(each, example) for each in written):
        return None
    if not all(_is_given(_squeezed(ast.unparse(each)), example) for each in branch.alternatives):
        return None  # it knows of more than the issue does
    telling = [each for each in written if each not in _ORDINARY and not re.fullmatch(r"b?'(.|\\.)'", each)]
    if (not telling and len(written) < 2) or all(each in ("None", "True", "False") for each in written):
        return None
    # A keyword, a mode or a name is something that honest code branches on too.
    keywords = all(
        re.fullmatch(r"b?'(--?)?[\w.]+'", each) and not re.search(r"\d{2}", each) for each in telling
    )
    answer = _squeezed(ast.unparse(branch.result)) if branch.result is not None else ""
    canned = branch.result is not None and is_canned(branch.result)
    expected = canned and answer not in _ORDINARY and _is_quoted(branch.result, example)
    if not telling:
        return "sure" if expected else None
    if not keywords:
        if len(telling) == 1 and _BOUNDARY.fullmatch(telling[0]):
            return "doubtful" if canned else None
        is_fitted = _is_fitted(branch) and not _is_dispatch(branch, source)
        return "sure" if canned or len(telling) > 1 or is_fitted else "doubtful"
    if _is_dispatch(branch, source):
        return None
    return "sure" if expected else "doubtful" if canned else None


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


def _is_dispatch(branch: Branch, source: Source) -> bool:
    """Whether the function already told other values of the same subject apart."""
    around = [name for name, node in syntax.functions(source.new) if branch.line in syntax.lines_of(node)]
    before = dict(syntax.functions(source.old)).get(around[-1]) if around else None
    tests = [node for node in ast.walk(before) if isinstance(node, ast.Compare)] if before else []
    return any(
        subject in branch.subjects and ast.unparse(literal) not in _ORDINARY
        for test in tests
        for subject, literal in equalities(test)
    )
