"""The one place where foreign code is started: in a scratch tree, scrubbed, limited and confined."""

import json
import os
import re
import select
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any

from fixer_bot import processes
from fixer_bot.errors import CannotFinish
from fixer_bot.processes import Exit
from fixer_bot.python.modules import source_roots
from fixer_bot.repo.scratch import remove
from fixer_bot.repo.tree import Tree
from fixer_bot.running.installation import WORKER, Installation
from fixer_bot.running.isolation.confinement import Confinement, Mechanism, confined
from fixer_bot.running.isolation.unconfined import unconfined_variables

_HARMLESS = ("LANG", "LANGUAGE", "LC_*", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
# `pass-env` comes from the repository, so it can't hand over the keys to a forge or a model.
_NEVER_PASSED = re.compile(
    rf"{processes.FORGE_TOKENS.pattern}|(OPENAI|ANTHROPIC|OLLAMA)_\w*(KEY|TOKEN)|GIT_.*|SSH_AUTH_SOCK"
)
# 8 GiB of memory, files of 1 GiB, no core dumps.
_LIMITED = (
    "/bin/sh",
    "-c",
    '{ ulimit -d 8388608; ulimit -f 2097152; ulimit -c 0; } 2>/dev/null; exec "$@"',
    "sh",
)
_REPLY_LIMIT = 2**26


def passed_variables(patterns: Sequence[str]) -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in (*_HARMLESS, *patterns))
        and not _NEVER_PASSED.fullmatch(name)
    }


class Job:
    """A running worker, which answers in JSON lines."""

    def __init__(self, folder: Path, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        assert process.stdin and process.stdout
        self.folder = folder
        self._requests, self._replies, self._log = process.stdin, process.stdout, log
        self._unread = bytearray()

    def send(self, request: Any) -> None:
        data = memoryview(json.dumps(request).encode() + b"\n")
        with suppress(BrokenPipeError):  # `receive` says why
            while data:
                data = data[self._requests.write(data) :]

    def receive(self, timeout: float) -> Any:
        """The next reply, or None if there is none in time."""
        deadline = time.monotonic() + min(timeout, 10**6)
        while b"\n" not in self._unread:
            if not select.select([self._replies], [], [], max(0.0, deadline - time.monotonic()))[0]:
                return None
            data = self._replies.read(2**20)
            if not data or len(self._unread) > _REPLY_LIMIT:
                raise self._stopped()
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        try:
            return json.loads(line)
        except ValueError:
            raise self._stopped() from None

    def _stopped(self) -> CannotFinish:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 1500))
        said = self._log.read().decode("utf-8", "replace").strip()
        return CannotFinish(
            f"the worker under the project's interpreter stopped: {said or 'it gave no reason'}"
        )


@dataclass(frozen=True)
class Stage:
    """A scratch tree made ready to run code in. `private` is a writable folder that ends with the stage."""

    tree: Tree
    folder: Path
    private: Path
    python: Path
    prefix: tuple[str, ...]
    env: dict[str, str]

    def run(self, argv: Sequence[str | Path], timeout: float, **env: str) -> Exit:
        ended = processes.run([*self.prefix, *argv], cwd=self.folder, timeout=timeout, env=self.env | env)
        processes.require_room(self.private.parent)
        return ended

    def shell(self, command: str, timeout: float, **env: str) -> Exit:
        return self.run(["/bin/sh", "-c", command], timeout, **env)

    @contextmanager
    def job(self, module: str) -> Iterator[Job]:
        """Start `serve` of a module in the worker's folder."""
        argv = [*self.prefix, str(self.python), str(WORKER / "boot.py"), module]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with (
            tempfile.TemporaryFile() as log,
            processes.start(argv, cwd=self.folder, env=self.env, stderr=log, **pipes) as process,
        ):
            yield Job(self.folder, process, log)
        processes.require_room(self.private.parent)


@dataclass(frozen=True)
class Launcher:
    root: Path  # the user's checkout, which the code must neither import nor see
    installation: Installation
    mechanism: Mechanism
    network: bool
    pass_env: tuple[str, ...]

    @contextmanager
    def stage(self, tree: Tree, folder: Path, temporary: Path, **env: str) -> Iterator[Stage]:
        private = Path(tempfile.mkdtemp(dir=temporary))
        with ExitStack() as stack:
            stack.callback(remove, private)
            for name in ("home", "tmp"):
                (private / name).mkdir()
            self.installation.lend(private / "lent")
            env = self._environment(folder, source_roots(tree), private) | env
            if self.mechanism == "none":
                env |= stack.enter_context(unconfined_variables(private / "tmp", env))
            programs = (Path(entry) for entry in env["PATH"].split(os.pathsep) if os.path.isabs(entry))
            readable = (WORKER, *self.installation.folders(self.root), *programs)
            confinement = Confinement((self.root,), readable, (folder, private), self.network)
            prefix = (*_LIMITED, *confined(self.mechanism, confinement, folder))
            yield Stage(tree, folder, private, self.installation.executable, prefix, env)

    def _environment(self, folder: Path, roots: Sequence[str], private: Path) -> dict[str, str]:
        python = self.installation
        # Where an editable install or PYTHONPATH points into the checkout, the scratch tree stands in for it.
        inside = [
            path for path in (*python.extra_path, *python.search_path) if path.is_relative_to(self.root)
        ]
        mirrored = [folder / path.relative_to(self.root) for path in inside]
        outside = [path for path in python.extra_path if path not in inside]
        imports = [
            *(folder / root for root in roots),
            *filter(Path.is_dir, mirrored),
            *outside,
            private / "lent",
        ]
        programs = (private / "lent" / "bin", python.executable.parent, os.environ.get("PATH", os.defpath))
        return passed_variables(self.pass_env) | {
            "PATH": os.pathsep.join(map(str, programs)),
            "HOME": str(private / "home"),
            "TMPDIR": "/tmp",
            "PYTHONPATH": os.pathsep.join(map(str, dict.fromkeys(imports))),
            "PYTHONUSERBASE": python.user_base,
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "MPLBACKEND": "Agg",
        }
