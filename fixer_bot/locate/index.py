"""An inverted index of Python files, kept by blob id: a file is read once, whichever tree it is in."""

import json
import sqlite3
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from fixer_bot import text
from fixer_bot.errors import CannotFinish
from fixer_bot.locate.terms import IDENTIFIER, count_terms
from fixer_bot.python.outline import Symbol, bare_code, outline
from fixer_bot.python.roles import is_python
from fixer_bot.repo.tree import Tree

# The name carries the version: raise it with any change to the tables, the terms or the outline.
FILE = "index-2.sqlite"
_TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, blob TEXT UNIQUE, length INT);
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, packed BLOB);
    CREATE TABLE IF NOT EXISTS postings (term TEXT, pairs BLOB);
    CREATE INDEX IF NOT EXISTS postings_by_term ON postings (term);
"""
_SIZE_LIMIT = 2**20  # what lies further into a file is generated data
_STALE_LIMIT = 20_000
_DEFINES = "="
T = TypeVar("T")


class Passage(NamedTuple):
    """A symbol's own lines, without those of the symbols inside it."""

    symbol: Symbol
    terms: dict[str, int]
    uses: list[str]


class IndexedFile(NamedTuple):
    id: int
    length: int


def passages_of(source: str, code: str) -> list[Passage]:
    symbols, lines, code_lines = outline(code), source.split("\n"), code.split("\n")
    owners = [0] * len(lines)
    for at, symbol in enumerate(symbols):
        owners[symbol.start - 1 : symbol.end] = [at] * (symbol.end - symbol.start + 1)
    owned: list[list[int]] = [[] for _ in symbols]
    for number, owner in enumerate(owners):
        owned[owner].append(number)
    return [
        Passage(
            symbol,
            count_terms("\n".join([lines[number] for number in numbers])),
            sorted(set(IDENTIFIER.findall("\n".join([code_lines[number] for number in numbers])))),
        )
        for symbol, numbers in zip(symbols, owned, strict=True)
    ]


class Index:
    """The index as one tree sees it."""

    def __init__(self, database: sqlite3.Connection, tree: Tree, cache: Path) -> None:
        self.tree, self.cache = tree, cache
        self._database = database
        self._passages: dict[str, list[Passage]] = {}
        blobs = {path: entry.blob for path, entry in tree.items() if is_python(path) and entry.is_file}
        database.executescript(_TABLES)
        with database:
            database.execute("BEGIN IMMEDIATE")
            stored = self._update(set(blobs.values()))
        self.files = {path: stored[blob] for path, blob in blobs.items()}

    def _update(self, blobs: set[str]) -> dict[str, IndexedFile]:
        rows = self._database.execute("SELECT blob, id, length FROM files")
        stored = {row[0]: IndexedFile(*row[1:]) for row in rows}
        if len(stored.keys() - blobs) > _STALE_LIMIT:
            stored = {}
            for table in ("files", "passages", "postings"):
                self._database.execute(f"DELETE FROM {table}")
        missing = sorted(blobs - stored.keys())
        postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for blob, data in zip(missing, self.tree.objects.read(missing), strict=True):
            stored[blob], terms = self._add(len(stored), blob, text.decode(data[:_SIZE_LIMIT]))
            for term, count in terms.items():
                postings[term].extend((stored[blob].id, count))
        packed = ((term, pairs.tobytes()) for term, pairs in postings.items())
        self._database.executemany("INSERT INTO postings VALUES (?, ?)", packed)
        return stored

    def _add(self, id: int, blob: str, source: str) -> tuple[IndexedFile, Counter[str]]:
        code = bare_code(source)
        passages, terms = passages_of(source, code), count_terms(source)
        file = IndexedFile(id, terms.total())
        terms.update(_DEFINES + passage.symbol.short_name for passage in passages[1:])
        self._database.execute("INSERT INTO files VALUES (?, ?, ?)", (id, blob, file.length))
        packed = zlib.compress(json.dumps(passages, separators=(",", ":")).encode(), 1)
        self._database.execute("INSERT INTO passages VALUES (?, ?)", (id, packed))
        return file, terms

    @cached_property
    def _paths(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for path, file in self.files.items():
            found[file.id].append(path)
        return dict(found)

    def _pairs(self, term: str) -> "array[int]":
        pairs = array("I")
        for (packed,) in self._database.execute("SELECT pairs FROM postings WHERE term = ?", (term,)):
            pairs.frombytes(packed)
        return pairs

    def postings(self, term: str) -> Iterator[tuple[int, int]]:
        """The id of each file that holds a term, in this tree or another, with how often."""
        pairs = self._pairs(term)
        return zip(pairs[::2], pairs[1::2], strict=True)

    def holders(self, term: str) -> int:
        """How many files hold a term."""
        return len(self._paths.keys() & self._pairs(term)[::2])

    def defining(self, name: str) -> dict[str, int]:
        """The files that define a function, class or variable of this name, with how often."""
        return {
            path: count for id, count in self.postings(_DEFINES + name) for path in self._paths.get(id, ())
        }

    def passages(self, path: str) -> list[Passage]:
        if path not in self._passages:
            query = "SELECT packed FROM passages WHERE id = ?"
            (packed,) = self._database.execute(query, (self.files[path].id,)).fetchone()
            rows = json.loads(zlib.decompress(packed))
            self._passages[path] = [Passage(Symbol(*symbol), terms, uses) for symbol, terms, uses in rows]
        return self._passages[path]


def with_index(tree: Tree, cache: Path, use: Callable[[Index], T]) -> T:
    """Bring the index up to date and use it. A damaged one is built again."""
    cache.mkdir(parents=True, exist_ok=True)

    def attempt() -> T:
        with closing(sqlite3.connect(cache / FILE, timeout=600)) as database:
            return use(Index(database, tree, cache))

    try:
        return attempt()
    except (sqlite3.DatabaseError, zlib.error):
        (cache / FILE).unlink(missing_ok=True)
    try:
        return attempt()
    except sqlite3.DatabaseError as error:
        raise CannotFinish(f"could not write the code index in {cache}: {error}") from None
