"""Which statements may hold the fault, and how likely each one is.

    RATE = 0.2                                 0.7 of what the line that uses it scores
    def total(items):
        prices = [item.price for item in items]     feeds the line that raises: 4 times a plain line
        return max(prices) * RATE                   raises: 5 times

A statement that runs scores a product of three things: how the failing and the passing runs divide on it, how
near it is to the failure, and how well it matches the issue's words. One that doesn't run, such as a constant
or a signature, takes a share of the score of the code that uses it.
"""

import ast
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.suspects.observed import Knowledge, Line, words
from fixer_bot.python.source import assigned, names_in, own_nodes
from fixer_bot.python.syntax import Function

Relevance = Mapping[tuple[str, str], float]  # from 0 to 1, by path and symbol
TestsReaching = Callable[[Sequence[Line]], Sequence[str]]

# All were set by judgement on the bugs that the engine was developed on (docs/benchmarks/repair.md).
_EVENNESS = 0.7  # a power on the scores: the signs overlap, so their product overstates
_MISSED_BY_FAILING_STEPS = 0.3  # the most that a line loses where some failing steps don't run it
_ONLY_WHEN_FAILING = 1.5
_CLEARED_BY_TESTS = 0.25  # for each e-fold of passing tests that run it
# What a statement gains in the frame that raises. In its caller the gain is half, then a third, and so on.
_AT_THE_LINE = 4.0
_FEEDS_THE_LINE = 3.0
_IN_THE_FUNCTION = 1.5
_ECHO = 0.25  # a line that returns the wrong output, beside one that raises: it may only pass it on
_NAMED = 0.5
_LOCATED = 1.5
_SHARED_WORD = 0.15
_MOST_SHARED_WORDS = 3
# What doesn't run scores these shares of the code that uses it.
_CONSTANT = 0.7
_SIGNATURE = 0.6
_RUNS_AT_IMPORT = 0.5
# And these shares of the top score, where no use says more.
_RUNS_AT_IMPORT_UNUSED = 0.005
_METHOD_OF_BLAMED_CLASS = 0.5


def suspects(known: Knowledge, reaching: TestsReaching, relevance: Relevance) -> list[Site]:
    """Likeliest first. The first one's suspicion is 1."""
    every = [Site(source, node, known) for source in known.sources.values() for node in source.statements]
    scores = {}
    for site in every:
        if site.function and any(line in known.trace.visits for line in site.lines):
            by_runs = _from_runs(site, len(reaching(site.lines)))
            scores[site] = by_runs * _from_failure(site) * _from_issue(site, relevance)
    scores |= dict(_definitions(every, scores))
    top = max(scores.values(), default=1.0)
    ranked = sorted(scores, key=lambda site: -scores[site])
    return [replace(site, suspicion=(scores[site] / top) ** _EVENNESS) for site in ranked]


def _from_runs(site: Site, passing_tests: int) -> float:
    """A line that every failing step runs, and few passing runs do."""
    trace = site.known.trace
    steps = {step for line in site.lines for step in trace.steps.get(line, ())}
    missed = 1 - len(steps & trace.failing) / max(1, len(trace.failing))
    score = 1 - _MISSED_BY_FAILING_STEPS * missed
    if trace.passing and not steps & trace.passing:
        score *= _ONLY_WHEN_FAILING
    return score / (1 + _CLEARED_BY_TESTS * math.log1p(passing_tests))


def _from_failure(site: Site) -> float:
    """Nearness to the exception, or to where the wrong output first appears."""
    trace = site.known.trace
    return 1 + max(_nearness(site, trace.raised), _ECHO * _nearness(site, trace.echoes))


def _nearness(site: Site, innermost_first: Sequence[Line]) -> float:
    gains = [0.0]
    for depth, (path, number) in enumerate(dict.fromkeys(innermost_first), start=1):
        if path != site.source.path or number not in site.function_lines:
            continue
        if (path, number) in site.lines:
            gains.append(_AT_THE_LINE / depth)
        elif _feeds(site, number):
            gains.append(_FEEDS_THE_LINE / depth)
        else:
            gains.append(_IN_THE_FUNCTION / depth)
    return max(gains)


def _feeds(site: Site, line: int) -> bool:
    """Whether the statement sets a variable that the line reads, or decides whether the line runs."""
    read = names_in(node for node in site.scope if getattr(node, "lineno", 0) == line)
    encloses = site.statement.lineno < line <= (site.statement.end_lineno or 0)
    return encloses or bool(read.intersection(assigned(site.statement)))


def _from_issue(site: Site, relevance: Relevance) -> float:
    said = site.known.symptom.words
    function_words = words(site.function.name if site.function else "")
    score = 1 + _LOCATED * relevance.get((site.source.path, site.source.symbol(site.statement)), 0)
    if function_words and function_words <= said:
        score += _NAMED
    names = names_in(own_nodes(site.statement)) - {"self"}
    own = {word for name in names for word in words(name) if len(word) > 2}
    return score * (1 + _SHARED_WORD * min(len(own & said), _MOST_SHARED_WORDS))


def _definitions(every: list[Site], running: Mapping[Site, float]) -> Iterator[tuple[Site, float]]:
    """Constants, tables and signatures, each as suspect as the running code that uses it."""
    by_name: dict[str, float] = defaultdict(float)
    by_function: dict[Function | None, float] = defaultdict(float)

    def note_use(site: Site, score: float) -> None:
        for name in names_in(own_nodes(site.statement)):
            by_name[name] = max(by_name[name], score)

    for site, score in running.items():
        by_function[site.function] = max(by_function[site.function], score)
        note_use(site, score)
    top = max(running.values(), default=1.0)
    for site in reversed(every):  # a definition comes before those that are built from it
        if site in running:
            continue
        if isinstance(site.statement, Function) and not (site.function or site.raises):
            score = _of_signature(site, by_function[site.statement], top)
        else:
            score = _of_statement(site, by_name, top)
        if score and not isinstance(site.statement, Function):
            note_use(site, score)
        if score:
            yield site, score


def _owner(site: Site) -> str:
    owner = site.source.class_around(site.statement)
    return owner.name if owner else ""


def _of_signature(site: Site, of_body: float, top: float) -> float:
    # Where an operator is missing, none of the class's code has run.
    if _owner(site) and f"'{_owner(site)}'" in site.known.symptom.message:
        of_body = max(of_body, _METHOD_OF_BLAMED_CLASS * top)
    return _SIGNATURE * of_body


def _of_statement(site: Site, by_name: Mapping[str, float], top: float) -> float:
    trace = site.known.trace
    if site.raises:
        return top
    if site.function:
        if trace.at_import.isdisjoint(site.lines):
            return 0
        return max(_RUNS_AT_IMPORT * by_name.get(site.function.name, 0), _RUNS_AT_IMPORT_UNUSED * top)
    if not isinstance(site.statement, ast.Assign | ast.AnnAssign):
        return 0
    owner = _owner(site)
    if owner and trace.classes and owner not in trace.classes and owner not in by_name:
        return 0  # an attribute of a class that takes no part
    return _CONSTANT * max((by_name.get(name, 0) for name in assigned(site.statement)), default=0)
