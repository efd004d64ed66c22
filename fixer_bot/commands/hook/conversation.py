"""What the hook remembers of a conversation from one event to the next, in the user's cache folder."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock

from fixer_bot.repo.git import to_bytes
from fixer_bot.repo.repository import Location, Repository
from fixer_bot.settings.options import MAX_REVISIONS

_FORMAT = 1
_KEPT_FOR = 24 * 3600  # seconds without an event; a later prompt notes the files anew in any case


@dataclass
class Turn:
    """From a prompt to the agent's last stop."""

    agent: str  # whose entry in the settings noted it
    root: str
    tree: str  # the working files at the start
    head: str | None
    branch: str | None
    tips: list[str]  # of the local branches
    started: float
    prompts: list[str] = field(default_factory=list)
    interrupted: bool = False  # a second prompt came before its end
    run: str = ""
    sent_back: int = 0
    ended_on: str | None = None  # the working files when the agent was let go

    @property
    def was_noted(self) -> bool:
        """False where the hook first heard of the turn at its end, as when it was set up during it."""
        return bool(self.prompts)

    @property
    def rounds(self) -> int:
        """How often findings go back. The agent isn't pressed on edits that may be the person's."""
        return MAX_REVISIONS if self.was_noted else 1


@dataclass
class Conversation:
    turn: Turn | None = None
    earlier_prompts: list[str] = field(default_factory=list)
    recalled: list[str] = field(default_factory=list)  # the lines of memory that the agent was given
    last_event: float = 0


class Notes:
    """One conversation's folder."""

    def __init__(self, folder: Path) -> None:
        self._file, self._objects = folder / "conversation.json", folder / "objects"

    def load(self) -> Conversation:
        """A cache may be lost, damaged or from another version: then the conversation starts over."""
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            stored = json.loads(self._file.read_bytes())
            if stored.pop("format") == _FORMAT:
                turn = stored.pop("turn")
                return Conversation(Turn(**turn) if turn else None, **stored)
        return Conversation()

    def save(self, conversation: Conversation) -> None:
        conversation.last_event = time.time()
        fresh = self._file.with_suffix(".new")
        fresh.write_text(json.dumps({"format": _FORMAT} | asdict(conversation)))
        fresh.replace(self._file)

    def keep_objects(self, repo: Repository) -> None:
        """A run's own git objects end with it, and a turn's start may hold uncommitted files."""
        shutil.rmtree(self._objects, ignore_errors=True)
        shutil.copytree(repo.objects.folder, self._objects, ignore=shutil.ignore_patterns("info"))

    def lend_objects(self, repo: Repository) -> None:
        if self._objects.is_dir():
            with (repo.objects.folder / "info" / "alternates").open("ab") as alternates:
                alternates.write(to_bytes(f"{self._objects}\n"))


@contextmanager
def open_notes(location: Location, session: str) -> Iterator[Notes]:
    """Locked, since an agent that loads two settings files runs both entries at once."""
    parent = location.cache / "conversations"
    folder = parent / hashlib.sha256(ascii(session).encode()).hexdigest()[:16]
    _forget_old(parent)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        yield Notes(folder)


def _forget_old(parent: Path) -> None:
    for folder in parent.glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_FOR:
                shutil.rmtree(folder)
