"""`fixer-bot runs`."""

from pathlib import Path
from typing import get_args

import click

from fixer_bot.cli.shared import echo_json, format_option, repo_option
from fixer_bot.cli.stored import open_store
from fixer_bot.report.terminal import show
from fixer_bot.results import Outcome

_STATUSES = (*get_args(Outcome), "dry_run", "unfinished", "approved", "refused", "undone", "closed")


@click.command("runs")
@click.option(
    "--limit", type=click.IntRange(0, 10**9), default=50, metavar="N", help="Default: 50; 0 lists them all."
)
@click.option(
    "--status", type=click.Choice(_STATUSES, case_sensitive=False), help="Only the runs that stand so."
)
@repo_option
@format_option("text", "json")
def command(limit: int, status: str | None, repo: Path, format: str) -> None:
    """List this repository's runs, newest first.

    \b
    Example:
      fixer-bot runs --status held
    """
    from fixer_bot.memory import runs
    from fixer_bot.report import timeline

    history = open_store(repo).read(runs.recent, limit + 1 if limit and not status else -1)
    history = [run for run in history if status in (None, run.status)]
    shown = history[: limit or None]
    if format == "json":
        listed = [timeline.summary_json(run) for run in shown]
        echo_json({"runs": listed, "more": len(shown) < len(history)})
        return
    timeline.print_runs(shown)
    if len(shown) < len(history):
        show("There are older runs; --limit 0 lists them all.", err=True)
