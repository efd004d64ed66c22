"""The unmasked bytes of a run's best patch and of the files under it, for `approve` and `undo`."""

import hashlib
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from fixer_bot.memory.store import Db, insert
from fixer_bot.repo.change import Change
from fixer_bot.repo.git import to_bytes
from fixer_bot.repo.tree import Entry, Objects


@dataclass(frozen=True)
class Kept:
    base: str
    fingerprint: str
    patch: bytes
    before: Mapping[str, tuple[str, bytes]]  # path: its git mode and contents

    @classmethod
    def of(cls, change: Change) -> "Kept":
        base = change.base
        before = {path: (base[path].mode, base.read(path)) for path in change.paths if path in base}
        return cls(base.id, change.fingerprint, to_bytes(change.patch), before)

    def change(self, objects: Objects) -> Change:
        """The patch again, between trees that hold only its own files."""
        entries = {path: Entry(mode, objects.add(data)) for path, (mode, data) in self.before.items()}
        base = objects.tree(entries)
        return Change.between(base, base.patched(self.patch))


def save(db: Db, run: str, kept: Kept) -> None:
    db.execute("DELETE FROM kept WHERE run = ?", [run])
    insert(db, "kept", run=run, base=kept.base, fingerprint=kept.fingerprint, patch=kept.patch)
    for path, (mode, data) in kept.before.items():
        digest = hashlib.sha256(data).hexdigest()
        insert(db, "blobs", key="sha256", sha256=digest, zlib=zlib.compress(data))
        insert(db, "kept_files", run=run, path=os.fsencode(path), mode=mode, before=digest)


def load(db: Db, run: str) -> Kept | None:
    row = db.execute("SELECT base, fingerprint, patch FROM kept WHERE run = ?", [run]).fetchone()
    if row is None:
        return None
    files = db.execute(
        "SELECT path, mode, zlib FROM kept_files JOIN blobs ON before = sha256 WHERE run = ?", [run]
    )
    before = {os.fsdecode(path): (mode, zlib.decompress(data)) for path, mode, data in files}
    return Kept(row["base"], row["fingerprint"], row["patch"], before)


def drop(db: Db, run: str) -> None:
    if db.execute("DELETE FROM kept WHERE run = ?", [run]).rowcount:
        drop_unused(db)


def drop_unused(db: Db) -> None:
    db.execute("DELETE FROM blobs WHERE sha256 NOT IN (SELECT before FROM kept_files)")
