"""From a change of the raw working bytes to the change that `git add` would store."""

from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import Repository
from fixer_bot.repo.tree import Entry, Tree


def clean_change(repo: Repository, raw: Change) -> Change:
    """The same edit on top of HEAD, with whatever was uncommitted in the files that it touches."""
    head = repo.tree("HEAD")
    before, after = dict(head.entries), dict(head.entries)
    for path in raw.paths:
        # Git leaves the line endings of a file that was committed with CRLF as they are.
        verbatim = path in head and path in raw.base and _keeps_crlf(repo, head, raw.base, path)
        same_mode = (
            path in raw.base and path in raw.candidate and raw.base[path].mode == raw.candidate[path].mode
        )
        for entries, tree in ((before, raw.base), (after, raw.candidate)):
            if path not in tree:
                entries.pop(path, None)
                continue
            entry = tree[path]
            if entry.is_file:
                # Under core.fileMode=false, the working file's mode means nothing.
                mode = head[path].mode if same_mode and path in head and head[path].is_file else entry.mode
                entry = Entry(mode, entry.blob if verbatim else _cleaned(repo, tree, path))
            entries[path] = entry
    return Change.between(repo.objects.tree(before), repo.objects.tree(after))


def uncommitted_code(repo: Repository, clean: Change) -> bool:
    """Whether the change was made on Python files, or files of its own, that differ from HEAD's."""
    head, working = repo.tree("HEAD"), repo.working()
    others = {path for path in (*head, *working) if path.endswith((".py", ".pyi"))} - set(clean.paths)
    return clean.base != head or any(head.get(path) != working.get(path) for path in others)


def _cleaned(repo: Repository, tree: Tree, path: str) -> str:
    return repo.git.text("hash-object", "-w", "--stdin", f"--path={path}", stdin=tree.read(path))


def _keeps_crlf(repo: Repository, head: Tree, base: Tree, path: str) -> bool:
    if not (head[path].is_file and base[path].is_file and b"\r\n" in head.read(path)):
        return False
    return b"\r\n" not in next(repo.objects.read([_cleaned(repo, base, path)]))
