"""One review of an agent's turn, stored as the next attempt of that turn's run."""

from contextlib import suppress
from dataclasses import replace

from fixer_bot import events, loop
from fixer_bot.budget import Budget
from fixer_bot.commands import assembly
from fixer_bot.commands.fix import new_run_id
from fixer_bot.commands.hook import messages
from fixer_bot.commands.hook.conversation import Conversation, Turn
from fixer_bot.commands.hook.prompts import PromptScope, as_issue, without_examples
from fixer_bot.commands.review import Subject
from fixer_bot.context import Context, Draft, Reviewer
from fixer_bot.errors import FixerBotError
from fixer_bot.issue.model import Issue
from fixer_bot.memory import runs, summaries
from fixer_bot.memory.recording import remembering
from fixer_bot.memory.runs import Run
from fixer_bot.memory.store import Db, Store
from fixer_bot.repo.change import Change
from fixer_bot.repo.pruning import prune
from fixer_bot.repo.repository import Repository
from fixer_bot.results import Attempt, FixResult, Outcome, Review, StopReason
from fixer_bot.reviewers import panel
from fixer_bot.reviewers.refused import Refused
from fixer_bot.settings.options import FixOptions, ReviewOptions
from fixer_bot.settings.user import user_settings


def goes_back(review: Review, turn: Turn) -> bool:
    return bool(messages.to_mend(review)) and turn.sent_back < turn.rounds


def review_turn(
    change: Change,
    turn: Turn,
    conversation: Conversation,
    repo: Repository,
    options: ReviewOptions,
    budget: Budget,
) -> Review:
    user = user_settings()
    options = options.with_defaults(user)
    store, observers = Store(repo.location), list[events.Observer]()
    earlier = _stored_run(store, turn.run)
    turn.run = turn.run or new_run_id()
    issue = as_issue([*conversation.earlier_prompts, *turn.prompts])
    with assembly.open_context(
        repo,
        change.base,
        options,
        budget,
        issue=without_examples(issue) if issue else None,
        run=True,
        observers=observers,
    ) as context:
        titled = replace(context, issue=context.issue or Issue(f"A turn of {turn.agent}", ""))
        request = FixOptions(python=options.python, sandbox=options.sandbox)
        with remembering(titled, turn.run, request) as (recall, record):
            observers.append(record)
            context = replace(context, memory=recall)
            number = len(earlier.attempts) + 1 if earlier else 1
            context.emit(events.Started(turn.run, issue.title if issue else "", turn.agent))
            context.emit(events.AttemptStarted(number))

            # After an interruption the change may hold edits of the person's, which no prompt speaks of.
            scope = PromptScope(issue, None if turn.interrupted else as_issue(turn.prompts))
            parents = [repo.tree(commit) for commit in repo.merging()]
            subject = Subject(change, context, _reviewers(scope, context), options, parents)
            review = subject.review(change, context)

            [attempt] = loop.with_attempt(context, change, review, Draft(), turn.agent).attempts
            if not goes_back(review, turn):
                context.emit(events.Finished(_result(turn.run, attempt, context)))
    if earlier:
        with suppress(FixerBotError):  # memory never stops a review
            store.write(_continue_run, earlier)
    prune(user.cache_megabytes)
    return review


def end_unreviewed(repo: Repository, run: str, reason: str) -> None:
    """End the run of a turn whose findings were sent back, and that left nothing more to review."""

    def end(db: Db) -> None:
        runs.save(db, replace(runs.find(db, run), outcome="rejected", stop_reason="declined", reason=reason))
        summaries.summarise(db, run)

    with suppress(FixerBotError):
        Store(repo.location).write(end)


def _reviewers(scope: PromptScope, context: Context) -> list[Reviewer]:
    reviewers = [scope if reviewer.name == scope.name else reviewer for reviewer in panel.built_in()]
    return [*reviewers, Refused()] if context.memory.refused else reviewers


def _result(run: str, attempt: Attempt, context: Context) -> FixResult:
    review = attempt.review
    outcome: Outcome
    stop_reason: StopReason
    if messages.to_mend(review):
        outcome, stop_reason = "rejected", "revisions_spent"
        reason = f"the agent stopped with {', '.join(review.blocked_by)} unmended"
    elif review.holds:
        outcome, stop_reason = "held", "passed"
        reason = "; ".join(finding.message for finding in review.holds)
    elif review.error:
        outcome, stop_reason, reason = "error", "error", review.error
    else:
        outcome, stop_reason, reason = "fixed", "passed", ""
    # The change is in the working files, so `undo` can take it out, unless storing it would keep a secret.
    undoable = not context.workspace.holds_secret
    return FixResult(run, outcome, stop_reason, (attempt,), undoable, reason, cost=context.budget.cost)


def _stored_run(store: Store, run: str) -> Run | None:
    with suppress(FixerBotError):
        return store.read(runs.find, run)
    return None


def _continue_run(db: Db, earlier: Run) -> None:
    """Each stop is a process of its own, which has stored its attempt as the run's only one."""
    latest = runs.load(db, earlier.id)
    spent = earlier.cost.seconds
    attempts = [replace(attempt, number=len(earlier.attempts) + 1) for attempt in latest.attempts]
    steps = [replace(step, at=spent + step.at) for step in latest.steps if step.event != "started"]
    whole = replace(
        latest,
        started=earlier.started,
        head=earlier.head,
        attempts=(*earlier.attempts, *attempts),
        steps=(*earlier.steps, *steps),
        cost=replace(latest.cost, seconds=round(spent + latest.cost.seconds, 2)),
    )
    runs.save(db, whole)
    summaries.summarise(db, whole.id)
