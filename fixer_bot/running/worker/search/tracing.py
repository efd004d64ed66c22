"""A close look at one run: its lines in order, and the types of the values at each.

After `total = price * 2` has run with an integer price, the report holds that line with
`values={"price": ["int"]}`, and `types["int"]` has the family "number". The catalogue then offers
`abs(price)` there, and not `price.strip()`.
"""

from __future__ import annotations

import collections.abc as abc
import numbers
import sys
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Any, Iterator

from ..watching import ROOT
from .metering import CALL
from .records import CheckRun, LineRecord, TraceRecord, TypeRecord

SHOWN_LENGTH = 400  # of a step's output, as it is compared and sent

_FAMILIES: tuple[tuple[str, Any], ...] = (
    ("none", type(None)),
    ("bool", bool),
    ("number", numbers.Number),
    ("text", str),
    ("bytes", (bytes, bytearray)),
    ("mapping", abc.Mapping),
    ("set", abc.Set),
    ("sequence", abc.Sequence),
    ("iterator", (abc.Iterator, abc.MappingView)),
    ("callable", (type, type(len), type(lambda: 0), ModuleType)),
)
_WITH_FIELDS = ("object", "mapping", "sequence", "set", "iterator")
_PLAIN = (str, int, float)
_SHORTEST_TELLING_OUTPUT = 3  # "0" and "-1" are returned by many functions that have no part in the bug
# Looking at every variable is slow, so a hot line is sampled: its first visits, then at a prime interval.
_FIRST_VISITS = 6
_INTERVAL = 97
_MOST_FIELDS = 60
_MOST_METHODS = 120


@dataclass
class _Visited:
    visits: int = 0
    steps: set[int] = field(default_factory=set)
    values: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    returns_wrong: bool = False


class Tracer:
    """`step` is set by whoever runs the example. `wrong` are the outputs whose origin is sought."""

    def __init__(self, wrong: list[str]) -> None:
        self.step = 0
        self._wrong = {output for output in wrong if len(output) >= _SHORTEST_TELLING_OUTPUT}
        self._lines: dict[tuple[str, int], _Visited] = {}
        self._returns: dict[str, set[str]] = defaultdict(set)
        self._types: dict[str, TypeRecord] = {}
        self._classes: set[str] = set()
        self._open_imports = 0
        self._calls = 0

    @contextmanager
    def watching(self) -> Iterator[None]:
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._calls += 1
        if not frame.f_code.co_filename.startswith(ROOT):
            return None
        if frame.f_code.co_name == "<module>":
            self._open_imports += 1
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        place = (code.co_filename[len(ROOT) :], frame.f_lineno or 0)
        if event == "line":
            self._visit(place, frame)
        elif event == "return" and code.co_name == "<module>":
            self._open_imports -= 1
        elif event == "return" and not self._open_imports and place in self._lines:
            self._returns[code.co_name].add(self._type_of(argument))
            self._lines[place].returns_wrong |= self._is_wrong(argument)
        return self._on_event

    def _is_wrong(self, value: object) -> bool:
        if type(value) not in _PLAIN:
            return False
        return str(value)[:SHOWN_LENGTH] in self._wrong or repr(value)[:SHOWN_LENGTH] in self._wrong

    def _visit(self, place: tuple[str, int], frame: FrameType) -> None:
        visited = self._lines.pop(place, None) or _Visited()
        self._lines[place] = visited  # now the last in order
        if self._open_imports:
            return
        visited.visits += 1
        is_due = visited.visits <= _FIRST_VISITS or visited.visits % _INTERVAL == 0
        if is_due or self.step not in visited.steps:
            self._sample(frame, visited.values)
        visited.steps.add(self.step)

    def _sample(self, frame: FrameType, values: dict[str, set[str]]) -> None:
        for name, value in list(frame.f_locals.items()):
            type_name = self._type_of(value)
            values[name].add(type_name)
            if self._types[type_name]["family"] == "callable":
                continue
            for attribute, held in _stored_in(value).items():
                if name == "self" or attribute in frame.f_code.co_names:
                    values[f"{name}.{attribute}"].add(self._type_of(held))

    def _type_of(self, value: object) -> str:
        kind = type(value)
        if issubclass(kind, type):
            self._classes.update(base.__name__ for base in getattr(value, "__mro__", ()))
        if kind.__name__ not in self._types:
            self._classes.update(base.__name__ for base in kind.__mro__)
            self._types[kind.__name__] = _described(value)
        return kind.__name__

    def report(self, checks: list[CheckRun]) -> TraceRecord:
        lines = [
            LineRecord(
                path=path,
                line=line,
                visits=visited.visits,
                steps=sorted(visited.steps),
                values=_in_order(visited.values),
                returns_wrong=visited.returns_wrong,
            )
            for (path, line), visited in self._lines.items()
        ]
        return TraceRecord(
            checks=checks,
            lines=lines,
            returns=_in_order(self._returns),
            types=self._types,
            classes=sorted(self._classes),
            work=self._calls * CALL,
        )


def _in_order(types: dict[str, set[str]]) -> dict[str, list[str]]:
    return {name: sorted(seen) for name, seen in types.items()}


def _is_ordinary(name: object) -> bool:
    return isinstance(name, str) and not name.startswith("__")


def _stored_in(value: object) -> dict[str, Any]:
    """What an object stores, read without running any code of its own."""
    found: dict[str, Any] = {}
    with suppress(AttributeError, TypeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for name in getattr(type(value), "__slots__", ()):
        with suppress(AttributeError, TypeError):
            found[name] = object.__getattribute__(value, name)
    return {name: held for name, held in found.items() if _is_ordinary(name)}


def _described(value: object) -> TypeRecord:
    kind = type(value)
    family = next((name for name, bases in _FAMILIES if issubclass(kind, bases)), "object")
    members: dict[str, object] = {}
    for base in reversed(kind.__mro__[:-1]):
        members.update(vars(base))
    fields, methods = list(_stored_in(value)), []
    for name in filter(_is_ordinary, members):
        if callable(members[name]) or isinstance(members[name], (classmethod, staticmethod)):
            methods.append(name)
        else:
            fields.append(name)
    if family not in _WITH_FIELDS:
        fields = []
    return TypeRecord(family=family, fields=fields[:_MOST_FIELDS], methods=methods[:_MOST_METHODS])
