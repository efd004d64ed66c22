"""Which of mypy's new errors block: those that the project's own mypy would fail on, and likely bugs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fixer_bot.context import Context
from fixer_bot.python.configuration import folders_above
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding, Severity
from fixer_bot.reviewers import diagnostics
from fixer_bot.reviewers.types import absence
from fixer_bot.reviewers.types.certainty import Site, Trust
from fixer_bot.reviewers.types.coverage import Coverage
from fixer_bot.reviewers.types.mypy import Error, Mypy
from fixer_bot.settings import rulebook

_SAMPLE = 25  # files of the base around an error, which show whether the project holds to its rule
_MOST_SEARCHES = 5  # of the whole project, for a missing name; checking the base is quicker than more


def findings_for(
    errors: Sequence[Error], old: Sequence[Error], tree: Tree, mypy: Mypy, context: Context
) -> list[Finding]:
    """`old` are the base's errors in the same files."""
    judge = _Judge(tree, mypy, context, is_far_from_passing=bool(diagnostics.habits(old)))
    asked = set(filter(judge.is_asked_for, errors))
    disowned = judge.only_ours(asked)
    likely = {error for error in errors if error not in disowned and judge.is_likely_bug(error)}
    likely -= absence.made_at_run_time(likely, old)
    habitual = judge.habitual(asked - disowned - likely)
    findings = []
    for error in errors:
        if error in habitual:
            warning = _finding(error, "warning")
            findings.append(replace(warning, hint=diagnostics.HABIT))
        elif error in likely or (error in asked and error not in disowned):
            findings.append(_finding(error, "error"))
        elif judge.is_worth_a_warning(error):
            findings.append(_finding(error, "warning"))
    return findings


def worth_comparing(errors: Iterable[Error], tree: Tree, mypy: Mypy, context: Context) -> list[Error]:
    """Less those that would not be reported even if they were new, which spares checking the base."""
    judge, coverage = _Judge(tree, mypy, context), Coverage(mypy, context)
    possible = [error for error in errors if not coverage.never_matters(error.path, error.code)]
    doubtful = {error for error in possible if not judge.is_worth_a_warning(error)}
    suspect = set(filter(judge.looks_wrong, doubtful))
    if len(suspect) <= _MOST_SEARCHES:
        suspect = set(filter(judge.is_likely_bug, suspect))
    return [error for error in possible if error in suspect or error not in doubtful]


def reported_findings(errors: Iterable[Error], tree: Tree, mypy: Mypy, context: Context) -> list[Finding]:
    """Every error as a finding, for one that an issue reports counts whatever the project's habits."""
    judge = _Judge(tree, mypy, context)
    return [
        _finding(error, "error" if judge.is_asked_for(error) or judge.is_likely_bug(error) else "warning")
        for error in errors
    ]


def _finding(error: Error, severity: Severity) -> Finding:
    return rulebook.finding(error.rule, error.path, error.line, severity=severity, message=error.message)


class _Judge:
    def __init__(
        self, tree: Tree, mypy: Mypy, context: Context, *, is_far_from_passing: bool = False
    ) -> None:
        self._is_far_from_passing = is_far_from_passing
        self._tree, self._mypy, self._context = tree, mypy, context
        self._is_test = roles_of(context.base).is_test
        self._coverage = Coverage(mypy, context)

    def is_asked_for(self, error: Error) -> bool:
        if not self._coverage.reports(error.path, error.code):
            return False
        # The project runs its mypy elsewhere, with other packages and stubs, and perhaps another version.
        is_elsewhere = self._context.python.is_own or not self._mypy.is_projects_own
        if is_elsewhere and error.code in rulebook.document("types")["needs-dependencies"]:
            return False
        checks_untyped_code = self._mypy.package(error.path).checks_untyped_code
        return checks_untyped_code or not Site(error, self._tree).is_in_untyped_body

    def looks_wrong(self, error: Error) -> bool:
        return Site(error, self._tree).looks_wrong(self._trust(error.path))

    def is_likely_bug(self, error: Error) -> bool:
        return Site(error, self._tree).is_likely_bug(self._context.base, self._trust(error.path))

    def _trust(self, path: str) -> Trust:
        coverage = self._coverage
        if self._is_test(path) and not coverage.looks_at(path):
            # In a test that the change leaves alone, a new error comes from what it did to the product.
            is_edited = self._tree.get(path) != self._context.base.get(path)
            if is_edited or coverage.passes_over(path):
                return "none"
        is_not_for_mypy = self._is_far_from_passing or coverage.stands_in(path) or coverage.passes_over(path)
        return "plain" if is_not_for_mypy else "full"

    def is_worth_a_warning(self, error: Error) -> bool:
        if error.code == "import-untyped":  # that a library ships no stubs matters only to a user of mypy
            return self._coverage.reports(error.path, error.code)
        if self._mypy.package(error.path).config is None and self._is_test(error.path):
            return False  # tests are full of stand-ins, and of attributes that start as `None`
        return not self._coverage.passes_over(error.path)

    def only_ours(self, errors: set[Error]) -> set[Error]:
        """Those that the project's mypy doesn't report, as they rest on untyped code that it doesn't read."""
        doubted = {error for error in errors if self._may_rest_on_untyped_code(error)}
        if not doubted:
            return set()
        files = sorted({error.path for error in doubted})
        theirs = self._mypy.with_flags(()).check(self._tree, files, "candidate")
        confirmed = {(error.path, error.line, error.code) for error in theirs}
        return {error for error in doubted if (error.path, error.line, error.code) not in confirmed}

    def _may_rest_on_untyped_code(self, error: Error) -> bool:
        is_certain = error.fatal or error.code in rulebook.document("types")["needs-no-inference"]
        return not is_certain and not self._mypy.package(error.path).checks_untyped_code

    def habitual(self, errors: set[Error]) -> set[Error]:
        """Those whose rule the base breaks all over. The tests may have other habits than the product."""
        found: set[Error] = set()
        groups = {(self._mypy.package(error.path), self._is_test(error.path)) for error in errors}
        for package, is_test in groups:
            base = self._context.base
            peers = [
                path
                for path in diagnostics.modules(base, base)
                if self._mypy.package(path) == package and self._is_test(path) == is_test
            ]
            own = [error for error in errors if self._mypy.package(error.path) == package]
            own = [error for error in own if self._is_test(error.path) == is_test]
            sample = _nearest(filter(self._coverage.looks_at, peers), {error.path for error in own})
            habits = diagnostics.habits(self._mypy.check(base, sample, "base"))
            found.update(error for error in own if error.code in habits)
        return found


def _nearest(files: Iterable[str], places: set[str]) -> list[str]:
    shared = places.union(*map(folders_above, places))

    def nearness(path: str) -> int:
        return len(shared.intersection([path, *folders_above(path)]))

    return sorted(files, key=nearness, reverse=True)[:_SAMPLE]
