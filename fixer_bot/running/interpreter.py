"""Which Python has the project's dependencies."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fixer_bot import processes, text
from fixer_bot.errors import BadInput

_USUAL_NAMES = (".venv", "venv", ".env", "env", ".conda", ".pixi/envs/default")
_MANAGERS = (
    ("poetry.lock", "Poetry", ("poetry", "--no-plugins", "env", "info", "--path")),
    ("Pipfile.lock", "Pipenv", ("pipenv", "--venv")),
)


@dataclass(frozen=True)
class Interpreter:
    """`origin` says how it was found; `is_own`, that nothing better than fixer-bot's own was."""

    executable: Path
    origin: str
    is_own: bool = False


def find_interpreter(root: Path, given: str | None = None) -> Interpreter:
    if given:
        return Interpreter(_named(given), "given with --python")
    for folder, origin in _environments(root):
        if _is_runnable(folder / "bin" / "python"):
            return Interpreter(folder / "bin" / "python", origin)
    return Interpreter(
        Path(sys.executable), "fixer-bot's own, as no environment of the project was found", True
    )


def _is_runnable(file: Path) -> bool:
    return os.path.isfile(file) and os.access(file, os.X_OK)


def _named(given: str) -> Path:
    # Not resolved: a virtual environment's python is a symlink, and is known by where the link stands.
    path = Path(os.path.abspath(os.path.expanduser(given)))
    on_path = shutil.which(given) or shutil.which(f"python{given}") if os.sep not in given else None
    for file in (path / "bin" / "python", Path(os.path.abspath(on_path or path))):
        if _is_runnable(file):
            return file
    raise BadInput(f"--python {given}: no such interpreter; give the path of a python, or of its environment")


def _environments(root: Path) -> Iterator[tuple[Path, str]]:
    """Where the project's environment may be, likeliest first."""
    named = os.environ.get("VIRTUAL_ENV")
    active = (
        [(Path(named), "the active virtual environment")] if named and not _is_a_hooks(Path(named)) else []
    )
    # The one that fixer-bot runs from may be active only for that, so the project's own comes before it.
    yield from (each for each in active if each[0] != Path(sys.prefix))
    if os.environ.get("UV_PROJECT_ENVIRONMENT"):
        yield root / os.environ["UV_PROJECT_ENVIRONMENT"], "uv's environment"
    yield from _inside(root)
    if (root / ".git").is_file():  # a linked worktree shares the environment of the main checkout
        listed = processes.run(("git", "worktree", "list", "--porcelain"), cwd=root, timeout=30).stdout
        if listed.startswith("worktree "):
            yield from _inside(Path(listed.partition("\n")[0].removeprefix("worktree ")))
    for lock, manager, command in _MANAGERS:
        if (root / lock).exists() and shutil.which(command[0]):
            env = {name: value for name, value in processes.environment().items() if name != "VIRTUAL_ENV"}
            said = processes.run(command, cwd=root, timeout=30, env=env)
            if said.code == 0 and said.stdout.strip():
                yield Path(said.stdout.strip().split("\n")[-1]), f"{manager}'s environment"
    yield from active
    yield from _conda_environments(root)


def _inside(checkout: Path) -> Iterator[tuple[Path, str]]:
    marked = sorted(file.parent.name for file in checkout.glob("*/pyvenv.cfg"))
    for name in (*_USUAL_NAMES, *marked):
        if _is_runnable(checkout / name / "bin" / "python") and not _is_tracked(checkout, name):
            yield checkout / name, f"the project's {name}"


def _is_a_hooks(environment: Path) -> bool:
    """pre-commit and prek activate the environment that they made for the hook, not the project's."""
    return any(environment.glob(".install_state_v*")) or (environment / ".prek-hook.json").exists()


def _is_tracked(root: Path, name: str) -> bool:
    """An environment that came with a clone is a stranger's program, and checkers would run it unconfined."""
    command = ("git", "--literal-pathspecs", "ls-files", "--", name)
    return bool(processes.run(command, cwd=root, timeout=30).stdout)


def _conda_environments(root: Path) -> Iterator[tuple[Path, str]]:
    active = os.environ.get("CONDA_PREFIX")
    if active and os.environ.get("CONDA_DEFAULT_ENV") != "base":
        yield Path(active), "the active conda environment"
    known = Path.home() / ".conda" / "environments.txt"
    for file in (root / "environment.yml", root / "environment.yaml"):
        if file.is_file() and known.is_file():
            named = re.search(r"(?m)^name: *['\"]?([\w.-]+)", text.decode_document(file.read_bytes()))
            for folder in map(Path, text.decode_document(known.read_bytes()).split("\n")):
                if named and folder.name == named[1]:
                    yield folder, f"the conda environment {named[1]}"
