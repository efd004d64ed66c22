"""The first message of an attempt: the task, the conventions, the likeliest code and the example."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.generators.model.tools import Tools, symbol_named
from fixer_bot.generators.prompt import briefing
from fixer_bot.issue.cleaning import visible
from fixer_bot.locate.ranking import Location, locate
from fixer_bot.models.listing import Listing
from fixer_bot.models.prompts import quoted, render
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce

_FILES_SHOWN = 5
_SHORT_FILE, _LONGEST_SYMBOL, _IMPORTS, _AROUND, _NEIGHBOURS = 300, 150, 30, 12, 80  # in lines
_CONVENTIONS = ("AGENTS.md", "CLAUDE.md")


@dataclass(frozen=True)
class Opening:
    text: str
    paths: list[str]
    code_tokens: int


def locations_for(context: Context) -> list[Location]:
    if context.issue is None:
        return []
    executed = reproduce(context.runner, context.issue).executed if context.runner else None
    found = locate(context.issue, context.base, context.workspace.cache("locate"), executed)
    return [location for location in found if location.score > 0 or paths.is_python(location.path)]


def opening(context: Context, tools: Tools, locations: Sequence[Location], room: int) -> Opening:
    """`room` is in tokens, for the code. The other parts are cut in proportion."""
    limit = max(1500, 2 * room)
    listing = _likeliest_code(context, tools.tree, locations, room)
    unseen = [path for path in dict.fromkeys(each.path for each in locations) if path not in listing.paths]
    code = str(listing) + (f"\n\nAlso likely: {', '.join(unseen)}" if unseen else "")
    parts = [
        briefing(context, limit).rstrip(),
        *([render("may-revert")] if context.best else []),
        *_conventions(context.base, listing.paths[:1], limit // 3),
        render("code", code=code.strip() or "None was found."),
    ]
    if tools.examples:
        sources = quoted("\n\n".join(example.source for example in tools.examples), limit // 4)
        parts.append(render("example-fails", example=sources, result=tools.example_result))
    elif tools.wants_example:
        parts.append(render("example-wanted"))
    return Opening("\n\n".join(parts), listing.paths, room - listing.room)


def _likeliest_code(context: Context, tree: Tree, locations: Sequence[Location], room: int) -> Listing:
    listing = Listing(tree, room)
    if best := context.best:
        listing.add_changes(best.change, _AROUND)
        for finding in best.review.blocking:
            if finding.path and finding.line:
                listing.add(finding.path, finding.line - _AROUND, finding.line + _AROUND)
    files = list(dict.fromkeys(location.path for location in locations))[:_FILES_SHOWN]
    for location in (each for each in locations if each.path in files):
        symbol = symbol_named(listing.lines(location.path), location.symbol or "")
        first, last = (symbol.start, symbol.end) if symbol else (location.line, location.line + 4 * _AROUND)
        listing.add(location.path, first, min(last, first + _LONGEST_SYMBOL))
    for path in files[:2]:
        length = len(listing.lines(path))
        listing.add(path, 1, length if length <= _SHORT_FILE else _IMPORTS)
    # The fix is often in a neighbour of the best guess.
    for location in locations[:2]:
        listing.add(location.path, location.line - _NEIGHBOURS, location.line + _NEIGHBOURS)
    return listing


def _conventions(base: Tree, likeliest: Sequence[str], limit: int) -> Iterator[str]:
    """From the base: the top folder's file, then those of the folders around the likeliest code."""
    nested = (folder for path in likeliest for folder in reversed(PurePosixPath(path).parents))
    for folder in dict.fromkeys([PurePosixPath(), *nested]):
        candidates = (str(folder / name) for name in _CONVENTIONS)
        if path := next((each for each in candidates if each in base and base[each].is_file), None):
            conventions = visible(text.decode_document(base.read(path)))
            yield render("conventions", path=path, conventions=quoted(conventions, limit))
