"""Results for a person at a terminal. Colour is dropped in a pipe and under NO_COLOR."""

from __future__ import annotations

import os
import textwrap
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from fixer_bot.budget import Cost
from fixer_bot.report.shown import NO_PROOF, Shown
from fixer_bot.results import Attempt, Finding, FixResult, Review
from fixer_bot.text import plural, printable

if TYPE_CHECKING:
    from fixer_bot.memory.runs import StoredAttempt

_SEVERITY = {"error": "red", "warning": "yellow", "note": "cyan"}
_STATUS = {"passed": ("✓", "green"), "failed": ("✗", "red"), "skipped": ("-", None), "error": ("!", "red")}


def paint(text: str, colour: str | None = None, **style: Any) -> str:
    """Style text that may come from a stranger."""
    return click.style(printable(text), fg=colour, **style)


def show(line: str = "", *, err: bool = False) -> None:
    colour = False if os.environ.get("NO_COLOR") else True if os.environ.get("FORCE_COLOR") else None
    click.echo(line, err=err, color=colour)


def warn(message: str) -> None:
    show(f"{paint('warning:', 'yellow', bold=True)} {paint(message)}", err=True)


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{round(seconds) // 60} min {round(seconds) % 60} s"


def price(usd: float | None) -> str:
    return "price unknown" if usd is None else f"${usd:.4f}" if 0 < usd < 1 else f"${usd:,.2f}"


def spending(cost: Cost) -> str:
    return duration(cost.seconds) + (f", {cost.tokens:,} tokens, {price(cost.usd)}" if cost.tokens else "")


def _indented(text: str, depth: int) -> str:
    return textwrap.indent(text, " " * depth)


def _print_finding(finding: Finding) -> None:
    place = paint(finding.place, bold=True) + " " if finding.place else ""
    show(f"  {place}{paint(finding.severity, _SEVERITY[finding.severity])} {paint(finding.rule, bold=True)}")
    show(_indented(printable(finding.message), 4))
    if finding.hint:
        show(paint(_indented(finding.hint, 4), dim=True))


def marks(review: Review) -> str:
    """Each reviewer's status, on one line."""
    shown = []
    for verdict in review.verdicts:
        mark, colour = _STATUS[verdict.status]
        shown.append(paint(f"{mark} {verdict.name}", colour, dim=colour is None))
    return "  " + "  ".join(shown)


def _print_verdicts(review: Review, *, details: bool) -> None:
    show(marks(review))
    for verdict in review.verdicts:
        if verdict.detail and (verdict.ran == "error" or details):
            name = f"{verdict.name} skipped" if verdict.ran == "skipped" else verdict.name
            show(paint(_indented(f"{name}: {verdict.detail}", 2), dim=verdict.ran != "error"))
    advised: set[str] = set()  # one cause often has many findings, and the same advice for each
    for finding in sorted(dict.fromkeys(review.findings), key=lambda each: not each.blocks):
        advice = finding.hint.split("\n")
        _print_finding(replace(finding, hint="\n".join(line for line in advice if line not in advised)))
        advised.update(advice)


def print_diff(patch: str) -> None:
    in_header = False
    for line in patch.removesuffix("\n").split("\n"):
        line = line.removesuffix("\r")
        in_header = line.startswith("diff --git ") or (in_header and not line.startswith("@@"))
        if in_header:
            show(paint(line, bold=True))
        else:
            show(paint(line, {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])))


def print_shown(shown: Shown) -> None:
    for title, entries in shown.sections.items():
        show(paint(f"{title}:", bold=True))
        for entry in entries:
            show(_indented(printable(entry), 2))


def print_review(review: Review, *, details: bool, warn_only: bool) -> None:
    _print_verdicts(review, details=details)
    if review.passed:  # its differences stand just above, as findings
        print_shown(replace(Shown.by(review), differences=()))
    show(conclusion(review, warn_only=warn_only))


def conclusion(review: Review, *, warn_only: bool) -> str:
    warnings = sum(finding.severity == "warning" for finding in review.findings)
    also = f", {plural(warnings, 'warning')}" if warnings else ""
    blocked = "Would be blocked" if warn_only else "Blocked"
    said = {
        "passed": f"Passed{also}.",
        "rejected": f"{blocked}: {plural(len(review.blocking), 'error')}{also}.",
        "unchecked": "Not passed: a check could not run.",
    }
    return paint(said[review.judgement], "green" if review.passed else "red", bold=True)


def print_attempt(attempt: Attempt | StoredAttempt, *, details: bool) -> None:
    review = attempt.review
    title = f"{paint(f'Attempt {attempt.number}', bold=True)} by {printable(attempt.generator)}"
    judgement = paint(review.judgement, "green" if review.passed else "red", bold=True)
    show(f"\n{title}: {judgement}, score {attempt.score:.2f}")
    if attempt.summary:
        show(_indented(printable(attempt.summary), 2))
    _print_verdicts(review, details=details)


def print_ending(result: FixResult) -> None:
    """What follows the attempts: the patch, and a last line on what was written and why."""
    if best := result.best:
        show()
        if not best.review.passed:
            why = f", blocked by {', '.join(best.review.blocked_by)}" if best.review.blocking else ""
            show(paint(f"The best was attempt {best.number}{why}:", bold=True))
        print_diff(best.patch)
        if result.exit_code == 0:
            show()
            print_shown(Shown.by(best.review))
    if result.reason:
        show("\n" + printable(result.reason[0].upper() + result.reason[1:]))
    for number, patch in enumerate(result.alternatives, 1):
        show(paint(f"\nAlternative {number}, {_standing_of(number, result)}:", bold=True))
        print_diff(patch)
    show(
        paint(
            f"\nRun {result.run}: {plural(len(result.attempts), 'attempt')}, {spending(result.cost)}",
            dim=True,
        )
    )
    show(paint(_last_line(result), "green" if result.exit_code == 0 else "red", bold=True))


def _standing_of(alternative: int, result: FixResult) -> str:
    review = next((rival.review for rival in result.rivals if rival.number == alternative), None)
    if review is None or not (review.approvable or review.blocking):
        return "not reviewed"
    if review.blocking:
        return f"blocked by {', '.join(review.blocked_by)}"
    passed = "which a person must look at" if review.holds else "which passed review"
    return f"{passed} (`fixer-bot approve {result.run} --alternative {alternative}` writes it)"


def _last_line(result: FixResult) -> str:
    kinds = ", ".join(dict.fromkeys(shown.kind for shown in result.proof))
    evidence = f"Proof: {kinds}." if kinds else NO_PROOF
    if result.written and result.best:
        return f"Fixed: wrote {', '.join(result.best.paths)}. {evidence}"
    return {
        "fixed": f"Passed, and nothing was written, as asked. {evidence}",
        "held": f"Held, nothing written: `fixer-bot approve {result.run}` writes it. {evidence}",
        "rejected": "Rejected: no attempt passed. Nothing was written.",
        "no_fix": "No fix found. Nothing was written.",
        "error": "Could not finish. Nothing was written.",
    }[result.outcome]
