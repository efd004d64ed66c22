"""`fixer-bot memory`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixer_bot.cli.shared import echo_json, format_option, repo_option
from fixer_bot.cli.stored import open_store, save
from fixer_bot.errors import BadInput
from fixer_bot.report.terminal import show
from fixer_bot.text import printable

if TYPE_CHECKING:
    from fixer_bot.memory.entries import Entry
    from fixer_bot.memory.store import Store

_format_option = format_option("text", "json")
_files_option = click.option(
    "--file", "files", multiple=True, metavar="PATH", help="A file or folder that it concerns."
)
_tags_option = click.option("--tag", "tags", multiple=True, metavar="TAG", help="A word to find it by.")


@click.group("memory")
def command() -> None:
    """Keep, search and share what later runs should know.

    \b
    Examples:
      fixer-bot memory add "Prices are Decimal, never float" --category convention
      fixer-bot memory search decimal
    """


def _paths(store: Store, given: Sequence[str]) -> tuple[str, ...]:
    from fixer_bot.memory.entries import repository_path

    return tuple(repository_path(store.location.root, path, Path.cwd()) for path in given)


def _add(store: Store, entry: Entry, format: str) -> None:
    from fixer_bot.memory import entries

    entry = store.write(entries.add, entry)
    if format == "json":
        echo_json(entry.as_json())
    else:
        show(f"Saved {entry.id}")


def _echo_entries(found: Sequence[Entry], format: str, otherwise: str) -> None:
    from fixer_bot.report.entries import print_entries

    if format == "json":
        echo_json({"results": [entry.as_json() for entry in found]})
    else:
        print_entries(found, otherwise)


@command.command()
@click.argument("text")
@_tags_option
@click.option("--category", default="", metavar="WORD", help="Any word; a `convention` reaches every run.")
@_files_option
@repo_option
@_format_option
def add(
    text: str, tags: tuple[str, ...], category: str, files: tuple[str, ...], repo: Path, format: str
) -> None:
    """Add a note.

    \b
    Example:
      fixer-bot memory add "Discounts apply before tax" --tag pricing
    """
    from fixer_bot.memory.entries import Entry

    store = open_store(repo)
    _add(
        store, Entry("note", "person", text, category=category, tags=tags, files=_paths(store, files)), format
    )


@command.command()
@click.argument("text")
@click.option("--why", required=True, metavar="TEXT", help="The reason.")
@click.option("--rejected", multiple=True, metavar="TEXT", help="An alternative that was turned down.")
@_files_option
@_tags_option
@repo_option
@_format_option
def decide(
    text: str,
    why: str,
    rejected: tuple[str, ...],
    files: tuple[str, ...],
    tags: tuple[str, ...],
    repo: Path,
    format: str,
) -> None:
    """Record a decision.

    \b
    Example:
      fixer-bot memory decide "Round half up" --why "The tax office does" --file shop/tax.py
    """
    from fixer_bot.memory.entries import Entry

    store = open_store(repo)
    _add(
        store,
        Entry("decision", "person", text, why, tags=tags, rejected=rejected, files=_paths(store, files)),
        format,
    )


@command.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 10**9), default=20, metavar="N", help="Default: 20.")
@repo_option
@_format_option
def search(words: tuple[str, ...], limit: int, repo: Path, format: str) -> None:
    """Find notes, decisions and runs by their words, tags, category or files.

    \b
    Example:
      fixer-bot memory search rounding tax
    """
    from fixer_bot.memory import entries

    _echo_entries(open_store(repo).read(entries.search, " ".join(words), limit=limit), format, "No match.")


@command.command()
@click.argument("path")
@repo_option
@_format_option
def file(path: str, repo: Path, format: str) -> None:
    """Show the runs, decisions and notes on a file or folder, newest first.

    \b
    Example:
      fixer-bot memory file shop/tax.py
    """
    from fixer_bot.memory import entries

    store = open_store(repo)
    _echo_entries(store.read(entries.about_file, _paths(store, [path])[0]), format, "Nothing is known of it.")


@command.command()
@click.argument("issue", required=False)
@_files_option
@repo_option
@_format_option
def context(issue: str | None, files: tuple[str, ...], repo: Path, format: str) -> None:
    """Print what a run would be told: on ISSUE, a file, or else in general.

    \b
    Example:
      fixer-bot memory context issue.md
    """
    from fixer_bot.issue.reading import read_issue
    from fixer_bot.memory.topics import recall_outside_a_run

    store = open_store(repo)
    known = recall_outside_a_run(store, read_issue(issue) if issue else None, _paths(store, files))
    if format == "json":
        echo_json({"context": known.text, "edit_kinds": known.edit_kinds})
    else:
        show(printable(known.text) or "Nothing is known yet.")


@command.command()
@click.argument("name", metavar="ID")
@repo_option
@_format_option
def forget(name: str, repo: Path, format: str) -> None:
    """Delete a note, a decision, a refusal or a whole run.

    \b
    Example:
      fixer-bot memory forget note-1a2b3c4d5e
    """
    from fixer_bot.memory import entries

    open_store(repo).write(entries.forget, name)
    if format == "json":
        echo_json({"forgotten": name})
    else:
        show(f"Forgot {name}")


@command.command()
@click.argument("target", default="-", metavar="[FILE]")
@repo_option
@_format_option
def export(target: str, repo: Path, format: str) -> None:
    """Write notes, decisions, refusals and run summaries as JSON lines, to FILE or stdout.

    \b
    Example:
      fixer-bot memory export team-memory.jsonl
    """
    from fixer_bot.memory import sharing

    records = open_store(repo).read(sharing.exported)
    if target != "-":
        save(Path(target), sharing.as_lines(records))
    if format == "json":
        echo_json({"entries": records})
    elif target == "-":
        click.echo(sharing.as_lines(records).encode(), nl=False)
    else:
        show(f"Exported {len(records)} to {target}")


@command.command("import")
@click.argument("source", default="-", metavar="[FILE]")
@repo_option
@_format_option
def import_(source: str, repo: Path, format: str) -> None:
    """Add what `export` wrote, from FILE or stdin. Importing twice changes nothing.

    \b
    Example:
      fixer-bot memory import team-memory.jsonl
    """
    from fixer_bot.memory import sharing

    store = open_store(repo)
    try:
        with sys.stdin.buffer if source == "-" else open(source, "rb") as stream:
            data = stream.read(sharing.SIZE_LIMIT + 1)
    except OSError as error:
        raise BadInput(f"can't read {source}: {error.strerror}") from None
    incoming = sharing.parse(data, "standard input" if source == "-" else source)
    added = store.write(sharing.merge, incoming)
    if format == "json":
        echo_json({"added": added, "known": len(incoming) - added})
    else:
        show(f"Imported {added} new, {len(incoming) - added} already known")
