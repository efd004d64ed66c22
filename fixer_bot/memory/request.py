"""What a run was asked to do, stored so that `approve` can hold its patch to the same review."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fixer_bot.context import Context
from fixer_bot.issue.model import Issue
from fixer_bot.memory.entries import clean
from fixer_bot.settings.options import FixOptions


def request_of(context: Context, options: FixOptions) -> dict[str, Any]:
    """Nothing that sends code away is stored: a model or an agent has to be named each time."""
    issue = context.issue or Issue("", "")
    given = [example for example in issue.examples if example.supplied and example.target]
    return {
        "body": clean(issue.body),
        "hint": clean(issue.hint),
        "source": clean(issue.source),
        "url": clean(issue.url),
        "number": issue.number,
        "paths": [clean(path) for path in issue.allowed_paths],
        "tests": [clean(example.target) for example in given if example.kind == "pytest"],
        "commands": [clean(example.target) for example in given if example.kind == "command"],
        "python": str(context.python.executable) if options.python else None,
        "sandbox": options.sandbox,
        "allow_network": options.allow_network,
        "allow": list(options.allow),
        "require_evidence": options.require_evidence,
        "require_proof": options.require_proof,
        "dry_run": options.dry_run,
    }


def issue_of(title: str, request: dict[str, Any]) -> Issue:
    from fixer_bot.issue.reading import parse_issue, supplied

    issue = parse_issue(
        request["body"], source=request["source"], title=title, number=request["number"], url=request["url"]
    )
    issue = replace(issue, allowed_paths=tuple(request["paths"]))
    for command in request["commands"]:
        issue = supplied(issue, repro=command)
    return supplied(issue, test=request["tests"], hint=request["hint"])


def options_of(root: Path, request: dict[str, Any]) -> FixOptions:
    return FixOptions(
        repo=root,
        python=request["python"],
        sandbox=request["sandbox"],
        allow_network=request["allow_network"],
        allow=tuple(request["allow"]),
        require_evidence=request["require_evidence"],
        require_proof=request.get("require_proof", False),
    )
