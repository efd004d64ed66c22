"""Keeping a replay inside its process. With one argument changed, working code can delete the wrong folder.

The test that made the real call goes on afterwards, and must find its files and connections as it left them.
This stops accidents, not malice: that is the sandbox's job.
"""

from __future__ import annotations

import os
import random
import sys
import warnings
from contextlib import suppress
from typing import Any

_WRITES = os.O_WRONLY | os.O_RDWR
_OUTWARD = (
    *("os.ch", "os.exec", "os.fork", "os.kill", "os.link", "os.mkdir", "os.posix_spawn", "os.re", "os.rmdir"),
    *("os.spawn", "os.symlink", "os.system", "os.truncate", "os.utime", "shutil.", "subprocess."),
    *("socket.bind", "socket.connect", "socket.get", "socket.send", "builtins.input", "webbrowser."),
)

attempts: list[str] = []  # code may swallow the exception, and would then seem to have finished


class ReachesOutside(BaseException):
    """Not an `Exception`, which the code might handle."""


def open_descriptors() -> list[int]:
    return [int(name) for name in os.listdir("/dev/fd")]


def fence_in(inherited: list[int]) -> None:
    """For a forked child. It can't be undone."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in inherited:
        with suppress(OSError):
            os.dup2(nothing, descriptor)
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    random.seed(0)
    sys.addaudithook(_check)


def _check(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        is_outward = arguments[2] & _WRITES and not isinstance(arguments[0], int)
    elif event == "sqlite3.connect":
        is_outward = "memory" not in str(arguments[0])
    else:
        is_outward = event.startswith(_OUTWARD)
    if is_outward:
        attempts.append(event)
        raise ReachesOutside(event)
