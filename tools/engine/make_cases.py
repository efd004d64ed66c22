"""Turn mined fixes that came with a test into cases for `benchmarks.bugs`.

    python -m tools.engine.make_cases fixes.jsonl CASES_FOLDER [--held-out] [--per-project N]

A case is the project just before the fix, with the fix's tests. Those that only the fix turns green are the
issue. A patch is checked by the same test files as they stood some commits later, which the command never
sees. Only projects that need nothing but pytest qualify. This runs their tests: do so with no network.
"""

import argparse
import json
import os
import re
import subprocess
import tarfile
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from git import Git, GitCommandError

from benchmarks.bug_cases import environment
from tools.engine.mine import MinedFix, read_fixes

_LATER = 10  # commits that change the fix's test files
_MOST_FAILING = 10  # more is a feature
_MOST_MISSES = 3  # in a row, after which a project's older commits are taken not to run here
_TESTS_SECONDS = 15  # slower files would take most of a search
_PYTEST = ["-m", "pytest", "-q", "-rpf", "--tb=no", "--assert=plain", "-oaddopts=", "-pno:cacheprovider"]
_CHECK = """import os, re, shutil, subprocess, sys, tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(sys.argv[1], folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
    shutil.copytree(Path(__file__).with_name("later"), folder, dirs_exist_ok=True)
    done = subprocess.run([sys.executable, *{arguments!r}], cwd=folder, capture_output=True, text=True,
                          env=os.environ | {{"PYTHONPATH": {root!r}}})
sys.exit(not set({passing!r}) <= set(re.findall(r"(?m)^PASSED (.*)", done.stdout)))
"""


def _run(files: Sequence[str], top: Path, root: str) -> tuple[set[str], set[str]]:
    """The tests that pass, and those that fail."""
    env = os.environ | {"PYTHONPATH": root, "PYTHONDONTWRITEBYTECODE": "1"}
    printed = ""
    with suppress(subprocess.TimeoutExpired):
        command = [environment([]), *_PYTEST, *files]
        done = subprocess.run(command, cwd=top, env=env, capture_output=True, timeout=_TESTS_SECONDS)
        printed = done.stdout.decode(errors="replace")
    failed = re.findall(r"(?m)^FAILED (.*?)(?: - .*)?$", printed)
    return set(re.findall(r"(?m)^PASSED (.*)", printed)), set(failed)


def _later_tests(fix: MinedFix, git: Git) -> dict[str, bytes]:
    commits = git.rev_list("--ancestry-path", "--reverse", f"{fix.commit}..HEAD", "--", *fix.tests).split()
    later = [fix.commit, *commits[:_LATER]][-1]
    files = {}
    for path in fix.tests:
        with suppress(ValueError):  # it was moved since
            files[path] = git.get_object_data(f"{later}:{path}")[3]
    return files


def _write(files: dict[str, bytes], folder: Path) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def make_case(fix: MinedFix, top: Path, case: Path) -> None:
    """Leaves `case` alone unless the fix turns a few tests green here."""
    git = Git(fix.clone)
    git.archive(fix.commit, output=top.parent / "after.tar")
    with tarfile.open(top.parent / "after.tar") as archive:
        archive.extractall(top, filter="data")
    root = "src" if fix.path.startswith("src/") else "."
    before, after = fix.texts(git)
    (top / fix.path).write_text(before)
    failing = _run(fix.tests, top, root)[1]
    if not failing:
        return
    with tarfile.open(top.parent / "before.tar", "w") as archive:
        archive.add(top, ".")
    (top / fix.path).write_text(after)
    mended = sorted(failing & _run(fix.tests, top, root)[0])
    if not 0 < len(mended) <= _MOST_FAILING:
        return
    later = _later_tests(fix, git)
    _write(later, top)
    passing = sorted(_run(fix.tests, top, root)[0])
    (case / "later").mkdir(parents=True)
    _write(later, case / "later")
    (case / "before.tar").write_bytes((top.parent / "before.tar").read_bytes())
    (case / "check.py").write_text(
        _CHECK.format(arguments=[*_PYTEST, *fix.tests], root=root, passing=passing)
    )
    (case / "fix.diff").write_text(git.diff(f"{fix.commit}~", fix.commit, "--", fix.path))
    (case / "case.json").write_text(json.dumps({"tests": mended, "source_root": root, "requires": []}))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("fixes", type=Path, help="what tools.engine.mine printed")
    parser.add_argument("cases", type=Path, help="the folder to fill; what was tried already is skipped")
    parser.add_argument("--held-out", action="store_true", help="of the projects that nothing is fitted on")
    parser.add_argument("--per-project", type=int, default=5, metavar="N")
    args = parser.parse_args()
    made: Counter[str] = Counter()
    misses: Counter[str] = Counter()
    for fix in read_fixes(args.fixes):
        is_wanted = made[fix.project] < args.per_project and misses[fix.project] < _MOST_MISSES
        if not (fix.tests and is_wanted and fix.is_held_out == args.held_out):
            continue
        case = args.cases / f"{fix.project}-{fix.commit[:8]}"
        if not case.exists():
            with tempfile.TemporaryDirectory() as folder, suppress(GitCommandError):  # a partial clone
                make_case(fix, Path(folder, "top"), case)
            case.mkdir(parents=True, exist_ok=True)
        if (case / "case.json").exists():
            made[fix.project] += 1
            misses[fix.project] = 0
        else:
            misses[fix.project] += 1
    print(f"{made.total()} cases of {len(+made)} projects")


if __name__ == "__main__":
    main()
