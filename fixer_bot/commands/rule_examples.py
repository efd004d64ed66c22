"""Runs the examples that rules carry through the real reviewers."""

import random
import re
import shutil
import string
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from fixer_bot.budget import Budget
from fixer_bot.context import Context
from fixer_bot.folders import shipped, temporary_folder
from fixer_bot.issue.reading import parse_issue
from fixer_bot.repo.change import Change
from fixer_bot.repo.git import Git
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.reviewers.panel import built_in
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.settings import rulebook
from fixer_bot.settings.project import Settings, project_settings
from fixer_bot.settings.roster import ROSTER, traits_of
from fixer_bot.settings.rulebook import Rule

_ALPHABETS = {
    "alnum": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "upper": string.ascii_uppercase + string.digits,
}


@dataclass(frozen=True)
class Example:
    """A change that a rule must `flag` or must `allow`."""

    rule: Rule
    kind: str
    number: int
    table: Mapping[str, Any]

    @property
    def name(self) -> str:
        return f"{self.rule.id} {self.kind} {self.number}"

    def files(self, side: str) -> dict[str, str]:
        """The files `before`, or those that differ `after`."""
        single = {self.table["path"]: self.table[side]} if side in self.table else {}
        return {**self.table.get(f"{side}_files", {}), **single}


def shipped_rules() -> list[Rule]:
    reviewers = [name for name in ROSTER if (shipped("rules") / f"{name}.toml").is_file()]
    return [rule for name in reviewers for rule in rulebook.rules_of(name, examples=True).values()]


def examples_of(rule: Rule) -> list[Example]:
    return [
        Example(rule, kind, number, table)
        for kind in ("flag", "allow")
        for number, table in enumerate(rule.table.get(kind, ()), 1)
    ]


@contextmanager
def empty_project() -> Iterator[Context]:
    """One for all examples, so that the checkers' caches stay warm."""
    with temporary_folder() as folder:
        Git(folder)("init", "--quiet", "--template=")
        with open_repository(folder) as repo:
            base, python = repo.tree("HEAD"), find_interpreter(repo.root, sys.executable)
            try:
                with open_workspace(repo, base, ()) as workspace:
                    yield Context(repo, workspace, base, Settings(), python, Budget())
            finally:
                shutil.rmtree(repo.location.cache, ignore_errors=True)


def failure_of(example: Example, project: Context) -> str | None:
    """How the reviewer gets the example wrong, if it does."""
    before, after = (
        {path: _filled(content).encode() for path, content in example.files(side).items()}
        for side in ("before", "after")
    )
    deleted = [example.table["path"]] if "before" in example.table and "after" not in example.table else []
    base = project.base.edited(before)
    change = Change.between(base, base.edited({**after, **dict.fromkeys(deleted)}))
    (reviewer,) = built_in([example.rule.id.partition("/")[0]])
    issue = example.table.get("issue")
    context = replace(
        project,
        base=base,
        settings=project_settings(base),
        issue=parse_issue(_filled(issue)) if issue else None,
        author=example.table.get("author", "generator"),
    )
    if traits_of(reviewer.name).runs_code:
        from fixer_bot.running.runner import Runner

        runner = Runner(context.workspace, base, context.python, context.settings, context.budget)
        context = replace(context, runner=runner)
    verdict = reviewer.review(change, context)
    own = [finding for finding in verdict.findings if example.rule.covers(finding.rule)]
    if verdict.ran == "error" and not (example.kind == "flag" and any(found.needs_approval for found in own)):
        return f"could not be checked: {verdict.detail}"
    if example.kind == "flag":
        return None if own else "was not flagged"
    return f"was flagged: {own[0].message}" if own else None


def _filled(text: str) -> str:
    """`%alnum:36%` becomes the same 36 random characters each time."""

    def characters(found: re.Match[str]) -> str:
        return "".join(random.Random(found[0]).choices(_ALPHABETS[found[1]], k=int(found[2])))

    return re.sub(r"%(alnum|hex|upper):(\d{1,4})%", characters, text)
