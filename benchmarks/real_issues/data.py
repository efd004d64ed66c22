"""The data set, and what one issue needs to run: a checkout, an environment and its hidden tests."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from benchmarks.releases import CACHE, release


@dataclass(frozen=True)
class AgentPatch:
    agent: str
    patch: str
    is_right: bool


@dataclass(frozen=True)
class RealIssue:
    position: int
    id: str
    release: str
    python: str
    requires: tuple[str, ...]
    issue: str
    fix: str
    test_patch: str
    hidden_tests: str
    fair: bool | None
    patches: tuple[AgentPatch, ...]

    @property
    def held_out(self) -> bool:
        """A fixed third, which nothing is tuned on."""
        return self.position % 3 == 2


def read_issues(folder: Path) -> list[RealIssue]:
    patches = _rows(folder / "patches.jsonl")
    issues = []
    for position, row in enumerate(_rows(folder / "issues.jsonl")):
        offered = [
            AgentPatch(it["agent"], it["patch"], it["resolved"]) for it in patches if it["id"] == row["id"]
        ]
        known = {name: value for name, value in row.items() if name in RealIssue.__dataclass_fields__}
        known["requires"] = tuple(row["requires"])
        issues.append(RealIssue(position=position, patches=tuple(offered), **known))
    return issues


def _rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def environment(issue: RealIssue) -> Path:
    """The interpreter of a cached environment with what the issue needs, and without its project."""
    key = hashlib.sha256(repr((issue.python, sorted(issue.requires))).encode()).hexdigest()[:12]
    folder = CACHE / "environments" / key
    python = folder / "bin" / "python"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            subprocess.run([_interpreter(issue.python), "-m", "venv", "--clear", folder], check=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", *issue.requires], check=True)
            (folder / "ready").touch()
    return python


def _interpreter(version: str) -> Path:
    versions = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
    found = next(versions.glob(f"{version}.*/bin/python"), None) or shutil.which(f"python{version}")
    return Path(found or sys.exit(f"these issues need Python {version}, on PATH or from pyenv"))


def checkout(issue: RealIssue, parent: Path) -> Path:
    """A clean checkout of the issue's release under `parent`, which is kept for the release's next issue."""
    source = release(issue.release)
    folder = parent / source.name
    if not folder.exists():
        parent.mkdir(parents=True, exist_ok=True)
        _git(parent, "clone", "--quiet", "--shared", "--config", "gc.auto=0", str(source), str(folder))
    _git(folder, "reset", "--quiet", "--hard")
    _git(folder, "clean", "--quiet", "-fdx")
    return folder


def files_of(patch: str, folder: Path) -> list[str]:
    """The paths that a patch touches."""
    rows = _git(folder, "apply", "--numstat", "-z", "-", stdin=patch).split("\0")
    return [row.split("\t")[-1] for row in rows if row]


def apply(patch: str, folder: Path) -> None:
    _git(folder, "apply", "--whitespace=nowarn", "-", stdin=patch)


def passes_hidden_tests(issue: RealIssue, patch: str, parent: Path) -> bool:
    """Whether the maintainers' tests pass with a patch. They run with no network."""
    folder = checkout(issue, parent)
    apply(patch, folder)
    for path in files_of(issue.test_patch, folder):
        (folder / path).unlink(missing_ok=True)
        subprocess.run(["git", "checkout", "--quiet", "--", path], cwd=folder, capture_output=True)
    apply(issue.test_patch, folder)
    return run_offline(issue, issue.hidden_tests, folder).returncode == 0


def run_offline(issue: RealIssue, command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    """Run a shell command in the issue's environment, in a network namespace of its own."""
    env = os.environ | {"PATH": f"{environment(issue).parent}{os.pathsep}{os.environ['PATH']}"}
    confined = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "sh", "-c", command]
    return subprocess.run(confined, cwd=folder, env=env, capture_output=True, text=True, errors="replace")


def _git(folder: Path, *arguments: str, stdin: str = "") -> str:
    done = subprocess.run(
        ["git", *arguments], cwd=folder, input=stdin.encode(), capture_output=True, check=True
    )
    return done.stdout.decode()
