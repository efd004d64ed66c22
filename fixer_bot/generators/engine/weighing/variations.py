"""Inputs near the issue's example, on which candidates that agree on the example can be told apart."""

import ast
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from fixer_bot.python.source import Placed, Source, Splice, constant_options, last_name, spliced
from fixer_bot.python.syntax import Function, parse

Slot = tuple[str, object]  # the name of what is called, and an argument's position or keyword
Functions = Mapping[str, Sequence[Function]]
_FROM_TESTS = 14
T = TypeVar("T")


@dataclass(frozen=True)
class Variation:
    steps: list[str]
    changed: int | None = None  # the step; None where no value is changed
    repeats: tuple[tuple[int, int], ...] = ()  # pairs of steps that ask the same


def variations(
    steps: Sequence[str], others: Iterable[Source], functions: Functions, most: int
) -> list[Variation]:
    """The example, then copies with one value changed: by rule, or to one that the project's tests use."""
    borrowed, steps = _arguments_in(others), [_as_question(step) for step in steps]

    def varied(index: int, edits: Iterable[Splice]) -> list[Variation]:
        changed = (new for edit in edits if (new := spliced(steps[index], [edit])) != steps[index])
        return [Variation([*steps[:index], new, *steps[index + 1 :]], index) for new in changed]

    per_value: list[list[Variation]] = []
    for index, step in enumerate(steps):
        source = Source.of("", step)
        for node in _inputs(source) if source else ():
            assert source
            options = _interleaved([list(_near(node)), borrowed.get(_slot(node, source), [])])
            edits = (Splice(source.start(node), source.end(node), f"{new}") for new in dict.fromkeys(options))
            per_value.append(varied(index, edits))
        if source:
            per_value.append(varied(index, _with_an_option(source, borrowed, functions)))
            per_value.append(varied(index, _without_an_argument(source)))
    return [
        Variation(list(steps)),
        _asked_again(steps),
        *itertools.islice(_interleaved(per_value[::-1]), most),
    ]


def _asked_again(steps: Sequence[str]) -> Variation:
    """The example with its questions put once more: an object with state may answer rightly only once."""
    trees = (parse(step) for step in steps)
    bare = [at for at, tree in enumerate(trees) if tree and [type(each) for each in tree.body] == [ast.Expr]]
    # A step that the example itself repeats is one whose answer is meant to change.
    asked = [at for at in bare if steps.count(steps[at]) == 1]
    repeats = tuple((at, len(steps) + number) for number, at in enumerate(asked))
    return Variation([*steps, *(steps[at] for at in asked)], None, repeats)


def _as_question(step: str) -> str:
    """An assert's answer holds for the example alone; what a variation needs is the value asked about."""
    source = Source.of("", step)
    match source and source.tree.body:
        case [ast.Assert(ast.Compare(asked, [ast.Eq() | ast.Is()], [answer]))] if _is_literal(answer):
            return ast.unparse(asked)
        case [ast.Assert(asked)]:
            return ast.unparse(asked)
    return step


def _interleaved(lists: Sequence[Sequence[T]]) -> Iterator[T]:
    return (item for row in itertools.zip_longest(*lists) for item in row if item is not None)


def _without_an_argument(source: Source) -> Iterator[Splice]:
    for call in (call for name, calls in source.calls.items() if name != "print" for call in calls):
        given: list[Placed] = [*call.args, *call.keywords]
        for at in range(max(0, len(call.args) - 1), len(given)):
            kept = ", ".join(source.code(each) for each in given if each is not given[at])
            yield Splice(source.end(call.func), source.end(call), f"({kept})")


def _with_an_option(
    source: Source, borrowed: dict[Slot, list[str]], functions: Functions
) -> Iterator[Splice]:
    """A keyword that a call leaves out: as the project's tests give it, or near its default."""
    for name, calls in source.calls.items():
        options = {
            key: codes[:2]
            for (called, key), codes in borrowed.items()
            if called == name and isinstance(key, str)
        }
        for function in functions.get(name, ())[:2]:
            for key, default in constant_options(function).items():
                options.setdefault(key, list(_near(default))[:1])
        for call in calls:
            arguments: list[Placed] = [*call.args, *call.keywords]
            for key in sorted(options.keys() - {each.arg for each in call.keywords}):
                for code in options[key]:
                    written = ", ".join([*map(source.code, arguments), f"{key}={code}"])
                    yield Splice(source.end(call.func), source.end(call), f"({written})")


def _inputs(source: Source) -> Iterator[ast.expr]:
    """The literals of a step, less the labels that it prints."""
    for node, parent in source.parents.items():
        if isinstance(node, ast.Constant | ast.List | ast.Tuple | ast.Dict) and _is_literal(node):
            is_label = (
                isinstance(parent, ast.Expr | ast.Assert | ast.JoinedStr) or last_name(parent) == "print"
            )
            if not is_label:
                yield node


def _is_literal(node: ast.AST) -> bool:
    parts = ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set | ast.UnaryOp | ast.USub | ast.Load
    return all(isinstance(each, parts) for each in ast.walk(node))


def _slot(node: ast.expr, source: Source) -> Slot:
    parent = source.parents[node]
    if isinstance(parent, ast.keyword):
        return last_name(source.parents[parent]), parent.arg
    if isinstance(parent, ast.Call) and node in parent.args:
        return last_name(parent), parent.args.index(node)
    return "", None


def _arguments_in(sources: Iterable[Source]) -> dict[Slot, list[str]]:
    found: dict[Slot, dict[str, None]] = defaultdict(dict)
    for source in sources:
        for call in (call for calls in source.calls.values() for call in calls if last_name(call)):
            for node in (*call.args, *(each.value for each in call.keywords)):
                if _is_literal(node) and len(code := ast.unparse(node)) < 400:
                    found[_slot(node, source)][code] = None
    return {slot: list(codes)[:: 1 + len(codes) // _FROM_TESTS] for slot, codes in found.items()}


def _near(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Constant(bool(flag)):
            yield repr(not flag)
        case ast.Constant(None):
            yield from ("1", "'a'", "0", "[]")
        case ast.Constant(int(number) | float(number)):
            others = (number + 1, number - 1, 0, -number, 1, number * 2, number // 2, -1, number * 10, 2)
            yield from (f"({other!r})" if other < 0 else repr(other) for other in others)
        case ast.Constant(str(text)):
            yield from map(repr, _near_text(text))
        case ast.Constant(bytes(data)):
            yield from (
                repr(text.encode("latin-1", "replace")) for text in _near_text(data.decode("latin-1"))
            )
        case ast.List(items) | ast.Tuple(items):
            others_items: tuple[list[ast.expr], ...] = (
                items[:-1],
                items[1:],
                [*items, *items[-1:]],
                [],
                items[::-1],
                items[:1],
            )
            for each in (
                others_items if items else ([ast.Constant(1)], [ast.Constant("a"), ast.Constant("b")])
            ):
                yield ast.unparse(type(node)(list(each), ast.Load()))
        case ast.Dict(keys, values):
            yield ast.unparse(
                ast.Dict([*keys, ast.Constant("other")], [*values, *(values[-1:] or [ast.Constant(1)])])
            )
            yield from (
                ast.unparse(ast.Dict(keys[part], values[part])) for part in (slice(-1), slice(1, None))
            )


def _near_text(text: str) -> Iterator[str]:
    """One run of digits, letters or other characters changed at a time, and then the whole."""
    per_token = []
    for token in list(re.finditer(r"\d+|[^\W\d]+|\s+|.", text))[:40]:
        old = token[0]
        if old.isdecimal():
            value = int(old[:15])
            news = [str(value + 1).zfill(len(old)), "0" * len(old), old[:-1], old + "5", "9" * len(old), "1"]
        else:
            news = [old[:-1] + "x", old.swapcase(), ""] if old[0].isalpha() else ["", old * 2]
        per_token.append([text[: token.start()] + new + text[token.end() :] for new in news])
    whole = ["", text + text, text[:-1], f" {text} ", text.upper(), text[1:], text + "\n", "a"]
    return _interleaved([list(_interleaved(per_token)), whole])
