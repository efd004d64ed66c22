"""A patch on trial: one edit, the same edit in several places, or two that need each other."""

from __future__ import annotations

import textwrap
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from fixer_bot import text
from fixer_bot.generators.engine.edits.kinds import KINDS
from fixer_bot.generators.engine.edits.site import Edit
from fixer_bot.generators.engine.suspects.observed import Line
from fixer_bot.python.source import Splice, spliced
from fixer_bot.repo.tree import Tree
from fixer_bot.running.worker.search.records import PatchRecord, Splices

_GIST_LENGTH = 90


@dataclass(frozen=True)
class Candidate:
    """`prior` is how likely it is to be the fix before anything has been run."""

    edits: tuple[Edit, ...] = ()
    prior: float = 1.0

    @cached_property
    def splices(self) -> dict[str, list[Splice]]:
        by_path: dict[str, set[Splice]] = {}
        for edit in self.edits:
            by_path.setdefault(edit.site.source.path, set()).update(edit.splices)
        return {path: sorted(splices) for path, splices in by_path.items()}

    @property
    def effect(self) -> tuple[tuple[str, Splice], ...]:
        """Equal for edits that write the same text, however much each of them replaces to do it."""
        return tuple(
            (edit.site.source.path, _narrowed(splice, edit.site.source.text))
            for edit in self.edits
            for splice in edit.splices
        )

    @property
    def overlaps(self) -> bool:
        return any(
            one.end > other.start or one.start == other.start
            for splices in self.splices.values()
            for one, other in pairwise(splices)
        )

    @property
    def lines(self) -> list[Line]:
        return [line for edit in self.edits for line in edit.site.lines]

    @property
    def needs_import(self) -> bool:
        """Whether it changes code that runs only as the project is imported."""
        return any(edit.site.runs_at_import for edit in self.edits)

    @property
    def record(self) -> PatchRecord:
        splices: Splices = {path: [*inside] for path, inside in self.splices.items()}
        return PatchRecord(splices=splices, needs_import=self.needs_import)

    @cached_property
    def texts(self) -> dict[str, str]:
        sources = {edit.site.source.path: edit.site.source for edit in self.edits}
        return {path: spliced(sources[path].text, splices) for path, splices in self.splices.items()}

    def old_line(self, path: str, line: int) -> int:
        """The number that a line of the patched file has in the unpatched one."""
        texts = {edit.site.source.path: edit.site.source.text for edit in self.edits}
        for start, end, new in self.splices.get(path, ()):
            first = texts[path].count("\n", 0, start) + 1
            added = new.count("\n") - texts[path].count("\n", start, end)
            if line > first:
                line = max(first, line - added)
        return line

    def applied_to(self, base: Tree) -> Tree:
        return base.edited({path: text.encode_like(new, base.read(path)) for path, new in self.texts.items()})

    @property
    def kind(self) -> str:
        return self.edits[0].kind

    @property
    def summary(self) -> str:
        """A sentence for each edit; twins share one."""
        places: dict[str, dict[str, None]] = {}
        for edit in self.edits:
            source, what = edit.site.source, KINDS[edit.kind].summary
            told = f"{what[0].lower()}{what[1:]}: {_gist(edit)}"
            places.setdefault(told, {})[source.symbol(edit.site.statement) or source.path] = None
        return " ".join(f"In {' and '.join(where)}, {told}." for told, where in places.items())


UNPATCHED = Candidate()


def _narrowed(splice: Splice, whole: str) -> Splice:
    start, end, new = splice
    head = _same_start(whole[start:end], new)
    tail = _same_start(whole[start + head : end][::-1], new[head:][::-1])
    return Splice(start + head, end - tail, new[head : len(new) - tail])


def _same_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(one), len(other)))


def _gist(edit: Edit) -> str:
    """The lines that the edit writes, or else removes, as one short one."""
    source = edit.site.source
    old = Counter(map(str.strip, source.text.split("\n")))
    new = Counter(map(str.strip, spliced(source.text, edit.splices).split("\n")))
    rows = [row for row in new - old or old - new if not row.startswith("import ")]
    line = " ".join(rows) or source.code(edit.site.statement).partition("\n")[0]
    return f"`{textwrap.shorten(line, _GIST_LENGTH, placeholder=' ...')}`"
