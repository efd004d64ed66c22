"""Search on real bugs with no review, and save each survivor's merits and whether it is right.

    python -m tools.engine.record SAVED_FOLDER DATA_FOLDER [NAME...]

A case that is already saved is skipped. `tools.engine.fit_decision` reads the folder.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.bug_cases import BugCase, chosen_cases
from benchmarks.candidates import open_context
from fixer_bot.budget import Budget
from fixer_bot.context import Context
from fixer_bot.generators.engine.explanation import says_only_what_is_wrong
from fixer_bot.generators.engine.repair import Allowance, SearchReport
from fixer_bot.generators.engine.trying.opening import open_repair
from fixer_bot.generators.engine.weighing.decision import Survivor
from fixer_bot.reproduction.examples import reproduce

# Others are too light to lead under any weights, and count as wrong.
_SOLUTIONS_CHECKED = 6
_CHECKED_IN_EACH = 2


def _search(context: Context) -> SearchReport | None:
    reproduction = reproduce(context.runner, context.issue)
    if reproduction.status != "reproduced" or says_only_what_is_wrong(reproduction):
        return None
    with open_repair(context, Budget()) as repair:
        return repair.run(Allowance())


def _is_right(survivor: Survivor, case: BugCase, repo: Path) -> bool:
    texts = survivor.candidate.texts
    before = {path: (repo / path).read_bytes() for path in texts}
    for path, text in texts.items():
        (repo / path).write_text(text)
    is_right = case.passes_check(repo)
    for path, data in before.items():
        (repo / path).write_bytes(data)
    return is_right


def _described(survivor: Survivor, is_right: bool) -> dict[str, Any]:
    return {
        "summary": survivor.candidate.summary,
        "prior": survivor.candidate.prior,
        "merits": vars(survivor.merits),
        "doubt": survivor.doubt and survivor.doubt.reason,
        "is_right": is_right,
    }


def record(case: BugCase, folder: Path) -> dict[str, Any]:
    repo = case.copy(folder / "repo")
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    with open_context(repo, case) as context:
        report = _search(context)
    if report is None:
        return {"solutions": []}
    solutions = []
    for rank, solution in enumerate(report.standing.solutions):
        checked = solution.survivors[:_CHECKED_IN_EACH] if rank < _SOLUTIONS_CHECKED else ()
        right = [survivor for survivor in checked if _is_right(survivor, case, repo)]
        solutions.append([_described(survivor, survivor in right) for survivor in solution.survivors])
    about = {"untried": report.standing.untried, "checks": report.standing.checks}
    return {"solutions": solutions, **about, "tried": report.tried, "work": report.work}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("saved", type=Path)
    parser.add_argument("data", type=Path, help="the folder of cases")
    parser.add_argument("names", nargs="*", help="only the cases whose name holds one of these")
    args = parser.parse_args()
    args.saved.mkdir(exist_ok=True)
    for case in chosen_cases(args.data, args.names):
        file = args.saved / f"{case.name}.json"
        if not file.exists():
            with tempfile.TemporaryDirectory() as folder:
                file.write_text(json.dumps(record(case, Path(folder)), indent=1))
            print(case.name, flush=True)


if __name__ == "__main__":
    main()
