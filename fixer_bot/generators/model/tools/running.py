"""Running things on the model's copy of the project, in the sandbox."""

import shlex

from fixer_bot.errors import CannotRun
from fixer_bot.generators.model.tools.desk import Desk, Misuse
from fixer_bot.generators.model.tools.editing import what_changed
from fixer_bot.models.prompts import quoted
from fixer_bot.processes import Exit
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.outcomes import SuiteRun, file_of
from fixer_bot.running.testing.suite import suite_of

_SECONDS = 120
_LONGEST_COMMAND = 100_000  # Linux takes no argument much longer
_LONGEST_OUTPUT = 200_000  # of what is masked, before it is cut to the room
_FAILURES_SHOWN = 5


def has_shell(desk: Desk) -> bool:
    runner = desk.context.runner
    return runner is not None and runner.mechanism != "none"


def shell(desk: Desk, command: str) -> str:
    """What the command changes in the project's folder is kept, as an edit would be."""
    context, start = desk.context, desk.tree
    if not has_shell(desk):
        raise Misuse("There is no shell, since nothing can be isolated here.")
    _check_length(command)
    try:
        with _runner(desk).stage(start) as stage:
            name = stage.folder.name
            set_up = context.workspace.snapshot(name, context.base) if context.settings.setup else start
            # Without tblib, Django's parallel runner crashes in place of showing a failure.
            ended = stage.shell(command, context.budget.timeout(_SECONDS), DJANGO_TEST_PROCESSES="1")
            left = context.workspace.snapshot(name, context.base)
    except CannotRun as error:
        raise Misuse(f"It was not run: {error}") from None
    if left != set_up:
        entries = {path: entry for path, entry in start.items() if path in left or path not in set_up}
        entries |= {path: entry for path, entry in left.items() if set_up.get(path) != entry}
        desk.tree = start.objects.tree(entries)
    return f"{_told(desk, ended)}\n{what_changed(start, desk.tree)}".rstrip()


def run_python(desk: Desk, code: str) -> str:
    context = desk.context
    _check_length(code)
    command = shlex.join([str(context.python.executable), "-c", code])
    return _told(desk, _runner(desk).run_command(desk.tree, command, context.budget.timeout(_SECONDS)))


def run_tests(desk: Desk, tests: str) -> str:
    named = tests.split()
    if not named:
        raise Misuse("Name a test file, or a test as PATH::Class::name.")
    for test in named:
        if test.partition("::")[0] not in desk.tree:
            raise Misuse(f"{test} is not a test file's path, or PATH::Class::name.")
    try:
        run = suite_of(_runner(desk)).run(desk.tree, named)
    except CannotRun as error:
        raise Misuse(f"No test ran: {error}") from None
    failed = run.having("failed")
    parts = [
        f"{len(run.having('passed'))} passed, {len(failed)} failed, {len(run.having('skipped'))} skipped."
    ]
    if run.timed_out:
        parts.append("They were stopped for taking too long.")
    elif not run.outcomes:
        parts.append(f"The last that was printed: {run.last_words}")
    shown = failed[:_FAILURES_SHOWN]
    for test in shown:
        parts.append(f"{test}\n{quoted(trace_of(test, run), desk.characters // (1 + len(shown)))}")
    if others := failed[_FAILURES_SHOWN:]:
        parts.append("These failed too:\n" + quoted("\n".join(others), desk.characters // 4))
    return "\n".join(parts)


def trace_of(test: str, run: SuiteRun) -> str:
    said = run.tracebacks.get(test) or run.messages.get(test) or run.tracebacks.get(file_of(test))
    return said or f"It did not run: {run.last_words}"


def _runner(desk: Desk) -> Runner:
    if desk.context.runner is None:
        raise Misuse("No code may be run here.")
    return desk.context.runner


def _check_length(command: str) -> None:
    if len(command.encode()) > _LONGEST_COMMAND:
        raise Misuse(f"That is over the limit of {_LONGEST_COMMAND} bytes.")


def _told(desk: Desk, ended: Exit) -> str:
    ending = f"It ended with exit {ended.code}"
    if ended.code is None:
        ending = f"It was stopped after {_SECONDS} seconds"
    printed = ended.stdout + ended.stderr
    if len(printed) > _LONGEST_OUTPUT:
        ending += f", having printed {len(printed)} characters, of which the last are"
        printed = printed[-_LONGEST_OUTPUT:].partition("\n")[2]
    return f"{ending}:\n{quoted(printed, desk.characters)}" if printed else f"{ending}, and printed nothing."
