"""`fixer-bot demo`."""

import shutil
import sys
from pathlib import Path

import click

from fixer_bot.cli.fix import fix_one
from fixer_bot.cli.shared import format_option
from fixer_bot.folders import shipped, temporary_folder
from fixer_bot.report.terminal import paint, show
from fixer_bot.settings.options import FixOptions


@click.command("demo")
@format_option("text", "json")
def command(format: str) -> int:
    """Fix a small bug in a temporary repository, with the real engine and reviewers.

    \b
    Example:
      fixer-bot demo
    """
    from fixer_bot.issue.reading import read_issue
    from fixer_bot.repo.git import Git
    from fixer_bot.repo.repository import Location

    fixture = shipped("fixtures") / "demo"
    issue = read_issue(fixture / "issue.md")
    show(paint(f"The issue, for a temporary repository:\n\n{issue.body.strip()}\n", "cyan"), err=True)
    with temporary_folder() as folder:
        repo = shutil.copytree(fixture / "project", Path(folder, "laps"), copy_function=shutil.copyfile)
        Git(repo)("init", "--quiet", "--template=")
        try:
            return fix_one(issue, FixOptions(repo=repo, python=sys.executable, generator="builtin"), format)
        finally:
            shutil.rmtree(Location.find(repo).cache, ignore_errors=True)
