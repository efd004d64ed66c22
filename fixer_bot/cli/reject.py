"""`fixer-bot reject`."""

from pathlib import Path

import click

from fixer_bot.cli.shared import echo_json, format_option, repo_option
from fixer_bot.cli.stored import open_store
from fixer_bot.report.terminal import show


@click.command("reject")
@click.argument("name", metavar="RUN")
@click.option(
    "--reason", required=True, metavar="TEXT", help="What is wrong with it; the next attempt is told."
)
@repo_option
@format_option("text", "json")
def command(name: str, reason: str, repo: Path, format: str) -> None:
    """Turn down a run's patch, so that it is not offered again. No file changes.

    \b
    Example:
      fixer-bot reject last --reason "Round at display, not in the model"
    """
    from fixer_bot.commands.approve import reject
    from fixer_bot.report.timeline import run_json

    run = reject(open_store(repo), name, reason)
    if format == "json":
        echo_json(run_json(run))
        return
    show(f"Rejected run {run.id}. Its patch won't be offered again.")
    if run.writing:
        show(f"It is still in the working files: `fixer-bot undo {run.id}` reverts it.")
