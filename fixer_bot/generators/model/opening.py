"""The parts of a conversation's first message: the conventions, the likeliest code, and how tests run."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.errors import CannotRun
from fixer_bot.generators.model.tools.desk import Desk
from fixer_bot.generators.model.tools.looking import outline_of, symbol_named
from fixer_bot.issue.cleaning import visible
from fixer_bot.locate.ranking import Location, locate
from fixer_bot.models.listing import Listing
from fixer_bot.models.prompts import quoted, render
from fixer_bot.python.roles import is_python
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.running.testing.outcomes import file_of
from fixer_bot.running.testing.ranking import clues_of_files, nearest_first
from fixer_bot.running.testing.suite import Suite, is_all_skipped, suite_of

_FILES_SHOWN, _FILES_OUTLINED, _TESTS_NAMED = 5, 2, 5
_SYMBOLS_AS_CLUES, _WEIGHT_OF_A_SYMBOL = 3, 3.0  # as much as a changed function weighs in the ranking
_SHORT_FILE, _LONGEST_SYMBOL, _HEAD, _IMPORTS, _AROUND = 200, 100, 25, 30, 12  # in lines
_CONVENTIONS = ("AGENTS.md", "CLAUDE.md")


def locations_for(context: Context) -> list[Location]:
    if context.issue is None:
        return []
    executed = reproduce(context.runner, context.issue).executed if context.runner else None
    found = locate(context.issue, context.base, context.workspace.cache("locate"), executed)
    return [location for location in found if location.score > 0 or is_python(location.path)]


def part_limit(room: int) -> int:
    """The characters that a part besides the code may take, where the code has `room` tokens."""
    return max(1500, 2 * room)


def surroundings(desk: Desk, locations: Sequence[Location], room: int) -> list[str]:
    """What any model is shown of the project. `room` is in tokens, for the code."""
    context = desk.context
    files = list(dict.fromkeys(location.path for location in locations))
    listing = _likeliest_code(desk, locations, files[:_FILES_SHOWN], room)
    desk.in_view += listing.paths
    code = [str(listing)]
    for path in files[:_FILES_OUTLINED]:
        if not listing.shows_whole(path):
            code.append(outline_of(path, listing.lines(path), room // 4))
    if unseen := [path for path in files if path not in listing.paths]:
        code.append(f"Also likely: {', '.join(unseen)}")
    return [
        *_conventions(context.base, listing.paths[:1], part_limit(room) // 3),
        render("code", code="\n\n".join(filter(None, code)) or "None was found."),
        *_testing(context, locations),
    ]


def _likeliest_code(desk: Desk, locations: Sequence[Location], files: Sequence[str], room: int) -> Listing:
    listing = Listing(desk.tree, room)
    if best := desk.context.best:
        listing.add_changes(best.change, _AROUND)
        for finding in best.review.blocking:
            if finding.path and finding.line:
                listing.add(finding.path, finding.line - _AROUND, finding.line + _AROUND)
    for location in locations:
        if location.path in files:
            listing.add(location.path, *_span(listing.lines(location.path), location))
    for path in files[:_FILES_OUTLINED]:
        length = len(listing.lines(path))
        listing.add(path, 1, length if length <= _SHORT_FILE else _IMPORTS)
    return listing


def _span(lines: Sequence[str], location: Location) -> tuple[int, int]:
    """A definition's first and last line. Of a long one only the head: the outline has the rest."""
    symbol = symbol_named(lines, location.symbol or "")
    if symbol is None:
        return location.line, location.line + _HEAD
    if symbol.end - symbol.start <= _LONGEST_SYMBOL:
        return symbol.start, symbol.end
    return symbol.start, symbol.start + (_HEAD if symbol.kind == "class" else _LONGEST_SYMBOL)


def _testing(context: Context, locations: Sequence[Location]) -> Iterator[str]:
    """The nearest tests, and a command that was seen to run one. The trial also settles the runner."""
    if context.runner is None or not locations:
        return
    suite = suite_of(context.runner)
    nearest = _nearest_tests(suite, context.base, locations)
    if not nearest:
        return
    package = suite.package_of(nearest[0])
    tried = tuple(suite.by_package(nearest)[package])
    try:
        run = context.runner.once((_testing, tried), lambda: suite.try_runners(package, tried))
    except CannotRun as error:
        yield render("tests-do-not-run", why=quoted(str(error)))
        return
    passing = set(map(file_of, run.having("passed")))
    if not passing and not is_all_skipped(run):
        yield render("tests-do-not-run", why=quoted(f"{suite.command(tried)}\n{run.last_words}"))
        return
    working = next((file for file in tried if file in passing), tried[0])
    yield render("tests", tests=", ".join(nearest), command=quoted(suite.command([working])))


def _nearest_tests(suite: Suite, base: Tree, locations: Sequence[Location]) -> list[str]:
    clues = clues_of_files(base, [locations[0].path])
    for location in locations[:_SYMBOLS_AS_CLUES]:
        clues.add((location.symbol or "").split("."), _WEIGHT_OF_A_SYMBOL)
    ranked = nearest_first(base, suite.files(base), clues, suite.history)
    return [file.path for file in ranked[:_TESTS_NAMED]]


def _conventions(base: Tree, likeliest: Sequence[str], limit: int) -> Iterator[str]:
    """From the base: the top folder's file, then those of the folders around the likeliest code."""
    nested = (folder for path in likeliest for folder in reversed(PurePosixPath(path).parents))
    for folder in dict.fromkeys([PurePosixPath(), *nested]):
        candidates = (str(folder / name) for name in _CONVENTIONS)
        if path := next((path for path in candidates if path in base and base[path].is_file), None):
            conventions = visible(text.decode_document(base.read(path)))
            yield render("conventions", path=path, conventions=quoted(conventions, limit))
