"""Many issues: find the patches side by side, then write them one at a time."""

from __future__ import annotations

import contextvars
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, as_completed, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from threading import Thread

from fixer_bot import events, processes
from fixer_bot.budget import Budget, Cost
from fixer_bot.commands.fix import run_fix
from fixer_bot.commands.interrupts import RunSoFar
from fixer_bot.commands.writing import failed
from fixer_bot.errors import BadInput, CannotFinish, FixerBotError
from fixer_bot.forge import bundle
from fixer_bot.generators.replay import Replay, Reviewed
from fixer_bot.issue.model import Issue
from fixer_bot.memory.recording import count_as_one
from fixer_bot.repo.git import to_bytes
from fixer_bot.repo.repository import Location
from fixer_bot.results import Attempt, FixResult
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import FixOptions

Load = Callable[[str], tuple[Issue, FixOptions]]
_GRACE = 2  # seconds for the runs to wind up after Ctrl-C; one that waits for a model is left behind


@dataclass
class _Job:
    source: str
    folder: str  # its own, under --out
    issue: Issue | None = None
    options: FixOptions | None = None
    replay: Replay | None = None  # the patch that passed
    spent: Budget = field(default_factory=Budget)  # on models, which is known even where an agent's is not
    so_far: RunSoFar = field(default_factory=RunSoFar)
    end: FixResult | FixerBotError | None = None


def fix_many(
    sources: Sequence[str], load: Load, jobs: int, on_event: events.Observer, out: Path | None = None
) -> list[tuple[str, FixResult | FixerBotError]]:
    """Each source's ending, in the order given, which is also the order of writing. Ctrl-C ends them all."""
    queue = [_Job(source, folder) for source, folder in zip(sources, _folder_names(sources), strict=True)]
    if out:
        for job in queue:
            bundle.save_unfinished(out / job.folder, None)
    with suppress(KeyboardInterrupt):
        # Nothing is written until every search has ended, so they all start from the same files.
        _search_all(queue, load, jobs, on_event, out)
        for job in queue:
            _write(job, on_event)
    return [(job.source, _ending(job)) for job in queue]


def _ending(job: _Job) -> FixResult | FixerBotError:
    if job.end is None:
        return job.so_far.interrupted(job.spent.cost)
    if job.replay and isinstance(job.end, FixResult):  # it was still waiting to be written
        return failed(job.end, CannotFinish("interrupted"))
    return job.end


def _search_all(
    queue: list[_Job], load: Load, jobs: int, on_event: events.Observer, out: Path | None
) -> None:
    """In daemon threads: a pool's are joined at exit, so one that waits for a model would outlast Ctrl-C."""
    family = processes.Children()
    running: dict[Future[None], _Job] = {Future(): job for job in queue}
    waiting = iter(running.items())

    def work() -> None:
        processes.children.set(family)
        for finished, job in waiting:
            try:
                if not family.stopped:
                    _search(job, load, out, family)
            finally:
                finished.set_result(None)

    try:
        for _ in range(min(jobs, len(queue))):
            Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
        for done, finished in enumerate(as_completed(running), 1):
            job = running[finished]
            on_event(events.Notice(mask(f"[{done}/{len(queue)}] {job.source}: {_in_a_word(job.end)}")))
    except BaseException:
        family.stop()
        wait(running, _GRACE)
        raise


def _folder_names(sources: Sequence[str]) -> list[str]:
    """A file's name without its ending, or an issue's number; told apart where they clash."""
    names: list[str] = []
    for source in sources:
        stem = re.sub(r"[^\w.-]+", "-", PurePosixPath(source).stem).strip("-.")[:100] or "issue"
        name, count = stem, 1
        while name.lower() in map(str.lower, names):
            count += 1
            name = f"{stem}-{count}"
        names.append(name)
    return names


def _in_a_word(end: FixResult | FixerBotError | None) -> str:
    if not isinstance(end, FixResult):
        return "error"
    return "passed" if end.exit_code == 0 else end.outcome.replace("_", " ")


@contextmanager
def _contained(job: _Job, folder: Path | None) -> Iterator[None]:
    """Whatever goes wrong is this issue's ending, and no other's."""
    try:
        yield
    except Exception as error:
        bug = CannotFinish(f"unexpected {type(error).__name__}: {error}")
        job.end = error if isinstance(error, FixerBotError) else bug
        _retract(job, folder, str(job.end))


def _retract(job: _Job, folder: Path | None, reason: str) -> None:
    if folder:
        with suppress(BadInput):
            bundle.save_unfinished(folder, job.issue, reason)


def _search(job: _Job, load: Load, out: Path | None, family: processes.Children) -> None:
    def observe(event: events.Event) -> None:
        job.so_far.observe(event)
        match event:
            case events.Started():
                job.spent = Budget()
            case events.ModelCalled(_, tokens, usd):
                job.spent.charge(tokens, usd)
            case events.Finished(result) if result.outcome == "fixed" and result.best and will_write:
                job.replay = _replay_of(result.best)

    folder = out / job.folder if out else None
    with _contained(job, folder):
        job.issue, options = load(job.source)
        job.options = replace(options, out=folder)
        will_write = not (options.dry_run or options.base_commit)
        result = run_fix(job.issue, job.options, on_event=observe, writes=False)
        if not family.stopped:  # or its ending is only what killing its processes made of it
            job.end = result


def _replay_of(attempt: Attempt) -> Replay:
    change = attempt.change
    originals = tuple(file.old for file in change.files if file.old is not None)
    reviewed = Reviewed(change.base.id, change.candidate.id, attempt.review)
    return Replay(to_bytes(change.patch), attempt.generator, originals, reviewed)


def _write(job: _Job, on_event: events.Observer) -> None:
    """Write a patch; if any file has changed since its review, only once it has passed another."""
    found, options = job.end, job.options
    if not (job.replay and job.issue and options and isinstance(found, FixResult)):
        return
    on_event(events.Progress(mask(f"Writing {job.source}")))
    # The saved bundle stays the first run's, whose patch needs none of the others.
    again = replace(
        options,
        out=None,
        time_limit=None,
        max_cost=options.max_cost and max(0, options.max_cost - job.spent.usd),
        max_tokens=options.max_tokens and max(0, options.max_tokens - found.cost.tokens),
    )
    with _contained(job, options.out):
        result = run_fix(job.issue, again, replay=job.replay)
        job.end, job.replay = _joined(found, result), None
        count_as_one(Location.find(options.repo), job.end, result.run)
        if result.exit_code:
            _retract(job, options.out, job.end.reason)


def _joined(found: FixResult, again: FixResult) -> FixResult:
    """One result for both runs, in which the second review stands for the passing attempt's first."""
    *rejected, passed = found.attempts
    redone = [replace(each, number=passed.number, summary=passed.summary) for each in again.attempts]
    first, second = found.cost, again.cost
    usd = None if first.usd is None or second.usd is None else first.usd + second.usd
    return replace(
        again,
        run=found.run,
        attempts=(*rejected, *redone),
        reason=again.reason and f"a patch passed alone, but not its second review: {again.reason}",
        cost=Cost(usd, first.tokens + second.tokens, round(first.seconds + second.seconds, 2)),
    )
