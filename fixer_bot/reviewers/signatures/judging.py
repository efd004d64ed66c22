"""Which breaks count: not those that the issue asks for, nor those that nothing in an application meets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.python.packaging import kind_of
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.results import Finding
from fixer_bot.reviewers.signatures.asked import is_asked_for
from fixer_bot.reviewers.signatures.breaks import Located
from fixer_bot.reviewers.signatures.callers import Callers
from fixer_bot.reviewers.signatures.comparison import public_breaks
from fixer_bot.reviewers.signatures.entry_points import broken_entry_points
from fixer_bot.reviewers.signatures.manual import is_undocumented
from fixer_bot.reviewers.signatures.modules import ModuleTable
from fixer_bot.reviewers.signatures.parameters import Break
from fixer_bot.settings import rulebook

# These get round mypy, in any kind of project.
_WEAKENINGS = ("dropped-annotation", "widened-annotation")
_PLACES = {"return": "the return value", "value": "its value"}


@dataclass
class Judgement:
    """`notes` say, for the verdict's detail, what was let through and why."""

    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def judged(files: Sequence[FileChange], change: Change, context: Context) -> Judgement:
    base, candidate = ModuleTable(change.base), ModuleTable(change.candidate)
    by_generator = context.author != "person"
    judgement = Judgement(list(broken_entry_points(change, base, candidate)))
    internal, undocumented = [], []
    for located in public_breaks(files, base, candidate, by_generator=by_generator):
        finding = _finding(located)
        if not by_generator and _only_takes_more(located.what):
            finding = replace(finding, severity="warning")
        if context.issue and is_asked_for(context.issue, located.subject, located.what):
            judgement.notes.append(f"as the issue asks, {finding.message}")
        elif not kind_of(change.base, context.settings.kind, located.module.path).is_application:
            if not by_generator and finding.blocks and is_undocumented(located, change.base):
                undocumented.append(located)
            else:
                judgement.findings.append(finding)
        elif located.what.rule in _WEAKENINGS:
            judgement.findings.append(finding if by_generator else replace(finding, severity="warning"))
        else:
            internal.append(located)
    if internal:
        _judge_in_application(internal, Callers(internal, base, candidate), judgement)
    if undocumented:
        callers = Callers(undocumented, base, candidate)
        judgement.findings += (_left_behind(each, callers) or _unpromised(each) for each in undocumented)
    return judgement


def _only_takes_more(what: Break) -> bool:
    """A parameter widened to `object` breaks no caller, and unlike `Any` it hides nothing from mypy."""
    return what.rule == "widened-annotation" and what.part not in _PLACES and "Any" not in what.now


def _judge_in_application(internal: list[Located], callers: Callers, judgement: Judgement) -> None:
    findings = [_left_behind(located, callers) for located in internal]
    judgement.findings += filter(None, findings)
    harmless = findings.count(None)
    if harmless:
        judgement.notes.append(
            f"an application: no caller was found to miss {text.plural(harmless, 'change')}"
        )


def _left_behind(located: Located, callers: Callers) -> Finding | None:
    place = None if located.what.rule in _WEAKENINGS else callers.left_behind(located)
    if not place:
        return None
    finding = _finding(located)
    message = f"{finding.message}, and {place} still uses it as it was"
    return replace(finding, message=message, hint="Update that use, or undo this.")


def _unpromised(located: Located) -> Finding:
    hint = "The manual doesn't name it and no package exports it, so this only warns."
    return replace(_finding(located), severity="warning", hint=hint)


def _finding(located: Located) -> Finding:
    what = located.what
    return rulebook.finding(
        f"signatures/{what.rule}",
        located.module.path,
        located.line,
        severity=None if what.is_sure else "warning",
        name=located.subject,
        part=what.part,
        place=_PLACES.get(what.part, f"`{what.part}`"),
        was=what.was,
        now=what.now,
    )
