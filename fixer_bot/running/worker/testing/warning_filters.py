"""A script that prints, as JSON, those of the `filterwarnings` lines given which this pytest can read.

A project's settings often name a class that the installed version of a package lacks, and one such line keeps
pytest from starting.
"""

from __future__ import annotations

import json
import sys


def _is_readable(line: str) -> bool:
    from _pytest.config import parse_warning_filter

    try:
        parse_warning_filter(line, escape=False)
    except Exception:
        return False
    return True


if __name__ == "__main__":
    del sys.path[0]  # the worker's modules would shadow the project's
    print(json.dumps(list(filter(_is_readable, sys.argv[1:]))))
