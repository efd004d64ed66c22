"""A model's opinion of a patch that the rules passed: does it solve the issue, and nothing else?"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.events import Progress
from fixer_bot.models import Message, Model, Reply
from fixer_bot.models.listing import Listing
from fixer_bot.models.prompts import quoted, render, shortened
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding, Verdict
from fixer_bot.retries import Retries, retrying
from fixer_bot.settings import rulebook

DEFAULT_MIN_SCORE = 0.5
_KINDS = ("unsolved", "unrelated", "defect", "remark")
_SCORE = re.compile(r"0?\.\d+|[01](\.0*)?", re.ASCII)
_EXPLANATION = re.compile(
    r"reason(ing|s)?|rationale|explanation|summary|analysis|comments?|notes?|confidence"
)
_ASSENT = re.compile(
    r"(?i)true|yes|ok|correct|pass(ed|es)?|approved?|accept(ed)?|(re)?solve[sd]\w*|verdict|decision|status"
)
_LONGEST_PATCH, _AROUND, _MOST_OBJECTS = 200_000, 30, 200


@dataclass(frozen=True)
class Critic:
    model: Model
    min_score: float | None = None
    name: str = "critic"

    def review(self, change: Change, context: Context) -> Verdict:
        if context.issue is None:
            return Verdict.skipped("no issue to judge the change by")
        if not context.ask_models:
            return Verdict.skipped("it judges only a submission")
        if len(change.patch) > _LONGEST_PATCH:  # a verdict on part of a patch is none
            raise CannotFinish(f"the patch is over the critic's limit of {_LONGEST_PATCH} characters")
        context.emit(Progress(f"Asking the critic, {self.model.spec}"))
        retries, turns = Retries(context.budget, context.emit), list[Message]()
        while True:
            reply = self._ask(change, context.issue.text, turns, context)
            if not reply.cut_off and (verdict := _verdict_in(reply.answer, change, self._bar)):
                return self._held_to_the_bar(verdict)
            said = shortened(reply.answer, 300).strip() or "(nothing)"
            if not retries.allow("unreadable-verdict"):
                raise CannotFinish(
                    f"{self.model.spec} gave no readable verdict; it said: {' '.join(said.split())}"
                )
            if reply.cut_off:
                self.model.allow_longer_replies()
            reminder = render("unreadable-verdict")
            turns = [Message(role="assistant", content=said), Message(role="user", content=reminder)]

    def _ask(self, change: Change, issue: str, turns: list[Message], context: Context) -> Reply:
        room = self.model.code_tokens() // 2

        def ask() -> Reply:
            code = Listing(change.candidate, room)
            code.add_changes(change, _AROUND)
            question = render(
                "judge", issue=quoted(issue, max(1500, 4 * room)), patch=quoted(change.patch), code=code
            )
            messages = [Message(role="user", content=question), *turns]
            return self.model.ask(render("critic"), messages, context.emit)

        def shorten() -> None:
            nonlocal room
            room //= 4

        return retrying(ask, {"too-much-context": shorten}, context.budget, context.emit)

    @property
    def _bar(self) -> float:
        return DEFAULT_MIN_SCORE if self.min_score is None else self.min_score

    def _held_to_the_bar(self, verdict: Verdict) -> Verdict:
        score, bar = verdict.score or 0, self._bar
        low = [rulebook.finding("critic/low-score", None, None, score=score, bar=bar)] if score < bar else []
        return replace(verdict, findings=(*verdict.findings, *low), detail=f"scored {score:g}")


def _verdict_in(answer: str, change: Change, bar: float) -> Verdict | None:
    """Of several verdicts the harshest counts: another may be quoted from the issue or the patch."""
    verdicts = []
    for brace in islice(re.finditer(r'\{\s*"', answer), _MOST_OBJECTS):
        with suppress(ValueError, RecursionError):
            found = json.JSONDecoder(strict=False).raw_decode(answer, brace.start())[0]
            fields = {name.lower(): value for name, value in found.items()}
            if "score" in fields:
                verdicts.append(_verdict(fields, change, bar))
    readable = [verdict for verdict in verdicts if verdict]
    if len(readable) < len(verdicts):
        return None
    return min(readable, key=lambda verdict: (verdict.status == "passed", verdict.score), default=None)


def _verdict(found: dict[str, Any], change: Change, bar: float) -> Verdict | None:
    """Small models leave out an empty list, or add fields. One that could be a refusal is never skipped."""
    score, findings = str(found.pop("score")), found.pop("findings", None) or []
    if not (_SCORE.fullmatch(score) and isinstance(findings, list)):
        return None
    verdict = Verdict(tuple(_finding(each, change) for each in findings), score=float(score))
    doubtful = any(_may_object(name, value) for name, value in found.items())
    return None if doubtful and verdict.status == "passed" and float(score) >= bar else verdict


def _may_object(name: str, value: Any) -> bool:
    """Whether a field that was not asked for is anything but an explanation or a plain yes."""
    if _ASSENT.fullmatch(name):
        return not _ASSENT.fullmatch(str(value))
    return bool(value) and not _EXPLANATION.fullmatch(name)


def _finding(said: Any, change: Change) -> Finding:
    """A fault in any shape is still a fault. Only a place that exists is kept."""
    fields = said if isinstance(said, dict) else {"message": said}
    kind, path, line = str(fields.get("kind")).lower(), str(fields.get("path")), fields.get("line")
    placed = path in change.candidate or path in change.base
    finding = rulebook.finding(
        f"critic/{kind if kind in _KINDS else 'defect'}",
        path if placed else None,
        line if placed and type(line) is int and line > 0 else None,
        message=_one_line(fields.get("message") or json.dumps(said)),
    )
    return replace(finding, hint=_one_line(fields.get("hint") or finding.hint))


def _one_line(said: object) -> str:
    return " ".join(shortened(str(said), 600).split())
