"""`fixer-bot fix`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fixer_bot.cli import asking
from fixer_bot.cli.forge_options import forge_options
from fixer_bot.cli.shared import echo_for_ci, echo_json, format_option, run_options
from fixer_bot.errors import FixerBotError
from fixer_bot.report import as_json, terminal
from fixer_bot.report.progress import watching
from fixer_bot.results import FixResult, Review
from fixer_bot.settings.options import FixOptions

if TYPE_CHECKING:
    from fixer_bot.commands.batch import Load
    from fixer_bot.issue.model import Issue

_ON_A_FORGE = re.compile(r"https?://.*|[#!]?\d+")
_PATH = click.Path(path_type=Path)


@click.command("fix")
@click.argument("issues", nargs=-1, metavar="[ISSUE]...", type=click.Path(allow_dash=True))
@run_options
@click.option("--dry-run", is_flag=True, help="Review and report, but write nothing to the repository.")
@click.option("--draft", is_flag=True, help="Hold a passing patch until `fixer-bot approve`.")
@click.option("--out", type=_PATH, metavar="DIR", help="Save the report and a passing patch, for `propose`.")
@click.option("--add-test", is_flag=True, help="Add the issue's example as a regression test.")
@click.option("--require-evidence", is_flag=True, help="Pass only a patch that was shown to fix something.")
@click.option("--require-proof", is_flag=True, help="The same, where the patch's own tests count too.")
@click.option("--jobs", type=click.IntRange(1), default=1, metavar="N", help="Issues to work on at once.")
@forge_options
@click.option("--log-file", type=_PATH, metavar="FILE", help="Write the run's events there, as JSON lines.")
@click.option("--otel", is_flag=True, help="Export the run as OpenTelemetry spans.")
@format_option()
def command(
    issues: tuple[str, ...],
    jobs: int,
    forge: str | None,
    api_url: str | None,
    project: str | None,
    format: str,
    **flags: Any,
) -> int:
    """Turn an issue into a patch, and write it if it passes review.

    ISSUE is a .md, .txt or .json file, - for stdin, or an issue's URL or number on a forge. With neither
    --agent nor --model, the built-in repair engine looks for the fix, and nothing leaves the machine.
    With --test or --repro, ISSUE can be left out: what fails is the issue.

    \b
    Examples:
      fixer-bot issue.md
      fixer-bot fix --test tests/test_price.py::test_rounding --dry-run
    """
    options = FixOptions(**flags)
    if not (issues or options.test or options.repro):
        raise click.UsageError("Missing argument 'ISSUE...'. Or name a failing test with --test.")

    def load(source: str | None) -> tuple[Issue, FixOptions]:
        if source is None:
            from fixer_bot.issue.reading import issue_of_failures

            return issue_of_failures([*options.test, *filter(None, [options.repro])]), options
        if not _ON_A_FORGE.fullmatch(source) or os.path.exists(source):
            from fixer_bot.issue.reading import read_issue

            return read_issue(source), options
        from fixer_bot.forge.issues import fetch_issue
        from fixer_bot.repo.repository import Location

        fetched = fetch_issue(
            source, Location.find(options.repo), forge=forge, api_url=api_url, project=project
        )
        return fetched.issue, replace(options, base_commit=fetched.base_commit)

    if len(issues) > 1:
        return _fix_several(issues, load, jobs, options.out, format)
    source = issues[0] if issues else None
    if not options.out:
        return fix_one(*load(source), format)
    from fixer_bot.forge.bundle import save_unfinished

    # Saved before anything can fail, so that no ending leaves an earlier run's patch there.
    issue = None
    save_unfinished(options.out, issue)
    try:
        issue, loaded = load(source)
        save_unfinished(options.out, issue)
        return fix_one(issue, loaded, format)
    except FixerBotError as error:
        save_unfinished(options.out, issue, str(error))
        raise


def fix_one(issue: Issue, options: FixOptions, format: str) -> int:
    from fixer_bot.commands.fix import run_fix
    from fixer_bot.commands.interrupts import result_even_if_interrupted

    ask = asking.ask if format == "text" and asking.is_anyone_there() else None

    def run(options: FixOptions) -> FixResult:
        with watching(attempts=format == "text") as observer:
            return result_even_if_interrupted(lambda: run_fix(issue, options, on_event=observer, ask=ask))

    result = run(options)
    # A question with no code is about the example itself, whose answer changes what the issue says.
    if ask and result.question and not result.question.code:
        terminal.show(terminal.paint(result.reason))
        if answer := ask(result.question):
            result = run(replace(options, hint=f"{options.hint or ''}\n\n{asking.as_hint(answer)}".strip()))
    if format == "text":
        terminal.print_ending(result)
    elif format == "json":
        echo_json(as_json.fix_json(result))
    else:
        _echo_findings([result], format)
    return result.exit_code


def _fix_several(sources: Sequence[str], load: Load, jobs: int, out: Path | None, format: str) -> int:
    from fixer_bot.commands.batch import fix_many
    from fixer_bot.report.table import print_table
    from fixer_bot.secrets.masking import mask

    with watching(attempts=False, steps=False) as observer:
        rows = fix_many(sources, load, jobs, observer, out=out)
    results = [
        FixResult("", "error", "error", reason=mask(str(end))) if isinstance(end, FixerBotError) else end
        for _, end in rows
    ]
    if format == "text":
        print_table(rows)
    elif format == "json":
        each = [as_json.fix_json(end) | {"issue": name} for name, end in zip(sources, results, strict=True)]
        echo_json({"results": each})
    else:
        _echo_findings(results, format)
    return max(end.exit_code for _, end in rows)


def _echo_findings(results: Sequence[FixResult], format: str) -> None:
    verdicts = tuple(verdict for result in results if result.best for verdict in result.best.review.verdicts)
    errors = "; ".join(result.reason for result in results if result.outcome == "error")
    echo_for_ci(Review(verdicts), format, errors or None)
