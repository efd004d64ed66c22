"""Tests that a model wrote from the issue alone, as the judge of a change that it never saw."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from fixer_bot.context import Context, Declined
from fixer_bot.models.prompts import shortened
from fixer_bot.python.roles import is_python, roles_of
from fixer_bot.python.syntax import functions, lines_of, parse
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding, Proof, Verdict
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.outcomes import SuiteRun, file_of, function_of
from fixer_bot.running.testing.suite import suite_of
from fixer_bot.settings.rulebook import finding
from fixer_bot.text import plural

FURTHER_CASE = "independent/further-case"
_MOST_FINDINGS = 5
_LONGEST_DETAIL, _LONGEST_SOURCE = 600, 2500  # characters


@dataclass(frozen=True)
class IndependentTests:
    """Test files, and the ids of the new tests in them by how each ends on the base.

    `further` are those for cases that their writer thought of, where the others are the issue's own. They
    only warn: many right patches fail one, and most wrong ones fail the issue's own cases too.
    """

    files: Mapping[str, bytes]
    failing: tuple[str, ...]
    passing: tuple[str, ...]
    further: tuple[str, ...] = ()

    def run_on(self, change: Change, runner: Runner) -> SuiteRun:
        """With the base's own test files around them, so that a patch can't help itself to a pass."""
        base = change.base
        edited = filter(roles_of(base).is_test, change.paths)
        originals = {path: base.read(path) if path in base else None for path in edited}
        tree = change.candidate.edited({**originals, **self.files})
        tests = dict.fromkeys(map(function_of, (*self.failing, *self.passing)))
        return suite_of(runner).run(tree, list(tests))

    def not_passed_in(self, run: SuiteRun) -> list[str]:
        return [test for test in (*self.failing, *self.passing) if run.outcomes.get(test) != "passed"]


Writer = Callable[[Context], IndependentTests | Declined | None]  # None where no test is called for


@dataclass(frozen=True)
class Independent:
    write: Writer
    name: str = "independent"

    def review(self, change: Change, context: Context) -> Verdict:
        if context.runner is None:
            return Verdict.skipped("nothing is run without --run")
        if context.issue is None:
            return Verdict.skipped("no issue to write a test from")
        if not context.ask_models:
            return Verdict.skipped("it judges only a submission")
        tests = self.write(context)
        if tests is None:
            return Verdict.skipped("no model is asked for a test of this change without --tester")
        if isinstance(tests, Declined):
            skipped = Verdict.skipped(f"no test was kept: {tests.reason}")
            return replace(skipped, unchecked=("no independent test could be written",))
        return _verdict(tests, tests.run_on(change, context.runner), change.base, context.dispute)


def _verdict(tests: IndependentTests, run: SuiteRun, base: Tree, dispute: str) -> Verdict:
    failed, total = tests.not_passed_in(run), len(tests.failing) + len(tests.passing)
    stated = [test for test in failed if test not in tests.further]
    further = [test for test in failed if test in tests.further]
    rule = "independent/disputed" if dispute else "independent/fails"
    rules = [(rule, test) for test in stated] + [(FURTHER_CASE, test) for test in further]
    written = base.edited(tests.files)
    findings = tuple(_finding(rule, test, run, written, dispute) for rule, test in rules[:_MOST_FINDINGS])
    if stated:
        disputed = ", which the patch's author disputes" if dispute else ""
        return Verdict(findings, f"{len(failed)} of {total} written from the issue alone fail{disputed}")
    mended = [test for test in tests.failing if test not in failed]
    detail = f"{plural(len(mended), 'test')} written from the issue alone failed before"
    proof = Proof("independent-test", f"{detail} and pass now: {', '.join(mended)}")
    ending = (
        f"{len(further)} of {total} fail, on cases that it doesn't give"
        if further
        else f"all {total} pass now"
    )
    outdated = tuple(test for test in mended if _is_in(base, test))
    return Verdict(findings, f"{detail}; {ending}", proof=(proof,), outdated=outdated)


def _is_in(tree: Tree, test: str) -> bool:
    path, _, name = function_of(test).partition("::")
    return path in tree and name in _tests_in(tree.text(path))


def _finding(rule: str, test: str, run: SuiteRun, written: Tree, dispute: str) -> Finding:
    said = run.messages.get(test) or run.messages.get(file_of(test)) or f"it did not run ({run.last_words})"
    found = finding(
        rule,
        None,
        None,
        test=test,
        detail=shortened(said, _LONGEST_DETAIL),
        source=shortened(_source_of(test, written), _LONGEST_SOURCE),
        dispute=dispute,
    )
    return replace(found, needs_approval=rule == "independent/disputed")


def new_tests(base: Tree, tree: Tree) -> list[str]:
    """New files whole, and in the others each test that is new or changed."""
    wanted = []
    for path in Change.between(base, tree).paths:
        if path not in tree or not is_python(path):
            continue
        old = _tests_in(base.text(path)) if path in base else {}
        new = [name for name, source in _tests_in(tree.text(path)).items() if old.get(name) != source]
        if path in base:
            wanted += [f"{path}::{name}" for name in new]
        elif new:
            wanted.append(path)
    return wanted


def _tests_in(source: str) -> dict[str, str]:
    """The source of each test function, by its id within the file."""
    module, lines = parse(source), source.split("\n")
    found = {}
    for name, function in functions(module) if module else ():
        if function.name.startswith("test"):
            span = lines_of(function)
            found[name.replace(".", "::")] = "\n".join(lines[span.start - 1 : span.stop - 1])
    return found


def _source_of(test: str, tree: Tree) -> str:
    """A test may be inherited, so its own name is the fallback."""
    path, _, name = function_of(test).partition("::")
    sources = _tests_in(tree.text(path)) if path in tree else {}
    alike = (source for other, source in sources.items() if other.split("::")[-1] == name.split("::")[-1])
    return sources.get(name) or next(alike, "")
