"""What a review showed, in the order of every report: the proof, what behaves differently, what was left."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from fixer_bot.results import Finding, Proof, Review, Status
from fixer_bot.settings.roster import traits_of

NO_PROOF = "The reviewers passed this change, but it was not shown to fix anything."


class _Verdict(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def status(self) -> Status: ...
    @property
    def detail(self) -> str: ...
    @property
    def unchecked(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Shown:
    """Each entry may hold a stranger's text."""

    proof: Sequence[str]
    differences: Sequence[str]
    unchecked: Sequence[str]

    @classmethod
    def by(cls, review: Review) -> "Shown":
        return cls.of(review.proof, review.findings, review.verdicts)

    @classmethod
    def of(cls, proof: Iterable[Proof], findings: Iterable[Finding], verdicts: Iterable[_Verdict]) -> "Shown":
        unchecked = []
        for verdict in verdicts:
            left = (
                [verdict.detail or "it could not finish"] if verdict.status == "error" else verdict.unchecked
            )
            unchecked += [f"{verdict.name}: {phrase}" for phrase in left]
        return cls(
            [f"{shown.detail} ({shown.kind})" for shown in proof],
            [found.message.split("\n")[0] for found in findings if _is_difference(found)],
            unchecked,
        )

    @property
    def sections(self) -> dict[str, Sequence[str]]:
        """Those that have something to say, by title."""
        titled = {"Proof": self.proof, "Behaves differently": self.differences, "Not checked": self.unchecked}
        return {title: entries for title, entries in titled.items() if entries}


def _is_difference(found: Finding) -> bool:
    return found.rule.partition("/")[2] in traits_of(found.reviewer).differences
