"""Running an issue's examples: on the base to settle what they must do, then on each candidate."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from fixer_bot.errors import CannotFinish, CannotRun
from fixer_bot.issue.model import Example, Issue
from fixer_bot.processes import Exit
from fixer_bot.python.modules import own_packages
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction import reproducing
from fixer_bot.reproduction.reproducing import Reproduction
from fixer_bot.reproduction.trial import Trial, trial_of
from fixer_bot.running.runner import Runner

_STEP_SECONDS = 30.0
_HANG_SECONDS = 1.5


def reproduce(runner: Runner, issue: Issue) -> Reproduction:
    """Run the issue's examples on the base, and settle what each must do."""
    run = partial(_evaluate, runner, runner.base)
    return runner.once(("examples", issue.examples), lambda: reproducing.reproduce(issue, runner.base, run))


def run_examples(runner: Runner, tree: Tree, examples: Sequence[Example]) -> Trial:
    """Whether examples that `reproduce` settled do what they should, in a fresh process."""
    try:
        return trial_of([(example, _evaluate(runner, tree, example)) for example in examples])
    except CannotRun as error:
        return Trial(False, str(error))


def _evaluate(
    runner: Runner, tree: Tree, example: Example, hangs: bool = False, **request: Any
) -> dict[str, Any]:
    if example.kind == "pytest" and runner.installation.why_no_pytest:
        raise CannotRun(runner.installation.why_no_pytest)
    patience = runner.timeout()
    reply: dict[str, Any] | None
    with runner.stage(tree) as stage:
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
                runner.budget.timeout()
                raise CannotFinish("the worker that runs the example doesn't answer; run it again")
            reply = answer["reply"]
    runner.budget.timeout()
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
