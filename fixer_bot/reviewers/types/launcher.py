"""Starting mypy. Loading it is half its time, so that begins before its arguments are known."""

import json
import math
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from threading import Event

from fixer_bot import processes
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.resident.calling import Resident, idle_seconds
from fixer_bot.reviewers import toolchain

_PROGRAM = str(Path(__file__).with_name("mypy_program.py"))


class Launcher:
    """Runs the project's own mypy if it has one, because plug-ins load in the interpreter that runs mypy."""

    def __init__(self, context: Context, stack: ExitStack) -> None:
        self._context, self._stack = context, stack
        self.site = toolchain.site_packages(context.python)
        self.is_projects_own = self.site is not None and (self.site / "mypy" / "__main__.py").exists()
        self.python = str(context.python.executable) if self.is_projects_own else sys.executable
        # With -I, a `mypy.py` in the repository is not what gets imported.
        self._command = [self.python, "-I", "-X", "utf8"]
        self._environment = toolchain.environment_without("MYPY")
        self._waiting: subprocess.Popen[bytes] | None = None

    def stand_by(self) -> None:
        if not idle_seconds():
            self._waiting = self._started()

    def run(
        self, arguments: Sequence[str], cwd: Path, search: str = "", *, plugins: Sequence[str] = ()
    ) -> processes.Exit:
        """With `plugins`, our own mypy may import them from a project on the same version of Python."""
        context = self._context
        seconds = context.budget.timeout(context.settings.check_timeout)
        timeout = None if math.isinf(seconds) else seconds
        borrows = (
            plugins
            and not self.is_projects_own
            and toolchain.minor_version(context.python) == sys.version_info.minor
        )
        job = json.dumps([arguments, str(cwd), search, str(self.site) if borrows and self.site else ""])
        toolchain.under_way.get(Event()).set()
        try:
            done = self._by_resident(job.encode(), timeout, plugins)
            return done or self._by_process(job.encode(), timeout)
        except (subprocess.TimeoutExpired, TimeoutError):
            raise CannotFinish("mypy ran out of time; raise `check-timeout` or --time-limit") from None

    def _by_resident(
        self, job: bytes, timeout: float | None, plugins: Sequence[str]
    ) -> processes.Exit | None:
        modules = [plugin.partition(":")[0] for plugin in plugins]
        resident = Resident(
            self._command, _PROGRAM, self._environment, list(filter(self._is_installed, modules))
        )
        with TemporaryFile() as source, TemporaryFile() as out, TemporaryFile() as err:
            source.write(job)
            source.seek(0)
            run = resident.run(["mypy"], "/", {0: source.fileno(), 1: out.fileno(), 2: err.fileno()})
            if run is None:
                return None
            with closing(run), processes.owning(run.process):
                try:
                    code = run.wait(timeout)
                except ConnectionError:
                    return None
            processes.require_room(gettempdir())
            out.seek(0)
            err.seek(0)
            return _exit(code, out.read(), err.read())

    def _is_installed(self, module: str) -> bool:
        """Beside mypy. A plug-in that is the project's own code is never kept loaded."""
        if not (self.is_projects_own and self.site) or module.endswith(".py"):
            return False
        return (self.site / module.partition(".")[0]).is_dir()

    def _by_process(self, job: bytes, timeout: float | None) -> processes.Exit:
        process, self._waiting = self._waiting or self._started(), None
        out, err = process.communicate(job, timeout)
        return _exit(process.returncode, out, err)

    def _started(self) -> subprocess.Popen[bytes]:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*self._command, _PROGRAM]
        return self._stack.enter_context(
            processes.start(command, cwd=Path("/"), env=self._environment, pass_fds=(), **pipes)
        )


def _exit(code: int, out: bytes, err: bytes) -> processes.Exit:
    return processes.Exit(
        code, out.decode("utf-8", "surrogateescape"), err.decode("utf-8", "surrogateescape")
    )


@contextmanager
def launching(context: Context) -> Iterator[Launcher]:
    """Every run that the launcher starts ends with the block."""
    with ExitStack() as stack:
        yield Launcher(context, stack)
