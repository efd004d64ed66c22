"""Keeping candidates' accidents in. With one variable changed, working code can delete the wrong folder.

This is no sandbox: it is for machines that have none, and stops mistakes rather than malice.
"""

from __future__ import annotations

import os
import sys
import tempfile
from typing import Any

from ..watching import ROOT

# Each event, with how many of its first arguments are paths that it changes.
_CHANGES = {
    "os.remove": 1,
    "os.rmdir": 1,
    "os.rename": 2,
    "os.truncate": 1,
    "os.chmod": 1,
    "shutil.rmtree": 1,
}
_WRITES = os.O_WRONLY | os.O_RDWR


def fence_in() -> None:
    folders = (ROOT, tempfile.gettempdir(), os.path.expanduser("~"), "/dev")
    allowed = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & _WRITES:
            require_inside(arguments[0])
        elif event in _CHANGES:
            for path in arguments[: _CHANGES[event]]:
                require_inside(path)

    def require_inside(path: int | str | bytes) -> None:
        if isinstance(path, int):  # a file that is open already
            return
        place = os.path.abspath(os.fsdecode(path))
        if not (is_allowed(place) or is_allowed(os.path.realpath(place))):
            raise PermissionError(f"a candidate may not change {place}")

    def is_allowed(place: str) -> bool:
        return os.path.join(place, "").startswith(allowed)

    sys.addaudithook(check)
