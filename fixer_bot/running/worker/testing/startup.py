"""Copied as `sitecustomize.py`, so that every Python which a test command starts loads the hooks."""

import os
import sys


def _load_hooks(folder: str) -> None:
    from importlib import import_module

    # Under their own names, the worker's modules would shadow the project's.
    package = type(sys)("_fixer_bot_worker")
    package.__path__ = [os.readlink(os.path.join(folder, "worker"))]
    sys.modules[package.__name__] = package
    import_module(f"{package.__name__}.import_paths").name_files_plainly()
    import_module(f"{package.__name__}.testing.recording").begin(folder)


def _run_the_hidden_one() -> None:
    """The project or its Python may have a `sitecustomize` too."""
    from importlib.machinery import PathFinder

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    if "FIXER_BOT_TESTS" in os.environ:
        _load_hooks(os.environ["FIXER_BOT_TESTS"])
    _run_the_hidden_one()
