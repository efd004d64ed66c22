"""The one place that changes the user's files: all of a change, or none of it."""

from __future__ import annotations

import hashlib
import json
import math
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from fixer_bot.errors import CannotFinish
from fixer_bot.repo.safety import unsafe_paths
from fixer_bot.repo.tree import EXECUTABLE, SYMLINK, Tree

if TYPE_CHECKING:
    from fixer_bot.budget import Budget
    from fixer_bot.repo.change import Change
    from fixer_bot.repo.repository import Location

_FORMAT = 1
_GRACE = 5  # seconds, in which any other write ends


@dataclass(frozen=True)
class _Step:
    """One path's contents before and after, as digests; None where there is no file."""

    path: str
    before: str | None
    after: str | None
    mode: int


@contextmanager
def writing(
    location: Location,
    change: Change,
    prepare: Callable[[], None] = lambda: None,
    budget: Budget | None = None,
) -> Iterator[None]:
    """Turn the working files from the change's base into its candidate, and back if the block fails.

    `prepare` runs when no other writer can come in between, and may refuse by raising.
    """
    for path, reason in unsafe_paths(change):
        raise CannotFinish(f"refusing to write {path}, which {reason}")
    journal = _journal(location)
    try:
        journal.parent.mkdir(mode=0o700, exist_ok=True)
        with _lock(location, budget):
            _roll_back(location)
            _plan(location.root, change)  # an edit to the change's own files is the plainest reason to refuse
            prepare()
            steps = _plan(location.root, change)
            try:
                _record(journal, location.root, steps, change.base)
                _apply(location.root, steps, change.candidate)
                yield
                (journal / "steps.json").unlink()
            finally:
                _roll_back(location)  # with the steps gone, this only clears the journal
    except OSError as error:
        raise CannotFinish(f"could not write the change, so nothing was written: {error}") from error


def recover(location: Location, budget: Budget | None = None) -> None:
    """Roll back a write that was cut short."""
    if _journal(location).exists():
        with _lock(location, budget):
            _roll_back(location)


def _journal(location: Location) -> Path:
    return location.git_dir / "fixer-bot" / "journal"


def _lock(location: Location, budget: Budget | None) -> FileLock:
    """Another run may have been suspended while it held the lock, so the wait ends with the time limit."""
    patience = math.inf if budget is None else max(budget.seconds_left, _GRACE)
    return FileLock(_journal(location).with_name("write.lock"), timeout=patience)


def _digest(data: bytes, is_link: bool) -> str:
    return ("link " if is_link else "file ") + hashlib.sha256(data).hexdigest()


def _in_tree(tree: Tree, path: str) -> str | None:
    return _digest(tree.read(path), tree[path].mode == SYMLINK) if path in tree else None


def _on_disk(file: Path) -> str | None:
    if file.is_symlink():
        return _digest(os.fsencode(os.readlink(file)), True)
    return _digest(file.read_bytes(), False) if file.is_file() else None


def _plan(root: Path, change: Change) -> list[_Step]:
    """Deletions come first, so that a file can give way to a folder of its name."""
    steps = []
    for path in sorted(change.paths, key=lambda path: path in change.candidate):
        file, before = root / path, _in_tree(change.base, path)
        if file.parent.resolve() != file.parent:
            raise CannotFinish(f"refusing to write {path}, which lies beyond a symlink")
        if _on_disk(file) != before:
            cause = "was edited during the run" if os.path.lexists(file) else "is missing from the checkout"
            raise CannotFinish(
                f"{path} {cause}, so nothing was written; run again to start from it as it is now"
            )
        mode = stat.S_IMODE(file.stat().st_mode) if before and not file.is_symlink() else 0
        steps.append(_Step(path, before, _in_tree(change.candidate, path), mode))
    return steps


def _record(journal: Path, root: Path, steps: list[_Step], base: Tree) -> None:
    journal.mkdir(mode=0o700)
    for number, step in enumerate(steps):
        if step.before:
            _replace(journal / str(number), base.read(step.path), 0o600)
    parents = {str(parent) for step in steps for parent in Path(step.path).parents}
    made = sorted((parent for parent in parents if not (root / parent).is_dir()), reverse=True)
    record = {"format": _FORMAT, "steps": [asdict(step) for step in steps], "folders": made}
    _replace(journal / "steps.json", json.dumps(record).encode(), 0o600)


def _apply(root: Path, steps: list[_Step], candidate: Tree) -> None:
    for step in steps:
        file = root / step.path
        if step.after is None:
            file.unlink()
            for parent in Path(step.path).parents[:-1]:
                with suppress(OSError):
                    (root / parent).rmdir()
        else:
            kind = candidate[step.path].mode
            _replace(
                file, candidate.read(step.path), step.mode, link=kind == SYMLINK, runs=kind == EXECUTABLE
            )
    for step in steps:
        if _on_disk(root / step.path) != step.after:
            raise CannotFinish(f"{step.path} changed while it was being written, so the write was undone")


def _roll_back(location: Location) -> None:
    journal = _journal(location)
    if (journal / "steps.json").exists():
        record = json.loads((journal / "steps.json").read_bytes())
        if record["format"] != _FORMAT:
            raise CannotFinish(f"a newer fixer-bot left an unfinished write in {journal}; run that version")
        try:
            _undo(journal, location.root, [_Step(**step) for step in record["steps"]], record["folders"])
        except OSError as error:
            raise CannotFinish(
                f"a write was cut short, and some of its files could not be put back: {error}\n"
                "Once that is mended, the next fixer-bot command rolls it back."
            ) from error
        (journal / "steps.json").unlink()
    shutil.rmtree(journal, ignore_errors=True)


def _undo(journal: Path, root: Path, steps: list[_Step], new_folders: list[str]) -> None:
    """Restore each file that still holds what we wrote. One edited since then is the user's."""
    for step in steps:
        file = root / step.path
        _clear_staging(file)
        if step.before is None and _on_disk(file) == step.after:
            file.unlink()
    for folder in new_folders:
        with suppress(OSError):
            (root / folder).rmdir()
    for number, step in enumerate(steps):
        if step.before and _on_disk(root / step.path) == step.after:
            _restore(journal / str(number), root / step.path, step.mode, step.before.startswith("link"))


def _restore(backup: Path, file: Path, mode: int, link: bool) -> None:
    try:
        _replace(file, backup.read_bytes(), mode, link=link)
    except OSError:
        if link:
            raise
        # The disk may have no room for a copy. A move needs none, but works only within one file system.
        _clear_staging(file)
        backup.chmod(mode)
        os.replace(backup, file)


def _staging(file: Path) -> Path:
    return file.with_name(f".fixer-bot-{hashlib.sha256(os.fsencode(file.name)).hexdigest()[:12]}")


def _clear_staging(file: Path) -> None:
    if os.path.lexists(_staging(file)):  # on a read-only mount, even a missing file can't be unlinked
        _staging(file).unlink()


def _replace(file: Path, data: bytes, mode: int, *, link: bool = False, runs: bool | None = None) -> None:
    """Swap in new contents in one step. With no `mode`, the user's umask decides."""
    staging = _staging(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    _clear_staging(file)
    if link:
        staging.symlink_to(os.fsdecode(data))
    else:
        with staging.open("xb") as stream:
            mode = mode or stat.S_IMODE(staging.stat().st_mode)
            if runs is not None and runs != bool(mode & stat.S_IXUSR):
                mode = mode | (mode & 0o444) >> 2 if runs else mode & ~0o111
            staging.chmod(mode)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
    os.replace(staging, file)
