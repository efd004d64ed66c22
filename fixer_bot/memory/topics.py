"""From an issue to what memory should be asked about."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fixer_bot.context import Recall
from fixer_bot.issue.model import Issue
from fixer_bot.memory import entries
from fixer_bot.memory.recall import Topic, issue_key, recall
from fixer_bot.memory.store import Store
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.tree import Tree
from fixer_bot.repo.workspace import open_workspace

_LIKELY = 0.05  # the chance, by `locate`, that the fix is in a file


def recall_for(store: Store, issue: Issue, base: Tree, cache: Path, files: Sequence[str] = ()) -> Recall:
    """Locating takes time, which is spent only where something is filed under a path."""
    if store.read(entries.any_on_files):
        from fixer_bot.locate.ranking import locate

        with suppress(Exception):  # without the files, a refused patch must still be refused
            files = [*files, *(each.path for each in locate(issue, base, cache) if each.score >= _LIKELY)]
    return store.read(recall, Topic(issue.text, files, issue_key(issue)), base)


def recall_outside_a_run(store: Store, issue: Issue | None, files: Sequence[str]) -> Recall:
    with open_repository(store.location.root) as repo:
        base = repo.working_bytes()
        if issue is None:
            return store.read(recall, Topic(files=files), base)
        with open_workspace(repo, base) as workspace:
            return recall_for(store, issue, base, workspace.cache("locate"), files)
