"""`fixer-bot rules`: what the reviewers look for."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path

import click

from fixer_bot import text
from fixer_bot.cli.shared import echo_json, format_option, repo_option
from fixer_bot.commands.rule_examples import Example, empty_project, examples_of, failure_of, shipped_rules
from fixer_bot.errors import BadInput
from fixer_bot.repo.git import Git, GitFailed
from fixer_bot.repo.repository import open_repository
from fixer_bot.report.terminal import show
from fixer_bot.reviewers.policy.files import FOLDER, project_rules
from fixer_bot.settings.project import project_settings
from fixer_bot.settings.rulebook import Rule
from fixer_bot.text import suggestion

_DESCRIBING = ("id", "level", "action", "message", "hint", "why", "flag", "allow")


@click.group("rules")
def command() -> None:
    """List, explain and test the rules, fixer-bot's own and the project's.

    \b
    Example:
      fixer-bot rules explain integrity/swallowed-error
    """


@command.command("list")
@repo_option
@format_option("text", "json")
def list_rules(repo: Path, format: str) -> None:
    """Every rule, with its level in this project.

    \b
    Example:
      fixer-bot rules list
    """
    rules, _ = _rules(repo)
    if format == "json":
        echo_json({"rules": [_as_json(rule) for rule in rules]})
        return
    width = max(len(rule.id) for rule in rules)
    for rule in rules:
        about = textwrap.shorten(rule.why or rule.message, 100, placeholder=" ...")
        _show(f"{rule.id:{width}}  {rule.level:7}  {about}")


@command.command()
@click.argument("id")
@repo_option
@format_option("text", "json")
def explain(id: str, repo: Path, format: str) -> None:
    """Why a rule exists, and what it flags and allows.

    \b
    Example:
      fixer-bot rules explain secrets/token
    """
    rules, _ = _rules(repo)
    exact = [rule for rule in rules if id.lower() in (rule.id.lower(), rule.id.lower().partition("/")[2])]
    found = exact or [rule for rule in rules if rule.covers(id)]
    if not found:
        raise BadInput(f"there is no rule {id!r}{_nearest(id, rules)}")
    if format == "json":
        examples = [{"kind": each.kind, **each.table} for each in examples_of(found[0])]
        echo_json({**_as_json(found[0]), "examples": examples})
    else:
        _show("\n\n".join(filter(None, _explanation(found[0]))))


@command.command()
@click.argument("names", nargs=-1, metavar="[ID|REVIEWER]...")
@repo_option
@format_option("text", "json")
def test(names: tuple[str, ...], repo: Path, format: str) -> int:
    """Run each rule's examples through the real reviewer.

    \b
    Example, for the project's own rules:
      fixer-bot rules test policy
    """
    rules, rule_files = _rules(repo)
    for name in names:
        if not any(_is_named(rule, name) for rule in rules):
            raise BadInput(f"there is no rule or reviewer {name!r}{_nearest(name, rules)}")
    chosen = [rule for rule in rules if not names or any(_is_named(rule, name) for name in names)]
    examples = [example for rule in chosen for example in examples_of(rule)]
    failures = {}
    with empty_project() as empty:
        with_rules = replace(empty, base=empty.base.edited(rule_files))
        for example in examples:
            if failure := failure_of(example, with_rules if "defined" in example.rule.table else empty):
                failures[example.name] = failure
    if format == "json":
        listed = [{"example": name, "failure": failure} for name, failure in failures.items()]
        echo_json({"passed": not failures, "examples": len(examples), "failures": listed})
    else:
        for name, failure in failures.items():
            _show(f"{name} {failure}")
        counted = f"{text.plural(len(examples), 'example')} of {text.plural(len(chosen), 'rule')}"
        _show(f"{counted}: {len(examples) - len(failures)} passed, {len(failures)} failed.")
    return 1 if failures else 0


def _rules(folder: Path) -> tuple[list[Rule], dict[str, bytes]]:
    """The rules as the working files set them, so that a draft can be tried, and the project's rule files."""
    if folder == Path(".") and not _in_repository():
        return shipped_rules(), {}
    with open_repository(folder) as repo:
        tree = repo.working()
        settings = project_settings(tree)
        rules = [*shipped_rules(), *(rule.described() for rule in project_rules(tree))]
        files = dict(tree.read_many(path for path in tree if path.startswith(FOLDER)))
    return [replace(rule, level=settings.level(rule.id) or rule.level) for rule in rules], files


def _in_repository() -> bool:
    try:
        return bool(Git(Path.cwd()).text("rev-parse", "--show-toplevel"))
    except GitFailed:
        return False


def _is_named(rule: Rule, name: str) -> bool:
    return rule.covers(name) if "/" in name else name.lower() in rule.id.lower().split("/")


def _nearest(name: str, rules: list[Rule]) -> str:
    hint = suggestion(name, [rule.id for rule in rules])
    return hint if "did you mean" in hint else "; `fixer-bot rules list` shows them all"


def _show(message: str) -> None:
    show(text.printable(message))


def _as_json(rule: Rule) -> dict[str, object]:
    said = {"message": rule.message, "hint": rule.hint, "why": rule.why}
    return {"id": rule.id, "level": rule.level, **said, "defined": rule.table.get("defined")}


def _explanation(rule: Rule) -> Iterator[str]:
    yield f"{rule.id} ({rule.level})"
    yield textwrap.fill(rule.why, 100)
    yield f"Says: {rule.message}" + (f"\nHint: {rule.hint}" if rule.hint else "")
    if "defined" in rule.table:
        yield "\n".join(f"{key}: {value}" for key, value in rule.table.items() if key not in _DESCRIBING)
    for kind, heading in (("flag", "Flags"), ("allow", "Allows")):
        for example in [each for each in examples_of(rule) if each.kind == kind][:3]:
            yield f"{heading}:\n" + textwrap.indent("\n".join(_shown(example)), "    ")


def _shown(example: Example) -> Iterator[str]:
    if issue := example.table.get("issue"):
        yield f"Issue: {textwrap.shorten(issue, 200)}"
    before, after = example.files("before"), example.files("after")
    for path in after or before:
        yield path
        diff = unified_diff(before.get(path, "").splitlines(), after.get(path, "").splitlines(), lineterm="")
        yield from (line for line in list(diff)[2:] if not line.startswith("@@"))
