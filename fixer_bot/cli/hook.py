"""`fixer-bot hook`."""

import json
import sys

import click

from fixer_bot.cli.shared import python_option
from fixer_bot.commands.hook.agents import AGENTS, Answer, Event, read_event, worded
from fixer_bot.errors import BadInput, FixerBotError


@click.command("hook")
@click.argument("name", metavar="|".join(AGENTS), type=click.Choice(list(AGENTS), case_sensitive=False))
@python_option
def command(name: str, python: str | None) -> None:
    """Review a coding agent's turn. The agent calls this, with its event on stdin.

    \b
    Example:
      fixer-bot init --agent-hook claude   makes Claude Code call `fixer-bot hook claude`
    """
    from fixer_bot.commands.hook.turn import answer

    agent = AGENTS[name]
    if sys.stdin.isatty():
        raise BadInput(f"{agent.title} calls this command; `fixer-bot init --agent-hook {name}` sets that up")
    event = Event(agent.dialect)
    try:
        event = read_event(sys.stdin.buffer.read(), agent)
        said = answer(event, agent, python)
    except Exception as error:  # an agent hides a hook's crash, and takes exit 2 for an order
        said = Answer(for_person=_not_checked(error))
    if said.for_person:
        click.echo(said.for_person, err=True)
    click.echo(json.dumps(worded(said, event)))


def _not_checked(error: Exception) -> str:
    from fixer_bot.secrets.masking import mask

    is_foreseen = isinstance(error, FixerBotError | OSError)
    cause = str(error) if is_foreseen else f"unexpected {type(error).__name__}: {error}"
    return mask(f"fixer-bot could not check this turn: {cause}")
