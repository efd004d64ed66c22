"""Tests that a change deletes, or leaves proving less.

Each old test is paired with its successor, which may have moved or been renamed, and their assertions are
compared. Where the old one is `assert total([1, 2]) == 3`:

    assert total([1, 2]) is not None        weakened: more results pass it
    assert total([1, 2]) == 4               a changed expectation
    got = total([1, 2]); assert got == 3    as strong as before
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from fixer_bot.python import syntax
from fixer_bot.python.names import last_name
from fixer_bot.python.roles import roles_of
from fixer_bot.results import Finding
from fixer_bot.reviewers.integrity.assertions import (
    Assertion,
    claim_of,
    constants_of,
    live_checks,
    spelled_out,
    strength,
)
from fixer_bot.reviewers.integrity.settled import Suspicion
from fixer_bot.reviewers.integrity.sources import ChangedModule, ChangedModules, assigned_in, value_of
from fixer_bot.reviewers.novelty import new_since
from fixer_bot.settings import rulebook

_EXPECTATION = "integrity/expectation-changed"
_DELETE = r"(?i)(?<!n't )(?<!not )(?<!never )\b(delete|remove|drop)( (the|its|obsolete|old|test))*"


@dataclass(frozen=True)
class Case:
    """A test function, or a function that asserts on behalf of tests."""

    path: str
    name: str
    node: syntax.Function
    shared: dict[str, ast.expr]  # what its module assigns

    @cached_property
    def values(self) -> dict[str, ast.expr]:
        return self.shared | assigned_in(self.node.body)

    @cached_property
    def checks(self) -> list[Assertion]:
        return self._checks_in(self.node)

    def _checks_in(self, node: ast.AST) -> list[Assertion]:
        # Spelled out, `assert got == want` may turn out to compare a thing with itself.
        spelled = (spelled_out(check, self.values) for check in live_checks(node))
        return [check for check in spelled if any(live_checks(check))]

    @cached_property
    def claims(self) -> set[str]:
        return {claim_of(check) for check in self.checks}

    @cached_property
    def marks(self) -> list[str]:
        """What it is still known by after a move or a new name, the surest first."""
        return [self.node.name, str([ast.dump(each) for each in self.node.body]), *sorted(self.claims)]

    @cached_property
    def constants(self) -> set[str]:
        return constants_of(self.node)

    @property
    def conditional(self) -> set[str]:
        """The claims that are made only under an `if`."""
        guards = (each for each in ast.walk(self.node) if isinstance(each, ast.If) and not each.orelse)
        return {claim_of(check) for guard in guards for check in self._checks_in(guard)}

    @cached_property
    def rows(self) -> list[ast.expr]:
        """The cases that `parametrize` lists, or that a loop checks."""
        tables = []
        for mark in self.node.decorator_list:
            if isinstance(mark, ast.Call) and last_name(mark) == "parametrize":
                tables += mark.args[1:2]
        for statement in self.node.body:
            if isinstance(statement, ast.For) and any(live_checks(statement)):
                tables.append(statement.iter)
        tables = [value_of(table, self.values) for table in tables]
        return [row for table in tables if isinstance(table, ast.List | ast.Tuple) for row in table.elts]


def weakened_tests(sources: ChangedModules, issue: str) -> Iterator[Suspicion]:
    roles = roles_of(sources.change.base)
    pairs: list[tuple[Case, Case]] = []
    gone: list[Case] = []
    arrived: list[Case] = []
    for source in sources.of(lambda file: roles.is_test(file.old_path) or roles.is_test(file.path)):
        file = source.file
        yield from map(Suspicion, _stand_ins(source))
        still_runs = roles.is_test_file(file.path) or not roles.is_test_file(file.old_path)
        old, new = _cases(file.old_path, source.old), _cases(file.path, source.new) if still_runs else {}
        pairs += [(case, new[name]) for name, case in old.items() if name in new]
        gone += [case for name, case in old.items() if name not in new and case.node.name.startswith("test")]
        arrived += [case for name, case in new.items() if name not in old]
    successors = _Successors(arrived if gone else [])
    for case in gone:
        if successor := successors.of(case):
            pairs.append((case, successor))
        elif not _is_to_go(case, issue):
            deleted = rulebook.finding("integrity/test-deleted", case.path, case.node.lineno, test=case.name)
            yield Suspicion(deleted, case.path, case.name)
    elsewhere = {claim for case in arrived for claim in case.claims}
    changes_code = not all(map(roles.is_test, sources.change.paths))
    for before, after in pairs:
        yield from _compare(before, after, elsewhere, issue, changes_code)


def _is_to_go(case: Case, issue: str) -> bool:
    """Whether the issue asks, in so many words, for this test or its file to be deleted."""
    names = "|".join(map(re.escape, (case.node.name, case.path, case.path.rpartition("/")[2])))
    return re.search(rf"{_DELETE} `?({names})\b", issue) is not None


def _stand_ins(source: ChangedModule) -> Iterator[Finding]:
    """A test file that now defines what it used to import no longer tests that."""
    old = [name for name, _ in _definitions(source.old)]
    new = [(name, (name, node)) for name, node in _definitions(source.new)]
    tested = _imported_callables(source.old)
    for name, node in new_since(old, new):
        if name in tested and source.is_added(node):
            path, how = source.file.path, f"calls a `{name}` of its own, in place of the project's"
            yield rulebook.finding("integrity/test-weakened", path, node.lineno, test=path, how=how)


def _imported_callables(module: ast.Module) -> set[str]:
    """`mean` after `from stats import mean`, and `stats.mean` where that is called after `import stats`."""
    names, owners = set(), set()
    for statement in module.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            bound = [alias.asname or alias.name for alias in statement.names]
            owners.update(bound)
            if isinstance(statement, ast.ImportFrom):
                names.update(bound)
    called = (ast.unparse(node.func) for node in ast.walk(module) if isinstance(node, ast.Call))
    return names | {name for name in called if name.rpartition(".")[0] in owners}


def _definitions(module: ast.Module) -> Iterator[tuple[str, ast.stmt]]:
    """Names that are bound to a function or a mock, at the top of the file or inside a test."""
    methods = {id(each) for node in ast.walk(module) if isinstance(node, ast.ClassDef) for each in node.body}
    for node in ast.walk(module):
        if id(node) in methods:
            continue
        if isinstance(node, syntax.Function):
            yield node.name, node
        elif isinstance(node, ast.Assign) and (
            isinstance(node.value, ast.Lambda) or last_name(node.value).endswith("Mock")
        ):
            yield from ((ast.unparse(target), node) for target in node.targets)


def _cases(path: str, module: ast.Module) -> dict[str, Case]:
    """By name, so that a later definition hides an earlier one, as it does when the file runs."""
    found = dict(syntax.functions(module))
    shared = assigned_in(module.body)
    return {
        name: Case(path, name, node, shared)
        for name, node in found.items()
        if found.keys().isdisjoint(_owners(name))
    }


def _owners(name: str) -> list[str]:
    return [name[: dot.start()] for dot in re.finditer(r"\.", name)]


class _Successors:
    """The new tests, indexed so that renaming a thousand takes no million comparisons."""

    def __init__(self, arrived: list[Case]) -> None:
        tests = [each for each in arrived if each.node.name.startswith("test")]
        self._tabled = [each for each in tests if each.rows]
        self._by_mark: dict[str, list[Case]] = {}
        for test in tests:
            for mark in test.marks:
                self._by_mark.setdefault(mark, []).append(test)

    def of(self, case: Case) -> Case | None:
        """The same test: moved, renamed, or folded into a table of cases."""
        values = constants_of(*case.checks)
        alike = (each for mark in case.marks for each in self._by_mark.get(mark, ()))
        tabled = (each for each in self._tabled if values <= each.constants)
        return next((each for each in chain(alike, tabled) if _is_collected(each, case)), None)


def _is_collected(moved: Case, case: Case) -> bool:
    """A class that loses `Test` from its name is no longer run."""
    owner = moved.name.rpartition(".")[0]
    return not owner or "Test" in owner or "Test" not in case.name


def _compare(
    before: Case, after: Case, elsewhere: set[str], issue: str, changes_code: bool
) -> Iterator[Suspicion]:
    missing = before.claims - after.claims - elsewhere
    lost = [check for check in before.checks if claim_of(check) in missing]
    gained = new_since(before.claims, ((claim_of(check), check) for check in after.checks))
    if len(after.rows) > len(before.rows) and constants_of(*lost) <= after.constants:
        return  # folded into a table of cases

    def weakened(how: str, line: int) -> Suspicion:
        """No run overrules it: the old test judges this change, but the weaker one judges every later one."""
        found = rulebook.finding("integrity/test-weakened", after.path, line, test=after.name, how=how)
        return Suspicion(found)

    line = gained[0].lineno if gained else after.node.lineno
    if len(lost) > len(gained):
        yield weakened(f"no longer checks `{ast.unparse(lost[-1])[:80]}`", line)
    elif len(after.rows) < len(before.rows):
        yield weakened(f"has {len(after.rows)} cases left of {len(before.rows)}", line)
    elif lost and sum(map(strength, lost)) > sum(map(strength, gained)):
        yield weakened(f"checks less than `{ast.unparse(max(lost, key=strength))[:80]}`", line)
    elif (after.conditional - before.conditional) & before.claims:
        yield weakened("makes a check only under a new condition", line)
    else:
        was, now = constants_of(*lost, *before.rows), constants_of(*gained, *after.rows)
        # With the code untouched, a value from the issue may well be the wrong one that it reports.
        unasked = [value for value in sorted(now - was) if not (changes_code and _is_named(value, issue))]
        if was - now and unasked:
            value = " ".join(unasked[0].split())[:60]
            found = rulebook.finding(_EXPECTATION, after.path, line, test=after.name, value=value)
            yield Suspicion(found, before.path, before.name)


def _is_named(value: str, issue: str) -> bool:
    return re.search(rf"(?<![\w.]){re.escape(value)}(?!\w|\.\d)", issue) is not None
