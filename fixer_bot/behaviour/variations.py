"""Inputs near the issue's example, on which trees that agree on the example can be told apart."""

import ast
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fixer_bot.python.names import last_name
from fixer_bot.python.source import Placed, Source, Splice, constant_options, spliced
from fixer_bot.python.syntax import Function, parse
from fixer_bot.running.worker.behaviour.values import interleaved, near
from fixer_bot.running.worker.matching import literal

Slot = tuple[str, object]  # the name of what is called, and an argument's position or keyword
Functions = Mapping[str, Sequence[Function]]
_FROM_TESTS = 14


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
            options = interleaved([_near(node), borrowed.get(_slot(node, source), [])])
            edits = (Splice(source.start(node), source.end(node), f"{new}") for new in dict.fromkeys(options))
            per_value.append(varied(index, edits))
        if source:
            per_value.append(varied(index, _with_an_option(source, borrowed, functions)))
            per_value.append(varied(index, _without_an_argument(source)))
            per_value.append(varied(index, _rearranged(source)))
    return [
        Variation(list(steps)),
        _asked_again(steps),
        *itertools.islice(interleaved(per_value[::-1]), most),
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


def _without_an_argument(source: Source) -> Iterator[Splice]:
    for call in (call for name, calls in source.calls.items() if name != "print" for call in calls):
        given: list[Placed] = [*call.args, *call.keywords]
        for at in range(max(0, len(call.args) - 1), len(given)):
            kept = ", ".join(source.code(each) for each in given if each is not given[at])
            yield Splice(source.end(call.func), source.end(call), f"({kept})")


def _rearranged(source: Source) -> Iterator[Splice]:
    """For values that are no literals: `b | a` for `a | b`, and `f(ages)` for `f(ages.values())`."""
    for node, parent in source.parents.items():
        match node:
            case ast.BinOp(left, operator, right) if not _is_literal(left) or not _is_literal(right):
                mirrored = ast.unparse(ast.BinOp(right, operator, left))
                yield Splice(source.start(node), source.end(node), f"({mirrored})")
            case ast.Call(ast.Attribute(owner), [], []) if isinstance(parent, ast.Call):
                if node in parent.args and last_name(parent) != "print":
                    yield Splice(source.start(node), source.end(node), source.code(owner))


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
                options.setdefault(key, _near(default)[:1])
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


def _near(node: ast.expr) -> list[str]:
    """As source that can stand wherever the literal does."""
    value = literal(ast.unparse(node))
    sources = map(repr, near(value))
    return [f"({source})" if source.startswith("-") else source for source in sources]
