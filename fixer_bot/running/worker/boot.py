"""The worker's entry: `python boot.py JOB` calls `serve(channel)` of the module JOB beside it."""

import os
import sys


def main() -> None:
    folder = os.path.dirname(os.path.realpath(__file__))
    # On sys.path, or under their own names, these modules would shadow the project's.
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != folder]
    package = type(sys)("_fixer_bot_worker")
    package.__path__ = [folder]
    sys.modules[package.__name__] = package
    from importlib import import_module

    import_module(f"{package.__name__}.import_paths").name_files_plainly()
    channel = import_module(f"{package.__name__}.channel").Channel()
    import_module(f"{package.__name__}.{sys.argv.pop()}").serve(channel)
    os._exit(0)  # a thread that the project started must not keep the worker alive


if __name__ == "__main__":
    main()
