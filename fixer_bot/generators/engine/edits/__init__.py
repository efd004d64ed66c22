"""The catalogue of small fixes, after the patterns of TBar, ManySStuBs4J and PySStuBs."""

import ast
import re
from collections.abc import Iterator

from fixer_bot.generators.engine.edits import (
    calls,
    conditions,
    constants,
    exceptions,
    guards,
    names,
    objects,
    operators,
    regexes,
    siblings,
    statements,
)
from fixer_bot.generators.engine.edits.kinds import KINDS
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.source import own_nodes
from fixer_bot.python.syntax import parse

# Importing a module registers its kinds.
MODULES = (
    calls,
    conditions,
    constants,
    exceptions,
    guards,
    names,
    objects,
    operators,
    regexes,
    siblings,
    statements,
)
_ORDINARY_SIZE = 25  # nodes in a statement


def edits_at(site: Site, least: float = 0) -> list[Edit]:
    """One statement's distinct edits with odds above `least`. Not all of them need compile."""
    best: dict[object, Edit] = {}
    text = site.source.text
    for node, share in _editable(site):
        for kind in KINDS.values():
            for edit in kind.propose(node, site) if isinstance(node, kind.nodes) else ():
                changes = any(text[start:end] != new for start, end, new in edit.splices)
                if changes and edit.odds * share > getattr(best.get(edit.splices), "odds", least):
                    best[edit.splices] = Edit(site, edit.splices, edit.odds * share, kind.name)
    return list(best.values())


def _editable(site: Site) -> Iterator[tuple[ast.AST, float]]:
    """Each node with a factor on its odds. In a table, the entries that the issue shows come first."""
    nodes = [node for node in own_nodes(site.statement) if hasattr(node, "lineno")]
    share = min(1.0, _ORDINARY_SIZE / len(nodes))
    symptom = site.known.symptom
    shown = " ".join([symptom.code, symptom.message, *(given for given, _ in symptom.outputs)])
    for at, node in enumerate(nodes):
        is_shown = isinstance(node, ast.Constant) and len(text := str(node.value)) > 1 and text in shown
        in_string = any(isinstance(each, ast.JoinedStr) for each in site.source.ancestors(node))
        is_placed = not in_string or (isinstance(node, ast.expr) and _is_placed(node, site))
        if is_placed and (is_shown or at < 5 * _ORDINARY_SIZE):
            yield node, 1.0 if is_shown or at < 4 else share


def _is_placed(node: ast.expr, site: Site) -> bool:
    """Before Python 3.12, positions inside an f-string can be wrong."""
    if isinstance(site.parent(node), ast.JoinedStr) or isinstance(node, ast.JoinedStr):
        return False
    code = site.source.code(node)
    found = parse(code)
    return bool(found and re.fullmatch(r"\S.*", code) and ast.unparse(found) == ast.unparse(node))
