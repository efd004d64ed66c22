"""The credentials in the base that an issue complains of."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fixer_bot.python.roles import roles_of
from fixer_bot.reviewers.secrets.scanning import SIZE_LIMIT, Found, in_files, scan
from fixer_bot.secrets.assignments import assignments
from fixer_bot.secrets.detection import Credential, readable
from fixer_bot.secrets.known import remember
from fixer_bot.secrets.values import words

if TYPE_CHECKING:
    from fixer_bot.context import Context
    from fixer_bot.issue.model import Issue, ReportedFinding

_EVERY = re.compile(r"(?i)\b(secrets|credentials|keys|tokens|passwords|all of them|both)\b(?![/.-]\w)")
_NOUN = r"(?:secret|password|credential|token|key)s?"
_TO_ENVIRONMENT = re.compile(
    rf"(?is)^(?=.*{_NOUN}\b)(?=.*\benv(ironment)?\b)"
    r"(?=.*\b(hard.?coded|move|instead|plain.?text|literal"
    r"|in (the )?(source|code|repo\w*|git)|should come)\b)"
)
# "The hard-coded token limit is too low" reports no token.
_ABOUT_ONE = re.compile(
    rf"(?i)\b{_NOUN} (limit|length|list|name|field|type|expir\w+"
    r"|lifetime|timeout|url|endpoint|policy|count|size)"
)
_RUFFS_CODES = ("S105", "S106", "S107")
_RARE = 10  # to mask a shorter word everywhere would make the code unreadable
_UNTELLING = {"key", "token", "secret", "string", "random"}


def reported_secrets(context: Context) -> list[Found]:
    issue = context.issue
    if issue is None:
        return []
    found = [each for report in _reports(issue) for each in _meant_by(report, issue.text, context)]
    return list(dict.fromkeys(found))


def _reports(issue: Issue) -> list[ReportedFinding]:
    """A scanner's output is taken at its word; prose is read once more, for what it is really about."""
    from fixer_bot.issue.model import ReportedFinding

    reports = [each for each in issue.findings if each.reviewer == "secrets" or each.code in _RUFFS_CODES]
    if any(each.message for each in reports):
        return reports
    if _TO_ENVIRONMENT.search(issue.text):
        return reports or ([] if issue.examples else [ReportedFinding("secrets", "", "", None, "")])
    return [] if _ABOUT_ONE.search(issue.text) else reports


def _meant_by(report: ReportedFinding, issue: str, context: Context) -> list[Found]:
    base = context.base
    named = [path for path in base if report.path and report.is_in(path)]
    mentioned = set(re.findall(r"[\w.-]*\.\w+", issue))
    named = named or [path for path in base if path.rpartition("/")[2] in mentioned]
    found = list(in_files(base, named, context.budget))
    if not found:
        found = list(_plain_values(named, report, context)) if named else _anywhere(context)
    on_line = [each for each in found if report.line in each.lines]
    if on_line and report.message:
        return on_line
    by_name = [each for each in found if each.credential.value in issue or _variable(each, context) in issue]
    if on_line or by_name:
        return on_line + by_name
    by_kind = [each for each in found if _topic(each, context) & set(words(f"{issue} {report.message}"))]
    if by_kind and not _EVERY.search(issue):
        return by_kind
    return found if named or len(found) == 1 or _EVERY.search(issue) else []


def _plain_values(files: list[str], report: ReportedFinding, context: Context) -> Iterator[Found]:
    """What would pass for a placeholder, had the issue not called it a credential."""
    for path in (path for path in files if path.endswith(".py")):
        content = context.base.text(path)
        for name, role, match in assignments(content, path):
            line = content.count("\n", 0, match.start("value")) + 1
            is_assigned = not re.search(r"[=!]=", content[match.start() : match.start("value")])
            if line == report.line or (role != "vague" and is_assigned and " " not in match["value"]):
                kind = "password" if role == "password" else "key"
                credential = Credential(
                    "secrets/hard-coded", kind, match["value"], *match.span("value"), name
                )
                if len(credential.value) >= _RARE:
                    remember(credential.value)
                yield Found(path, range(line, line + 1), credential, is_word=True)


def _anywhere(context: Context) -> list[Found]:
    """In the product's own code, for an issue that names no file."""
    code = [path for path, entry in context.base.items() if path.endswith(".py") and entry.is_file]
    files = context.base.read_many(path for path in code if not roles_of(context.base).is_test(path))
    return [
        found
        for path, data in files
        if len(data) < SIZE_LIMIT
        for found in scan(path, readable(data), context.budget)
    ]


def _variable(found: Found, context: Context) -> str:
    """The name that the credential goes under, unless it is a plain word that any issue might use."""
    before = context.base.text(found.path)[: found.credential.start].rpartition("\n")[2]
    name = found.credential.name or "".join(re.findall(r"^\W*([\w.]+)", before))
    return name if "_" in name or name.isupper() else "\0"


def _topic(found: Found, context: Context) -> set[str]:
    """Words such as `stripe` or `database`, by which an issue tells one credential from another."""
    return (
        set(words(f"{found.credential.kind} {found.credential.name} {_variable(found, context)}"))
        - _UNTELLING
    )
