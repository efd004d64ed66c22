"""Results for a person at a terminal. Colour is dropped in a pipe and under NO_COLOR."""

import os
import textwrap
from typing import Any

import click

from fixer_bot.results import Attempt, Finding, FixResult, Review
from fixer_bot.text import plural, printable

_SEVERITY = {"error": "red", "warning": "yellow", "note": "cyan"}
_STATUS = {"passed": ("✓", "green"), "failed": ("✗", "red"), "skipped": ("-", None), "error": ("!", "red")}
_EVIDENCE = {
    "reproduced": "the issue's example failed before and passes now",
    "finding": "the finding that the issue reports is gone",
    "reviewed": "it passed review, but was not shown to fix the issue",
    "none": "none",
}


def paint(text: str, colour: str | None = None, **style: Any) -> str:
    """Style text that may come from a stranger."""
    return click.style(printable(text), fg=colour, **style)


def show(line: str = "", *, err: bool = False) -> None:
    colour = False if os.environ.get("NO_COLOR") else True if os.environ.get("FORCE_COLOR") else None
    click.echo(line, err=err, color=colour)


def _indented(text: str, depth: int) -> str:
    return textwrap.indent(text, " " * depth)


def print_finding(finding: Finding) -> None:
    place = paint(finding.place, bold=True) + " " if finding.place else ""
    show(f"  {place}{paint(finding.severity, _SEVERITY[finding.severity])} {paint(finding.rule, bold=True)}")
    show(_indented(printable(finding.message), 4))
    if finding.hint:
        show(paint(_indented(finding.hint, 4), dim=True))


def print_verdicts(review: Review, *, details: bool) -> None:
    marks = []
    for verdict in review.verdicts:
        mark, colour = _STATUS[verdict.status]
        marks.append(paint(f"{mark} {verdict.name}", colour, dim=colour is None))
    show("  " + "  ".join(marks))
    for verdict in review.verdicts:
        if verdict.detail and (verdict.ran == "error" or details):
            skipped = " skipped" * (verdict.ran == "skipped")
            show(
                paint(_indented(f"{verdict.name}{skipped}: {verdict.detail}", 2), dim=verdict.ran != "error")
            )
    for finding in sorted(review.findings, key=lambda each: not each.blocks):
        print_finding(finding)


def print_diff(patch: str) -> None:
    in_header = False
    for line in patch.removesuffix("\n").split("\n"):
        line = line.removesuffix("\r")
        in_header = line.startswith("diff --git ") or (in_header and not line.startswith("@@"))
        if in_header:
            show(paint(line, bold=True))
        else:
            show(paint(line, {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])))


def print_review(review: Review, *, details: bool, warn_only: bool) -> None:
    print_verdicts(review, details=details)
    warnings = sum(finding.severity == "warning" for finding in review.findings)
    also = f", {plural(warnings, 'warning')}" if warnings else ""
    if review.passed:
        show(paint(f"Passed{also}.", "green", bold=True))
    elif review.blocking:
        verb = "Would be blocked" if warn_only else "Blocked"
        show(paint(f"{verb}: {plural(len(review.blocking), 'error')}{also}.", "red", bold=True))
    else:
        show(paint("Not passed: a check could not run.", "red", bold=True))


def print_attempt(attempt: Attempt) -> None:
    review = attempt.review
    word, colour = (
        ("passed", "green") if review.passed else ("rejected" if review.blocking else "unchecked", "red")
    )
    title = f"{paint(f'Attempt {attempt.number}', bold=True)} by {printable(attempt.generator)}"
    show(f"\n{title}: {paint(word, colour, bold=True)}, score {attempt.score:.2f}")
    if attempt.summary:
        show(_indented(printable(attempt.summary), 2))
    print_verdicts(review, details=review.passed)


def print_ending(result: FixResult) -> None:
    """What follows the attempts: the patch, and a last line on what was written and why."""
    best = result.best
    if best:
        show()
        if not best.review.passed:
            rules = ", ".join(dict.fromkeys(finding.rule for finding in best.review.blocking))
            show(
                paint(
                    f"The best was attempt {best.number}" + (f", blocked by {rules}:" if rules else ":"),
                    bold=True,
                )
            )
        print_diff(best.patch)
    if result.reason:
        show("\n" + printable(result.reason[0].upper() + result.reason[1:]))
    for number, patch in enumerate(result.alternatives, 1):
        show(paint(f"\nAlternative {number}, not reviewed:", bold=True))
        print_diff(patch)
    show(paint(f"\n{_spent(result)}", dim=True))
    show(paint(last_line(result), "green" if result.exit_code == 0 else "red", bold=True))


def _spent(result: FixResult) -> str:
    cost = result.cost
    price = "price unknown" if cost.usd is None else f"${cost.usd:.4f}"
    model = f", {cost.tokens:,} tokens, {price}" if cost.tokens else ""
    return f"Run {result.run}: {plural(len(result.attempts), 'attempt')}, {cost.seconds:.1f} s{model}"


def last_line(result: FixResult) -> str:
    evidence = f"Evidence: {_EVIDENCE[result.evidence]} ({result.evidence})."
    if result.written and result.best:
        paths = result.best.paths
        return (
            f"Fixed: wrote {', '.join(paths) if len(paths) <= 3 else plural(len(paths), 'file')}. {evidence}"
        )
    return {
        "fixed": f"Passed, and nothing was written, as asked. {evidence}",
        "held": f"Held, nothing written: `fixer-bot approve {result.run}` writes it. {evidence}",
        "rejected": "Rejected: no attempt passed. Nothing was written.",
        "no_fix": "No fix found. Nothing was written.",
        "error": "Could not finish. Nothing was written.",
    }[result.outcome]
