"""The cases of the repair benchmarks. Each is a folder with `case.json` and `check.py`, of one of two sorts.

- A bug in a release (`package`, `buggy`), with `issue.md`.
- A mined fix (`tools.engine.make_cases`), with the project in `before.tar`, and the `tests` that fail.

The command never sees `check.py`.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmarks.releases import CACHE, commit_all, copy_of

_CHECK_SECONDS = 300


def environment(requires: Sequence[str]) -> Path:
    """The interpreter of a cached environment that has pytest and `requires`."""
    key = hashlib.sha256(repr((sys.version, sorted(requires))).encode()).hexdigest()[:12]
    folder = CACHE / "environments" / key
    python = folder / "bin" / "python"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
            install = ["-m", "pip", "--python", python, "install", "--quiet", "pytest", *requires]
            subprocess.run([sys.executable, *install], check=True, capture_output=True)
            (folder / "ready").touch()
    return python


@dataclass(frozen=True)
class BugCase:
    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        return json.loads((self.folder / "case.json").read_text())

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def python(self) -> Path:
        return environment(self.about["requires"])

    @property
    def tests(self) -> list[str]:
        return self.about.get("tests", [])

    def copy(self, repo: Path) -> Path:
        """Make a repository of the buggy code."""
        if not self.tests:
            return copy_of(f"{self.about['package']}=={self.about['buggy']}", repo)
        shutil.unpack_archive(self.folder / "before.tar", repo)
        commit_all(repo)
        return repo

    def arguments(self, folder: Path) -> list[str]:
        """What tells `fix` of the bug. The issue is copied to `folder`, away from the check."""
        if self.tests:
            return [f"--test={test}" for test in self.tests]
        return [shutil.copy(self.folder / "issue.md", folder)]

    def passes_check(self, repo: Path) -> bool:
        root = str(repo / self.about["source_root"])
        env = os.environ | {"PYTHONPATH": root, "PYTHONDONTWRITEBYTECODE": "1"}
        check = [self.python, self.folder.resolve() / "check.py", *([repo] if self.tests else [])]
        with tempfile.TemporaryDirectory() as empty:
            try:
                done = subprocess.run(check, cwd=empty, env=env, capture_output=True, timeout=_CHECK_SECONDS)
            except subprocess.TimeoutExpired:
                return False
        return done.returncode == 0


def chosen_cases(data: Path, names: Sequence[str]) -> list[BugCase]:
    cases = [BugCase(file.parent) for file in sorted(data.glob("*/case.json"))]
    if chosen := [case for case in cases if not names or any(name in case.name for name in names)]:
        return chosen
    raise SystemExit(f"no case matches in {data}")
