"""The catalogue of small fixes, after the patterns of TBar, ManySStuBs4J and PySStuBs."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from fixer_bot.generators.engine.edits import (
    calls,
    conditions,
    constants,
    definitions,
    exceptions,
    guards,
    names,
    objects,
    operators,
    regexes,
    siblings,
    statements,
)
from fixer_bot.generators.engine.edits.kinds import KINDS, fitted_odds
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.generators.engine.suspects.observed import Symptom
from fixer_bot.python.source import Splice, own_nodes
from fixer_bot.python.syntax import parse

# Importing a module registers its kinds.
MODULES = (
    calls,
    conditions,
    constants,
    definitions,
    exceptions,
    guards,
    names,
    objects,
    operators,
    regexes,
    siblings,
    statements,
)
_ORDINARY_SIZE = 25  # nodes in a statement; the edits of a larger one, such as a table, share its odds
_MOST_NODES = 5 * _ORDINARY_SIZE
_LIKELY = 0.5
_OUTERMOST = 4  # the statement itself and its first parts, which a table's size says nothing about


def edits_at(site: Site, least: float = 0) -> list[Edit]:
    """One statement's distinct edits with odds above `least`. Not all of them need compile."""
    best: dict[tuple[Splice, ...], Edit] = {}
    factors = fitted_odds()
    site = replace(site, least_odds=min(least / max([1.0, *factors.values()]), _LIKELY))
    for edit in proposed_at(site):
        odds = edit.odds * factors.get(edit.kind, 1.0)
        earlier = best.get(edit.splices)
        if odds > (earlier.odds if earlier else least):
            best[edit.splices] = Edit(site, edit.splices, odds, edit.kind)
    return list(best.values())


def proposed_at(site: Site) -> Iterator[Edit]:
    """Every edit of every kind, with the odds that the kind itself gives it."""
    text = site.source.text
    for node, share in _editable(site):
        for kind in KINDS.values():
            if not isinstance(node, kind.nodes):
                continue
            for edit in kind.propose(node, site):
                if edit.odds > 0 and any(text[start:end] != new for start, end, new in edit.splices):
                    yield Edit(site, edit.splices, edit.odds * share, kind.name)


def _editable(site: Site) -> Iterator[tuple[ast.AST, float]]:
    """Each node with a factor on its odds. In a table, the entries that the issue shows come first."""
    nodes = [node for node in own_nodes(site.statement) if hasattr(node, "lineno")]
    share = min(1.0, _ORDINARY_SIZE / len(nodes))
    for position, node in enumerate(nodes):
        if position < _OUTERMOST or _is_shown(node, site.known.symptom):
            factor = 1.0
        elif position < _MOST_NODES:
            factor = share
        else:
            continue
        in_string = any(isinstance(above, ast.JoinedStr) for above in site.source.ancestors(node))
        if not in_string or (isinstance(node, ast.expr) and _is_placed(node, site)):
            yield node, factor


def _is_shown(node: ast.AST, symptom: Symptom) -> bool:
    """Whether it is a constant that the example holds or gives."""
    if not isinstance(node, ast.Constant) or len(text := str(node.value)) < 2:
        return False
    outputs = (given for given, _ in symptom.outputs)
    return any(text in shown for shown in (symptom.code, symptom.message, *outputs))


def _is_placed(node: ast.expr, site: Site) -> bool:
    """Before Python 3.12, positions inside an f-string can be wrong."""
    if isinstance(site.parent(node), ast.JoinedStr) or isinstance(node, ast.JoinedStr):
        return False
    code = site.source.code(node)
    found = parse(code)
    return bool(found and re.fullmatch(r"\S.*", code) and ast.unparse(found) == ast.unparse(node))
