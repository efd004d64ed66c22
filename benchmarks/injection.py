"""Runs the command line in a forked process, and does something to it at one of its steps.

A step is a call that changes a file or starts a process. Python's audit hook sees each, so the product
needs no code for being tested.
"""

import itertools
import multiprocessing
import os
import signal
import stat
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from fixer_bot import cli
from fixer_bot.reviewers import panel
from fixer_bot.secrets.masking import mask

STRUCK = "struck"
# A word in the command of each checker that is a process.
PROGRAMS = {
    "mypy": "mypy_program",
    "ruff": "ruff",
    "example": "boot.py",
    "pytest": "'pytest'",
    "checks": "'true'",
}
REVIEWERS = ("secrets", "scope", "signatures", "integrity", "policy")
_INSTEAD = {"hang": ["sleep", "600"], "crash": ["sh", "-c", "kill -SEGV $$"]}
_CHANGES = (
    "os.rename",
    "os.remove",
    "os.mkdir",
    "os.rmdir",
    "os.chmod",
    "sqlite3.connect",
    "subprocess.Popen",
)


@dataclass(frozen=True)
class Strike:
    """`action` is called just before step `number`, counted from the first step that holds `since`."""

    action: Callable[[], object]
    number: int
    since: str = ""


@dataclass(frozen=True)
class Broken:
    """A checker that does `how`, hang or crash, each time that it is called."""

    checker: str
    how: str


def preload() -> None:
    """Import once what every fork would."""
    ours = (
        "cli.fix",
        "cli.review",
        "cli.approve",
        "cli.undo",
        "cli.init",
        "commands.approve",
        "commands.fix",
        "commands.review_fix",
    )
    on_demand = ("running.runner", "locate.ranking", "reviewers.tests.comparison", "generators.agent")
    reviewers = (f"reviewers.{each.name}" for each in panel.built_in())
    for name in ("git", *(f"fixer_bot.{name}" for name in (*ours, *on_demand, *reviewers))):
        import_module(name)
    mask("a first use loads the rules for secrets")


class Run:
    """A command that has started. What it prints and its steps go to files named after `log`."""

    def __init__(
        self, args: Sequence[str], cwd: Path, log: Path, fault: Strike | Broken | None = None
    ) -> None:
        self._printed, self._steps = log.with_suffix(".printed"), log.with_suffix(".steps")
        sys.stdout.flush()
        self.process = multiprocessing.get_context("fork").Process(target=self._main, args=(args, cwd, fault))
        self.process.start()

    @property
    def printed(self) -> str:
        return self._printed.read_text(errors="replace")

    @property
    def steps(self) -> list[str]:
        return self._steps.read_text().splitlines()

    def _main(self, args: Sequence[str], cwd: Path, fault: Strike | Broken | None) -> None:
        os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
        os.chdir(cwd)
        printed, log = (
            os.open(f, os.O_WRONLY | os.O_CREAT | os.O_TRUNC) for f in (self._printed, self._steps)
        )
        os.dup2(printed, 1)
        os.dup2(printed, 2)
        _inject(fault, lambda line: os.write(log, f"{line}\n".encode()))
        sys.argv[1:] = args
        cli.main()


def _inject(fault: Strike | Broken | None, note: Callable[[str], object]) -> None:
    numbers, counting = itertools.count(), False

    def audit(event: str, args: tuple) -> None:
        nonlocal counting
        writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(args[0], int)
        if not (writes or event in _CHANGES):
            return
        step = f"{event} {args[:2]!a}"
        note(step)
        if isinstance(fault, Strike):
            counting = counting or fault.since in step
            if counting and next(numbers) == fault.number:
                note(STRUCK)
                fault.action()
        elif fault and event == "subprocess.Popen" and _starts(fault.checker, args[1]):
            note(STRUCK)
            args[1][4:] = _INSTEAD[fault.how]  # after the words that tie a child's life to ours

    def review(*args: object) -> None:
        note(STRUCK)
        time.sleep(600 if fault.how == "hang" else 0)
        raise RecursionError("maximum recursion depth exceeded")

    if isinstance(fault, Broken) and fault.checker in REVIEWERS:
        getattr(import_module(f"fixer_bot.reviewers.{fault.checker}"), fault.checker.title()).review = review
    sys.addaudithook(audit)


def _starts(checker: str, command: list[object]) -> bool:
    words = [str(word) for word in command]
    return checker in PROGRAMS and words[0] == "/bin/sh" and PROGRAMS[checker] in ascii(words)


def kill() -> None:
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt() -> None:
    """As a terminal does it: to the whole foreground group."""
    os.killpg(0, signal.SIGINT)


def pause() -> None:
    os.kill(os.getpid(), signal.SIGSTOP)


def fill(disk: Path) -> None:
    """The folder must be a small file system of its own."""
    assert disk.is_mount()
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(2**20))


def protect(top: Path, *, folders: bool) -> None:
    """Take the write permission from the files in a folder, and perhaps from it and its folders too."""
    for folder, _, names in os.walk(top):
        for path in (*(Path(folder, name) for name in names), *[Path(folder)] * folders):
            with suppress(FileNotFoundError):  # the run's other threads go on
                if not path.is_symlink():
                    path.chmod(stat.S_IMODE(path.stat().st_mode) & ~0o222)
