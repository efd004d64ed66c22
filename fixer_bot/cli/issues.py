"""`fixer-bot issues`."""

from itertools import islice
from pathlib import Path

import click

from fixer_bot.cli.forge_options import forge_options
from fixer_bot.cli.shared import echo_json, format_option, repo_option
from fixer_bot.cli.stored import find_repository


@click.command("issues")
@click.option("--label", default="fixer-bot", metavar="NAME", help="Default: fixer-bot.")
@click.option("--all", "everything", is_flag=True, help="Also those that fixer-bot has answered.")
@click.option("--limit", type=click.IntRange(1), default=20, metavar="N", help="Default: 20.")
@forge_options
@repo_option
@format_option("text", "json")
def command(label: str, everything: bool, limit: int, repo: Path, format: str, **named: str | None) -> None:
    """List the numbers of the labelled issues that fixer-bot has not answered yet.

    \b
    Example:
      fixer-bot fix $(fixer-bot issues --label bug) --jobs 4 --dry-run --out ../fixes
    """
    from fixer_bot.forge.connection import connect
    from fixer_bot.forge.issues import waiting_issues
    from fixer_bot.forge.site import find_site
    from fixer_bot.repo.remote import origin_url

    forge = connect(find_site(origin_url(find_repository(repo).root), None, **named))
    found = forge.labelled(label) if everything else waiting_issues(forge, label)
    numbers = [ticket.number for ticket in islice(found, limit)]
    if format == "json":
        echo_json({"issues": numbers})
    else:
        for number in numbers:
            click.echo(number)
