"""`fixer-bot propose`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from fixer_bot.cli.forge_options import forge_options
from fixer_bot.cli.shared import allow_option, echo_json, format_option, repo_option
from fixer_bot.report import terminal
from fixer_bot.report.progress import watching

_SAID = {
    "opened": "Opened draft pull request {pull_request} from {branch}: {url}",
    "updated": "Updated pull request {pull_request} from {branch}: {url}",
    "answered": "Added a commit to {branch}, and replied on pull request {pull_request}: {url}",
    "commented": "No fix, so nothing was pushed. A comment on #{issue} says why.",
    "nothing": "No fix, so nothing was pushed, and there is no issue to comment on (see --issue).",
}


@click.command("propose")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@forge_options
@click.option("--issue", metavar="NUMBER|URL", help="The issue to close, or the pull request to answer.")
@click.option("--base", metavar="BRANCH", help="The branch to merge into. Default: the default branch.")
@click.option(
    "--log-url",
    metavar="URL",
    help="For CI: on any failure, an empty DIR too, tell the issue and link this log.",
)
@allow_option
@repo_option
@format_option("text", "json")
def command(folder: Path, format: str, **flags: Any) -> int:
    """Open or update a draft pull request from what `fix --out DIR` saved.

    With no fix in DIR, one comment on the issue says why. The token comes from GITHUB_TOKEN, GITLAB_TOKEN or
    GITEA_TOKEN. None of the project's code runs, and your checkout stays as it is.

    \b
    Example:
      fixer-bot fix 12 --dry-run --out ../fix-12
      fixer-bot propose ../fix-12
    """
    from fixer_bot.forge.proposing import ProposeOptions, propose

    with watching(attempts=False) as observer:
        proposal = propose(folder, ProposeOptions(**flags), observer)
    if format == "json":
        echo_json(asdict(proposal))
    else:
        terminal.show(terminal.paint(_SAID[proposal.action].format(**asdict(proposal))))
    return 1 if proposal.action == "nothing" else 0
