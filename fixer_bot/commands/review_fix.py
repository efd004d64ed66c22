"""`review --fix`: a person's failing change is the draft, and a generator revises it."""

from dataclasses import dataclass, replace

from fixer_bot import events, loop, text
from fixer_bot.commands import assembly
from fixer_bot.commands.fix import failed, new_run_id, result_of
from fixer_bot.commands.review import Subject, open_subject
from fixer_bot.context import Context, Draft
from fixer_bot.errors import CannotFinish
from fixer_bot.generators.tidy import tidy
from fixer_bot.issue.model import Issue
from fixer_bot.memory.recording import remembering
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import FixResult, Verdict
from fixer_bot.reviewers.integrity import Integrity
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import FixOptions, ReviewOptions


@dataclass(frozen=True)
class _RevisionIntegrity:
    """The person may suppress a finding; the generator that revises their change may not."""

    theirs: Tree
    name: str = "integrity"

    def review(self, change: Change, context: Context) -> Verdict:
        whole = Integrity().review(change, context)
        revision = Change.between(self.theirs, change.candidate)
        own = Integrity().review(revision, replace(context, author="generator")).findings
        places = {(finding.rule, finding.place) for finding in own}
        others = (finding for finding in whole.findings if (finding.rule, finding.place) not in places)
        return replace(whole, findings=(*own, *others))


def run_mend(options: ReviewOptions, *, on_event: events.Observer = events.ignore) -> FixResult:
    with open_subject(options, (), on_event) as subject:
        context, theirs = subject.context, subject.change
        generator = assembly.generator_for(subject.options, context.budget)
        on_disk, run = context.repo.working_bytes(), new_run_id()
        review = subject.judge(theirs, context)
        context = loop.with_attempt(context, theirs, review, Draft(), "person")
        if review.passed or review.error:
            ending = loop.Ending(context.attempts, "error" if review.error else "passed", review.error or "")
            return result_of(run, ending, context)

        def polish(change: Change, context: Context) -> Change:
            return change.to(tidy(Change.between(theirs.candidate, change.candidate), context))

        reviewers = {reviewer.name: reviewer for reviewer in subject.reviewers}
        reviewers["integrity"] = _RevisionIntegrity(theirs.candidate)
        strict = replace(subject, reviewers=list(reviewers.values()))
        ending = loop.revise(generator, polish, strict.judge, context, options.max_revisions)
        result = result_of(run, ending, context)
        if result.best is None or result.outcome != "fixed":
            return result
        try:
            revision = _onto(on_disk, subject, result.best.change.candidate)
            with context.repo.writing(revision):
                result = replace(result, written=True)
        except CannotFinish as error:
            return failed(result, error)
        _store(result, revision, context)
        return result


def _store(result: FixResult, revision: Change, context: Context) -> None:
    """A revision may drop some of the person's work, so it is stored alone, for `undo` to bring that back."""
    assert result.best
    written = replace(result.best, change=revision, patch=mask(revision.patch), paths=revision.paths)
    context = replace(context, issue=context.issue or Issue("Revise a change that failed review", ""))
    with remembering(context, result.run, FixOptions()) as (_, record):
        record(events.Started(result.run, "", written.generator))
        record(events.Finished(replace(result, attempts=(written,))))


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
