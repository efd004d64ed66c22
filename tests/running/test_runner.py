"""What foreign code can and can't do. Everything it is pointed at is made by the test."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.issue.reading import parse_issue
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.running.isolation import confinement
from fixer_bot.running.runner import Runner
from fixer_bot.running.testing.suite import suite_of

DOUBLE = {"src/shop/__init__.py": "def double(n):\n    return n + 2\n"}
ISSUE = "`shop.double(5)` returns 7 instead of 10."


def runner_of(context, python=None, **options):
    python = find_interpreter(context.repo.root, str(python)) if python else context.python
    return Runner(context.workspace, context.base, python, context.settings, context.budget, **options)


@pytest.fixture(params=["bubblewrap", "unshare"])
def mechanism(request, monkeypatch):
    if not confinement.starts(request.param):
        pytest.skip(f"{request.param} doesn't start on this machine")
    monkeypatch.setattr(confinement, "strongest", lambda: request.param)
    return request.param


def test_files_outside_the_scratch_tree_are_out_of_reach(project, mechanism, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / "notes").write_text("private")
    monkeypatch.setenv("HOME", str(home))
    context = project.write(DOUBLE).context()
    runner = runner_of(context)
    command = (
        f"cat {home}/notes {project.root}/src/shop/__init__.py; touch {home}/made {project.root}/made; "
        f"test -w {sys.prefix} && echo writable; touch here && python -c 'import shop; print(shop.double(1))'"
    )
    assert runner.run_command(context.base, command, 60).stdout == "3\n"
    assert not (home / "made").exists() and not (project.root / "made").exists()
    assert runner.isolation.startswith(f"{mechanism}: no network")


def test_devices_can_be_written_to_whoever_owns_them(project, mechanism):
    context = project.context()
    assert runner_of(context).run_command(context.base, "echo >/dev/null && test ! -k /dev", 60).code == 0


@pytest.mark.parametrize("allowed", [False, True])
def test_the_network_is_closed_unless_the_user_opens_it(project, mechanism, allowed):
    context = project.write(DOUBLE).context()
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = f'python -c "import socket; socket.create_connection({server.getsockname()})"'
        ended = runner_of(context, allow_network=allowed).run_command(context.base, command, 60)
    assert (ended.code == 0) == allowed
    assert allowed or "ConnectionRefusedError" in ended.stderr


def test_no_process_is_left_even_one_that_detached(project, mechanism):
    context = project.write(DOUBLE).context()
    daemon = (
        "import fcntl, os, time; file = open('lock', 'w'); fcntl.flock(file, fcntl.LOCK_EX)\n"
        "if not os.fork(): os.setsid(); time.sleep(60)\nelse: time.sleep(0.1)"
    )
    assert runner_of(context).run_command(context.base, f'python -c "{daemon}"', 60).code == 0
    with FileLock(context.workspace.folder("run-0") / "lock", timeout=20) as lock:
        assert lock.is_locked


def test_only_named_variables_are_passed_and_never_a_forges_token(project, monkeypatch):
    for name in ("DB_URL", "OTHER", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "set")
    context = project.write({".fixer-bot.toml": 'pass-env = ["DB_*", "GITHUB_TOKEN"]'}).context(run=True)
    assert (
        context.runner.run_command(context.base, "echo $DB_URL,$OTHER,$GITHUB_TOKEN", 60).stdout == "set,,\n"
    )


def test_without_isolation_it_says_so_and_require_refuses(project, monkeypatch):
    monkeypatch.setattr(confinement, "strongest", lambda: "none")
    context = project.write(DOUBLE).context()
    assert runner_of(context).isolation.startswith("none")
    assert reproduce(runner_of(context), parse_issue(ISSUE)).status == "reproduced"
    with pytest.raises(CannotFinish, match=r"none was run; .*bubblewrap"):
        reproduce(runner_of(context, sandbox="require"), parse_issue(ISSUE))


def test_setup_runs_before_the_example(project):
    files = {"shop.py": "from built import STEP\ndef double(n): return n + STEP\n"}
    context = project.write(files | {".fixer-bot.toml": 'setup = "echo STEP = 2 > built.py"'}).context(
        run=True
    )
    assert reproduce(context.runner, parse_issue(ISSUE)).status == "reproduced"


def test_a_bare_environment_borrows_pytest_and_an_editable_install_does_not_shadow(project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (next((tmp_path / "env").glob("lib/*/site-packages")) / "shop.pth").write_text(f"{project.root}/src\n")
    test = "import shop\ndef test_it(): assert shop.double(5) == 10\n"
    context = project.write(DOUBLE | {"tests/test_shop.py": test}).context()
    fixed = context.base.edited({"src/shop/__init__.py": b"def double(n): return n * 2\n"})
    run = suite_of(runner_of(context, tmp_path / "env")).run(fixed, ["tests/test_shop.py"])
    assert run.outcomes == {"tests/test_shop.py::test_it": "passed"}


@pytest.mark.parametrize("version", ["3.8", "3.9", "3.10", "3.12", "3.13"])
def test_examples_run_under_other_versions_of_python(project, version):
    found = [*Path.home().glob(f".pyenv/versions/{version}.*/bin/python"), shutil.which(f"python{version}")]
    if not found[0] or subprocess.run([found[0], "-V"], capture_output=True, env=os.environ).returncode:
        pytest.skip(f"Python {version} is not installed")
    context = project.write(DOUBLE).context()
    reproduction = reproduce(runner_of(context, found[0]), parse_issue(ISSUE))
    assert reproduction.executed == {"src/shop/__init__.py": {2}}, reproduction.reason


def test_a_program_that_is_not_python_is_bad_input(project):
    context = project.write(DOUBLE).context()
    with pytest.raises(BadInput, match="not a working Python"):
        reproduce(runner_of(context, shutil.which("true")), parse_issue(ISSUE))


def test_nothing_that_ran_on_a_full_disk_is_believed(project, monkeypatch):
    context, usual = project.write(DOUBLE).context(run=True), tempfile.TemporaryFile

    def cache_is_full(**options):
        if options.get("dir") == context.workspace.cache("stages"):
            raise OSError(28, "No space left on device")
        return usual(**options)

    monkeypatch.setattr(tempfile, "TemporaryFile", cache_is_full)
    with pytest.raises(CannotFinish, match="stages: No space left"):
        context.runner.run_command(context.base, "true", 60)
