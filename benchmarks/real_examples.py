"""What the example alone makes of real issues: on the release, with the maintainers' fix, and with others.

    python -m benchmarks.real_examples DATA_FOLDER [ID...] [--part held-out] [--patches]

Nothing else of the review is run. Each result is stored under `--label`, so a run that is stopped goes on.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from benchmarks.real_issues.data import RealIssue, checkout, environment, read_issues
from benchmarks.releases import CACHE
from fixer_bot.budget import Budget
from fixer_bot.errors import BadInput
from fixer_bot.issue.reading import parse_issue
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.reproduction.examples import reproduce, run_examples
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.running.runner import Runner
from fixer_bot.settings.project import Settings

WORK = CACHE / "real-examples"


def measure(real: RealIssue, *, with_patches: bool) -> dict:
    issue = parse_issue(real.issue)
    if not issue.examples:
        return {"end": "no_example", "detail": ""}
    with open_repository(checkout(real, WORK / "checkouts")) as repo:
        base = repo.tree("HEAD")
        with open_workspace(repo, base) as workspace:
            python = find_interpreter(repo.root, str(environment(real)))
            runner = Runner(workspace, base, python, Settings(), Budget())
            reproduction = reproduce(runner, issue)
            if reproduction.status != "reproduced":
                return {"end": reproduction.status, "detail": reproduction.reason}

            def end_with(patch: str) -> tuple[str, str]:
                try:
                    trial = run_examples(runner, base.patched(patch.encode()), reproduction.examples)
                except BadInput as error:
                    return "does not apply", str(error)
                if not trial.passed:
                    return "rejected", trial.detail
                return "reproduced" if trial.proves else "no evidence", reproduction.understood

            end, detail = end_with(real.fix)
            offered = real.patches if with_patches and end != "rejected" else ()
            patches = [["right" if it.is_right else "wrong", end_with(it.patch)[0]] for it in offered]
            return {"end": end, "detail": detail, "patches": patches}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("ids", nargs="*", help="only the issues whose ids hold one of these")
    parser.add_argument("--part", choices=("seen", "held-out"), default="seen")
    parser.add_argument("--patches", action="store_true", help="also try the agents' patches")
    parser.add_argument("--label", default="latest")
    given = parser.parse_intermixed_args()

    issues = [issue for issue in read_issues(given.data) if issue.held_out == (given.part == "held-out")]
    issues = [issue for issue in issues if not given.ids or any(map(issue.id.count, given.ids))]
    folder = WORK / given.label
    folder.mkdir(parents=True, exist_ok=True)
    ends: Counter[str] = Counter()
    for issue in issues:
        file = folder / f"{issue.id}.json"
        if not file.exists():
            file.write_text(json.dumps(measure(issue, with_patches=given.patches)))
        row = json.loads(file.read_text())
        ends[f"fix: {row['end']}"] += 1
        ends.update(f"{label} patch: {end}" for label, end in row.get("patches", ()))
        if not issue.held_out and row["detail"]:  # nothing is to be learnt of the others
            print(f"{issue.id}: {row['end']}\n    {row['detail']}", flush=True)
    print(f"{len(issues)} issues", *(f"{count:4} {end}" for end, count in sorted(ends.items())), sep="\n")


if __name__ == "__main__":
    main()
