"""How many reports reproduce on the buggy release, and how many of those pass on the fixed one.

Run as `python -m benchmarks.examples BUGS_FOLDER [CASE...]`.
A case is a folder with `issue.md` and `case.json`.
"""

import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.bug_cases import BugCase, chosen_cases
from benchmarks.releases import release
from fixer_bot.budget import Budget
from fixer_bot.issue.reading import read_issue
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.tree import Tree
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.reproduction.examples import reproduce, run_examples
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.running.runner import Runner
from fixer_bot.settings.project import Settings


def runner_for(requirement: str, python: Path, stack: ExitStack) -> tuple[Runner, Tree]:
    repo = stack.enter_context(open_repository(release(requirement)))
    base = repo.tree("HEAD")
    workspace = stack.enter_context(open_workspace(repo, base))
    return Runner(workspace, base, find_interpreter(repo.root, str(python)), Settings(), Budget()), base


def measure(bug: BugCase) -> tuple[str, str]:
    case, issue, python = bug.about, read_issue(bug.folder / "issue.md"), bug.python
    with ExitStack() as stack:
        buggy, _ = runner_for(f"{case['package']}=={case['buggy']}", python, stack)
        reproduction = reproduce(buggy, issue)
        if reproduction.status != "reproduced":
            return reproduction.status, reproduction.reason
        fixed, tree = runner_for(f"{case['package']}=={case['fixed']}", python, stack)
        trial, afterwards = run_examples(fixed, tree, reproduction.examples), reproduce(fixed, issue)
    if not trial.passed:
        return "fails when fixed", trial.detail
    if afterwards.status == "reproduced":
        return "reproduces when fixed", afterwards.understood
    strength = "weak" if any(example.weak for example in reproduction.examples) else "stated"
    return f"{strength}, then {afterwards.status}", reproduction.understood


def main(data: str, *names: str) -> None:
    ends: Counter[str] = Counter()
    for case in chosen_cases(Path(data), names):
        end, detail = measure(case)
        ends[end] += 1
        print(f"{case.name}: {end}\n    {detail}", flush=True)
    print(*(f"{count} {end}" for end, count in ends.most_common()), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
