"""A real call, and calls near it: `usage("ls", "DIR")` leads to `usage("", "DIR")` and so on."""

from __future__ import annotations

import copy
import inspect
from types import FunctionType
from typing import Any, Collection, Iterator, Mapping, NamedTuple, Sequence

from .records import Nature
from .showing import CONTAINERS, attributes_of, briefly, is_plain
from .values import interleaved, near

_RECEIVERS = ("self", "cls")
_MOST_OF_AN_ATTRIBUTE = 5


class Call(NamedTuple):
    positional: dict[str, Any]  # by parameter; those that `*rest` takes are "rest[0]", "rest[1]"
    keywords: dict[str, Any]
    varied: str = ""
    nature: Nature = "ordinary"
    attribute: tuple[str, str, Any] | None = (
        None  # a parameter, an attribute of its object, and the new value
    )

    @property
    def arguments(self) -> dict[str, Any]:
        return {**self.positional, **self.keywords}

    def having(self, name: str, value: Any, nature: Nature = "ordinary") -> Call:
        if name in self.positional:
            return Call({**self.positional, name: value}, self.keywords, name, nature)
        return Call(self.positional, {**self.keywords, name: value}, name, nature)

    def copy(self) -> Call:
        """Ready to make, with lists and dicts of its own. Other objects are shared, but for a varied one."""
        own = self._replace(positional=_copied(self.positional), keywords=_copied(self.keywords))
        if self.attribute is None:
            return own
        parameter, name, value = self.attribute
        changed = copy.copy(self.arguments[parameter])
        object.__setattr__(changed, name, _copied(value))
        return own.having(parameter, changed)

    def make(self, function: Any) -> Any:
        return function(*self.positional.values(), **self.keywords)

    def written(self, name: str) -> str:
        """`name` is dotted for a method."""
        if self.attribute:
            as_it_was = self._replace(attribute=None).written(name)
            return f"{as_it_was} with {self.varied} = {briefly(self.attribute[2])}"
        given = [briefly(value) for value in self.positional.values()]
        given += [f"{keyword}={briefly(value)}" for keyword, value in self.keywords.items()]
        receiver = next(iter(self.positional), "")
        owner, _, method = name.rpartition(".")
        if not (owner and receiver in _RECEIVERS):
            return f"{name}({', '.join(given)})"
        if method in ("__init__", "__new__"):
            return f"{owner}({', '.join(given[1:])})"
        return f"{given[0] if receiver == 'self' else owner}.{method}({', '.join(given[1:])})"


def _copied(value: Any, depth: int = 4) -> Any:
    kind = type(value)
    if kind not in CONTAINERS or not depth:
        return value
    if kind is dict:
        return {key: _copied(item, depth - 1) for key, item in value.items()}
    return kind(_copied(item, depth - 1) for item in value)


def defaults_of(function: FunctionType) -> dict[str, Any]:
    code = function.__code__
    last_first = zip(reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ()))
    return {**dict(last_first), **(function.__kwdefaults__ or {})}


def caught(function: FunctionType, variables: Mapping[str, Any]) -> Call:
    """From a frame's variables on entry. Defaults are left out, as the other side may have its own."""
    code, defaults = function.__code__, defaults_of(function)
    names = inspect.getargs(code)
    rest = variables[names.varargs] if names.varargs else ()
    positional: dict[str, Any] = {}
    keywords: dict[str, Any] = {}
    for index, name in enumerate(names.args):
        must_stay = index < code.co_posonlyargcount or (rest and index < code.co_argcount)
        if name in defaults and variables[name] is defaults[name] and not must_stay:
            continue
        is_next = index == len(positional) and index < code.co_argcount
        (positional if is_next else keywords)[name] = variables[name]
    positional.update((f"{names.varargs}[{index}]", value) for index, value in enumerate(rest))
    keywords.update(variables[names.varkw] if names.varkw else {})
    return Call(positional, keywords).copy()


def varied(
    call: Call, function: FunctionType, constants: Sequence[Any] = (), optional: Collection[str] = ()
) -> list[Call]:
    """One argument changed at a time, the most telling first.

    `constants` are values that the code compares with, and `optional` the parameters that take None.
    """
    defaults = defaults_of(function)
    per_parameter = []
    for name, value in {**call.arguments, **defaults, **call.arguments}.items():
        values = [*_at_the_edge(value), *interleaved([_at(constants, value), near(value), _within(value)])]
        if name in optional:
            values.insert(0, None)
        if name in defaults:
            values.insert(0, defaults[name])
        per_parameter.append(
            [call.having(name, new, nature_of(new, value)) for new in _others(values, value)]
        )
    per_attribute = list(_with_other_attributes(call, function.__code__.co_names, constants))
    return list(interleaved([*per_parameter, *per_attribute]))


def _with_other_attributes(
    call: Call, used: Collection[str], constants: Sequence[Any]
) -> Iterator[list[Call]]:
    """A method's real input is often in `self`. Only the attributes that the function names are varied."""
    for parameter, owner in call.arguments.items():
        for name, value in () if issubclass(type(owner), type) else attributes_of(owner):
            if name in used and value is not None:
                values = [*_at_the_edge(value), *_at(constants, value), *near(value)][:_MOST_OF_AN_ATTRIBUTE]
                varied = call._replace(varied=f"{parameter}.{name}")
                yield [varied._replace(attribute=(parameter, name, new)) for new in _others(values, value)]


def nature_of(new: Any, old: Any) -> Nature:
    if old is None:
        return "odd"
    return "empty" if is_plain(new) and (not new or new == " ") else "ordinary"


def _others(values: list[Any], original: Any) -> Iterator[Any]:
    """Each once. `1 == True`, and objects may not be compared at all."""
    seen = {_identity(original)}
    for value in values:
        if _identity(value) not in seen:
            seen.add(_identity(value))
            yield value


def _identity(value: Any) -> Any:
    return repr(value) if is_plain(value) else id(value)


def _at_the_edge(value: Any) -> list[Any]:
    """Where most new crashes are, so they come first however many parameters share the time."""
    kind = type(value)
    if kind is str:
        return ["", " "]
    return [kind()] if kind in (int, float, bytes, *CONTAINERS) else []


def _at(constants: Sequence[Any], value: Any) -> list[Any]:
    """Values on each side of the conditions that the change wrote or removed."""
    kind = type(value)
    numbers = [constant for constant in constants if type(constant) in (int, float)]
    if kind in (int, float):
        return [kind(number) + step for number in numbers for step in (0, 1, -1)]
    if kind is str:
        texts = [constant for constant in constants if type(constant) is str]
        return [new for text in texts for new in (text, text + value, value + text)]
    if kind in (list, tuple) and value:
        lengths = [int(number) + step for number in numbers for step in (0, 1) if 0 < number < 50]
        return [(value * length)[:length] for length in lengths]
    return []


def _within(value: Any) -> list[Any]:
    """The same container with one of its first items changed."""
    kind = type(value)
    if kind not in (list, tuple, dict):
        return []
    per_item = []
    for key in list(value if kind is dict else range(len(value)))[:3]:
        item = value[key]
        items = [] if item is None else [*_at_the_edge(item), *near(item)[:4]]
        if kind is dict:
            per_item.append([{**value, key: new} for new in items])
        else:
            per_item.append([kind([*value[:key], new, *value[key + 1 :]]) for new in items])
    return list(interleaved(per_item))
