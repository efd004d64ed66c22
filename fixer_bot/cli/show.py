"""`fixer-bot show`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixer_bot.cli.shared import echo_for_ci, echo_json, format_option, repo_option
from fixer_bot.cli.stored import open_store, save
from fixer_bot.errors import BadInput
from fixer_bot.report.terminal import print_diff, show, warn
from fixer_bot.results import Review

if TYPE_CHECKING:
    from fixer_bot.memory.runs import Run
    from fixer_bot.memory.store import Store


@click.command("show")
@click.argument("name", metavar="RUN")
@click.option("--html", type=click.Path(path_type=Path), metavar="FILE", help="Save the run as one web page.")
@click.option("--patch", is_flag=True, help="Print only the best attempt's patch, for `git apply`.")
@repo_option
@format_option()
def command(name: str, html: Path | None, patch: bool, repo: Path, format: str) -> None:
    """Show a run: its timeline, each attempt's findings, and its patch.

    RUN is an id from `fixer-bot runs`, a start or end of one, or `last`.

    \b
    Examples:
      fixer-bot show last --html run.html
      fixer-bot show ab12cd --patch | git apply
    """
    from fixer_bot.memory import runs
    from fixer_bot.report import timeline

    store = open_store(repo)
    run = store.read(runs.find, name)
    if html:
        from fixer_bot.report.html.page import page

        save(html, page(run))
        show(f"Saved {html}", err=True)
    if format == "json":
        echo_json(timeline.run_json(run))
    elif format != "text":
        echo_for_ci(run.best.review if run.best else Review(()), format)
    elif patch:
        _echo_patch(store, run)
    elif not html:
        timeline.print_run(run)


def _echo_patch(store: Store, run: Run) -> None:
    """Byte for byte in a pipe, so that CRLF and other encodings apply."""
    from fixer_bot.memory import kept
    from fixer_bot.repo.git import to_bytes
    from fixer_bot.secrets.masking import MASK, mask

    if run.best is None:
        raise BadInput(f"run {run.id} made no patch; `fixer-bot show {run.id}` says why")
    raw = store.read(kept.load, run.id)
    # The run may have masked a value that only its other files gave away.
    exact = raw and MASK not in run.best.patch
    patch = mask(raw.patch.decode("utf-8", "surrogateescape")) if raw and exact else run.best.patch
    if MASK in patch:
        warn("a secret in this patch is masked, so it may not apply")
    if sys.stdout.isatty():
        print_diff(patch)
    else:
        click.echo(to_bytes(patch), nl=False)
