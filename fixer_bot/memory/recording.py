"""A run's link to memory: what it starts from, and storing it as it goes. It stops only a write."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from fixer_bot import events
from fixer_bot.context import Context, Recall
from fixer_bot.errors import CannotFinish, FixerBotError
from fixer_bot.issue.model import Issue
from fixer_bot.memory import entries, kept, rivals, runs, summaries
from fixer_bot.memory.kept import Kept
from fixer_bot.memory.recall import issue_key
from fixer_bot.memory.request import request_of
from fixer_bot.memory.runs import Run, StoredAttempt
from fixer_bot.memory.store import Db, Store, now
from fixer_bot.memory.topics import recall_for
from fixer_bot.memory.trace import Clock
from fixer_bot.repo.repository import Location
from fixer_bot.results import Attempt, FixResult
from fixer_bot.secrets.detection import find_credentials, readable
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import FixOptions
from fixer_bot.settings.roster import traits_of


@contextmanager
def remembering(context: Context, run_id: str, options: FixOptions) -> Iterator[tuple[Recall, "Recorder"]]:
    """What memory knows that bears on the context's issue, and the observer that stores the run."""
    recorder = Recorder(context, run_id, options)
    try:
        yield recorder.recall(), recorder
    except BaseException as error:
        recorder.abandon(str(error) or "interrupted")
        raise


def refuse(location: Location, fingerprint: str, reason: str) -> None:
    """Remember that a patch's pull request was closed unmerged, so that it is not offered again."""

    def record(db: Db) -> None:
        run = runs.with_patch(db, fingerprint)
        refusal = summaries.refusal(fingerprint, entries.clean(reason), "forge", run)
        if entries.refusal_of(db, fingerprint) is None:
            entries.add(db, refusal)
            if run:
                runs.act(db, run.id, "closed", location, refusal.text)
                summaries.summarise(db, run.id)

    with suppress(FixerBotError):  # the forge still knows, and is asked again next time
        Store(location).write(record)


def count_as_one(location: Location, whole: FixResult, recheck: str) -> None:
    """File the second review and the writing of a run's patch under that run, which ends as `whole`."""

    def record(db: Db) -> None:
        run, again = runs.find(db, whole.run), runs.find(db, recheck)
        *rejected, passed = run.attempts
        if again.best:
            passed = replace(passed, review=again.best.review, score=again.best.score)
        runs.save(db, replace(_ended(run, whole), attempts=(*rejected, passed)))
        runs.mark_recheck(db, recheck, run.id)
        if again.writing and (written := kept.load(db, recheck)):
            kept.save(db, run.id, written)
            runs.act(db, run.id, "written", location)
        summaries.summarise(db, recheck)
        summaries.summarise(db, run.id)

    with suppress(FixerBotError):  # both runs have already warned of a store that can't be used
        Store(location).write(record)


class Recorder:
    def __init__(self, context: Context, run_id: str, options: FixOptions) -> None:
        self._context, self._issue = context, context.issue or Issue("", "")
        self._store = Store(context.repo.location, self._warn)
        self._clock, self._lock = Clock(), threading.RLock()
        self._warned: set[str] = set()
        self._has_failed = False
        self._run = Run(
            id=run_id,
            started=now(),
            issue_key=issue_key(self._issue),
            title=entries.clean(self._issue.title),
            request=request_of(context, options),
            branch=context.repo.branch and mask(context.repo.branch),
            head=options.base_commit or context.repo.commit("HEAD"),
        )

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._context.emit(events.Notice(f"Warning: {message}."))

    @contextmanager
    def _survivable(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._has_failed = True
            self._warn(f"going on without memory: {error}")

    def recall(self) -> Recall:
        with self._survivable():
            cache = self._context.workspace.cache("locate")
            return recall_for(self._store, self._issue, self._context.base, cache)
        return Recall()

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.Progress):
            return
        with self._lock, self._survivable():
            self._run = replace(self._run, steps=(*self._run.steps, self._clock.step(event)))
            match event:
                case events.Started(generator=generator):
                    self._save(replace(self._run, generator=generator))
                case events.AttemptReviewed(attempt):
                    if _may_add_secret(attempt):
                        self._context.workspace.holds_secret = True
                    earlier = self._run.attempts[: attempt.number - 1]
                    self._save(replace(self._run, attempts=(*earlier, _stored(attempt))))
                case events.AttemptStarted() | events.ModelCalled():
                    self._save(self._run)
                case events.Finished(result):
                    self._finish(result)

    def _save(self, run: Run) -> None:
        self._run = replace(run, cost=self._context.budget.cost)
        if not self._has_failed:  # each try at a locked store is a long wait, and the last save is whole
            self._store.write(runs.save, self._run)

    def keep(self, result: FixResult) -> None:
        """Store what `undo` needs, before the last attempt is written. Raises CannotFinish if it can't."""
        patch = Kept.of(result.attempts[-1].change)

        def save(db: Db) -> None:
            runs.save(db, self._run)
            kept.save(db, self._run.id, patch)

        with self._lock:
            self._run = replace(self._run, attempts=tuple(map(_stored, result.attempts)))
            try:
                self._store.write(save)
            except CannotFinish as error:
                raise CannotFinish(f"nothing was written, since it could not be undone: {error}") from None

    def _finish(self, result: FixResult) -> None:
        self._run = replace(_ended(self._run, result), attempts=tuple(map(_stored, result.attempts)))
        best = result.best
        # Once written, a patch's bytes are in the user's repository, and `undo` needs them.
        keep = Kept.of(best.change) if best and (result.written or not _may_add_secret(best)) else None
        self._store.write(self._record_ending, keep, result.written)
        for rival in result.rivals:
            if _may_add_secret(rival):
                self._context.workspace.holds_secret = True
            elif rival.review.approvable:
                self._store.write(rivals.save, self._run, _stored(rival), Kept.of(rival.change))

    def abandon(self, reason: str) -> None:
        with self._lock, self._survivable():
            if self._run.outcome is None and self._run.steps:
                ended = replace(self._run, outcome="error", stop_reason="error", reason=mask(reason))
                self._run = replace(ended, cost=self._context.budget.cost)
                self._store.write(self._record_ending, None, False)

    def _record_ending(self, db: Db, keep: Kept | None, written: bool) -> None:
        runs.save(db, self._run)
        if keep:
            kept.save(db, self._run.id, keep)
        elif any(step.event == "finished" for step in self._run.steps):
            kept.drop(db, self._run.id)  # kept for a write that then failed
        if written:
            runs.act(db, self._run.id, "written", self._store.location)
        summaries.summarise(db, self._run.id)


def _ended(run: Run, result: FixResult) -> Run:
    return replace(
        run, outcome=result.outcome, stop_reason=result.stop_reason, reason=result.reason, cost=result.cost
    )


def _stored(attempt: Attempt) -> StoredAttempt:
    return StoredAttempt(
        number=attempt.number,
        generator=attempt.generator,
        kind=attempt.kind,
        summary=attempt.summary,
        score=attempt.score,
        fingerprint=attempt.change.fingerprint,
        paths=attempt.paths,
        patch=mask(attempt.patch),  # again, for any secret that a later attempt gave away
        review=attempt.review,
    )


def _may_add_secret(attempt: Attempt) -> bool:
    """Settings can hide a finding of the secrets reviewer, so the added lines are searched here too."""
    for verdict in attempt.review.verdicts:
        if traits_of(verdict.name).finds_secrets and (verdict.findings or verdict.ran == "error"):
            return True
    files = attempt.change.files
    for file in files:
        added = "\n".join(line for hunk in file.hunks for line in hunk.added)
        for credential in find_credentials(readable(file.new or b"") if file.binary else added, file.path):
            if not any(credential.value in other.old_text for other in files):
                return True
    return False
