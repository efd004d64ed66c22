"""What the hook would have said of a repository's last commits, and how long it would have taken.

python -m benchmarks.replay REPOSITORY [--python ENVIRONMENT] [--commits N] [--against-pre-commit N] [--list]

Each commit is staged on its parent in a clone, oldest first, and the installed command reviews it with no
settings. Merges are left out. The clone, the caches and the results are kept, so a run can be resumed.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.hook import HOOKS, REVIEW
from benchmarks.releases import CACHE
from benchmarks.timing import own_residents, timed

Row = dict[str, Any]


def _git(repo: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=repo, check=True, capture_output=True, text=True).stdout


def last_commits(repo: Path, count: int) -> list[str]:
    return _git(repo, "rev-list", "--no-merges", "--min-parents=1", f"-{count}", "--reverse", "HEAD").split()


def replay(folder: Path, commits: list[str], python: Path | None, compared: list[str]) -> Iterator[Row]:
    clone, hooks = folder / "clone", folder / "hooks.yaml"
    hooks.write_text(HOOKS)
    review = [Path(sys.executable).with_name(REVIEW[0]), *REVIEW[1:], "--format=json"]
    review += [f"--python={python}"] if python else []
    # pre-commit gets the project's own tools too, where it has them.
    programs = [*([python / "bin"] if python else []), Path(sys.executable).parent, os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, programs))
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    for commit in commits:
        _git(clone, "checkout", "--quiet", "--force", "--detach", commit)
        _git(clone, "reset", "--quiet", "--soft", f"{commit}^")
        has_python = bool(_git(clone, "diff", "--cached", "--name-only", "--", "*.py"))
        ours = timed(review, clone)
        theirs = timed(["pre-commit", "run", f"--config={hooks}"], clone) if commit in compared else None
        yield {
            "commit": commit,
            "subject": _git(clone, "log", "-1", "--format=%s", commit).strip(),
            "has_python": has_python,
            "ours": asdict(ours) | {"printed": json.loads(ours.printed)},
            "theirs": theirs and asdict(theirs) | {"printed": ""},
        }


def report(name: str, rows: list[Row], listing: bool) -> None:
    codes = Counter(row["ours"]["code"] for row in rows)
    findings = [finding for row in rows for finding in row["ours"]["printed"].get("findings", ())]
    warnings = sum(finding["severity"] == "warning" for finding in findings)
    print(f"{name}: {len(rows)} commits, {sum(row['has_python'] for row in rows)} with Python")
    print(f"stopped {codes[1]}, could not be checked {codes[2] + codes[3]}, warnings {warnings}")
    compared = [row for row in rows if row["theirs"]]
    # The first commit with Python fills an empty cache.
    cold = next((row for row in compared if row["has_python"]), None)
    compared = [row for row in compared if row is not cold]
    for measure in ("seconds", "cpu") if compared else ():
        ratios = [row["ours"][measure] / row["theirs"][measure] for row in compared]
        no_slower = sum(ratio <= 1 for ratio in ratios)
        print(f"{measure}: median {statistics.median(ratios):.2f}, no slower in {no_slower} of {len(ratios)}")
    for row in rows if listing else ():
        if row["ours"]["code"]:
            _list_stop(row)


def _list_stop(row: Row) -> None:
    said = row["ours"]["printed"]
    print(f"\n{row['commit'][:10]} {row['subject']}")
    for finding in said.get("findings", ()):
        if finding["severity"] == "error":
            print(f"    {finding['rule']} {finding['path']}:{finding['line']}: {finding['message']}")
    for reviewer in said.get("reviewers", ()):
        if reviewer["status"] == "error":
            print(f"    {reviewer['name']} could not check: {reviewer['detail']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--python", type=Path, help="the environment with the project's dependencies")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument(
        "--against-pre-commit", type=int, default=0, metavar="N", help="time it on the last N"
    )
    parser.add_argument("--list", action="store_true", help="show why each commit was stopped")
    parser.add_argument("--minutes", type=float, default=math.inf, help="start no commit after that long")
    options = parser.parse_args()
    deadline = time.monotonic() + options.minutes * 60
    source = Path(os.path.abspath(options.repository))  # a link keeps its own name
    folder = CACHE / "replay" / source.name
    store = folder / "results.jsonl"
    if not store.exists():
        folder.mkdir(parents=True, exist_ok=True)
        _git(folder, "clone", "--quiet", "--shared", "--no-checkout", str(source), "clone")
        store.touch()
    rows = {row["commit"]: row for row in map(json.loads, store.read_text().splitlines())}
    commits = last_commits(source, options.commits)
    waiting = [commit for commit in commits if commit not in rows]
    python = options.python and options.python.absolute()
    with own_residents():
        for row in replay(folder, waiting, python, last_commits(source, options.against_pre_commit)):
            rows[row["commit"]] = row
            with store.open("a") as stored:
                stored.write(json.dumps(row) + "\n")
            if time.monotonic() > deadline:
                break
    report(source.name, [rows[commit] for commit in commits if commit in rows], options.list)


if __name__ == "__main__":
    main()
