"""What a run leaves in memory by itself: its summary, its decision, and a refusal of its patch."""

from fixer_bot import text
from fixer_bot.memory import entries, runs
from fixer_bot.memory.entries import Entry, Origin
from fixer_bot.memory.runs import Run, StoredAttempt
from fixer_bot.memory.store import Db

EVIDENCE = {
    "reproduced": "the issue's example failed before the patch and passes after it",
    "finding": "the finding that the issue reports is gone",
    "reviewed": "the reviewers passed it; no example proves it",
    "none": "a person approved it",
}


def clip(words: str, size: int) -> str:
    """On one line, and no longer than `size`."""
    line = " ".join(words.split())
    return line if len(line) <= size else line[: size - 1] + "…"


def summarise(db: Db, run_id: str) -> None:
    """Write the run's entries afresh. Its decision lasts only while its patch stands."""
    run = runs.load(db, run_id)
    entries.remove(db, "run = ? AND origin = 'run'", run.id)
    if run.recheck_of:
        return
    files = tuple(dict.fromkeys(path for attempt in reversed(run.attempts) for path in attempt.paths))
    entries.add(
        db,
        Entry(
            "run",
            "run",
            _title(run),
            why=_ending(run),
            category=run.status,
            files=files[:100],
            run=run.id,
            issue_key=run.issue_key,
            created=run.started,
        ),
    )
    if decision := decision_of(run):
        entries.add(db, decision)


def decision_of(run: Run) -> Entry | None:
    """Only what the review saw. Nobody has checked the generator's own account of its patch."""
    best = run.best
    if not (best and run.writing and run.stands):
        return None
    return Entry(
        "decision",
        "run",
        f"{_title(run)}: {_edit(best)}",
        why=EVIDENCE[run.evidence],
        rejected=tuple(_setback(attempt) for attempt in run.attempts if attempt is not best),
        files=best.paths[:100],
        run=run.id,
        issue_key=run.issue_key,
        created=run.writing.at,
    )


def _title(run: Run) -> str:
    return clip(run.title, 200) or "Untitled issue"


def _edit(attempt: StoredAttempt) -> str:
    return clip(f"edit {', '.join(attempt.paths)}", 200)


def _setback(attempt: StoredAttempt) -> str:
    return f"{_edit(attempt)} (blocked by {clip(', '.join(attempt.blocked_by), 200) or 'an error'})"


def _ending(run: Run) -> str:
    parts = [f"{run.status} after {text.plural(len(run.attempts), 'attempt')}"]
    if rules := dict.fromkeys(rule for attempt in run.attempts for rule in attempt.blocked_by):
        parts.append(f"drafts blocked by {clip(', '.join(rules), 200)}")
    reason = run.actions[-1].reason if run.actions else run.reason
    return "; ".join([*parts, clip(reason, 300)] if reason else parts)


def refusal(fingerprint: str, reason: str, origin: Origin, run: Run | None) -> Entry:
    reason = clip(reason, 2000) or "no reason was given"
    if run is None or run.best is None:
        return Entry("refusal", origin, reason, fingerprint=fingerprint)
    changed = [
        clip(line, 160)
        for line in run.best.patch.split("\n")
        if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))
    ]
    return Entry(
        "refusal",
        origin,
        reason,
        why="\n".join(changed[:12]),
        files=run.files[:100],
        run=run.id,
        issue_key=run.issue_key,
        fingerprint=fingerprint,
    )
