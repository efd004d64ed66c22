"""A kind of edit is a function from a node to edits, registered with the examples that test it."""

import ast
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.generators.engine.suspects.observed import words

Propose = Callable[[Any, Site], Iterable[Edit]]
P = TypeVar("P", bound=Propose)
_MOST_OPTIONS = 12


@dataclass(frozen=True)
class Kind:
    """`examples` pairs a function's body with the body after one edit; `given` is the issue's symptom."""

    name: str
    summary: str
    nodes: type[ast.AST] | UnionType
    propose: Propose
    examples: tuple[tuple[str, str], ...]
    given: dict[str, Any]


KINDS: dict[str, Kind] = {}
FITTED_ODDS = Path(__file__).with_name("fitted_odds.json")


@cache
def fitted_odds() -> dict[str, float]:
    """A factor on each kind's odds: how much more often than they say it is a real fix.

    `python -m tools.engine.fit_odds` writes them. A new kind has none until then, which counts as 1.
    """
    factors: dict[str, float] = json.loads(FITTED_ODDS.read_text())
    return factors


def kind(nodes: type[ast.AST] | UnionType, *examples: tuple[str, str], **given: Any) -> Callable[[P], P]:
    """Register a kind under its function's name. The first line of its docstring is shown to users."""

    def register(propose: P) -> P:
        name = propose.__name__.replace("_", "-")
        summary = (propose.__doc__ or name).partition("\n")[0].removesuffix(".")
        KINDS[name] = Kind(name, summary, nodes, propose, examples, given)
        return propose

    return register


def shared(options: dict[str, float], total: float, most: int = _MOST_OPTIONS) -> list[tuple[str, float]]:
    """The likeliest options, scaled down to share `total`: the more there are, the less each one means."""
    best = sorted(options.items(), key=lambda option: -option[1])[:most]
    scale = total / max(1.0, sum(odds for _, odds in best))
    return [(option, odds * scale) for option, odds in best if odds > 0]


@lru_cache(maxsize=2**14)
def _letter_pairs(name: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(f" {name.lower()} "))


def likeness(one: str, other: str) -> float:
    """From 0 to 1: how easily one name is typed for the other."""
    ours, theirs = words(one), words(other)
    in_common = len(ours & theirs) / max(1, len(ours | theirs))
    left, right = _letter_pairs(one), _letter_pairs(other)
    return max(in_common, float((2 * len(left & right) / (len(left) + len(right))) ** 1.5))
