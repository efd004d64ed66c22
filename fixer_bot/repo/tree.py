"""A git tree as a read-only mapping of paths, and the private store that new ones go to."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fixer_bot import text
from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.repo.git import Git, GitFailed, to_bytes

REGULAR, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
_BATCH = 2000


class Entry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode in (REGULAR, EXECUTABLE)


class Objects:
    """Reads the repository's objects, and writes only to a folder that ends with the run."""

    def __init__(self, git: Git, shared: Path, folder: Path) -> None:
        self.folder = folder / "objects"
        (self.folder / "info").mkdir(parents=True)
        (self.folder / "info" / "alternates").write_bytes(to_bytes(f"{shared}\n"))
        # With no index named, a command would read or refresh the user's own.
        self.git = git.using(GIT_OBJECT_DIRECTORY=str(self.folder), GIT_INDEX_FILE=str(folder / "no-index"))
        self._names = itertools.count()
        self._recent: dict[str, bytes] = {}

    def read(self, blobs: Iterable[str]) -> Iterator[bytes]:
        """The contents of blobs, in order."""
        remaining = iter(blobs)
        while batch := list(itertools.islice(remaining, _BATCH)):
            found = {blob: self._recent[blob] for blob in batch if blob in self._recent}
            wanted = [blob for blob in dict.fromkeys(batch) if blob not in found]
            found.update(self._fetch(wanted) if wanted else ())
            if len(batch) < 100:
                self._recent.update((blob, data) for blob, data in found.items() if len(data) < 2**20)
            yield from (found[blob] for blob in batch)

    def _fetch(self, blobs: list[str]) -> Iterator[tuple[str, bytes]]:
        out, at = self.git("cat-file", "--batch", stdin="\n".join([*blobs, ""]).encode()), 0
        for blob in blobs:
            start = out.index(b"\n", at) + 1
            size = out[at:start].split()[-1]
            if not size.isdigit():
                raise CannotFinish(f"git has no object {blob}; run `git fsck` to check the repository")
            yield blob, out[start : start + int(size)]
            at = start + int(size) + 1

    def add(self, data: bytes) -> str:
        return self.git.text("hash-object", "-w", "--no-filters", "--stdin", stdin=data)

    def add_files(self, files: Sequence[Path]) -> list[str]:
        """Store files' raw bytes."""
        quoted = (str(file).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for file in files)
        names = to_bytes("".join(f'"{name}"\n' for name in quoted))
        return self.git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split()

    @contextmanager
    def index(self) -> Iterator[Git]:
        """Git with an empty index of its own."""
        file = self.folder.parent / f"index-{next(self._names)}"
        try:
            yield self.git.using(GIT_INDEX_FILE=str(file))
        finally:
            file.unlink(missing_ok=True)

    def tree(self, entries: Mapping[str, Entry]) -> Tree:
        rows = "".join(f"{entry.mode} {entry.blob}\t{path}\0" for path, entry in sorted(entries.items()))
        with self.index() as git:
            git("update-index", "-z", "--index-info", stdin=to_bytes(rows))
            return Tree(self, git.text("write-tree"))


class Tree(Mapping[str, Entry]):
    """Every path of one snapshot, written with `/` from the top of the repository."""

    def __init__(self, objects: Objects, id: str, entries: dict[str, Entry] | None = None) -> None:
        """`entries`, if they are known, in git's order."""
        self.objects = objects
        self.id = id
        self._entries = entries

    @property
    def entries(self) -> dict[str, Entry]:
        if self._entries is None:
            rows = (row.partition("\t") for row in self.objects.git.fields("ls-tree", "-r", "-z", self.id))
            # Each is "MODE TYPE BLOB".
            self._entries = {path: Entry(about[:6], about[-len(self.id) :]) for about, _, path in rows}
        return self._entries

    def learn_from(self, other: Tree, differing: Mapping[str, Entry | None]) -> None:
        """Given all that differs from a tree that is listed, there is no need to list thousands of files."""
        if self._entries is not None or other._entries is None:
            return
        entries = dict(other.entries)
        for path, entry in differing.items():
            if entry:
                entries[path] = entry
            else:
                del entries[path]
        has_new_paths = not differing.keys() <= other.entries.keys()
        self._entries = (
            {path: entries[path] for path in sorted(entries, key=to_bytes)} if has_new_paths else entries
        )

    def __getitem__(self, path: str) -> Entry:
        return self.entries[path]

    def __contains__(self, path: object) -> bool:
        return path in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def read(self, path: str) -> bytes:
        return next(self.objects.read([self[path].blob]))

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Many files through one git process."""
        wanted = list(paths)
        return zip(wanted, self.objects.read(self[path].blob for path in wanted), strict=True)

    def text(self, path: str) -> str:
        return text.decode(self.read(path))

    def grep(self, words: Iterable[str], *globs: str, whole_words: bool = True) -> list[str]:
        """The paths of the files that hold any of the words."""
        patterns = to_bytes("".join(f"{word}\n" for word in words if word))
        if not patterns:
            return []
        flags = "-lzwF" if whole_words else "-lzF"
        command = ("grep", "--no-color", flags, "-f", "-", self.id, "--", *globs)
        return [hit.partition(":")[2] for hit in self.objects.git.fields(*command, stdin=patterns, ok=(0, 1))]

    def edited(self, files: Mapping[str, bytes | None]) -> Tree:
        """This tree with some files replaced, added or (None) deleted."""
        entries = dict(self.entries)
        for path, data in files.items():
            if data is None:
                entries.pop(path, None)
            else:
                entries[path] = Entry(self[path].mode if path in self else REGULAR, self.objects.add(data))
        return self.objects.tree(entries) if files else self

    def patched(self, patch: bytes, *options: str) -> Tree:
        """This tree with a unified diff applied; `options` are those of `git apply`."""
        with self.objects.index() as git:
            git("read-tree", self.id)
            try:
                git("apply", "--cached", "--whitespace=nowarn", *options, "-", stdin=patch)
            except GitFailed as error:
                raise BadInput(f"the patch does not apply: {error.said}") from None
            return Tree(self.objects, git.text("write-tree"))
