"""Files other than the code itself: those that a fix brings along, and those that it should leave alone."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

from fixer_bot.locate.clues import IN_EXAMPLE
from fixer_bot.locate.evidence import Evidence
from fixer_bot.locate.terms import count_terms, terms_of
from fixer_bot.repo import paths
from fixer_bot.repo.change import FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.scope.edits import Edit, names_in
from fixer_bot.settings import rulebook

Role = Literal["code", "test", "changelog", "migration", "document", "build", "stray", "data"]

_NEARBY = 3  # lines around an edit to prose that say what it is about
_SAME_WORD = 0.75
_RUNS_ITSELF = re.compile(r"(?m)^(print\(|assert |if __name__\b)")
_TEST_CASE = re.compile(r"(?m)^\s*(async )?def test|^class \w+\(.*TestCase")


def _listed(path: str, rule: str, key: str) -> bool:
    return paths.matches(path.lower(), rulebook.rule(rule).table[key].split())


def role_of(file: FileChange, base: Tree) -> Role:
    path = file.path
    if file.old is None and _is_stray(file, base):
        return "stray"
    if paths.is_test(path):
        return "test"
    if _listed(path, "scope/build", "ci") or _listed(path, "scope/build", "dependencies"):
        return "build"
    if paths.is_python(path):
        return "migration" if file.old is None and _listed(path, "scope/unrelated", "migrations") else "code"
    if _listed(path, "scope/unrelated", "changelogs"):
        return "changelog"
    if not _listed(path, "scope/unrelated", "documents"):
        return "data"
    # Notes on the work, left at the top, are no part of the project's documentation.
    return "stray" if file.old is None and "/" not in path else "document"


def _is_stray(file: FileChange, base: Tree) -> bool:
    if _listed(file.path, "scope/stray", "leftovers"):
        return "/" not in file.path or not paths.is_test(file.path) or file.path.endswith((".orig", ".rej"))
    if paths.is_test(file.path) and "/" not in file.path and file.path != "conftest.py":
        tests = [path for path in base if paths.is_test(path)]
        misplaced = bool(tests) and all("/" in path for path in tests)
        return misplaced or not _TEST_CASE.search(file.new_text)
    if paths.is_test(file.path):
        return False
    if "/" not in file.path and file.path.endswith(".py") and _RUNS_ITSELF.search(file.new_text):
        return True
    return _listed(file.path, "scope/stray", "scratch")


def _is_respelled(old: str, new: str) -> bool:
    """Much the same letters, in any order. Another number is another fact."""
    return not re.search(r"\d", old + new) and SequenceMatcher(None, old, new).quick_ratio() >= _SAME_WORD


class Companions:
    """Whether a file that isn't code goes with the issue, or with the edits to code that are in scope."""

    def __init__(self, evidence: Evidence, fix: Sequence[Edit]) -> None:
        self._evidence, self._clues, self._fix = evidence, evidence.clues, fix
        self._fix_text = "\n".join(edit.text for edit in fix)
        self._fix_words = {
            token for edit in fix for token in edit.delta if len(token) > 2 and token.isalnum()
        }
        self._used: dict[str, bool] = {}

    @cached_property
    def _names(self) -> set[str]:
        """What the fix defines or changes, and the repository's own names in the issue."""
        edited = {edit.symbol.short_name for edit in self._fix if not edit.symbol.short_name.startswith("__")}
        edited |= {edit.symbol.name.partition(".")[0] for edit in self._fix}
        changed = names_in(" ".join(token for edit in self._fix for token in edit.delta))
        given = {name for name, strength in self._clues.names.items() if strength >= IN_EXAMPLE}
        compound = {name for name in changed | given if len(terms_of(name)) > 1}
        return (edited | compound | set(filter(self._evidence.defining, given))) - {""}

    def is_asked_for(self, edit: Edit) -> bool:
        name = PurePosixPath(edit.path).name
        bare = name.partition(".")[0]
        shouted = bare.isupper() and re.search(rf"(?i)\b{re.escape(bare)}\b", self._clues.prose)
        is_named = bool(shouted) or name.lower() in self._clues.prose.lower()
        return is_named or edit.path in self._evidence.reported

    def is_used(self, edit: Edit) -> bool:
        """Whether the fix's own lines refer to the file."""
        path = PurePosixPath(edit.path)
        name = path.stem if paths.is_python(edit.path) else path.name
        if name not in self._used:
            wanted = re.compile(rf"(?<![\w-]){re.escape(name)}\b")
            self._used[name] = name in self._fix_text and bool(wanted.search(self._fix_text))
        return self._used[name]

    def allows(self, edit: Edit, role: Role) -> bool:
        if role in ("changelog", "document") and self._is_proofreading(edit):
            return False
        if role == "changelog" and not edit.file.hunks:
            return edit.file.new is not None
        if role == "changelog" and len(edit.added) >= len(edit.removed):
            return True
        if self.is_asked_for(edit) or (role != "build" and self.is_used(edit)):
            return True
        if role == "migration":
            return bool(self._fix)
        if role == "build":
            return self._needs_build_edit(edit)
        if role == "test":
            return not paths.is_python(edit.path) or self._tests_the_fix(edit)
        if role == "data" and self._is_read_by_fix(edit):
            return True
        return role != "stray" and self._speaks_of_it(self._passage(edit))

    def _is_proofreading(self, edit: Edit) -> bool:
        """Words respelled that neither the issue nor the fix has, whatever the rest of the line is about."""
        before, after = edit.old.text(edit.removed).split(), edit.new.text(edit.added).split()
        if not before or len(before) != len(after) or self.is_asked_for(edit):
            return False
        if re.search(rulebook.rule("scope/unrelated").table["asks-proofreading"], self._clues.prose):
            return False
        pairs = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
        known = names_in(" ".join(token for each in self._fix for token in each.delta)) | self._names
        known |= {word for word in names_in(self._evidence.issue.text) if count_terms(word)}
        return all(
            _is_respelled(old.lower(), new.lower()) and known.isdisjoint(names_in(f"{old} {new}"))
            for old, new in pairs
        )

    def _passage(self, edit: Edit) -> str:
        lines, first = edit.new.lines, min(edit.hunks.values(), default=1)
        nearby = lines[max(0, first - 1 - _NEARBY) : first + len(edit.added) + _NEARBY - 1]
        if len(lines) <= 4 * _NEARBY:
            nearby = lines[max(0, first - 2) : first] if not edit.removed else []
        heading = next((line for line in reversed(lines[1:first]) if line.startswith(("#", ".. "))), "")
        return "\n".join([PurePosixPath(edit.path).stem, edit.text, heading, *nearby])

    def _speaks_of_it(self, passage: str) -> bool:
        if self._names & names_in(passage):
            return True
        terms = count_terms(passage).keys()
        in_title = terms & self._clues.terms["title"].keys()
        return len(in_title) >= min(2, len(self._clues.terms["title"]) or 2) or (
            bool(in_title) and len(terms & self._clues.terms["prose"].keys()) >= 2
        )

    def _is_read_by_fix(self, edit: Edit) -> bool:
        """A template or a table of data, named by the function that is fixed, or sharing a value with it."""
        name = PurePosixPath(edit.path).name
        shared = {word for word in names_in(" ".join(edit.delta)) if len(word) > 3}
        return any(name in each.new.source or shared & names_in(" ".join(each.delta)) for each in self._fix)

    def _tests_the_fix(self, edit: Edit) -> bool:
        """Leniently: tests often reach a fix through other names."""
        is_case = edit.symbol.kind == "function" and edit.symbol.short_name.startswith("test")
        if not is_case or edit.file.old is None:
            return True
        sides = (side.text(side.lines_of(edit.symbol.name)) for side in (edit.old, edit.new))
        passage = "\n".join([edit.symbol.name, *sides])
        return bool(
            not self._fix
            or self._callers & names_in(passage)
            or count_terms(passage).keys() & self._clues.terms["title"].keys()
            or count_terms(" ".join(self._fix_words & edit.delta))
        )

    @cached_property
    def _callers(self) -> set[str]:
        """The names of the fixed code and of what uses it, at one remove and at two."""
        index, names = self._evidence.index, set(self._names)
        passages = [
            each
            for path in self._evidence.shortlist
            for each in index.passages(path)
            if not paths.is_test(path)
        ]
        for _ in range(2):
            names |= {
                part
                for each in passages
                if names.intersection(each.uses)
                for part in each.symbol.name.split(".")
            }
        return names

    def _needs_build_edit(self, edit: Edit) -> bool:
        table = rulebook.rule("scope/build").table
        kind = "ci" if _listed(edit.path, "scope/build", "ci") else "dependencies"
        words = count_terms(edit.text).keys() - count_terms(table["everyday"]).keys()
        imported = count_terms(" ".join(each.new.code(each.added) for each in self._fix if each.is_import))
        if kind == "dependencies" and words & imported.keys() & count_terms(" ".join(edit.delta)).keys():
            return True
        asks = re.compile(table[f"asks-{kind}"], re.IGNORECASE)
        if asks.search(f"{self._evidence.issue.title} {self._evidence.issue.hint}") and not self._fix:
            return True
        sentences = re.split(r"(?<=[.!?])\s|\n\n", self._clues.prose)
        return any(asks.search(each) and words & count_terms(each).keys() for each in sentences)
