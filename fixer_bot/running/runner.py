"""Everything that runs foreign code goes through a `Runner`."""

import itertools
import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish
from fixer_bot.issue.model import Example, Issue
from fixer_bot.processes import Exit
from fixer_bot.python.modules import own_packages, source_roots
from fixer_bot.repo.tree import Tree
from fixer_bot.repo.workspace import Workspace
from fixer_bot.reproduction.reproducing import Reproduction, reproduce
from fixer_bot.reproduction.trial import CannotRun, Trial, trial_of
from fixer_bot.running.installation import Installation, inspect_installation
from fixer_bot.running.interpreter import Interpreter
from fixer_bot.running.isolation import confinement
from fixer_bot.running.launcher import Job, Launcher, Stage, passed_variables
from fixer_bot.running.testing.pytest_options import pytest_options
from fixer_bot.running.testing.related import related_tests
from fixer_bot.running.testing.suite import SuiteRun, run_suite
from fixer_bot.settings.project import Settings

_STEP_SECONDS = 30.0
_HANG_SECONDS = 1.5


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
        self._workspace, self._base, self._python = workspace, base, python
        self._settings, self._budget, self._sandbox, self._network = settings, budget, sandbox, allow_network
        self._root = base.objects.git.folder
        self._busy: set[str] = set()
        self._naming, self._reproducing = threading.Lock(), threading.Lock()
        self._reproductions: dict[tuple[Example, ...], Reproduction] = {}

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
        folder, options = self._workspace.checkout(name, tree), json.dumps(pytest_options(self._base))
        temporary = self._workspace.cache("stages")
        with launcher.stage(folder, source_roots(tree), temporary, FIXER_BOT_PYTEST_OPTIONS=options) as stage:
            for command in self._settings.setup:
                ended = stage.shell(command, self._timeout())
                if ended.code != 0:
                    self._budget.timeout()
                    raise CannotRun(f"the setup command `{command}` fails: {ended.tail or 'it says nothing'}")
            yield stage

    @contextmanager
    def _free_stage(self, tree: Tree) -> Iterator[Stage]:
        with self._naming:
            name = next(name for number in itertools.count() if (name := f"run-{number}") not in self._busy)
            self._busy.add(name)
        try:
            with self._stage(name, tree) as stage:
                yield stage
        finally:
            self._busy.discard(name)

    def _timeout(self) -> float:
        return self._budget.timeout(self._settings.test_timeout)

    @contextmanager
    def job(self, name: str, tree: Tree, module: str) -> Iterator[Job]:
        """A worker module serving in the scratch tree `name`."""
        with self._stage(name, tree) as stage, stage.job(module) as job:
            yield job

    def run_command(self, tree: Tree, shell_command: str, timeout: float) -> Exit:
        try:
            with self._free_stage(tree) as stage:
                return stage.shell(shell_command, timeout)
        except CannotRun as error:
            return Exit(1, "", str(error))

    def related_tests(self, tree: Tree, changed: Sequence[str]) -> list[str]:
        return related_tests(tree, changed)

    def run_tests(
        self, tree: Tree, tests: Sequence[str], limits: Mapping[str, float] | None = None
    ) -> SuiteRun:
        """Run files or test ids under pytest, or else the project's `test-command`."""
        command = self._settings.test_command or [*pytest_options(self._base), "--tb=short", "--", *tests]
        with self._free_stage(tree) as stage:
            run = run_suite(stage, command, self._timeout(), limits or {})
        # Tests that never ran on the base would count as having no past, and could then break unseen.
        if run.killed and tree == self._base:
            raise CannotFinish("the tests were killed on the base, perhaps for lack of memory; run again")
        if run.timed_out:
            self._budget.timeout()  # the run's own limit is not the tests' fault
        return run

    def reproduce(self, issue: Issue) -> Reproduction:
        """Run the issue's examples on the base, and settle what each must do."""
        with self._reproducing:
            if issue.examples not in self._reproductions:
                run = partial(self._evaluate, self._base)
                self._reproductions[issue.examples] = reproduce(issue, self._base, run)
            return self._reproductions[issue.examples]

    def run_examples(self, tree: Tree, examples: Sequence[Example]) -> Trial:
        """Whether examples that `reproduce` settled do what they should, in a fresh process."""
        try:
            return trial_of([(example, self._evaluate(tree, example)) for example in examples])
        except CannotRun as error:
            return Trial(False, str(error))

    def _evaluate(self, tree: Tree, example: Example, hangs: bool = False, **request: Any) -> dict[str, Any]:
        if example.kind == "pytest" and self.installation.why_no_pytest:
            raise CannotRun(self.installation.why_no_pytest)
        patience = self._timeout()
        reply: dict[str, Any] | None
        with self._free_stage(tree) as stage:
            if example.kind == "command":
                reply = _command_reply(stage.shell(example.target, patience))
            else:
                hangs = hangs or any(check.was.startswith("Hang") for check in example.checks)
                seconds = min(_HANG_SECONDS if hangs else _STEP_SECONDS, patience / 4)
                request |= {"example": asdict(example), "timeout": seconds, "patience": patience}
                with stage.job("examples") as job:
                    job.send({"trace": False, "packages": own_packages(tree), **request})
                    answer = job.receive(patience + 5)
                # The worker outlives whatever the example does, so its silence is no fault of the example's.
                if answer is None:
                    self._budget.timeout()
                    raise CannotFinish("the worker that runs the example doesn't answer; run it again")
                reply = answer["reply"]
        self._budget.timeout()
        if reply is None:
            raise CannotRun("the example kills its process, or can't be interrupted")
        if reply["shadowed"]:
            raise CannotRun(f"the example imports {reply['shadowed'][0]}, and not this repository's code")
        return reply


def _command_reply(ended: Exit) -> dict[str, Any]:
    """A command as an example of one step, in the worker's terms."""
    kind = "Hang" if ended.code is None else f"exit {ended.code}"
    error = {"type": kind, "message": ended.tail, "frames": []} if ended.code != 0 else None
    step = {"error": error, "printed": "", "value": None, "lines": {}}
    return {"checks": [error is None], "steps": [step], "shadowed": []}
