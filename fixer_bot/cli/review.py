"""`fixer-bot review`."""

import json
from pathlib import Path
from typing import Any

import click

from fixer_bot.cli.shared import echo_for_ci, echo_json, format_option, run_options
from fixer_bot.cli.stored import save
from fixer_bot.errors import BadInput
from fixer_bot.report import as_json, terminal
from fixer_bot.report.progress import watching
from fixer_bot.results import Review
from fixer_bot.settings.options import AUTHORS, ReviewOptions, names


@click.command("review")
@click.option("--staged", is_flag=True, help="Review what is staged.")
@click.option("--base", metavar="REF", help="Review from the merge base with REF to HEAD.")
@click.option("--since", metavar="REF", help="Review all since the merge base with REF, committed or not.")
@click.option("--patch", metavar="FILE", help="Review a patch, applied to HEAD; - for stdin.")
@click.option("--issue", metavar="FILE", help="The issue that the change answers; turns `scope` on.")
@click.option(
    "--author",
    type=click.Choice(AUTHORS, case_sensitive=False),
    default="person",
    help="Who made the change. An agent can't suppress or waive a finding.",
)
@click.option("--only", multiple=True, metavar="NAME,NAME", help="These reviewers alone.")
@click.option("--run", is_flag=True, help="Also run the issue's example and the project's tests.")
@click.option("--warn-only", is_flag=True, help="Report findings, and exit 0.")
@click.option("--fix", is_flag=True, help="Revise a failing change until it passes, then write the revision.")
@click.option(
    "--sarif",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also save the findings there as SARIF.",
)
@run_options
@format_option()
def command(
    warn_only: bool, fix: bool, format: str, sarif: Path | None, only: tuple[str, ...], **flags: Any
) -> int:
    """Review a change, by default the working tree against HEAD.

    \b
    Examples:
      fixer-bot review --staged
      fixer-bot review --base origin/main --issue issue.md --format sarif
      fixer-bot review --since main --author agent --run
    """
    options = ReviewOptions(only=names(*map(str.lower, only)), **flags)
    if not fix and (options.agent or options.model or options.generator):
        raise BadInput("--agent, --model and --generator revise a change, so they need --fix")
    if fix and sarif:
        raise BadInput("--sarif saves a review and not a revision; with --fix, use --format sarif")
    code = _mend(options, format) if fix else _review(options, format, warn_only, sarif)
    return 0 if warn_only else code


def _review(options: ReviewOptions, format: str, warn_only: bool, sarif: Path | None) -> int:
    from fixer_bot.commands.review import run_review

    with watching(attempts=False, steps=options.run) as observer:
        review = run_review(options, on_event=observer)
    if format == "text":
        terminal.print_review(review, details=not options.staged, warn_only=warn_only)
    elif format == "json":
        echo_json(as_json.review_json(review))
    else:
        echo_for_ci(review, format)
        # Without the findings, whose words a runner might take for commands.
        terminal.show(
            f"{terminal.marks(review)}\n{terminal.conclusion(review, warn_only=warn_only)}", err=True
        )
    if sarif:
        _save_sarif(review, sarif)
    return review.exit_code


def _save_sarif(review: Review, file: Path) -> None:
    from fixer_bot.report.sarif import sarif

    save(file, json.dumps(sarif(review, None), indent=2) + "\n")


def _mend(options: ReviewOptions, format: str) -> int:
    from fixer_bot.commands.interrupts import result_even_if_interrupted
    from fixer_bot.commands.review_fix import run_mend

    with watching(attempts=format == "text") as observer:
        result = result_even_if_interrupted(lambda: run_mend(options, on_event=observer))
    review = result.best.review if result.best else Review(())
    if format == "json":
        passed = {"passed": result.outcome == "fixed"}
        echo_json(as_json.review_json(review) | as_json.fix_json(result) | passed)
    elif format != "text":
        echo_for_ci(review, format, result.reason if result.outcome == "error" else None)
    elif result.outcome == "fixed" and not result.written:
        terminal.show(terminal.paint("Passed as it is: nothing to revise.", "green", bold=True))
    else:
        terminal.print_ending(result)
    if result.written and options.staged:
        terminal.show("The revision is not staged: run `git add` before you commit.", err=True)
    return result.exit_code
