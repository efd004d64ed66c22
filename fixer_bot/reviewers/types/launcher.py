"""Starting mypy. The first process starts before its arguments are known, as loading is half its time."""

import json
import math
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fixer_bot import processes
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.reviewers import toolchain

_STANDING_BY = """\
import gc, json, os, site, sys
gc.disable()
import mypy.defaults, mypy.main
# A report that the configuration asks for needs lxml, writes anywhere, and turns the cache off.
if isinstance(getattr(mypy.defaults, "REPORTER_NAMES", None), list):
    mypy.defaults.REPORTER_NAMES.clear()
gc.freeze()
gc.enable()
arguments, folder, search, plugins = json.load(sys.stdin)
os.chdir(folder)
# mypy starts its workers without -I, so they would import a `mypy` that the change adds.
os.environ.update(MYPYPATH=search, MYPY_NUM_WORKERS="0")
if plugins:
    site.addsitedir(plugins)
sys.argv = ["mypy", *arguments]
mypy.main.main()
"""


class Launcher:
    """Runs the project's own mypy if it has one, because plug-ins load in the interpreter that runs mypy."""

    def __init__(self, context: Context, stack: ExitStack) -> None:
        self._context, self._stack = context, stack
        self.site = toolchain.site_packages(context.python)
        self.is_projects_own = self.site is not None and (self.site / "mypy" / "__main__.py").exists()
        self.python = str(context.python.executable) if self.is_projects_own else sys.executable
        self._waiting: subprocess.Popen[bytes] | None = None

    def stand_by(self) -> subprocess.Popen[bytes]:
        if self._waiting is None:
            env = toolchain.environment_without("MYPY")
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            # With -I, a `mypy.py` in the repository is not what gets imported.
            command = [self.python, "-I", "-X", "utf8", "-c", _STANDING_BY]
            self._waiting = self._stack.enter_context(
                processes.start(command, cwd=Path("/"), env=env, pass_fds=(), **pipes)
            )
        return self._waiting

    def run(
        self, arguments: Sequence[str], cwd: Path, search: str = "", *, plugins: bool = False
    ) -> processes.Exit:
        """With `plugins`, our own mypy may import them from a project on the same version of Python."""
        context = self._context
        timeout = context.budget.timeout(context.settings.check_timeout)
        borrows = (
            plugins
            and not self.is_projects_own
            and toolchain.minor_version(context.python) == sys.version_info.minor
        )
        job = json.dumps([arguments, str(cwd), search, str(self.site) if borrows and self.site else ""])
        process, self._waiting = self.stand_by(), None
        try:
            printed = process.communicate(job.encode(), None if math.isinf(timeout) else timeout)
        except subprocess.TimeoutExpired:
            raise CannotFinish("mypy ran out of time; raise `check-timeout` or --time-limit") from None
        return processes.Exit(
            process.returncode, *(each.decode("utf-8", "surrogateescape") for each in printed)
        )


@contextmanager
def launching(context: Context) -> Iterator[Launcher]:
    """Every process that the launcher starts ends with the block."""
    with ExitStack() as stack:
        yield Launcher(context, stack)
