"""Where in a file the `@@` lines of the `apply_patch` format put a hunk.

    @@ class Cart:
    @@     def total(self):
    -        return 0

means the `return 0` inside the `total` of `Cart`, however many others the file has.
"""

import re
from collections.abc import Sequence

_DEFINITION = re.compile(r"\s*(async def|def|class) ")


def regions(lines: Sequence[str], anchors: Sequence[str]) -> list[range]:
    """The stretches that the anchors lead to, each from its anchor. One that is nowhere says nothing."""
    found = [range(len(lines))]
    for anchor in anchors:
        narrowed = [_from(lines, start) for region in found for start in _lines_like(anchor, lines, region)]
        found = narrowed or found
    return found


def _lines_like(anchor: str, lines: Sequence[str], region: range) -> list[int]:
    """Models often give only the start of the line, as in `def total`."""
    whole = [number for number in region if lines[number].strip() == anchor]
    start = re.compile(rf"\s*(async )?{re.escape(anchor.rstrip(':'))}(?!\w)")
    return whole or [number for number in region if start.match(lines[number])]


def _from(lines: Sequence[str], start: int) -> range:
    """A definition's own lines; after any other line, the rest of the file."""
    if not _DEFINITION.match(lines[start]):
        return range(start, len(lines))
    depth = _depth(lines[start])
    for number in range(start + 1, len(lines)):
        code = lines[number].strip()
        if code and _depth(lines[number]) <= depth and not code.startswith((")", "#")):
            return range(start, number)
    return range(start, len(lines))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
