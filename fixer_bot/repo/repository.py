"""The user's repository: its commits, index and working files as trees. Only `writing` changes anything."""

from __future__ import annotations

import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from fixer_bot import processes
from fixer_bot.budget import Budget
from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.folders import cache_folder
from fixer_bot.repo import paths, writer
from fixer_bot.repo.change import Change
from fixer_bot.repo.git import Git, GitFailed, to_bytes
from fixer_bot.repo.pruning import sweep
from fixer_bot.repo.tree import EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, Entry, Objects, Tree

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True)
class Location:
    """Where a repository's parts are. In a linked worktree, `git_dir` is its own and `common_dir` shared."""

    root: Path
    git_dir: Path
    common_dir: Path

    @classmethod
    def find(cls, folder: Path | str = ".", budget: Budget | None = None) -> Location:
        folder = Path(folder).resolve()
        if not folder.is_dir():
            raise BadInput(f"{folder} is not a folder; point --repo at a git repository")
        git = Git(folder, budget=budget or Budget())
        git.require_recent()
        try:
            found = git.text("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
        except GitFailed as error:
            raise BadInput(
                f"{folder} is not in a git repository with working files ({error.said}); "
                "run `git init` there, or pass --repo"
            ) from None
        root, git_dir, common_dir = ((folder / line).resolve() for line in found.split("\n"))
        return cls(root, git_dir, common_dir)

    @property
    def cache(self) -> Path:
        """This repository's part of the user's cache folder."""
        return cache_folder() / hashlib.sha256(os.fsencode(self.common_dir)).hexdigest()[:16]


@contextmanager
def open_repository(folder: Path | str = ".", budget: Budget | None = None) -> Iterator[Repository]:
    """The repository around `folder`. Trees made through it last until the block ends."""
    location = Location.find(folder, budget)
    writer.recover(location, budget)
    # The first stack is left last, so that it covers the removal of the private folder too.
    with ExitStack() as until_closed, ExitStack() as stack:
        try:
            private = stack.enter_context(_private_folder(location.cache / "private"))
            repo = Repository(location, private, until_closed, budget or Budget())
        except OSError as error:
            raise CannotFinish(
                f"can't use the cache folder: {error}\nMend that, or name another with XDG_CACHE_HOME."
            ) from error
        yield repo


@contextmanager
def _private_folder(parent: Path) -> Iterator[Path]:
    """A folder for this run alone. What a killed run left is removed first: it may hold a secret."""
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / "sweep.lock"):
        sweep(parent)
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=parent))
        lock = FileLock(folder / "lock", thread_local=False)
        lock.acquire()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()


class Repository:
    def __init__(self, location: Location, private: Path, until_closed: ExitStack, budget: Budget) -> None:
        self._until_closed = until_closed
        self.location = location
        self.root = location.root
        self.private = private
        self.objects = Objects(Git(self.root, budget=budget), location.common_dir / "objects", private)
        self.git = self.objects.git

    def writing(
        self, change: Change, prepare: Callable[[], None] = lambda: None
    ) -> AbstractContextManager[None]:
        """Write a change, which stays unless the block fails.

        After `prepare`, Ctrl-C comes too late: it would report as unfinished a run whose change is written.
        """

        def begin() -> None:
            prepare()
            self._until_closed.enter_context(processes.uninterrupted())

        return writer.writing(self.location, change, begin, self.git.budget)

    def _named(self, ref: str, kind: str) -> str | None:
        command = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{{kind}}}")
        return self.git.text(*command, ok=(0, 1, 128)) or None

    def commit(self, ref: str) -> str | None:
        """The id of the commit that `ref` names, if any."""
        return self._named(ref, "commit")

    def tree(self, ref: str) -> Tree:
        if found := self._named(ref, "tree"):
            return Tree(self.objects, found)
        if ref == "HEAD":
            return self.objects.tree({})
        raise BadInput(f"{ref!r} names no commit in this repository; fetch it first")

    @cached_property
    def branch(self) -> str | None:
        return self.git.text("symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1)) or None

    def merge_base(self, ref: str) -> str:
        commit = self.commit(ref)
        if commit is None:
            raise BadInput(f"{ref!r} names no commit in this repository; fetch it first")
        if found := self.git.text("merge-base", commit, "HEAD", ok=(0, 1, 128)):
            return found
        raise BadInput(f"{ref} and HEAD share no history; in a shallow clone, run `git fetch --unshallow`")

    def merging(self) -> list[str]:
        """The other parents of the merge being committed."""
        file = self.location.git_dir / "MERGE_HEAD"
        if file.exists():
            return file.read_text().split()
        # While `pre-merge-commit` runs there is no such file yet, only a variable for each parent.
        named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
        return [commit for commit in named if self.commit(commit)]

    def require_settled(self) -> None:
        """Refuse where the working files are halfway between two commits."""
        for marker, operation in _UNFINISHED.items():
            if (self.location.git_dir / marker).exists():
                raise BadInput(f"a {operation} is in progress; finish it or run `git {operation} --abort`")

    @contextmanager
    def _index_copy(self) -> Iterator[Git]:
        """`commit -a` and `commit PATH` give their hooks another index than the usual one."""
        named = Path(os.environ.get("GIT_INDEX_FILE", "")).resolve()
        ours = "GIT_INDEX_FILE" in os.environ and named.parent == self.location.git_dir
        index = named if ours else self.location.git_dir / "index"
        with self.objects.index() as git:
            if index.exists():
                shutil.copy2(index, git.env["GIT_INDEX_FILE"])  # git spots same-second edits by this mtime
            yield git

    def staged(self) -> Tree:
        with self._index_copy() as git:
            try:
                tree = git.text("write-tree")
            except GitFailed:
                self._require_merged(git)
                raise
            # The index is one file, where a listing of the tree opens one for each folder.
            rows = (row.partition("\t") for row in git.fields("ls-files", "-z", "--stage"))
            entries = {path: Entry(about[:6], about[7:-2]) for about, _, path in rows}  # "MODE BLOB 0"
            only_announced = ("diff-index", "--cached", "--ita-visible-in-index", "--name-only", "-z", tree)
            for path in git.fields(*only_announced):  # by `git add -N`
                del entries[path]
            return Tree(self.objects, tree, entries)

    @staticmethod
    def _require_merged(git: Git) -> None:
        if unmerged := git.fields("ls-files", "-z", "--unmerged"):
            path = unmerged[0].partition("\t")[2]
            raise BadInput(f"{path} has an unresolved merge conflict; resolve it and run `git add`")

    def working(self) -> Tree:
        """The working files as `git add` would store them, untracked ones included."""
        with self._index_copy() as git:
            git("add", "--update")
            names = to_bytes("".join(f"{path}\0" for path in self._untracked(git)))
            git("update-index", "--add", "--replace", "-z", "--stdin", stdin=names)
            return Tree(self.objects, git.text("write-tree"))

    def working_bytes(self) -> Tree:
        """The working files byte for byte, with no filter or line-ending conversion."""
        with self._index_copy() as git:
            self._require_merged(git)
            rows = [row.partition("\t") for row in git.fields("ls-files", "-z", "--stage", "-t")]
            present = self._untracked(git)
        entries = {}
        for about, _, path in rows:
            tag, mode, blob, _ = about.split()
            if mode == SUBMODULE or (tag == "S" and not os.path.lexists(self.root / path)):
                entries[path] = Entry(mode, blob)  # outside a sparse checkout, but part of the project
            else:
                present.append(path)
        return self.objects.tree(entries | store_files(self.objects, self.root, present))

    def _untracked(self, git: Git) -> list[str]:
        found = git.fields("ls-files", "-z", "--others", "--exclude-standard")
        return without_litter([path for path in found if not path.endswith("/")])

    def ignored_files(self) -> list[str]:
        """What git ignores in the checkout. A wholly ignored folder stands once, ending in `/`."""
        with self._index_copy() as git:
            return git.fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")

    def ignores(self, candidates: Iterable[str]) -> set[str]:
        """Which of these paths the checkout's ignore files match."""
        # git refuses to answer for a path beyond a symlink.
        plain = [
            path for path in candidates if (self.root / path).parent.resolve() == (self.root / path).parent
        ]
        names = to_bytes("".join(f"./{path}\0" for path in plain))
        found = self.git.fields("check-ignore", "--no-index", "-z", "--stdin", stdin=names, ok=(0, 1))
        return {path.removeprefix("./") for path in found}


def without_litter(new: Collection[str]) -> list[str]:
    """New files, less what tools leave behind and any virtual environment."""
    venvs = tuple(path.removesuffix("pyvenv.cfg") for path in new if path.endswith("/pyvenv.cfg"))
    return [path for path in new if not (path.startswith(venvs) or paths.is_litter(path))]


def store_files(objects: Objects, root: Path, names: Iterable[str]) -> dict[str, Entry]:
    """Store the raw bytes of the files and symlinks that exist under these names."""
    entries, modes = {}, {}
    is_real: dict[Path, bool] = {root: True}
    for name in names:
        file = root / name
        if file.parent not in is_real:
            is_real[file.parent] = file.parent.resolve() == file.parent
        try:
            mode = file.lstat().st_mode if is_real[file.parent] else 0
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISLNK(mode):
            entries[name] = Entry(SYMLINK, objects.add(os.fsencode(os.readlink(file))))
        elif stat.S_ISREG(mode):
            modes[name] = EXECUTABLE if mode & stat.S_IXUSR else REGULAR
    blobs = objects.add_files([root / name for name in modes])
    return entries | {
        name: Entry(mode, blob) for (name, mode), blob in zip(modes.items(), blobs, strict=True)
    }
