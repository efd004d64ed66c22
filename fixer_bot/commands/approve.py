"""What a person can do with a run's patch: approve it, reject it, or undo it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from fixer_bot import events
from fixer_bot.commands.interrupts import result_even_if_interrupted
from fixer_bot.commands.writing import FilesMoved, Gate
from fixer_bot.errors import BadInput, CannotFinish, FixerBotError
from fixer_bot.memory import entries, kept, request, rivals, runs, summaries
from fixer_bot.memory.kept import Kept
from fixer_bot.memory.runs import Deed, Run, StoredAttempt
from fixer_bot.memory.store import Db, Store
from fixer_bot.repo.change import Change
from fixer_bot.repo.git import to_bytes
from fixer_bot.repo.merging import Conflict, merged
from fixer_bot.repo.repository import Repository, open_repository, store_files
from fixer_bot.repo.tree import Tree
from fixer_bot.results import FixResult, Review
from fixer_bot.reviewers.panel import waives
from fixer_bot.settings.options import FixOptions
from fixer_bot.settings.roster import traits_of
from fixer_bot.text import plural


class NotWritten(FixerBotError):
    """The patch can't be written or taken back as things stand."""

    exit_code = 1


@dataclass(frozen=True)
class Approval:
    """The run afterwards, and the new review if its patch needed one."""

    run: Run
    recheck: FixResult | None


def approve(
    store: Store,
    name: str,
    allow: Collection[str] = (),
    python: str | None = None,
    on_event: events.Observer = events.ignore,
) -> Approval:
    """Write a run's best patch: as it is if it passed on these very files, else once it passes again."""
    run_id, gate = _run_with_patch(store, name)[0].id, Gate()
    while True:  # the gate gives up on files that never rest
        with suppress(FilesMoved):
            return _approve(store, run_id, allow, python, on_event, gate)


def _approve(
    store: Store, name: str, allow: Collection[str], python: str | None, on_event: events.Observer, gate: Gate
) -> Approval:
    run, best = _run_with_patch(store, name)
    patch = _approvable(store, run, best)
    with open_repository(store.location.root) as repo:
        repo.require_settled()
        base = repo.working_bytes()
        moved = base.id != patch.base
        _require_waivers(run, best, (*run.request["allow"], *allow), moved)
        change = Change.between(
            base, _reapplied(repo, base, patch, run) if moved else base.patched(patch.patch)
        )
        recheck = None
        if moved or not best.review.approvable:
            options = request.options_of(repo.root, run.request)
            options = replace(options, allow=(*options.allow, *allow), python=python or options.python)
            recheck = _review_again(store, run, change, options, on_event)
            if recheck.outcome != "held":
                return Approval(run, recheck)
            _require_seen(run, best, recheck, allow)
            # The review took its own snapshot, and what is written must be what it saw.
            reviewed = store.read(kept.load, recheck.run)
            if reviewed is None or reviewed.base != base.id:
                raise CannotFinish("the files changed during the review, so nothing was written; run again")
            change = Change.between(base, base.patched(reviewed.patch))
        waived = f"waived {', '.join(allow)}" if allow else ""
        with gate.writing(repo, change):
            return Approval(store.write(_record, store, run, "approved", waived, change), recheck)


def reject(store: Store, name: str, reason: str) -> Run:
    """Record why a run's patch is not wanted. No file changes, even where the patch was written."""
    if not reason.strip():
        raise BadInput("--reason is empty; say what is wrong with the patch, for the next attempt")
    run, _ = _run_with_patch(store, name)
    return store.write(_record, store, run, "rejected", reason)


def undo(store: Store, name: str, reason: str = "") -> Run:
    """Take a written patch out of the working files, keeping what was edited since."""
    run, _ = _run_with_patch(store, name)
    patch = store.read(kept.load, run.id)
    if patch is None or not (run.writing or run.cut_short):
        undone = any(each.action == "undone" for each in run.actions)
        raise BadInput(f"run {run.id} {'was already undone' if undone else 'wrote nothing to undo'}")
    if run.writing and run.writing.worktree != runs.worktree(store.location):
        raise BadInput(f"run {run.id} wrote to another worktree; undo it there (see `git worktree list`)")
    with open_repository(store.location.root) as repo:
        repo.require_settled()
        written = patch.change(repo.objects)
        current = repo.objects.tree(store_files(repo.objects, repo.root, written.paths))
        try:
            change = Change.between(current, merged(written.candidate, written.base, current))
        except Conflict as conflict:
            raise NotWritten(
                f"later edits to {conflict} conflict with undoing run {run.id}, so nothing was changed; "
                f"`fixer-bot show {run.id} --patch` prints what to take out by hand"
            ) from None
        if not change.files:
            raise NotWritten(
                f"the working files don't hold the patch of run {run.id}: it was reverted, or is on another "
                f"branch. `fixer-bot reject {run.id} --reason TEXT` keeps it from being offered again"
            )
        earlier = next((each.reason for each in reversed(run.actions) if each.action == "rejected"), "")
        reason = reason.strip() or earlier or "a person undid it"
        with repo.writing(change):
            return store.write(_record, store, run, "undone", reason)


def _run_with_patch(store: Store, name: str) -> tuple[Run, StoredAttempt]:
    run = store.read(runs.find, name)
    run = store.read(runs.find, run.recheck_of) if run.recheck_of else run
    if run.best is None and (numbers := store.read(rivals.numbers, run)):
        raise BadInput(
            f"run {run.id} chose no patch, but kept {plural(len(numbers), 'alternative')}; "
            f"to write one: fixer-bot approve {run.id} --alternative {numbers[0]}"
        )
    if run.best is None:
        raise BadInput(f"run {run.id} made no patch; `fixer-bot show {run.id}` says why")
    return run, run.best


def _approvable(store: Store, run: Run, best: StoredAttempt) -> Kept:
    if run.writing:
        raise BadInput(f"the patch of run {run.id} is already written; `fixer-bot undo {run.id}` reverts it")
    if refusal := store.read(entries.refusal_of, best.fingerprint):
        raise NotWritten(
            f"the patch of run {run.id} was turned down ({refusal.text}), so nothing was written; "
            f"`fixer-bot memory forget {refusal.id}` takes that back"
        )
    if run.outcome is None:
        raise NotWritten(
            f"run {run.id} has not finished, so there is no patch to approve; wait, or run it again"
        )
    if patch := store.read(kept.load, run.id):
        return patch
    cause = "was cut short" if run.cut_short else "may have added a secret"
    raise NotWritten(f"run {run.id} {cause}, so its patch was not kept and can't be approved; run it again")


def _require_waivers(run: Run, best: StoredAttempt, allow: Collection[str], moved: bool) -> None:
    """On files that have moved, the new review decides. Models are no part of it, so their word stands."""
    missing = dict.fromkeys(
        finding.rule
        for finding in best.review.blocking
        if not waives(allow, finding.rule) and (traits_of(finding.reviewer).asks_model or not moved)
    )
    for verdict in best.review.verdicts:
        is_unjudged = traits_of(verdict.name).asks_model and not Review((verdict,)).approvable
        if is_unjudged and verdict.ran == "error" and not waives(allow, verdict.name):
            missing[verdict.name] = None
    if missing:
        flags = " ".join(f"--allow {rule}" for rule in (*allow, *missing))
        raise NotWritten(
            f"the best attempt of run {run.id} is blocked by {', '.join(missing)}, so nothing was written; "
            f"to take it anyway: fixer-bot approve {run.id} {flags}"
        )


def _require_seen(run: Run, best: StoredAttempt, recheck: FixResult, allow: Collection[str]) -> None:
    """An approval answers the findings that the person was shown, and no new reason to hold the patch."""
    seen = {finding.rule for finding in best.review.findings}
    for finding in recheck.attempts[-1].review.holds:
        if finding.rule not in seen and not waives(allow, finding.rule):
            flags = " ".join(f"--allow {rule}" for rule in (*allow, finding.rule))
            raise NotWritten(
                f"the new review holds the patch, so nothing was written: {finding.message}\n"
                f"To take it anyway: fixer-bot approve {run.id} {flags}"
            )


def _reapplied(repo: Repository, base: Tree, patch: Kept, run: Run) -> Tree:
    old = patch.change(repo.objects)
    try:
        candidate = merged(old.base, old.candidate, base)
    except Conflict as conflict:
        raise NotWritten(
            f"later edits to {conflict} conflict with the patch of run {run.id}, so nothing was written; "
            "run the fix again"
        ) from None
    if candidate == base:
        raise NotWritten(f"the working files already hold the patch of run {run.id}; nothing was written")
    return candidate


def _review_again(
    store: Store, run: Run, change: Change, options: FixOptions, on_event: events.Observer
) -> FixResult:
    from fixer_bot.commands.fix import run_fix
    from fixer_bot.generators.replay import Replay

    review = partial(
        run_fix,
        request.issue_of(run.title, run.request),
        replace(options, draft=True, max_revisions=0),
        replay=Replay(to_bytes(change.patch), "approve"),
        on_event=on_event,
    )
    result = result_even_if_interrupted(review)

    def file_under_the_run(db: Db) -> None:
        runs.mark_recheck(db, result.run, run.id)
        summaries.summarise(db, result.run)

    store.write(file_under_the_run)
    return result


def _record(db: Db, store: Store, run: Run, deed: Deed, reason: str, approved: Change | None = None) -> Run:
    if runs.find(db, run.id).actions != run.actions:
        raise CannotFinish(f"another command just acted on run {run.id}; see `fixer-bot show {run.id}`")
    if len(reason) > entries.TEXT_LIMIT:
        raise BadInput(f"--reason is over the limit of {entries.TEXT_LIMIT:,} characters; shorten it")
    reason = entries.clean(reason)
    runs.act(db, run.id, deed, store.location, reason)
    if approved:
        kept.save(db, run.id, Kept.of(approved))
    else:
        # The two differ where approval merged the patch with later edits.
        for fingerprint in {each.fingerprint for each in (run.best, kept.load(db, run.id)) if each}:
            entries.add(db, summaries.refusal(fingerprint, reason, "person", run))
    summaries.summarise(db, run.id)
    return runs.load(db, run.id)
