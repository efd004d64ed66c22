"""List the small bug fixes in projects' histories, as JSON lines.

    python -m tools.engine.mine CLONES_FOLDER > fixes.jsonl

A commit counts if its subject speaks of a fix, and it changes what a few lines of one module do.
"""

import argparse
import ast
import json
import re
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from git import Git

from fixer_bot.python.source import is_docstring
from fixer_bot.python.syntax import Function

_SAYS_FIX = "fix|bug|crash|incorrect|wrong|regression|handle|prevent|broke|correct|closes|resolve"
_NO_BUG = re.compile(
    r"(?i)typo|\bdoc|lint|flake|pep ?8|mypy|typing|annotat|hint|style|format|warning|deprecat|coverage"
    r"|spell|refactor|clean|release|bump|revert|py(thon)? ?[23]|fix(ed|ing)? (the )?(unit ?)?test|\bci\b"
)
_TEST = re.compile(r"(^|/)(tests?|testing)(/|_|\.py)|_tests?\.py$")
_NOT_PRODUCT = re.compile(r"(^|/)(docs?|examples?|scripts?|bench\w*|update|utils)/|(setup|conf|\w+file)\.py$")
_MOST_LINES = 8  # added, and again removed; the engine's largest edits write about half as many


@dataclass(frozen=True)
class MinedFix:
    clone: str
    commit: str
    subject: str
    path: str
    tests: list[str]  # the test files that the same commit changes

    @property
    def project(self) -> str:
        return Path(self.clone).name

    @property
    def is_held_out(self) -> bool:
        """A fixed third of the projects is for measuring only: nothing is read there, or fitted on it."""
        return zlib.crc32(self.project.encode()) % 3 == 2

    def texts(self, git: Git) -> tuple[str, str]:
        """The module before the fix, and after it."""
        before = git.get_object_data(f"{self.commit}~:{self.path}")[3]
        after = git.get_object_data(f"{self.commit}:{self.path}")[3]
        return before.decode(), after.decode()


def read_fixes(file: Path) -> list[MinedFix]:
    return [MinedFix(**json.loads(line)) for line in file.read_text().splitlines()]


def without_prose(tree: ast.AST) -> ast.AST:
    """The same tree, less its docstrings and its functions' annotations."""
    for node in ast.walk(tree):
        if isinstance(node, Function | ast.ClassDef | ast.Module):
            node.body = [statement for statement in node.body if not is_docstring(statement)]
        if isinstance(node, Function):
            node.returns = None
        if isinstance(node, ast.arg):
            node.annotation = None
    return tree


def _small_commits(clone: Path) -> Iterator[MinedFix]:
    chosen = ["--no-merges", "-i", "-E", f"--grep={_SAYS_FIX}"]
    shown = ["--no-renames", "--numstat", "--format=%x00%H %s"]
    command = ["git", "-C", str(clone), "log", *chosen, *shown, "--", "*.py"]
    listed = subprocess.run(command, capture_output=True, check=True)
    for entry in listed.stdout.decode(errors="replace").split("\0")[1:]:
        header, *rows = filter(None, entry.split("\n"))
        commit, _, subject = header.partition(" ")
        changes = [row.split("\t") for row in rows]
        tests = [path for _, _, path in changes if _TEST.search(path)]
        modules = [change for change in changes if change[2] not in tests]
        if len(modules) != 1 or _NO_BUG.search(subject):
            continue
        added, removed, path = modules[0]
        if added.isdigit() and max(int(added), int(removed)) <= _MOST_LINES and not _NOT_PRODUCT.search(path):
            yield MinedFix(str(clone), commit, subject, path, tests)


def _is_usable(fix: MinedFix, git: Git) -> bool:
    try:
        before, after = fix.texts(git)
    except ValueError:  # the module is new, or is not UTF-8
        return False
    return "\r" not in before + after


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path, help="a folder with one git repository for each project")
    for clone in sorted(parser.parse_args().clones.iterdir()):
        git = Git(clone)
        for fix in _small_commits(clone):
            if _is_usable(fix, git):
                print(json.dumps(asdict(fix)), flush=True)


if __name__ == "__main__":
    main()
