"""`fixer-bot mcp`."""

from importlib.util import find_spec
from pathlib import Path

import click

from fixer_bot.cli.shared import python_option, repo_option
from fixer_bot.cli.stored import open_store
from fixer_bot.errors import BadInput


@click.command("mcp")
@click.option("--run", is_flag=True, help="Let the review run the issue's example and the project's tests.")
@repo_option
@python_option
def command(run: bool, repo: Path, python: str | None) -> None:
    """Serve review, locate and memory to a coding agent, over MCP on stdin and stdout.

    The agent can't approve, waive a finding, turn --run on or write to the project's files.

    \b
    Example, as the command in the agent's MCP settings:
      fixer-bot mcp --repo /path/to/project
    """
    store = open_store(repo)
    if find_spec("mcp") is None:
        raise BadInput("this command needs fixer-bot's `mcp` extra; install it again with [mcp]")
    from fixer_bot.commands.mcp import server

    server(store, python, run=run).run("stdio")
