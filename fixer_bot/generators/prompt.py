"""What any generator that reads prose is told: the issue, what memory knows, and the findings to answer."""

from collections.abc import Sequence
from dataclasses import replace

from fixer_bot.context import Context
from fixer_bot.models.prompts import quoted, render, sendable
from fixer_bot.results import Attempt, Finding
from fixer_bot.running.testing.suite import suite_of

_MOST_FINDINGS = 40


def briefing(context: Context, limit: int | None = None) -> str:
    """The task in Markdown, masked. `limit` caps each quoted part, in characters."""
    issue, best = context.issue, context.best
    parts = [
        render("task", issue=quoted(replace(issue, hint="").text, limit)) if issue else render("no-issue")
    ]
    if issue and issue.hint:
        parts.append(render("hint", hint=quoted(replace(issue, title="", body="").text, limit)))
    if issue and (targets := [it.target for it in issue.examples if it.supplied and it.target]):
        parts.append(render("must-pass", checks=quoted("\n".join(targets), limit)))
    if issue and can_be_tested(context):
        parts.append(render("proof-wanted"))
    if context.memory.text:
        parts.append(render("memory", memory=quoted(context.memory.text, limit)))
    if best:
        parts.append(_reviewed("revise", best, limit))
        if context.attempts[-1] is not best:
            parts.append(_reviewed("set-aside", context.attempts[-1], limit))
    return sendable("\n\n".join(parts)) + "\n"


def can_be_tested(context: Context) -> bool:
    """Whether the project has tests, so that a patch's own could prove it. A lint finding needs none."""
    if context.runner is None or (context.issue and context.issue.findings):
        return False
    return bool(suite_of(context.runner).files(context.base))


def _reviewed(template: str, attempt: Attempt, limit: int | None) -> str:
    patch, findings = quoted(attempt.patch, limit), quoted(listed_findings(attempt.findings), limit)
    return render(template, number=attempt.number, patch=patch, findings=findings)


def listed_findings(findings: Sequence[Finding]) -> str:
    """Those that block come first."""
    ordered = sorted(findings, key=lambda finding: not finding.blocks)
    listed = [_listed(finding) for finding in ordered[:_MOST_FINDINGS]]
    if len(findings) > _MOST_FINDINGS:
        listed.append(f"and {len(findings) - _MOST_FINDINGS} more")
    return "\n".join(listed)


def _listed(finding: Finding) -> str:
    place = f" at {finding.place}" if finding.place else ""
    hint = f"\n    hint: {finding.hint}" if finding.hint else ""
    return f"{finding.severity} {finding.rule}{place}: {finding.message}{hint}"
