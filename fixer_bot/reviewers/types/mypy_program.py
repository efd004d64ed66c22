"""mypy as a program for the resident process, or for a process of its own. Its job comes on stdin.

It may run under the project's Python, 3.8 or later.
"""

from __future__ import annotations

import gc
import json
import os
import site
import sys
import sysconfig
from contextlib import suppress
from importlib import import_module

_LATE_IMPORTS = ("sqlite3", "mypy.nativeparse")


def load() -> list[str]:
    import mypy.defaults
    import mypy.main

    sysconfig.get_paths()
    for name in _LATE_IMPORTS:
        with suppress(ImportError):  # an older mypy
            import_module(name)
    # A report that the configuration asks for needs lxml, writes anywhere, and turns the cache off.
    if isinstance(getattr(mypy.defaults, "REPORTER_NAMES", None), list):
        mypy.defaults.REPORTER_NAMES.clear()
    return []


def main() -> None:
    import mypy.main

    arguments, folder, search, plugins = json.load(sys.stdin)
    os.chdir(folder)
    # mypy starts its workers without -I, so they would import a `mypy` that the change adds.
    os.environ.update(MYPYPATH=search, MYPY_NUM_WORKERS="0")
    if plugins:
        site.addsitedir(plugins)
    sys.argv = ["mypy", *arguments]
    mypy.main.main()


if __name__ == "__main__":
    gc.disable()
    load()
    gc.freeze()
    gc.enable()
    main()
