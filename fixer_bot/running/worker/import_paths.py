"""Tests often reach their project by `sys.path.insert(0, "tests/..")`.

Its modules would then be named `tests/../shop.py`, which is no path of the repository.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import Any


def name_files_plainly() -> None:
    sys.path_hooks.insert(0, _finder_for)


def _finder_for(entry: str) -> Any:
    if {os.curdir, os.pardir}.intersection(entry.split(os.sep)):
        for hook in sys.path_hooks:
            with suppress(ImportError):
                return hook(os.path.realpath(entry))
    raise ImportError("left to the next hook")
