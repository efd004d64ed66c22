"""The conditions that may fill a sketch, made from the values seen at its statement.

For `if <open>: return None` before `return prices[0]`, where `prices` was a list:

1. The subjects are what a condition may be about: `prices` most of all, as the statement uses it.
2. Each gives the conditions that suit its type: `not prices`, `len(prices) < 2`, `isinstance(prices, list)`.
3. The statement adds what it takes for granted, `len(prices) <= 0`, and the file lends its other conditions.

Each comes with its negation, and with odds for both. None compares with a value from the issue: that would
fit the example and nothing else.
"""

import ast
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.edits.conditions import is_in_reach
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.names import last_name
from fixer_bot.python.source import clauses, names_in, opens, own_nodes, parameters

_SIZED = ("text", "bytes", "sequence", "mapping", "set")
_MOST = 120
_FILLED = 0.75  # with so many conditions to choose from, one fits by chance more often than other edits do


@dataclass(frozen=True)
class _Condition:
    holds: str
    fails: str
    odds: float
    negated_odds: float


def fillings(sketch: Edit, least: float = 0) -> Iterator[Edit]:
    """The sketch with each condition that leaves it odds above `least`, likeliest first."""
    for (when, unless), odds in _conditions(sketch.site):
        if _FILLED * odds * sketch.odds > least:
            yield sketch.filled(when, unless, _FILLED * odds)


@lru_cache(maxsize=256)
def _conditions(site: Site) -> list[tuple[tuple[str, str], float]]:
    # To repeat or contradict what is already known here is to make the branch certain, or dead.
    around = [site.statement, *site.source.ancestors(site.statement)]
    tests = (each.test for each in around if isinstance(each, ast.If | ast.While))
    known = {site.source.code(clause) for test in tests for clause in clauses(test)}
    known |= {f"{clause} is None" for clause in known}
    options: dict[tuple[str, str], float] = {}
    for test in _tests(site):
        if test.holds in known or test.fails in known:
            continue
        plain, negated = (test.holds, test.fails), (test.fails, test.holds)
        aptness = _aptness(test, site)
        options[plain] = max(aptness * test.odds, options.get(plain, 0))
        options[negated] = max(aptness * test.negated_odds, options.get(negated, 0))
    return sorted(options.items(), key=lambda option: -option[1])[:_MOST]


def _aptness(test: _Condition, site: Site) -> float:
    """A test of a type that the example never varies just switches code off, unless a type is the trouble."""
    symptom = site.known.symptom
    is_about_types = symptom.raised in ("TypeError", "AttributeError") or symptom.wanted_error
    return 0.2 if test.holds.startswith("isinstance(") and not is_about_types else 1.0


def _subjects(site: Site) -> dict[str, float]:
    """What a condition may be about. A guard mostly protects what the guarded code uses."""
    subjects = dict.fromkeys((*site.variables, *site.own_fields), 0.03)
    if site.function:
        subjects |= dict.fromkeys(
            parameters(site.function), 0.4 if opens(site.function, site.statement) else 0.15
        )
    named = (name for name in subjects if name.rpartition(".")[2] in site.known.symptom.names)
    subjects |= {name: 2 * subjects[name] for name in named}
    for weight, nodes in ((0.5, ast.walk(site.statement)), (1, own_nodes(site.statement))):
        for node in nodes:
            if isinstance(node, ast.Name | ast.Attribute):
                code = site.source.code(node)
                is_variable = code.partition(".")[0] in (*site.variables, *site.loop_variables)
                if is_variable and site.is_value(node) and re.fullmatch(r"[\w.]+", code):
                    subjects[code] = weight
    return {name: odds for name, odds in subjects.items() if name not in ("self", "cls")}


def _tests(site: Site) -> Iterator[_Condition]:
    subjects = _subjects(site)
    for name, weight in subjects.items():
        for test in _about_one(name, site):
            yield _Condition(test.holds, test.fails, test.odds * weight, test.negated_odds * weight)
    likeliest = sorted(subjects, key=lambda name: -subjects[name])[:8]
    for one, other in itertools.permutations(likeliest, 2):
        weight = subjects[one] * subjects[other]
        if site.fits(other, "sequence", "mapping", "set") and site.fits(one, "mapping", "set") < 1:
            yield _Condition(f"{one} in {other}", f"{one} not in {other}", 0.15 * weight, 0.2 * weight)
        if site.fits(one, "number") and site.fits(other, "number"):
            yield _Condition(f"{one} < {other}", f"{one} >= {other}", 0.06 * weight, 0.06 * weight)
        if site.fits(one, "number") and site.fits(other, "sequence", "text", "bytes"):
            is_indexed = f"{other}[" in site.source.code(site.function or site.statement)
            odds = weight * (0.3 if is_indexed else 0.05)
            yield _Condition(f"{one} >= len({other})", f"{one} < len({other})", odds, odds / 15)
        if one < other and site.families(one) == site.families(other):
            yield _Condition(f"{one} == {other}", f"{one} != {other}", 0.08 * weight, 0.04 * weight)
    yield from _from_statement(site)
    yield from _borrowed(site)


def _about_one(name: str, site: Site) -> Iterator[_Condition]:
    if site.fits(name, "none"):
        is_blamed = "None" in site.known.symptom.message or "None" in site.known.symptom.prose
        yield _Condition(f"{name} is None", f"{name} is not None", 1 if is_blamed else 0.35, 0.1)
    else:
        yield _Condition(f"{name} is None", f"{name} is not None", 0, 0.03)
    # Where the value was None, `not` would take in 0 and "" as well, which nothing has asked for.
    is_none_alone = site.families(name) == {"none"} and not site.known.symptom.raised
    yield _Condition(
        f"not {name}", name, 0.3 if is_none_alone else 0.6, 0.25 if site.fits(name, "bool") else 0.05
    )
    if site.fits(name, "number"):
        yield _Condition(f"{name} == 0", f"{name} != 0", 0.65, 0.02)
        yield _Condition(f"{name} < 0", f"{name} >= 0", 0.4, 0.04)
        yield _Condition(f"{name} <= 0", f"{name} > 0", 0.2, 0.04)
        yield _Condition(f"{name} == 1", f"{name} != 1", 0.04, 0.01)
    if site.fits(name, *_SIZED):
        yield _Condition(f"len({name}) < 2", f"len({name}) > 1", 0.1, 0.05)
    if site.fits(name, "text"):
        yield _Condition(f"not {name}.strip()", f"{name}.strip()", 0.1, 0)
        yield _Condition(f"not {name}.isdigit()", f"{name}.isdigit()", 0.02, 0.02)
    seen = site.values.get(name, set())
    for each in sorted({*seen, *site.source.checked_types, "str", "dict", "list", "int"}):
        if is_in_reach(each, site):
            check = f"isinstance({name}, {each})"
            is_usual = each in site.source.checked_types or each in site.known.symptom.names
            odds = 0.15 if is_usual else 0.04
            may_hold, may_fail = each in seen or not seen, seen != {each}
            yield _Condition(check, f"not {check}", odds if may_hold else 0, odds if may_fail else 0)
    if site.fits(name, "callable"):
        yield _Condition(f"callable({name})", f"not callable({name})", 0.1, 0.05)


def _from_statement(site: Site) -> Iterator[_Condition]:
    """What the statement takes for granted."""
    for node in own_nodes(site.statement):
        match node:
            case ast.Subscript(owner, key) if not isinstance(key, ast.Slice):
                whole, part = site.code(owner, precedence.BIT_OR), site.code(key, precedence.BIT_OR)
                if site.fits(owner, "mapping", "object"):
                    yield _Condition(f"{part} not in {whole}", f"{part} in {whole}", 0.6, 0.2)
                if site.fits(owner, "sequence", "text", "bytes"):
                    yield _Condition(f"len({whole}) <= {part}", f"len({whole}) > {part}", 0.35, 0)
                yield _Condition(f"not {whole}", whole, 0.4, 0)
            case ast.Attribute(owner, name) if f"'{name}'" in site.known.symptom.message:
                whole = site.code(owner, precedence.BIT_OR)
                check = f"hasattr({whole}, {site.source.literal(name)})"
                yield _Condition(f"not {check}", check, 0.3, 0)
                yield _Condition(f"{whole} is None", f"{whole} is not None", 0.8, 0)
            case ast.Call(ast.Attribute(owner, "remove" | "index" | "pop" | "split" | "append"), [item, *_]):
                whole, part = site.code(owner, precedence.BIT_OR), site.code(item, precedence.BIT_OR)
                yield _Condition(f"{part} not in {whole}", f"{part} in {whole}", 0.5, 0.3)


def _borrowed(site: Site) -> Iterator[_Condition]:
    """Conditions from elsewhere in the file, about variables that exist here too."""
    here = {*site.variables, *site.loop_variables}
    counts = Counter(map(site.source.code, site.source.conditions))
    for node in site.source.conditions:
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        local = {name for name in names if not is_in_reach(name, site)}
        if local and local <= here and node.lineno == node.end_lineno and last_name(node) not in here:
            is_related = (names_in(ast.walk(node)) - {"self"}) & names_in(ast.walk(site.statement))
            odds = (0.2 if is_related else 0.03) * min(3, counts[site.source.code(node)]) ** 0.5
            yield _Condition(site.code(node, precedence.NOT), _negated(node, site), odds, odds)


def _negated(node: ast.expr, site: Site) -> str:
    opposites = {ast.Eq: "!=", ast.NotEq: "==", ast.Is: "is not", ast.IsNot: "is", ast.In: "not in"}
    opposites |= {ast.NotIn: "in", ast.Lt: ">=", ast.LtE: ">", ast.Gt: "<=", ast.GtE: "<"}
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        left, right = (site.code(side, precedence.BIT_OR) for side in (node.left, node.comparators[0]))
        return f"{left} {opposites[type(node.ops[0])]} {right}"
    return f"not {site.code(node, precedence.NOT)}"
