"""Files other than the code itself: those that a fix brings along, and those that it should leave alone."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import PurePosixPath

from fixer_bot.issue.sentences import sentences_of
from fixer_bot.locate.clues import IN_EXAMPLE
from fixer_bot.locate.leads import Leads
from fixer_bot.locate.terms import count_terms, terms_of
from fixer_bot.python.roles import is_python
from fixer_bot.reviewers.scope.edits import LocalEdit, names_in
from fixer_bot.reviewers.scope.purposes import Purpose, is_ci
from fixer_bot.settings import rulebook

# These are set by judgement: the benchmark's fixes hold nothing but code.
_NEARBY = 3  # lines around an edit to prose that say what it is about
_SHORT_DOCUMENT = 4 * _NEARBY  # lines; in one so short, every edit would be near the subject
_SAME_WORD = 0.75  # the share of its letters that a word keeps when a typo in it is mended
_SHARED_WORDS = 2  # one word in common with the issue is chance
_SHORTEST_WORD, _SHORTEST_VALUE = 3, 4  # letters
_REMOVES = 2  # how many calls may lie between a test and the fix


class Companions:
    """Whether a file that is not code goes with the issue, or with `fix`: the code edits in scope."""

    def __init__(self, leads: Leads, fix: Sequence[LocalEdit]) -> None:
        self._leads, self._clues, self._fix = leads, leads.clues, fix
        self._fix_text = "\n".join(edit.text for edit in fix)
        self._fix_tokens = {token for edit in fix for token in edit.delta}
        self._changed_by_fix = names_in(" ".join(self._fix_tokens))
        self._used: dict[str, bool] = {}

    def allows(self, edit: LocalEdit, purpose: Purpose) -> bool:
        if purpose in ("changelog", "document") and self._is_proofreading(edit):
            return False
        if purpose == "changelog" and _loses_no_entry(edit):
            return True
        if self._is_asked_for(edit):
            return True
        if purpose == "build":
            return self._needs_build_edit(edit)
        if self._is_used(edit):
            return True
        if purpose == "stray":
            return False
        if purpose == "migration":
            return bool(self._fix)
        if purpose == "test":
            return not is_python(edit.path) or self._tests_the_fix(edit)
        if purpose == "data" and self._is_read_by_fix(edit):
            return True
        return self._speaks_of_it(_passage_around(edit))

    @cached_property
    def _names(self) -> set[str]:
        """What the fix defines or changes, and the repository's own names in the issue."""
        names = set()
        for edit in self._fix:
            names.add(edit.symbol.name.partition(".")[0])
            if not edit.symbol.short_name.startswith("__"):
                names.add(edit.symbol.short_name)
        given = {name for name, strength in self._clues.names.items() if strength >= IN_EXAMPLE}
        names.update(filter(self._leads.defining, given))
        # A name of several words is no accident, even where the repository doesn't define it.
        names.update(name for name in self._changed_by_fix | given if len(terms_of(name)) > 1)
        return names - {""}

    def _is_asked_for(self, edit: LocalEdit) -> bool:
        name = PurePosixPath(edit.path).name
        if edit.path in self._leads.reported or name.lower() in self._clues.prose.lower():
            return True
        bare = name.partition(".")[0]  # people write "the readme" for README.md
        return bare.isupper() and re.search(rf"(?i)\b{re.escape(bare)}\b", self._clues.prose) is not None

    def _is_used(self, edit: LocalEdit) -> bool:
        """Whether the fix's own lines refer to the file."""
        path = PurePosixPath(edit.path)
        name = path.stem if is_python(edit.path) else path.name
        if name not in self._used:
            wanted = re.compile(rf"(?<![\w-]){re.escape(name)}\b")
            self._used[name] = name in self._fix_text and bool(wanted.search(self._fix_text))
        return self._used[name]

    def _is_proofreading(self, edit: LocalEdit) -> bool:
        """Words respelled that neither the issue nor the fix has, whatever the rest of the line is about."""
        before, after = edit.old.text(edit.removed).split(), edit.new.text(edit.added).split()
        if not before or len(before) != len(after) or before == after or self._is_asked_for(edit):
            return False
        if re.search(rulebook.rule("scope/unrelated").table["asks-proofreading"], self._clues.prose):
            return False
        in_issue = {word for word in names_in(self._leads.issue.text) if count_terms(word)}
        known = self._changed_by_fix | self._names | in_issue
        return all(
            _is_respelled(old.lower(), new.lower()) and known.isdisjoint(names_in(f"{old} {new}"))
            for old, new in zip(before, after, strict=True)
            if old != new
        )

    def _speaks_of_it(self, passage: str) -> bool:
        if self._names & names_in(passage):
            return True
        terms = count_terms(passage).keys()
        title = self._clues.terms["title"].keys()
        if not terms & title:
            return False
        in_prose = terms & self._clues.terms["prose"].keys()
        return len(terms & title) >= min(_SHARED_WORDS, len(title)) or len(in_prose) >= _SHARED_WORDS

    def _is_read_by_fix(self, edit: LocalEdit) -> bool:
        """A template or a table of data, named by the file that is fixed, or sharing a value with the fix."""
        name = PurePosixPath(edit.path).name
        if any(name in part.new.source for part in self._fix):
            return True
        return any(len(value) >= _SHORTEST_VALUE for value in edit.changed_names & self._changed_by_fix)

    def _tests_the_fix(self, edit: LocalEdit) -> bool:
        """Leniently: tests often reach a fix through other names."""
        is_case = edit.symbol.kind == "function" and edit.symbol.short_name.startswith("test")
        if not is_case or edit.file.old is None or not self._fix:
            return True
        versions = [side.text(side.lines_of(edit.symbol.name)) for side in (edit.old, edit.new)]
        test = "\n".join([edit.symbol.name, *versions])
        if self._callers & names_in(test) or count_terms(test).keys() & self._clues.terms["title"].keys():
            return True
        shared = [word for word in edit.delta & self._fix_tokens if word.isalnum()]
        return any(len(word) >= _SHORTEST_WORD and count_terms(word) for word in shared)

    @cached_property
    def _callers(self) -> set[str]:
        """The names of the fixed code, and of what uses it at a few removes."""
        leads, names = self._leads, set(self._names)
        product = [path for path in leads.shortlist if not leads.roles.is_test(path)]
        passages = [passage for path in product for passage in leads.index.passages(path)]
        for _ in range(_REMOVES):
            users = [passage.symbol for passage in passages if names.intersection(passage.uses)]
            for user in users:
                names.update(user.name.split("."))
        return names

    def _needs_build_edit(self, edit: LocalEdit) -> bool:
        table = rulebook.rule("scope/build").table
        kind = "ci" if is_ci(edit.path) else "dependencies"
        words = count_terms(edit.text).keys() - count_terms(table["everyday"]).keys()
        changed_words = words & count_terms(" ".join(edit.delta)).keys()
        if kind == "dependencies" and changed_words & self._newly_imported:
            return True
        asks = re.compile(table[f"asks-{kind}"], re.IGNORECASE)
        if not self._fix and asks.search(f"{self._leads.issue.title} {self._leads.issue.hint}"):
            return True
        asking = filter(asks.search, sentences_of(self._clues.prose))
        return any(words & count_terms(sentence).keys() for sentence in asking)

    @cached_property
    def _newly_imported(self) -> set[str]:
        imports = [edit.new.code(edit.added) for edit in self._fix if edit.is_import]
        return set(count_terms(" ".join(imports)))


def _loses_no_entry(edit: LocalEdit) -> bool:
    """Whoever adds to a changelog may tidy its blank lines and rewrap it too."""
    if not edit.file.hunks:
        return edit.file.new is not None
    before, after = edit.old.text(edit.removed), edit.new.text(edit.added)
    return len(edit.added) >= len(edit.removed) or set(before.split()) <= set(after.split())


def _is_respelled(old: str, new: str) -> bool:
    """Much the same letters, in any order. Another number is another fact."""
    return not re.search(r"\d", old + new) and SequenceMatcher(None, old, new).quick_ratio() >= _SAME_WORD


def _passage_around(edit: LocalEdit) -> str:
    """An edit to prose, with the file's name, the heading above it and the lines near it."""
    lines = edit.new.lines
    start = min(edit.hunks.values(), default=1) - 1
    if len(lines) > _SHORT_DOCUMENT:
        nearby = lines[max(0, start - _NEARBY) : start + len(edit.added) + _NEARBY]
    elif edit.removed:
        nearby = []
    else:
        nearby = lines[max(0, start - 1) : start + 1]
    above = reversed(lines[1 : start + 1])  # the first line is the title of the whole
    heading = next((line for line in above if line.startswith(("#", ".. "))), "")
    return "\n".join([PurePosixPath(edit.path).stem, edit.text, heading, *nearby])
