"""Real issues with their fixes, each on a published release to which the fix applies."""

import hashlib
import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.releases import CACHE, release
from fixer_bot.budget import Budget
from fixer_bot.context import Context
from fixer_bot.issue.reading import parse_issue
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.settings.project import project_settings


@dataclass(frozen=True)
class Row:
    id: str
    release: str
    lite: bool
    issue: str
    patch: str
    files: list[str]

    @property
    def held_out(self) -> bool:
        """A fixed third of the issues, on which nothing is tuned."""
        return hashlib.sha256(self.id.encode()).digest()[0] % 3 == 0


def load_fixes(folder: Path) -> list[Row]:
    with (folder / "fixes.jsonl").open(encoding="utf-8") as lines:
        return [Row(**json.loads(line)) for line in lines]


def by_release(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Rows in their own order, under releases in order of name."""
    grouped: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: row.release):
        grouped.setdefault(row.release, []).append(row)
    return grouped


def index_folder(requirement: str) -> Path:
    """Releases of one project share most files, and so one code index."""
    folder = CACHE / "locate" / requirement.partition("==")[0]
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def open_release(requirement: str) -> Iterator[Context]:
    """The context of a static review of the release, which stays unchanged."""
    with open_repository(release(requirement)) as repo:
        base = repo.tree("HEAD")
        settings = project_settings(base)
        with open_workspace(repo, base, settings.carry) as workspace:
            index = workspace.cache("locate")
            if not index.is_symlink():
                shutil.rmtree(index)
                index.symlink_to(index_folder(requirement))
            python = find_interpreter(repo.root, sys.executable)
            yield Context(repo, workspace, base, settings, python, Budget(), author="person")


def under_issue(context: Context, row: Row) -> Context:
    return replace(context, issue=parse_issue(row.issue))


def change_of(context: Context, *patches: str) -> Change:
    """The patches applied to the release, one after another."""
    candidate = context.base
    for patch in patches:
        candidate = candidate.patched(patch.encode())
    return Change.between(context.base, candidate)


def share(count: int, total: int) -> str:
    return f"{count}/{total} ({count / total:.1%})" if total else "-"


def print_rates(results: Sequence[tuple[Row, str, bool]]) -> None:
    """How often each measure came out true: on the issues tuned on, on those held out, and on all."""
    print(f"{'':40}{'tuned on':>20}{'held out':>20}{'all':>20}")
    for measure in dict.fromkeys(name for _, name, _ in results):
        parts = (
            [outcome for row, name, outcome in results if name == measure and row.held_out in held]
            for held in ([False], [True], [False, True])
        )
        print(f"{measure:40}" + "".join(f"{share(sum(part), len(part)):>20}" for part in parts))
