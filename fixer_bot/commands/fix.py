"""One run of `fix`: reproduce the issue, find a change that passes, and only then write it."""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from fixer_bot import events, loop
from fixer_bot.commands import assembly, writing
from fixer_bot.commands.interrupts import Interrupted, RunSoFar
from fixer_bot.context import DRAFT, Context, Generator, Reviewer
from fixer_bot.errors import CannotFinish
from fixer_bot.forge import bundle
from fixer_bot.generators.replay import Replay, Reviewed
from fixer_bot.generators.tidy import tidy
from fixer_bot.issue.model import Issue
from fixer_bot.issue.reading import supplied
from fixer_bot.memory.recording import remembering
from fixer_bot.repo.change import Change
from fixer_bot.repo.pruning import prune
from fixer_bot.repo.remote import Remote
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.results import Attempt, FixResult, Outcome, Question, Review
from fixer_bot.reviewers import panel
from fixer_bot.reviewers.policy import project_rules
from fixer_bot.reviewers.refused import Refused
from fixer_bot.reviewers.secrets.learning import learn_change
from fixer_bot.reviewers.secrets.reported import reported_secrets
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import FixOptions, engine_time_limit
from fixer_bot.settings.user import user_settings


def run_fix(
    issue: Issue,
    options: FixOptions,
    *,
    generator: Generator | None = None,
    reviewers: Sequence[Reviewer] = (),
    on_event: events.Observer = events.ignore,
    replay: Replay | None = None,
    writes: bool = True,
    ask: Callable[[Question], str] | None = None,
) -> FixResult:
    """Raises BadInput before anything has run, and Interrupted on Ctrl-C. Every other ending is a result.

    A `replay` takes the generator's place, and its bytes are not tidied: a person may have approved them.
    Without `writes`, a patch that passes is left for the caller to write. The engine may `ask` a person.
    """
    generator = replay or generator
    user = user_settings()
    options = options.with_defaults(user)
    if generator is None and options.generator == "builtin":
        options = replace(options, time_limit=options.time_limit or engine_time_limit(options.effort))
    budget, run = assembly.budget_for(options), new_run_id()
    so_far = RunSoFar(run)
    observers = [so_far.observe, on_event]
    issue = supplied(issue, test=options.test, repro=options.repro, hint=options.hint)
    generator = generator or assembly.generator_for(options, budget)
    reviewers = [*panel.built_in(), *reviewers, *assembly.critic_for(options, budget)]

    with ExitStack() as stack:
        repo = stack.enter_context(open_repository(options.repo, budget))
        if options.base_commit:
            Remote.origin(repo).fetch(options.base_commit)
            base = repo.tree(options.base_commit)
        else:
            repo.require_settled()
            base = repo.working_bytes()
        project_rules(base)  # a bad rule file is bad input, and should not cost an attempt to find
        context = stack.enter_context(
            assembly.open_context(repo, base, options, budget, issue=issue, run=True, observers=observers)
        )
        reported_secrets(context)  # learnt now, so that an issue which quotes one is masked from the start
        recall, record = stack.enter_context(remembering(context, run, options))
        observers += [record, *_exporters(options, stack)]
        context = replace(context, memory=recall)
        if ask and options.generator == "builtin":
            context = replace(context, ask=partial(_off_the_clock, ask, context))
        if recall.refused:
            reviewers.append(Refused())

        judge = _Judge(reviewers, options, replay.reviewed if replay else None)
        polish = _as_it_is if replay else partial(_polished, add_test=options.add_test)
        try:
            context.emit(events.Started(run, issue.title, generator.name))
            ending = _attempt(generator, polish, judge, context)
            result = writing.held_if_asked(result_of(run, ending, context), as_draft=options.draft)
            if result.outcome == "fixed" and writes and not (options.dry_run or options.base_commit):
                result = _written(result, context, judge, record.keep)
            else:
                result = _saved(result, context, options)
        except KeyboardInterrupt:
            result = _saved(so_far.interrupted(budget.cost), context, options)
            context.emit(events.Finished(result))
            raise Interrupted(result) from None
        context.emit(events.Finished(result))
    with suppress(KeyboardInterrupt):  # the run is over, and may have written
        prune(user.cache_megabytes)
    return result


def _off_the_clock(ask: Callable[[Question], str], context: Context, question: Question) -> str:
    """The time that a person takes is none of the run's."""
    context.emit(events.Notice("Waiting for an answer."))
    asked = time.monotonic()
    answer = ask(_masked(question))
    context.budget.started += time.monotonic() - asked
    if answer:
        context.emit(events.Notice(f"Answered: {'; '.join(question.code)} should give {answer}"))
    return answer


def new_run_id() -> str:
    return time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(3)


def _exporters(options: FixOptions, stack: ExitStack) -> list[events.Observer]:
    observers = []
    if options.log_file:
        from fixer_bot.report.log import log_to

        observers.append(stack.enter_context(log_to(options.log_file)))
    if options.otel:
        from fixer_bot.report.otel import export_spans

        observers.append(stack.enter_context(export_spans()))
    return observers


@dataclass(frozen=True)
class _Judge:
    reviewers: Sequence[Reviewer]
    options: FixOptions
    earlier: Reviewed | None

    def knows(self, base: Tree) -> bool:
        """Whether the patch on offer has been reviewed on these very files."""
        return self.earlier is not None and self.earlier.base == base.id

    def __call__(self, change: Change, context: Context) -> Review:
        if self.earlier and self.knows(change.base) and self.earlier.candidate == change.candidate.id:
            return self.earlier.review
        review = panel.review_change(change, context, self.reviewers, self.options.allow)
        if self.options.require_evidence and review.evidence == "reviewed":
            return panel.rejecting(review, "tests/no-evidence")
        if self.options.require_proof and review.approvable and not review.proof:
            return panel.rejecting(review, "tests/no-proof")
        return review

    def again(self, context: Context, passed: Attempt, change: Change) -> Attempt:
        """In silence, since what is printed may be going to one of the working files."""
        with assembly.open_context(
            context.repo,
            change.base,
            self.options,
            context.budget,
            issue=context.issue,
            run=True,
            observers=[],
        ) as moved:
            review = self(change, replace(moved, memory=context.memory))
        return replace(passed, change=change, review=review)


def _as_it_is(change: Change, context: Context) -> Change:
    learn_change(change, context)
    return change


def _polished(change: Change, context: Context, *, add_test: bool) -> Change:
    if not change.files:
        return change
    learn_change(change, context)
    if add_test:
        from fixer_bot.generators import regression

        change = change.to(regression.add_test(change, context))
    return change.to(tidy(change, context))


def _attempt(generator: Generator, polish: loop.Polish, judge: _Judge, context: Context) -> loop.Ending:
    try:
        already = None if judge.knows(context.base) else _already_works(context)
    except CannotFinish as error:
        return loop.Ending.cut_off(error)
    # On a pull request's branch the example already passes: what is left to answer is the review.
    if already and not judge.options.base_commit:
        return loop.Ending((), "not_reproduced", already)
    return loop.revise(generator, polish, judge, context, judge.options.max_revisions)


def _already_works(context: Context) -> str | None:
    """Run the issue's example on the base, and say why there is nothing to fix, if so."""
    assert context.issue and context.runner
    if context.python.is_own:
        context.emit(
            events.Notice("No project environment found, so using fixer-bot's own Python (see --python).")
        )
    context.emit(events.Notice(f"Isolation: {context.runner.isolation}."))
    context.emit(events.Progress("Running the issue's example"))
    reproduction = reproduce(context.runner, context.issue)
    if reproduction.status == "already_passes" and not context.issue.findings:
        return reproduction.reason
    if reproduction.status == "reproduced":
        context.emit(events.Notice("Reproduced: the example fails as reported."))
    elif not context.issue.findings:
        context.emit(events.Notice(f"Not reproduced: {reproduction.reason}"))
    return None


def result_of(run: str, ending: loop.Ending, context: Context) -> FixResult:
    """How a loop ended, before anything is written."""
    context.workspace.discard(DRAFT, context.base)  # a draft that was never reviewed may hold a secret
    by_stop: dict[str, Outcome] = {"passed": "fixed", "error": "error"}
    rejected = any(attempt.review.blocking for attempt in ending.attempts)
    return FixResult(
        run=run,
        outcome=by_stop.get(ending.stop_reason, "rejected" if rejected else "no_fix"),
        stop_reason=ending.stop_reason,
        attempts=ending.attempts,
        reason=mask(ending.reason),
        alternatives=tuple(map(mask, ending.alternatives)),
        cost=context.budget.cost,
        rivals=ending.rivals,
        question=ending.question and _masked(ending.question),
    )


def _masked(question: Question) -> Question:
    return Question(tuple(map(mask, question.code)), tuple(map(mask, question.choices)))


def _written(
    result: FixResult, context: Context, judge: _Judge, keep: Callable[[FixResult], None]
) -> FixResult:
    options = judge.options

    def prepare(ready: FixResult) -> None:
        """First, so that a full disk here still means that nothing was written."""
        if options.out:
            bundle.save(options.out, ready, context)
        keep(ready)

    gate = writing.Gate([options.out, options.log_file])
    result = writing.write(result, context, gate, prepare, partial(judge.again, context))
    return result if result.written else _saved(result, context, options)


def _saved(result: FixResult, context: Context, options: FixOptions) -> FixResult:
    """The result of a run that writes nothing, once it is in the `--out` folder."""
    if not options.out:
        return result
    try:
        bundle.save(options.out, result, context)
    except (CannotFinish, OSError) as error:
        if result.outcome != "error":  # a report with no patch may still fit
            return _saved(writing.failed(result, error), context, options)
    return result
