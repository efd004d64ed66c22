"""What the commands that need no scratch tree have alike."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from fixer_bot.errors import BadInput
from fixer_bot.report.terminal import warn

if TYPE_CHECKING:
    from fixer_bot.memory.store import Store
    from fixer_bot.repo.repository import Location


def find_repository(repo: Path) -> Location:
    """For a command that opens no trees, and must still roll back a write that was cut short."""
    from fixer_bot.repo.repository import Location
    from fixer_bot.repo.writer import recover

    location = Location.find(repo)
    recover(location)
    return location


def open_store(repo: Path) -> Store:
    from fixer_bot.memory.store import Store

    return Store(find_repository(repo), warn)


def save(file: Path, document: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(document, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"can't write {file}: {error.strerror}") from None
