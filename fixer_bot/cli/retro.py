"""`fixer-bot retro`."""

from pathlib import Path

import click

from fixer_bot.cli.shared import echo_json, format_option, repo_option
from fixer_bot.cli.stored import open_store
from fixer_bot.errors import BadInput
from fixer_bot.report.terminal import show
from fixer_bot.text import plural, printable


@click.command("retro")
@click.option("--since", default="30d", metavar="WHEN", help="A span (7d, 4w), a date, or all. Default: 30d.")
@click.option("--until", default="all", metavar="WHEN", help="The period's end. Default: now.")
@click.option("--save", is_flag=True, help="Keep the lessons as notes for later runs.")
@repo_option
@format_option("text", "markdown", "json")
def command(since: str, until: str, save: bool, repo: Path, format: str) -> None:
    """Look back: the fix rate, what rejects drafts, trouble files, cost, and what to change.

    \b
    Example:
      fixer-bot retro --since 7d --format markdown --save
    """
    from fixer_bot.memory import retro, runs
    from fixer_bot.report.retro import retro_json, retro_markdown, retro_text

    start, end = retro.moment(since, "--since"), retro.moment(until, "--until", end=True)
    if start and end and end <= start:
        raise BadInput(f"the period is empty: --until {until} is not after --since {since}")
    store = open_store(repo)
    found = retro.look_back(store.read(runs.recent, since=start, until=end), start, end)
    saved = store.write(retro.save_lessons, found) if save else []
    if format == "json":
        echo_json(retro_json(found) | {"saved": [note.id for note in saved]})
    else:
        show(printable(retro_markdown(found) if format == "markdown" else retro_text(found)))
    if save:
        show(f"Saved {plural(len(saved), 'lesson')} for later runs.", err=True)
