"""`fixer-bot undo`."""

from pathlib import Path

import click

from fixer_bot.cli.shared import echo_json, format_option, repo_option
from fixer_bot.cli.stored import open_store
from fixer_bot.report.terminal import paint, show


@click.command("undo")
@click.argument("name", metavar="RUN")
@click.option(
    "--reason", default="", metavar="TEXT", help="What was wrong with it; the next attempt is told."
)
@repo_option
@format_option("text", "json")
def command(name: str, reason: str, repo: Path, format: str) -> None:
    """Take a run's patch out of the working files, keeping later edits.

    Where a later edit touches the same lines, nothing changes. The patch is not offered again.

    \b
    Example:
      fixer-bot undo last --reason "Too slow on large carts"
    """
    from fixer_bot.commands.approve import undo
    from fixer_bot.report.timeline import run_json

    run = undo(open_store(repo), name, reason)
    if format == "json":
        echo_json(run_json(run))
    else:
        show(paint(f"Undid run {run.id} in {', '.join(run.files)}. Its patch won't be offered again."))
