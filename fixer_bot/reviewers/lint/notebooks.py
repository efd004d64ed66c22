"""Jupyter notebooks. ruff counts their lines by cell; a diff and an annotation go by the file's."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from fixer_bot import text
from fixer_bot.repo.tree import Tree

_SOURCE = re.compile(r'"source"\s*:\s*')


def notebooks_among(tree: Tree, among: Iterable[str]) -> list[str]:
    """Not those for which git holds a filter's output, such as an LFS pointer."""
    files = (path for path in among if path.endswith(".ipynb") and path in tree and tree[path].is_file)
    return [path for path, data in tree.read_many(files) if re.match(rb"(\xef\xbb\xbf)?\s*\{", data)]


def place(data: bytes, cell: int, row: int) -> tuple[int, str]:
    """The file's line that holds a cell's row, and the code on it. All count from 1."""
    with suppress(LookupError, ValueError, TypeError, RecursionError):
        lines, rows = _cells(data)[cell - 1]
        return lines[min(row, len(lines) - 1)], rows[row - 1]
    return 1, ""


@lru_cache(maxsize=2)
def _cells(data: bytes) -> list[tuple[range, list[str]]]:
    """For each cell, the lines of the file that its source takes up, from its key on, and its rows."""
    document, decoder = text.decode_document(data), json.JSONDecoder()
    sources = [cell["source"] for cell in json.loads(document)["cells"]]
    found: list[tuple[range, list[str]]] = []
    line, counted = 1, 0
    for key in _SOURCE.finditer(document):
        source, end = decoder.raw_decode(document, key.end())
        # An output may have a key of that name too.
        if len(found) < len(sources) and source == sources[len(found)]:
            line, counted = line + document.count("\n", counted, key.end()), key.end()
            last = line + document.count("\n", counted, end)
            found.append((range(line, last + 1), "".join(source).split("\n")))
    return found
