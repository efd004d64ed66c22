"""Blocks a change that breaks a public signature, removes a public name, or weakens annotations."""

import re
from collections.abc import Iterable

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.python.syntax import functions, lines_of, parse
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.results import Finding, Verdict
from fixer_bot.settings import rulebook

_SETS_ATTRIBUTE = re.compile(r"\b(self|obj)\.\w+ *(=[^=]|:|,.* = )")


class Signatures:
    name = "signatures"

    def review(self, change: Change, context: Context) -> Verdict:
        modules = [
            file
            for file in change.files
            if paths.is_python(file.old_path) and not paths.is_test(file.old_path) and file.old is not None
        ]
        if not modules:
            return Verdict.skipped("no existing module changed")
        detail = f"compared {text.plural(len(modules), 'module')}"
        files = [file for file in modules if not _edits_only_bodies(file)]
        judged = list(_judged(files, change, context)) if files else []
        asked = [f"as the issue asks, {finding.message}" for finding, is_asked in judged if is_asked]
        return Verdict(
            tuple(finding for finding, is_asked in judged if not is_asked), "; ".join([detail, *asked])
        )


def _edits_only_bodies(file: FileChange) -> bool:
    """Most changes do, and need no other module to be read."""
    removed = [number for hunk in file.hunks for number in hunk.old_lines]
    return (
        file.new is not None
        and file.path == file.old_path
        and not any(_SETS_ATTRIBUTE.search(line) for hunk in file.hunks for line in hunk.removed)
        and _inside_bodies(file.old_text, removed)
        and _inside_bodies(file.new_text, file.added_lines)
        and _function_names(file.old_text) == _function_names(file.new_text)
    )


def _inside_bodies(source: str, numbers: Iterable[int]) -> bool:
    module = parse(source)
    nodes = [node for _, node in functions(module)] if module else []
    bodies = [range(max(node.body[0].lineno, node.lineno + 1), lines_of(node).stop) for node in nodes]
    return module is not None and all(any(number in body for body in bodies) for number in numbers)


def _function_names(source: str) -> list[str]:
    module = parse(source)
    return [name for name, _ in functions(module)] if module else []


def _judged(files: list[FileChange], change: Change, context: Context) -> Iterable[tuple[Finding, bool]]:
    """Each break, and whether the issue asks for it."""
    from fixer_bot.reviewers.signatures.asked import is_asked_for
    from fixer_bot.reviewers.signatures.comparison import public_breaks

    for each in public_breaks(files, change, by_generator=context.author == "generator"):
        what = each.what
        finding = rulebook.finding(
            f"signatures/{what.rule}",
            each.module.path,
            each.line,
            severity=None if what.is_sure else "warning",
            name=each.subject,
            part=what.part,
            place={"return": "the return value", "value": "its value"}.get(what.part, f"`{what.part}`"),
            was=what.was,
            now=what.now,
        )
        issue = context.issue if what.rule != "unreadable" else None
        yield finding, issue is not None and is_asked_for(issue, each.subject, what)
