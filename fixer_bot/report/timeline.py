"""Stored runs at a terminal and as JSON: the list of them, and one run's timeline."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime

from fixer_bot.memory.runs import Action, Run
from fixer_bot.memory.summaries import clip
from fixer_bot.memory.trace import Span, spans
from fixer_bot.report.as_json import SCHEMA, Json, attempt_json
from fixer_bot.report.shown import NO_PROOF, Shown
from fixer_bot.report.terminal import duration, paint, print_attempt, print_diff, print_shown, show, spending
from fixer_bot.settings.roster import traits_of
from fixer_bot.text import plural

_BAR = 40
_COLOURS = {
    "fixed": "green",
    "approved": "green",
    "passed": "green",
    "dry_run": "yellow",
    "held": "yellow",
    "unfinished": "yellow",
}
_DEEDS = {
    "written": "Written to the working files",
    "approved": "Approved and written",
    "rejected": "Rejected by a person",
    "undone": "Undone",
    "closed": "Closed unmerged on the forge",
}


def local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"


def deed(action: Action) -> str:
    return _DEEDS[action.action] + (f": {action.reason}" if action.reason else "")


def next_step(run: Run) -> str:
    """The command that a person would want now, if any."""
    if run.writing:
        return f"fixer-bot undo {run.id}"
    if run.best is None or run.recheck_of or run.status not in ("held", "dry_run", "rejected"):
        return ""
    for finding in run.best.review.findings:
        if traits_of(finding.reviewer).finds_secrets or finding.reviewer == "memory":
            return ""
    return " --allow ".join([f"fixer-bot approve {run.id}", *run.best.review.blocked_by])


def summary_json(run: Run) -> Json:
    return {
        "run": run.id,
        "started": run.started,
        "title": run.title,
        "branch": run.branch,
        "generator": run.generator,
        "outcome": run.outcome,
        "status": run.status,
        "stop_reason": run.stop_reason,
        "written": run.writing is not None,
        "evidence": run.evidence,
        "files": list(run.files),
        "cost": asdict(run.cost),
    }


def run_json(run: Run) -> Json:
    """All the keys that `fix` prints, and what was stored besides."""
    return {
        "schema": SCHEMA,
        **summary_json(run),
        "issue": {"title": run.title}
        | {key: run.request[key] for key in ("body", "source", "url", "number")},
        "commit": run.head,
        "reason": run.reason,
        "proof": [asdict(shown) for shown in run.proof],
        "patch": run.best.patch if run.best else None,
        "attempts": [attempt_json(attempt) for attempt in run.attempts],
        "actions": [{"at": each.at, "action": each.action, "reason": each.reason} for each in run.actions],
        "spans": [
            asdict(span) | {"start": round(span.start, 3), "end": round(span.end, 3)}
            for span in spans(run.steps)
        ],
    }


def _painted(word: str, width: int = 0) -> str:
    return paint(word.ljust(width), _COLOURS.get(word, "red"), bold=True)


def print_runs(history: Sequence[Run]) -> None:
    """One line a run, never wrapped or cut in the id, so that it can be copied and searched."""
    if not history:
        show("No runs.")
        return
    width = max(len(run.id) for run in history)
    show(paint(f"{'RUN':{width}}  {'STATUS':10}  {'ATTEMPTS':>8}  {'TIME':>11}  ISSUE", dim=True))
    for run in history:
        figures = f"{len(run.attempts):>8}  {duration(run.cost.seconds):>11}"
        show(f"{run.id:{width}}  {_painted(run.status, 10)}  {figures}  {paint(clip(run.title, 80))}")


def print_run(run: Run) -> None:
    show(paint(run.title, bold=True))
    where = f" on {run.branch}" if run.branch else ""
    facts = f"{local_time(run.started)}{where}, {plural(len(run.attempts), 'attempt')}"
    show(f"Run {run.id}: {_painted(run.status)}")
    show(paint(f"{facts}, {spending(run.cost)}\n", dim=True))
    _print_timeline(run)
    for attempt in run.attempts:
        print_attempt(attempt, details=attempt is run.best)
    if run.best:
        show(paint(f"\nThe patch of attempt {run.best.number}:", bold=True))
        print_diff(run.best.patch)
    show()
    _print_ending(run)


def _print_timeline(run: Run) -> None:
    timeline = spans(run.steps)
    total = max((span.end for span in timeline), default=0) or 1
    # A reviewer that passed in less than one cell of the bar would only be noise.
    timeline = [span for span in timeline if span.status != "passed" or span.seconds >= total / _BAR]
    width = max((len(span.name) for span in timeline), default=0)
    for before, span in zip([None, *timeline], timeline, strict=False):
        first = span.attempt and (before is None or before.attempt != span.attempt)
        label = f"{f'attempt {span.attempt}' if first else '':9}  {span.name:{width}}"
        show(f"{paint(label)}  {_bar(span, total)} {duration(span.seconds):>7}")


def _bar(span: Span, total: float) -> str:
    start = min(_BAR - 1, int(span.start / total * _BAR))
    length = max(1, min(_BAR, round(span.end / total * _BAR)) - start)
    colour = _COLOURS.get(span.status, "red") if span.kind == "review" else "blue"
    rest = _BAR - start - length
    return paint("·" * start, dim=True) + paint("█" * length, colour) + paint("·" * rest, dim=True)


def remarks(run: Run) -> list[str]:
    """What the run said on its way: notices, and the failures that it repaired."""
    return [
        step.data["message"]
        if step.event == "notice"
        else f"Retried: {step.data['failure']}: {step.data['repair']}"
        for step in run.steps
        if step.event in ("notice", "retried")
    ]


def ending(run: Run) -> str:
    if run.outcome is None:
        return "The run has not finished: it is still going, or it was killed."
    if run.evidence == "none":
        return f"Stopped ({run.stop_reason}): {run.reason}"
    if run.outcome == "held" and run.reason:
        return f"Held: {run.reason.removesuffix('.')}."
    return "It passed review, and was shown to work." if run.proof else NO_PROOF


def _print_ending(run: Run) -> None:
    for remark in remarks(run):
        show(paint(remark, dim=True))
    if run.best and run.evidence != "none":
        print_shown(Shown.by(run.best.review))
    show(paint(ending(run)))
    for action in run.actions:
        show(paint(f"{local_time(action.at)}  {deed(action)}"))
    if command := next_step(run):
        show(f"To {'revert' if run.writing else 'write'} it: {paint(command, bold=True)}")
