"""Whether `types` finds just what mypy finds in the whole package, over seeded edits to interfaces.

python -m benchmarks.callers [--edits N] [--seed N] [RELEASE ...]

Results are stored, so an interrupted run goes on where it stopped.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.caches import own_caches
from benchmarks.interface_edits import InterfaceEdit, interface_edits
from benchmarks.releases import CACHE, release
from fixer_bot.budget import Budget
from fixer_bot.context import Context
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.reviewers.types import Types
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.settings.project import Settings

# Each release with the folder of its package.
PACKAGES = {
    "markdown-it-py==3.0.0": "markdown_it",
    "starlette==0.37.2": "starlette",
    "httpcore==1.0.5": "httpcore",
}
_CONFIG = "[mypy]\ncheck_untyped_defs = True\nignore_missing_imports = True\nno_site_packages = True\n"
_ERROR = re.compile(r"(?m)^(.+?):\d+: error: (.*?)(?:  \[[a-z-]+\])?$")
Errors = Counter[tuple[str, str]]  # by file and message


def _wording(message: str) -> str:
    return re.sub(r"line \d+", "", message)


def whole_package(repo: Path, package: str, cache: Path) -> Errors:
    command = [sys.executable, "-I", "-m", "mypy", f"--cache-dir={cache}", package]
    said = subprocess.run(command, cwd=repo, capture_output=True, text=True).stdout
    return Counter((path, _wording(message)) for path, message in _ERROR.findall(said))


def chosen_edits(repo: Path, package: str, count: int, seed: int) -> list[tuple[str, InterfaceEdit]]:
    """The kinds take turns, and no edit is made twice."""
    by_kind = defaultdict(list)
    for file in sorted((repo / package).rglob("*.py")):
        for edit in interface_edits(file.read_bytes()):
            by_kind[edit.kind].append((str(file.relative_to(repo)), edit))
    chance, kinds = random.Random(seed), sorted(by_kind)
    chance.shuffle(kinds)
    chosen: dict[tuple[str, InterfaceEdit], None] = {}
    turns = cycle(kinds)
    while len(chosen) < min(count, sum(map(len, by_kind.values()))):
        chosen[chance.choice(by_kind[next(turns)])] = None
    return list(chosen)


def _repository_of(requirement: str, folder: Path) -> Path:
    """The package alone, with a configuration under which every error counts."""
    package = PACKAGES[requirement]
    shutil.copytree(release(requirement) / package, folder / package)
    (folder / "mypy.ini").write_text(_CONFIG)
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    return folder


def _rewrite(file: Path, data: bytes) -> None:
    """mypy's cache takes a file of the same size, from the same second, to be unchanged."""
    earlier = file.stat().st_mtime - 2
    file.write_bytes(data)
    os.utime(file, (earlier, earlier))


def measure(requirement: str, count: int, seed: int, done: int, folder: Path) -> Iterator[dict[str, Any]]:
    package = PACKAGES[requirement]
    root, cache = _repository_of(requirement, folder / package), folder / f"{package}-mypy"
    old = whole_package(root, package, cache)
    with open_repository(root) as repo, open_workspace(repo, base := repo.working(), ()) as workspace:
        context = Context(repo, workspace, base, Settings(), find_interpreter(root, sys.executable), Budget())
        for path, edit in chosen_edits(root, package, count, seed)[done:]:
            edited = edit.applied_to(base.read(path))
            verdict = Types().review(Change.between(base, base.edited({path: edited})), context)
            ours = Counter((finding.path, _wording(finding.message)) for finding in verdict.findings)
            _rewrite(root / path, edited)
            now = whole_package(root, package, cache)
            _rewrite(root / path, base.read(path))
            yield {
                "edit": f"{edit.kind}, {path}:{edit.start[0]}",
                "errors": (now - old).total(),
                "elsewhere": sum(times for (file, _), times in (now - old).items() if file != path),
                "missed": list(now - old - ours),
                "invented": list(ours - (now - old)),
                "detail": verdict.detail,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("releases", nargs="*", default=list(PACKAGES), metavar="RELEASE")
    parser.add_argument("--edits", type=int, default=70, help="for each package")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    (CACHE / "callers").mkdir(parents=True, exist_ok=True)
    print("| Package | Edits | Break another file | New errors | Missed | Invented |\n" + "|---" * 6 + "|")
    with own_caches() as folder:
        for requirement in options.releases:
            store = CACHE / "callers" / f"{requirement}-{options.seed}.jsonl"
            rows = [json.loads(line) for line in store.read_text().splitlines()] if store.exists() else []
            for row in measure(requirement, options.edits, options.seed, len(rows), folder):
                rows.append(row)
                with store.open("a") as stored:
                    stored.write(json.dumps(row) + "\n")
            cells = (
                len(rows),
                sum(row["elsewhere"] > 0 for row in rows),
                sum(row["errors"] for row in rows),
                sum(len(row["missed"]) for row in rows),
                sum(len(row["invented"]) for row in rows),
            )
            print(f"| {requirement.replace('==', ' ')} | {' | '.join(map(str, cells))} |", flush=True)
            for row in (row for row in rows if row["missed"] or row["invented"]):
                print(json.dumps(row), file=sys.stderr)


if __name__ == "__main__":
    main()
