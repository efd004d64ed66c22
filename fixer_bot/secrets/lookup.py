"""Where in the project a random string comes from.

A failing test prints `KeyError: 'k3Jd92mZq7LxPw0Tn'`. Nothing there says that it is a secret, but the line
`API_KEY = "k3Jd92mZq7LxPw0Tn"` of some module does. To scan a large project whole would take many seconds, so
only the places that hold such a string are scanned, once it is about to be shown.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from fixer_bot.errors import CannotFinish

if TYPE_CHECKING:
    from fixer_bot.repo.tree import Tree

_MOST_PIECES = 40  # for one text: git's time grows with each, and a text with more is a list of hashes
_MOST_FILES = 20
_LARGEST_FILE = 2 * 2**20
_REACH = 4000  # bytes: a private key's header stands this far above its last line


@dataclass(eq=False)
class _Source:
    tree: Tree
    asked: set[str] = field(default_factory=set)


# Held until what was found has been remembered, or another thread would take a piece for harmless meanwhile.
lock = threading.Lock()
_sources: list[_Source] = []


@contextmanager
def looking_in(tree: Tree) -> Iterator[None]:
    """While the block lasts, masking knows the secrets of `tree` and of the checkout's `.env` files."""
    source = _Source(tree)
    _sources.append(source)
    try:
        yield
    finally:
        _sources.remove(source)


def is_looking() -> bool:
    return bool(_sources)


def places_of(pieces: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Each path that holds a piece not asked for before, with the lines around that piece."""
    for source in tuple(_sources):
        new = [piece for piece in dict.fromkeys(pieces) if piece not in source.asked][:_MOST_PIECES]
        source.asked.update(new)
        if not new:
            continue
        for path, data in _files_with(new, source.tree):
            for piece in new:
                at = data.find(piece.encode())
                if at >= 0:
                    yield path, data[max(0, at - _REACH) : at + _REACH]


def _files_with(pieces: Sequence[str], tree: Tree) -> Iterator[tuple[str, bytes]]:
    with suppress(CannotFinish):  # the message being masked may be that git has failed
        holders = tree.grep(pieces, whole_words=False)
        yield from tree.read_many(holders[:_MOST_FILES])
    yield from _ignored_settings(tree.objects.git.folder)


def _ignored_settings(root: Path) -> Iterator[tuple[str, bytes]]:
    for file in filter(Path.is_file, root.glob(".env*")):
        with suppress(OSError), file.open("rb") as stream:
            yield file.name, stream.read(_LARGEST_FILE)
