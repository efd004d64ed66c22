"""What a mend is given, and the loop that keeps only mends which the checker accepts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.python.source import Source
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding

Checker = Callable[[Tree, Sequence[str], Context], list[Finding]]
_State = tuple[Tree, list[Finding]]
_MOST_TRIES = 5


@dataclass(frozen=True)
class Complaint:
    """One finding, in the file as it now stands."""

    finding: Finding
    module: Source
    tree: Tree
    context: Context
    checker: Checker

    @property
    def line(self) -> int | None:
        return self.finding.line

    @property
    def issue(self) -> str:
        return self.context.issue.text if self.context.issue else ""

    def said(self, pattern: str) -> tuple[str, ...]:
        """The groups of a pattern in the finding's message, or else the match; nothing without one."""
        found = re.search(pattern, self.finding.message)
        return found.groups() or (found[0],) if found else ()

    def tree_with(self, module: Source) -> Tree:
        return self.tree.edited({module.path: text.encode_like(module.text, self.tree.read(module.path))})

    def findings_with(self, module: Source) -> list[Finding]:
        found = self.checker(self.tree_with(module), [module.path], self.context)
        return [each for each in found if each.path == module.path]


Mend = Callable[[Complaint], Iterable[Source]]


def mended(
    tree: Tree, wanted: Sequence[Finding], context: Context, checker: Checker, mends: Mapping[str, Mend]
) -> Tree:
    """The tree with as many of the `wanted` findings mended as can be, and no other one added."""
    for path in dict.fromkeys(each.path for each in wanted if each.path and each.rule in mends):
        present = [each for each in checker(tree, [path], context) if each.path == path]
        own = [each for each in wanted if each.path == path]
        tolerated = Counter(map(_key, present)) - Counter(map(_key, own))
        # From the bottom up, so that one edit seldom shifts the line of the next.
        for target in sorted(own, key=lambda each: -(each.line or 0)):
            alike = [each for each in present if _key(each) == _key(target)]
            if target.rule in mends and len(alike) > tolerated[_key(target)]:
                nearest = min(alike, key=lambda each: abs((each.line or 0) - (target.line or 0)))
                complaint = Complaint(nearest, Source.read(path, tree.text(path)), tree, context, checker)
                tree, present = _mend(complaint, present, mends, follow_ups=3) or (tree, present)
    return tree


def _mend(
    complaint: Complaint, present: list[Finding], mends: Mapping[str, Mend], follow_ups: int
) -> _State | None:
    """The first candidate that removes the finding. What it uncovers must be mended in turn."""
    path, allowed = complaint.module.path, Counter(map(_key, present)) - Counter([_key(complaint.finding)])
    candidates = mends[complaint.finding.rule](complaint) if complaint.finding.rule in mends else ()
    for module in islice((each for each in candidates if each.tree.body), _MOST_TRIES):
        tree, found = complaint.tree_with(module), complaint.findings_with(module)
        for left in range(follow_ups, -1, -1):
            extra = Counter(map(_key, found)) - allowed
            if not extra:
                return tree, found
            uncovered = next(each for each in reversed(found) if _key(each) in extra)
            there = replace(
                complaint, finding=uncovered, module=Source.read(path, tree.text(path)), tree=tree
            )
            if not left or _key(complaint.finding) in extra or not (further := _mend(there, found, mends, 0)):
                break
            tree, found = further
    return None


def _key(finding: Finding) -> tuple[str, str]:
    return finding.rule, re.sub(r"line \d+", "", finding.message)
