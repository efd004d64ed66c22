"""Notes, decisions, refusals and run summaries at a terminal."""

import textwrap
from collections.abc import Sequence

from fixer_bot.memory.entries import Entry
from fixer_bot.report.terminal import paint, show
from fixer_bot.report.timeline import local_time


def print_entries(found: Sequence[Entry], otherwise: str) -> None:
    if not found:
        show(otherwise)
    for number, entry in enumerate(found):
        name = f"run {entry.id}" if entry.kind == "run" else entry.id
        labels = [local_time(entry.created), entry.category, *(f"#{tag}" for tag in entry.tags)]
        labels += [f"run {entry.run}"] if entry.run and entry.kind != "run" else []
        labels += ["[untrusted]"] if entry.untrusted else []
        if number:
            show()
        show(f"{paint(name, 'cyan', bold=True)}  {paint('  '.join(filter(None, labels)), dim=True)}")
        show(paint(textwrap.indent("\n".join(_lines(entry)), "  ")))


def _lines(entry: Entry) -> list[str]:
    lines = [f"Turned down: {entry.text}" if entry.kind == "refusal" else entry.text]
    if entry.why:
        lines.append(f"Why: {entry.why}" if entry.kind == "decision" else entry.why)
    lines += [f"Rejected: {alternative}" for alternative in entry.rejected]
    return [*lines, f"Files: {', '.join(entry.files)}"] if entry.files else lines
