"""Meeting a run's secrets while they are whole, so that what is later cut from them is still masked.

This is no review, so it happens whatever the settings turn off or exclude.
"""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.repo.change import Change
from fixer_bot.reviewers.secrets.scanning import scan
from fixer_bot.secrets.detection import readable
from fixer_bot.secrets.known import remember_all_in, remember_passed

if TYPE_CHECKING:
    from fixer_bot.issue.model import Issue

# Where the code that a test runs finds its secrets. To scan a whole large project would take many seconds.
_OF_SETTINGS = re.compile(
    r"(?i)(^|/)(\.env[^/]*|[^/]*(settings|config|secret|credential)[^/]*(/[^/]+)?|[^/]+\.(env|ini|pem|key))$"
)
_MOST_FILES, _LARGEST_FILE = 40, 100_000
_REACH = 20  # lines: a hunk's context can start after the name that gives its value away


def learn_issue(issue: Issue) -> None:
    remember_all_in(f"{issue.text}\n{issue.hint}")


def learn_surroundings(context: Context) -> None:
    """From the issue, the variables that the project's code is given, and its files of settings."""
    remember_passed(context.settings.pass_env)
    if context.issue:
        learn_issue(context.issue)
    base = context.base
    tracked = [path for path in base if base[path].is_file and _OF_SETTINGS.search(path)]
    files = dict(base.read_many(sorted(tracked, key=lambda path: path.count("/"))[:_MOST_FILES]))
    carried = context.workspace.carried if context.settings.carry else []
    for path in list(filter(_OF_SETTINGS.search, carried))[:_MOST_FILES]:
        with suppress(OSError), (context.repo.root / path).open("rb") as stream:
            files[path] = stream.read(_LARGEST_FILE)
    for path, data in files.items():
        remember_all_in(readable(data[:_LARGEST_FILE]), path)


def learn_change(change: Change, context: Context) -> None:
    """From both sides of every line that its patch will show."""
    for file in change.files:
        sides = (
            (file.old, [hunk.old_lines for hunk in file.hunks]),
            (file.new, [hunk.new_lines for hunk in file.hunks]),
        )
        for data, edited in sides:
            near = [range(lines.start - _REACH, lines.stop + _REACH) for lines in edited]
            with suppress(CannotFinish):  # too large or too late, which the review then says
                scan(file.path, readable(data or b""), context.budget, None if file.binary else near)
