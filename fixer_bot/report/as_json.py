"""The JSON that programs read. Keys are only ever added within one schema number."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from fixer_bot.results import Attempt, Finding, FixResult, Review, Verdict

if TYPE_CHECKING:
    from fixer_bot.memory.runs import StoredAttempt

SCHEMA = 1
Json = dict[str, Any]


def finding_json(finding: Finding) -> Json:
    return {key: getattr(finding, key) for key in ("rule", "severity", "path", "line", "message", "hint")}


def _verdict_json(verdict: Verdict) -> Json:
    fields = {key: getattr(verdict, key) for key in ("name", "status", "seconds", "detail")}
    return fields | {"unchecked": list(verdict.unchecked)}


def review_json(review: Review) -> Json:
    return {
        "schema": SCHEMA,
        "passed": review.passed,
        "findings": [finding_json(finding) for finding in review.findings],
        "reviewers": [_verdict_json(verdict) for verdict in review.verdicts],
        "proof": [asdict(shown) for shown in review.proof],
    } | ({"error": review.error} if review.error else {})


def attempt_json(attempt: Attempt | StoredAttempt) -> Json:
    review = review_json(attempt.review)
    return {
        "generator": attempt.generator,
        "summary": attempt.summary,
        "patch": attempt.patch,
        "score": attempt.score,
        "findings": review["findings"],
        "reviewers": review["reviewers"],
    }


def fix_json(result: FixResult) -> Json:
    return {
        "schema": SCHEMA,
        "run": result.run or None,
        "outcome": result.outcome,
        "stop_reason": result.stop_reason,
        "reason": result.reason,
        "written": result.written,
        "patch": result.patch,
        "evidence": result.evidence,
        "proof": [asdict(shown) for shown in result.proof],
        "attempts": [attempt_json(attempt) for attempt in result.attempts],
        "alternatives": list(result.alternatives),
        "rivals": [attempt_json(rival) | {"alternative": rival.number} for rival in result.rivals],
        "question": asdict(result.question) if result.question else None,
        "cost": asdict(result.cost),
    } | ({"error": result.reason} if result.outcome == "error" else {})


def error_json(command: str, message: str) -> Json:
    """A command that could not start still answers in its usual shape."""
    usual = {
        "fix": fix_json(FixResult("", "error", "error", reason=message)),
        "review": review_json(Review(())) | {"passed": False},
        "locate": {"locations": []},
    }
    return {"schema": SCHEMA, **usual.get(command, {}), "error": message}
