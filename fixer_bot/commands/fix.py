"""One run of `fix`: reproduce the issue, find a change that passes, and only then write it."""

import secrets
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

from fixer_bot import events, loop
from fixer_bot.commands import assembly
from fixer_bot.context import DRAFT, Context, Generator, Reviewer
from fixer_bot.errors import CannotFinish
from fixer_bot.forge import bundle
from fixer_bot.generators.replay import Replay
from fixer_bot.generators.tidy import tidy
from fixer_bot.issue.model import Issue
from fixer_bot.issue.reading import supplied
from fixer_bot.memory.recording import remembering
from fixer_bot.repo.change import Change
from fixer_bot.repo.pruning import prune
from fixer_bot.repo.remote import Remote
from fixer_bot.repo.repository import open_repository
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.results import FixResult, Outcome, Review
from fixer_bot.retries import Retries
from fixer_bot.reviewers import panel
from fixer_bot.reviewers.policy import project_rules
from fixer_bot.reviewers.refused import Refused
from fixer_bot.reviewers.secrets.reported import reported_secrets
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import ENGINE_TIME_LIMIT, FixOptions
from fixer_bot.settings.project import user_settings


def run_fix(
    issue: Issue,
    options: FixOptions,
    *,
    generator: Generator | None = None,
    reviewers: Sequence[Reviewer] = (),
    on_event: events.Observer = events.ignore,
) -> FixResult:
    """Raises BadInput before anything has run. Every later ending is a result."""
    user = user_settings()
    options = options.with_defaults(user)
    if generator is None and options.generator == "builtin":
        options = replace(options, time_limit=options.time_limit or ENGINE_TIME_LIMIT)
    budget, run, observers = assembly.budget_for(options), new_run_id(), [on_event]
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
        if recall.refused:
            reviewers.append(Refused())

        context.emit(events.Started(run, issue.title, generator.name))
        result = _conclude(run, _attempt(generator, reviewers, context, options), context, options)
        context.emit(events.Finished(result))
    prune(user.cache_megabytes)
    return result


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


def _attempt(
    generator: Generator, reviewers: Sequence[Reviewer], context: Context, options: FixOptions
) -> loop.Ending:
    earlier = generator.reviewed if isinstance(generator, Replay) else None
    if earlier and earlier.base != context.base.id:
        earlier = None

    def polish(change: Change, context: Context) -> Change:
        if not change.files or isinstance(generator, Replay):  # a person may have approved those very bytes
            return change
        if options.add_test:
            from fixer_bot.generators.regression import add_test

            change = change.to(add_test(change, context))
        return change.to(tidy(change, context))

    def judge(change: Change, context: Context) -> Review:
        if earlier and earlier.candidate == change.candidate.id:
            return earlier.review
        review = panel.review_change(change, context, reviewers, options.allow)
        if options.require_evidence and review.evidence == "reviewed":
            return panel.rejecting(review, "tests/no-evidence")
        if options.require_proof and review.approvable and not review.proof:
            return panel.rejecting(review, "tests/no-proof")
        return review

    try:
        already = None if earlier else _already_works(context)
    except CannotFinish as error:
        return loop.Ending.cut_off(error)
    # On a pull request's branch the example already passes: what is left to answer is the review.
    if already and not options.base_commit:
        return loop.Ending((), "not_reproduced", already)
    return loop.revise(generator, polish, judge, context, options.max_revisions)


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
    )


def failed(result: FixResult, error: Exception) -> FixResult:
    return replace(result, outcome="error", stop_reason="error", reason=mask(str(error)))


def _conclude(run: str, ending: loop.Ending, context: Context, options: FixOptions) -> FixResult:
    result = result_of(run, ending, context)
    passed = result.best if result.outcome == "fixed" else None
    if passed and (options.draft or passed.review.holds):
        reason = "; ".join(finding.message for finding in passed.review.holds)
        result = replace(result, outcome="held", reason=reason)
    try:
        if options.out:  # first, so that a full disk here still means that nothing was written
            bundle.save(options.out, result, context)
        if passed and result.outcome == "fixed" and not (options.dry_run or options.base_commit):
            _wait_for_git(context)
            with context.repo.writing(passed.change):
                result = replace(result, written=True)
    except (CannotFinish, OSError) as error:
        result = failed(result, error)
        if options.out:
            with suppress(CannotFinish, OSError):
                bundle.save(options.out, result, context)
    return result


def _wait_for_git(context: Context) -> None:
    """A checkout or a pull may be changing files. A lock that stays is stale, and the index is not ours."""
    retries = Retries(emit=context.emit)
    while (context.repo.location.git_dir / "index.lock").exists() and retries.allow("locked-index"):
        pass
