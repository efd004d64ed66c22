"""What a review and a fix produce."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

from fixer_bot.budget import Cost

if TYPE_CHECKING:
    from fixer_bot.repo.change import Change

Severity = Literal["error", "warning", "note"]
Status = Literal["passed", "failed", "skipped", "error"]
Evidence = Literal["reproduced", "finding", "reviewed", "none"]
ProofKind = Literal["example", "finding", "own-test", "independent-test"]
Outcome = Literal["fixed", "held", "rejected", "no_fix", "error"]
StopReason = Literal[
    "passed",
    "revisions_spent",
    "no_progress",
    "budget",
    "declined",
    "nothing_to_try",
    "not_reproduced",
    "error",
]

_STRONGEST_FIRST: tuple[Evidence, ...] = ("reproduced", "finding")


@dataclass(frozen=True)
class Finding:
    """One thing that a change causes. Only an `error` blocks."""

    rule: str
    severity: Severity
    path: str | None
    line: int | None
    message: str
    hint: str = ""
    needs_approval: bool = False
    test: str = field(default="", compare=False, repr=False)  # the one that it is about; not stored

    @property
    def reviewer(self) -> str:
        return self.rule.partition("/")[0]

    @property
    def blocks(self) -> bool:
        return self.severity == "error"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.path and self.line else self.path or ""


@dataclass(frozen=True)
class Proof:
    """Something that failed before the change and passes after it."""

    kind: ProofKind
    detail: str


_PROOF_BY_EVIDENCE: dict[Evidence, Proof] = {
    "reproduced": Proof("example", "the issue's example failed before and passes now"),
    "finding": Proof("finding", "the finding that the issue reports is gone"),
}


def proof_from(evidence: Collection[Evidence]) -> tuple[Proof, ...]:
    return tuple(shown for kind, shown in _PROOF_BY_EVIDENCE.items() if kind in evidence)


@dataclass(frozen=True)
class Verdict:
    """One reviewer's answer. `name` and `seconds` are filled in for the reviewer."""

    findings: tuple[Finding, ...] = ()
    detail: str = ""
    evidence: Evidence = "none"
    ran: Literal["yes", "skipped", "error"] = "yes"
    score: float | None = None
    over_budget: bool = False  # the run's own limit cut it off, which is no crash
    name: str = ""
    seconds: float = 0.0
    proof: tuple[Proof, ...] = ()  # besides what `evidence` stands for
    unchecked: tuple[str, ...] = ()  # what a check that ran had to leave out, each as a phrase
    outdated: tuple[
        str, ...
    ] = ()  # old tests that a reader of the issue alone corrected, as the change needs

    @classmethod
    def skipped(cls, reason: str) -> Verdict:
        return cls(detail=reason, ran="skipped")

    @property
    def status(self) -> Status:
        if any(finding.blocks for finding in self.findings):
            return "failed"
        return "passed" if self.ran == "yes" else self.ran


@dataclass(frozen=True)
class Review:
    """Every reviewer's verdict on one change."""

    verdicts: tuple[Verdict, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for verdict in self.verdicts for finding in verdict.findings)

    def with_findings(self, alter: Callable[[Finding], Finding]) -> Review:
        return Review(tuple(replace(v, findings=tuple(map(alter, v.findings))) for v in self.verdicts))

    def discounting(self, evidence: Evidence) -> Review:
        return Review(
            tuple(replace(v, evidence="none") if v.evidence == evidence else v for v in self.verdicts)
        )

    @property
    def blocking(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.blocks)

    @property
    def blocked_by(self) -> tuple[str, ...]:
        """The rules that block, each once."""
        return tuple(dict.fromkeys(finding.rule for finding in self.blocking))

    @property
    def judgement(self) -> Literal["passed", "rejected", "unchecked"]:
        return "passed" if self.passed else "rejected" if self.blocking else "unchecked"

    @property
    def error(self) -> str | None:
        """Why the change could not be judged, unless a finding rejects it anyway."""
        crashes = [f"{v.name} could not check: {v.detail}" for v in self.verdicts if v.ran == "error"]
        return "; ".join(crashes) if crashes and not self.blocking else None

    @property
    def passed(self) -> bool:
        return not self.blocking and self.error is None

    @property
    def holds(self) -> tuple[Finding, ...]:
        """The findings that a person must look at before the change is written."""
        return tuple(finding for finding in self.findings if finding.needs_approval)

    @property
    def approvable(self) -> bool:
        """No fault was found, and each check that could not run has put the change to a person."""
        unfinished = [verdict for verdict in self.verdicts if verdict.ran == "error"]
        return not self.blocking and all(Review((verdict,)).holds for verdict in unfinished)

    @property
    def proof(self) -> tuple[Proof, ...]:
        if not self.approvable:
            return ()
        by_evidence = proof_from([verdict.evidence for verdict in self.verdicts])
        by_tests = [shown for verdict in self.verdicts for shown in verdict.proof]
        return (*by_evidence, *by_tests)

    @property
    def evidence(self) -> Evidence:
        if not self.approvable:
            return "none"
        shown = {verdict.evidence for verdict in self.verdicts}
        return next((evidence for evidence in _STRONGEST_FIRST if evidence in shown), "reviewed")

    @property
    def score(self) -> float:
        """From 0 to 1, in bands: proven above 0.8, only reviewed above 0.5, untested 0.5, faulty below."""
        warnings = sum(finding.severity == "warning" for finding in self.findings)
        if self.passed:
            opinion = min((v.score for v in self.verdicts if v.score is not None), default=1.0)
            band = 0.8 if self.proof else 0.55
            return round(band + 0.2 * opinion / (1 + 0.1 * warnings), 3)
        if self.approvable:
            return 0.5
        # A draft that fixes the bug untidily is a better start than a tidy one that fixes nothing.
        works = any(verdict.proof or verdict.evidence in _STRONGEST_FIRST for verdict in self.verdicts)
        band = 0.25 if works else 0
        return round(band + 0.24 / (1 + 0.25 * len(self.blocking) + 0.02 * warnings), 3)

    @property
    def exit_code(self) -> int:
        return {"passed": 0, "rejected": 1, "unchecked": 3}[self.judgement]


@dataclass(frozen=True)
class Attempt:
    """A reviewed draft or revision. `patch` is masked; `change` is readable only while the run lasts."""

    number: int
    generator: str
    patch: str
    review: Review
    paths: tuple[str, ...]
    change: Change = field(repr=False, compare=False)
    summary: str = ""
    kind: str = ""

    @property
    def score(self) -> float:
        return self.review.score

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.review.findings


@dataclass(frozen=True)
class Question:
    """What a generator that gave up would like to know: the result that some code should give."""

    code: tuple[str, ...] = ()  # statements, of which the last is asked about; none for the example
    choices: tuple[str, ...] = ()  # as a prompt would show them: each alternative's, then perhaps the base's


@dataclass(frozen=True)
class FixResult:
    """How a run ended. `reason` explains any ending but a pass.

    `alternatives` are patches that the generator could not choose between, and `rivals` are their reviews.
    """

    run: str
    outcome: Outcome
    stop_reason: StopReason
    attempts: tuple[Attempt, ...] = ()
    written: bool = False
    reason: str = ""
    alternatives: tuple[str, ...] = ()
    cost: Cost = Cost()  # noqa: RUF009
    rivals: tuple[Attempt, ...] = ()
    question: Question | None = None

    @property
    def best(self) -> Attempt | None:
        return best_attempt(self.attempts)

    @property
    def patch(self) -> str | None:
        return self.best.patch if self.best else None

    @property
    def evidence(self) -> Evidence:
        return self.best.review.evidence if self.best and self.exit_code == 0 else "none"

    @property
    def proof(self) -> tuple[Proof, ...]:
        return self.best.review.proof if self.best and self.exit_code == 0 else ()

    @property
    def exit_code(self) -> int:
        return {"fixed": 0, "held": 0, "rejected": 1, "no_fix": 1, "error": 3}[self.outcome]


class _Scored(Protocol):
    @property
    def score(self) -> float: ...


_AnyAttempt = TypeVar("_AnyAttempt", bound=_Scored)


def best_attempt(attempts: Sequence[_AnyAttempt]) -> _AnyAttempt | None:
    """The highest score; of equals the latest, which has answered the most findings."""
    return max(reversed(attempts), key=lambda attempt: attempt.score, default=None)
