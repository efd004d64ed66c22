"""What lets an agent check its own work: the project's Python over the scratch copy, and a test command."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

from fixer_bot.context import Context
from fixer_bot.python.modules import source_roots
from fixer_bot.running.installation import inspect_installation
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.suite import suite_of


def project_variables(context: Context, folder: Path) -> dict[str, str]:
    """The variables under which `python` and `pytest` are the project's. It fills `folder`."""
    installation = inspect_installation(context.python.executable, context.repo.root)
    lent, startup = folder / "lent", folder / "startup"
    installation.lend(lent)
    startup.mkdir()
    shutil.copy(Path(__file__).with_name("sitecustomize.py"), startup)
    roots = [context.directory / root for root in source_roots(context.starting_point)]
    plan = {
        "checkout": str(context.repo.root),
        "scratch": str(context.directory),
        "prefix": os.path.realpath(installation.prefixes[0]),
        "roots": [str(root) for root in (*roots, lent)],
    }
    # The environment's own folder comes last: its `pip` could point the user's install at the scratch copy.
    programs = (lent / "bin", os.environ.get("PATH", os.defpath), installation.executable.parent)
    imports = filter(None, (startup, os.environ.get("PYTHONPATH")))
    return {
        "PATH": os.pathsep.join(map(str, programs)),
        "PYTHONPATH": os.pathsep.join(map(str, imports)),
        "PYTHONDONTWRITEBYTECODE": "1",  # an edit of the same size within a second would run stale code
        "FIXER_BOT_IMPORTS": json.dumps(plan),
        "FIXER_BOT_TEST": _test_command(context),
    }


def _test_command(context: Context) -> str:
    """`review --fix` has no runner unless it may run tests, but the command is known without a run."""
    runner = context.runner or Runner(
        context.workspace, context.base, context.python, context.settings, context.budget
    )
    return suite_of(runner).command()


def with_users_python(command: str) -> str:
    """In `python my_agent.py`, the user means the Python on their PATH, which has the agent's packages."""
    named = re.match(r"\s*(python3?)(?=\s)", command)
    found = named and shutil.which(named[1])
    return shlex.quote(found) + command[named.end() :] if named and found else command
