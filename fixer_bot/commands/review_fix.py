"""`review --fix`: a person's failing change is the draft, and a generator revises it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from fixer_bot import events, loop, text
from fixer_bot.budget import Budget
from fixer_bot.commands import assembly, writing
from fixer_bot.commands.fix import new_run_id, result_of
from fixer_bot.commands.interrupts import Interrupted, RunSoFar
from fixer_bot.commands.review import Subject, open_subject
from fixer_bot.commands.revision_review import RevisionJudge, with_scope_as_warnings
from fixer_bot.context import Context, Draft
from fixer_bot.errors import CannotFinish
from fixer_bot.generators.tidy import tidy
from fixer_bot.issue.model import Issue
from fixer_bot.memory.recording import remembering
from fixer_bot.repo.change import Change
from fixer_bot.repo.merging import Conflict, merged
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Attempt, FixResult, Review
from fixer_bot.reviewers.secrets.learning import learn_change, learn_surroundings
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import FixOptions, ReviewOptions


def run_mend(options: ReviewOptions, *, on_event: events.Observer = events.ignore) -> FixResult:
    run = new_run_id()
    so_far = RunSoFar(run)

    def observe(event: events.Event) -> None:
        so_far.observe(event)
        on_event(event)

    budget, result = Budget(), None
    try:
        with open_subject(options, (), observe) as subject:
            budget = subject.context.budget
            result = _mend(run, subject)
    except KeyboardInterrupt:
        if result is None:  # else only the clearing up was cut short, and the run may have written
            raise Interrupted(so_far.interrupted(budget.cost)) from None
    assert result
    return result


def _mend(run: str, subject: Subject) -> FixResult:
    context, theirs = subject.context, subject.change
    generator = assembly.generator_for(subject.options, context.budget)
    on_disk = context.repo.working_bytes()
    is_of_working_files = theirs.candidate == context.repo.working()
    learn_surroundings(context)
    learn_change(theirs, context)
    first = subject.review(theirs, context)
    review = with_scope_as_warnings(first, first)
    context = loop.with_attempt(context, theirs, review, Draft(), "person")
    if review.passed or review.error:
        ending = loop.Ending(context.attempts, "error" if review.error else "passed", review.error or "")
        return result_of(run, ending, context)

    def polish(change: Change, context: Context) -> Change:
        learn_change(change, context)
        return change.to(tidy(Change.between(theirs.candidate, change.candidate), context))

    def review_again(passed: Attempt, revision: Change) -> Attempt:
        if not is_of_working_files:  # the index, a branch or a patch was reviewed, and that has not moved
            return replace(passed, change=revision)
        work = theirs.to(context.repo.working())
        try:
            whole = work.to(merged(theirs.candidate, revised, work.candidate))
        except Conflict as conflict:
            raise CannotFinish(f"{conflict} was edited during the run, so nothing was written") from None
        with _judging(replace(subject, change=work), first) as judge:
            again = judge(whole, replace(context, emit=events.ignore))
        return replace(passed, change=revision, review=again)

    with _judging(subject, first) as judge:
        ending = loop.revise(generator, polish, judge, context, subject.options.max_revisions)
    result = writing.held_if_asked(result_of(run, ending, context))
    if result.exit_code:
        return result
    *rejected, passed = result.attempts
    revised = passed.change.candidate
    try:
        revision = _onto(on_disk, subject, revised)
    except CannotFinish as error:
        return writing.failed(result, error)
    passed = replace(passed, change=revision, paths=tuple(map(mask, revision.paths)))
    return _stored_and_written(replace(result, attempts=(*rejected, passed)), subject, review_again)


@contextmanager
def _judging(subject: Subject, first: Review) -> Iterator[loop.Judge]:
    context = subject.context
    with assembly.open_context(
        context.repo,
        subject.change.candidate,
        subject.options,
        context.budget,
        issue=context.issue,
        run=True,
        observers=[],
        settings=context.settings,
    ) as as_generator:
        yield RevisionJudge(subject, first, as_generator).judge


def _stored_and_written(result: FixResult, subject: Subject, review_again: writing.ReviewAgain) -> FixResult:
    """The revision is stored alone, so that `undo` and `approve` leave the person's own change be."""
    passed = result.attempts[-1]
    untitled = Issue("Revise a change that failed review", "", allowed_paths=passed.paths)
    context = replace(subject.context, issue=subject.context.issue or untitled)
    options = FixOptions(python=subject.options.python, allow=subject.options.allow)

    def alone(result: FixResult) -> FixResult:
        last = result.attempts[-1]
        return replace(result, attempts=(replace(last, patch=mask(last.change.patch)),))

    with remembering(context, result.run, options) as (_, record):
        record(events.Started(result.run, "", passed.generator))
        result = writing.write(
            result, context, writing.Gate(), lambda ready: record.keep(alone(ready)), review_again
        )
        record(events.Finished(alone(result)))
    return result


def _onto(on_disk: Tree, subject: Subject, revised: Tree) -> Change:
    """The revision, which is in git's clean form, as a change to the working files."""
    expected = subject.change.base if subject.options.patch else subject.change.candidate
    entries = dict(on_disk.entries)
    for path in Change.between(expected, revised).paths:
        now, was = (tree.text(path) if path in tree else None for tree in (on_disk, expected))
        if now != was:
            raise CannotFinish(
                f"{path} has edits that were not reviewed, so the revision was not written over them; "
                "run `fixer-bot review --fix` on the working tree"
            )
        if path not in revised:
            del entries[path]
        elif path in on_disk and on_disk[path].blob != expected[path].blob:
            data = text.encode_like(revised.text(path), on_disk.read(path))
            entries[path] = revised[path]._replace(blob=on_disk.objects.add(data))
        else:
            entries[path] = revised[path]
    return Change.between(on_disk, on_disk.objects.tree(entries))
