import os
import signal
import subprocess
import sys

import pytest

from fixer_bot import processes
from fixer_bot.budget import Budget
from fixer_bot.errors import OutOfBudget
from fixer_bot.repo import git


def test_a_process_past_its_limit_is_stopped(tmp_path):
    assert processes.run(["sleep", "60"], cwd=tmp_path, timeout=0.1).code is None


def test_a_hooks_git_variables_do_not_reach_a_child(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", "index.lock")
    done = processes.run(["sh", "-c", 'echo "[$GIT_INDEX_FILE]"; exit 4'], cwd=tmp_path, timeout=60)
    assert (done.code, done.stdout) == (4, "[]\n")


def test_children_die_with_a_parent_that_is_killed(tmp_path):
    os.mkfifo(tmp_path / "alive")
    child = ["sh", "-c", "(echo up; sleep 60; echo late) >alive"]
    script = f"from fixer_bot.processes import run; run({child}, cwd='.', timeout=90)"
    with (
        subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as parent,
        (tmp_path / "alive").open() as alive,
    ):
        assert alive.readline() == "up\n"
        parent.send_signal(signal.SIGKILL)
        assert alive.read() == ""


def test_no_tool_is_given_a_token_of_the_forge(monkeypatch):
    withheld = {"GH_TOKEN", "GITHUB_TOKEN", "CI_JOB_TOKEN", "CI_REPOSITORY_URL", "ACTIONS_RUNTIME_TOKEN"}
    given = {"OPENAI_API_KEY", "GITHUB_PATH"}
    for name in withheld | given:
        monkeypatch.setenv(name, "set")
    assert processes.environment().keys() & (withheld | given) == given


@pytest.mark.parametrize(
    ("output", "tail"),
    [
        ("short\n", "short"),
        ("key=" + "k3J" * 700 + " refused", " refused"),
        ("-----BEGIN\n" + "MIIEvQIBADANBgkq\n" * 20 + "-----END", "-----END"),
    ],
)
def test_a_tail_never_starts_in_the_middle_of_a_secret(output, tail):
    assert processes.tail_of(output) == tail


def test_the_time_limit_stops_git_and_what_it_started(project, monkeypatch):
    monkeypatch.setattr(git, "_GRACE", 0.5)
    os.mkfifo(project.root / "alive")
    alive = os.open(project.root / "alive", os.O_RDONLY | os.O_NONBLOCK)
    project.git("config", "alias.slow", "!(sleep 60; echo late) >alive")
    with pytest.raises(OutOfBudget, match="git slow was stopped"):
        git.Git(project.root, budget=Budget(time_limit=0.01))("slow")
    os.set_blocking(alive, True)
    assert os.read(alive, 10) == b""
