"""Starting the workers that a repair needs, for whichever sort of example the issue has."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from typing import cast

from fixer_bot.budget import Budget
from fixer_bot.context import Context
from fixer_bot.generators.engine.repair import Problem, Repair
from fixer_bot.generators.engine.suspects.ranking import Relevance
from fixer_bot.generators.engine.trying.bench import Bench, ForkingBench
from fixer_bot.generators.engine.trying.commands import CommandBench
from fixer_bot.generators.engine.trying.connection import Connection
from fixer_bot.generators.engine.trying.nearby_tests import NearbyTests
from fixer_bot.generators.engine.trying.scripts import scripts_of
from fixer_bot.issue.model import Example
from fixer_bot.locate.ranking import Location, locate
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.running.cores import usable_cores
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.outcomes import file_of
from fixer_bot.running.testing.suite import suite_of
from fixer_bot.running.worker.records import ExampleRecord
from fixer_bot.running.worker.search.records import SearchSubject

_QUICKEST_FIRST = ("code", "pytest", "command")
# Collecting a test file costs about as much as running a hundred tests, and the allowance is for far fewer.
_MOST_TEST_FILES = 12
_MOST_TEST_BYTES = 400_000
_MOST_WITH_DOCTESTS = 8
_MOST_FAILING_TESTS = 10  # each candidate runs them all; the rest are met as red tests, and by the review
_LOCATED_FILES = 2  # stand in for those that ran, where that is not known


@contextmanager
def open_repair(context: Context, budget: Budget) -> Iterator[Repair]:
    """The workers wait for no answer beyond `budget`."""
    issue, runner, base = context.issue, context.runner, context.base
    assert issue and runner
    reproduction = reproduce(runner, issue)
    locations = locate(issue, base, context.workspace.cache("locate"), reproduction.executed)
    files = _files_that_ran(locations, list(reproduction.executed), base)
    # One sort of example is searched with; the others are checked when a winner is confirmed.
    kind = min((example.kind for example in reproduction.examples), key=_QUICKEST_FIRST.index)
    examples = [example for example in reproduction.examples if example.kind == kind]
    failing = _failing_tests(examples)
    test_files = _test_files(runner, failing, files)

    with ExitStack() as stack:

        def start(name: str, tree: Tree, subject: SearchSubject) -> Connection:
            return Connection(stack.enter_context(runner.job(name, tree, "search.serving")), subject, budget)

        targets = [*test_files, *_doctest_targets(files, base)]
        tests = NearbyTests(
            start("search-tests", base, SearchSubject(examples=[], tests=targets)) if targets else None
        )
        bench: Bench
        if kind == "command":
            bench = CommandBench(runner, examples, reproduction.executed, locations)
        else:
            tree, subject = _subject(base, examples, failing)
            workers = [start(f"search-{number}", tree, subject) for number in range(usable_cores())]
            hangs = any(check.timed_out for example in examples for check in example.checks)
            bench = ForkingBench(workers, hangs=hangs, is_pytest=kind == "pytest")
        scripts = scripts_of(examples, failing, base)
        problem = Problem(scripts, examples, failing, test_files, _relevance(locations))
        yield Repair(context, problem, bench, tests)


def _relevance(locations: Sequence[Location]) -> Relevance:
    """The root evens the scores out: `locate` is surer of its first place than it is right."""
    top = max((location.score for location in locations), default=0) or 1.0
    return {(location.path, location.symbol or ""): (location.score / top) ** 0.5 for location in locations}


def _files_that_ran(locations: Sequence[Location], executed: Sequence[str], base: Tree) -> list[str]:
    """The product's, the likeliest to hold the fault first."""
    located = [location.path for location in locations if location.path.endswith(".py")]
    ordered = dict.fromkeys([*(path for path in located if path in executed), *executed])
    return [path for path in ordered if not roles_of(base).is_test(path)] or located[:_LOCATED_FILES]


def _failing_tests(examples: Sequence[Example]) -> list[str]:
    """Of a file or a class that was given as the example, only the tests that fail."""
    failing: list[str] = []
    for example in examples:
        if example.kind == "pytest" and example.target:
            named = [check.value for check in example.checks if check.broken and "::" in check.value]
            failing += named or [example.target]
    return failing[:: 1 + (len(failing) - 1) // _MOST_FAILING_TESTS] if failing else []


def _test_files(runner: Runner, failing: Sequence[str], files: Sequence[str]) -> list[str]:
    """Those of the failing tests, then those nearest to the likeliest file and to the others, by turns."""
    suite, base = suite_of(runner), runner.base
    ordered = list(map(file_of, failing))
    for pair in zip(suite.nearest(files[:1]), suite.nearest(files), strict=True):
        ordered += pair
    chosen: list[str] = []
    size = 0
    for path in dict.fromkeys(ordered):
        if path in base and len(chosen) < _MOST_TEST_FILES and size < _MOST_TEST_BYTES:
            chosen.append(path)
            size += len(base.read(path))
    return chosen


def _doctest_targets(files: Sequence[str], base: Tree) -> list[str]:
    with_doctests = [path for path in files[:_MOST_WITH_DOCTESTS] if ">>> " in base.text(path)]
    return ["--doctest-modules", *with_doctests] if with_doctests else []


def _subject(base: Tree, examples: Sequence[Example], failing: Sequence[str]) -> tuple[Tree, SearchSubject]:
    """What the workers run. A test from the issue becomes a file, where the project's fixtures apply."""
    if examples[0].kind != "pytest":
        records = [cast(ExampleRecord, asdict(example)) for example in examples]
        return base, SearchSubject(examples=records, tests=[])
    folder = next((name for name in ("tests/", "test/", "testing/") if f"{name}conftest.py" in base), "")
    written = {
        f"{folder}test_issue_{number}.py": f"{example.source}\n".encode()
        for number, example in enumerate(examples)
        if not example.target
    }
    return base.edited(written), SearchSubject(examples=[], tests=[*written, *failing])
