"""Which of mypy's errors a change causes, and which of those block."""

from collections.abc import Sequence

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding, Severity, Verdict
from fixer_bot.reviewers import diagnostics
from fixer_bot.reviewers.diagnostics import modules, python_files
from fixer_bot.reviewers.types import probe
from fixer_bot.reviewers.types.dependents import FEW, dependents
from fixer_bot.reviewers.types.launcher import Launcher
from fixer_bot.reviewers.types.mypy import Error, Mypy
from fixer_bot.settings import rulebook


def verdict_on(change: Change, context: Context, launcher: Launcher) -> Verdict:
    verdict = _caused(change, Mypy(context, launcher), context)
    unanswered, evidence = diagnostics.answer_reports(
        diagnostics.reports(context, "types"),
        change,
        lambda tree, files: _with_reported(tree, files, context, launcher),
    )
    ran = "yes" if evidence == "finding" else verdict.ran
    return Verdict((*verdict.findings, *unanswered), verdict.detail, evidence, ran)


def all_findings(tree: Tree, files: Sequence[str], context: Context, launcher: Launcher) -> list[Finding]:
    mypy = Mypy(context, launcher)
    found = _with_reported(tree, python_files(tree, files), context, launcher)
    return [_finding(each, tree, mypy, context) for each in found]


def _caused(change: Change, mypy: Mypy, context: Context) -> Verdict:
    files = [*change.paths, *(path for path in dependents(change) if path not in change.paths)]
    files = [path for path in files if not paths.matches(path, context.settings.exclude)]
    checked = [
        path for path in python_files(change.candidate, files) if not mypy.package(path).excludes(path)
    ]
    if not checked:
        return Verdict.skipped("no Python file to check")
    is_contained = set(checked) <= set(modules(change.candidate, change.paths))
    if is_contained and len(modules(change.base, change.base)) > FEW and probe.passes(change, mypy, context):
        return Verdict(detail=_detail(f"the edited parts of {text.plural(len(checked), 'file')}", mypy))
    new = mypy.check(change.candidate, checked, "candidate")
    old = mypy.check(change.base, python_files(change.base, files), "base") if new else []
    comparison = diagnostics.compare(old, new, change)
    mended = {each.path for each in old if each.fatal}
    own = set(diagnostics.on_own_lines(comparison.new, change, mended))
    fatal = [each for each in comparison.new if each.fatal and each.path in change.paths]
    errors = [each for each in comparison.new if each in own and not each.fatal and _matters(each, mypy)]
    findings = [_finding(each, change.candidate, mypy, context) for each in (*fatal, *errors)]
    unread = {each.path: each.message for each in new if each.fatal and each not in fatal}
    notes = [f"{path} could not be read on the base either ({message})" for path, message in unread.items()]
    if not findings and unread.keys() >= set(checked):
        return Verdict.skipped("; ".join(notes))
    return Verdict(tuple(findings), "; ".join([_detail(text.plural(len(checked), "file"), mypy), *notes]))


def _matters(error: Error, mypy: Mypy) -> bool:
    """That a library ships no stubs is of interest only to a project that uses mypy."""
    return error.code != "import-untyped" or mypy.package(error.path).covers(error.path)


def _detail(checked: str, mypy: Mypy) -> str:
    return "; ".join([f"mypy checked {checked}", *sorted(mypy.complaints)])


def _with_reported(tree: Tree, files: list[str], context: Context, launcher: Launcher) -> list[Error]:
    """An issue may report what mypy finds only when asked."""
    switches = rulebook.document("types")["switches"]
    flags = sorted(
        {switches[each.code] for each in diagnostics.reports(context, "types") if each.code in switches}
    )
    return Mypy(context, launcher, flags).check(tree, files, "base" if tree == context.base else "candidate")


def _finding(error: Error, tree: Tree, mypy: Mypy, context: Context) -> Finding:
    from fixer_bot.reviewers.types.certainty import Site

    site, package = Site(error, tree), mypy.package(error.path)
    is_asked_for = package.covers(error.path) and (package.checks_untyped_code or not site.is_in_untyped_body)
    # With none of the project's dependencies at hand, a missing one says nothing about the change.
    if context.python.is_own and error.code in rulebook.document("types")["needs-dependencies"]:
        is_asked_for = False
    blocks = is_asked_for or site.is_likely_bug(context.base)
    severity: Severity = "error" if blocks else "warning"
    return rulebook.finding(error.rule, error.path, error.line, severity=severity, message=error.message)
