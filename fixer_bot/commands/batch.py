"""Many issues: find the patches side by side, then write them one at a time."""

from __future__ import annotations

import contextvars
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from fixer_bot import events, processes
from fixer_bot.commands.fix import run_fix
from fixer_bot.errors import BadInput, CannotFinish, FixerBotError
from fixer_bot.forge import bundle
from fixer_bot.generators.replay import Replay, Reviewed
from fixer_bot.issue.model import Issue
from fixer_bot.memory.recording import count_as_one
from fixer_bot.repo.git import to_bytes
from fixer_bot.repo.repository import Location
from fixer_bot.results import Attempt, Cost, FixResult
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import FixOptions

Load = Callable[[str], tuple[Issue, FixOptions]]


@dataclass
class _Job:
    source: str
    folder: str  # its own, under --out
    issue: Issue | None = None
    options: FixOptions | None = None
    replay: Replay | None = None  # the patch that passed
    usd: float = 0  # what models cost, which is known even where an agent makes the total unknown
    end: FixResult | FixerBotError = field(default_factory=lambda: CannotFinish("interrupted"))


def fix_many(
    sources: Sequence[str], load: Load, jobs: int, on_event: events.Observer, out: Path | None = None
) -> list[tuple[str, FixResult | FixerBotError]]:
    """Each source's ending, in the order given, which is also the order of writing."""
    queue = [_Job(source, folder) for source, folder in zip(sources, _folder_names(sources), strict=True)]
    if out:
        for job in queue:
            bundle.save_unfinished(out / job.folder, None)
    # Nothing is written until every search has ended, so they all start from the same files.
    family = processes.Children()
    pool = ThreadPoolExecutor(jobs)
    try:
        running = {
            pool.submit(contextvars.copy_context().run, _search, job, load, out, family): job for job in queue
        }
        for done, future in enumerate(as_completed(running), 1):
            job = running[future]
            on_event(events.Notice(mask(f"[{done}/{len(queue)}] {job.source}: {_in_a_word(job.end)}")))
    except BaseException:
        family.stop()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    for job in queue:
        _write(job, on_event)
    return [(job.source, job.end) for job in queue]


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


def _in_a_word(end: FixResult | FixerBotError) -> str:
    if isinstance(end, FixerBotError):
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
        if isinstance(event, events.ModelCalled):
            job.usd += event.usd or 0
        if isinstance(event, events.Finished) and event.result.outcome == "fixed" and event.result.best:
            job.replay = _replay_of(event.result.best)

    processes.children.set(family)
    folder = out / job.folder if out else None
    with _contained(job, folder):
        job.issue, options = load(job.source)
        job.options = replace(options, out=folder)
        job.end = run_fix(job.issue, replace(job.options, dry_run=True), on_event=observe)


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
    if options.dry_run or options.base_commit:
        return
    on_event(events.Progress(mask(f"Writing {job.source}")))
    # The saved bundle stays the first run's, whose patch needs none of the others.
    again = replace(
        options,
        out=None,
        time_limit=None,
        max_cost=options.max_cost and max(0, options.max_cost - job.usd),
        max_tokens=options.max_tokens and max(0, options.max_tokens - found.cost.tokens),
    )
    with _contained(job, options.out):
        result = run_fix(job.issue, again, generator=job.replay)
        job.end = _joined(found, result)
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
