"""The command line. Errors become a message and an exit code here, and nowhere else."""

import os
import signal
import sys
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

import click

from fixer_bot.errors import BadInput, CannotFinish, FixerBotError

COMMANDS = (
    *("fix", "review", "locate", "propose", "issues"),
    *("runs", "show", "undo", "approve", "reject", "retro", "memory"),
    *("rules", "init", "doctor", "demo", "mcp", "hook"),
)
_OWN_OPTIONS = ("-h", "--help", "--version")


class _Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"fixer_bot.cli.{cmd_name}").command
        return command


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="fixer-bot")
def group() -> None:
    """Turn an issue into a patch, review it, and write it only if it passes.

    \b
    Examples:
      fixer-bot issue.md          fix an issue; the same as `fixer-bot fix issue.md`
      fixer-bot review --staged   review what you are about to commit

    \b
    Exit codes: 0 fixed or passed, 1 rejected or no fix, 2 bad input, 3 could not check or finish.
    """


def main() -> NoReturn:
    args = sys.argv[1:]
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        args = _with_command(args)
        code = group.main(args, prog_name="fixer-bot", standalone_mode=False)
        sys.exit(code if isinstance(code, int) else 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BadInput.exit_code)
    except click.ClickException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "fixer-bot")
        _fail(args, BadInput(f"{error.format_message()}\nSee `{where} --help`."))
    except (click.Abort, KeyboardInterrupt):
        _fail(args, CannotFinish("interrupted"))
    except FixerBotError as error:
        _fail(args, error)
    except Exception as error:
        if os.environ.get("FIXER_BOT_DEBUG"):
            raise
        bug = f"unexpected {type(error).__name__}: {error}\nThis is a bug; FIXER_BOT_DEBUG=1 shows where."
        _fail(args, CannotFinish(str(error) if isinstance(error, OSError) else bug))


def _with_command(args: list[str]) -> list[str]:
    """`fixer-bot ISSUE` means `fixer-bot fix ISSUE`."""
    if not args or args[0] in (*COMMANDS, *_OWN_OPTIONS):
        return args
    if args[0].isalpha() and not os.path.exists(args[0]):
        from fixer_bot.text import suggestion

        raise BadInput(f"there is no command or file {args[0]!r}{suggestion(args[0], COMMANDS)}")
    return ["fix", *args]


def _fail(args: list[str], error: FixerBotError) -> NoReturn:
    from fixer_bot.cli.shared import echo_failure
    from fixer_bot.secrets.masking import mask

    # The format is read from the raw words: parsing them may be what failed.
    words = [word for arg in args for word in (arg.split("=", 1) if arg.startswith("--format=") else [arg])]
    formats = [after.lower() for word, after in pairwise(words) if word == "--format"]
    echo_failure(args[0] if args else "", formats[-1] if formats else "text", mask(str(error)))
    sys.exit(error.exit_code)
