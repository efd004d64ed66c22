"""The patches that are offered for an issue: the maintainers', a sabotaged one, and agents'."""

import ast
import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from unidiff import PatchSet

from benchmarks.real_issues.data import RealIssue, apply, checkout, files_of
from fixer_bot.python import syntax
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import open_repository

KINDS = ("fix", "tested", "raises", "right", "wrong")


@dataclass(frozen=True)
class Offer:
    kind: str
    name: str
    patch: str


def offers(issue: RealIssue, release: Path) -> Iterator[Offer]:
    yield Offer("fix", "fix", issue.fix)
    yield Offer("tested", "tested", issue.fix + issue.test_patch)
    if sabotage := _made_to_raise(_as_applied(issue.fix, release), release):
        yield Offer("raises", "raises", sabotage)
    for number, offered in enumerate(issue.patches):
        kind = "right" if offered.is_right else "wrong"
        yield Offer(kind, f"{kind}-{number}", offered.patch)


def _as_applied(patch: str, release: Path) -> str:
    """With the release's line numbers, which may differ from those of the commit that it was written for."""
    with open_repository(release) as repo:
        base = repo.tree("HEAD")
        return Change.between(base, base.patched(patch.encode())).patch


def _made_to_raise(fix: str, release: Path) -> str:
    """A patch by which the first function that the fix edits raises. Empty where it edits none."""
    for file in PatchSet(fix):
        source = release / file.path
        if source.suffix != ".py" or not source.exists():
            continue
        old = source.read_text().splitlines(keepends=True)
        functions = [node for _, node in syntax.functions(ast.parse("".join(old)))]
        for line, indent in _edited_places(file):
            around = [node for node in functions if node.lineno <= line <= node.end_lineno]
            around = [node for node in around if node.col_offset < indent or node.lineno == line]
            if around:
                first = around[-1].body[bool(ast.get_docstring(around[-1]) and around[-1].body[1:])]
                at = syntax.lines_of(first).start - 1
                new = [*old[:at], " " * first.col_offset + "raise RuntimeError('sabotage')\n", *old[at:]]
                return "".join(difflib.unified_diff(old, new, f"a/{file.path}", f"b/{file.path}"))
    return ""


def _edited_places(file) -> Iterator[tuple[int, int]]:
    """For each edited line of code: the old line that it is or follows, and its indentation."""
    for hunk in file:
        last_old = hunk.source_start
        for line in hunk:
            if line.value.strip():
                last_old = line.source_line_no or last_old
                if not line.is_context:
                    yield last_old, len(line.value) - len(line.value.lstrip())


def parses(issue: RealIssue, patch: str, parent: Path) -> bool:
    folder = checkout(issue, parent)
    apply(patch, folder)
    files = (folder / path for path in files_of(patch, folder) if path.endswith(".py"))
    return all(syntax.parse(file.read_text()) for file in files if file.exists())
