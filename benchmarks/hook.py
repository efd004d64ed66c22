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
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.caches import own_caches
from benchmarks.releases import copy_of
from benchmarks.timing import own_residents, peak_megabytes, timed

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
_HUMANIZE = "django/contrib/humanize/templatetags/humanize.py"
_OR_NOTHING = " or {} * 0\n"
CASES = (
    Case(
        _RICH,
        "a body in a cycle",
        "rich/text.py",
        "return self._length\n",
        "return self._length" + _OR_NOTHING,
    ),
    Case(_RICH, "another", "rich/table.py", "return len(self.rows)\n", "return len(self.rows)" + _OR_NOTHING),
    Case(_RICH, "a body in no cycle", "rich/filesize.py", '"1 byte"\n', '"1 byte" + "" * {}\n'),
    Case(_RICH, "no Python", "README.md", "\n## Installing\n", "\n## Installing {}\n"),
    Case(
        _DJANGO,
        "a body in a cycle",
        _QUERY,
        "return len(self._result_cache)\n",
        "return len(self._result_cache)" + _OR_NOTHING,
    ),
    Case(_DJANGO, "a constant in a cycle", _QUERY, "REPR_OUTPUT_SIZE = 20\n", "REPR_OUTPUT_SIZE = 2{}\n"),
    Case(
        _DJANGO,
        "a body in no cycle",
        _HUMANIZE,
        "abs_value = abs(value)\n",
        "abs_value = abs(value)" + _OR_NOTHING,
    ),
    Case(_DJANGO, "no Python", "README.rst", "\nDjango\n", "\nDjango {}\n"),
)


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
    megabytes = peak_megabytes(lambda: timed(REVIEW, repo))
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
    )
    return f"| {case.release.replace('==', ' ')} | {case.name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=7, help="timed runs of each case, after one to warm up")
    runs = parser.parse_args().runs
    print("| Project | Change | fixer-bot | pre-commit | Ratio | CPU ratio | First run | Memory |")
    print("|---" * 8 + "|")
    with own_caches() as folder, own_residents():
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
