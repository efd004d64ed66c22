"""Which groups of edits the issue's example can't pass without.

Take groups A, B, C and D, of which only C is needed. The example fails without C and D, so those are tried
one by one: D goes, and C stays. It passes without A and B, so both go at once.
"""

from collections.abc import Callable, Sequence

from fixer_bot.repo.change import Change, Hunk
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.scope.grouping import Group

_MOST_STEPS = 24  # each runs the example once; enough for one needed group among thousands, or for twelve


def needed_groups(change: Change, groups: Sequence[Group], passes: Callable[[Tree], bool]) -> list[Group]:
    """None is known to be needed where the example never passes, or where finding out takes too many runs."""
    kept = [group for group in groups if _hunks([group])]
    if not kept or not passes(change.candidate):
        return []
    everything = _hunks(kept)

    def suffice(some: Sequence[Group]) -> bool:
        undone = everything - _hunks(some)
        return passes(change.reverting(lambda file, hunk: (file.path, hunk) in undone))

    untried = [kept]
    for _ in range(_MOST_STEPS):
        batch = untried.pop()
        rest = [group for group in kept if group not in batch]
        if rest and suffice(rest):
            kept = rest
        elif len(batch) > 1:
            middle = len(batch) // 2
            untried += [batch[:middle], batch[middle:]]
        if not untried:
            needed = _hunks(kept)  # a hunk that two groups share can't be undone for only one
            return [group for group in groups if _hunks([group]) & needed]
    return []


def _hunks(groups: Sequence[Group]) -> set[tuple[str, Hunk]]:
    return {(edit.path, hunk) for group in groups for edit in group for hunk in edit.hunks}
