import json
import shutil
import sys
from contextlib import closing

import pytest

from fixer_bot import cli
from tests.forge import servers
from tests.release.sample import FILES, STORED


@pytest.fixture
def sample(project, monkeypatch):
    """With the dates fixed, its commit is the one that the stored files name."""
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    monkeypatch.chdir(project.root)
    return project.commit(FILES)


@pytest.fixture
def forge(sample, tmp_path, monkeypatch):
    origin = tmp_path / "origin.git"
    sample.git("clone", "-q", "--bare", "--template=", ".", str(origin))
    sample.git("remote", "add", "origin", str(origin))
    with closing(servers.GitHub(origin)) as server:
        server.add_issue(7, "add subtracts", FILES["add.md"])
        server.flags = ("--forge", "github", "--api-url", server.api_url, "--project", "o/n")
        monkeypatch.setenv("GITHUB_TOKEN", servers.TOKEN)
        yield server


@pytest.fixture
def call(sample, monkeypatch, capfd):
    """A command's exit code and JSON, without the time that a new process takes to start."""
    monkeypatch.setattr("signal.signal", lambda *args: None)

    def call(*args):
        monkeypatch.setattr(sys, "argv", ["fixer-bot", *map(str, args), "--format", "json"])
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, json.loads(capfd.readouterr().out)

    return call


@pytest.fixture
def stored_folder(tmp_path):
    return shutil.copytree(STORED / "out", tmp_path / "out")
