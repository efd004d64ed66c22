"""What `review --only secrets` finds in other scanners' examples, and what it reports in whole projects."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click

from benchmarks import secret_samples
from benchmarks.secret_samples import UNNAMED

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_COMMAND = click.option(
    "--command", default=str(Path(sys.executable).with_name("fixer-bot")), help="Another version's."
)
_LIST = click.option("--list", "lists", is_flag=True, help="Name each miss, or each finding.")


def findings_in(folder: Path, command: str) -> list[dict]:
    """As if every file in the folder were new."""
    subprocess.run(["git", "init", "-q", folder], check=True)
    review = [command, "review", "--only", "secrets", "--format", "json"]
    report = json.loads(subprocess.run(review, cwd=folder, capture_output=True).stdout)
    if "error" in report:
        raise SystemExit(report["error"])
    return report["findings"]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("credsweeper", type=_FOLDER)
@click.argument("gitleaks", type=_FOLDER)
@_COMMAND
@_LIST
def found(credsweeper: Path, gitleaks: Path, command: str, lists: bool) -> None:
    """The share of the examples in these two checkouts that are found."""
    swept, leaked = secret_samples.credsweeper_tokens(credsweeper), secret_samples.gitleaks_tokens(gitleaks)
    rows = [
        ("CredSweeper's tokens, in a string", swept, UNNAMED, "py"),
        ("CredSweeper's tokens, in a comment", swept, "# {}\n", "py"),
        ("gitleaks' tokens, in a string", leaked, UNNAMED, "py"),
        ("gitleaks' tokens, in a comment", leaked, "# {}\n", "py"),
        ("CredSweeper's commands and SQL", secret_samples.credsweeper_commands(credsweeper), "{}\n", "sh"),
        ("CredSweeper's files with private keys", secret_samples.credsweeper_keys(credsweeper), "{}", "txt"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for row, (_, samples, form, ending) in enumerate(rows):
            for number, sample in enumerate(samples):
                Path(folder, f"{row}_{number}.{ending}").write_text(form.format(sample.text))
        hit = {Path(finding["path"]).stem for finding in findings_in(Path(folder), command)}
    for row, (title, samples, _, _) in enumerate(rows):
        missed = [sample.rule for number, sample in enumerate(samples) if f"{row}_{number}" not in hit]
        count = len(samples) - len(missed)
        print(f"| {title} | {count} of {len(samples)} ({count / len(samples):.0%}) |")
        if lists:
            print(dict(Counter(missed)))


@main.command()
@click.argument("projects", nargs=-1, type=_FOLDER)
@_COMMAND
@_LIST
def alarms(projects: tuple[Path, ...], command: str, lists: bool) -> None:
    """The findings in each project's whole source tree."""
    for project in projects:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "copy")
            shutil.copytree(project, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            findings = findings_in(copy, command)
        print(f"| {project.name} | {len(findings)} |", flush=True)
        for finding in findings if lists else ():
            print(f"{project / finding['path']}:{finding['line']}: {finding['message']}")


if __name__ == "__main__":
    main()
