"""Markdown tables of inputs and what they should give.

| input | expected | got |
|-------|----------|-----|       with `double` named in the issue:
| 5     | 10       | 7   |       `double(5)` gives 7, and should give 10
"""

import ast
import re

from fixer_bot.issue import phrases
from fixer_bot.issue.claims import Claim
from fixer_bot.issue.example.snippets import expression_of

_ACTUAL = re.compile(r"(?i)\b(actual|got|get|current|now|observed|result|output|return|gives)")
_EVALUATED = ast.Call | ast.Subscript | ast.Attribute | ast.Compare
_ROW_LIMIT = 150


def table_claims(text: str, mentioned: str, variables: set[str]) -> list[Claim]:
    """The first column is a call, or arguments for the function that a heading names, else `mentioned`."""
    rows = [_cells(line) for line in text.split("\n") if "|" in line]
    if len(rows) < 3 or not all(re.fullmatch(r":?-+:?", cell) for cell in rows[1]):
        return []
    header, _, *rows = (row for row in rows[:_ROW_LIMIT] if len(row) == len(rows[0]) or row is rows[1])
    is_on_its_side = _column(header, phrases.WANTED_LABEL) is None
    if is_on_its_side:
        header, *rows = map(list, zip(header, *rows, strict=True))
    wanted = _column(header, phrases.WANTED_LABEL)
    if wanted is None:
        return []
    actual = _column(header, _ACTUAL, other_than=wanted)
    inputs = wanted if actual is None else min(wanted, actual)
    named = re.search(r"([A-Za-z_][\w.]{0,80})\(", " ".join(header))
    function = named[1] if named else mentioned
    claims = []
    for row in rows:
        subject = ""
        if inputs and isinstance(expression_of(row[0]), _EVALUATED):
            subject = row[0]
        elif inputs and not is_on_its_side:
            subject = f"{function}({', '.join(_argument(cell, variables) for cell in row[:inputs])})"
        if actual is not None:
            claims.append(_claim(False, row[actual], subject))
        claims.append(_claim(True, row[wanted], subject))
    return claims


def _column(header: list[str], label: re.Pattern[str], other_than: int | None = None) -> int | None:
    """The first column may be headed by a call such as `get(key)`, which is no label."""
    labels = (n for n, name in enumerate(header) if label.search(name) and (n or "(" not in name))
    return next((n for n in labels if n != other_than), None)


def _argument(cell: str, variables: set[str]) -> str:
    """Tables leave the quotes off text."""
    if re.match(r"\w+=[^=]", cell):
        return cell
    value = expression_of(cell)
    nodes = list(ast.walk(value)) if value else []
    is_known = all(node.id in variables for node in nodes if isinstance(node, ast.Name))
    return cell if nodes and (is_known or any(isinstance(node, ast.Call) for node in nodes)) else repr(cell)


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().strip("|"))
    return [(re.findall(r"`([^`]+)`", cell) or [cell.strip(" *")])[0].replace("\\|", "|") for cell in cells]


def _claim(wanted: bool, cell: str, subject: str) -> Claim:
    if exception := phrases.EXCEPTION.search(cell):
        return Claim(wanted, "raises", exception[0], subject, in_a_table=True)
    return Claim(wanted, "gives", cell, subject, in_a_table=True)
