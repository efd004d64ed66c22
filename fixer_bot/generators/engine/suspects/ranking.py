"""Which statements may hold the fault, and how likely each one is."""

import ast
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.suspects.observed import Knowledge, words
from fixer_bot.generators.engine.trying.suite import Suite
from fixer_bot.python.source import assigned, names_in, own_nodes
from fixer_bot.python.syntax import Function

Relevance = Mapping[tuple[str, str], float]  # from 0 to 1, by path and symbol


def suspects(known: Knowledge, suite: Suite, relevance: Relevance) -> list[Site]:
    """Likeliest first. The first one's suspicion is 1."""
    every = [Site(source, node, known) for source in known.sources.values() for node in source.statements]
    scores = {
        site: _from_runs(site, suite) * _from_failure(site) * _from_issue(site, relevance)
        for site in every
        if site.function and any(line in known.trace.visits for line in site.lines)
    }
    scores |= dict(_definitions(every, scores))
    top = max(scores.values(), default=1.0)
    ranked = sorted(scores, key=lambda site: -scores[site])
    return [replace(site, suspicion=(scores[site] / top) ** 0.7) for site in ranked]


def _from_runs(site: Site, suite: Suite) -> float:
    """A line that every failing step runs, and few passing runs do."""
    trace = site.known.trace
    steps = {step for line in site.lines for step in trace.steps.get(line, ())}
    share = len(steps & trace.failing) / max(1, len(trace.failing))
    contrast = 1.0 if steps & trace.passing or not trace.passing else 1.5
    return (0.7 + 0.3 * share) * contrast / (1 + 0.25 * math.log1p(len(suite.reach(site.lines))))


def _from_failure(site: Site) -> float:
    """Nearness to the exception, or to where the wrong output first appears."""
    trace, path = site.known.trace, site.source.path
    boost = 1.0
    for lines, trust in ((trace.raised, 1.0), (trace.echoes, 0.25)):
        for depth, (where, number) in enumerate(dict.fromkeys(lines)):
            if where == path and number in site.function_lines:
                is_there = (where, number) in site.lines
                boost = max(
                    boost, 1 + trust * (4 if is_there else 3 if _feeds(site, number) else 1.5) / (1 + depth)
                )
    return boost


def _feeds(site: Site, line: int) -> bool:
    """Whether the statement sets a variable that the line reads, or decides whether the line runs."""
    read = names_in(node for node in site.scope if getattr(node, "lineno", 0) == line)
    encloses = site.statement.lineno < line <= (site.statement.end_lineno or 0)
    return encloses or bool(read.intersection(assigned(site.statement)))


def _from_issue(site: Site, relevance: Relevance) -> float:
    symptom, name = site.known.symptom, site.function.name if site.function else ""
    named = bool(words(name)) and words(name) <= symptom.words
    own = {word for each in names_in(own_nodes(site.statement)) for word in words(each) if len(word) > 2}
    in_common = len((own - {"self"}) & symptom.words)
    located = relevance.get((site.source.path, site.source.symbol(site.statement)), 0)
    return (1 + 0.5 * named + 1.5 * located) * (1 + 0.15 * min(in_common, 3))


def _definitions(every: list[Site], running: Mapping[Site, float]) -> Iterator[tuple[Site, float]]:
    """Constants, tables and signatures, each as suspect as the running code that uses it."""
    used: dict[str, float] = {}
    called: dict[Function | None, float] = {}
    for site, score in running.items():
        called[site.function] = max(called.get(site.function, 0), score)
        for name in names_in(own_nodes(site.statement)):
            used[name] = max(used.get(name, 0), score)
    floor = max(running.values(), default=1.0) / 10
    for site in reversed(every):  # a definition comes before those that are built from it
        node, trace = site.statement, site.known.trace
        score, owner = 0.0, getattr(site.source.class_around(node), "name", "")
        if site in running:
            continue
        if site.raises:
            score = 10 * floor
        elif site.function:
            is_run = any(line in trace.at_import for line in site.lines)
            score = is_run * max(0.5 * used.get(site.function.name, 0), floor / 20)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            is_idle = owner and trace.classes and owner not in trace.classes and owner not in used
            score = 0.0 if is_idle else 0.7 * max((used.get(name, 0) for name in assigned(node)), default=0)
        elif isinstance(node, Function):
            # Where an operator is missing, none of the class's code has run.
            is_blamed = owner and f"'{owner}'" in site.known.symptom.message
            score = 0.6 * max(called.get(node, 0), 5 * floor if is_blamed else 0)
        if score:
            if not isinstance(node, Function):
                used.update((name, max(used.get(name, 0), score)) for name in names_in(own_nodes(node)))
            yield site, score
