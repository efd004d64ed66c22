"""Whether code that a candidate removes had a job.

    def short(number):
        return f"{number:.3g}".replace("-0", "-")       # `short(-0.25)` gives '-.25'

Dropping the `replace` mends the example: a digit comes back between `-` and `.`. On `short(-0.5)` it does
the same, which is the issue's bug again. But `short(0.00001)` turns from '1e-5' to '1e-05': a number is
rewritten between `-` and the end. That is another sort of change than the issue asks for, so the code was
there for it.
"""

import re
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher

from fixer_bot.generators.engine.weighing.conduct import Contrast, Probe, Seen

Sort = tuple[str, ...]

_PIECE = re.compile(r"\d+|[^\W\d]+|\s+|.", re.DOTALL)


def unasked(contrast: Contrast) -> list[Probe]:
    """The inputs that change in another way than the example does."""
    asked = sorts_in((contrast.before[probe], contrast.after[probe]) for probe in contrast.mended)
    if contrast.ends_a_refusal:
        asked = set()  # the check is gone, and not just narrowed
    varied = (probe for probe in contrast.changed if probe.variation not in contrast.examples)
    return [
        probe for probe in varied if is_another_sort(contrast.before[probe], contrast.after[probe], asked)
    ]


def is_another_sort(before: Seen, after: Seen, asked: Collection[Sort]) -> bool:
    """What only crashed was doing no job."""
    return not before.crashes and not all(sort in asked for sort in _sorts(before, after))


def sorts_in(changes: Iterable[tuple[Seen, Seen]]) -> set[Sort]:
    return {sort for before, after in changes for sort in _sorts(before, after)}


def _sorts(before: Seen, after: Seen) -> list[Sort]:
    if before.error or after.error:
        return [("raises", before.failure, after.failure)]
    if before.type != after.type:
        return [("becomes", before.type, after.type)]
    old, new = (["", *_PIECE.findall(shown.text), ""] for shown in (before, after))
    sorts: list[Sort] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            parts = (old[:start][-1:], old[start:end], new[new_start:new_end], old[end:][:1])
            sorts.append(tuple(map(_outline, parts)))
    return sorts


def _outline(pieces: list[str]) -> str:
    """With each number as 9, each word as a, and each space as one."""
    text = re.sub(r"[^\W\d]+", "a", "".join(pieces))
    return re.sub(r"\s+", " ", re.sub(r"\d+", "9", text))
