"""How many of maintainers' real fixes the static reviewers block, together and one by one.

python -m benchmarks.gate DATA_FOLDER [--only NAME,NAME] [--list]

Verdicts are stored by reviewer, so an interrupted run goes on where it stopped, and a reviewer runs again
only when its own code or rules have changed.
"""

import argparse
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.releases import CACHE
from benchmarks.swebench import Row, by_release, change_of, load_fixes, open_release, share, under_issue
from fixer_bot.folders import shipped
from fixer_bot.reviewers import panel
from fixer_bot.running.interpreter import find_interpreter

STATIC = ("secrets", "scope", "signatures", "types", "lint", "integrity", "policy")
# What a reviewer is made of besides its own module, its rules and `python/`.
_PARTS = {
    "secrets": ("../secrets",),
    "scope": ("../locate",),
    "types": ("diagnostics.py", "toolchain.py"),
    "lint": ("diagnostics.py", "toolchain.py"),
}
Verdicts = dict[str, dict[str, Any]]  # by the id of the fix


def store_of(reviewer: str) -> Path:
    top = Path(panel.__file__).parent
    parts = [top / name for name in (reviewer, f"{reviewer}.py", "../python", *_PARTS.get(reviewer, ()))]
    files = [file for part in parts for file in (part, *sorted(part.rglob("*"))) if file.suffix != ".pyc"]
    files.append(shipped("rules") / f"{reviewer}.toml")
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file()))
    return CACHE / "gate" / f"{reviewer}-{digest.hexdigest()[:12]}.jsonl"


def stored(store: Path) -> Verdicts:
    lines = store.read_text().split("\n")[:-1] if store.exists() else []
    return {verdict["id"]: verdict for verdict in map(json.loads, lines)}


def measure(rows: Sequence[Row], reviewers: Sequence[str]) -> dict[str, Verdicts]:
    (CACHE / "gate").mkdir(parents=True, exist_ok=True)
    stores = {name: store_of(name) for name in reviewers}
    done = {name: stored(store) for name, store in stores.items()}
    waiting = [row for row in rows if any(row.id not in verdicts for verdicts in done.values())]
    for requirement, members in by_release(waiting).items():
        print(f"{requirement}: {len(members)}", flush=True)
        with open_release(requirement) as opened:
            # None of the releases' dependencies is installed, which the command finds out for itself.
            context = replace(opened, python=find_interpreter(opened.repo.root))
            for row in members:
                missing = panel.built_in([name for name in reviewers if row.id not in done[name]])
                review = panel.review_change(
                    change_of(context, row.patch), under_issue(context, row), missing
                )
                for verdict in review.verdicts:
                    said = {
                        "id": row.id,
                        "status": verdict.status,
                        "detail": verdict.detail,
                        "seconds": verdict.seconds,
                        "findings": [[f.severity, f.rule, f.place, f.message] for f in verdict.findings],
                    }
                    with stores[verdict.name].open("a") as store:
                        store.write(json.dumps(said) + "\n")
    return {name: stored(store) for name, store in stores.items()}


def report(rows: Sequence[Row], verdicts: dict[str, Verdicts], listing: bool) -> None:
    def having(name: str, *statuses: str) -> set[str]:
        return {row.id for row in rows if verdicts[name][row.id]["status"] in statuses}

    held_out = {row.id for row in rows if row.held_out}
    stopped = {name: having(name, "failed", "error") for name in verdicts}
    stopped["together"] = set().union(*stopped.values())
    print(f"\n{'':12}{'blocked':>16}{'held-out third':>17}  of which could not check; rules")
    for name, ids in stopped.items():
        line = f"{name:12}{share(len(ids), len(rows)):>16}{share(len(ids & held_out), len(held_out)):>17}"
        if name in verdicts:
            blocking = ({f[1] for f in verdicts[name][id]["findings"] if f[0] == "error"} for id in ids)
            rules = Counter(rule for each in blocking for rule in each).most_common()
            line += f"  {len(having(name, 'error'))}; " + ", ".join(f"{rule} {n}" for rule, n in rules)
        print(line)
    for name in verdicts if listing else ():
        for id in sorted(stopped[name]):
            said = [" ".join(f[1:]) for f in verdicts[name][id]["findings"] if f[0] == "error"]
            print(id, *(said[:3] or [verdicts[name][id]["detail"]]), sep="\n    ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with fixes.jsonl")
    parser.add_argument("--only", default=",".join(STATIC), help="these reviewers alone")
    parser.add_argument("--list", action="store_true", help="show why each fix was blocked")
    options = parser.parse_args()
    rows = load_fixes(options.data)
    report(rows, measure(rows, options.only.split(",")), options.list)


if __name__ == "__main__":
    main()
