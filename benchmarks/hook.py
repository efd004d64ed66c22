"""A warm review of a one-line staged change, against pre-commit with ruff, mypy and detect-secrets hooks.

python -m benchmarks.hook [--runs N]

Each run stages a line that neither tool has seen, so both do the work of a real commit. The hooks run the
same installed tools that fixer-bot uses, with the arguments of their own published hooks.
"""

import argparse
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.caches import own_caches
from benchmarks.releases import copy_of

HOOKS = """\
repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, language: system, types: [python], require_serial: true,
         entry: ruff check --force-exclude}
      - {id: mypy, name: mypy, language: system, types: [python], require_serial: true,
         entry: mypy --ignore-missing-imports --scripts-are-modules}
      - {id: detect-secrets, name: detect-secrets, language: system, entry: detect-secrets-hook -n}
"""
REVIEW = ("fixer-bot", "review", "--staged")
_PRE_COMMIT = ("pre-commit", "run")


@dataclass(frozen=True)
class Case:
    """`line` is replaced by `edited`, with a new number for `{}` each time."""

    release: str
    name: str
    path: str
    line: str
    edited: str


_RICH, _DJANGO = "rich==13.7.1", "Django==5.0.6"
_QUERY = "django/db/models/query.py"
CASES = (
    Case(_RICH, "function body", "rich/text.py", "return self._length\n", "return self._length + {} * 0\n"),
    Case(
        _RICH,
        "module constant",
        "rich/text.py",
        'JustifyMethod" = "default"',
        'JustifyMethod" = "default"  # {}',
    ),
    Case(_RICH, "no Python", "README.md", "\n## Installing\n", "\n## Installing {}\n"),
    Case(
        _DJANGO,
        "function body",
        _QUERY,
        "return len(self._result_cache)\n",
        "return len(self._result_cache) + {} * 0\n",
    ),
    Case(_DJANGO, "module constant", _QUERY, "REPR_OUTPUT_SIZE = 20\n", "REPR_OUTPUT_SIZE = 2{}\n"),
    Case(_DJANGO, "no Python", "README.rst", "\nDjango\n", "\nDjango {}\n"),
)


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu: float
    code: int
    printed: str


def timed(command: Sequence[str | Path], repo: Path) -> Run:
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(command, cwd=repo, capture_output=True, text=True)
    seconds, after = time.perf_counter() - started, os.times()
    return Run(seconds, sum(after[2:4]) - sum(before[2:4]), done.returncode, done.stdout)


def _family(pid: int | str) -> list[str]:
    with suppress(OSError):
        lists = (file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
        return [each for child in " ".join(lists).split() for each in (child, *_family(child))]
    return []


def watched(run: Callable[[], object]) -> tuple[float, bool]:
    """The peak megabytes of all the processes that `run` starts, together, and whether mypy was one."""
    thread = threading.Thread(target=run)
    thread.start()
    peak, saw_mypy = 0, False
    while thread.is_alive():
        pages = 0
        for pid in _family(os.getpid()):
            with suppress(OSError, IndexError):
                pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
                saw_mypy |= b"mypy" in Path(f"/proc/{pid}/cmdline").read_bytes()
        peak = max(peak, pages)
        time.sleep(0.005)
    return peak * os.sysconf("SC_PAGE_SIZE") / 2**20, saw_mypy


def measure(case: Case, repo: Path, runs: int) -> str:
    original, numbers = (repo / case.path).read_text(), count(1)
    if case.line not in original:
        raise SystemExit(f"{case.path} of {case.release} lacks {case.line!r}")

    def stage(source: str | None = None) -> None:
        edited = original.replace(case.line, case.edited.format(next(numbers)), 1)
        (repo / case.path).write_text(source or edited)
        subprocess.run(["git", "add", case.path], cwd=repo, check=True)

    pairs = []
    for _ in range(runs + 1):
        stage()
        pairs.append((timed(REVIEW, repo), timed(_PRE_COMMIT, repo)))
    if any(ours.code != 0 for ours, _ in pairs):
        raise SystemExit(f"the review of {case.release}, {case.name}, did not pass")
    stage()
    megabytes, saw_mypy = watched(lambda: timed(REVIEW, repo))
    stage(original)
    ours, theirs = (statistics.median(pair[side].seconds for pair in pairs[1:]) for side in (0, 1))
    cpu = [statistics.median(pair[side].cpu for pair in pairs[1:]) for side in (0, 1)]
    cells = (
        f"{ours:.2f} s",
        f"{theirs:.2f} s",
        f"{ours / theirs:.2f}",
        f"{cpu[0] / cpu[1]:.2f}",
        f"{pairs[0][0].seconds:.1f} s",
        f"{megabytes:.0f} MB",
        "yes" if saw_mypy else "no",
    )
    return f"| {case.release.replace('==', ' ')} | {case.name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=7, help="timed runs of each case, after one to warm up")
    runs = parser.parse_args().runs
    print("| Project | Change | fixer-bot | pre-commit | Ratio | CPU ratio | First run | Memory | mypy ran |")
    print("|---" * 9 + "|")
    with own_caches() as folder:
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        for case in CASES:
            repo = Path(folder, case.release.partition("=")[0])
            if not repo.exists():
                (copy_of(case.release, repo) / ".pre-commit-config.yaml").write_text(HOOKS)
                for command in ("add -f .pre-commit-config.yaml", "commit -q -m Hooks"):
                    subprocess.run(["git", *command.split()], cwd=repo, check=True)
            print(measure(case, repo, runs), flush=True)


if __name__ == "__main__":
    main()
