"""`fixer-bot approve`."""

from pathlib import Path

import click

from fixer_bot.cli.shared import allow_option, echo_json, format_option, python_option, repo_option
from fixer_bot.cli.stored import open_store
from fixer_bot.report.as_json import fix_json
from fixer_bot.report.progress import watching
from fixer_bot.report.terminal import paint, show


@click.command("approve")
@click.argument("name", metavar="RUN")
@click.option(
    "--alternative", type=click.IntRange(1), metavar="N", help="Take this one of a run's rival patches."
)
@allow_option
@repo_option
@python_option
@format_option("text", "json")
def command(
    name: str, alternative: int | None, allow: tuple[str, ...], repo: Path, python: str | None, format: str
) -> int:
    """Write the patch of a held run, after a new review if any file has changed.

    With --allow, it takes the best attempt of a rejected run.

    \b
    Examples:
      fixer-bot approve last
      fixer-bot approve last --alternative 2
      fixer-bot approve ab12cd --allow tests/broken
    """
    from fixer_bot.commands.approve import approve
    from fixer_bot.memory import rivals
    from fixer_bot.report.timeline import run_json

    store = open_store(repo)
    if alternative:
        store.write(rivals.choose, name, alternative)
    with watching(attempts=format == "text") as observer:
        approval = approve(store, name, allow, python, observer)
    run, recheck = approval.run, approval.recheck
    if format == "json":
        reviewed = fix_json(recheck) | {"recheck": recheck.run} if recheck else {"recheck": None}
        written = {"outcome": "fixed", "written": True} if run.writing else {}
        echo_json(run_json(run) | reviewed | {"run": run.id} | written)
    elif run.writing:
        show(paint(f"Approved: wrote {', '.join(run.files)}.", "green", bold=True))
        show(f"`fixer-bot undo {run.id}` reverts it.")
    elif recheck:
        rules = ", ".join(recheck.best.review.blocked_by) if recheck.best else ""
        cause = f"the new review is blocked by {rules} (--allow RULE waives one)" if rules else recheck.reason
        show(paint(f"Not approved, and nothing was written: {cause}", "red", bold=True))
    return recheck.exit_code if recheck else 0
