"""Live objects as text that is equal where they are, whatever their addresses and the order of their sets."""

from __future__ import annotations

import re
import zlib
from collections import deque
from contextlib import suppress
from itertools import islice
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any, Iterator

SCALARS = (bool, int, float, complex, str, bytes, type(None))
CONTAINERS = (list, tuple, set, frozenset, dict)

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+| id='\d+'")
_MOST_ITEMS = 50
_MOST_CHARACTERS = 2000
_DEPTH = 4
_BRIEF = 100
_MOST_PLACES = 100  # a Django model leads to the whole registry of apps
_DIGITS = 12  # the same sum in another order differs in the last few


def is_plain(value: Any, depth: int = _DEPTH) -> bool:
    """Whether it is small and made of built-in types alone."""
    # `type`, here and below: `isinstance` would wake a lazy object.
    kind = type(value)
    if kind not in CONTAINERS or not depth or len(value) > _MOST_ITEMS:
        return kind in SCALARS
    items = [*value, *value.values()] if kind is dict else value
    return all(is_plain(item, depth - 1) for item in items)


def shown(value: Any) -> str:
    """It calls `__repr__`, which may change the object, so it belongs in a forked child."""
    text = _ADDRESS.sub("", _shown(value, _DEPTH))
    if len(text) <= _MOST_CHARACTERS:
        return text
    # Cut at a space, so that no part of a secret is left for masking to miss.
    start = text[:_MOST_CHARACTERS].rpartition(" ")[0]
    return f"{start} ... ({zlib.crc32(text.encode('utf-8', 'replace')):x})"


def _shown(value: Any, depth: int) -> str:
    kind = type(value)
    if kind is float:
        return repr(float(f"{value:.{_DIGITS}g}"))
    if kind in SCALARS:
        return repr(value)
    if not depth:
        return "..."
    if kind in CONTAINERS:
        return _shown_container(value, depth - 1)
    if kind.__repr__ is not object.__repr__:  # type: ignore[comparison-overlap]
        with suppress(Exception):
            return repr(value)
    # One level only: the attributes of its attributes are seldom what it is about.
    inner = min(depth - 1, 1)
    fields = [f" {name}={_shown(item, inner)}" for name, item in attributes_of(value) if name[:1] != "_"]
    return f"<{kind.__name__}{''.join(fields)}>"


def _shown_container(value: Any, depth: int) -> str:
    kind = type(value)
    if kind is dict:
        items = [f"{_shown(key, depth)}: {_shown(value[key], depth)}" for key in islice(value, _MOST_ITEMS)]
    else:
        items = [_shown(item, depth) for item in islice(value, _MOST_ITEMS)]
    if kind not in (list, tuple):
        items.sort()
    if len(value) > _MOST_ITEMS:
        items.append(f"... {len(value)} in all")
    listed = ", ".join(items)
    if kind is list:
        return f"[{listed}]"
    if kind is tuple:
        return f"({listed},)" if len(value) == 1 else f"({listed})"
    return f"{{{listed}}}" if value or kind is dict else "set()"


def briefly(value: Any) -> str:
    """For an argument: of a large object, its class says enough."""
    text = shown(value)
    is_object = type(value) not in (*SCALARS, *CONTAINERS)
    return f"<{type(value).__name__}>" if is_object and len(text) > _BRIEF else text


def state_of(variables: dict[str, Any]) -> dict[str, str]:
    """What these objects hold: {"cart.items": "[1, 2]"}. None of their code is run."""
    state = {}
    for name, value in variables.items():
        state.update(_state(name, value))
    return state


def _state(name: str, whole: Any) -> dict[str, str]:
    """The nearest parts first."""
    state: dict[str, str] = {}
    seen = set()
    waiting = deque([(name, whole, _DEPTH)])
    while waiting and len(state) < _MOST_PLACES:
        place, value, depth = waiting.popleft()
        if is_plain(value):
            state[place] = _shown(value, _DEPTH)
            continue
        size = f" of {len(value)}" if type(value) in CONTAINERS else ""
        state[place] = f"<{type(value).__name__}{size}>"
        if depth and id(value) not in seen:
            seen.add(id(value))
            waiting.extend((place + step, part, depth - 1) for step, part in _parts(value))
    return state


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    kind = type(value)
    if kind in (list, tuple):
        yield from ((f"[{index}]", item) for index, item in enumerate(value[:_MOST_ITEMS]))
    elif kind is dict:
        keys = (key for key in islice(value, _MOST_ITEMS) if type(key) in SCALARS)
        yield from ((f"[{key!r}]", value[key]) for key in keys)
    elif not issubclass(kind, (type, ModuleType, FunctionType)):
        yield from ((f".{name}", item) for name, item in attributes_of(value))


def attributes_of(value: Any) -> list[tuple[str, Any]]:
    """Less caches, as far as they can be told: private slots, and what a descriptor has stored."""
    found = {}
    with suppress(AttributeError, TypeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for kind in type(value).__mro__[:-1]:
        members = vars(kind)
        for name in [name for name in found if hasattr(type(members.get(name)), "__set_name__")]:
            del found[name]
        for name in members.get("__slots__", ()):
            if name[:1] != "_" and type(members.get(name)) is MemberDescriptorType:
                with suppress(AttributeError):
                    found[name] = members[name].__get__(value)
    return [(name, item) for name, item in found.items() if type(name) is str]
