"""Which type errors a change causes, by each checker that the project uses."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.python.roles import is_python
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding, Verdict
from fixer_bot.reviewers import diagnostics
from fixer_bot.reviewers.diagnostics import modules, python_files
from fixer_bot.reviewers.own_commands import own_commands
from fixer_bot.reviewers.toolchain import CheckerFailed
from fixer_bot.reviewers.types import checkers, probe
from fixer_bot.reviewers.types.coverage import Coverage
from fixer_bot.reviewers.types.dependents import dependents
from fixer_bot.reviewers.types.launcher import Launcher
from fixer_bot.reviewers.types.mypy import UNTYPED_CODE_TOO, Error, Mypy
from fixer_bot.reviewers.types.severity import findings_for, reported_findings, worth_comparing
from fixer_bot.settings import rulebook

FEW = 30  # modules, which are as quick to check whole as by their edited parts


def verdict_on(change: Change, context: Context, launcher: Launcher) -> Verdict:
    mypy = Mypy(context, launcher)
    code = [path for path in change.paths if is_python(path)] + python_files(change.candidate, change.paths)
    verdicts = []
    if not code or not all(map(Coverage(mypy, context).leaves_to_others, code)):
        judge = partial(_by_mypy, change, mypy, context)
        verdicts.append(diagnostics.unless_broken("types", change, judge, partial(mypy.check, side="base")))
    others = dict.fromkeys(found for path in code for found in checkers.configured_for(path, context))
    verdicts += (_by_other(configured, change, context) for configured in others)
    return _together(verdicts)


def _together(verdicts: list[Verdict]) -> Verdict:
    ran = {verdict.ran for verdict in verdicts}
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    return replace(
        verdicts[0],
        findings=tuple(dict.fromkeys(findings) if "error" in ran else findings),
        detail="; ".join(verdict.detail for verdict in verdicts),
        ran="error" if "error" in ran else "yes" if "yes" in ran else "skipped",
    )


def all_findings(tree: Tree, files: Sequence[str], context: Context, launcher: Launcher) -> list[Finding]:
    mypy = Mypy(context, launcher)
    found = _with_reported(mypy, context, tree, python_files(tree, files))
    return reported_findings(found, tree, mypy, context)


def _by_mypy(change: Change, mypy: Mypy, context: Context) -> Verdict:
    verdict = _caused(change, mypy, context)
    unanswered, evidence = diagnostics.answer_reports(
        diagnostics.reports(context, "types"), change, partial(_with_reported, mypy, context)
    )
    ran = "yes" if evidence == "finding" else verdict.ran
    return replace(verdict, findings=(*verdict.findings, *unanswered), evidence=evidence, ran=ran)


def _caused(change: Change, mypy: Mypy, context: Context) -> Verdict:
    coverage = Coverage(mypy, context)

    def is_wanted(path: str) -> bool:
        is_excluded = paths.matches(path, context.settings.exclude) or mypy.package(path).excludes(path)
        return not is_excluded and not coverage.leaves_to_others(path)

    def checks_untyped_code(path: str) -> bool:
        return mypy.package(path).checks_untyped_code

    has_plugins = any(mypy.package(path).listed("plugins") for path in change.paths)
    cache = context.workspace.cache("imports")
    users = dependents(
        change, checks_untyped_code, cache, has_plugins=has_plugins, passes_over=coverage.passes_over
    )
    wanted = [path for path in (*change.paths, *users.files) if is_wanted(path)]
    checked = python_files(change.candidate, wanted)
    if not checked:
        return Verdict.skipped("no Python file to check")
    is_contained = set(checked) == set(modules(change.candidate, change.paths))
    python = filter(is_python, change.base)
    is_large = any(islice(python, FEW, None))
    if is_contained and is_large and probe.passes(change, mypy, context):
        return Verdict(detail=_detail(f"the edited parts of {text.plural(len(checked), 'file')}", mypy))
    verdict = _compared(change, checked, mypy, context)
    if left_out := list(filter(is_wanted, users.left_out)):
        files = text.plural(len(left_out), "more unannotated file")
        phrase = f"{files} that may use what changed; mypy's `check_untyped_defs` has all of them checked"
        return replace(verdict, unchecked=(*verdict.unchecked, phrase))
    return verdict


def _compared(change: Change, checked: list[str], mypy: Mypy, context: Context) -> Verdict:
    new = worth_comparing(mypy.check(change.candidate, checked, "candidate"), change.candidate, mypy, context)
    unchecked: tuple[str, ...] = ()
    try:
        old = _old_errors(change, checked, new, mypy)
        mended = {error.path for error in old if error.fatal}
    except CheckerFailed:  # the change may be the one that mends that
        old, mended = [], set(change.paths)
        new = [error for error in new if error.path in mended]
        unchecked = ("types outside the change's own lines, as mypy fails on the base",)
    comparison = diagnostics.compare(old, new, change)
    own = diagnostics.on_own_lines(comparison.new, change, mended)
    fatal = [error for error in comparison.new if error.fatal and error.path in change.paths]
    findings = []
    if errors := [*fatal, *(error for error in own if not error.fatal)]:
        findings = [
            diagnostics.allowing_for_new_rules(found, mypy.package(found.path or "").config, change)
            for found in findings_for(errors, old, change.candidate, mypy, context)
        ]
    unread = {error.path: error.message for error in new if error.fatal and error not in fatal}
    notes = [f"{path} could not be read on the base either ({message})" for path, message in unread.items()]
    if not findings and unread.keys() >= set(checked):
        return Verdict.skipped("; ".join(notes))
    detail = "; ".join([_detail(text.plural(len(checked), "file"), mypy), *notes])
    return Verdict(tuple(findings), detail, unchecked=unchecked)


def _old_errors(change: Change, checked: list[str], new: list[Error], mypy: Mypy) -> list[Error]:
    """The base's errors, in no more files than it takes to tell which of the candidate's are new."""
    if not new:
        return []
    if any(error.fatal for error in new):  # it may be one of an imported file that can't be read
        return mypy.check(change.base, python_files(change.base, [*change.paths, *checked]), "base")
    faulty = python_files(change.base, sorted({error.path for error in new}))
    old = mypy.check(change.base, faulty, "base")
    # An error may have moved here from any changed file.
    others = [path for path in python_files(change.base, change.paths) if path not in faulty]
    if others and diagnostics.compare(old, new, change).new:
        return mypy.check(change.base, [*faulty, *others], "base")
    return old


def _detail(checked: str, mypy: Mypy) -> str:
    return "; ".join([f"mypy checked {checked}", *sorted(mypy.complaints)])


def _with_reported(mypy: Mypy, context: Context, tree: Tree, files: list[str]) -> list[Error]:
    """An issue may report what mypy finds only when asked."""
    switches = rulebook.document("types")["switches"]
    codes = {report.code for report in diagnostics.reports(context, "types")}
    flags = (*UNTYPED_CODE_TOO, *sorted(switches[code] for code in codes & switches.keys()))
    return mypy.with_flags(flags).check(tree, files, "base" if tree == context.base else "candidate")


def _by_other(configured: checkers.Configured, change: Change, context: Context) -> Verdict:
    name = configured.checker.name
    commands = own_commands(context.base, name, configured.folder)

    def check(tree: Tree, _: object = None) -> list[checkers.Complaint]:
        return [
            found for found in checkers.complaints(configured, tree, context) if commands.look_at(found.path)
        ]

    def judge() -> Verdict:
        new = check(change.candidate)
        old = check(change.base) if new else []
        habits = set(filter(_is_style, diagnostics.habits(old)))
        findings = [_finding(found, habits) for found in diagnostics.compare(old, new, change).new]
        return Verdict(tuple(findings), f"{name} checked the files of {configured.config}")

    return diagnostics.unless_broken("types", change, judge, check)


def _is_style(code: str) -> bool:
    return any(fnmatchcase(code, pattern) for pattern in rulebook.document("types")["others"]["style"])


def _finding(found: checkers.Complaint, habits: set[str]) -> Finding:
    finding = rulebook.finding(found.rule, found.path, found.line, message=found.message)
    if found.code in habits:
        return replace(finding, severity="warning", hint=diagnostics.HABIT)
    return finding if found.is_error else replace(finding, severity="warning")
