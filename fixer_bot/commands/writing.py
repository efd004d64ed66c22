"""The last step of a run: writing a change onto the very files that it was reviewed on.

Two patches can each pass alone and break the project together. So under the write lock the working files are
compared with those that the review saw, and where they differ, the change is reviewed again on them.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from fixer_bot import events
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.python.roles import is_python
from fixer_bot.repo.change import Change
from fixer_bot.repo.merging import Conflict, merged
from fixer_bot.repo.repository import Repository
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Attempt, FixResult
from fixer_bot.retries import Retries
from fixer_bot.secrets.masking import mask

_MOST_REVIEWS = 4  # enough for a few runs that finish together, and each write in turn
_STDOUT, _STDERR = 1, 2

# From an attempt that passed, and its edit made on the files as they are now, to the attempt reviewed anew.
ReviewAgain = Callable[[Attempt, Change], Attempt]


class FilesMoved(Exception):
    """The working files are no longer those that the change was reviewed on."""

    def __init__(self, moved: list[str]) -> None:
        others = f" and {len(moved) - 1} more" if len(moved) > 1 else ""
        super().__init__(f"{moved[0]}{others} changed during the run")


class Gate:
    """Lets a change be written only where nothing has moved but `outputs`, which the run itself writes."""

    def __init__(self, outputs: Iterable[Path | None] = ()) -> None:
        self._outputs = [Path(output).resolve() for output in outputs if output]
        self._moved_before: set[str] = set()
        self._reviews = 0

    def writing(
        self, repo: Repository, change: Change, prepare: Callable[[], None] = lambda: None
    ) -> AbstractContextManager[None]:
        """As `Repository.writing`. Raises FilesMoved where the change needs another review."""

        def check() -> None:
            self._require_unmoved(repo, change.base)
            prepare()

        return repo.writing(change, check)

    def _require_unmoved(self, repo: Repository, reviewed: Tree) -> None:
        now = repo.working_bytes()
        if now == reviewed:
            return
        differing = sorted(path for path in {*now, *reviewed} if now.get(path) != reviewed.get(path))
        head = repo.tree("HEAD")
        moved = [
            path
            for path in differing
            if not self._is_output(repo.root / path) and not self._is_restless(path, head)
        ]
        self._moved_before.update(moved)
        self._reviews += 1
        if moved and self._reviews == _MOST_REVIEWS:
            raise CannotFinish(
                f"{FilesMoved(moved)}, at each of {_MOST_REVIEWS} reviews, so nothing was written; "
                "when the files are at rest, run `fixer-bot approve last`"
            )
        if moved:
            raise FilesMoved(moved)

    def _is_output(self, file: Path) -> bool:
        for stream in (_STDOUT, _STDERR):
            with suppress(OSError):
                if os.path.samestat(os.fstat(stream), file.stat()):
                    return True
        return any(map(file.is_relative_to, self._outputs))

    def _is_restless(self, path: str, head: Tree) -> bool:
        """Such as a server's log or an editor's swap file, which no number of reviews would outlast."""
        return path in self._moved_before and path not in head and not is_python(path)


def write(
    result: FixResult,
    context: Context,
    gate: Gate,
    prepare: Callable[[FixResult], None],
    review_again: ReviewAgain,
) -> FixResult:
    """Write the last attempt, whose `change` is one of the working files. Every ending is a result."""
    try:
        while result.outcome == "fixed":
            passed = result.attempts[-1]
            _wait_for_git(context)
            try:
                with gate.writing(context.repo, passed.change, partial(prepare, result)):
                    return replace(result, written=True)
            except FilesMoved as moved:
                context.emit(events.Notice(f"{moved}, so the patch is reviewed again."))
                again = review_again(passed, _on_the_files_now(passed.change, context.repo))
                result = _after_another_review(result, again, moved)
                if result.outcome != "fixed":
                    context.emit(events.AttemptReviewed(again))
    except (CannotFinish, OSError) as error:
        return failed(result, error)
    return result


def failed(result: FixResult, error: Exception) -> FixResult:
    return replace(result, outcome="error", stop_reason="error", reason=mask(str(error)))


def held_if_asked(result: FixResult, *, as_draft: bool = False) -> FixResult:
    """A pass is held where a finding, or `--draft`, asks for a person."""
    if result.outcome != "fixed":
        return result
    holds = result.attempts[-1].review.holds
    reason = "; ".join(dict.fromkeys(finding.message for finding in holds))
    return replace(result, outcome="held", reason=reason) if holds or as_draft else result


def _on_the_files_now(change: Change, repo: Repository) -> Change:
    now = repo.working_bytes()
    try:
        return Change.between(now, merged(change.base, change.candidate, now))
    except Conflict as conflict:
        raise CannotFinish(f"{conflict} was edited during the run, so nothing was written") from None


def _after_another_review(result: FixResult, again: Attempt, moved: FilesMoved) -> FixResult:
    result = replace(result, attempts=(*result.attempts[:-1], again))
    if again.review.approvable:
        return held_if_asked(result)
    if again.review.error:
        return failed(result, CannotFinish(f"{moved}, and then {again.review.error}"))
    reason = mask(f"the patch passed, but {moved}, and on the files as they are now it does not")
    return replace(result, outcome="rejected", stop_reason="no_progress", reason=reason)


def _wait_for_git(context: Context) -> None:
    """A checkout or a pull may be changing files. A lock that stays is stale, and the index is not ours."""
    retries = Retries(emit=context.emit)
    while (context.repo.location.git_dir / "index.lock").exists() and retries.allow("locked-index"):
        pass
