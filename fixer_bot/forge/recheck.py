"""What the job with the token checks again, running nothing of the project's or the issue's."""

import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from fixer_bot.budget import Budget
from fixer_bot.context import Context
from fixer_bot.errors import BadInput, CannotFinish, FixerBotError
from fixer_bot.repo import paths
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import Repository
from fixer_bot.repo.safety import unsafe_paths
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.report.pull_request import list_findings
from fixer_bot.reviewers import panel
from fixer_bot.running.interpreter import Interpreter
from fixer_bot.settings.project import project_settings

# Pushing a branch can start the workflows in it, with the project's secrets, before anyone has looked.
_CI_FILES = (
    *("/.github/workflows/", "/.github/actions/", "/.gitea/workflows/", "/.forgejo/workflows/"),
    *("/.gitlab-ci.yml", "/.gitlab/**/*.yml", "/.gitlab/**/*.yaml", "/.circleci/"),
    *("/.fixer-bot.toml", "/.fixer-bot/"),
)


class Rejected(FixerBotError):
    """The saved patch fails its second review."""

    exit_code = 1


def recheck(repo: Repository, change: Change, allow: Collection[str]) -> None:
    """Settings and rules come from the change's base, which the caller took from the remote."""
    if not change.files:
        raise BadInput("the saved patch changes nothing; run `fix --out` again")
    for path, reason in unsafe_paths(change):
        raise Rejected(f"nothing was pushed: the patch is unsafe, as {path} {reason}")
    settings = project_settings(change.base)
    for path in change.paths:
        if paths.matches(path.lower(), _CI_FILES):
            raise Rejected(f"nothing was pushed: the patch changes {path}, and CI is for a person to change")
    if project_settings(change.candidate) != settings:
        raise Rejected("nothing was pushed: the patch changes fixer-bot's own settings")
    settings = replace(settings, checks=())  # those are the project's commands, which `policy` would run
    python = Interpreter(Path(sys.executable), "fixer-bot's own", is_own=True)
    with open_workspace(repo, change.base) as workspace:
        context = Context(repo, workspace, change.base, settings, python, Budget())
        review = panel.review_change(change, context, panel.built_in(("secrets", "policy")), allow)
    if review.blocking:
        raise Rejected(f"nothing was pushed: the patch fails review\n{list_findings(review.blocking)}")
    if review.error:
        raise CannotFinish(f"nothing was pushed: {review.error}")
