"""What is new since the base: only that counts against a change."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TypeVar

T = TypeVar("T")


def new_since(old: Iterable[Hashable], new: Iterable[tuple[Hashable, T]]) -> list[T]:
    """The items left once each old key has excused one item with that key, the earliest first.

    So code that only moves is not new, and a second copy of an old fault is.
    """
    excuses = Counter(old)
    found = []
    for key, item in new:
        if excuses[key]:
            excuses[key] -= 1
        else:
            found.append(item)
    return found
