import sys

import pytest

from fixer_bot.errors import BadInput
from fixer_bot.running.interpreter import find_interpreter


def environment(folder):
    (folder / "bin").mkdir(parents=True)
    (folder / "bin" / "python").symlink_to(sys.executable)
    (folder / "pyvenv.cfg").touch()
    return folder / "bin" / "python"


@pytest.mark.parametrize("name", [".venv", "venv", "env-3.11"])
def test_an_environment_in_the_project_is_found(project, name):
    python = environment(project.root / name)
    assert find_interpreter(project.root).executable == python


def test_an_environment_that_came_with_the_clone_is_not_trusted(project):
    environment(project.root / ".venv")
    assert find_interpreter(project.commit({}).root).is_own


def test_the_active_environment_wins_unless_it_is_pre_commits(project, tmp_path, monkeypatch):
    own, active = environment(project.root / ".venv"), environment(tmp_path / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert find_interpreter(project.root).executable == active
    (tmp_path / "active" / ".install_state_v2").touch()
    assert find_interpreter(project.root).executable == own


def test_poetry_is_asked_for_its_environment(project, tmp_path, monkeypatch):
    python = environment(tmp_path / "managed")
    poetry = python.with_name("poetry")
    poetry.write_text(f"#!/bin/sh\necho {tmp_path}/managed\n")
    poetry.chmod(0o755)
    monkeypatch.setenv("PATH", str(python.parent), prepend=":")
    assert find_interpreter(project.write({"poetry.lock": ""}).root).executable == python


def test_an_active_conda_environment_is_found(project, tmp_path, monkeypatch):
    python = environment(tmp_path / "conda")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "shop")
    assert find_interpreter(project.root).executable == python


def test_a_missing_interpreter_is_bad_input(project):
    with pytest.raises(BadInput, match="no such interpreter"):
        find_interpreter(project.root, "no/such/python")
