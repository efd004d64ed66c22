"""What foreign code needs where nothing confines it, as on macOS."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fixer_bot.folders import temporary_folder


@contextmanager
def unconfined_variables(temporary: Path, passed: Iterable[str]) -> Iterator[dict[str, str]]:
    """`temporary` is the code's own temporary folder, and `passed` the user's variables that it gets."""
    # A Unix socket's path holds about 100 bytes, and `multiprocessing` puts its sockets under TMPDIR.
    with temporary_folder(Path("/tmp")) as short:
        (short / "t").symlink_to(temporary)
        variables = {"TMPDIR": str(short / "t")}
        if sys.platform == "darwin":
            variables |= _safe_after_a_fork(passed)
        yield variables


def _safe_after_a_fork(passed: Iterable[str]) -> dict[str, str]:
    """The worker forks, and macOS ends a forked child that calls into the system's frameworks.

    urllib does, to look up a proxy, unless some variable already speaks of proxies.
    """
    variables = {"OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES"}
    if not any(name.lower().endswith("_proxy") for name in passed):
        variables["no_proxy"] = "*"
    return variables
