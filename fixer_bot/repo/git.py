"""Git's plumbing through GitPython, shielded from the caller's hooks, variables and configuration."""

import re
import subprocess
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish, OutOfBudget
from fixer_bot.processes import hook_variables, owning

_NEUTRAL = (
    "core.hooksPath=/dev/null",
    "core.splitIndex=false",
    "core.fsmonitor=",  # before git 2.36, `false` would name a program
    "core.safecrlf=false",
    "core.quotePath=false",
    "index.sparse=false",
    "diff.suppressBlankEmpty=false",
    "gc.auto=0",
    "submodule.recurse=false",
    "apply.ignoreWhitespace=no",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "push.gpgSign=false",
)
_MISSING = "git could not be run; install it and put it on PATH"
_OLDEST = (2, 33)
_GRACE = 5  # seconds that any call gets, since a run that has spent its time still needs git to wind up
_LONGEST_WAIT = 10**6  # a longer one overflows the system's timers
_MAY_ASK_FOR_A_LOGIN = ("fetch", "ls-remote", "push")


class GitFailed(CannotFinish):
    def __init__(self, command: str, code: int, said: str) -> None:
        super().__init__(f"git {command} failed: {said or f'exit {code}'}")
        self.code = code
        self.said = said


@dataclass(frozen=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    budget: Budget = field(default_factory=Budget, compare=False)

    def using(self, **env: str) -> "Git":
        return replace(self, env={**self.env, **env})

    def __call__(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Run a command and return what it printed, byte for byte."""
        try:
            import git
        except ImportError as error:  # GitPython looks for git as it is imported
            raise CannotFinish(_MISSING) from error

        # GitPython can add variables but not take them away.
        unset = [f"-u{name}" for name in hook_variables() if name not in self.env]
        options = [word for option in _NEUTRAL for word in ("-c", option)]
        tool: Any = git.Git(self.folder)
        is_limited = self.budget.time_limit is not None
        # In a session of its own, git can be killed with the filters that it started, but has no terminal.
        is_apart = is_limited and args[0] not in _MAY_ASK_FOR_A_LOGIN
        try:
            process = tool.execute(
                [*(["env", *unset] if unset else []), "git", *options, *args],
                istream=subprocess.PIPE,
                as_process=True,
                env=dict(self.env),
                start_new_session=is_apart,
            )
        except git.GitCommandNotFound as error:  # the resident process was started under another PATH
            raise CannotFinish(_MISSING) from error
        timeout = min(max(self.budget.seconds_left, _GRACE), _LONGEST_WAIT) if is_limited else None
        with owning(process.pid) if is_apart else nullcontext():
            try:
                out, err = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                process.kill()
                raise OutOfBudget(
                    f"git {args[0]} was stopped at the time limit; raise --time-limit, "
                    "or look for a filter or a server that keeps git waiting"
                ) from None
        if process.returncode not in ok:
            raise GitFailed(args[0], process.returncode, err.decode(errors="replace").strip())
        return bytes(out)

    def require_recent(self) -> None:
        """An older git's refusal of an option would read as an answer, such as "there is no commit"."""
        found = re.search(r"(\d+)\.(\d+)", self.text("version"))
        if found and (int(found[1]), int(found[2])) < _OLDEST:
            raise CannotFinish(f"git {found[0]} is too old; install {_OLDEST[0]}.{_OLDEST[1]} or later")

    def text(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        return self(*args, stdin=stdin, ok=ok).decode("utf-8", "surrogateescape").removesuffix("\n")

    def fields(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """The NUL-terminated fields that a command prints under `-z`."""
        return self(*args, stdin=stdin, ok=ok).decode("utf-8", "surrogateescape").split("\0")[:-1]


def to_bytes(text: str) -> bytes:
    """Paths and patches back as the bytes that git printed."""
    return text.encode("utf-8", "surrogateescape")
