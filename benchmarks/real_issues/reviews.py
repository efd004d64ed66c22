"""Right and wrong patches for real issues, through the installed command, with no settings and no model.

    python -m benchmarks.real_issues.reviews DATA_FOLDER [ID...] [--kinds fix,wrong] [--part held-out]

Each verdict is stored under `--label`, so a run that is stopped goes on where it was.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.real_issues.data import RealIssue, checkout, environment, read_issues
from benchmarks.real_issues.figures import print_figures
from benchmarks.real_issues.offers import KINDS, Offer, offers, parses
from benchmarks.real_issues.old_tests import tests_broken_by
from benchmarks.releases import CACHE, release

WORK = CACHE / "real-issues"


def review(command: str, issue: RealIssue, offer: Offer, work: Path) -> dict:
    """Offer a patch as an agent's only attempt."""
    folder = checkout(issue, work / "checkouts")
    (work / "issue.md").write_text(issue.issue)
    (work / "offer.patch").write_bytes(offer.patch.encode())
    agent = f"git apply {shlex.quote(str(work / 'offer.patch'))}"
    words = ["fix", work / "issue.md", "--agent", agent, "--max-revisions", "0", "--dry-run"]
    if offer.kind == "raises":  # with no issue, so that only the project's tests can catch it
        words = ["review", "--run", "--only", "tests", "--patch", work / "offer.patch"]
    env = os.environ | {"XDG_CACHE_HOME": str(work / "cache")}
    line = [command, *words, "--python", environment(issue), "--format", "json"]
    started = time.monotonic()
    done = subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True)
    row = {"id": issue.id, "kind": offer.kind, "name": offer.name, "held_out": issue.held_out}
    row |= {"exit": done.returncode, "seconds": time.monotonic() - started}
    return row | {"load": os.getloadavg()[0], "report": json.loads(done.stdout or "{}")}


def stored(file: Path) -> dict[tuple[str, str], dict]:
    rows = map(json.loads, file.read_text().splitlines()) if file.exists() else ()
    return {(row["id"], row["name"]): row for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("ids", nargs="*", help="only the issues whose ids hold one of these")
    parser.add_argument("--kinds", default=",".join(KINDS))
    parser.add_argument("--part", choices=("all", "seen", "held-out"), default="all")
    parser.add_argument("--every", type=int, default=1, help="take every Nth of the chosen issues")
    parser.add_argument("--label", default="latest")
    parser.add_argument("--command", default=str(Path(sys.executable).with_name("fixer-bot")))
    parser.add_argument("--work", type=Path, default=WORK, help="for checkouts and caches")
    parser.add_argument(
        "--old-tests", action="store_true", help="also see which old tests each wrong patch breaks"
    )
    parser.add_argument("--figures", action="store_true", help="run nothing, and print what is stored")
    given = parser.parse_intermixed_args()

    issues = [
        issue for issue in read_issues(given.data) if not given.ids or any(map(issue.id.count, given.ids))
    ]
    issues = [issue for issue in issues if given.part in ("all", "held-out" if issue.held_out else "seen")]
    issues = issues[:: given.every]
    store = WORK / f"{given.label}.jsonl"
    for folder in (WORK, given.work):
        folder.mkdir(parents=True, exist_ok=True)
    for issue in () if given.figures else issues:
        for offer in offers(issue, release(issue.release)):
            if offer.kind in given.kinds.split(","):
                _complete(issue, offer, store, given)
    chosen = {issue.id for issue in issues}
    print_figures([row for row in stored(store).values() if row["id"] in chosen])


def _complete(issue: RealIssue, offer: Offer, store: Path, given: argparse.Namespace) -> None:
    known = stored(store).get((issue.id, offer.name))
    row = dict(known or review(given.command, issue, offer, given.work))
    if offer.kind == "wrong" and "parses" not in row:
        row["parses"] = parses(issue, offer.patch, given.work / "checkouts")
    if offer.kind == "wrong" and given.old_tests and "breaks" not in row:
        row["breaks"] = tests_broken_by(issue, offer.patch, given.work / "checkouts")
    if row != known:
        with store.open("a") as file:
            file.write(json.dumps(row) + "\n")
        ending = row["report"].get("outcome", "")
        print(f"{issue.id} {offer.name}: exit {row['exit']} {ending}, {row['seconds']:.0f} s", flush=True)


if __name__ == "__main__":
    main()
