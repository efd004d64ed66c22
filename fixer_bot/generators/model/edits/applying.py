"""Applying a reply's edits to a tree: all of them, or none."""

import re
from collections.abc import Collection, Sequence

from fixer_bot import text
from fixer_bot.generators.model.edits.edit import Edit, EditFailed
from fixer_bot.generators.model.edits.matching import File, NoMatch, check_written, edited
from fixer_bot.repo.safety import unsafe_name
from fixer_bot.repo.tree import Tree

_MOST_FAILURES = 4


def apply_edits(tree: Tree, edits: Sequence[Edit], in_view: Collection[str] = ()) -> Tree:
    """The tree after the edits, in order. One that names no file must fit exactly one of those `in_view`."""
    files, failures = _Files(tree, in_view), []
    for number, edit in enumerate(edits, 1):
        try:
            files.apply(edit)
        except EditFailed as failure:
            failures.append(f"Edit {number}: {failure}")
            if len(failures) == _MOST_FAILURES:
                break
    if failures:
        raise EditFailed("\n\n".join(failures))
    return tree.edited(files.changed)


def paths_meant(written: str, paths: Collection[str]) -> list[str]:
    """The files that a model may mean by a path: with a diff's prefix, or with folders missing or added."""
    name = written.strip().replace("\\", "/").removeprefix("./")
    bare = re.sub(r"^[ab]/", "", name)
    if ".." in name.split("/"):
        return []
    if exact := [path for path in (name, bare) if path in paths]:
        return exact[:1]
    longer = [path for path in paths if path.endswith(f"/{bare}")]
    return longer or sorted((path for path in paths if name.endswith(f"/{path}")), key=len)[-1:]


def names_in(prose: str, paths: Collection[str]) -> list[str]:
    """The files that some text mentions."""
    words = dict.fromkeys(word.rstrip(".") for word in re.findall(r"[\w./-]+", prose))
    named = [word for word in words if re.search(r"\w\.\w", word)][:50]
    return [meant[0] for word in named if len(meant := paths_meant(word, paths)) == 1]


class _Files:
    """A tree with the edits so far."""

    def __init__(self, tree: Tree, in_view: Collection[str]) -> None:
        self._tree, self._in_view = tree, in_view
        self._paths = set(tree)
        self._last_edited: dict[str, int] = {}
        self.changed: dict[str, bytes | None] = {}

    def apply(self, edit: Edit) -> None:
        if edit.action == "rename":
            path = self._existing(edit.path)
            self._write(self._vacant(edit.new_path), self._read(path))
            self._write(path, None)
        elif edit.action == "delete":
            path = self._existing(edit.path)
            if not edit.only_adds:
                self._edited(path, edit)  # the lines that it claims to remove must be there
            self._write(path, None)
        elif edit.only_adds and not edit.in_order:
            self._create(edit.path, edit.readings[0].new)
        else:
            self._write(*self._swapped(edit))

    def _create(self, written: str, lines: Sequence[str]) -> None:
        exact = [path for path in (written, re.sub(r"^(b|\.)/", "", written)) if path in self._paths]
        if exact and self._read(exact[0]).strip():
            raise EditFailed(f"{exact[0]} exists, so give some of its lines to show where the new ones go.")
        path = exact[0] if exact else self._vacant(written)
        check_written(path, lines, ())
        self._write(path, text.encode_like("".join(f"{line}\n" for line in lines), b""))

    def _swapped(self, edit: Edit) -> tuple[str, bytes]:
        named = paths_meant(edit.path, self._paths) if edit.path else []
        if len(named) == 1:
            return named[0], self._edited(named[0], edit)
        if edit.path and not named and " " not in edit.path:
            raise EditFailed(f"There is no file {edit.path}.")
        fits, misses = [], []
        for path in named or dict.fromkeys(path for path in self._in_view if path in self._paths):
            try:
                fits.append((path, self._edited(path, edit)))
            except NoMatch as miss:
                misses.append(str(miss))
        if len(fits) != 1:
            nearest = misses[0] if misses and not fits else ""
            raise EditFailed(f"It is unclear which file is meant: put its path on the line above. {nearest}")
        return fits[0]

    def _edited(self, path: str, edit: Edit) -> bytes:
        data = self._read(path)
        if text.is_binary(data):
            raise NoMatch(f"{path} is not text.")
        before = text.decode(data).removesuffix("\n").split("\n") if data else []
        after = edited(File(path, before, self._last_edited.get(path, 0)), edit)
        differing = (
            number for number, (old, new) in enumerate(zip(before, after, strict=False)) if old != new
        )
        self._last_edited[path] = next(differing, 0)
        return data if after == before else text.encode_like("".join(f"{line}\n" for line in after), data)

    def _existing(self, written: str) -> str:
        """Removing a file takes its exact name."""
        for path in (written, re.sub(r"^(a|\.)/", "", written)):
            if path in self._paths:
                return path
        raise EditFailed(f"There is no file {written}.")

    def _vacant(self, written: str) -> str:
        if not written:
            raise EditFailed("A new file needs its path on the line above.")
        path = written.replace("\\", "/").removeprefix("./")
        if not any(each.startswith("b/") for each in self._paths):
            path = path.removeprefix("b/")
        if unsafe_name(path) or not path.isprintable() or len(path.encode()) > 250:
            raise EditFailed(f"{written} is not a path inside the project.")
        if any(f"{path}/".startswith(f"{each}/") or each.startswith(f"{path}/") for each in self._paths):
            raise EditFailed(f"{path} can't be created: a file or a folder is in the way.")
        return path

    def _read(self, path: str) -> bytes:
        if path in self.changed:
            return self.changed[path] or b""
        if not self._tree[path].is_file:
            raise NoMatch(f"{path} is a symlink or a submodule, and can't be edited.")
        return self._tree.read(path)

    def _write(self, path: str, data: bytes | None) -> None:
        self.changed[path] = data
        (self._paths.discard if data is None else self._paths.add)(path)
