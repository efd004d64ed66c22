"""The parts of a repository that each run their own tests: one for most, several for a monorepo."""

import posixpath
import re
from collections import defaultdict

from fixer_bot.python.roles import roles_of
from fixer_bot.repo.tree import Tree

_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "manage.py")
# A project file in one of these belongs to a sample, whose tests need an environment of their own.
_SAMPLES = re.compile(
    r"(^|/)(docs?|examples?|samples?|templates?|fixtures?|_?vendor(ed)?|third_party|\.[^/]*)/"
)


def files_by_package(tree: Tree) -> dict[str, list[str]]:
    """Each file under the innermost package that holds it. The top is `""`."""
    markers = [path for path in tree if posixpath.basename(path) in _MARKERS]
    markers = [path for path in markers if not roles_of(tree).is_test(path)]
    folders = {posixpath.dirname(path) for path in markers} - _importable_folders(tree, markers)
    found: dict[str, list[str]] = defaultdict(list)
    for path, entry in tree.entries.items():
        folder = posixpath.dirname(path)
        while folder and folder not in folders:
            folder = posixpath.dirname(folder)
        if entry.is_file and not _SAMPLES.search(f"{folder}/"):
            found[folder].append(path)
    return found


def _importable_folders(tree: Tree, markers: list[str]) -> set[str]:
    """A `setup.py` beside an `__init__.py` is an ordinary module."""
    folders = (posixpath.dirname(path) for path in markers if path.endswith("/setup.py"))
    return {folder for folder in folders if f"{folder}/__init__.py" in tree}
