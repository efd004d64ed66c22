"""What an example's steps call to act as a terminal: laying out pasted files, and running commands.

A plain command runs in this process, so that its lines and its exception can be seen. One with pipes,
redirections or options for the interpreter needs a shell.
"""

from __future__ import annotations

import importlib
import os
import runpy
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from functools import reduce
from typing import Any, Iterator

from .matching import NOTHING

_LAUNCHER = """#!{python}
import sys, {module}
sys.exit({module}.{attribute}())
"""


class CommandFailed(Exception):
    """Its name is `records.EXIT`."""


def lay_out(files: dict[str, str], keep: list[str]) -> None:
    """Leave only these files in the folder, and those of the project's that `keep` names."""
    for name in os.listdir():
        if os.path.islink(name) and name not in keep:
            os.remove(name)
    for path, text in files.items():
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    importlib.invalidate_caches()


def change_to(folder: str) -> Any:
    os.chdir(folder)
    return NOTHING


def run_function(target: str, argv: list[str]) -> Any:
    """An entry point, `module:function`."""
    module, _, attribute = target.partition(":")
    with _as_a_command(argv):
        function: Any = reduce(getattr, attribute.split("."), importlib.import_module(module))
        sys.exit(function())
    return NOTHING


def run_module(module: str, argv: list[str]) -> Any:
    with _as_a_command(argv):
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    return NOTHING


def run_script(argv: list[str]) -> Any:
    path = os.path.realpath(argv[0])
    with _as_a_command(argv):
        sys.path.append(os.path.dirname(path))
        runpy.run_path(path, run_name="__main__")
    return NOTHING


def run_shell(line: str, entry_points: dict[str, str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        for name, target in entry_points.items():
            module, _, attribute = target.partition(":")
            with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
                file.write(_LAUNCHER.format(python=sys.executable, module=module, attribute=attribute))
            os.chmod(file.name, 0o755)
        env = dict(os.environ, PATH=folder + os.pathsep + os.environ["PATH"], PYTHONUNBUFFERED="1")
        status = subprocess.call(["/usr/bin/env", "bash", "-c", line], env=env, stderr=1)
    if status:
        raise CommandFailed(f"exit status {status}")
    return NOTHING


@contextmanager
def _as_a_command(argv: list[str]) -> Iterator[None]:
    """With its own arguments, and both streams on one screen. Afterwards the pasted modules are forgotten."""
    arguments, search_path, folder = sys.argv[:], sys.path[:], os.getcwd()
    streams = sys.stdout, sys.stderr
    sys.argv[:], sys.stderr = argv, sys.stdout
    try:
        yield
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code)
        if ending.code:
            raise CommandFailed(f"exit status {1 if isinstance(ending.code, str) else ending.code}") from None
    finally:
        sys.stdout, sys.stderr = streams
        sys.argv[:], sys.path[:] = arguments, search_path
        os.chdir(folder)
        _forget_modules_in(folder)


def _forget_modules_in(folder: str) -> None:
    for name, module in list(sys.modules.items()):
        with suppress(TypeError, KeyError):
            if str(vars(module)["__file__"]).startswith(os.path.join(folder, "")):
                del sys.modules[name]
