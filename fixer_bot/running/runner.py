"""Everything that runs foreign code goes through a `Runner`."""

import itertools
import json
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish, CannotRun
from fixer_bot.processes import Exit
from fixer_bot.python.modules import source_roots
from fixer_bot.repo.tree import Tree
from fixer_bot.repo.workspace import Workspace
from fixer_bot.running.installation import Installation, inspect_installation
from fixer_bot.running.interpreter import Interpreter
from fixer_bot.running.isolation import confinement
from fixer_bot.running.launcher import Job, Launcher, Stage, passed_variables
from fixer_bot.running.testing.pytest_options import pytest_options
from fixer_bot.running.testing.related import related_tests
from fixer_bot.running.testing.suite import SuiteRun, run_suite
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
        self._workspace, self.base, self._python = workspace, base, python
        self._settings, self.budget, self._sandbox, self._network = settings, budget, sandbox, allow_network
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
        return confinement.describe(self.mechanism, self._network)

    @cached_property
    def installation(self) -> Installation:
        return inspect_installation(self._python.executable, self._root)

    @property
    def conditions(self) -> str:
        """All besides the tree that can change how tests end."""
        carried = [(path, (self._root / path).stat().st_mtime_ns) for path in self._workspace.carried]
        variables = sorted(passed_variables(self._settings.pass_env).items())
        return ascii((self.installation.stamp, self.isolation, self._settings, carried, variables))

    @contextmanager
    def _stage(self, name: str, tree: Tree) -> Iterator[Stage]:
        if self._sandbox == "require" and self.mechanism == "none":
            raise CannotFinish(
                "--sandbox require: this machine can't isolate code, so none was run; "
                "install bubblewrap and allow unprivileged user namespaces"
            )
        launcher = Launcher(
            self._root, self.installation, self.mechanism, self._network, self._settings.pass_env
        )
        folder, options = self._workspace.checkout_to_run(name, tree), json.dumps(pytest_options(self.base))
        temporary = self._workspace.cache("stages")
        with launcher.stage(folder, source_roots(tree), temporary, FIXER_BOT_PYTEST_OPTIONS=options) as stage:
            for command in self._settings.setup:
                ended = stage.shell(command, self.timeout())
                if ended.code != 0:
                    self.budget.timeout()
                    raise CannotRun(f"the setup command `{command}` fails: {ended.tail or 'it says nothing'}")
            yield stage

    @contextmanager
    def stage(self, tree: Tree) -> Iterator[Stage]:
        """A scratch copy of `tree` that nothing else is using, ready to run code in."""
        with self._naming:
            name = next(name for number in itertools.count() if (name := f"run-{number}") not in self._busy)
            self._busy.add(name)
        try:
            with self._stage(name, tree) as stage:
                yield stage
        finally:
            self._busy.discard(name)

    def timeout(self) -> float:
        """How long one run of foreign code may take."""
        return self.budget.timeout(self._settings.test_timeout)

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

    def related_tests(self, tree: Tree, changed: Sequence[str]) -> list[str]:
        return related_tests(tree, changed)

    def run_tests(
        self, tree: Tree, tests: Sequence[str], limits: Mapping[str, float] | None = None
    ) -> SuiteRun:
        """Run files or test ids under pytest, or else the project's `test-command`."""
        command = self._settings.test_command or [*pytest_options(self.base), "--tb=short", "--", *tests]
        with self.stage(tree) as stage:
            run = run_suite(stage, command, self.timeout(), limits or {})
        # Tests that never ran on the base would count as having no past, and could then break unseen.
        if run.killed and tree == self.base:
            raise CannotFinish("the tests were killed on the base, perhaps for lack of memory; run again")
        if run.timed_out:
            self.budget.timeout()  # the run's own limit is not the tests' fault
        return run
