"""Runs the reviewers side by side, then applies what the project and the person have decided."""

import contextvars
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from dataclasses import dataclass, replace
from importlib import import_module
from threading import TIMEOUT_MAX, Event, Thread

from fixer_bot import processes
from fixer_bot.budget import Budget
from fixer_bot.context import Context, Reviewer
from fixer_bot.errors import BadInput, FixerBotError, OutOfBudget
from fixer_bot.events import Notice, Progress, ReviewerFinished
from fixer_bot.python.generated import generated_files
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding, Review, Verdict
from fixer_bot.reviewers.toolchain import under_way
from fixer_bot.settings import rulebook
from fixer_bot.settings.roster import ROSTER, Traits, traits_of
from fixer_bot.text import suggestion

_HEAD_START = 0.3  # seconds at most; reviewers share one interpreter, so mypy starts sooner if the rest wait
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
    """The reviewers that need no model."""
    names = [name for name, traits in ROSTER.items() if not traits.asks_model]
    return [_BuiltIn(name) for name in names if not only or name in only]


def review_change(
    change: Change, context: Context, reviewers: Sequence[Reviewer], allow: Collection[str] = ()
) -> Review:
    context.emit(Progress("Reviewing"))
    generated = generated_files(change, context.settings)

    def ask(reviewer: Reviewer) -> Verdict:
        traits = traits_of(reviewer.name)

        def counts(path: str | None) -> bool:
            return path is None or not _left_out(path, traits, context, generated)

        given = change if traits.follows_callers else change.only(lambda file: counts(file.path))
        verdict = _verdict_of(reviewer, given, context)
        if traits.finds_secrets and verdict.findings:  # before the settings can hide them
            context.workspace.holds_secret = True
        verdict = replace(verdict, findings=tuple(found for found in verdict.findings if counts(found.path)))
        return _decided(verdict, context, allow)

    by_rule = [reviewer for reviewer in reviewers if not traits_of(reviewer.name).asks_model]
    by_model = [reviewer for reviewer in reviewers if traits_of(reviewer.name).asks_model]
    subject = (change.base, change.candidate, context.issue)
    verdicts = list(context.previews.get(subject) or _side_by_side(ask, by_rule, context.budget))
    if not context.ask_models and all(verdict.ran != "error" for verdict in verdicts):
        context.previews[subject] = tuple(verdicts)
    if any(traits_of(verdict.name).finds_secrets and verdict.ran == "error" for verdict in verdicts):
        context.workspace.holds_secret = True
    for critic in by_model:
        unasked = replace(Verdict.skipped("the rules have not passed the change"), name=critic.name)
        verdicts.append(ask(critic) if Review(tuple(verdicts)).approvable else unasked)
    # Masked last, when the secrets reviewer has learnt every value that another may have quoted.
    review = _released(Review(tuple(map(_masked, verdicts))))
    for verdict in review.verdicts:
        context.emit(ReviewerFinished(verdict))
    for message in _idle_waivers(allow, review):
        context.emit(Notice(message))
    return review


def _released(review: Review) -> Review:
    """No person need confirm a changed expectation that the issue alone has led somebody else to."""
    outdated = {test for verdict in review.verdicts for test in verdict.outdated}

    def release(finding: Finding) -> Finding:
        if finding.test not in outdated:
            return finding
        return replace(finding, needs_approval=False, hint="The independent test corrects it too.")

    return review.with_findings(release)


def rejecting(review: Review, rule: str) -> Review:
    """Reject a change that passed without having been shown to fix anything."""
    finding = rulebook.finding(rule, None, None)
    verdicts = [
        replace(verdict, findings=(*verdict.findings, finding))
        if verdict.name == finding.reviewer
        else verdict
        for verdict in review.verdicts
    ]
    return Review(tuple(verdicts))


def _left_out(path: str, traits: Traits, context: Context, generated: Callable[[str], bool]) -> bool:
    by_person = context.author == "person"
    if traits.runs_code or (traits.guards_generators and not by_person):
        return False
    if paths.matches(path, context.settings.exclude):
        return True
    return by_person and not traits.checks_generated and generated(path)


def _side_by_side(
    ask: Callable[[Reviewer], Verdict], reviewers: list[Reviewer], budget: Budget
) -> list[Verdict]:
    """In daemon threads: a pool's are joined at exit, so a hung one would outlast Ctrl-C."""
    family = processes.children.get(processes.Children())
    answers: list[Future[Verdict]] = [Future() for _ in reviewers]
    asked = list(zip(reviewers, answers, strict=True))
    is_under_way = Event()

    def work(reviewer: Reviewer, answer: Future[Verdict]) -> None:
        processes.children.set(family)
        under_way.set(is_under_way)
        try:
            answer.set_result(ask(reviewer))
        except BaseException as error:
            answer.set_exception(error)
        finally:
            is_under_way.set()

    try:
        for reviewer, answer in sorted(asked, key=lambda pair: not traits_of(pair[0].name).slow):
            Thread(target=contextvars.copy_context().run, args=(work, reviewer, answer), daemon=True).start()
            if traits_of(reviewer.name).slow:
                is_under_way.wait(_HEAD_START)
        done, _ = wait(answers, min(max(0, budget.seconds_left) + _GRACE, TIMEOUT_MAX), FIRST_EXCEPTION)
        return [
            answer.result() if answer in done else replace(_LATE, name=reviewer.name)
            for reviewer, answer in asked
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


def _decided(verdict: Verdict, context: Context, allow: Collection[str]) -> Verdict:
    """The verdict as the project's levels and the person's waivers leave it."""
    holds = [finding for finding in verdict.findings if finding.needs_approval]
    excused = all(_excused(finding, context, allow) for finding in holds)
    if verdict.ran == "error" and holds and excused:
        released = tuple(replace(finding, needs_approval=False) for finding in verdict.findings)
        detail = f"waived: {verdict.detail or holds[0].message}"
        verdict = replace(verdict, ran="skipped", detail=detail, findings=released, over_budget=False)
    levelled = [_levelled(finding, context, allow) for finding in verdict.findings]
    return replace(verdict, findings=tuple(finding for finding in levelled if finding))


def _excused(hold: Finding, context: Context, allow: Collection[str]) -> bool:
    """Whether a person has said that the change may go on without the check that could not run."""
    return waives(allow, hold.rule) or context.settings.level(hold.rule, hold.path) in ("warn", "off")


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
        replace(
            found, path=found.path and mask(found.path), message=mask(found.message), hint=mask(found.hint)
        )
        for found in verdict.findings
    )
    proof = tuple(replace(shown, detail=mask(shown.detail)) for shown in verdict.proof)
    unchecked = tuple(map(mask, verdict.unchecked))
    return replace(verdict, findings=findings, detail=mask(verdict.detail), proof=proof, unchecked=unchecked)
