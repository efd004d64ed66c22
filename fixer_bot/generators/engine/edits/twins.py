"""The same edit at the other places that hold the same mistake.

    if not width:               ◄── a twin: the whole statement is the same, but for one name
        width = 1
    if not height:              ◄── edited to `if height is None:`
        height = 1

The further a place is from the edit, the less is taken on trust:

| Where | What must be the same |
|---|---|
| The same function | The expression that is edited; or the whole statement, with one name or text changed |
| A sibling that the issue names | The expression, with any names changed |
| Any other function of the file | The expression, and most of the names in the two statements and functions |
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fixer_bot.generators.engine.edits.siblings import overlap
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.generators.engine.edits.tokens import Token, is_name, is_text, tokens_in
from fixer_bot.generators.engine.suspects.named import NamedSibling, named_siblings
from fixer_bot.python.source import Splice, names_in, opens, own_nodes, parameters, spliced
from fixer_bot.python.syntax import Function

Piece = ast.expr | ast.stmt

# Set by judgement on `benchmarks/cases`. The shares are of names and constants that two pieces both have.
_MOST_TWINS = 6  # code that stands more often is an idiom
_ALIKE_STATEMENTS = 0.4
_ALIKE_NAMESAKES = 0.5  # one method, in two classes
_ALIKE_FUNCTIONS = 0.65
_TELLING_EXPRESSION = 4  # tokens: `not x` and `x + 1` recur by chance
_TELLING_STATEMENT = 6
# These mend a line that was copied and not adjusted, so the line that it was copied from is right.
_ADJUSTMENTS = ("variable", "attribute", "constant-for-variable", "number", "string", "flag")


@dataclass(frozen=True)
class _Copy:
    """A piece of code that is another token for token, once `renamed` is applied to that one."""

    site: Site
    tokens: list[Token]
    renamed: dict[str, str]


def twins_of(edit: Edit) -> list[Edit]:
    site = edit.site
    own = [splice for splice in edit.splices if not splice.text.startswith("import ")]
    piece = _piece_around(site, own)
    if piece is None or site.function is None:
        return []
    twins = [*_of_same_code(edit, own, piece), *_of_renamed_statement(edit, own)]
    if len(twins) > _MOST_TWINS:
        twins = []
    for sibling in named_siblings(site):
        twins += _in_sibling(edit, own, piece, sibling)
    return list({(twin.site.source.path, twin.splices): twin for twin in twins}.values())


def _piece_around(site: Site, splices: list[Splice]) -> Piece | None:
    """The smallest piece of code around an edit that means something on its own."""
    if not splices:
        return None
    source = site.source
    low = min(splice.start for splice in splices)
    high = max(splice.end for splice in splices)
    for node in reversed(list(own_nodes(site.statement))):
        if isinstance(node, ast.expr) and not isinstance(node, ast.Name | ast.Attribute):
            is_around = source.start(node) <= low and high <= source.end(node)
            if is_around and names_in(ast.walk(node)):
                return node
    start, end = source.rows(site.statement)
    return site.statement if start <= low and high <= end else None


def _of_same_code(edit: Edit, own: list[Splice], piece: Piece) -> Iterator[Edit]:
    site, source = edit.site, edit.site.source
    code = source.code(piece)
    if source.text.count(code) == 1:
        return
    for statement in source.statements:
        if code not in source.code(statement):
            continue
        for copy in _copies(piece, site, Site(source, statement, site.known, site.suspicion)):
            if not copy.renamed and _does_the_same_job(edit, copy):
                yield _moved(edit, own, piece, copy)


def _does_the_same_job(edit: Edit, copy: _Copy) -> bool:
    ours, theirs = edit.site, copy.site
    if ours.function is None or theirs.function is None:
        return False
    statements_alike = overlap(ours.statement, theirs.statement)
    if edit.kind in _ADJUSTMENTS and statements_alike < 1:
        return False
    if theirs.function is ours.function:
        return len(copy.tokens) >= _TELLING_EXPRESSION or statements_alike >= _ALIKE_STATEMENTS
    needed = _ALIKE_NAMESAKES if theirs.function.name == ours.function.name else _ALIKE_FUNCTIONS
    return statements_alike >= _ALIKE_STATEMENTS and overlap(ours.function, theirs.function) >= needed


def _of_renamed_statement(edit: Edit, own: list[Splice]) -> Iterator[Edit]:
    site = edit.site
    if edit.kind in _ADJUSTMENTS:
        return
    for neighbour in site.source.block(site.statement):
        other = Site(site.source, neighbour, site.known, site.suspicion)
        for copy in _copies(site.statement, site, other):
            changed_names = {old.strip("'\"_") for old in copy.renamed}
            if len(changed_names) == 1 and len(copy.tokens) >= _TELLING_STATEMENT and _only_data(copy):
                yield _moved(edit, own, site.statement, copy)


def _only_data(copy: _Copy) -> bool:
    """Where what differs is the function that is called, the two statements do different jobs."""
    return not any(name in copy.site.source.calls for name in copy.renamed.values())


def _in_sibling(edit: Edit, own: list[Splice], piece: Piece, sibling: NamedSibling) -> list[Edit]:
    """At each exact copy, else at the likeliest renamed one, else a guard at the top of both."""
    site = edit.site
    if sibling.source is not site.source and len(own) < len(edit.splices):
        return []  # its import would be missing there
    inside = [node for node in ast.walk(sibling.function) if isinstance(node, ast.stmt)]
    sites = [Site(sibling.source, node, site.known, site.suspicion) for node in inside[1:]]
    copies = [copy for other in sites for copy in _copies(piece, site, other)]
    chosen = [copy for copy in copies if not copy.renamed]
    if copies and not chosen:
        chosen = [max(copies, key=lambda copy: overlap(copy.site.statement, site.statement))]
    if chosen:
        return [_moved(edit, own, piece, copy) for copy in chosen]
    openings = (other for other in sites if opens(sibling.function, other.statement))
    return [guard for other in openings for guard in _same_guard(edit, own, sibling.function, other)]


def _same_guard(edit: Edit, own: list[Splice], function: Function, opening: Site) -> Iterator[Edit]:
    site = edit.site
    start = site.source.rows(site.statement)[0]
    inserts_before = [(splice.start, splice.end) for splice in own] == [(start, start)]
    needed = {token.text for token in tokens_in(edit.new_text)}.intersection(site.variables)
    is_aligned = opening.statement.col_offset == site.statement.col_offset
    if inserts_before and is_aligned and needed <= set(parameters(function)):
        at = opening.source.rows(opening.statement)[0]
        yield replace(edit, site=opening, splices=(Splice(at, at, own[0].text),))


def _tokens_of(piece: Piece, site: Site) -> list[Token]:
    return tokens_in(site.source.text, site.source.start(piece), site.source.end(piece))


def _copies(piece: Piece, site: Site, other: Site) -> Iterator[_Copy]:
    for node in own_nodes(other.statement):
        if not isinstance(node, Piece) or type(node) is not type(piece) or node is piece:
            continue
        # An edit of a whole statement carries its indentation with it.
        if isinstance(node, ast.expr) or node.col_offset == piece.col_offset:
            tokens = _tokens_of(node, other)
            renamed = _renaming(_tokens_of(piece, site), tokens)
            if renamed is not None:
                yield _Copy(other, tokens, renamed)


def _renaming(ours: list[Token], theirs: list[Token]) -> dict[str, str] | None:
    """The names and texts to change, one for one, that turn ours into theirs."""
    if len(ours) != len(theirs):
        return None
    pairs = {(old.text, new.text) for old, new in zip(ours, theirs, strict=True)}
    is_one_for_one = len(pairs) == len(dict(pairs)) == len({new for _, new in pairs})
    renamed = {old: new for old, new in pairs if old != new}
    for old, new in renamed.items():
        if not (is_name(old) and is_name(new)) and not (is_text(old) and is_text(new)):
            return None
    return renamed if is_one_for_one else None


def _moved(edit: Edit, own: list[Splice], piece: Piece, copy: _Copy) -> Edit:
    tokens = _tokens_of(piece, edit.site)
    edges: dict[int, int] = {}
    if isinstance(piece, ast.stmt):
        edges.update(
            zip(edit.site.source.rows(piece), copy.site.source.rows(copy.site.statement), strict=True)
        )
    for ours, theirs in zip(tokens, copy.tokens, strict=True):
        edges |= {ours.start: theirs.start, ours.end: theirs.end}

    def there(offset: int) -> int:
        nearest = max(edge for edge in edges if edge <= offset)
        return edges[nearest] + offset - nearest

    splices = tuple(Splice(there(start), there(end), _renamed(text, copy)) for start, end, text in own)
    return replace(edit, site=copy.site, splices=splices)


def _renamed(code: str, copy: _Copy) -> str:
    changed = [token for token in tokens_in(code) if token.text in copy.renamed]
    return spliced(code, [Splice(token.start, token.end, copy.renamed[token.text]) for token in changed])
