"""A conversation that never sees the patch, and writes tests from the issue.

A test that fails on the base may fail after any fix too, by a slip in a line that was never reached. So the
writer is asked for a trial fix of its own, which its tests must pass, and which nobody else ever sees.
"""

import re
from dataclasses import dataclass, replace

from fixer_bot.context import Context, Declined, Recall
from fixer_bot.errors import CannotFinish, CannotRun
from fixer_bot.events import Progress
from fixer_bot.generators.model.conversation import Conversation, Role, Stop
from fixer_bot.generators.model.opening import locations_for, part_limit, surroundings
from fixer_bot.generators.model.tools.desk import Action, Desk, Misuse
from fixer_bot.generators.model.tools.editing import changed_paths
from fixer_bot.generators.model.tools.running import trace_of
from fixer_bot.models import Model
from fixer_bot.models.prompts import quoted, render
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.independent import IndependentTests, new_tests
from fixer_bot.running.testing.outcomes import SuiteRun, file_of, function_of, is_single_test
from fixer_bot.running.testing.suite import suite_of

STEPS = 40
_FAILURES_SHOWN = 4
_ASSERTION = re.compile(r"(AssertionError|assert|Failed)\b")
# A name or a call that doesn't exist. An operator's `TypeError` is raised in the test too, but is the code's.
_SLIP = re.compile(r"(Name|Import|ModuleNotFound|Attribute|Syntax)Error\b|TypeError: .*\bargument")
_FRAME = re.compile(r'^\s*File "([^"]+)", line \d+|^(\S+\.py):\d+', re.MULTILINE)


@dataclass(frozen=True)
class Tester:
    model: Model
    is_required: bool  # it was named, so a run can't do without it

    def _is_wanted(self, context: Context) -> bool:
        """Unless it was named: the free engine's patch stays free, and a lint finding is its own proof."""
        has_findings = context.issue is not None and bool(context.issue.findings)
        return self.is_required or (bool(context.model_drafts) and not has_findings)

    def write(self, context: Context) -> IndependentTests | Declined | None:
        """Once a run, from the base and the issue: no attempt and no memory of one reaches the model."""
        assert context.runner
        if not self._is_wanted(context):
            return None
        blind = replace(context, attempts=(), memory=Recall(), dispute="", judge=None)
        return context.runner.once(Tester, lambda: self._written(blind))

    def _written(self, context: Context) -> IndependentTests | Declined:
        context.emit(Progress("Writing an independent test"))
        try:
            return _Writing(self.model, context).result()
        except CannotFinish as error:
            if self.is_required:
                raise
            return Declined(str(error))


class _Writing:
    def __init__(self, model: Model, context: Context) -> None:
        assert context.issue and context.runner
        self._model, self._issue, self._runner = model, context.issue.text, context.runner
        self._desk = Desk(context, context.base, model.code_tokens())
        self._locations = locations_for(context)
        self._queried: set[Tree] = set()

    def result(self) -> IndependentTests | Declined:
        submit = Action(
            "submit", self._submit, {"summary": str}, {"stated": str}, described_as="submit-tests"
        )
        outcome = Conversation(self._model, self._desk, Role("tester", self._opening, [submit], STEPS)).hold()
        assert isinstance(outcome, IndependentTests | Declined)
        return outcome

    def _opening(self, room: int) -> str:
        task = render("test-task", issue=quoted(self._issue, part_limit(room)))
        return "\n\n".join([task, *surroundings(self._desk, self._locations, room // 2)])

    def _submit(self, desk: Desk, summary: str, stated: str = "") -> str:
        base = desk.context.base
        written = [path for path in changed_paths(base, desk.tree) if path in desk.tree]
        files = {path: desk.tree.read(path) for path in written if roles_of(base).is_test(path)}
        tree = base.edited(files)
        tests, run = self._on_the_base(files, tree)
        tests = _with_further(tests, stated)
        if slips := [test for test in tests.failing if self._is_slip(test, run)]:
            raise Misuse(render("test-slips", failures=_failures(desk, run, slips)))
        has_trial_fix = any(path in base and roles_of(base).is_product_code(path) for path in written)
        if has_trial_fix:
            self._require_to_pass(tests, Change.between(base, desk.tree))
            raise Stop(tests)
        # With no fix to show that an error is the issue's fault, its words have to.
        doubtful = [test for test in tests.failing if not is_reported(run.messages[test], self._issue)]
        if doubtful and tree not in self._queried:
            self._queried.add(tree)
            return render("test-doubtful", failures=_failures(desk, run, doubtful))
        raise Stop(tests)

    def _on_the_base(self, files: dict[str, bytes], tree: Tree) -> tuple[IndependentTests, SuiteRun]:
        wanted = new_tests(self._desk.context.base, tree)
        if not wanted:
            raise Misuse("Not kept: no test file holds a new test.")
        try:
            run = suite_of(self._runner).run(tree, wanted)
        except CannotRun as error:
            raise Misuse(f"Not kept: no test ran. {error}") from None
        failing, passing = _among(wanted, run.having("failed")), _among(wanted, run.having("passed"))
        if unloaded := [test for test in run.having("failed") if test in files]:
            raise Misuse(f"Not kept: a file doesn't load.\n{_failures(self._desk, run, unloaded)}")
        if not failing:
            ending = f"all {len(passing)} pass" if passing else f"none ran ({run.last_words})"
            raise Misuse(f"Not kept: on the project as it was, {ending}.")
        return IndependentTests(files, failing, passing), run

    def _is_slip(self, test: str, run: SuiteRun) -> bool:
        return is_slip(run.messages[test], trace_of(test, run), self._issue)

    def _require_to_pass(self, tests: IndependentTests, trial_fix: Change) -> None:
        run = tests.run_on(trial_fix, self._runner)
        if unmet := tests.not_passed_in(run):
            raise Misuse(render("test-unmet", failures=_failures(self._desk, run, unmet)))


def _with_further(tests: IndependentTests, stated: str) -> IndependentTests:
    """`stated` names the tests of the issue's own cases. Where it is empty, they all are."""
    names = {function_of(word).rpartition("::")[2] for word in re.split(r"[\s,]+", stated) if word}
    if not names:
        return tests
    named = {test: function_of(test).rpartition("::")[2] for test in (*tests.failing, *tests.passing)}
    if unknown := names.difference(named.values()):
        raise Misuse(f"Not kept: `stated` names {min(unknown)}, which is none of the new tests that ran.")
    further = tuple(test for test, name in named.items() if name not in names)
    if set(tests.failing).issubset(further):
        raise Misuse("Not kept: every test in `stated` passes on the project as it was.")
    return replace(tests, further=further)


def _among(wanted: list[str], tests: list[str]) -> tuple[str, ...]:
    """A project's own `test-command` runs more than it is asked for."""
    single = filter(is_single_test, tests)
    return tuple(test for test in single if function_of(test) in wanted or file_of(test) in wanted)


def _kind_of(message: str) -> str:
    return message.partition(":")[0].rpartition(".")[2].strip()


def is_reported(message: str, issue: str) -> bool:
    """Whether a failure is a wrong result, or an error that the issue names by its kind or its subject."""
    if _ASSERTION.match(message):
        return True
    subjects = re.findall(r"'([\w.]+)'", message.partition(" from ")[0])[-1:]
    return any(re.search(rf"\b{re.escape(word)}\b", issue) for word in [_kind_of(message), *subjects] if word)


def is_slip(message: str, traceback: str, issue: str) -> bool:
    """Whether the test's own code is at fault, so that it would fail after any fix."""
    frames = ["".join(frame) for frame in _FRAME.findall(traceback)]
    is_raised_in_test = not frames or roles_of(None).is_test(frames[-1])
    return bool(_SLIP.match(message)) and is_raised_in_test and not is_reported(message, issue)


def _failures(desk: Desk, run: SuiteRun, tests: list[str]) -> str:
    shown, limit = tests[:_FAILURES_SHOWN], desk.characters // _FAILURES_SHOWN
    parts = [f"{test}\n{quoted(trace_of(test, run), limit)}" for test in shown]
    if others := tests[_FAILURES_SHOWN:]:
        parts.append(f"And these: {', '.join(others)}")
    return "\n".join(parts)
