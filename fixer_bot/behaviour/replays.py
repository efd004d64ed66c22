"""Both sides of a change on the calls that tests and examples really make, and on calls near those.

    seen = compare(runner, Edits(change), examples, ["tests/test_help.py::test_usage"])
    [(pair.input, pair.before.text, pair.after.text) for pair in seen.pairs if pair.differs]

Only the changed tree is started. `running/worker/behaviour` says how the old code gets into that process.
"""

import json
import operator
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from fixer_bot.behaviour.plan import Edits
from fixer_bot.behaviour.scripts import steps_with_scripts
from fixer_bot.errors import CannotFinish
from fixer_bot.issue.model import Example
from fixer_bot.python.configuration import folders_above
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.running.cores import side_by_side, usable_cores
from fixer_bot.running.launcher import Stage
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.outcomes import file_of
from fixer_bot.running.testing.suite import Limits, suite_of
from fixer_bot.running.worker.behaviour import records
from fixer_bot.secrets.masking import mask

# Shares of `test-budget`, which is 30 CPU seconds unless it is set.
_FOR_AN_EXAMPLE = 1 / 20
_FOR_REPLAYS_IN_TESTS = 1 / 12
FOR_THE_TESTS_THEMSELVES = 1 / 30
_FOR_A_STEP = 1 / 10
_MOST_EXAMPLES = 2


@dataclass(frozen=True)
class Outcome:
    """The fields are those of `records.Outcome`."""

    text: str
    error: str
    deliberate: bool
    place: str
    effects: dict[str, str]
    lines: list[str]

    @property
    def crashes(self) -> bool:
        return bool(self.error) and not self.deliberate


@dataclass(frozen=True)
class Pair:
    """One input on both sides. `call` is the real call that it is, or is a variation of."""

    input: str
    varied: str
    nature: records.Nature
    differs: bool
    before: Outcome
    after: Outcome
    cause: str
    call: "Call" = field(repr=False, compare=False)

    @property
    def is_from_outside(self) -> bool:
        """Whether a user could give this input. Inner callers, or a constructor, may rule others out."""
        real = self.call.real
        is_of_a_good_call = real is not None and not real.after.error  # a test may pass nonsense on purpose
        return self.call.is_direct and is_of_a_good_call and "." not in self.varied


@dataclass(eq=False)
class Call:
    """A call that was really made. Statements of the example have no path, function or line."""

    origin: str
    path: str
    function: str
    line: int
    is_direct: bool
    twins: list[records.TwinReplay]
    pairs: list[Pair] = field(default_factory=list)

    @property
    def real(self) -> Pair | None:
        return next((pair for pair in self.pairs if not pair.varied), None)


@dataclass
class Comparison:
    calls: list[Call] = field(default_factory=list)
    unrepeatable: int = 0
    unsteady: int = 0
    ran_out_of_time: bool = False
    needed_lines: list[str] = field(default_factory=list)

    @property
    def pairs(self) -> list[Pair]:
        return [pair for call in self.calls for pair in call.pairs]

    def absorb(self, other: "Comparison") -> None:
        self.calls += other.calls
        self.unrepeatable += other.unrepeatable
        self.unsteady += other.unsteady
        self.ran_out_of_time |= other.ran_out_of_time
        self.needed_lines += other.needed_lines


def compare(
    runner: Runner, edits: Edits, examples: Sequence[Example] = (), tests: Sequence[str] = ()
) -> Comparison:
    """Each example costs a start of Python, and the tests together one of their runner."""
    scripts = [example for example in examples if example.kind == "code"][:_MOST_EXAMPLES]
    runs = [partial(_in_example, runner, edits, example) for example in scripts]
    if tests:
        runs.append(partial(_in_tests, runner, edits, tests))
    # Each run at once takes a scratch copy, and with the network open two would share one database.
    at_once = len(runs) <= usable_cores() and not runner.has_network
    seen = Comparison()
    for part in side_by_side(operator.call, runs, at_once=at_once):
        seen.absorb(part)
    return seen


def differing_input(
    runner: Runner, one: Tree, other: Tree, examples: Sequence[Example], tests: Sequence[str] = ()
) -> Pair | None:
    """An ordinary input near a real call on which two patches disagree. `before` is what `one` does."""
    edits = Edits(Change.between(one, other))
    pairs = compare(runner, edits, examples, tests).pairs if edits.files else []
    answers = (pair for pair in pairs if pair.input and not (pair.before.error and pair.after.error))
    return next(
        (pair for pair in answers if pair.differs and pair.nature != "odd" and pair.is_from_outside), None
    )


def _in_example(runner: Runner, edits: Edits, example: Example) -> Comparison:
    with runner.stage(edits.change.candidate) as stage:
        _write_plan(stage, edits, [], runner.settings.test_budget * _FOR_AN_EXAMPLE)
        _ask_worker(runner, stage, "behaviour.example", steps=steps_with_scripts(example))
        return _read_report(stage)


def _in_tests(runner: Runner, edits: Edits, tests: Sequence[str]) -> Comparison:
    budget, tree = runner.settings.test_budget, edits.change.candidate
    for_replays = budget * _FOR_REPLAYS_IN_TESTS
    files = sorted(set(map(file_of, tests)))
    with runner.stage(tree) as stage:
        if not runner.settings.test_command and all(_needs_no_runner(test, tree) for test in tests):
            _write_plan(stage, edits, files, for_replays)
            if _ask_worker(runner, stage, "behaviour.plain_tests", tests=list(tests)):
                return _read_report(stage)
        _write_plan(stage, edits, files, for_replays)
        allowance = for_replays + budget * FOR_THE_TESTS_THEMSELVES
        limits = Limits(allowance=allowance, per_test=budget * _FOR_A_STEP)
        probed = edits.change.only(lambda file: file.path in edits.files)
        suite_of(runner).run_in(stage, tests, limits, probed=probed, watcher="behaviour.recording")
        return _read_report(stage)


def _needs_no_runner(test: str, tree: Tree) -> bool:
    """A bare function, with no fixture, mark or `conftest.py` to serve it."""
    path, _, name = test.partition("::")
    if path not in tree or any(f"{folder}conftest.py" in tree for folder in folders_above(path)):
        return False
    return re.search(rf"(?m)^$\ndef {re.escape(name)}\(\)", tree.text(path)) is not None


def _ask_worker(runner: Runner, stage: Stage, module: str, **request: object) -> object:
    """None where the code ends its process. What was reported until then still holds."""
    with stage.job(module) as job:
        job.send(
            {"folder": str(stage.private), "timeout": runner.settings.test_budget * _FOR_A_STEP, **request}
        )
        timeout = runner.timeout()
        with suppress(CannotFinish):
            return job.receive(timeout)
    return None


def _write_plan(stage: Stage, edits: Edits, test_files: list[str], seconds: float) -> None:
    plan = records.Plan(
        root=f"{stage.folder}/",
        files=edits.files,
        constants=edits.constants,
        test_files=test_files,
        seconds=seconds,
    )
    (stage.private / records.PLAN_FILE).write_text(json.dumps(plan))
    (stage.private / records.REPORT_FILE).write_bytes(b"")


def _read_report(stage: Stage) -> Comparison:
    seen = Comparison()
    for row in _rows(stage):
        call = Call(row["origin"], row["path"], row["function"], row["line"], row["is_direct"], row["twins"])
        for replay in row["replays"]:
            before, after = replay["before"], replay["after"]
            about = (replay["input"], replay["varied"], replay["nature"], records.differ(before, after))
            call.pairs.append(Pair(*about, Outcome(**before), Outcome(**after), replay["cause"], call))
        seen.absorb(Comparison([], row["unrepeatable"], row["unsteady"], row["is_last"], row["needed_lines"]))
        # A secret with one letter changed is as good as the secret, and masking would not know it.
        first = next((pair.input for pair in call.pairs if pair.input), "")
        if mask(first) != first:
            seen.unrepeatable += len(call.pairs)
        else:
            seen.calls.append(call)
    return seen


def _rows(stage: Stage) -> Iterator[records.Recorded]:
    report = (stage.private / records.REPORT_FILE).read_text().replace(f"{stage.folder}/", "")
    for line in report.splitlines():
        with suppress(ValueError):  # the last line of a killed run
            yield json.loads(line)
