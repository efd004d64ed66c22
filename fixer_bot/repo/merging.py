"""Making an old change again on files that have been edited since, by a three-way merge."""

from pathlib import Path

from fixer_bot.folders import temporary_folder
from fixer_bot.repo.git import GitFailed
from fixer_bot.repo.tree import Entry, Objects, Tree


class Conflict(Exception):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(", ".join(paths))


def merged(was: Tree, became: Tree, current: Tree) -> Tree:
    """`current` with what turned `was` into `became`. Raises Conflict where both changed the same lines."""
    entries, conflicts = dict(current.entries), []
    for path in sorted({*was, *became}):
        old, new, now = was.get(path), became.get(path), current.get(path)
        if new in (old, now):
            continue
        if now == old and new is None:
            del entries[path]
        elif now == old and new is not None:
            entries[path] = new
        elif old and new and now and (both := _merged_file(current.objects, old, new, now)):
            entries[path] = both
        else:
            conflicts.append(path)
    # Git would drop a file in silence to make room for a folder of its name, and the reverse.
    result = current.objects.tree(entries)
    if conflicts := conflicts or sorted(entries.keys() - result.keys()):
        raise Conflict(conflicts)
    return result


def _merged_file(objects: Objects, old: Entry, new: Entry, now: Entry) -> Entry | None:
    if not (old.is_file and new.is_file and now.is_file):
        return None
    mode = new.mode if now.mode == old.mode else now.mode
    if now.blob in (old.blob, new.blob) or new.blob == old.blob:
        return Entry(mode, new.blob if now.blob == old.blob else now.blob)
    with temporary_folder(objects.folder.parent) as folder:
        files = [Path(folder, name) for name in ("now", "old", "new")]
        for file, data in zip(files, objects.read([now.blob, old.blob, new.blob]), strict=True):
            file.write_bytes(data)
        try:
            return Entry(mode, objects.add(objects.git("merge-file", "--stdout", *map(str, files))))
        except GitFailed:  # its exit code counts the conflicts; a binary file fails too
            return None
