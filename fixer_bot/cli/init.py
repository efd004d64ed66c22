"""`fixer-bot init`."""

import os
from dataclasses import asdict
from pathlib import Path

import click

from fixer_bot.cli.doctor import show_item
from fixer_bot.cli.shared import echo_json, format_option, python_option, repo_option
from fixer_bot.cli.stored import find_repository
from fixer_bot.commands.doctor import Item, tried_tests
from fixer_bot.commands.history import PastCommit, blocking_rules, review_history
from fixer_bot.commands.hook.agents import AGENTS, CodingAgent
from fixer_bot.commands.hook.entries import add_entries, remove_entries
from fixer_bot.errors import BadInput, FixerBotError
from fixer_bot.events import Progress
from fixer_bot.repo.hooks import install_hook
from fixer_bot.repo.repository import open_repository
from fixer_bot.report.as_json import review_json
from fixer_bot.report.progress import watching
from fixer_bot.report.terminal import paint, show
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import Options
from fixer_bot.text import plural, printable


@click.command("init")
@click.option(
    "--ci",
    type=click.Choice(["github", "gitlab", "gitea"], case_sensitive=False),
    help="Write this forge's workflows, not the hook.",
)
@click.option(
    "--agent-hook",
    type=click.Choice(list(AGENTS), case_sensitive=False),
    help="Review each turn of this coding agent, not each commit.",
)
@click.option("--remove", is_flag=True, help="With --agent-hook, take the hook out again.")
@click.option(
    "--source", metavar="REQUIREMENT", help="Where CI installs fixer-bot from. Default: where this came from."
)
@click.option(
    "--history", type=click.IntRange(0), default=50, metavar="N", help="Past commits to try. Default: 50."
)
@repo_option
@python_option
@format_option("text", "json")
def command(
    ci: str | None,
    agent_hook: str | None,
    remove: bool,
    source: str | None,
    history: int,
    repo: Path,
    python: str | None,
    format: str,
) -> None:
    """Install the pre-commit hook, and show what it would have said of past commits.

    It also says how the project's tests will be run, and tries a few.

    \b
    Examples:
      fixer-bot init
      fixer-bot init --agent-hook claude
      fixer-bot init --ci github
    """
    if source and not ci:
        raise BadInput("--source says where CI installs fixer-bot from, so --ci is needed too")
    if remove and (ci or not agent_hook):
        raise BadInput("--remove takes out an agent's hook, so it goes with --agent-hook alone")
    location = find_repository(repo)
    if agent_hook and remove:
        _remove_agent_hook(location.root, AGENTS[agent_hook], format)
        return
    gates_commits = not (ci or agent_hook)
    written = [install_hook(location)] if gates_commits else []
    with watching(attempts=False) as observer:
        if ci:
            from fixer_bot.forge.workflows import write_workflows

            written += write_workflows(location.root, ci, source, observer)
        if agent_hook:
            interpreter = str(find_interpreter(location.root, python).executable) if python else None
            written.append(add_entries(location.root, AGENTS[agent_hook], interpreter, observer))
    if format == "text":
        for file in written:
            show(f"Wrote {printable(os.path.relpath(file))}")
    options = Options(repo=repo, python=python)
    tests = _try_tests(options)
    if format == "text":
        for item in tests:
            show_item(item)
    with watching(attempts=False) as observer:
        commits = review_history(options, history if gates_commits else 0, observer)
    # A secret is to be removed or put in the baseline, never quieted.
    rules = [rule for rule, _ in blocking_rules(commits).most_common() if not rule.startswith("secrets/")]
    levels = dict.fromkeys(rules, "warn")
    if format == "json":
        reviewed = [
            {"commit": past.id, "subject": past.subject} | review_json(past.review) for past in commits
        ]
        done = {"written": list(map(str, written)), "history": reviewed, "levels": levels}
        echo_json(done | {"tests": [asdict(item) for item in tests]})
    elif commits:
        _print_history(commits, levels)


def _try_tests(options: Options) -> list[Item]:
    """The files are written by now, so nothing that goes wrong here makes the command fail."""
    try:
        with watching(attempts=False) as observer, open_repository(options.repo) as repo:
            observer(Progress("Trying the tests"))
            return list(tried_tests(repo, options))
    except (FixerBotError, OSError, KeyboardInterrupt) as error:
        return [Item("tests", mask(f"not tried: {str(error) or 'interrupted'}"), "warning")]


def _remove_agent_hook(root: Path, agent: CodingAgent, format: str) -> None:
    file = remove_entries(root, agent)
    if format == "json":
        echo_json({"written": [str(file)] if file else [], "history": [], "levels": {}, "tests": []})
    elif file:
        show(f"Took the hook out of {printable(os.path.relpath(file))}")
    else:
        show(f"{agent.file} has no hook of fixer-bot's")


def _print_history(commits: list[PastCommit], levels: dict[str, str]) -> None:
    stopped = [commit for commit in commits if not commit.review.passed]
    tried = plural(len(commits), "commit")
    show(paint(f"\nThe hook would have stopped {len(stopped)} of the last {tried}.", bold=True))
    for commit in stopped:
        show(f"  {paint(commit.id, 'yellow')} {printable(commit.subject)}")
        for finding in commit.review.blocking[:3]:
            show(printable(f"    {finding.rule} {finding.place}: {finding.message}"))
        if len(commit.review.blocking) > 3:
            show(f"    and {len(commit.review.blocking) - 3} more")
        if commit.review.error:
            show(printable(f"    {commit.review.error}"))
    if levels:
        counts = blocking_rules(commits)
        show("\nIf those commits were right, these levels in pyproject.toml would quiet it:")
        show("\n[tool.fixer-bot.levels]")
        for rule, level in levels.items():
            show(f'"{printable(rule)}" = "{level}"  # {plural(counts[rule], "commit")}')
