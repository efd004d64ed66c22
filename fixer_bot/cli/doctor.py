"""`fixer-bot doctor`."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import click

from fixer_bot.cli.shared import echo_json, format_option, python_option, repo_option
from fixer_bot.errors import CannotFinish
from fixer_bot.report.terminal import paint, show
from fixer_bot.settings.options import Options
from fixer_bot.text import printable

if TYPE_CHECKING:
    from fixer_bot.commands.doctor import Item

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "error": ("✗", "red")}


@click.command("doctor")
@click.option(
    "--model", metavar="PROVIDER:NAME", help="Also check this model's package and key. It is not called."
)
@click.option("--base-url", metavar="URL", help="The server of --model.")
@repo_option
@python_option
@format_option("text", "json")
def command(format: str, **flags: Any) -> int:
    """Say which interpreter, checkers, sandbox, model and settings are in force.

    The exit is 3 if something would stop a run.

    \b
    Example:
      fixer-bot doctor --python .venv/bin/python
    """
    from fixer_bot.commands.doctor import diagnose
    from fixer_bot.secrets.masking import mask

    items = [replace(item, found=mask(item.found)) for item in diagnose(Options(**flags))]
    if format == "json":
        echo_json({"items": [asdict(item) for item in items]})
    else:
        for item in items:
            show_item(item)
    return CannotFinish.exit_code if any(item.status == "error" for item in items) else 0


def show_item(item: "Item") -> None:
    show(f"{paint(*_MARKS[item.status])} {paint(f'{item.name:15}', bold=True)}{printable(item.found)}")
    if item.mend:
        show(paint(f"{'':17}{item.mend}", dim=True))
