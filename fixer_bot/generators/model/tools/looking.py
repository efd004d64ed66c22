"""Searching and reading. Whatever is left out of a result is said."""

import re
from collections.abc import Sequence

from fixer_bot.generators.model.edits.applying import paths_meant
from fixer_bot.generators.model.tools.desk import Desk, Misuse
from fixer_bot.models.listing import Listing
from fixer_bot.models.prompts import quoted
from fixer_bot.python.outline import Symbol, bare_code, outline
from fixer_bot.python.roles import is_python, roles_of
from fixer_bot.repo.git import GitFailed
from fixer_bot.text import plural

_PLACE = re.compile(r"(.*?)(?::+ ?(?:(\d{1,9})(?:-(\d{1,9}))?|([\w.:]+)))?", re.DOTALL)
_FILES_SEARCHED, _HITS_SHOWN, _LEAST_HITS_A_FILE, _NAMES_LISTED = 20, 100, 5, 100
_LONGEST_PATTERN, _LONGEST_HIT = 500, 200
_BEFORE_A_LINE, _AFTER_A_LINE = 20, 40


def symbols_in(lines: Sequence[str]) -> list[Symbol]:
    return outline(bare_code("\n".join(lines)))[1:]


def symbol_named(lines: Sequence[str], name: str) -> Symbol | None:
    symbols = symbols_in(lines) if name else []
    return min(
        (symbol for symbol in symbols if f".{symbol.name}".endswith(f".{name}")),
        key=lambda symbol: len(symbol.name),
        default=None,
    )


def outline_of(path: str, lines: Sequence[str], limit: int) -> str:
    """A Python file's classes and functions, each with its lines, in at most `limit` characters."""
    symbols = [symbol for symbol in symbols_in(lines) if symbol.kind != "variable"]
    if not symbols or not is_python(path):
        return ""
    if len(whole := _rows(symbols)) <= limit:
        return f"Outline of {path}:\n{quoted(whole)}"
    outermost = [symbol for symbol in symbols if "." not in symbol.name]
    return f"Outline of {path}, without its methods:\n{quoted(_rows(outermost), limit)}"


def _rows(symbols: Sequence[Symbol]) -> str:
    return "\n".join("    " * it.name.count(".") + f"{it.short_name} {it.start}-{it.end}" for it in symbols)


def search(desk: Desk, pattern: str, path: str = "") -> str:
    """Lines that match a regular expression; failing that, lines that hold it as it is written."""
    if not pattern.strip() or len(pattern) > _LONGEST_PATTERN:
        raise Misuse(f"A pattern has from 1 to {_LONGEST_PATTERN} characters.")
    within = path.strip().removeprefix("./")
    syntax = "-P" if "(?" in pattern else "-E"  # only Perl's has flags and look-arounds, and git may lack it
    hits = _hits(desk, syntax, pattern.replace(r"\d", "[0-9]"), within) or _hits(desk, "-F", pattern, within)
    roles = roles_of(desk.context.base)
    found = sorted(hits, key=lambda file: (not is_python(file), roles.is_test(file)))
    a_file = max(_LEAST_HITS_A_FILE, _HITS_SHOWN // max(1, len(found)))
    listing, rows = Listing(desk.tree, 0), []
    for file in found[:_FILES_SEARCHED]:
        masked = listing.lines(file)
        # A line with a secret is never a hit, so that no guess at the secret is confirmed.
        plain = [(number, line) for number, line in hits[file] if masked[number - 1 : number] == [line]]
        plain.sort(key=lambda hit: not hit[1].lstrip().startswith(("def ", "class ")))
        rows += [f"{file}:{number}: {_start_of(line.strip())}" for number, line in plain[:a_file]]
        if len(plain) > a_file:
            rows.append(f"{file}: and {len(plain) - a_file} more")
    if not rows:
        return f"Nothing matches {pattern}" + (f" in {path}." if path else ".")
    if others := found[_FILES_SEARCHED:]:
        rows.append(f"and in {plural(len(others), 'more file')}: {_names(others)}")
    return quoted("\n".join(rows), desk.characters)


def _start_of(line: str) -> str:
    return line if len(line) <= _LONGEST_HIT else f"{line[:_LONGEST_HIT]} [cut]"


def _hits(desk: Desk, syntax: str, pattern: str, within: str) -> dict[str, list[tuple[int, str]]]:
    tree, places = desk.tree, [within] if within else []
    options = ("--no-color", "--no-column", "-Inz", syntax, "-e", pattern)
    try:
        printed = tree.objects.git("grep", *options, tree.id, "--", *places, ok=(0, 1))
    except GitFailed:  # no valid pattern, or a path outside the project
        return {}
    hits: dict[str, list[tuple[int, str]]] = {}
    for file, number, line in re.findall(r":([^\0]*)\0(\d+)\0(.*)\n", printed.decode("utf-8", "replace")):
        hits.setdefault(file, []).append((int(number), line.removesuffix("\r").removeprefix("\ufeff")))
    return hits


def read(desk: Desk, path: str) -> str:
    """`path` may end in `:40-90`, `:40` or `:Class.method`."""
    parsed = _PLACE.fullmatch(path.strip("`\"' ")[:500])
    assert parsed
    written, first, last, name = parsed.groups()
    meant = paths_meant(written, desk.tree)
    if len(meant) != 1:
        return _folder(desk, written, meant)
    file, listing = meant[0], Listing(desk.tree, desk.room)
    lines = listing.lines(file)
    start, end = int(first or 1), int(last or len(lines))
    if name:
        symbol = symbol_named(lines, name.replace("::", "."))
        if symbol is None:
            raise Misuse(f"{file} defines no {name}. {outline_of(file, lines, desk.characters // 2)}")
        start, end = symbol.start, symbol.end
    elif first and not last:
        start, end = start - _BEFORE_A_LINE, start + _AFTER_A_LINE
    left_out = listing.add(file, start, end)
    desk.in_view += listing.paths
    if not listing.paths:
        return f"{file} has no text there to show; it has {plural(len(lines), 'line')}."
    if not left_out:
        return str(listing)
    rest = f"That is all that fits. The rest is {file}:{left_out.start}-{left_out[-1]}."
    overview = "" if first else outline_of(file, lines, desk.characters // 3)
    return f"{listing}\n{rest}\n{overview}".rstrip()


def _folder(desk: Desk, written: str, meant: Sequence[str]) -> str:
    prefix = f"{written.strip('./')}/".lstrip("/")
    inside = (path.removeprefix(prefix) for path in desk.tree if path.startswith(prefix))
    names = meant or list(dict.fromkeys(prefix + "".join(path.partition("/")[:2]) for path in inside))
    if not names:
        raise Misuse(f"There is no file or folder {written}.")
    return f"{written} is not one file. There are: {_names(names)}"


def _names(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")
