"""Files outside git that the code needs to import: `_version.py`, built extensions, submodules."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from fixer_bot.repo import paths
from fixer_bot.repo.repository import Repository
from fixer_bot.repo.tree import SUBMODULE, Tree

_IMPORTABLE = (".py", ".pyi", ".so", ".pyd", ".dylib")
_METADATA = (".egg-info/", ".dist-info/")


def carried_files(repo: Repository, base: Tree, patterns: Sequence[str]) -> list[str]:
    found = [
        path
        for name, entry in base.entries.items()
        if entry.mode == SUBMODULE
        for path in _walk(repo.root, name)
    ]
    for name in repo.ignored_files():
        in_package = os.path.join(os.path.dirname(name.rstrip("/")), "__init__.py") in base
        if name.endswith(_METADATA):
            found += _walk(repo.root, name)
        elif not name.endswith("/"):
            if name.endswith(_IMPORTABLE) or paths.matches(name, patterns):
                found.append(name)
        elif not paths.is_litter(name) and (in_package or patterns):
            inside = _walk(repo.root, name)
            found += (
                p for p in inside if (in_package and p.endswith(_IMPORTABLE)) or paths.matches(p, patterns)
            )
    return [path for path in dict.fromkeys(found) if (repo.root / path).is_file()]


def _walk(root: Path, name: str) -> Iterator[str]:
    for folder, subfolders, files in os.walk(root / name):
        skip = "pyvenv.cfg" in files
        subfolders[:] = [each for each in subfolders if not skip and each not in (".git", "__pycache__")]
        yield from (os.path.relpath(os.path.join(folder, file), root) for file in files if file != ".git")
