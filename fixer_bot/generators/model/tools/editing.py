"""Changing the model's copy of the project."""

from collections.abc import Sequence

from fixer_bot import text
from fixer_bot.generators.model.edits import Edit, EditFailed, apply_edits, read_edits
from fixer_bot.generators.model.edits.applying import paths_meant
from fixer_bot.generators.model.edits.edit import Swap
from fixer_bot.generators.model.tools.desk import Desk, Misuse
from fixer_bot.models.listing import Listing
from fixer_bot.python.roles import is_python
from fixer_bot.python.syntax import parse
from fixer_bot.repo.tree import Tree

_NAMES_LISTED = 20


def edit(desk: Desk, path: str, old: str, new: str) -> str:
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    meant = paths_meant(path, desk.tree)
    # The masked text, which is what the model has seen and copied from.
    shown = "\n".join([*Listing(desk.tree, 0).lines(meant[0]), ""]) if len(meant) == 1 else ""
    if old.strip() and shown.count(old) == 1:
        old, new = _as_whole_lines(shown, old, new)
    return apply(desk, [Edit(path, (Swap(_lines(old), _lines(new)),))])


def _as_whole_lines(source: str, old: str, new: str) -> tuple[str, str]:
    """Both texts, with the rest of the lines in which `old` starts and ends."""
    before, _, after = source.partition(old)
    head = before.rpartition("\n")[2]
    tail = "" if old.endswith("\n") else after.partition("\n")[0] + "\n"
    return head + old + tail, head + new + tail


def _lines(written: str) -> tuple[str, ...]:
    return tuple(line.removesuffix("\n") for line in text.lines(written))


def apply_patch(desk: Desk, patch: str) -> str:
    edits, _ = read_edits(patch.replace("\r\n", "\n"))
    if not edits:
        raise EditFailed("The patch holds no edit.")
    return apply(desk, edits)


def apply(desk: Desk, edits: Sequence[Edit]) -> str:
    return _move_to(desk, apply_edits(desk.tree, edits, desk.in_view))


def revert(desk: Desk, path: str) -> str:
    base = desk.context.base
    meant = paths_meant(path, {*base, *desk.tree})
    if len(meant) != 1:
        raise Misuse(f"{path} is not one file.")
    entries = {name: entry for name, entry in desk.tree.items() if name != meant[0]}
    if meant[0] in base:
        entries[meant[0]] = base[meant[0]]
    return _move_to(desk, base.objects.tree(entries))


def _move_to(desk: Desk, tree: Tree) -> str:
    before, desk.tree = desk.tree, tree
    return what_changed(before, tree) or "That changed nothing."


def changed_paths(before: Tree, after: Tree) -> list[str]:
    return sorted({path for path, _ in before.entries.items() ^ after.entries.items()})


def what_changed(before: Tree, after: Tree) -> str:
    changed = changed_paths(before, after)
    notes = []
    for path in changed[:_NAMES_LISTED]:
        if path not in after:
            notes.append(f"Deleted {path}.")
            continue
        notes.append(f"Changed {path}." if path in before else f"Created {path}.")
        if not _parses(after, path) and _parses(before, path):
            notes.append("It is not valid Python now.")
    if len(changed) > _NAMES_LISTED:
        notes.append(f"And {len(changed) - _NAMES_LISTED} more files.")
    return " ".join(notes)


def _parses(tree: Tree, path: str) -> bool:
    is_code = path in tree and tree[path].is_file and is_python(path)
    return not is_code or parse(tree.text(path)) is not None
