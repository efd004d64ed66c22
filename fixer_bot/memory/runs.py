"""Stored runs: what was asked, each attempt with its review, and what became of the patch."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from sqlite3 import Row
from typing import Any, Literal

from fixer_bot import text
from fixer_bot.budget import Cost
from fixer_bot.errors import BadInput
from fixer_bot.memory.store import Db, insert, now
from fixer_bot.memory.trace import Step
from fixer_bot.repo.repository import Location
from fixer_bot.results import (
    Evidence,
    Finding,
    Outcome,
    Proof,
    Review,
    StopReason,
    Verdict,
    best_attempt,
)

Deed = Literal["written", "approved", "rejected", "undone", "closed"]

# The columns are named here, so that a field added to one of these types can't change what is stored.
_RUN = "id started issue_key title request branch head generator outcome stop_reason reason recheck_of"
_COST = "usd tokens seconds"
_ATTEMPT = "number generator kind summary score fingerprint paths patch"
_VERDICT = "name ran detail evidence score seconds proof unchecked"
_FINDING = "rule severity path line message hint needs_approval"


@dataclass(frozen=True)
class StoredAttempt:
    number: int
    generator: str
    kind: str
    summary: str
    score: float
    fingerprint: str
    paths: tuple[str, ...]
    patch: str
    review: Review

    @property
    def blocked_by(self) -> list[str]:
        return list(self.review.blocked_by)


@dataclass(frozen=True)
class Action:
    """Something done with a run's patch. `written` is the run's own doing; the rest are a person's."""

    at: str
    action: Deed
    reason: str
    worktree: str


@dataclass(frozen=True)
class Run:
    id: str
    started: str
    issue_key: str
    title: str
    request: dict[str, Any] = field(default_factory=dict)
    branch: str | None = None
    head: str | None = None
    generator: str = ""
    outcome: Outcome | None = None
    stop_reason: StopReason | None = None
    reason: str = ""
    cost: Cost = field(default_factory=Cost)
    recheck_of: str | None = None
    attempts: tuple[StoredAttempt, ...] = ()
    steps: tuple[Step, ...] = ()
    actions: tuple[Action, ...] = ()

    @property
    def best(self) -> StoredAttempt | None:
        return best_attempt(self.attempts)

    @property
    def files(self) -> tuple[str, ...]:
        return self.best.paths if self.best else ()

    @property
    def evidence(self) -> Evidence:
        return self.best.review.evidence if self.best and self.outcome in ("fixed", "held") else "none"

    @property
    def proof(self) -> tuple[Proof, ...]:
        return self.best.review.proof if self.best and self.outcome in ("fixed", "held") else ()

    @property
    def writing(self) -> Action | None:
        """The action that put the patch in the working files, unless it was undone since."""
        moves = [each for each in self.actions if each.action in ("written", "approved", "undone")]
        return moves[-1] if moves and moves[-1].action != "undone" else None

    @property
    def cut_short(self) -> bool:
        """It is still going, or was stopped before it could record whether it wrote its patch."""
        return not (self.actions or any(step.event == "finished" for step in self.steps))

    @property
    def status(self) -> str:
        """Where the run stands now: a person's last word, else its outcome."""
        if self.outcome == "fixed" and not self.actions:
            return "dry_run"
        if not self.actions or self.actions[-1].action == "written":
            return self.outcome or "unfinished"
        return "refused" if self.actions[-1].action == "rejected" else self.actions[-1].action

    @property
    def turned_down(self) -> bool:
        return self.status in ("refused", "undone", "closed")

    @property
    def stands(self) -> bool:
        """Whether it gave a fix that nobody has turned down."""
        if self.status == "held":
            return not self.request.get("dry_run")
        return self.status in ("fixed", "approved")


def save(db: Db, run: Run) -> None:
    """Store a run as it is now, so that each save is whole even if an earlier one was lost."""
    insert(db, "runs", key="id", **_values(run, _RUN), **_values(run.cost, _COST))
    db.execute("DELETE FROM attempts WHERE run = ?", [run.id])
    db.execute("DELETE FROM steps WHERE run = ?", [run.id])
    for attempt in run.attempts:
        insert(db, "attempts", run=run.id, **_values(attempt, _ATTEMPT))
        owner: dict[str, Any] = {"run": run.id, "attempt": attempt.number}
        for position, verdict in enumerate(attempt.review.verdicts):
            values = _values(verdict, _VERDICT)
            values["proof"] = [astuple(shown) for shown in verdict.proof]
            insert(db, "verdicts", **owner, position=position, **values)
            for number, finding in enumerate(verdict.findings):
                insert(
                    db, "findings", **owner, verdict=position, position=number, **_values(finding, _FINDING)
                )
    for position, step in enumerate(run.steps):
        insert(db, "steps", run=run.id, position=position, at=step.at, event=step.event, data=step.data)


def _values(record: object, columns: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in columns.split()}


def _fields(row: Row, columns: str, **readers: Callable[[Any], object]) -> dict[str, Any]:
    return {name: readers[name](row[name]) if name in readers else row[name] for name in columns.split()}


def act(db: Db, run: str, action: Deed, location: Location, reason: str = "") -> None:
    insert(db, "actions", run=run, at=now(), action=action, reason=reason, worktree=worktree(location))


def mark_recheck(db: Db, run: str, of: str) -> None:
    db.execute("UPDATE runs SET recheck_of = ? WHERE id = ?", [of, run])


def worktree(location: Location) -> str:
    """A name for the checkout that stays the same when the repository is moved."""
    return "." if location.git_dir == location.common_dir else f"worktrees/{location.git_dir.name}"


def recent(db: Db, limit: int = -1, since: str | None = None, until: str | None = None) -> list[Run]:
    """Newest first. A second review of a run's patch is not a run of its own."""
    rows = db.execute(
        "SELECT id FROM runs WHERE recheck_of IS NULL AND started >= ? AND started < ?"
        " ORDER BY started DESC, rowid DESC LIMIT ?",
        [since or "0", until or "9999", limit],
    )
    return [load(db, row["id"]) for row in rows.fetchall()]


def find(db: Db, name: str) -> Run:
    """The run that a person means: its id, a start or end of the id that only it has, or `last`."""
    name = text.printable(name.strip().lower())
    if name in ("last", "latest"):
        found = [run.id for run in recent(db, 1)]
    else:
        query = (
            "SELECT id FROM runs WHERE :name IN (substr(id, 1, :size), substr(id, -:size)) ORDER BY id DESC"
        )
        found = [row["id"] for row in db.execute(query, {"name": name, "size": len(name)})] if name else []
    if not found:
        raise BadInput(f"there is no run {name!r} in this repository; `fixer-bot runs` lists them")
    if len(found) > 1 and name not in found:
        raise BadInput(f"{name!r} fits {len(found)} runs ({', '.join(found[:3])}); give more of the id")
    return load(db, name if name in found else found[0])


def with_patch(db: Db, fingerprint: str) -> Run | None:
    """The latest run that made a patch."""
    query = "SELECT run FROM attempts WHERE fingerprint = ? ORDER BY rowid DESC"
    row = db.execute(query, [fingerprint]).fetchone()
    return load(db, row["run"]) if row else None


def load(db: Db, run: str) -> Run:
    row = db.execute("SELECT * FROM runs WHERE id = ?", [run]).fetchone()
    steps = db.execute("SELECT at, event, data FROM steps WHERE run = ? ORDER BY position", [run])
    actions = db.execute("SELECT at, action, reason, worktree FROM actions WHERE run = ? ORDER BY id", [run])
    return Run(
        **_fields(row, _RUN, request=json.loads),
        cost=Cost(**_fields(row, _COST)),
        attempts=_attempts(db, run),
        steps=tuple(Step(at, event, json.loads(data)) for at, event, data in steps),
        actions=tuple(Action(*action) for action in actions),
    )


def _attempts(db: Db, run: str) -> tuple[StoredAttempt, ...]:
    findings, verdicts = defaultdict(list), defaultdict(list)
    for row in db.execute("SELECT * FROM findings WHERE run = ? ORDER BY position", [run]):
        findings[row["attempt"], row["verdict"]].append(
            Finding(**_fields(row, _FINDING, needs_approval=bool))
        )
    for row in db.execute("SELECT * FROM verdicts WHERE run = ? ORDER BY position", [run]):
        own = tuple(findings[row["attempt"], row["position"]])
        values = _fields(row, _VERDICT, proof=_proofs, unchecked=_strings)
        verdicts[row["attempt"]].append(Verdict(own, **values))
    return tuple(
        StoredAttempt(
            **_fields(row, _ATTEMPT, paths=_strings),
            review=Review(tuple(verdicts[row["number"]])),
        )
        for row in db.execute("SELECT * FROM attempts WHERE run = ? ORDER BY number", [run])
    )


def _strings(stored: str) -> tuple[str, ...]:
    return tuple(json.loads(stored))


def _proofs(stored: str) -> tuple[Proof, ...]:
    return tuple(Proof(kind, detail) for kind, detail in json.loads(stored))
