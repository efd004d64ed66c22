"""How many reports reproduce on the buggy release, and how many of those pass on the fixed one.

Run as `python -m benchmarks.examples BUGS_FOLDER [CASE...]`.
A case is a folder with `issue.md` and `case.json`.
"""

import json
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.releases import CACHE, release
from fixer_bot.budget import Budget
from fixer_bot.issue.reading import read_issue
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.tree import Tree
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.reproduction.examples import reproduce, run_examples
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.running.runner import Runner
from fixer_bot.settings.project import Settings


def environment(requires: list[str]) -> Path:
    folder = CACHE / "example-environments" / ("+".join(sorted(requires)) or "bare")
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        if requires:
            install = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "-q"]
            subprocess.run([*install, *requires], check=True, capture_output=True)
        (folder / "ready").touch()
    return folder


def runner_for(requirement: str, python: Path, stack: ExitStack) -> tuple[Runner, Tree]:
    repo = stack.enter_context(open_repository(release(requirement)))
    base = repo.tree("HEAD")
    workspace = stack.enter_context(open_workspace(repo, base))
    return Runner(workspace, base, find_interpreter(repo.root, str(python)), Settings(), Budget()), base


def measure(folder: Path) -> tuple[str, str]:
    case, issue = json.loads((folder / "case.json").read_text()), read_issue(folder / "issue.md")
    python = environment(case["requires"])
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
    for folder in sorted(Path(data).iterdir()):
        if folder.is_dir() and (not names or folder.name in names):
            end, detail = measure(folder)
            ends[end] += 1
            print(f"{folder.name}: {end}\n    {detail}", flush=True)
    print(*(f"{count} {end}" for end, count in ends.most_common()), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
