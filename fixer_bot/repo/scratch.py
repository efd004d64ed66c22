"""One scratch folder, kept equal to a tree by rewriting only what differs."""

import marshal
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fixer_bot.repo.safety import leads_outside, unsafe_name
from fixer_bot.repo.tree import EXECUTABLE, SUBMODULE, SYMLINK, Entry, Objects

Stamp = tuple[int, int, int, int]
_CARRIED = "carried"
_FORMAT = 1


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _Written(NamedTuple):
    entry: Entry  # a carried file has `_CARRIED` for a mode, and its source's stamp for a blob
    stamp: Stamp


class Scratch:
    """Remembers what it wrote where, and each file's stat then, to see what others have changed."""

    def __init__(self, folder: Path, objects: Objects) -> None:
        self.folder = folder
        self._objects = objects
        self._record = folder.with_name(f"{folder.name}.files-{_FORMAT}")
        self._written: dict[str, _Written] = {}
        with suppress(OSError, ValueError, EOFError, TypeError):
            rows = marshal.loads(self._record.read_bytes())
            self._written = {path: _Written(Entry(mode, blob), stamp) for path, mode, blob, stamp in rows}

    def sync(
        self, files: Mapping[str, Entry], source: Path, carried: Sequence[str], *, bytecode: bool = False
    ) -> None:
        """Hold exactly `files`, and copies of the `carried` ones under `source`.

        With `bytecode`, what Python compiled from a file stays for as long as that file does.
        """
        wanted = {path: Entry(_CARRIED, str(_stamp((source / path).stat()))) for path in carried}
        wanted.update((path, entry) for path, entry in files.items() if entry.mode != SUBMODULE)
        self.folder.mkdir(parents=True, exist_ok=True)
        found, folders = self._scan()
        kept = {
            path: was
            for path, was in self._written.items()
            if found.get(path) == was.stamp and wanted.get(path) == was.entry
        }
        stale = found.keys() - kept.keys()
        if bytecode:
            stale = {path for path in stale if _compiled_from(path) not in kept}
        missing = [path for path in wanted if path not in kept and not unsafe_name(path)]
        for path in stale:
            remove(self.folder / path)
        # An empty folder would still import, as a namespace package.
        for folder in sorted(set(folders) - {path.rpartition("/")[0] for path in kept}, reverse=True):
            with suppress(OSError):
                (self.folder / folder).rmdir()
        self._written = kept
        self._write([path for path in missing if wanted[path].mode != _CARRIED], wanted)
        for path in missing:
            if wanted[path].mode == _CARRIED and self._make_room(path):
                shutil.copy2(source / path, self.folder / path)
                self._note(path, wanted[path])
        if stale or missing:
            rows = [(path, *was.entry, was.stamp) for path, was in self._written.items()]
            self._record.write_bytes(marshal.dumps(rows))

    def _write(self, names: list[str], wanted: Mapping[str, Entry]) -> None:
        links = {}
        for path, data in zip(names, self._objects.read(wanted[path].blob for path in names), strict=True):
            (mode, blob), file = wanted[path], self.folder / path
            if mode == SYMLINK:
                links[path] = os.fsdecode(data)
            elif self._make_room(path):
                file.write_bytes(data)
                file.chmod(0o755 if mode == EXECUTABLE else 0o644)
                # mypy and Python take a file of the same size and mtime for the same file.
                moment = 400_000_000 + int(blob[:12], 16) % 1_200_000_000
                os.utime(file, (moment, moment))
                self._note(path, wanted[path])
        for path, target in links.items():
            if not leads_outside(path, target) and self._make_room(path):
                (self.folder / path).symlink_to(target)
                self._note(path, wanted[path])
        # Links that each stay inside can still lead outside together.
        for path in [path for path, was in self._written.items() if was.entry.mode == SYMLINK]:
            if not Path(os.path.realpath(self.folder / path)).is_relative_to(self.folder):
                (self.folder / path).unlink()
                del self._written[path]

    def _make_room(self, path: str) -> bool:
        """Make the file's folder, unless a file or symlink of the tree stands in the way."""
        parts = path.split("/")
        if any("/".join(parts[:depth]) in self._written for depth in range(1, len(parts))):
            return False
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return True

    def _note(self, path: str, entry: Entry) -> None:
        self._written[path] = _Written(entry, _stamp(os.lstat(self.folder / path)))

    def _scan(self) -> tuple[dict[str, Stamp], list[str]]:
        """Every file with its stat, and every folder. A `.git` folder counts as one file."""
        found, folders = {}, [""]
        for folder in folders:
            _unlock(f"{self.folder}/{folder}")
            with os.scandir(f"{self.folder}/{folder}") as items:
                for item in items:
                    path = f"{folder}/{item.name}" if folder else item.name
                    if item.is_dir(follow_symlinks=False) and item.name != ".git":
                        folders.append(path)
                    else:
                        found[path] = _stamp(item.stat(follow_symlinks=False))
        return found, folders[1:]

    def differences(self) -> tuple[list[str], list[str]]:
        """The paths changed or added, and those deleted, since the last sync. Carried files never count."""
        found, _ = self._scan()
        carried = {path for path, was in self._written.items() if was.entry.mode == _CARRIED}
        touched = [
            path
            for path, stamp in found.items()
            if path not in carried and (path not in self._written or self._written[path].stamp != stamp)
        ]
        return touched, [path for path in self._written if path not in found and path not in carried]


def _compiled_from(path: str) -> str | None:
    """`shop/cart.py` for `shop/__pycache__/cart.cpython-311.pyc`."""
    folder, is_bytecode, name = path.rpartition("__pycache__/")
    return f"{folder}{name.partition('.')[0]}.py" if is_bytecode and name.endswith(".pyc") else None


def _unlock(folder: str | Path) -> None:
    """Tests leave folders behind that their owner can't enter or change."""
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK) and not os.path.islink(folder):
        os.chmod(folder, 0o755)


def remove(path: Path) -> None:
    """Delete a file, a symlink or a whole folder."""
    if path.is_dir() and not path.is_symlink():
        _unlock(path)
        for folder, subfolders, _ in os.walk(path):
            for name in subfolders:
                _unlock(f"{folder}/{name}")
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
