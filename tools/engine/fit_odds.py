"""Fit how much each kind of edit is trusted on mined fixes, and write `edits/fitted_odds.json`.

    python -m tools.engine.fit_odds fixes.jsonl FOLDER [--missed]

At the statements that a fix changed, the catalogue proposes edits. Say `comparison` holds 4% of their odds,
over all fixes, and makes 8% of the fixes that any edit makes. Then its odds are half what they should be, and
its factor is 2, less what is held back for a small count.

`--missed` prints the fixes that no edit makes, the commonest shapes first: these say which kinds to add.
"""

import argparse
import ast
import difflib
import gc
import json
import math
import re
import statistics
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from git import Git

from fixer_bot.generators.engine.edits import kinds, proposed_at
from fixer_bot.generators.engine.edits.predicates import fillings
from fixer_bot.generators.engine.edits.site import UNLESS, WHEN, Edit, Site
from fixer_bot.generators.engine.suspects.observed import Knowledge
from fixer_bot.python.source import Source, Splice, own_lines, spliced
from tools.engine.mine import MinedFix, read_fixes, without_prose

_PER_PROJECT = 20  # so that no project's habits outweigh the others'
_LONGEST_MODULE = 45_000  # characters; nearly all the time goes on parsing
_HELD_BACK = 4.0  # every kind starts with this many fixes made, and as many expected
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Proposals:
    """What the catalogue offers at one fix's statements: each edit's kind and odds, and if it is the fix."""

    project: str
    shape: str
    diff: str
    edits: list[tuple[str, float, bool]]

    @property
    def is_made(self) -> bool:
        return any(is_the_fix for _, _, is_the_fix in self.edits)


def _units(scope: ast.Module | ast.ClassDef) -> Iterator[ast.stmt]:
    """A module's functions, methods and other statements, less its imports."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from _units(node)
        elif not isinstance(node, ast.Import | ast.ImportFrom):
            yield node


def _text_of(node: ast.stmt, source: Source) -> str:
    start, end = source.rows(node)
    return source.text[start:end]


def _meaning(code: str) -> str | None:
    """The code in one layout, with no comments or docstrings."""
    try:
        tree = ast.parse(f"if 1:\n{code}" if code[:1].isspace() else code)
    except (SyntaxError, ValueError):
        return None
    return ast.unparse(without_prose(tree))


def _first_changed(before: Source, after: Source) -> tuple[ast.stmt, str] | None:
    """The first unit whose meaning the fix changes, with its new text. Later ones are mostly its twins."""
    old, new = list(_units(before.tree)), list(_units(after.tree))
    if len(old) == len(new):
        for was, now in zip(old, new, strict=True):
            old_text, new_text = _text_of(was, before), _text_of(now, after)
            if old_text != new_text and _meaning(old_text) != _meaning(new_text):
                return was, new_text
    return None


def _sites(unit: ast.stmt, new_text: str, source: Source) -> list[Site]:
    """The statements on the changed lines, and on either side of added ones."""
    rows = _text_of(unit, source).split("\n"), new_text.split("\n")
    inside = [node for node in source.statements if unit.lineno <= node.lineno <= (unit.end_lineno or 0)]
    touched: dict[ast.stmt, None] = {}
    for tag, first, last, _, _ in difflib.SequenceMatcher(None, *rows, autojunk=False).get_opcodes():
        lines = range(unit.lineno + first, unit.lineno + last)
        if tag == "insert":
            earlier = [node for node in inside if node.lineno < lines.start]
            later = [node for node in inside if node.lineno >= lines.start]
            touched |= dict.fromkeys([*earlier[-1:], *later[:1]])
        elif tag != "equal":
            touched |= {node: None for node in inside if not own_lines(node).isdisjoint(lines)}
    known = Knowledge({source.path: source})
    return [Site(source, node, known) for node in touched]


class _Target:
    """Tells whether an edit gives a unit the meaning that the real fix gave it."""

    def __init__(self, unit: ast.stmt, new_text: str, source: Source) -> None:
        self._source = source
        self._start, self._end = source.rows(unit)
        self.old, self.new = _meaning(_text_of(unit, source)) or "", _meaning(new_text) or ""
        old_words, new_words = Counter(_WORD.findall(self.old)), Counter(_WORD.findall(self.new))
        self._gained = set(new_words - old_words)
        self._written = new_text

    def is_made_by(self, edit: Edit) -> bool:
        """Parsing is slow, so the words alone rule out nearly every edit first."""
        inside = [splice for splice in edit.splices if self._start <= splice.start <= self._end]
        words = set(_WORD.findall(" ".join(splice.text for splice in inside)))
        if not all(word in self._written for word in words - {WHEN, UNLESS}):
            return False
        if edit.is_sketch:
            return bool(self._gained & words) and any(map(self.is_made_by, fillings(edit)))
        old_text = self._source.text[self._start : self._end]
        moved = [Splice(start - self._start, end - self._start, text) for start, end, text in inside]
        new_text = spliced(old_text, moved)
        if not all(word in new_text for word in self._gained):
            return False
        gained = Counter(_WORD.findall(new_text)) - Counter(_WORD.findall(old_text))
        return set(gained) == self._gained and _meaning(new_text) == self.new


def _shape(old: str, new: str) -> tuple[str, str]:
    """The tokens that a fix removes and adds, with names and literals blanked; and its lines."""
    lines = [line for line in difflib.ndiff(old.split("\n"), new.split("\n")) if line[0] in "+-"]
    sides = []
    for sign in "-+":
        text = " ".join(line[1:] for line in lines if line[0] == sign)
        sides.append(Counter(re.findall(r"'[^']*'|\w+|[^\w\s]", text)))
    removed, added = sides[0] - sides[1], sides[1] - sides[0]
    told = (" ".join(sorted({_blanked(token) for token in side})) for side in (removed, added))
    return " -> ".join(told), "\n".join(f"{line[0]} {line[1:].strip()[:150]}" for line in lines)


def _blanked(token: str) -> str:
    if token in ("if", "else", "not", "and", "or", "is", "in", "return", "raise", "try", "for", "None"):
        return token
    if token[0] == "'":
        return "TEXT"
    return "NAME" if _WORD.match(token) else ""


def proposals_for(fix: MinedFix, git: Git) -> Proposals | None:
    texts = fix.texts(git)
    if len(texts[0]) > _LONGEST_MODULE:
        return None
    before, after = (Source.of(fix.path, text) for text in texts)
    changed = _first_changed(before, after) if before and after else None
    if not (before and changed):
        return None
    unit, new_text = changed
    target = _Target(unit, new_text, before)
    edits = []
    for site in _sites(unit, new_text, before):
        edits += [(edit.kind, edit.odds, target.is_made_by(edit)) for edit in proposed_at(site)]
    return Proposals(fix.project, *_shape(target.old, target.new), edits)


def fitted(sample: Sequence[Proposals]) -> dict[str, float]:
    offered: dict[str, float] = defaultdict(float)
    made: dict[str, float] = defaultdict(float)
    for proposals in sample:
        makers = [(kind, odds) for kind, odds, is_the_fix in proposals.edits if is_the_fix]
        for kind, odds, _ in proposals.edits:
            offered[kind] += odds
        for kind, odds in makers:
            made[kind] += odds / sum(odds for _, odds in makers)
    rate = sum(made.values()) / sum(offered.values())
    factors = {kind: (made[kind] + _HELD_BACK) / (rate * offered[kind] + _HELD_BACK) for kind in offered}
    return {kind: round(factors[kind], 2) for kind in sorted(factors)}


def _standing(sample: Sequence[Proposals], factors: Mapping[str, float]) -> str:
    ranks, shares = [], []
    for proposals in filter(lambda proposals: proposals.is_made, sample):
        weighed = [(odds * factors.get(kind, 1), is_the_fix) for kind, odds, is_the_fix in proposals.edits]
        best = max(odds for odds, is_the_fix in weighed if is_the_fix)
        ranks.append(1 + sum(odds > best for odds, _ in weighed))
        shares.append(math.log(best / sum(odds for odds, _ in weighed)))
    share = math.exp(statistics.mean(shares))
    return f"the real fix has median rank {statistics.median(ranks):g}, and {share:.2%} of the odds"


def _print_missed(sample: Sequence[Proposals]) -> None:
    by_shape = defaultdict(list)
    for proposals in sample:
        if not proposals.is_made:
            by_shape[proposals.shape].append(proposals)
    for shape, alike in sorted(by_shape.items(), key=lambda item: -len(item[1])):
        print(f"## {len(alike)}: {shape}")
        for proposals in alike:
            print(textwrap.indent(proposals.diff, "   "), end="\n\n")


def _sample(fixes: Sequence[MinedFix], saved: Path) -> Iterator[Proposals]:
    by_project = defaultdict(list)
    for fix in fixes:
        by_project[fix.project].append(fix)
    for project, newest_first in by_project.items():
        file = saved / f"{project}.json"
        if not file.exists():
            git = Git(newest_first[0].clone)
            usable = filter(None, (proposals_for(fix, git) for fix in newest_first))
            file.write_text(json.dumps([vars(proposals) for proposals in islice(usable, _PER_PROJECT)]))
        yield from (Proposals(**fields) for fields in json.loads(file.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("fixes", type=Path, help="what tools.engine.mine printed")
    parser.add_argument("saved", type=Path, help="a folder for work done; empty it when a kind changes")
    parser.add_argument("--missed", action="store_true", help="print what no edit makes, and fit nothing")
    args = parser.parse_args()
    gc.set_threshold(500_000)  # syntax trees are many small objects that the collector looks through in vain
    args.saved.mkdir(exist_ok=True)
    fixes = read_fixes(args.fixes)
    worked_on = list(_sample([fix for fix in fixes if not fix.is_held_out], args.saved))
    if args.missed:
        _print_missed(worked_on)
        return
    held_out = list(_sample([fix for fix in fixes if fix.is_held_out], args.saved))
    factors = fitted(worked_on)
    kinds.FITTED_ODDS.write_text(json.dumps(factors, indent=2) + "\n")
    for name, sample in (("fitted on", worked_on), ("held out", held_out)):
        projects = {proposals.project for proposals in sample}
        made = sum(proposals.is_made for proposals in sample)
        print(f"{name}: {len(sample)} fixes of {len(projects)} projects; one edit makes {made}")
        print(f"  as written, {_standing(sample, {})}\n  as fitted, {_standing(sample, factors)}")


if __name__ == "__main__":
    main()
