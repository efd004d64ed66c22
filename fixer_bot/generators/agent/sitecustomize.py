"""Run by every Python that an agent starts, to import the scratch copy and not the user's checkout.

A plain PYTHONPATH would also put the project's modules before those of an agent that is written in Python.
Standard library only, and any Python from 3.8.
"""

import json
import os
import sys
from importlib import import_module


def _is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _redirect(plan_text: str) -> None:
    plan = json.loads(plan_text)
    prefix = os.path.realpath(sys.prefix)
    for position, entry in enumerate(sys.path):
        # An editable install points into the checkout. So may the environment itself, which must stay.
        path = os.path.realpath(entry)
        if entry and _is_inside(path, plan["checkout"]) and not _is_inside(path, prefix):
            copy = os.path.join(plan["scratch"], os.path.relpath(path, plan["checkout"]))
            if os.path.isdir(copy):
                sys.path[position] = os.path.normpath(copy)
    if prefix == plan["prefix"]:
        sys.path[:0] = plan["roots"]


def _run_the_hidden_one() -> None:
    """The interpreter may have a `sitecustomize` of its own, further down the path."""
    sys.path.remove(os.path.dirname(__file__))
    ours = sys.modules.pop(__name__)
    try:
        import_module(__name__)
    except ImportError:
        sys.modules[__name__] = ours


if __name__ == "sitecustomize":
    if "FIXER_BOT_IMPORTS" in os.environ:
        _redirect(os.environ["FIXER_BOT_IMPORTS"])
    _run_the_hidden_one()
