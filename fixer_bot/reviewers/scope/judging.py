"""Which groups of edits to code belong to the issue."""

from collections.abc import Collection, Sequence
from functools import cached_property

from fixer_bot.locate.leads import Leads
from fixer_bot.locate.ranking import Ranking
from fixer_bot.locate.signals import SignalReader
from fixer_bot.reviewers.scope.closeness import Closeness, IssueReach
from fixer_bot.reviewers.scope.edits import LocalEdit
from fixer_bot.reviewers.scope.grouping import Group
from fixer_bot.reviewers.scope.relevance import MOST_COMPARED, Relevance
from fixer_bot.reviewers.scope.reported import answers_any

# These are set by judgement, and checked by the scope benchmark and tests/reviewers/test_scope.py.
# Up to this size every symbol can be weighed by its names and calls, and ranks among so few say little.
_SMALL_FILES, _SMALL_SYMBOLS = 25, 120
_BAR_IF_SPARE = 1.5  # the log-odds that a group needs, in place of 0, once the example has passed without it
_FAINT = 0.4  # a share of words in common that any two parts of one project may have


class ScopeJudge:
    """It reads the issue once, and serves for any number of changes to the same base."""

    def __init__(self, leads: Leads) -> None:
        self.leads = leads

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(SignalReader(self.leads))

    @cached_property
    def _reach(self) -> IssueReach:
        return IssueReach(self._ranking.reader)

    @cached_property
    def _relevance(self) -> Relevance:
        return Relevance(self._ranking)

    @cached_property
    def _is_small(self) -> bool:
        sources = self.leads.sources
        if len(sources) > _SMALL_FILES:
            return False
        return sum(len(self.leads.index.passages(path)) for path in sources) <= _SMALL_SYMBOLS

    def in_scope(self, groups: Sequence[Group], needed: Collection[Group]) -> list[Group]:
        """`needed` are those that the example fails without; if there are any, it passes without the rest."""
        answering = {group for group in groups if answers_any(group, self.leads.issue.findings)}
        certain = answering.union(needed)
        sure = [group for group in groups if group in certain]
        rest = [group for group in groups if group not in certain]
        if not rest:
            return sure
        # An issue that reports a finding points exactly, however large the repository.
        if answering or self.leads.reported or self._is_small:
            return sure + self._close_enough(rest, has_fix=bool(sure), are_spare=bool(needed))
        likely = self._relevance.likely(rest, sure, _BAR_IF_SPARE if needed else 0)
        kept = list(sure)
        for at in range(len(sure), len(likely)):
            likelier = likely[: min(at, MOST_COMPARED)]
            if not self._is_stranger(likely[at], likelier):
                kept.append(likely[at])
        return kept

    def _is_stranger(self, group: Group, likelier: list[Group]) -> bool:
        """The odds forgive much in the right file, but not a function with no link at all to a named fix."""
        if any(edit.symbol.kind != "function" for edit in group):
            return False
        signals = self._relevance.signals(group)
        if max(signals["words"], signals["title"]) >= _FAINT:
            return False
        if likelier:
            beside = self._relevance.signals_beside(group, likelier)
            fix_is_named = any(self._closeness(other) >= Closeness.SHOWN for other in likelier)
            is_apart = fix_is_named and not beside["calls"] and beside["alike"] < _FAINT
        else:
            is_apart = len(self.leads.sources) <= _SMALL_FILES and self._reach.points_at_code
        return is_apart and self._closeness(group) == Closeness.NONE

    def _closeness(self, group: Group) -> Closeness:
        return max(map(self._reach.closeness, group))

    def _close_enough(self, groups: list[Group], *, has_fix: bool, are_spare: bool) -> list[Group]:
        """The surer it is that the fix lies elsewhere, the closer a group must be."""
        if are_spare:
            return list(filter(self._is_spoken_of, groups))
        if has_fix:
            return [group for group in groups if self._closeness(group) >= Closeness.REACHED]
        if close := list(filter(self._closeness, groups)):
            return self._without_riders(close)
        named_files = self.leads.named_paths.keys() | self.leads.named_modules
        if self._reach.points_at_code:
            return []
        # The issue singles out no code, so an edit can miss only the files that it names, or its words.
        if named_files:
            return [group for group in groups if any(edit.file.old_path in named_files for edit in group)]
        return [] if any(self._reach.places.values()) else groups

    def _is_spoken_of(self, group: Group) -> bool:
        return self._closeness(group) == Closeness.NAMED or any(map(self._reach.is_spoken_of, group))

    def _without_riders(self, close: list[Group]) -> list[Group]:
        """Faint closeness will do for the only candidate, but not beside a fix that has no link with it."""
        firm = set(filter(self._is_firm, close))
        fix = [edit for group in firm for edit in group]
        if not fix:
            return close
        return [group for group in close if group in firm or _is_linked(group, fix)]

    def _is_firm(self, group: Group) -> bool:
        if any(map(self._reach.echoes_issue, group)):
            return True
        return self._closeness(group) > Closeness.WORDS and not all(map(self._reach.is_only_implied, group))

    def suspects(self) -> str:
        """Where the issue does point, for a hint."""
        files = self._ranking.files
        if not files:
            return ""
        path = max(files, key=files.__getitem__)
        chances = self._ranking.symbol_chances(path)
        name = max(chances, key=chances.__getitem__).name
        return f"`{name}` in {path}" if name else path


def _is_linked(group: Group, fix: list[LocalEdit]) -> bool:
    """One uses the other, or the group sets up an attribute that the fix reads."""
    defined_by_fix = {edit.symbol.short_name for edit in fix}
    used_by_fix = {name for edit in fix for name in edit.body_names}
    for edit in group:
        if edit.symbol.short_name in used_by_fix or edit.body_names & defined_by_fix:
            return True
        sets_up = edit.symbol.kind != "function" or edit.symbol.short_name.startswith("__")
        if sets_up and not edit.is_new and (edit.mentions - {"self"}) & used_by_fix:
            return True
    return False
