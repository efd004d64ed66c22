"""A close look at one run: its lines in order, and the types of the values at each."""

from __future__ import annotations

import collections.abc as abc
import numbers
import sys
from contextlib import contextmanager, suppress
from types import FrameType, ModuleType
from typing import Any, Iterator, Sequence

from ..watching import ROOT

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
_PLAIN = (str, int, float)
_SAMPLED_VISITS = 6


def _attributes(value: object) -> dict[str, Any]:
    """What an object stores, read without running any code of its own."""
    found: dict[str, Any] = {}
    with suppress(AttributeError, TypeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for name in getattr(type(value), "__slots__", ()):
        with suppress(AttributeError, TypeError):
            found[name] = object.__getattribute__(value, name)
    return {name: each for name, each in found.items() if isinstance(name, str) and not name.startswith("__")}


class Tracer:
    """`step` is set by whoever runs the example. `wrong` are the outputs whose origin is sought."""

    def __init__(self, wrong: list[str]) -> None:
        self.step = 0
        self._wrong = {each for each in wrong if len(each) > 2}
        self._lines: dict[tuple[str, int], dict[str, Any]] = {}
        self._returns: dict[str, set[str]] = {}
        self._types: dict[str, list[Any]] = {}
        self._classes: set[str] = set()
        self._importing = 0

    @contextmanager
    def watching(self) -> Iterator[None]:
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not frame.f_code.co_filename.startswith(ROOT):
            return None
        self._importing += frame.f_code.co_name == "<module>"
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        place = (code.co_filename[len(ROOT) :], frame.f_lineno or 0)
        if event == "line":
            self._visit(place, frame)
        elif event == "return":
            self._importing -= code.co_name == "<module>"
            if not self._importing and place in self._lines:
                self._returns.setdefault(code.co_name, set()).add(self._type_of(argument))
                if type(argument) in _PLAIN and self._wrong & {str(argument)[:400], repr(argument)[:400]}:
                    self._lines[place]["echo"] = True
        return self._on_event

    def _visit(self, place: tuple[str, int], frame: FrameType) -> None:
        row = self._lines.pop(place, None) or {"visits": 0, "steps": set(), "values": {}, "echo": False}
        self._lines[place] = row
        if self._importing:
            return
        row["visits"] += 1
        if row["visits"] <= _SAMPLED_VISITS or self.step not in row["steps"] or row["visits"] % 97 == 0:
            self._sample(frame, row["values"])
        row["steps"].add(self.step)

    def _sample(self, frame: FrameType, values: dict[str, set[str]]) -> None:
        for name, value in list(frame.f_locals.items()):
            values.setdefault(name, set()).add(self._type_of(value))
            if self._types[type(value).__name__][0] != "callable":
                for field, each in _attributes(value).items():
                    if name == "self" or field in frame.f_code.co_names:
                        values.setdefault(f"{name}.{field}", set()).add(self._type_of(each))

    def _type_of(self, value: object) -> str:
        kind = type(value)
        if issubclass(kind, type):
            self._classes.update(base.__name__ for base in getattr(value, "__mro__", ()))
        if kind.__name__ not in self._types:
            self._classes.update(base.__name__ for base in kind.__mro__)
            family = next((name for name, bases in _FAMILIES if issubclass(kind, bases)), "object")
            members = {name: each for base in kind.__mro__[-2::-1] for name, each in vars(base).items()}
            names = [name for name in members if isinstance(name, str) and not name.startswith("__")]
            methods = [
                n
                for n in names
                if callable(members[n]) or isinstance(members[n], (classmethod, staticmethod))
            ]
            fields = [*_attributes(value), *(name for name in names if name not in methods)]
            is_data = family in ("object", "mapping", "sequence", "set", "iterator")
            self._types[kind.__name__] = [family, fields[:60] * is_data, methods[:120]]
        return kind.__name__

    def report(self) -> dict[str, Any]:
        lines = [
            dict(
                row,
                path=path,
                line=line,
                steps=sorted(row["steps"]),
                values={name: sorted(types) for name, types in row["values"].items()},
            )
            for (path, line), row in self._lines.items()
        ]
        returns = {name: sorted(types) for name, types in self._returns.items()}
        return {"lines": lines, "returns": returns, "types": self._types, "classes": sorted(self._classes)}


@contextmanager
def footprint(function: Sequence[Any] | None) -> Iterator[set[int]]:
    """The lines that one function runs, counted from its first. It is given as a path, a line and a name."""
    offsets: set[int] = set()
    place = (ROOT + function[0], *function[1:]) if function else None

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        return on_event if (code.co_filename, code.co_firstlineno, code.co_name) == place else None

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            offsets.add((frame.f_lineno or 0) - frame.f_code.co_firstlineno)
        return on_event

    sys.settrace(on_call if function else None)
    try:
        yield offsets
    finally:
        sys.settrace(None)
