"""A change is two trees. Every reviewer reads it from here, whatever it came from."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from unidiff.patch import PatchSet

from fixer_bot import text
from fixer_bot.folders import temporary_folder
from fixer_bot.repo.git import Git, to_bytes
from fixer_bot.repo.tree import SUBMODULE, Entry, Tree

_DIFF = ("diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
# After `@@` git quotes the start of some earlier line, which may be half a secret. A definition's name stays.
_HEADING = re.compile(r"(?m)^(?P<ranges>@@ [-+\d, ]+ @@)(?P<definition> (?:async def|def|class) \w+)?.*$")


@dataclass(frozen=True)
class Hunk:
    """Lines replaced, with no context and no line endings.

    Starts count from 1. On an empty side, the start is the line before which the other side's lines stand.
    """

    old_start: int
    removed: tuple[str, ...]
    new_start: int
    added: tuple[str, ...]

    @property
    def old_lines(self) -> range:
        return range(self.old_start, self.old_start + len(self.removed))

    @property
    def new_lines(self) -> range:
        return range(self.new_start, self.new_start + len(self.added))


@dataclass(frozen=True)
class FileChange:
    """One file. `old` is None where it is new, `new` where it is deleted; `path` is always set."""

    path: str
    old_path: str
    old: bytes | None
    new: bytes | None
    old_mode: str | None
    new_mode: str | None
    hunks: tuple[Hunk, ...] = ()

    @cached_property
    def binary(self) -> bool:
        return text.is_binary(self.old or b"") or text.is_binary(self.new or b"")

    @cached_property
    def old_text(self) -> str:
        return text.decode(self.old or b"")

    @cached_property
    def new_text(self) -> str:
        return text.decode(self.new or b"")

    @cached_property
    def added_lines(self) -> frozenset[int]:
        return frozenset(number for hunk in self.hunks for number in hunk.new_lines)


@dataclass(frozen=True)
class Change:
    base: Tree
    candidate: Tree
    files: tuple[FileChange, ...]

    @classmethod
    def between(cls, base: Tree, candidate: Tree) -> Change:
        files = list(_changed_files(base, candidate)) if base != candidate else []
        return cls(base, candidate, tuple(_with_hunks(base, files)))

    def to(self, candidate: Tree) -> Change:
        """From the same base to another candidate."""
        return self if candidate == self.candidate else Change.between(self.base, candidate)

    def only(self, keep: Callable[[FileChange], bool]) -> Change:
        """The same two trees, with fewer files to look at."""
        return replace(self, files=tuple(filter(keep, self.files)))

    @property
    def paths(self) -> tuple[str, ...]:
        """Every path touched, both names of a renamed file included."""
        return tuple(dict.fromkeys(path for file in self.files for path in (file.old_path, file.path)))

    @cached_property
    def patch(self) -> str:
        """For `git apply`, unmasked."""
        forced = all(b"\0" not in (file.old or b"") + (file.new or b"") for file in self.files)
        options = ("-p", "--text" if forced else "--binary", self.base.id, self.candidate.id)
        patch = self.base.objects.git(*_DIFF, *options).decode("utf-8", "surrogateescape")
        return _HEADING.sub(lambda header: header["ranges"] + (header["definition"] or ""), patch)

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same edit, wherever its lines have shifted to."""
        edits = [
            (file.path, file.new_mode, [(hunk.removed, hunk.added) for hunk in file.hunks] or file.new)
            for file in self.files
        ]
        return hashlib.sha256(to_bytes(ascii(edits))).hexdigest()

    def reverting(self, hunks: Callable[[FileChange, Hunk], bool]) -> Tree:
        """The candidate with the chosen hunks undone; a file with all of them chosen is undone whole."""
        entries = dict(self.candidate.entries)
        for file in self.files:
            chosen = [hunk for hunk in file.hunks if hunks(file, hunk)]
            if chosen and len(chosen) == len(file.hunks):
                entries.pop(file.path, None)
                if file.old is not None:
                    entries[file.old_path] = self.base[file.old_path]
            elif chosen:
                old, new = text.lines(file.old_text), text.lines(file.new_text)
                for hunk in reversed(chosen):
                    was = old[hunk.old_start - 1 : hunk.old_lines.stop - 1]
                    new[hunk.new_start - 1 : hunk.new_lines.stop - 1] = was
                data = text.encode_like("".join(new), file.old or b"")
                entries[file.path] = Entry(entries[file.path].mode, self.base.objects.add(data))
        return self.base.objects.tree(entries)


def _changed_files(base: Tree, candidate: Tree) -> Iterator[FileChange]:
    fields = iter(base.objects.git.fields(*_DIFF, "--raw", "-z", "--no-abbrev", base.id, candidate.id))
    rows = []
    for about in fields:
        old_mode, new_mode, old_blob, new_blob, status = about[1:].split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        rows.append((path, old_path, Entry(old_mode, old_blob), Entry(new_mode, new_blob)))
    before = {old_path: old for _, old_path, old, _ in rows if old.mode != "000000"}
    after = {path: new for path, _, _, new in rows if new.mode != "000000"}
    candidate.learn_from(base, {**dict.fromkeys(before), **after})
    base.learn_from(candidate, {**dict.fromkeys(after), **before})
    blobs = [side.blob for row in rows for side in row[2:] if side.mode not in ("000000", SUBMODULE)]
    contents = dict(zip(blobs, base.objects.read(blobs), strict=True))

    def content(side: Entry) -> bytes | None:
        return side.blob.encode() if side.mode == SUBMODULE else contents.get(side.blob)

    for path, old_path, old, new in rows:
        modes = [None if side.mode == "000000" else side.mode for side in (old, new)]
        yield FileChange(path, old_path, content(old), content(new), modes[0], modes[1])


def _with_hunks(base: Tree, files: list[FileChange]) -> Iterator[FileChange]:
    """Diff the texts in one call, under numbers for names: no attribute or quoting applies to those."""
    if not files:
        return
    with temporary_folder(base.objects.folder.parent) as folder:
        for side in "ab":
            Path(folder, side).mkdir()
        for number, file in enumerate(files):
            if not file.binary:
                for side, data, decoded in (("a", file.old, file.old_text), ("b", file.new, file.new_text)):
                    plain = data if data is not None and b"\0" not in data else to_bytes(decoded)
                    Path(folder, side, str(number)).write_bytes(plain)
        options = (
            "-U0",
            "--text",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--no-renames",
            "--no-prefix",
        )
        steady = ("--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic")
        git = Git(folder, {"GIT_CEILING_DIRECTORIES": str(folder.parent)}, base.objects.git.budget)
        diff = git("diff", "--no-index", *options, *steady, "a", "b", ok=(0, 1)).decode("latin-1")
    patched = {
        int(each.target_file[2:]): each for each in PatchSet(text.lines(re.sub(r"(?m)^diff .*\n", "", diff)))
    }
    for number, file in enumerate(files):
        old, new = (file.old_text.split("\n"), file.new_text.split("\n")) if number in patched else ([], [])
        hunks = []
        for hunk in patched.get(number, ()):
            old_start = hunk.source_start + (hunk.source_length == 0)
            new_start = hunk.target_start + (hunk.target_length == 0)
            removed = old[old_start - 1 : old_start - 1 + hunk.source_length]
            added = new[new_start - 1 : new_start - 1 + hunk.target_length]
            hunks.append(Hunk(old_start, tuple(removed), new_start, tuple(added)))
        yield replace(file, hunks=tuple(hunks))
