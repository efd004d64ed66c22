"""A locked slot of scratch trees and caches, which stay warm from one run to the next."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from fixer_bot import text
from fixer_bot.repo.carried import carried_files, ignored_folders
from fixer_bot.repo.git import Git, to_bytes
from fixer_bot.repo.repository import Repository, store_files, without_litter
from fixer_bot.repo.safety import unsafe_name
from fixer_bot.repo.scratch import Scratch, remove
from fixer_bot.repo.tree import EXECUTABLE, SUBMODULE, Entry, Tree


@contextmanager
def open_workspace(repo: Repository, base: Tree, carry: Sequence[str] = ()) -> Iterator[Workspace]:
    """Take the first free slot. Only a run that ends well, having seen no secret, leaves it filled."""
    for number in itertools.count():
        lock = FileLock(repo.location.cache / f"slot-{number}.lock", timeout=0, thread_local=False)
        with suppress(Timeout):
            lock.acquire()
            break
    slot = repo.location.cache / f"slot-{number}"
    try:
        if (slot / "in-use").exists():
            remove(slot)
        slot.mkdir(exist_ok=True)
        (slot / "in-use").touch()
        workspace = Workspace(repo, base, slot, carry)
        try:
            yield workspace
        except BaseException:
            workspace.holds_secret = True  # nobody has checked
            raise
        finally:
            with suppress(OSError):  # the mark stays, so the next run clears the slot
                remove(slot if workspace.holds_secret else slot / "in-use")
    finally:
        lock.release()


class Workspace:
    """Named scratch trees. Each name has one user at a time, so reviewers can work side by side."""

    def __init__(self, repo: Repository, base: Tree, slot: Path, carry: Sequence[str]) -> None:
        self.holds_secret = False
        self._repo, self._base, self._slot, self._carry = repo, base, slot, carry
        self._scratch: dict[str, Scratch] = {}
        self._held: dict[str, Mapping[str, Entry]] = {}
        self._lock = threading.Lock()

    @cached_property
    def carried(self) -> list[str]:
        return carried_files(self._repo.root, self._base, self._ignored, self._carry)

    @cached_property
    def _ignored(self) -> list[str]:
        return self._repo.ignored_files()

    @cached_property
    def _ignored_folders(self) -> list[str]:
        return ignored_folders(self._repo.root, self._ignored)

    def checkout_to_run(self, name: str, tree: Tree) -> Path:
        """A scratch tree in which the folders that git ignores exist too, empty: code expects `data/`."""
        folder = self.checkout(name, tree, bytecode=True)
        for path in self._ignored_folders:
            with suppress(FileExistsError, NotADirectoryError):  # the tree has a file of that name
                (folder / path).mkdir(parents=True, exist_ok=True)
        return folder

    def folder(self, name: str) -> Path:
        return self._slot / "trees" / name

    def cache(self, name: str) -> Path:
        """A folder that outlasts the run, though it may be emptied between any two runs."""
        folder = self._slot / "caches" / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def checkout(
        self, name: str, files: Mapping[str, Entry], *, carry: bool = True, bytecode: bool = False
    ) -> Path:
        """Make a scratch tree hold exactly `files`, whatever was done in it, and return its folder."""
        with self._lock:
            if name not in self._scratch:
                self._scratch[name] = Scratch(self.folder(name), self._repo.objects)
        entries = files.entries if isinstance(files, Tree) else files
        self._scratch[name].sync(entries, self._repo.root, self.carried if carry else (), bytecode=bytecode)
        self._held[name] = entries
        return self.folder(name)

    def discard(self, name: str, base: Tree) -> None:
        """Undo whatever was done in a scratch tree, if it was used."""
        if name in self._held:
            self.checkout(name, base)

    def snapshot(self, name: str, like: Tree) -> Tree:
        """What a scratch tree holds now, less litter, with edited files saved the way `like` saves them."""
        touched, deleted = self._scratch[name].differences()
        entries = dict(self._held[name])
        for path in deleted:
            del entries[path]
        new = {path for path in touched if path not in entries and path not in like}
        submodules = tuple(f"{path}/" for path, entry in entries.items() if entry.mode == SUBMODULE)
        wanted = {
            path for path in without_litter(new) if not (unsafe_name(path) or path.startswith(submodules))
        }
        if wanted:
            wanted -= self._repo.ignores(wanted)
        kept = [path for path in touched if path in wanted or path not in new]
        for path, entry in store_files(self._repo.objects, self.folder(name), kept).items():
            entries[path] = self._resaved(path, entry, like)
        return self._repo.objects.tree(entries)

    def _resaved(self, path: str, entry: Entry, like: Tree) -> Entry:
        was = like.get(path)
        if was is None or was.blob == entry.blob or not (was.is_file and entry.is_file):
            return entry
        original, edited = self._repo.objects.read([was.blob, entry.blob])
        data = text.resave_like(edited, original)
        # A tool that writes a new file and renames it over the old one loses the executable bit.
        mode = EXECUTABLE if was.mode == EXECUTABLE else entry.mode
        return Entry(mode, entry.blob if data == edited else self._repo.objects.add(data))

    def make_repository(self, name: str, tree: Tree) -> None:
        """Give a scratch tree a git repository of its own, with `tree` as its one commit."""
        folder = self.folder(name)
        git = Git(folder)
        git("init", "--quiet", "--template=", f"--object-format={'sha1' if len(tree.id) == 40 else 'sha256'}")
        (folder / ".git/objects/info/alternates").write_bytes(to_bytes(f"{self._repo.objects.folder}\n"))
        (folder / ".git/info").mkdir(exist_ok=True)
        (folder / ".git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")
        with (folder / ".git/config").open("a") as config:
            config.write("[user]\nname = fixer-bot\nemail = fixer-bot@localhost\n[commit]\ngpgsign = false\n")
        git("update-ref", "HEAD", git.text("commit-tree", "-m", "The code to change", tree.id))
        git("read-tree", "HEAD")
        git("update-index", "-q", "--refresh", ok=(0, 1))
