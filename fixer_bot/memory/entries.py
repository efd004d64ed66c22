"""What can be searched, put in a prompt and shared: notes, decisions, refused patches and run summaries."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args
from unicodedata import normalize

from fixer_bot import text
from fixer_bot.errors import BadInput
from fixer_bot.memory import kept
from fixer_bot.memory.store import Db, insert, now
from fixer_bot.secrets.masking import mask

Kind = Literal["note", "decision", "refusal", "run"]
Origin = Literal["person", "retro", "agent", "run", "forge"]

TEXT_LIMIT = 10_000
LISTS = ("tags", "rejected", "files")
_WORDS_LIMIT = 200


@dataclass(frozen=True)
class Entry:
    """A refusal's `text` is the reason given, and its `why` the lines that the patch changed."""

    kind: Kind
    origin: Origin
    text: str
    why: str = ""
    category: str = ""
    tags: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    run: str = ""
    issue_key: str = ""
    fingerprint: str = ""
    created: str = field(default_factory=now)

    @property
    def id(self) -> str:
        """Made from the content, so that the same entry has the same id on every machine."""
        if self.kind == "run":
            return self.run
        identity = self.fingerprint if self.kind == "refusal" else [self.text, self.why, self.run]
        return f"{self.kind}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:10]}"

    @property
    def untrusted(self) -> bool:
        """Whether its words could have come from an issue, by way of a run, an agent or a forge."""
        return self.origin not in ("person", "retro")

    def as_json(self) -> dict[str, Any]:
        return {"id": self.id, **asdict(self), "untrusted": self.untrusted}


def clean(words: str) -> str:
    return mask(text.printable(words)).strip()


def cleaned(entry: Entry) -> Entry:
    """The entry as it is stored: masked, with no repeats. Raises BadInput if it is empty or too long."""
    parts = [entry.text, entry.why, entry.category, *entry.tags, *entry.rejected]
    if sum(map(len, parts)) > TEXT_LIMIT or sum(map(len, entry.files)) > 100 * TEXT_LIMIT:
        raise BadInput(
            f"the {entry.kind} is over the limit of {TEXT_LIMIT:,} characters; shorten or split it"
        )
    if not entry.text.strip():
        raise BadInput(f"the {entry.kind} is empty; give its text")
    return replace(
        entry,
        text=normalize("NFC", clean(entry.text)),
        why=normalize("NFC", clean(entry.why)),
        category=clean(entry.category).lower(),
        tags=_distinct(clean(tag).lower() for tags in entry.tags for tag in tags.split(",")),
        rejected=_distinct(map(clean, entry.rejected)),
        files=_distinct(map(clean, entry.files)),
    )


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, items)))


def add(db: Db, entry: Entry) -> Entry:
    """Store an entry. The same one again adds its tags and files to those of the first."""
    entry = cleaned(entry)
    if old := get(db, entry.id):
        if entry.untrusted and not old.untrusted:
            return old  # or labels from an issue would pass for a person's
        if entry.kind in ("note", "decision") and entry.untrusted == old.untrusted:
            merged: dict[str, Any] = {
                name: _distinct(getattr(old, name) + getattr(entry, name)) for name in LISTS
            }
            entry = replace(entry, **merged, category=entry.category or old.category, created=old.created)
        remove(db, "id = ?", entry.id)
    number = insert(db, "entries", id=entry.id, **asdict(entry))
    labels = " ".join([entry.category, *entry.tags, *entry.files, entry.run])
    detail = " ".join([entry.why, *entry.rejected])
    insert(
        db, "search", rowid=number, text=_with_parts(entry.text), labels=labels, detail=_with_parts(detail)
    )
    return entry


def _with_parts(words: str) -> str:
    """Add the words of camelCase names; the tokenizer splits snake_case by itself."""
    names = re.findall(r"\b\w*[a-z][A-Z]\w*", words)
    return " ".join([words, *(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name in names)])


def remove(db: Db, condition: str, *values: str) -> int:
    db.execute(f"DELETE FROM search WHERE rowid IN (SELECT number FROM entries WHERE {condition})", values)
    return db.execute(f"DELETE FROM entries WHERE {condition}", values).rowcount


def forget(db: Db, name: str) -> None:
    """Delete an entry, or a run with all that it recorded. A person's refusal of its patch stays."""
    name = text.printable(name.strip().lower())
    count = remove(db, "id = ? OR (run = ? AND origin = 'run')", name, name)
    count += db.execute("DELETE FROM runs WHERE ? IN (id, recheck_of)", [name]).rowcount
    if not count:
        raise BadInput(f"nothing in memory has the id {name!r}; `fixer-bot memory search` shows ids")
    kept.drop_unused(db)
    db.execute("INSERT INTO search (search) VALUES ('optimize')")  # or its words stay in the index


def _select(db: Db, rest: str, values: Sequence[object] = ()) -> list[Entry]:
    found = []
    for row in db.execute(f"SELECT entries.* FROM entries {rest}", values):
        columns: dict[str, Any] = dict(row) | {name: tuple(json.loads(row[name])) for name in LISTS}
        del columns["number"], columns["id"]
        found.append(Entry(**columns))
    return found


def get(db: Db, name: str) -> Entry | None:
    return next(iter(_select(db, "WHERE id = ?", [name])), None)


def refusal_of(db: Db, fingerprint: str) -> Entry | None:
    return get(db, Entry("refusal", "person", "", fingerprint=fingerprint).id)


def newest(db: Db, *kinds: Kind, limit: int = -1) -> list[Entry]:
    rest = "WHERE kind IN (SELECT value FROM json_each(?)) ORDER BY created DESC, number DESC LIMIT ?"
    return _select(db, rest, [json.dumps(kinds), limit])


def search(db: Db, words: str, limit: int = 20) -> list[Entry]:
    """The best matches for all the words, else for any. The words are never read as a query language."""
    terms, phrase = _terms(words), text.printable(words).strip()
    # The index can't see symbols, the middle of a word, or the words of a script without spaces.
    holding = "WHERE ? != '' AND instr(lower(text || ' ' || why), lower(?)) ORDER BY created DESC LIMIT ?"
    return (
        _matching(db, " AND ".join(terms), get_args(Kind), limit)
        or _matching(db, " OR ".join(terms), get_args(Kind), limit)
        or _select(db, holding, [phrase, phrase, limit])
    )


def related(db: Db, words: str, *kinds: Kind, limit: int = 20) -> list[Entry]:
    """The entries that share the most with a longer text."""
    return _matching(db, " OR ".join(_terms(words)), kinds, limit)


def _terms(words: str) -> list[str]:
    return [f'"{word}"' for word in _distinct(re.findall(r"\w+", words))[:_WORDS_LIMIT]]


def _matching(db: Db, query: str, kinds: Sequence[Kind], limit: int) -> list[Entry]:
    rest = (
        "JOIN search ON search.rowid = number WHERE search MATCH ?"
        " AND kind IN (SELECT value FROM json_each(?)) ORDER BY bm25(search, 2, 3, 1), number DESC LIMIT ?"
    )
    return _select(db, rest, [query, json.dumps(kinds), limit]) if query else []


def any_on_files(db: Db) -> bool:
    return db.execute("SELECT 1 FROM entries WHERE kind != 'run' AND files != '[]'").fetchone() is not None


def about_file(db: Db, path: str, limit: int = 50) -> list[Entry]:
    """Newest first: entries on the path, on a folder above it, on a file below it, or that mention it."""
    rest = """JOIN (SELECT ? AS wanted) WHERE (wanted != '.' AND instr(text, wanted)) OR EXISTS (
        SELECT 1 FROM json_each(files)
        WHERE '.' IN (wanted, value)
            OR instr(value || '/', wanted || '/') = 1 OR instr(wanted, value || '/') = 1
    ) ORDER BY created DESC, number DESC LIMIT ?"""
    return _select(db, rest, [text.printable(path), limit])


def repository_path(root: Path, given: str, folder: Path) -> str:
    """A path as memory knows it. One given relative to `folder` is taken from the top if only that exists."""
    given = given.strip().replace("\\", "/")
    readings = [] if "\0" in given or not given else [folder / given, root / given]
    files = (Path(os.path.normpath(each.parent.resolve() / each.name)) for each in readings)
    inside = [file for file in files if file.is_relative_to(root)]
    if not inside:
        raise BadInput(f"{given!r} is not a path inside {root}")
    return next(filter(os.path.lexists, inside), inside[0]).relative_to(root).as_posix()
