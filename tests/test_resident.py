"""The resident process: a run through it is like one without it, and it ends by itself."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from fixer_bot.resident.calling import Resident
from fixer_bot.resident.serving import is_peer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="there is no resident process elsewhere")

PROGRAM = """\
import os, sys, time
VERSION, LOADED_IN, RUNS = 1, os.getpid(), []
def load():
    return []
def main():
    RUNS.append(1)
    print(VERSION, LOADED_IN, len(RUNS), os.getcwd(), os.environ.get("WORD"), flush=True)
    time.sleep(float(sys.argv[1]))
    sys.exit(7)
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("FIXER_BOT_RESIDENT", "2")
    (tmp_path / "program.py").write_text(PROGRAM)
    return tmp_path / "program.py"


def begin(program, seconds=0, word="one"):
    """A run, and the words that it prints."""
    reading, writing = os.pipe()
    resident = Resident([sys.executable, "-I"], str(program), {"WORD": word})
    run = resident.run(["program", str(seconds)], str(program.parent), {1: writing})
    os.close(writing)
    with open(reading) as printed:
        return run, printed.readline().split()


def has_ended(process):
    for _ in range(1000):
        try:
            if ") Z " in Path(f"/proc/{process}/stat").read_text():
                return True
        except OSError:
            return True
        time.sleep(0.02)
    return False


def test_each_run_is_fresh_and_has_its_callers_surroundings_until_the_resident_is_idle(program):
    run, first = begin(program)
    _, second = begin(program, word="two")
    resident = first[1]
    assert run.wait() == 7
    assert first == ["1", resident, "1", str(program.parent), "one"]
    assert second == ["1", resident, "1", str(program.parent), "two"]
    assert has_ended(resident)


def test_a_resident_whose_code_has_changed_gives_way_to_a_new_one(program):
    _, (_, old, *_) = begin(program)
    program.write_text(PROGRAM.replace("= 1,", "= 2,"))
    assert begin(program)[1][0] == "2"
    assert has_ended(old)


def test_a_run_ends_with_its_caller_and_a_killed_one_is_told(program):
    left, _ = begin(program, 600)
    left.close()
    assert has_ended(left.process)
    killed, _ = begin(program, 600)
    os.kill(killed.process, signal.SIGKILL)
    assert killed.wait() == -signal.SIGKILL


def test_nothing_runs_when_it_is_switched_off_or_cannot_load(program, monkeypatch):
    program.with_name("broken.py").write_text("import no_such_module\n")
    assert begin(program.with_name("broken.py")) == (None, [])
    monkeypatch.setenv("FIXER_BOT_RESIDENT", "0")
    assert begin(program) == (None, [])


def test_a_caller_who_is_confined_otherwise_is_no_peer(tmp_path):
    call = "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect('socket'); s.recv(1)"
    no_new_privileges = "import ctypes; ctypes.CDLL(None).prctl(38, 1, 0, 0, 0); "
    if "NoNewPrivs:\t1" in Path("/proc/self/status").read_text():
        pytest.skip("the tests are confined in that way themselves")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "socket"))
        listener.listen()
        for code, expected in ((call, True), (no_new_privileges + call, False)):
            with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path), listener.accept()[0] as caller:
                assert is_peer(caller) == expected


def test_a_review_says_the_same_with_the_resident_and_without(project):
    project.commit({"a.py": "def area(side: int) -> int:\n    return side\n"})
    patch = project.write({"a.py": "def area(side: int) -> int:\n    return 'é'\n"}).git("diff")
    resident, plain = (
        project.run("review", "--patch", "-", stdin=patch, env=env)
        for env in ({}, {"FIXER_BOT_RESIDENT": "0"})
    )
    assert "types/return-value" in resident.stdout
    assert (resident.returncode, resident.stdout, resident.stderr) == (1, plain.stdout, plain.stderr)


def test_the_command_imports_next_to_nothing_before_it_hands_over():
    code = "import sys, fixer_bot.entry; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "fixer_bot.resident.calling" in loaded
    assert not {"click", "dataclasses", "subprocess", "fixer_bot.results"}.intersection(loaded)
