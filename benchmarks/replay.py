"""What the hook would have said of a repository's last commits, and how long it would have taken.

python -m benchmarks.replay REPOSITORY [--python ENVIRONMENT] [--commits N] [--against-pre-commit] [--list]

Each commit is staged on its parent in a clone, oldest first, and the installed command reviews it with no
settings. Merges are left out. Results are stored, so an interrupted run goes on where it stopped.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.caches import own_caches
from benchmarks.hook import HOOKS, REVIEW, timed
from benchmarks.releases import CACHE

Row = dict[str, Any]


def _git(repo: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=repo, check=True, capture_output=True, text=True).stdout


def last_commits(repo: Path, count: int) -> list[str]:
    return _git(repo, "rev-list", "--no-merges", "--min-parents=1", f"-{count}", "--reverse", "HEAD").split()


def replay(source: Path, commits: list[str], python: Path | None, compare: bool) -> Iterator[Row]:
    with own_caches() as folder:
        clone, hooks = folder / source.name, folder / "hooks.yaml"
        _git(folder, "clone", "--quiet", "--shared", "--no-checkout", str(source), str(clone))
        hooks.write_text(HOOKS)
        review = [Path(sys.executable).with_name(REVIEW[0]), *REVIEW[1:], "--format=json"]
        review += [f"--python={python}"] if python else []
        # pre-commit gets the project's own tools too, where it has them.
        programs = [*([python / "bin"] if python else []), Path(sys.executable).parent, os.environ["PATH"]]
        os.environ["PATH"] = os.pathsep.join(map(str, programs))
        is_warm = False
        for commit in commits:
            _git(clone, "checkout", "--quiet", "--force", "--detach", commit)
            _git(clone, "reset", "--quiet", "--soft", f"{commit}^")
            has_python = bool(_git(clone, "diff", "--cached", "--name-only", "--", "*.py"))
            ours = timed(review, clone)
            theirs = timed(["pre-commit", "run", f"--config={hooks}"], clone) if compare else None
            yield {
                "commit": commit,
                "subject": _git(clone, "log", "-1", "--format=%s", commit).strip(),
                "has_python": has_python,
                "is_warm": is_warm,
                "ours": asdict(ours) | {"printed": json.loads(ours.printed)},
                "theirs": theirs and asdict(theirs) | {"printed": ""},
            }
            is_warm |= has_python


def report(name: str, rows: list[Row], listing: bool) -> None:
    codes = Counter(row["ours"]["code"] for row in rows)
    findings = [finding for row in rows for finding in row["ours"]["printed"].get("findings", ())]
    warnings = sum(finding["severity"] == "warning" for finding in findings)
    print(f"{name}: {len(rows)} commits, {sum(row['has_python'] for row in rows)} with Python")
    print(f"stopped {codes[1]}, could not be checked {codes[2] + codes[3]}, warnings {warnings}")
    compared = [row for row in rows if row["theirs"] and row["is_warm"]]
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
    parser.add_argument("--against-pre-commit", action="store_true", help="time that too, on each commit")
    parser.add_argument("--list", action="store_true", help="show why each commit was stopped")
    parser.add_argument("--store", type=Path, help="the file of results, to keep several runs apart")
    options = parser.parse_args()
    source = options.repository.resolve()
    store = options.store or CACHE / "replay" / f"{source.name}.jsonl"
    store.parent.mkdir(parents=True, exist_ok=True)
    lines = store.read_text().splitlines() if store.exists() else []
    rows = {row["commit"]: row for row in map(json.loads, lines)}
    commits = last_commits(source, options.commits)
    waiting = [commit for commit in commits if commit not in rows]
    python = options.python and options.python.absolute()
    for row in replay(source, waiting, python, options.against_pre_commit):
        rows[row["commit"]] = row
        with store.open("a") as stored:
            stored.write(json.dumps(row) + "\n")
    report(source.name, [rows[commit] for commit in commits], options.list)


if __name__ == "__main__":
    main()
