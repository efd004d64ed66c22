"""A report in Markdown: a pull request's description, or the comment that says why there is none.

Every text in a report may be a stranger's, so each passes through `quoting`, whose limits also keep the
whole under the 65,536 characters that GitHub takes.
"""

import re
from collections.abc import Iterable, Sequence

from fixer_bot.report.quoting import block, code, words
from fixer_bot.report.saved import Report, SavedAttempt
from fixer_bot.report.shown import Shown
from fixer_bot.results import Finding, proof_from
from fixer_bot.text import plural

_ENDINGS = {
    "rejected": "No attempt passed review",
    "no_fix": "No fix was found",
    "error": "The run could not finish",
}
_NO_PROOF = "None. The reviewers passed this change, but it was **not shown to fix the issue**."
_ROWS = 20
_MOST_ENTRIES = 8
_FENCE = re.compile(r"(?m)^ {0,3}(```+|~~~+)[\w+-]*$\n?")  # inside our own block, it would only be litter


def describe_fix(report: Report, paths: Sequence[str], notes: Sequence[str] = ()) -> str:
    """`notes` are our own Markdown, about the base."""
    best, issue = report.best, report.issue
    if report.uncommitted:
        notes = [*notes, "It was reviewed together with uncommitted work, which is not part of it."]
    files = [f"- {code(path)}" for path in paths[:_ROWS]]
    files += [f"- and {len(paths) - _ROWS} more"] if len(paths) > _ROWS else []
    wrong = [block(_FENCE.sub("", issue.excerpt) or issue.title, limit=1500)]
    return _document(
        *_shown(report, notes),
        _section("What the review asked" if issue.threads else "What was wrong", wrong),
        _section("What changed", [block(best.summary) if best and best.summary else "", "\n".join(files)]),
        _review(best),
        _attempts(report),
        _cost(report),
    )


def _shown(report: Report, notes: Sequence[str]) -> list[str]:
    findings, verdicts = (report.best.findings, report.best.reviewers) if report.best else ((), ())
    shown = Shown.of(report.proof or proof_from([report.evidence]), findings, verdicts)
    sections = {"Proof": _NO_PROOF}
    for title, entries in shown.sections.items():
        sections[title] = "\n".join(f"- {words(entry)}" for entry in entries[:_MOST_ENTRIES])
    sections["Proof"] = _document(sections["Proof"], f"Evidence: `{report.evidence}`.", *notes)
    return [_section(title, [content]) for title, content in sections.items()]


def describe_failure(report: Report) -> str:
    best = report.best
    patches = [("The best attempt, which did not pass", best.patch)] if best else []
    patches += [
        (f"Alternative {number}, not reviewed", patch)
        for number, patch in enumerate(report.alternatives[:3], 1)
    ]
    return _document(
        f"**{_ENDINGS[report.outcome]}**, so fixer-bot pushed nothing (`{report.stop_reason}`).",
        block(report.reason) if report.reason else "",
        _review(best),
        *(_folded(title, block(patch, "diff", 4000)) for title, patch in patches),
        _attempts(report),
        _cost(report),
    )


def describe_obstacle(reason: str) -> str:
    return _document("**A fix passed review**, but fixer-bot did not push it.", block(reason))


def list_findings(findings: Iterable[Finding]) -> str:
    return "\n".join(
        f"{each.severity} {each.rule}{each.place and f' at {each.place}'}: {each.message}"
        + (f"\n  {each.hint}" if each.hint else "")
        for each in sorted(findings, key=lambda each: not each.blocks)
    )


def _review(attempt: SavedAttempt | None) -> str:
    if attempt is None:
        return ""
    rows = [(code(each.name), each.status, words(each.detail)) for each in attempt.reviewers]
    findings = block(list_findings(attempt.findings), limit=6000) if attempt.findings else ""
    return _section("Review", [_table(("Reviewer", "Verdict", "Detail"), rows), findings])


def _attempts(report: Report) -> str:
    rows = []
    for number, attempt in enumerate(report.attempts[:4], 1):
        rules = list(dict.fromkeys(each.rule for each in attempt.findings if each.blocks))
        blocked = ", ".join(map(code, rules[:4])) + ", …" * (len(rules) > 4)
        rows.append((str(number), code(attempt.generator), f"{attempt.score:.2f}", blocked or "nothing"))
    return _section("Attempts", [_table(("Attempt", "By", "Score", "Blocked by"), rows)]) if rows else ""


def _cost(report: Report) -> str:
    cost = report.cost
    if cost is None:
        return ""
    spent = f"{plural(len(report.attempts), 'attempt')}, {cost.seconds:.0f} s"
    if cost.tokens:
        spent += f", {cost.tokens:,} tokens"
    price = "price unknown" if cost.usd is None else f"{cost.usd:.4f} USD"
    return f"Cost: {spent}, {price}. Made by fixer-bot, run {code(report.run)}."


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows[:_ROWS]))


def _folded(title: str, content: str) -> str:
    return _document(f"<details><summary>{title}</summary>", content, "</details>")


def _section(title: str, parts: Iterable[str]) -> str:
    return _document(f"### {title}", *parts)


def _document(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
