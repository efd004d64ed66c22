"""Child processes that can't outlive their time limit, or fixer-bot itself."""

import math
import os
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from fixer_bot.errors import CannotFinish

# A watcher in the child's process group waits on a pipe that only we hold open. However we end, even by
# SIGKILL, the pipe closes and the watcher kills the group.
_WATCHED = '( (read _ <"/dev/fd/$0"; kill -KILL 0) >/dev/null 2>&1 & ); exec "$@"'
_OUTPUT_LIMIT = 64 * 2**20
_TAIL_LINES, _TAIL_CHARACTERS = 15, 2000
# The one list of what lets its holder write to the forge. No agent, checker or foreign code is given these.
FORGE_TOKENS = re.compile(
    r"(GITHUB|GH|GITLAB|GL|GITEA|FORGEJO|FIXER_BOT|CI_JOB|ACTIONS)_(\w+_)?(TOKEN|PAT|JWT(_V\d)?)"
    r"|CI_REPOSITORY_URL|CI_(REGISTRY|DEPENDENCY_PROXY)_PASSWORD"  # in which GitLab repeats the job's token
)
_GIT_USER_VARIABLES = (
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_VALUE_",
    "GIT_SSL_",
    "GIT_SSH",
    "GIT_EXEC_PATH",
    "GIT_CEILING_DIRECTORIES",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
)


@dataclass(frozen=True)
class Exit:
    """How a process ended; `code` is None where it was killed for taking too long."""

    code: int | None
    stdout: str
    stderr: str

    @property
    def signal(self) -> int | None:
        """The signal that ended it. A shell or a sandbox in between reports one as 128 more."""
        if self.code is None or not (self.code < 0 or 128 < self.code < 160):
            return None
        return abs(self.code) % 128

    @property
    def tail(self) -> str:
        """The last lines printed, for an error message."""
        return tail_of(self.stdout + self.stderr)


def tail_of(output: str) -> str:
    """It never starts inside a word or a block of base64: half a secret is no longer recognised as one."""
    output = output.strip()
    tail = "\n".join(output.split("\n")[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
    if tail == output:
        return tail
    if not output[-len(tail) - 1].isspace():
        tail = re.sub(r"^\S*", "", tail)
    return re.sub(r"\A(\W*+[A-Za-z0-9+/=]{12,}+\W*?(\n|\Z))+", "", tail)


class Children:
    """The processes of one piece of work, so that an interrupt can end those of its threads too."""

    def __init__(self) -> None:
        self.groups: set[int] = set()
        self.stopped = False

    def stop(self) -> None:
        self.stopped = True
        for group in tuple(self.groups):
            _kill(group)


children: ContextVar[Children] = ContextVar("children")


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Drop the signals that would raise KeyboardInterrupt. Only the main thread gets those."""
    stopping = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    is_main = threading.current_thread() is threading.main_thread()
    dropped = [each for each in stopping if is_main and signal.getsignal(each) is signal.default_int_handler]
    for number in dropped:
        signal.signal(number, lambda *args: None)  # children would inherit SIG_IGN
    try:
        yield
    finally:
        for number in dropped:
            signal.signal(number, signal.default_int_handler)


def require_room(folder: Path | str) -> None:
    """What a process wrote to a full disk was cut short, and says nothing of the code under review."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"room")
    except OSError as error:
        raise CannotFinish(f"can't write in {folder}: {error.strerror}; mend that and run again") from error


def hook_variables() -> list[str]:
    """The variables by which a git hook points every git command at the user's repository."""
    return [
        name for name in os.environ if name.startswith("GIT_") and not name.startswith(_GIT_USER_VARIABLES)
    ]


def environment(**extra: str) -> dict[str, str]:
    """The user's environment, for a tool that they chose, though it may load the code under review."""
    hidden = {*hook_variables(), *filter(FORGE_TOKENS.fullmatch, os.environ)}
    return {name: value for name, value in os.environ.items() if name not in hidden} | extra


@contextmanager
def owning(group: int) -> Iterator[None]:
    """Kill a process group on leaving, or sooner if the work that it is part of is stopped."""
    family = children.get(Children())
    family.groups.add(group)
    try:
        if family.stopped:
            raise CannotFinish("interrupted")
        yield
    finally:
        family.groups.discard(group)
        _kill(group)


@contextmanager
def start(
    argv: Sequence[str | Path],
    *,
    cwd: Path,
    env: Mapping[str, str],
    pass_fds: Sequence[int] = (),
    **streams: Any,
) -> Iterator[subprocess.Popen[bytes]]:
    """Start a process, and on leaving kill it with all that it started."""
    watched, held = os.pipe()
    try:
        with (
            subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED, str(watched), *argv],
                cwd=cwd,
                env=env,
                pass_fds=(watched, *pass_fds),
                start_new_session=True,
                **streams,
            ) as process,
            owning(process.pid),
        ):
            yield process
    finally:
        os.close(watched)
        os.close(held)


def run(
    argv: Sequence[str | Path],
    *,
    cwd: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> Exit:
    """Run a process to its end. Output goes to files, which a stray grandchild can't hold us up on."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        source.write(stdin)
        source.seek(0)
        env = environment() if env is None else env
        with start(argv, cwd=cwd, env=env, stdin=source, stdout=out, stderr=err) as process:
            # Popen.wait(timeout) polls in steps of up to 50 ms, which the hook can't spare.
            waiter = threading.Thread(target=process.wait, daemon=True)
            waiter.start()
            waiter.join(None if math.isinf(timeout) else timeout)
            code = process.returncode
        require_room(tempfile.gettempdir())
        return Exit(code, _printed(out), _printed(err))


def _printed(stream: IO[bytes]) -> str:
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - _OUTPUT_LIMIT))
    return stream.read().decode("utf-8", "surrogateescape")


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
