"""A run's events as plain data, and the spans of time that they mark out."""

import re
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from fixer_bot import events
from fixer_bot.settings.roster import traits_of


@dataclass(frozen=True)
class Step:
    """One event, `at` seconds into the run. It never holds a patch."""

    at: float
    event: str
    data: dict[str, Any]


@dataclass(frozen=True)
class Span:
    """`attempt` is 0 before the first. Model calls lie within other spans, and reviewers overlap."""

    kind: Literal["prepare", "generate", "model", "review"]
    name: str
    attempt: int
    start: float
    end: float
    status: str = ""  # a reviewer's
    tokens: int | None = None  # a model call's

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Clock:
    """Turns events into steps, timed from its own making."""

    def __init__(self) -> None:
        self._started = time.monotonic()

    def elapsed(self) -> float:
        return round(time.monotonic() - self._started, 3)

    def step(self, event: events.Event) -> Step:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(event).__name__).lower()
        return Step(self.elapsed(), name, _data(event))


def _data(event: events.Event) -> dict[str, Any]:
    match event:
        case events.ReviewerFinished(verdict):
            return {"name": verdict.name, "status": verdict.status, "seconds": verdict.seconds}
        case events.AttemptReviewed(attempt):
            return {
                "number": attempt.number,
                "generator": attempt.generator,
                "passed": attempt.review.passed,
                "score": attempt.score,
                "files": list(attempt.paths),
                "blocked_by": sorted(attempt.review.blocked_by),
            }
        case events.Finished(result):
            ending = ("outcome", "stop_reason", "evidence", "written", "reason")
            return {name: getattr(result, name) for name in ending} | asdict(result.cost)
        case _:
            return asdict(event)


def spans(steps: Sequence[Step]) -> list[Span]:
    """Where the time went, attempt by attempt."""
    if not steps:
        return []
    starts = [at for at, step in enumerate(steps) if step.event == "attempt_started"]
    ends = [*starts, len(steps) - 1]
    found = [Span("prepare", "prepare", 0, 0.0, steps[ends[0]].at)]
    for start, end in zip(starts, ends[1:], strict=True):
        found += _attempt_spans(steps[start : end + 1])
    return found


def _attempt_spans(steps: Sequence[Step]) -> list[Span]:
    """Verdicts are announced together, once the reviewers have run side by side and then the models."""
    number, began = steps[0].data["number"], steps[0].at
    verdicts = [step for step in steps if step.event == "reviewer_finished"]
    ran = [step.data for step in verdicts if step.data["status"] != "skipped"]
    ended = verdicts[0].at if verdicts else steps[-1].at
    by_models = [verdict for verdict in ran if traits_of(verdict["name"]).asks_model]
    by_rules = [verdict for verdict in ran if verdict not in by_models]
    models_began = max(began, ended - sum(verdict["seconds"] for verdict in by_models))
    review_began = max(began, models_began - max((verdict["seconds"] for verdict in by_rules), default=0))

    found = [Span("generate", "generate", number, began, review_began)]
    for verdict in ran:
        start = models_began if verdict in by_models else review_began
        end = start + verdict["seconds"]
        found.append(Span("review", verdict["name"], number, start, end, verdict["status"]))
        if verdict in by_models:  # they are asked one after another
            models_began = end
    for call in (step for step in steps if step.event == "model_called"):
        start = max(began, call.at - call.data["seconds"])
        found.append(Span("model", call.data["model"], number, start, call.at, tokens=call.data["tokens"]))
    return sorted(found, key=lambda span: span.start)
