"""Credentials by file and line. Every one found is masked from then on."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from fixer_bot import text
from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish
from fixer_bot.repo.tree import Tree
from fixer_bot.secrets.detection import Credential, find_credentials, joined, readable
from fixer_bot.secrets.known import remember_found

SIZE_LIMIT = 20 * 2**20
_CONTEXT = 3  # a patch shows as many lines, and a split string seldom reaches further
_KEY_LINES = 120  # the longest private key
_BATCH = 5000


@dataclass(frozen=True)
class Found:
    path: str
    lines: range
    credential: Credential
    is_word: bool = False  # a value so plain that only an issue's saying so makes it a credential

    @property
    def line(self) -> int:
        return self.lines.start

    @property
    def mark(self) -> str:
        """What stays the same when the credential moves: a key's lines may be indented or quoted anew."""
        value = self.credential.value
        is_key = self.credential.rule == "secrets/private-key"
        return max(re.split(r"\\[nr]|[^\w+/=]", value)[::-1], key=len) if is_key else value

    def is_in(self, content: str) -> bool:
        if self.is_word:
            return re.search(rf"""["']{re.escape(self.mark)}["'](?!\s*[]:])""", content) is not None
        return self.mark in joined(content)


def in_files(tree: Tree, paths: Iterable[str], budget: Budget) -> Iterator[Found]:
    for path, data in tree.read_many(path for path in paths if path in tree and tree[path].is_file):
        yield from scan(path, readable(data), budget)


def scan(path: str, content: str, budget: Budget, near: Sequence[range] | None = None) -> list[Found]:
    """The credentials in `content`, or only those around the lines `near`."""
    if near is not None and not near:
        return []
    starts = [0, *accumulate(map(len, text.lines(content)))]
    reach = _KEY_LINES if "PRIVATE KEY" in content else _CONTEXT
    regions = _regions([range(1, len(starts))] if near is None else near, reach, len(starts) - 1)
    if sum(starts[last] - starts[first] for first, last in regions) > SIZE_LIMIT:
        raise CannotFinish(f"{path} has over 20 MB of text to scan for secrets; list it under `exclude`")
    found = {}
    for first, last in regions:
        for at in range(first, last, _BATCH):
            budget.timeout()
            offset = starts[at]
            for each in find_credentials(content[offset : starts[min(at + _BATCH + reach, last)]], path):
                placed = replace(each, start=each.start + offset, end=each.end + offset)
                remember_found(placed, content)
                lines = range(bisect_right(starts, placed.start), bisect_right(starts, placed.end - 1) + 1)
                found[placed.start] = Found(path, lines, placed)
    return list(found.values())


def _regions(near: Sequence[range], reach: int, total: int) -> list[tuple[int, int]]:
    """Slices of the lines, widened and merged."""
    regions: list[tuple[int, int]] = []
    for lines in near:
        first, last = max(0, lines.start - 1 - reach), min(total, lines.stop - 1 + reach)
        if regions and first <= regions[-1][1]:
            first = regions.pop()[0]
        regions.append((first, last))
    return regions
