"""Everything that runs foreign code goes through a `Runner`."""

import itertools
import json
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, TypeVar

from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish, CannotRun
from fixer_bot.processes import Exit
from fixer_bot.repo.tree import Tree
from fixer_bot.repo.workspace import Workspace
from fixer_bot.running.installation import WORKER, Installation, inspect_installation
from fixer_bot.running.interpreter import Interpreter
from fixer_bot.running.isolation import confinement
from fixer_bot.running.isolation.obstacles import why_no_isolation
from fixer_bot.running.launcher import Job, Launcher, Stage
from fixer_bot.running.testing.pytest_options import PytestConfiguration, pytest_configuration
from fixer_bot.settings.project import Settings

T = TypeVar("T")


class Runner:
    """Safe to share between threads: each piece of work gets a scratch tree of its own."""

    def __init__(
        self,
        workspace: Workspace,
        base: Tree,
        python: Interpreter,
        settings: Settings,
        budget: Budget,
        sandbox: str = "auto",
        allow_network: bool = False,
    ) -> None:
        self.workspace, self.base, self._python = workspace, base, python
        self.settings, self.budget, self._sandbox, self.has_network = settings, budget, sandbox, allow_network
        self._root = base.objects.git.folder
        self._busy: set[str] = set()
        self._naming = threading.Lock()
        self._turns: dict[Hashable, threading.Lock] = {}
        self._answers: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do a piece of work once in a run. A second thread that wants the same waits for the first."""
        with self._turns.setdefault(key, threading.Lock()):
            if key not in self._answers:
                self._answers[key] = work()
            answer: T = self._answers[key]
            return answer

    @cached_property
    def mechanism(self) -> confinement.Mechanism:
        return "none" if self._sandbox == "off" else confinement.strongest()

    @property
    def isolation(self) -> str:
        return confinement.describe(self.mechanism, self.has_network)

    @cached_property
    def installation(self) -> Installation:
        return inspect_installation(self._python.executable, self._root)

    def filter_options(self, configuration: PytestConfiguration) -> list[str]:
        """pytest's options for leaving out those warning filters that it can't read on the base."""
        if not configuration.imports_warnings:
            return []
        return self.once(configuration, lambda: self._probe_filters(configuration.warning_filters))

    def _probe_filters(self, filters: list[str]) -> list[str]:
        script = WORKER / "testing" / "warning_filters.py"
        with suppress(CannotRun, ValueError), self._free_name() as name, self._bare(name, self.base) as stage:
            said = stage.run([stage.python, script, *filters], self.timeout()).stdout
            readable = json.loads(said.strip().split("\n")[-1])
            if readable != filters:
                return ["-o", "filterwarnings=" + "\n".join(readable)]
        return []

    @contextmanager
    def _stage(self, name: str, tree: Tree) -> Iterator[Stage]:
        configuration = pytest_configuration(self.base)
        options = json.dumps([*configuration.options, *self.filter_options(configuration)])
        with self._bare(name, tree, FIXER_BOT_PYTEST_OPTIONS=options) as stage:
            yield stage

    @contextmanager
    def _bare(self, name: str, tree: Tree, **env: str) -> Iterator[Stage]:
        if self._sandbox == "require" and self.mechanism == "none":
            raise CannotFinish(
                f"--sandbox require: this machine can't isolate code, so none was run; {why_no_isolation()}"
            )
        launcher = Launcher(
            self._root, self.installation, self.mechanism, self.has_network, self.settings.pass_env
        )
        folder = self.workspace.checkout_to_run(name, tree)
        temporary = self.workspace.cache("stages")
        with launcher.stage(tree, folder, temporary, **env) as stage:
            for command in self.settings.setup:
                ended = stage.shell(command, self.timeout())
                if ended.code != 0:
                    self.budget.timeout()
                    raise CannotRun(f"the setup command `{command}` fails: {ended.tail or 'it says nothing'}")
            yield stage

    @contextmanager
    def stage(self, tree: Tree) -> Iterator[Stage]:
        """A scratch copy of `tree` that nothing else is using, ready to run code in."""
        with self._free_name() as name, self._stage(name, tree) as stage:
            yield stage

    @contextmanager
    def _free_name(self) -> Iterator[str]:
        with self._naming:
            name = next(name for number in itertools.count() if (name := f"run-{number}") not in self._busy)
            self._busy.add(name)
        try:
            yield name
        finally:
            self._busy.discard(name)

    def timeout(self) -> float:
        """How long one run of foreign code may take."""
        return self.budget.timeout(self.settings.test_timeout)

    @contextmanager
    def job(self, name: str, tree: Tree, module: str) -> Iterator[Job]:
        """A worker module serving in the scratch tree `name`."""
        with self._stage(name, tree) as stage, stage.job(module) as job:
            yield job

    def run_command(self, tree: Tree, shell_command: str, timeout: float) -> Exit:
        try:
            with self.stage(tree) as stage:
                return stage.shell(shell_command, timeout)
        except CannotRun as error:
            return Exit(1, "", str(error))
