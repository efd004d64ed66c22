"""A retrospective as text, Markdown or JSON."""

import re
from collections.abc import Sequence
from dataclasses import asdict

from fixer_bot.memory.retro import Retro
from fixer_bot.memory.summaries import clip
from fixer_bot.report.as_json import SCHEMA, Json
from fixer_bot.report.terminal import duration, price
from fixer_bot.report.timeline import local_time
from fixer_bot.text import plural

Table = Sequence[Sequence[str]]  # the first row is the header, and the first column is a name


def retro_json(retro: Retro) -> Json:
    document = asdict(retro)
    cost = {key: document.pop(key) for key in ("usd", "tokens", "seconds")}
    return {"schema": SCHEMA, **document, "cost": cost}


def retro_text(retro: Retro) -> str:
    parts = [_title(retro), "\n".join(f"{name:19}{value}" for name, value in _figures(retro))]
    for table in _tables(retro):
        width = max(len(row[0]) for row in table)
        rows = ([row[0].ljust(width), *map(str.rjust, row[1:], map(len, table[0][1:]))] for row in table)
        parts.append("\n".join("   ".join(row) for row in rows))
    if retro.lessons:
        parts.append("\n".join(["What to change next", *(f"- {each.advice}" for each in retro.lessons)]))
    return "\n\n".join(parts)


def retro_markdown(retro: Retro) -> str:
    parts = [
        f"# {_title(retro)}",
        "\n".join(f"- **{name}:** {_literal(value)}" for name, value in _figures(retro)),
    ]
    for header, *body in _tables(retro):
        rows = [header, ["---", *["---:"] * (len(header) - 1)], *([*map(_literal, row)] for row in body)]
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    if retro.lessons:
        parts += ["## What to change next", "\n".join(f"- {_literal(each.advice)}" for each in retro.lessons)]
    return "\n\n".join(parts)


def _literal(words: str) -> str:
    """A path or a rule's name is text, whatever marks it holds."""
    return re.sub(r"([\\`*\[\]<>|&~#@]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", clip(words, 1000))


def _title(retro: Retro) -> str:
    since = f"since {local_time(retro.since)}" if retro.since else "of all runs"
    return f"Retrospective {since}" + (f" until {local_time(retro.until)}" if retro.until else "")


def _figures(retro: Retro) -> list[tuple[str, str]]:
    if retro.fix_rate is None:
        return [("Runs", "none in this period")]
    statuses = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in retro.statuses.items())
    return [
        ("Runs", f"{retro.runs} ({statuses})"),
        ("Fix rate", f"{retro.fix_rate:.0%} ({retro.fixes} of {retro.runs})"),
        (
            "Revisions per fix",
            "no fixes" if retro.revisions_per_fix is None else f"{retro.revisions_per_fix:g}",
        ),
        ("Cost", f"{price(retro.usd)}, {plural(retro.tokens, 'token')}, {duration(retro.seconds)}"),
    ]


def _tables(retro: Retro) -> list[Table]:
    rules = [(each.rule, each.attempts, each.runs, each.waived) for each in retro.rules]
    files = [(each.path, each.runs, each.rejected_attempts, each.turned_down) for each in retro.files]
    tables = (
        (("Rules that reject most", "Attempts", "Runs", "Overruled"), rules),
        (("Trouble files", "Runs", "Rejected attempts", "Turned down"), files),
    )
    return [[header, *([*map(str, row)] for row in rows)] for header, rows in tables if rows]
