"""Values near a given one, the most telling first: `near(7)` is 8, 6, 0, -7, 1, 14, ...

Only None gives values of another type, so a function that takes a value should take its neighbours.
"""

from __future__ import annotations

import itertools
import re
from typing import Any, Iterator, Sequence, TypeVar

T = TypeVar("T")

_RUNS = re.compile(r"\d+|[^\W\d]+|\s+|.")
_RUNS_VARIED = 40
_DIGITS_READ = 15
# An integer is often a count of things to do, so a huge one would only use up the time.
_FAR: dict[type, tuple[float, ...]] = {int: (1001,), float: (0.5, 1e-05, 123456789.0)}


def near(value: Any) -> list[Any]:
    """Nothing for an instance of a class, even of a subclass of `str`: it may have rules of its own."""
    kind = type(value)
    if value is None:
        return [1, "a", 0, []]
    if kind is bool:
        return [not value]
    if kind in (int, float):
        close = [value + 1, value - 1, 0, -value, 1, value * 2, value // 2, -1, value * 10, 2]
        return [*close, *_FAR[kind]]
    if kind is str:
        return _near_text(value)
    if kind is bytes:
        return [text.encode("latin-1", "replace") for text in _near_text(value.decode("latin-1"))]
    if kind in (list, tuple):
        return [kind(items) for items in _near_items(list(value))]
    if kind is dict:
        return _near_dict(value)
    return []


def interleaved(lists: Sequence[Sequence[T]]) -> Iterator[T]:
    """The first of each, then the second of each, so that a limit is shared between them."""
    for position in range(max(map(len, lists), default=0)):
        yield from (items[position] for items in lists if position < len(items))


def _near_items(items: list[Any]) -> list[list[Any]]:
    if not items:
        return [[1], ["a", "b"]]
    return [items[:-1], items[1:], [*items, items[-1]], [], items[::-1], items[:1]]


def _near_dict(mapping: dict[Any, Any]) -> list[dict[Any, Any]]:
    pairs = list(mapping.items())
    last_value = pairs[-1][1] if pairs else 1
    return [{**mapping, "other": last_value}, dict(pairs[:-1]), dict(pairs[1:])]


def _near_text(text: str) -> list[str]:
    """One run of digits, letters or other characters changed at a time, and the whole."""
    per_run = []
    for run in itertools.islice(_RUNS.finditer(text), _RUNS_VARIED):
        per_run.append([text[: run.start()] + new + text[run.end() :] for new in _near_run(run[0])])
    whole = ["", text + text, text[:-1], f" {text} ", text.upper(), text[1:], text + "\n", "a"]
    return list(interleaved([list(interleaved(per_run)), whole]))


def _near_run(run: str) -> list[str]:
    if run.isdecimal():
        following = str(int(run[:_DIGITS_READ]) + 1).zfill(len(run))
        return [following, "0" * len(run), run[:-1], run + "5", "9" * len(run), "1"]
    if run[0].isalpha():
        return [run[:-1] + "x", run.swapcase(), ""]
    return ["", run * 2]
