"""Files outside git that the code needs to import: `_version.py`, built extensions, submodules."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from fixer_bot.repo import paths
from fixer_bot.repo.tree import SUBMODULE, Tree

_IMPORTABLE = (".py", ".pyi", ".so", ".pyd", ".dylib")
_MOST_SUBFOLDERS = 20  # more than that are uploads or caches, and no layout that code relies on
_METADATA = (".egg-info/", ".dist-info/")


def carried_files(root: Path, base: Tree, ignored: Sequence[str], patterns: Sequence[str]) -> list[str]:
    found = [
        path for name, entry in base.entries.items() if entry.mode == SUBMODULE for path in _walk(root, name)
    ]
    for name in ignored:
        in_package = os.path.join(os.path.dirname(name.rstrip("/")), "__init__.py") in base
        if name.endswith(_METADATA):
            found += _walk(root, name)
        elif not name.endswith("/"):
            if name.endswith(_IMPORTABLE) or paths.matches(name, patterns):
                found.append(name)
        elif not paths.is_litter(name) and (in_package or patterns):
            inside = _walk(root, name)
            found += (
                p for p in inside if (in_package and p.endswith(_IMPORTABLE)) or paths.matches(p, patterns)
            )
    return [path for path in dict.fromkeys(found) if (root / path).is_file()]


def ignored_folders(root: Path, ignored: Sequence[str]) -> list[str]:
    """The ignored folders with those just inside them, apart from tools' own and environments."""
    found = []
    for name in ignored:
        folder = root / name
        is_a_tools = paths.is_litter(name) or folder.name == "node_modules" or folder.name.startswith(".")
        if name.endswith("/") and not is_a_tools and not (folder / "pyvenv.cfg").exists():
            _, inside, _ = next(os.walk(folder), ("", [], []))
            found += [name, *(name + inner for inner in sorted(inside)[:_MOST_SUBFOLDERS])]
    return found


def _walk(root: Path, name: str) -> Iterator[str]:
    for folder, subfolders, files in os.walk(root / name):
        skip = "pyvenv.cfg" in files
        subfolders[:] = [each for each in subfolders if not skip and each not in (".git", "__pycache__")]
        yield from (os.path.relpath(os.path.join(folder, file), root) for file in files if file != ".git")
