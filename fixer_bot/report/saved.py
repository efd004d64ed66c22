"""A run's report as it is saved for `propose`, and read back by a job that can't trust it."""

from __future__ import annotations

from dataclasses import MISSING, dataclass, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from fixer_bot.budget import Cost
from fixer_bot.results import (
    Attempt,
    Evidence,
    Finding,
    Outcome,
    Proof,
    Status,
    StopReason,
    best_attempt,
)


@dataclass(frozen=True)
class SavedIssue:
    """`threads` are the keys of the review threads that the run answered; an issue has none."""

    title: str = ""
    excerpt: str = ""
    number: int | None = None
    url: str = ""
    threads: tuple[str, ...] = ()


@dataclass(frozen=True)
class SavedVerdict:
    name: str
    status: Status
    detail: str
    unchecked: tuple[str, ...] = ()


@dataclass(frozen=True)
class SavedAttempt:
    generator: str
    summary: str
    patch: str
    score: float
    findings: tuple[Finding, ...]
    reviewers: tuple[SavedVerdict, ...]

    @classmethod
    def of(cls, attempt: Attempt) -> SavedAttempt:
        verdicts = tuple(
            SavedVerdict(verdict.name, verdict.status, verdict.detail, verdict.unchecked)
            for verdict in attempt.review.verdicts
        )
        return cls(
            attempt.generator, attempt.summary, attempt.patch, attempt.score, attempt.findings, verdicts
        )


@dataclass(frozen=True)
class Report:
    """`base` is the commit that the run started from; `uncommitted`, that it also had work on top of it."""

    issue: SavedIssue
    outcome: Outcome
    stop_reason: StopReason
    reason: str = ""
    run: str = ""
    evidence: Evidence = "none"
    attempts: tuple[SavedAttempt, ...] = ()
    alternatives: tuple[str, ...] = ()
    cost: Cost | None = None
    base: str | None = None
    uncommitted: bool = False
    patch_sha256: str | None = None
    proof: tuple[Proof, ...] = ()

    @property
    def passed(self) -> bool:
        return self.outcome in ("fixed", "held")

    @property
    def best(self) -> SavedAttempt | None:
        return best_attempt(self.attempts)


def read_report(document: object) -> Report:
    """Raises ValueError, naming the field, for anything of another shape."""
    report: Report = _read(Report, document, "the report")
    return report


def _read(kind: Any, value: Any, name: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None else _read(arguments[0], value, name)
    if origin is tuple and isinstance(value, list):
        return tuple(_read(arguments[0], item, name) for item in value)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        hints = get_type_hints(kind)
        wanted = (each.name for each in fields(kind) if each.name in value or each.default is MISSING)
        return kind(**{key: _read(hints[key], value.get(key), f"`{key}`") for key in wanted})
    if origin is Literal and value in arguments:
        return value
    if type(value) in (int, float) and not abs(value) < 2**63:
        raise ValueError(f"{name} is out of range")
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    raise ValueError(f"{name} is missing or not what it should be")
