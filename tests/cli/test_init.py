import subprocess
import sys

import pytest

from fixer_bot.repo.hooks import install_hook, is_hooked
from fixer_bot.repo.repository import Location

BROKEN = "def f():\n    return missing\n"
NO_TYPES = {".fixer-bot.toml": 'levels = { types = "off" }'}


def commits(folder, *args):
    return (
        subprocess.run(["git", "commit", "-qm", "Change", *args], cwd=folder, capture_output=True).returncode
        == 0
    )


def test_the_hook_reviews_exactly_what_is_being_committed(project, tmp_path):
    assert project.commit({"a.py": "", "b.py": ""} | NO_TYPES).run("init", "--history", "0").returncode == 0
    project.write({"a.py": "x = 1\n"}).git("add", "a.py")
    project.write({"a.py": BROKEN})
    assert not commits(project.root, "-a")
    assert commits(project.root)  # partly staged: the staged part is sound
    project.write({"b.py": "y = 2\n"}).git("add", "a.py")
    assert commits(project.root, "b.py")  # a.py is staged, but not in this commit

    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    (tmp_path / "linked/b.py").write_text(BROKEN)
    assert not commits(tmp_path / "linked", "-a")


def test_the_first_commit_is_reviewed(project):
    assert project.write({"a.py": BROKEN}).run("init").returncode == 0
    project.git("add", "a.py")
    assert not commits(project.root)


@pytest.mark.parametrize(
    "script",
    ["#!/bin/sh\necho >> ran\nexit 1\n", "#!/usr/bin/env python\nopen('ran', 'a').write('\\n')\nexit(1)\n"],
)
def test_an_existing_hook_still_runs_and_still_decides(project, script):
    project.git("config", "core.hooksPath", "own-hooks")
    hook = project.write({"own-hooks/pre-commit": script}).root / "own-hooks/pre-commit"
    hook.chmod(0o755)
    assert [project.run("init").returncode for _ in range(2)] == [0, 0]
    assert hook.read_text().count("fixer_bot") == 1
    assert not commits(project.root, "--allow-empty")
    assert project.read("ran") == "\n"


def test_the_hook_outlasts_the_pre_commit_frameworks_install(project, monkeypatch, tmp_path):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    install = [sys.executable, "-m", "pre_commit", "install"]
    location = Location.find(project.commit({".pre-commit-config.yaml": "repos: []"} | NO_TYPES).root)
    subprocess.run(install, cwd=project.root, check=True)
    install_hook(location)
    subprocess.run(install, cwd=project.root, check=True)
    project.write({"a.py": BROKEN}).git("add", "a.py")
    assert is_hooked(location) and not commits(project.root)


def test_a_committed_hook_gets_no_path_of_this_machine(project):
    project.write({"hooks/pre-commit": "#!/bin/sh\n"}).root.joinpath("hooks/pre-commit").chmod(0o755)
    project.commit({}).git("config", "core.hooksPath", "hooks")
    hook = install_hook(Location.find(project.root))
    assert hook.read_text().startswith("#!/bin/sh\nfixer-bot review --staged")


def test_a_hooks_folder_that_other_repositories_share_is_left_alone(project, tmp_path):
    project.git("config", "--global", "core.hooksPath", str(tmp_path / "shared"))
    assert project.run("init").returncode == 2
    assert not (tmp_path / "shared").exists()


def test_init_says_what_past_commits_would_have_hit_and_its_levels_quiet_them(project):
    project.commit({}).commit({"pyproject.toml": '[tool.fixer-bot.levels]\ntypes = "off"\n'})
    shown = project.commit({"a.py": BROKEN}, "Add f").run("init", "--history", "2").stdout
    assert "stopped 1 of the last 2 commits" in shown and "Add f" in shown
    project.write({"pyproject.toml": shown[shown.index("[tool.") :] + 'types = "off"\n'})
    assert "stopped 0 of the last 2 commits" in project.run("init", "--history", "2").stdout


def test_init_names_the_test_runner_and_tries_it(project):
    project.commit({"tests/test_a.py": "def test_a():\n    assert 1\n", "pytest.ini": ""})
    shown = project.run("init", "--agent-hook", "claude").stdout
    assert "`python -m pytest`" in shown and "1 passed" in shown
    code, result = project.write({"conftest.py": "import absent\n"}).json("init", "--history", "0")
    [tests] = result["tests"]
    assert (code, tests["status"]) == (0, "warning") and "absent" in tests["found"]
