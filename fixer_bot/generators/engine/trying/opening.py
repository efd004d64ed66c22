"""Starting the workers that a repair needs, for whichever sort of example the issue has."""

import ast
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from typing import Any

from fixer_bot.context import Context
from fixer_bot.generators.engine.repair import Problem, Repair
from fixer_bot.generators.engine.trying.bench import Bench, Worker
from fixer_bot.generators.engine.trying.commands import CommandBench
from fixer_bot.generators.engine.trying.suite import Suite
from fixer_bot.issue.model import Example
from fixer_bot.locate.ranking import locate
from fixer_bot.python.source import Source
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.running.cores import usable_cores
from fixer_bot.running.testing.suite import suite_of

_MOST_TEST_FILES = 40


@contextmanager
def open_repair(context: Context, time_limit: float) -> Iterator[Repair]:
    issue, runner = context.issue, context.runner
    assert issue and runner
    reproduction = reproduce(runner, issue)
    budget = replace(context.budget, time_limit=time_limit * 0.9)
    locations = locate(issue, context.base, context.workspace.cache("locate"), reproduction.executed)
    top = max((each.score for each in locations), default=0) or 1.0
    relevance = {(each.path, each.symbol or ""): (each.score / top) ** 0.5 for each in locations}
    ran = [each.path for each in locations if each.path in reproduction.executed]
    files = [p for p in dict.fromkeys([*ran, *reproduction.executed]) if not paths.is_test(p)]
    files = files or [each.path for each in locations[:2] if each.path.endswith(".py")]
    test_files = _test_files(context, files)
    # One sort is searched with; the others are checked when a winner is confirmed.
    kinds = [example.kind for example in reproduction.examples]
    kind = min(kinds, key=("code", "pytest", "command").index)
    examples = [example for example in reproduction.examples if example.kind == kind]
    tree, subject = _subject(context.base, examples)

    with ExitStack() as stack:

        def start(name: str, tree: Tree, subject: dict[str, Any]) -> Worker:
            return Worker(stack.enter_context(runner.job(name, tree, "search.serving")), subject, budget)

        with_doctests = [path for path in files[:8] if ">>> " in context.base.text(path)]
        targets = [*test_files, *["--doctest-modules"] * bool(with_doctests), *with_doctests]
        suite = Suite(start("search-tests", context.base, {"tests": targets}) if targets else None)
        bench: Bench | CommandBench
        if kind == "command":
            bench = CommandBench(context, examples, reproduction.executed, locations)
        else:
            hangs = any(check.was.startswith("Hang") for each in examples for check in each.checks)
            bench = Bench(
                [start(f"search-{number}", tree, subject) for number in range(usable_cores())], hangs
            )
        scripts = [steps for example in examples for steps in _scripts(example, context.base)]
        code = "\n".join(step for steps in scripts for step in steps)
        yield Repair(context, Problem(code, scripts, test_files, relevance), bench, suite)


def _test_files(context: Context, files: Sequence[str]) -> list[str]:
    assert context.runner
    return suite_of(context.runner).nearest(files)[:_MOST_TEST_FILES]


def _subject(base: Tree, examples: Sequence[Example]) -> tuple[Tree, dict[str, Any]]:
    """What the workers run. A test from the issue becomes a file, where the project's fixtures apply."""
    if examples[0].kind != "pytest":
        return base, {"examples": [asdict(example) for example in examples]}
    folder = next((name for name in ("tests/", "test/", "testing/") if f"{name}conftest.py" in base), "")
    written = {
        f"{folder}test_issue_{number}.py": f"{example.source}\n".encode()
        for number, example in enumerate(examples)
        if not example.target
    }
    return base.edited(written), {"tests": [*written, *(each.target for each in examples if each.target)]}


def _scripts(example: Example, base: Tree) -> Iterator[list[str]]:
    """The example as plain statements. A test's are those of its body, if it needs no fixture."""
    if example.kind == "code":
        yield [step.source for step in example.steps]
    path, _, name = example.target.partition("::")
    text = base.text(path) if path in base and name else "" if example.target else example.source
    if example.kind == "pytest" and (source := Source.of(path, text)):

        def code(node: ast.stmt) -> str:
            return textwrap.dedent(source.text[slice(*source.rows(node))]).rstrip()

        tests = [n for n in source.tree.body if getattr(n, "name", "").lower().startswith("test")]
        preamble = [code(node) for node in source.tree.body if node not in tests]
        for test in tests:
            if isinstance(test, ast.FunctionDef) and not test.args.args and name in ("", test.name):
                yield [*preamble, *map(code, test.body)]
