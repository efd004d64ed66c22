from dataclasses import replace

import pytest

from fixer_bot.forge import bundle
from fixer_bot.forge.issues import fetch_issue
from fixer_bot.forge.proposing import ProposeOptions, propose
from fixer_bot.issue.model import Issue
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import Location
from fixer_bot.results import Attempt, Finding, FixResult, Review, Verdict
from tests.forge import openapi, servers
from tests.forge.samples import BUGGY, FIXED


class Stage:
    """A clone, its forge, and a folder for bundles."""

    def __init__(self, project, server, out):
        self.project, self.server, self.out = project, server, out
        self.named = {"forge": server.name, "api_url": server.api_url, "project": "o/n"}

    def save(self, files=None, *, issue=None, number=7, title="add subtracts", finding=None, held=""):
        """Save what a run would that changed `files`. It was rejected for `finding`, or is `held`."""
        issue = issue or Issue(title, "add(2, 3) gives -1.", number=number)
        context = self.project.context()
        base = context.repo.tree(issue.head) if hasattr(issue, "head") else context.base
        files = {"calc.py": FIXED} if files is None else files
        change = Change.between(
            base, base.edited({path: text and text.encode() for path, text in files.items()})
        )
        findings = (Finding("lint/F821", "error", "calc.py", 2, finding),) if finding else ()
        review = Review((Verdict(findings, name="lint"), Verdict(evidence="reproduced", name="tests")))
        attempt = Attempt(1, "builtin", change.patch, review, change.paths, change, "Adds.")
        ending = ("rejected", "revisions_spent") if finding else ("fixed", "passed")
        result = FixResult("run-1", *ending, (attempt,))
        if held:
            result = replace(result, outcome="held", reason=held)
        bundle.save(self.out, result, replace(context, issue=issue))

    def propose(self, **options):
        return propose(self.out, ProposeOptions(self.project.root, **self.named | options))

    def fetch(self, reference, **named):
        return fetch_issue(str(reference), Location.find(self.project.root), **self.named | named)

    def push(self, files, branch="main", *commit_options):
        """Somebody else's commit, which the clone hasn't fetched."""
        other = self.out.with_name(f"other-{next(self.server.ids)}")
        self.server.git("clone", "-q", "-b", branch, ".", str(other))
        for path, text in files.items():
            (other / path).parent.mkdir(parents=True, exist_ok=True)
            (other / path).write_text(text)
        self.server.git("-C", str(other), "add", "-A")
        self.server.git("-C", str(other), "commit", "-q", *(commit_options or ("-m", "By a person")))
        self.server.git("-C", str(other), "push", "-qf")
        return self.server.git("rev-parse", branch)


@pytest.fixture
def waits(monkeypatch):
    """The seconds that retries would have slept."""
    slept = []
    monkeypatch.setattr("fixer_bot.retries.pause", slept.append)
    return slept


def staged(kind, project, tmp_path, monkeypatch):
    project.commit({"calc.py": BUGGY})
    project.git("clone", "-q", "--bare", "--template=", ".", str(tmp_path / "origin.git"))
    project.git("remote", "add", "origin", str(tmp_path / "origin.git"))
    server = kind(tmp_path / "origin.git")
    server.add_issue(7, "add subtracts", "add(2, 3) gives -1.")
    monkeypatch.setenv(f"{server.name.upper()}_TOKEN", servers.TOKEN)
    yield Stage(project, server, tmp_path / "out")
    server.close()
    if openapi.DESCRIPTION and kind is servers.GitHub:
        for request in server.requests:
            if request.path.startswith(("/api/v3/repos/o/n", "/api/v3/user")):
                openapi.check(request)


@pytest.fixture
def github(project, tmp_path, monkeypatch, waits):
    yield from staged(servers.GitHub, project, tmp_path, monkeypatch)


@pytest.fixture
def gitlab(project, tmp_path, monkeypatch, waits):
    yield from staged(servers.GitLab, project, tmp_path, monkeypatch)


@pytest.fixture(params=["github", "gitlab"])
def stage(request):
    return request.getfixturevalue(request.param)
