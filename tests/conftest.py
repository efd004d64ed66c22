"""Real git repositories in temporary folders, cut off from the developer's own settings and caches."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from fixer_bot.budget import Budget
from fixer_bot.context import Context
from fixer_bot.issue.reading import parse_issue
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.running.runner import Runner
from fixer_bot.settings.project import project_settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("user")
    ours = ("GIT_", "FIXER_BOT_", "GITHUB_", "GITLAB_", "GITEA_", "CI_", "OPENAI_", "ANTHROPIC_", "OTEL_")
    for name in [*os.environ]:
        if name.startswith(ours) or name in ("VIRTUAL_ENV", "CONDA_PREFIX", "NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    (home / "gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
    # mypy's analysis of the standard library holds nothing of any project, and takes seconds to make.
    shared = tmp_path_factory.getbasetemp() / "mypy-standard-library"
    shared.mkdir(exist_ok=True)
    (home / "cache/fixer-bot").mkdir(parents=True)
    (home / "cache/fixer-bot" / shared.name).symlink_to(shared)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("FIXER_BOT_RESIDENT", "45")  # so that it ends soon after the tests do
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


class Project:
    """A repository to test on. File contents are text, bytes, or None to delete."""

    def __init__(self, root, stack):
        self.root, self._stack = root, stack
        root.mkdir()
        self.git("init", "-q")

    def git(self, *args):
        return subprocess.run(
            ["git", *args], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def write(self, files):
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(as_bytes(content))
        return self

    def read(self, path):
        return (self.root / path).read_text()

    def commit(self, files, message="Change"):
        self.write(files).git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def state(self):
        """Every byte that a run must leave alone: working files, index, refs and objects."""
        files = (
            file for file in self.root.rglob("*") if file.is_file() and ".git/fixer-bot/" not in str(file)
        )
        return {str(file.relative_to(self.root)): (file.read_bytes(), file.stat().st_mode) for file in files}

    def run(self, *args, stdin=None, env=None):
        """The installed command."""
        command = [Path(sys.executable).with_name("fixer-bot"), *map(str, args)]
        env = os.environ | (env or {})
        return subprocess.run(
            command, cwd=self.root, input=stdin or "", env=env, capture_output=True, text=True
        )

    def json(self, *args, **options):
        """The command's exit code and its JSON."""
        done = self.run(*args, "--format", "json", **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, json.loads(done.stdout)

    def context(self, issue=None, *, run=False, **fields):
        """A context whose base is the working files, for calling one reviewer or generator."""
        repo = self._stack.enter_context(open_repository(self.root))
        base = repo.working_bytes()
        settings = project_settings(base)
        workspace = self._stack.enter_context(open_workspace(repo, base, settings.carry))
        python, budget = find_interpreter(self.root, sys.executable), fields.pop("budget", Budget())
        issue = None if issue is None else parse_issue(issue)
        runner = Runner(workspace, base, python, settings, budget) if run else None
        return Context(repo, workspace, base, settings, python, budget, issue, runner, **fields)

    def review(self, reviewer, files, issue=None, **options):
        """One reviewer's verdict on changing the working files to `files`."""
        context = self.context(issue, **options)
        candidate = context.base.edited({path: as_bytes(content) for path, content in files.items()})
        return reviewer.review(Change.between(context.base, candidate), context)


@pytest.fixture
def project(tmp_path):
    with ExitStack() as stack:
        yield Project(tmp_path / "project", stack)
