"""A few of the faults that `benchmarks/faults.py` injects by the hundred."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

KINDS = ("kill-in-write", "full-repo", "read-only-folders")
COMMANDS = ("--command=approve", "--command=undo", "--command=init")


@pytest.mark.skipif(sys.platform != "linux", reason="left-over processes are found by a call of Linux")
def test_no_fault_breaks_a_promise():
    command = [sys.executable, "-m", "benchmarks.faults", "--draws=1", "--timeout=120", *COMMANDS, *KINDS]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    impossible = re.findall(r"can't be injected here: (.*?) \|", done.stdout)
    assert f"0 of {(len(KINDS) - len(impossible)) * len(COMMANDS)} faults broke" in done.stdout
    if impossible:
        pytest.skip(f"the other kinds held, but {impossible[0]}")
