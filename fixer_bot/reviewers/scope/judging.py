"""Which groups of edits to code belong to the issue."""

from collections.abc import Collection, Sequence
from functools import cached_property

from fixer_bot.locate.evidence import Evidence
from fixer_bot.locate.ranking import Ranking
from fixer_bot.locate.signals import Signs
from fixer_bot.reviewers.scope.edits import Edit
from fixer_bot.reviewers.scope.grouping import Group
from fixer_bot.reviewers.scope.relevance import MOST_COMPARED, Relevance
from fixer_bot.reviewers.scope.ties import Tie, Ties, answers

# Up to here every symbol can be weighed by its names and calls, and ranks among so few say little.
_SMALL_FILES, _SMALL_SYMBOLS = 25, 120
# How much further a group must stand out once the example has passed without it.
_SPARE = 1.5
_FAINT = 0.4  # a share of words in common that any two parts of one project may have


class Judge:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(Signs(self.evidence))

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.ranking.signs)

    @cached_property
    def relevance(self) -> Relevance:
        return Relevance(self.ranking)

    @cached_property
    def is_small(self) -> bool:
        sources, index = self.evidence.sources, self.evidence.index
        return (
            len(sources) <= _SMALL_FILES
            and sum(len(index.passages(path)) for path in sources) <= _SMALL_SYMBOLS
        )

    def in_scope(self, groups: Sequence[Group], needed: Collection[Group]) -> list[Group]:
        """`needed` are those that the example fails without; if there are any, it passes without the rest."""
        findings = self.evidence.issue.findings
        answering = [
            group for group in groups if any(answers(edit, each) for edit in group for each in findings)
        ]
        kept = [group for group in groups if group in needed or group in answering]
        sure = set(kept)
        rest = [group for group in groups if group not in sure]
        if not rest:
            return kept
        # An issue that reports a finding points exactly, however large the repository.
        if answering or self.evidence.reported or self.is_small:
            return kept + self._by_ties(rest, has_fix=bool(kept), are_spare=bool(needed))
        likely = self.relevance.likely(rest, kept, _SPARE if needed else 0)
        return [
            group
            for at, group in enumerate(likely)
            if group in sure or not self._is_stranger(group, likely[: min(at, MOST_COMPARED)])
        ]

    def _is_stranger(self, group: Group, kept: list[Group]) -> bool:
        """The odds forgive much in the right file, but not a function with no link at all to a named fix."""
        signals = self.relevance.signals(group)
        is_functions = all(edit.symbol.kind == "function" for edit in group)
        if not is_functions or max(signals["words"], signals["title"]) >= _FAINT:
            return False
        if kept:
            beside = self.relevance.signals_beside(group, kept)
            is_named = any(self.ties.of(edit) >= Tie.SHOWN for each in kept for edit in each)
            is_apart = is_named and not beside["calls"] and beside["alike"] < _FAINT
        else:
            is_apart = len(self.evidence.sources) <= _SMALL_FILES and self.ties.points_at_code
        return is_apart and not any(map(self.ties.of, group))

    def _by_ties(self, groups: list[Group], *, has_fix: bool, are_spare: bool) -> list[Group]:
        ties = {group: max(map(self.ties.of, group)) for group in groups}
        if are_spare:
            return [
                group
                for group in groups
                if ties[group] == Tie.NAMED or any(map(self.ties.is_spoken_of, group))
            ]
        if has_fix:
            return [group for group in groups if ties[group] >= Tie.REACHED]
        if any(ties.values()):
            return self._without_riders({group: tie for group, tie in ties.items() if tie})
        named = self.evidence.named_paths.keys() | self.evidence.named_modules
        if self.ties.points_at_code or (any(self.ties.places.values()) and not named):
            return []
        # The issue singles out no code, so no edit can be faulted for missing it.
        return [group for group in groups if not named or any(edit.file.old_path in named for edit in group)]

    def _without_riders(self, ties: dict[Group, Tie]) -> list[Group]:
        """A faint tie will do for the only candidate, but not beside a fix that has nothing to do with it."""
        firm = [
            group
            for group, tie in ties.items()
            if any(map(self.ties.echoes_issue, group))
            or (tie > Tie.WORDS and not all(map(self.ties.is_only_implied, group)))
        ]
        fix = [edit for group in firm for edit in group]
        return [
            group
            for group in ties
            if group in firm or not fix or any(_are_linked(edit, other) for edit in group for other in fix)
        ]

    def suspects(self) -> str:
        """Where the issue does point, for a hint."""
        ranking = self.ranking
        if not ranking.files:
            return ""
        path = max(ranking.files, key=ranking.files.__getitem__)
        chances = ranking.symbol_chances(path)
        name = max(chances, key=chances.__getitem__).name
        return f"`{name}` in {path}" if name else path


def _are_linked(edit: Edit, fix: Edit) -> bool:
    """One uses the other, or the edit sets up an attribute that the fix reads."""
    sets_up = edit.symbol.kind != "function" or edit.symbol.short_name.startswith("__")
    return (
        edit.symbol.short_name in fix.body_names
        or fix.symbol.short_name in edit.body_names
        or (sets_up and not edit.is_new and bool((edit.mentions - {"self"}) & fix.body_names))
    )
