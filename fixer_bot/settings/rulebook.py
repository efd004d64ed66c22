"""The rules that ship with fixer-bot, one TOML file for each reviewer."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from fixer_bot.folders import shipped
from fixer_bot.results import Finding, Severity

# Examples are most of a file and end each rule, so a review cuts them out rather than parse them.
_EXAMPLES = re.compile(r"(?ms)^ *\[\[rule\.(?:flag|allow)\]\].*?(?=^\[\[rule\]\]|\Z)")


@dataclass(frozen=True)
class Rule:
    """`table` is all that the rule's file says of it, patterns included."""

    id: str
    level: str
    message: str
    hint: str = ""
    why: str = ""
    table: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def covers(self, rule_id: str) -> bool:
        """`lint/*` stands for every code of the reviewer's tool."""
        return self.id.lower() in (rule_id.lower(), f"{rule_id.lower().partition('/')[0]}/*")


@cache
def document(reviewer: str, examples: bool = False) -> Mapping[str, Any]:
    """A reviewer's whole file, for the tables that stand before its first rule."""
    source = (shipped("rules") / f"{reviewer}.toml").read_text("utf-8")
    return tomllib.loads(source if examples else _EXAMPLES.sub("", source))


@cache
def rules_of(reviewer: str, examples: bool = False) -> Mapping[str, Rule]:
    return {
        table["id"]: Rule(
            table["id"], table["level"], table["message"], table.get("hint", ""), table.get("why", ""), table
        )
        for table in document(reviewer, examples)["rule"]
    }


def rule(rule_id: str) -> Rule:
    """The rule of that id, else its reviewer's `*` rule."""
    reviewer = rule_id.partition("/")[0]
    rules = rules_of(reviewer)
    return rules.get(rule_id) or rules[f"{reviewer}/*"]


def finding(
    rule_id: str, path: str | None, line: int | None, *, severity: Severity | None = None, **fields: object
) -> Finding:
    """A finding in the rule's own words. Its message and hint may use `fields`, `{path}` and `{line}`."""
    found = rule(rule_id)
    fields = {"path": path, "line": line, **fields}
    return Finding(
        rule_id,
        severity or ("error" if found.level == "block" else "warning"),
        path,
        line,
        found.message.format_map(fields),
        found.hint.format_map(fields),
    )
