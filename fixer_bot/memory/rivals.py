"""Patches that passed review, but that a generator could not choose between, kept for `approve`.

Each is stored as a review that is filed under its run, as a second review is. Choosing one makes it the run's
patch, so that approving, undoing and rejecting it need nothing new.
"""

import hashlib
from dataclasses import replace

from fixer_bot.errors import BadInput
from fixer_bot.memory import kept, runs
from fixer_bot.memory.kept import Kept
from fixer_bot.memory.runs import Run, StoredAttempt
from fixer_bot.memory.store import Db


def _id(run: Run, number: int) -> str:
    """It neither starts nor ends as the run's own id does, since a person may give just those."""
    return f"alternative-{number}-{hashlib.sha256(run.id.encode()).hexdigest()[:16]}"


def save(db: Db, run: Run, rival: StoredAttempt, patch: Kept) -> None:
    name = _id(run, rival.number)
    runs.save(db, replace(run, id=name, recheck_of=run.id, attempts=(rival,), steps=()))
    kept.save(db, name, patch)


def numbers(db: Db, run: Run) -> list[int]:
    query = "SELECT id, number FROM runs JOIN attempts ON run = id WHERE recheck_of = ? ORDER BY number"
    return [number for name, number in db.execute(query, [run.id]) if name == _id(run, number)]


def choose(db: Db, name: str, number: int) -> None:
    run = runs.find(db, name)
    patch = kept.load(db, _id(run, number))
    if patch is None:
        listed = ", ".join(map(str, numbers(db, run))) or "none"
        raise BadInput(f"run {run.id} has no alternative {number} that passed review; it has {listed}")
    if run.writing:
        raise BadInput(f"a patch of run {run.id} is already written; `fixer-bot undo {run.id}` reverts it")
    (rival,) = runs.load(db, _id(run, number)).attempts
    # None of the run's own attempts passed, so one that did is an earlier choice.
    own = [attempt for attempt in run.attempts if not attempt.review.approvable]
    attempts = (*own, replace(rival, number=len(own) + 1))
    runs.save(db, replace(run, attempts=attempts))
    kept.save(db, run.id, patch)
