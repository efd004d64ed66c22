"""A conversation as a folder of files, which is all that the relay and an answerer share.

fix-5/001.request.json   what fixer-bot sent, in the form of Chat Completions
      001.reply.json     the assistant's message; a stored one is given again when a run resumes
      planned            it is part of the sample
      opened             an answerer has asked for it, so its run starts
      over               no request will follow
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Mailbox:
    folder: Path

    @classmethod
    def named(cls, work: Path, name: str) -> "Mailbox":
        return cls(work / "conversations" / name)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def replies(self) -> int:
        return len(list(self.folder.glob("*.reply.json")))

    @property
    def waiting(self) -> int | None:
        """The step whose request has no reply yet."""
        step = self.replies + 1
        return step if self._file(step, "request").exists() and not self.has("over") else None

    def has(self, mark: str) -> bool:
        return (self.folder / mark).exists()

    def mark(self, mark: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / mark).touch()

    def read(self, step: int, kind: str) -> dict | None:
        file = self._file(step, kind)
        return json.loads(file.read_text()) if file.exists() else None

    def write(self, step: int, kind: str, document: dict) -> None:
        save(self._file(step, kind), document)

    def _file(self, step: int, kind: str) -> Path:
        return self.folder / f"{step:03}.{kind}.json"


def save(file: Path, document: object) -> None:
    """All at once, since another process may be looking for it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(f".{os.getpid()}")
    unfinished.write_text(json.dumps(document, indent=1))
    unfinished.replace(file)
