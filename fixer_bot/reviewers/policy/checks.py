"""The further commands that a project's `checks` setting names."""

import os
import re
from dataclasses import replace

from fixer_bot import processes
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.processes import Exit
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding
from fixer_bot.reviewers.novelty import new_since
from fixer_bot.settings import rulebook
from fixer_bot.settings.project import CheckCommand

_SCRIPT = re.compile(
    r"(?:^|[;&|]\s*)(?:(?:python[\d.]*|(?:ba|z)?sh|node|perl|ruby)\s+(?:-\w\s+)*)?(?:\./)?([\w./-]+)"
)
_PLACE = re.compile(r"([\w./-]+\.\w+):(\d+)")
_CANNOT_START = (126, 127)


def run_checks(change: Change, context: Context) -> tuple[list[Finding], list[str]]:
    """The findings, and for each check that could not run, why."""
    findings, failures = [], []
    for check in context.settings.checks:
        if not check.paths or any(paths.matches(path, check.paths) for path in change.paths):
            try:
                findings += _judge(check, change, context)
            except CannotFinish as error:
                failures.append(str(error))
    return findings, failures


def _judge(check: CheckCommand, change: Change, context: Context) -> list[Finding]:
    after = _run(check, _with_scripts_of_base(check, change), context)
    if after.code == 0:
        return []
    before = _run(check, change.base, context)
    if before.signal:
        raise CannotFinish(f"`{check.run}` was ended by signal {before.signal}, also without the change")
    new = _new_lines(before, after)
    if before.code == 0 or new:
        said = after.tail if before.code == 0 else processes.tail_of("\n".join(new))
        places = (each for each in _PLACE.findall(said) if each[0].removeprefix("./") in change.candidate)
        path, line = next(places, (None, None))
        finding = rulebook.finding(
            "policy/check",
            path and path.removeprefix("./"),
            line and int(line),
            command=check.run,
            output=said or f"It printed nothing, and ended with {after.code}.",
        )
        name = re.sub(r"[^\w.-]+", "-", check.name.strip())
        return [replace(finding, rule=f"policy/{name}") if name else finding]
    return [rulebook.finding("policy/check-already-fails", None, None, command=check.run)]


def _with_scripts_of_base(check: CheckCommand, change: Change) -> Tree:
    """A patch can't pass a check by editing the script that does the checking."""
    scripts = [path for path in _SCRIPT.findall(check.run) if path in change.paths and path in change.base]
    if not scripts:
        return change.candidate
    return change.base.objects.tree({**change.candidate, **{path: change.base[path] for path in scripts}})


def _run(check: CheckCommand, tree: Tree, context: Context) -> Exit:
    timeout = context.budget.timeout(context.settings.check_timeout)
    if context.runner:
        ended = context.runner.run_command(tree, check.run, timeout)
    else:
        folder = context.workspace.checkout("checks", tree)
        path = os.pathsep.join([str(context.python.executable.parent), os.environ.get("PATH", os.defpath)])
        env = processes.environment(PATH=path, PYTHONDONTWRITEBYTECODE="1")
        ended = processes.run(["/bin/sh", "-c", check.run], cwd=folder, timeout=timeout, env=env)
    if ended.code is None:
        raise CannotFinish(f"`{check.run}` did not end within {timeout:g} s; raise check-timeout")
    if ended.code in _CANNOT_START:
        raise CannotFinish(f"`{check.run}` could not be started: {ended.tail}")
    # A tool's absolute paths lead into a scratch tree that the reader doesn't have.
    scratch = re.compile(re.escape(str(context.workspace.folder(""))) + r"/[^/\s]+/")
    return Exit(ended.code, scratch.sub("", ended.stdout), scratch.sub("", ended.stderr))


def _new_lines(before: Exit, after: Exit) -> list[str]:
    """What only the later run says, with line numbers, counts and timings set aside."""

    def plain(line: str) -> str:
        return re.sub(r"0x[0-9a-f]+|[\d.]+|s\b|\s+", "", line)

    old = (before.stdout + before.stderr).split("\n")
    new = (after.stdout + after.stderr).split("\n")
    return new_since(map(plain, old), ((plain(line), line) for line in new if plain(line)))
