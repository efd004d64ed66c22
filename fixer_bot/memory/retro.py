"""Looking back over a period's runs: how they went, and what to change."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from fixer_bot.errors import BadInput
from fixer_bot.memory import entries
from fixer_bot.memory.entries import Entry
from fixer_bot.memory.runs import Run
from fixer_bot.memory.store import Db, stamp
from fixer_bot.text import plural

_TOP = 5
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}


@dataclass(frozen=True)
class RuleCount:
    rule: str
    attempts: int  # that it rejected
    runs: int
    waived: int  # runs that a person approved although it blocked them


@dataclass(frozen=True)
class FileCount:
    path: str
    runs: int
    rejected_attempts: int
    turned_down: int  # runs whose patch a person rejected, undid or closed


@dataclass(frozen=True)
class Lesson:
    """`advice` is for the maintainer. `note` is for a generator, where there is something to tell one."""

    advice: str
    note: str = ""
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Retro:
    """A fix is a patch that passed or was approved, and that nobody has turned down since."""

    since: str | None
    until: str | None
    runs: int
    fixes: int
    fix_rate: float | None
    revisions_per_fix: float | None
    statuses: dict[str, int]
    rules: tuple[RuleCount, ...]
    files: tuple[FileCount, ...]
    usd: float | None
    tokens: int
    seconds: float
    lessons: tuple[Lesson, ...]


def moment(given: str, flag: str, *, end: bool = False) -> str | None:
    """A stored time from `7d`, `2w` or a date; None for `all`. As an `end`, a date includes its whole day."""
    given = given.strip()
    try:
        if given.lower() == "all":
            return None
        units = r"(\d+) *(h|hours?|d|days?|w|weeks?|m|months?|y|years?)?( ago)?"
        if (span := re.fullmatch(units, given.lower())) and len(span[1]) < 8:
            return stamp(datetime.now(UTC) - timedelta(hours=int(span[1]) * _HOURS[(span[2] or "d")[0]]))
        is_a_date = len(given) <= len("2026-01-31")
        return stamp(datetime.fromisoformat(given) + timedelta(days=1 if end and is_a_date else 0))
    except (ValueError, OverflowError):
        raise BadInput(
            f"{flag} takes a span such as 7d or 4w, a date such as 2026-01-31, or all; not {given!r}"
        ) from None


def look_back(history: Sequence[Run], since: str | None = None, until: str | None = None) -> Retro:
    fixes = [run for run in history if run.stands]
    prices = [run.cost.usd for run in history if run.cost.usd is not None]
    rules, files = _rules(history), _files(history)
    return Retro(
        since=since,
        until=until,
        runs=len(history),
        fixes=len(fixes),
        fix_rate=round(len(fixes) / len(history), 3) if history else None,
        revisions_per_fix=round(sum(len(run.attempts) - 1 for run in fixes) / len(fixes), 2)
        if fixes
        else None,
        statuses=dict(Counter(run.status for run in history).most_common()),
        rules=rules,
        files=files,
        usd=round(sum(prices), 6) if len(prices) == len(history) else None,
        tokens=sum(run.cost.tokens for run in history),
        seconds=round(sum(run.cost.seconds for run in history), 1),
        lessons=(*_rule_lessons(rules), *_file_lessons(files), *_ending_lessons(history)),
    )


def _rules(history: Sequence[Run]) -> tuple[RuleCount, ...]:
    attempts = Counter(rule for run in history for each in run.attempts for rule in each.blocked_by)
    runs = Counter(rule for run in history for rule in {r for each in run.attempts for r in each.blocked_by})
    waived = Counter(
        rule for run in history if run.status == "approved" and run.best for rule in run.best.blocked_by
    )
    return tuple(
        RuleCount(rule, count, runs[rule], waived[rule]) for rule, count in attempts.most_common(_TOP)
    )


def _files(history: Sequence[Run]) -> tuple[FileCount, ...]:
    runs = Counter(path for run in history for path in {p for each in run.attempts for p in each.paths})
    rejected = Counter(
        path for run in history for each in run.attempts if each.blocked_by for path in each.paths
    )
    refused = Counter(path for run in history if run.turned_down for path in run.files)
    troubled = sorted(rejected + refused, key=lambda path: (-rejected[path] - 2 * refused[path], path))
    return tuple(FileCount(path, runs[path], rejected[path], refused[path]) for path in troubled[:_TOP])


def _rule_lessons(rules: Sequence[RuleCount]) -> Iterator[Lesson]:
    # A refused patch is in the prompt already, with its reason.
    for each in [count for count in rules if not count.rule.startswith("memory/")][:3]:
        if each.waived > 1:
            yield Lesson(
                f"{each.rule} was overruled in {plural(each.waived, 'run')}. If it doesn't suit the project, "
                'set its level to "warn".'
            )
        else:
            yield Lesson(
                f"{each.rule} rejected {plural(each.attempts, 'attempt')} in {plural(each.runs, 'run')}. "
                "Tell generators up front, with --save or a note of your own.",
                f"Drafts here get rejected by {each.rule}. {_remedy(each.rule)}",
            )


def _remedy(rule: str) -> str:
    """In the rulebook's words: a stored finding may quote a patch, and a saved lesson is trusted."""
    from fixer_bot.settings import rulebook

    try:
        return rulebook.rule(rule).why
    except (KeyError, OSError):  # a project's own rule, or a caller's own reviewer
        return "Check a draft against that rule before offering it."


def _file_lessons(files: Sequence[FileCount]) -> Iterator[Lesson]:
    for each in files[:3]:
        if each.turned_down:
            yield Lesson(
                f"People turned down {plural(each.turned_down, 'edit')} to {each.path}. Add a test or a "
                "policy rule for what they saw, so that the review sees it first.",
                "People have turned down patches to this file. Read its history before editing it.",
                (each.path,),
            )
        elif each.rejected_attempts > 2 and each.runs > 1:
            yield Lesson(
                f"{plural(each.rejected_attempts, 'attempt')} on {each.path} failed review. Record what an "
                f"edit there must respect: fixer-bot memory decide TEXT --why TEXT --file {each.path}",
                "Edits to this file often fail review. Keep them small; read its callers and tests first.",
                (each.path,),
            )


def _ending_lessons(history: Sequence[Run]) -> Iterator[Lesson]:
    stops = Counter(run.stop_reason for run in history)
    built_in = sum(
        run.outcome == "no_fix" and run.generator == "builtin" and run.stop_reason != "not_reproduced"
        for run in history
    )
    counted = (
        (
            sum(run.status == "held" for run in history),
            "still held: approve or reject each (fixer-bot runs --status held).",
        ),
        (built_in, "beyond the built-in engine: try those issues with --model or --agent."),
        (stops["not_reproduced"], "stopped because the example already passes: those issues may be stale."),
        (stops["budget"], "out of budget: raise --time-limit, --max-cost or --max-tokens."),
        (stops["error"], "ended by an error: check the setup with fixer-bot doctor."),
        (
            sum(run.stands and run.evidence == "reviewed" for run in history),
            "passed with nothing to prove the fix: put a failing example in the issue, or pass --test.",
        ),
    )
    return (Lesson(f"{plural(count, 'run')} {advice}") for count, advice in counted if count)


def save_lessons(db: Db, retro: Retro) -> list[Entry]:
    """They replace the last retrospective's: a lesson that no longer holds should leave the prompt."""
    if retro.runs:
        entries.remove(db, "origin = 'retro'")
    return [
        entries.add(
            db, Entry("note", "retro", each.note, category="lesson", tags=("retro",), files=each.files)
        )
        for each in retro.lessons
        if each.note
    ]
