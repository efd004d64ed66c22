"""One edit, whichever format it came in."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class EditFailed(Exception):
    """Why a reply's edits can't be applied, in words for the model that wrote them."""


class Swap(NamedTuple):
    """Lines to find and lines to put there, with no line endings."""

    old: tuple[str, ...]
    new: tuple[str, ...]


@dataclass(frozen=True)
class Edit:
    """`readings` has several swaps where the text can be read in several ways, the likeliest first."""

    path: str  # as written; empty if the reply gave none
    readings: tuple[Swap, ...] = ()
    action: Literal["swap", "delete", "rename"] = "swap"
    line: int | None = None  # from a hunk's header, if its counts show that it was made with care
    new_path: str = ""
    anchors: tuple[str, ...] = ()  # lines that lead to the place, outermost first
    at_end: bool = False  # its lines are the file's last
    in_order: bool = False  # of `apply_patch`, whose hunks each come after the one before

    @property
    def only_adds(self) -> bool:
        """Whether it names no line of the file."""
        return not any(line.strip() for swap in self.readings for line in swap.old)
