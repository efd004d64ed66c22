"""`fixer-bot locate`."""

from dataclasses import asdict
from typing import Any

import click

from fixer_bot.budget import Budget
from fixer_bot.cli.shared import echo_json, format_option, python_option, repo_option
from fixer_bot.commands import assembly
from fixer_bot.context import Context
from fixer_bot.errors import BadInput
from fixer_bot.issue.reading import read_issue, supplied
from fixer_bot.locate.leads import Executed
from fixer_bot.locate.ranking import Location, locate
from fixer_bot.repo.repository import open_repository
from fixer_bot.report import terminal
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.settings.options import Options
from fixer_bot.settings.user import user_settings


@click.command("locate")
@click.argument("source", metavar="ISSUE", type=click.Path(allow_dash=True))
@click.option("--run", is_flag=True, help="Run the issue's example, and favour the code that it runs.")
@click.option("--test", multiple=True, metavar="NODEID", help="With --run: a test that shows the bug.")
@click.option("--hint", metavar="TEXT", help="What the issue leaves out.")
@repo_option
@python_option
@format_option("text", "json")
def command(source: str, run: bool, format: str, **flags: Any) -> int:
    """Rank the files and functions where an issue's fix is likely to lie.

    ISSUE is a .md, .txt or .json file, or - for stdin. Without --run nothing is executed.

    \b
    Examples:
      fixer-bot locate issue.md
      gh issue view 12 --json title,body | fixer-bot locate - --format json
    """
    options = Options(**flags).with_defaults(user_settings())
    if options.test and not run:
        raise BadInput("--test runs code, so it needs --run")
    issue = supplied(read_issue(source), test=options.test, hint=options.hint)
    with open_repository(options.repo) as repo:
        tree = repo.working_bytes() if run else repo.working()
        with assembly.open_context(
            repo, tree, options, Budget(), issue=issue, run=run, observers=[]
        ) as context:
            locations = locate(issue, tree, context.workspace.cache("locate"), _executed(context))
    if format == "json":
        echo_json({"locations": [asdict(each) for each in locations]})
    else:
        _print(locations)
    return 0


def _executed(context: Context) -> Executed | None:
    if context.runner is None or context.issue is None:
        return None
    reproduction = reproduce(context.runner, context.issue)
    if reproduction.status == "reproduced":
        return reproduction.executed
    from fixer_bot.secrets.masking import mask

    terminal.show(
        terminal.paint(mask(f"Ranked without the example: {reproduction.reason}"), dim=True), err=True
    )
    return None


def _print(locations: list[Location]) -> None:
    places = [f"{each.path}:{each.line}" for each in locations]
    width = max(map(len, places), default=0)
    previous = None
    for location, place in zip(locations, places, strict=True):
        score = f"{location.score:.2f}" if location.path != previous else ""
        symbol = terminal.paint(location.symbol or "", bold=True)
        terminal.show(f"{score:>4}  {terminal.paint(place.ljust(width))}  {symbol}".rstrip())
        previous = location.path
    if not locations:
        terminal.show("The repository has no files.", err=True)
