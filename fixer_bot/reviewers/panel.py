"""Runs the reviewers side by side, then applies what the project and the person have decided."""

import contextvars
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from dataclasses import dataclass, replace
from importlib import import_module
from threading import TIMEOUT_MAX, Thread

from fixer_bot import processes
from fixer_bot.budget import Budget
from fixer_bot.context import Context, Reviewer
from fixer_bot.errors import BadInput, FixerBotError, OutOfBudget
from fixer_bot.events import Notice, Progress, ReviewerFinished
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding, Review, Verdict
from fixer_bot.reviewers.generated import generated_files
from fixer_bot.settings import rulebook
from fixer_bot.settings.project import REVIEWERS, suggestion

# A project's own rule about a vendored folder is meant, and a test fails whichever file broke it.
_SEE_GENERATED = ("secrets", "policy", "tests")
# `exclude` quiets checkers. It is no place for a generator to hide an edit.
_GUARD_GENERATORS = ("scope", "integrity", "policy", "critic")
_GRACE = 5  # seconds for a reviewer to wind up, once its tools have been stopped
_LATE = Verdict(detail="it ran past the time limit; raise --time-limit", ran="error", over_budget=True)


@dataclass(frozen=True)
class _BuiltIn:
    """Imported in its own thread, so that mypy has started while the others still load."""

    name: str

    def review(self, change: Change, context: Context) -> Verdict:
        reviewer: Reviewer = getattr(import_module(f"fixer_bot.reviewers.{self.name}"), self.name.title())()
        return reviewer.review(change, context)


def built_in(only: Collection[str] = ()) -> list[Reviewer]:
    """The rule reviewers; the critic needs a model."""
    return [_BuiltIn(name) for name in REVIEWERS if name != "critic" and (not only or name in only)]


def review_change(
    change: Change, context: Context, reviewers: Sequence[Reviewer], allow: Collection[str] = ()
) -> Review:
    context.emit(Progress("Reviewing"))
    generated = (
        generated_files(change, context.settings) if context.author == "person" else lambda path: False
    )

    def ask(reviewer: Reviewer) -> Verdict:
        def hidden(path: str | None) -> bool:
            return path is not None and _hidden(path, reviewer.name, context, generated)

        verdict = _verdict_of(reviewer, change.only(lambda file: not hidden(file.path)), context)
        if reviewer.name == "secrets" and verdict.findings:  # before the settings can hide them
            context.workspace.holds_secret = True
        shown = (
            _levelled(finding, context, allow) for finding in verdict.findings if not hidden(finding.path)
        )
        return replace(verdict, findings=tuple(finding for finding in shown if finding))

    verdicts = _side_by_side(ask, [each for each in reviewers if each.name != "critic"], context.budget)
    if any(each.name == "secrets" and each.ran == "error" for each in verdicts):
        context.workspace.holds_secret = True
    for critic in (reviewer for reviewer in reviewers if reviewer.name == "critic"):
        unasked = replace(Verdict.skipped("the rules have not passed the change"), name=critic.name)
        verdicts.append(ask(critic) if Review(tuple(verdicts)).approvable else unasked)
    # Masked last, when the secrets reviewer has learnt every value that another may have quoted.
    review = Review(tuple(map(_masked, verdicts)))
    for verdict in review.verdicts:
        context.emit(ReviewerFinished(verdict))
    for message in _idle_waivers(allow, review):
        context.emit(Notice(message))
    return review


def rejecting(review: Review, rule: str) -> Review:
    """Reject a change that passed without having been shown to fix anything."""
    finding = rulebook.finding(rule, None, None)
    verdicts = (
        replace(v, findings=(*v.findings, finding)) if v.name == "tests" else v for v in review.verdicts
    )
    return Review(tuple(verdicts))


def _hidden(path: str, reviewer: str, context: Context, generated: Callable[[str], bool]) -> bool:
    if reviewer == "tests" or (context.author == "generator" and reviewer in _GUARD_GENERATORS):
        return False
    return paths.matches(path, context.settings.exclude) or (
        reviewer not in _SEE_GENERATED and generated(path)
    )


def _side_by_side(
    ask: Callable[[Reviewer], Verdict], reviewers: list[Reviewer], budget: Budget
) -> list[Verdict]:
    """In daemon threads: a pool's are joined at exit, so a hung one would outlast Ctrl-C."""
    family = processes.children.get(processes.Children())
    answers: list[Future[Verdict]] = [Future() for _ in reviewers]
    asked = list(zip(reviewers, answers, strict=True))

    def work(reviewer: Reviewer, answer: Future[Verdict]) -> None:
        processes.children.set(family)
        try:
            answer.set_result(ask(reviewer))
        except BaseException as error:
            answer.set_exception(error)

    try:
        for each in sorted(asked, key=lambda each: each[0].name != "types"):  # the slowest first
            Thread(target=contextvars.copy_context().run, args=(work, *each), daemon=True).start()
        done, _ = wait(answers, min(max(0, budget.seconds_left) + _GRACE, TIMEOUT_MAX), FIRST_EXCEPTION)
        return [
            answer.result() if answer in done else replace(_LATE, name=each.name) for each, answer in asked
        ]
    except BaseException:
        family.stop()
        wait(answers, _GRACE)
        raise


def _verdict_of(reviewer: Reviewer, change: Change, context: Context) -> Verdict:
    started = time.monotonic()
    try:
        if context.settings.is_off(reviewer.name):
            verdict = Verdict.skipped("turned off in the project's settings")
        elif not change.files and context.author == "person":
            verdict = Verdict.skipped("no change to review")
        else:
            verdict = reviewer.review(change, context)
    except BadInput:
        raise
    except Exception as error:
        said = str(error) if isinstance(error, FixerBotError) else f"{type(error).__name__}: {error}"
        over = isinstance(error, OutOfBudget) or context.budget.seconds_left <= 0
        verdict = Verdict(detail=said, ran="error", over_budget=over)
    return replace(verdict, name=reviewer.name, seconds=round(time.monotonic() - started, 3))


def waives(allow: Collection[str], rule: str) -> bool:
    """A waiver names a rule, or a whole reviewer."""
    return any(name.lower() in (rule.lower(), rule.partition("/")[0]) for name in allow)


def _idle_waivers(allow: Collection[str], review: Review) -> Iterator[str]:
    """No list holds every code of mypy's and ruff's, so a mistyped one shows only by matching nothing."""
    blocking = review.blocked_by
    for name in dict.fromkeys(allow):
        if not any(waives([name], finding.rule) for finding in review.findings):
            yield f"The waiver {name!r} matches no finding" + (
                suggestion(name, blocking) if blocking else "."
            )


def _levelled(finding: Finding, context: Context, allow: Collection[str]) -> Finding | None:
    level = context.settings.level(finding.rule, finding.path)
    if level == "off":
        return None
    if level and finding.severity != "note":
        finding = replace(finding, severity="error" if level == "block" else "warning")
    if finding.blocks and waives(allow, finding.rule):
        return replace(finding, severity="warning", hint=f"{finding.hint} (Waived.)".strip())
    return finding


def _masked(verdict: Verdict) -> Verdict:
    from fixer_bot.secrets.masking import mask

    findings = tuple(
        replace(each, path=each.path and mask(each.path), message=mask(each.message), hint=mask(each.hint))
        for each in verdict.findings
    )
    proof = tuple(replace(shown, detail=mask(shown.detail)) for shown in verdict.proof)
    unchecked = tuple(map(mask, verdict.unchecked))
    return replace(verdict, findings=findings, detail=mask(verdict.detail), proof=proof, unchecked=unchecked)
