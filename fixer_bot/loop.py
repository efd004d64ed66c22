"""Generate, review, revise. The loop never touches the user's files: it only finds a change that passes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from fixer_bot.context import Context, Declined, Draft, Generator
from fixer_bot.errors import CannotFinish, OutOfBudget
from fixer_bot.events import AttemptReviewed, AttemptStarted, Progress, ignore
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Attempt, Question, Review, StopReason, Verdict
from fixer_bot.secrets.masking import mask

Polish = Callable[[Change, Context], Change]
Judge = Callable[[Change, Context], Review]


@dataclass(frozen=True)
class Ending:
    attempts: tuple[Attempt, ...]
    stop_reason: StopReason
    reason: str = ""
    alternatives: tuple[str, ...] = ()
    rivals: tuple[Attempt, ...] = ()
    question: Question | None = None

    @classmethod
    def cut_off(cls, error: CannotFinish, attempts: tuple[Attempt, ...] = ()) -> "Ending":
        return cls(attempts, "budget" if isinstance(error, OutOfBudget) else "error", str(error))


def revise(generator: Generator, polish: Polish, judge: Judge, context: Context, revisions: int) -> Ending:
    """One draft and up to `revisions` more, each starting from the best so far."""

    def polished(tree: Tree, context: Context) -> Change:
        return polish(Change.between(context.base, tree), context)

    issue = context.issue
    context = replace(context, judge=lambda tree, context: judge(polished(tree, context), context))
    try:
        while len(context.attempts) <= revisions:
            context.budget.timeout()
            context.emit(AttemptStarted(len(context.attempts) + 1))
            context.start_from(context.starting_point)
            draft = generator.generate(context) or Draft()
            if isinstance(draft, Declined):
                return _declined(draft, polished, context, generator.name)
            context = context.with_claims(draft)

            tree = context.draft()
            change = polished(tree, context)
            if repeat := _repeats(change, context):
                return Ending(context.attempts, "no_progress", f"{generator.name} {repeat}")

            review = context.rehearsed(tree) or judge(change, context)
            # A generator's own example can fault a patch, but not vouch for it.
            if context.issue is not issue:
                review = review.discounting("reproduced")
            if draft.doubts:
                review = Review((*review.verdicts, Verdict(draft.doubts, name="candidates")))
            context = with_attempt(context, change, review, draft, generator.name)
            if review.approvable:
                return Ending(context.attempts, "passed")
            if review.error:
                crashed = any(v.ran == "error" and not v.over_budget for v in review.verdicts)
                return Ending(context.attempts, "error" if crashed else "budget", review.error)
    except CannotFinish as error:
        return Ending.cut_off(error, context.attempts)
    return Ending(context.attempts, "revisions_spent", "no attempt passed, and the revisions are spent")


def with_attempt(context: Context, change: Change, review: Review, draft: Draft, generator: str) -> Context:
    attempt = Attempt(
        number=len(context.attempts) + 1,
        generator=draft.generator or generator,
        patch=mask(change.patch),
        review=review,
        paths=tuple(map(mask, change.paths)),
        change=change,
        summary=mask(draft.summary),
        kind=draft.kind,
    )
    context.emit(AttemptReviewed(attempt))
    return replace(context, attempts=(*context.attempts, attempt))


def _declined(
    declined: Declined, polished: Callable[[Tree, Context], Change], context: Context, generator: str
) -> Ending:
    """With the rivals reviewed, for as long as there is time. They count as no attempts."""
    aside = replace(context, attempts=(), emit=ignore)
    with suppress(CannotFinish):
        for number, (tree, draft) in enumerate(declined.rivals, 1):
            context.emit(Progress(f"Reviewing alternative {number}"))
            aside = with_attempt(aside, polished(tree, context), context.rehearse(tree), draft, generator)
    ending = Ending(context.attempts, declined.stop_reason, declined.reason, declined.alternatives)
    return replace(ending, rivals=aside.attempts, question=declined.question)


def _repeats(change: Change, context: Context) -> str | None:
    if not change.files:
        return "left the code as it was"
    for attempt in context.attempts:
        # A dispute is an answer to the independent test, so the patch that failed it may come again.
        is_answered = context.dispute and "independent/fails" in attempt.review.blocked_by
        if attempt.change.candidate == change.candidate and not is_answered:
            return f"repeated attempt {attempt.number}"
    return None
