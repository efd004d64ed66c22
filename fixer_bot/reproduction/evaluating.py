"""Running examples on a scratch copy of a tree. One worker serves them all, each in a fresh fork."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import cached_property
from typing import cast

from fixer_bot.errors import CannotFinish, CannotRun
from fixer_bot.issue.model import Example
from fixer_bot.processes import Exit
from fixer_bot.python.modules import own_packages
from fixer_bot.repo.tree import Tree
from fixer_bot.running.launcher import Job, Stage
from fixer_bot.running.runner import Runner
from fixer_bot.running.worker import records
from fixer_bot.running.worker.records import HANG, ExampleRecord, Failure, Questions, Reply, Request

# CPU seconds for one step.
STEP_SECONDS = 30.0
HANG_SECONDS = 8.0  # where the issue speaks of a hang: long enough that a slow step is not taken for it
RETRACE_SECONDS = 1.5  # for a step that is known not to finish, to see which lines it runs
_SHARES = {"code": 1 / 4, "pytest": 1 / 10}  # of the time for the whole run, which no step may exceed
_SLACK_SECONDS = 5


@contextmanager
def open_evaluator(runner: Runner, tree: Tree) -> Iterator["Evaluator"]:
    with ExitStack() as stack:
        yield Evaluator(runner, tree, stack)


class Evaluator:
    """Nothing is checked out or started before the first run."""

    def __init__(self, runner: Runner, tree: Tree, stack: ExitStack) -> None:
        self.tree, self._runner, self._stack = tree, runner, stack

    @cached_property
    def _stage(self) -> Stage:
        return self._stack.enter_context(self._runner.stage(self.tree))

    @cached_property
    def _job(self) -> Job:
        return self._stack.enter_context(self._stage.job("examples"))

    @cached_property
    def _packages(self) -> list[str]:
        return own_packages(self.tree)

    def run(
        self,
        example: Example,
        seconds: float = STEP_SECONDS,
        *,
        ask: Questions | None = None,
        trace: bool = False,
    ) -> Reply:
        runner, patience = self._runner, self._runner.timeout()
        if example.kind == "pytest" and runner.installation.why_no_pytest:
            raise CannotRun(runner.installation.why_no_pytest)
        if example.kind == "command":
            answer = {"reply": _command_reply(self._stage.shell(example.target, patience))}
        else:
            request = Request(
                example=cast(ExampleRecord, asdict(example)),
                questions=ask,
                trace=trace,
                packages=self._packages,
                timeout=min(seconds, patience * _SHARES[example.kind]),
                patience=patience,
            )
            self._job.send(request)
            answer = self._job.receive(patience + _SLACK_SECONDS)
        runner.budget.timeout()
        # The worker outlives whatever the example does, so its silence is no fault of the example's.
        if answer is None:
            raise CannotFinish("the worker that runs the example doesn't answer; run it again")
        reply: Reply | None = answer["reply"]
        if reply is None:
            raise CannotRun("the example kills its process, or can't be interrupted")
        if reply["shadowed"]:
            raise CannotRun(f"the example imports {reply['shadowed'][0]}, and not this repository's code")
        return reply


def _command_reply(ended: Exit) -> Reply:
    """A command as an example of one step, in the worker's terms."""
    step = records.empty_result()
    if ended.code != 0:
        kind = HANG if ended.code is None else f"exit {ended.code}"
        step["error"] = Failure(type=kind, kinds=[kind], message=ended.tail, deliberate=False, frames=[])
    return Reply(steps=[step], checks=[ended.code == 0], shadowed=[])
