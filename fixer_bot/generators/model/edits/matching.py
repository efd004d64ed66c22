"""Finding the one place in a file that an edit means."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property

from fixer_bot.generators.model.edits.anchors import regions
from fixer_bot.generators.model.edits.edit import Edit, EditFailed, Swap
from fixer_bot.generators.model.edits.indentation import reindented
from fixer_bot.models.prompts import quoted, sendable
from fixer_bot.secrets.masking import MASK

_HIDDEN = (MASK, "\ufffd")  # what `sendable` puts in place of text that a model may not or can't be shown
_ELISION = re.compile(r"\s*(#|//)\s*[(\[]?(\.\.\.|…|(the )?rest of (the )?(code|file|function|method|class))")
_MOST_PLACES = 3


class NoMatch(EditFailed):
    """The lines to find are nowhere in the file."""


class File:
    """A file's lines as they are, and as a model was shown them."""

    def __init__(self, path: str, lines: Sequence[str], last_edited: int = 0) -> None:
        self.path, self.lines, self.last_edited = path, lines, last_edited

    @cached_property
    def shown(self) -> list[str]:
        return sendable("\n".join(self.lines)).split("\n")

    def excerpt(self, place: range) -> str:
        start, stop = max(0, place.start - 3), min(len(self.lines), place.stop + 3, place.start + 60)
        return f"{self.path}, lines {start + 1}-{stop}:\n" + quoted("\n".join(self.shown[start:stop]), 4000)


def edited(file: File, edit: Edit) -> list[str]:
    """The file's lines after an edit. A looser way to match is tried only if the stricter find nothing."""
    if edit.only_adds:
        return _inserted(file, edit)
    for key in (str, str.rstrip, str.strip):
        for swap in edit.readings:
            if places := _meant(file, edit, _places(file, swap.old, key)):
                return _swapped(file, _the_one(file, places, edit.line), swap)
    for swap in edit.readings:
        if places := _meant(file, edit, _places(file, swap.old, str.strip, skip_blank=True)):
            return _swapped(file, _the_one(file, places, None), _trimmed(swap))
    if not edit.anchors and (lines := _within_a_line(file, edit.readings[0])) is not None:
        return lines
    nearest = file.excerpt(_nearest(file, edit.readings[0].old))
    where = f"{file.path} under `{edit.anchors[-1]}`" if edit.anchors else file.path
    raise NoMatch(f"The lines to replace are not in {where}. The nearest are in {nearest}")


def _meant(file: File, edit: Edit, places: list[range]) -> list[range]:
    """The places that fit what the edit says of its surroundings."""
    if edit.anchors:
        allowed = regions(file.lines, edit.anchors)
        places = [
            place
            for place in places
            if any(place.stop > region.start and place.start < region.stop for region in allowed)
        ]
    if edit.at_end:
        places = [place for place in places if not "".join(file.lines[place.stop :]).strip()] or places
    if edit.in_order:
        places = [place for place in places if place.start >= file.last_edited] or places
    return places


def _inserted(file: File, edit: Edit) -> list[str]:
    """A hunk of `apply_patch` with no old lines goes after its anchor, and with none at the file's end."""
    written = edit.readings[0].new
    check_written(file.path, written, file.lines)
    if edit.at_end or not edit.anchors:
        return [*file.lines, *written]
    anchored = [range(region.start, region.start + 1) for region in regions(file.lines, edit.anchors)]
    at = _the_one(file, anchored, None).stop
    if edit.anchors[-1] != file.lines[at - 1].strip():
        raise NoMatch(f"No line of {file.path} is `{edit.anchors[-1]}`. Give the lines around the new ones.")
    return [*file.lines[:at], *written, *file.lines[at:]]


def _places(
    file: File, old: Sequence[str], key: Callable[[str], str], *, skip_blank: bool = False
) -> list[range]:
    """Where the lines stand, found in joined text so that a file of like lines takes linear time."""
    lines = file.shown if any(hidden in line for line in old for hidden in _HIDDEN) else file.lines
    numbers = [number for number, line in enumerate(lines) if not skip_blank or line.strip()]
    wanted = [key(line) for line in old if not skip_blank or line.strip()]
    if not any(line.strip() for line in wanted):
        return []
    haystack, needle = "\n".join(["", *(key(lines[n]) for n in numbers), ""]), "\n".join(["", *wanted, ""])
    places: list[range] = []
    at, counted, first = haystack.find(needle), 0, 0
    while at >= 0 and len(places) < 50:
        first, counted = first + haystack.count("\n", counted, at), at
        places.append(range(numbers[first], numbers[first + len(wanted) - 1] + 1))
        at = haystack.find(needle, at + 1)
    return places


def _the_one(file: File, places: list[range], line: int | None) -> range:
    """Of several places, only one that a sound hunk header names to the line is taken."""
    places = [place for place in places if place.start + 1 == line] or places
    if len(places) > 1:
        shown = "\n\n".join(file.excerpt(place) for place in places[:_MOST_PLACES])
        raise EditFailed(
            f"The lines to replace are in {file.path} more than once. "
            f"Include enough of the lines around them to single one place out.\n\n{shown}"
        )
    return places[0]


def _trimmed(swap: Swap) -> Swap:
    """Without the blank lines that both halves start or end with."""
    start, stop, shortest = 0, 0, min(len(swap.old), len(swap.new))
    while start < shortest and not (swap.old[start].strip() or swap.new[start].strip()):
        start += 1
    while start + stop < shortest and not (swap.old[~stop].strip() or swap.new[~stop].strip()):
        stop += 1
    return Swap(swap.old[start : len(swap.old) - stop], swap.new[start : len(swap.new) - stop])


def _swapped(file: File, place: range, swap: Swap) -> list[str]:
    """Lines that the edit keeps come from the file, so that their whitespace and secrets stay as they are."""
    found = file.lines[place.start : place.stop]
    spans = _counterparts(swap.old, found)
    blocks = SequenceMatcher(None, swap.old, swap.new).get_opcodes()
    changed = [n for kind, start, stop, _, _ in blocks if kind != "equal" for n in range(start, stop)]
    indent = reindented(swap, [span[-1] if span else "" for span in spans], changed)
    result: list[str] = []
    for kind, start, stop, new_start, new_stop in blocks:
        if kind == "equal":
            result += [line for span in spans[start:stop] for line in span]
        else:
            written = swap.new[new_start:new_stop]
            check_written(file.path, written, file.lines)
            if stop - start > len(written) and any(_ELISION.match(line) for line in written):
                raise EditFailed(f"An edit of {file.path} puts a comment in place of code. Write it out.")
            result += [line for span in spans[start : min(stop, start + 1)] for line in span[:-1]]
            result += [indent(line) for line in written]
    return [*file.lines[: place.start], *result, *file.lines[place.stop :]]


def _counterparts(old: Sequence[str], found: Sequence[str]) -> list[list[str]]:
    """The file's lines that each searched line stands for: its own, after any blank ones left out."""
    spans, at = [], 0
    for line in old:
        start = at
        while line.strip() and not found[at].strip():
            at += 1
        at += at < len(found) and bool(line.strip()) == bool(found[at].strip())
        spans.append(list(found[start:at]))
    return spans


def check_written(path: str, written: Sequence[str], present: Sequence[str]) -> None:
    """Refuse new lines that hold a mask, unless the file itself has such text."""
    for hidden in _HIDDEN:
        if any(hidden in line for line in written) and not any(hidden in line for line in present):
            raise EditFailed(
                f"An edit would write {hidden} to {path}. That stands for text hidden from you: "
                "leave such a line as it is, or remove the hidden part."
            )


def _within_a_line(file: File, swap: Swap) -> list[str] | None:
    """Whole words inside one line, where each half is a single line."""
    if len(swap.old) != 1 or len(swap.new) != 1 or not swap.old[0][:1].strip():
        return None
    old = swap.old[0].rstrip()
    pattern = re.compile(
        r"(?<![\w.])" * old[0].isidentifier() + re.escape(old) + r"(?!\w)" * old[-1].isalnum()
    )
    places = [
        range(n, n + 1) for n, line in enumerate(file.lines) if old in line for _ in pattern.findall(line)
    ]
    if not places:
        return None
    number = _the_one(file, places, None).start
    check_written(file.path, swap.new, file.lines)
    line = pattern.sub(lambda _: swap.new[0].rstrip(), file.lines[number])
    return [*file.lines[:number], line, *file.lines[number + 1 :]]


def _nearest(file: File, old: Sequence[str]) -> range:
    """Each searched line votes for where the edit starts, a rare line with more weight."""
    numbers: dict[str, list[int]] = {}
    for number, line in enumerate(file.lines):
        numbers.setdefault(line.strip()[:200], []).append(number)
    votes: Counter[int] = Counter()
    for offset, line in enumerate(each.strip()[:200] for each in old[:60]):
        like = [line] if line in numbers or offset > 4 else get_close_matches(line, numbers, 1, 0.5)
        found = numbers.get(like[0], []) if line and like else []
        for number in found[:50]:
            votes[max(0, number - offset)] += 100 * len(line) // len(found)
    start = votes.most_common(1)[0][0] if votes else 0
    return range(start, start + len(old))
