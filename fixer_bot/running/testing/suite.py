"""A project's tests, run as the project runs them, with an outcome for each under any runner.

    suite = suite_of(runner)
    run = suite.run(tree, ["tests/test_cart.py", "tests/test_tax.py::TaxTests::test_zero"])
    run.having("failed"), run.tracebacks
    suite.command(run.having("failed"))    # "python manage.py test tests.test_tax.TaxTests.test_zero"

Ids have this form whatever the runner, and start at the top of the repository. Which runners there are, and
how they are configured, is always read from the base.
"""

import json
import posixpath
import re
import shlex
import shutil
import signal
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from fixer_bot.errors import CannotFinish
from fixer_bot.processes import Exit
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.running.installation import WORKER
from fixer_bot.running.launcher import Stage
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.history import History
from fixer_bot.running.testing.outcomes import WHOLE_COMMAND, SuiteRun, file_of, read_report
from fixer_bot.running.testing.packages import files_by_package
from fixer_bot.running.testing.pytest_options import pytest_configuration
from fixer_bot.running.testing.ranking import clues_of_files, nearest_first
from fixer_bot.running.testing.runners import Command, Pytest, TestRunner, Unittest, likely_runners
from fixer_bot.running.worker.testing import records

CURE = (
    "Install what the tests need, or name their environment with --python; `fixer-bot doctor` tries them. "
    "The settings `test-command`, `setup`, `pass-env` and `carry`, and --allow-network, help with the rest."
)
_LEAST_COST = 0.5  # CPU seconds charged for a run that reports nothing


@dataclass(frozen=True)
class Limits:
    """Ids in `omit` and `must` may also name a whole function, class or file. Zero means no limit."""

    omit: Collection[str] = ()
    allowance: float = 0  # CPU seconds, after which only the tests in `must` still start
    must: Collection[str] = ()
    per_test: float = 0  # CPU seconds, after which a test is interrupted as "slow"


NO_LIMITS = Limits()
_TRIAL = Limits(allowance=2, per_test=2)  # enough tests to see whether a runner suits them


def suite_of(runner: Runner) -> "Suite":
    return runner.once(Suite, lambda: Suite(runner))


class Suite:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._history_folder = runner.workspace.cache("tests")
        self.history = History.read(self._history_folder)
        self._listings: dict[Tree, dict[str, str]] = {}

    @cached_property
    def _base_files(self) -> dict[str, list[str]]:
        return files_by_package(self._runner.base)

    def _candidates(self, package: str) -> list[TestRunner]:
        """The runners that find tests in a package come first."""

        def find() -> list[TestRunner]:
            base, line = self._runner.base, self._runner.settings.test_command
            if line:
                return [Command("", line)]
            likely = likely_runners(base, package, has_pytest=self._has_pytest)
            files = self._base_files.get(package, [])
            return [runner for runner in likely if runner.test_files(base, files)] or likely

        return self._runner.once((Suite, package), find)

    @property
    def _has_pytest(self) -> bool:
        is_pytest_itself = "src/_pytest/__init__.py" in self._runner.base
        return is_pytest_itself or not self._runner.installation.why_no_pytest

    def runner_of(self, package: str) -> TestRunner:
        candidates = self._candidates(package)
        remembered = self.history.runners.get(package)
        return next((runner for runner in candidates if _in_words(runner) == remembered), candidates[0])

    def files(self, tree: Tree) -> dict[str, str]:
        """Every test file of a tree, with its package."""
        if tree not in self._listings:
            listing: dict[str, str] = {}
            for package, files in files_by_package(tree).items():
                known = self.package_of(posixpath.join(package, "_"))
                listing |= dict.fromkeys(self._candidates(known)[0].test_files(tree, files), known)
            self._listings[tree] = listing
        return self._listings[tree]

    def package_of(self, test: str) -> str:
        folder = posixpath.dirname(file_of(test))
        while folder and folder not in self._base_files:
            folder = posixpath.dirname(folder)
        return "" if self._runner.settings.test_command else folder

    def command(self, tests: Sequence[str] = ()) -> str:
        """The shell line that runs these tests from the top of the repository; with none, all of them."""
        chosen = self.by_package(tests) or {package: [] for package in self.files(self._runner.base).values()}
        lines = [_in_words(self.runner_of(package), own) for package, own in (chosen or {"": []}).items()]
        return " && ".join(lines)

    def command_of(self, tests: Sequence[str]) -> str:
        """The runner of the first of these tests, in words."""
        return _in_words(self.runner_of(self.package_of(tests[0] if tests else "")))

    def nearest(self, changed: Sequence[str]) -> list[str]:
        """The base's test files, those nearest to the `changed` files first."""
        base = self._runner.base
        return [
            file.path
            for file in nearest_first(base, self.files(base), clues_of_files(base, changed), self.history)
        ]

    def by_package(self, tests: Sequence[str]) -> dict[str, list[str]]:
        grouped = defaultdict(list)
        for test in tests:
            grouped[self.package_of(test)].append(test)
        return grouped

    def run(
        self, tree: Tree, tests: Sequence[str], limits: Limits = NO_LIMITS, *, probed: Change | None = None
    ) -> SuiteRun:
        """Run files or single tests. With `probed`, the run has the hits of each test on that change."""
        with self._runner.stage(tree) as stage:
            return self.run_in(stage, tests, limits, probed=probed)

    def run_in(
        self,
        stage: Stage,
        tests: Sequence[str],
        limits: Limits = NO_LIMITS,
        *,
        probed: Change | None = None,
        watcher: str = "",
    ) -> SuiteRun:
        """The same in a stage of the caller's.

        `watcher` names a module of the worker, which is loaded into the test process. Its `start(folder)`
        gets `stage.private`, and its `test_started(test)` and `test_ended(test)` each id.
        """
        whole = SuiteRun()
        for package, own in (self.by_package(tests) or {"": []}).items():
            whole.absorb(self._launch(stage, self.runner_of(package), own, limits, probed, watcher))
        return whole

    def try_runners(self, package: str, files: Sequence[str]) -> SuiteRun:
        """Try the likely runners on the base, and keep the one under which most of these tests pass."""
        runs: dict[str, SuiteRun] = {}
        for runner in self._candidates(package):
            run = runs[_in_words(runner)] = self._trial(runner, files)
            if is_convincing(run) or is_all_skipped(run):
                break
        best = max(runs, key=lambda words: len(runs[words].having("passed")))
        if runs[best].having("passed"):
            self.history.runners[package] = best
        return runs[best]

    def _trial(self, runner: TestRunner, files: Sequence[str]) -> SuiteRun:
        """One file can keep a runner from starting, as Django's GIS tests do, so some are tried alone too."""
        choices = [files]
        if runner.takes_files and len(files) > 1:
            choices += [files[:1], files[-1:]]
        with self._runner.stage(self._runner.base) as stage:
            for chosen in choices:
                run = self._launch(stage, runner, chosen, _TRIAL, None, "")
                if run.outcomes:
                    break
        return run

    def has_choice(self, package: str) -> bool:
        return len(self._candidates(package)) > 1

    def remember(self) -> None:
        self.history.save(self._history_folder)

    def _launch(
        self,
        stage: Stage,
        runner: TestRunner,
        tests: Sequence[str],
        limits: Limits,
        probed: Change | None,
        watcher: str,
    ) -> SuiteRun:
        files = list(dict.fromkeys(map(file_of, tests))) if runner.takes_files else []
        changed = [file for file in probed.files if file.new is not None] if probed else []
        plan = records.Plan(
            root=str(stage.folder),
            hooks_unittest=not isinstance(runner, Pytest),
            watcher=watcher,
            changed={file.path: changed_lines(file) for file in changed if file.path.endswith(".py")},
            data=[file.path for file in changed if not file.path.endswith(".py")],
            test_files=list(self.files(self._runner.base)),
            files=files,
            only=list(tests) if files and files != list(tests) else [],
            omit=list(limits.omit) if files else [],
            must=list(limits.must),
            allowance=limits.allowance if files or limits is _TRIAL else 0,
            cpu_limit=limits.per_test if files else 0,
            # One test that sleeps must leave time for the others.
            wall_limit=self._runner.settings.test_timeout / 3 if limits.per_test else 0,
        )
        line = f"cd {shlex.quote(runner.folder or '.')} && {{ {runner.batch_command(files)}\n}}"
        variables = _hooked(stage, plan, runner) | self._without_unreadable_filters(runner)
        ended = stage.shell(line, self._runner.timeout(), **variables)
        if ended.code is None:
            self._runner.budget.timeout()  # the run's own limit is not the tests' fault
        run = read_report(stage.private / records.REPORT_FILE, stage.folder, timed_out=ended.code is None)
        run.cpu_seconds = max(run.cpu_seconds, _LEAST_COST)
        run.last_words = _last_words(ended).replace(f"{stage.folder}/", "")
        if stage.tree == self._runner.base:
            _require_an_answer(ended, run, runner)
        if not runner.takes_files:
            _note_exit(run, ended)
        return run

    def _without_unreadable_filters(self, runner: TestRunner) -> dict[str, str]:
        configuration = pytest_configuration(self._runner.base, runner.folder)
        options = self._runner.filter_options(configuration)
        return {"PYTEST_ADDOPTS": shlex.join(options)} if options else {}


def is_convincing(run: SuiteRun) -> bool:
    """Under the wrong runner most tests fail, or none is found."""
    return len(run.having("passed")) > len(run.having("failed"))


def is_all_skipped(run: SuiteRun) -> bool:
    """As where tests want a database that is not here. That says nothing against their runner."""
    return bool(run.having("skipped")) and not run.having("passed", "failed")


def _in_words(runner: TestRunner, tests: Sequence[str] = ()) -> str:
    line = runner.command(tests)
    return f"(cd {shlex.quote(runner.folder)} && {line})" if runner.folder else line


def changed_lines(file: FileChange) -> records.ChangedLines:
    gaps = []
    for hunk in file.hunks:
        code = [line for line in hunk.removed if line.strip()[:1] not in ("", "#")]
        adds_code = any(line.strip()[:1] not in ("", "#") for line in hunk.added)
        if code and not adds_code:
            gaps.append([hunk.new_start, min(len(line) - len(line.lstrip()) for line in code)])
    return records.ChangedLines(added=sorted(file.added_lines), gaps=gaps)


def _hooked(stage: Stage, plan: records.Plan, runner: TestRunner) -> dict[str, str]:
    """Put the plan and the hooks in place, and return the variables that load them."""
    (stage.private / records.PLAN_FILE).write_text(json.dumps(plan))
    (stage.private / records.REPORT_FILE).write_bytes(b"")
    site = stage.private / "site"
    if not site.exists():
        site.mkdir()
        shutil.copy(WORKER / "testing" / "startup.py", site / "sitecustomize.py")
        (stage.private / "worker").symlink_to(WORKER)
    search = [stage.env["PYTHONPATH"]]
    if isinstance(runner, Unittest) and runner.words[0] == "-m":
        # `unittest discover -s tests` lets tests import the helpers beside them.
        search += dict.fromkeys(str((stage.folder / file).parent) for file in plan["files"])
    return {
        records.FOLDER_VARIABLE: str(stage.private),
        "PYTHONPATH": ":".join([str(site), *search]),
        "DJANGO_TEST_PROCESSES": "1",  # fixer-bot spreads the files over the cores itself
    }


def _require_an_answer(ended: Exit, run: SuiteRun, runner: TestRunner) -> None:
    """Tests that never ran on the base would count as having no past, and could then break unseen."""
    if ended.signal == signal.SIGKILL:
        raise CannotFinish("the tests were killed on the base, perhaps for lack of memory; run again")
    if ended.signal and not run.started:
        raise CannotFinish(
            f"`{runner.command()}` was ended by signal {ended.signal} as it started; try it yourself"
        )


def _note_exit(run: SuiteRun, ended: Exit) -> None:
    if ended.code == 0:
        run.outcomes[WHOLE_COMMAND] = "passed"
    elif ended.code is None and not run.outcomes:
        run.outcomes[WHOLE_COMMAND] = "slow"
    elif ended.code is not None and not run.having("failed", "slow"):
        run.fail(WHOLE_COMMAND, run.last_words)
        run.tracebacks[WHOLE_COMMAND] = ended.tail


def _last_words(ended: Exit) -> str:
    """The last line that speaks of an error, else the last of all."""
    if ended.code is None:
        return "it does not finish within test-timeout"
    lines = ended.tail.split("\n")
    return next((line for line in reversed(lines) if re.search("[Ee]rror", line)), lines[-1]).strip()
