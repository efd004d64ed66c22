"""The options and the output that several commands have alike."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from fixer_bot.errors import BadInput
from fixer_bot.report import as_json, terminal
from fixer_bot.results import Review
from fixer_bot.settings.options import MAX_REVISIONS, names
from fixer_bot.settings.project import REVIEWERS
from fixer_bot.settings.user import EFFORTS, SANDBOX_MODES
from fixer_bot.text import suggestion

F = TypeVar("F", bound=Callable[..., Any])
FORMATS = ("text", "json", "sarif", "github")

repo_option = click.option(
    "--repo",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIR",
    help="The repository. Default: the one around this folder.",
)
python_option = click.option(
    "--python",
    metavar="EXE",
    help="The interpreter with the project's dependencies. Default: the project's environment.",
)


def format_option(*choices: str) -> Callable[[F], F]:
    kind = click.Choice(choices or FORMATS, case_sensitive=False)
    return click.option("--format", type=kind, default="text", help="How to print the result.")


def _waivers(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    known = (*REVIEWERS, "memory")
    for name in names(*given):
        if (reviewer := name.partition("/")[0]).lower() not in known:
            raise BadInput(
                f"--allow takes REVIEWER or REVIEWER/RULE, and there is no reviewer {reviewer!r}"
                + suggestion(reviewer, known)
            )
    return names(*given)


allow_option = click.option(
    "--allow", multiple=True, metavar="RULE", callback=_waivers, help="Make this rule or reviewer only warn."
)


def run_options(command: F) -> F:
    """The flags of `options.Options`."""
    options = [
        repo_option,
        python_option,
        click.option("--agent", metavar="CMD", help="Let this shell command edit a scratch copy."),
        click.option("--model", metavar="PROVIDER:NAME", help="Let this model write the patch."),
        click.option(
            "--generator", metavar="NAME,NAME", help="Try in order: builtin, model, agent, PROVIDER:NAME."
        ),
        click.option(
            "--candidates", type=int, default=1, metavar="N", help="Draft up to N patches, and choose one."
        ),
        click.option(
            "--tester",
            metavar="PROVIDER:NAME",
            help="Let this model, or none, write an independent test. Default: the one that fixes.",
        ),
        click.option(
            "--effort",
            type=click.Choice(EFFORTS, case_sensitive=False),
            help="How hard models think and the engine searches.",
        ),
        click.option("--critic", metavar="PROVIDER:NAME", help="Let this model judge what the rules pass."),
        click.option(
            "--min-score", type=float, metavar="0..1", help="The critic's score that a patch needs."
        ),
        click.option("--base-url", metavar="URL", help="The server of every model named."),
        click.option("--test", multiple=True, metavar="NODEID", help="A test that fails until it is fixed."),
        click.option("--repro", metavar="CMD", help="A shell command that fails until it is fixed."),
        click.option("--hint", metavar="TEXT", help="What the issue leaves out."),
        click.option("--max-revisions", type=int, default=MAX_REVISIONS, metavar="0..3", help="Default: 3."),
        click.option(
            "--time-limit",
            type=float,
            metavar="SECONDS",
            help="For the whole run. Default: 120 with the engine alone.",
        ),
        click.option("--max-cost", type=float, metavar="USD", help="For the whole run."),
        click.option("--max-tokens", type=int, metavar="N", help="For the whole run."),
        click.option(
            "--sandbox",
            type=click.Choice(SANDBOX_MODES, case_sensitive=False),
            help="Isolate the example and the tests: where possible (default), always, or never.",
        ),
        click.option("--allow-network", is_flag=True, help="Let the example and the tests use the network."),
        allow_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def echo_json(document: as_json.Json) -> None:
    click.echo(json.dumps({"schema": as_json.SCHEMA} | document, indent=2))


def echo_for_ci(review: Review, format: str, error: str | None = None) -> None:
    """Print findings as `sarif` or `github`."""
    if format == "sarif":
        from fixer_bot.report.sarif import sarif

        click.echo(json.dumps(sarif(review, error), indent=2))
    else:
        from fixer_bot.report.annotations import annotations

        for line in annotations(review, error):
            click.echo(line)


def echo_failure(command: str, format: str, message: str) -> None:
    terminal.show(f"{terminal.paint('error:', 'red', bold=True)} {terminal.paint(message)}", err=True)
    if format == "json":
        echo_json(as_json.error_json(command, message))
    elif format in ("sarif", "github"):
        echo_for_ci(Review(()), format, message)
