"""Candidates tried a second by the engine, against starting Python for each, on the same edits.

    python -m benchmarks.candidates DATA_FOLDER [NAME...]

Both ways use every core.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.bug_cases import BugCase, chosen_cases
from fixer_bot.budget import Budget
from fixer_bot.context import Context
from fixer_bot.generators.engine.edits import edits_at
from fixer_bot.generators.engine.repair import Repair
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.trying.opening import open_repair
from fixer_bot.issue.reading import issue_of_failures, read_issue, supplied
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.running.cores import usable_cores
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.running.runner import Runner
from fixer_bot.settings.project import Settings

_SEARCHED, _STARTED, _ROUND = 1500, 30, 200


@contextmanager
def open_context(root: Path, case: BugCase) -> Iterator[Context]:
    issue = (
        supplied(issue_of_failures(case.tests), test=case.tests)
        if case.tests
        else read_issue(case.folder / "issue.md")
    )
    with open_repository(root) as repo, open_workspace(repo, base := repo.working_bytes()) as workspace:
        interpreter, settings, budget = find_interpreter(root, str(case.python)), Settings(), Budget()
        runner = Runner(workspace, base, interpreter, settings, budget)
        yield Context(repo, workspace, base, settings, interpreter, budget, issue, runner)


def likeliest(repair: Repair) -> list[Candidate]:
    edits = (edit for site in repair.sites[:80] for edit in edits_at(site) if not edit.is_sketch)
    found = [Candidate((edit,), edit.odds * edit.site.suspicion) for edit in edits]
    return sorted(found, key=lambda each: -each.prior)[:_SEARCHED]


def by_the_engine(repair: Repair, candidates: Sequence[Candidate]) -> float:
    started, size = time.monotonic(), _ROUND
    for at in range(0, len(candidates), size):
        repair.bench.begin(candidates[at : at + size])
        repair.bench.outcomes()
    return len(candidates) / (time.monotonic() - started)


def by_starting_python(
    copies: Sequence[Path], root: str, python: Path, script: str, candidates: Sequence[Candidate]
) -> float:
    def run(repo: Path, share: Sequence[Candidate]) -> None:
        for candidate in share:
            before = {path: (repo / path).read_bytes() for path in candidate.texts}
            for path, text in candidate.texts.items():
                (repo / path).write_text(text)
            with suppress(subprocess.TimeoutExpired):
                subprocess.run([python, "-c", script], cwd=repo / root, capture_output=True, timeout=1)
            for path, data in before.items():
                (repo / path).write_bytes(data)

    for repo in copies:
        run(repo, [Candidate()])  # so that unchanged files have their bytecode
    started = time.monotonic()
    with ThreadPoolExecutor(len(copies)) as pool:
        list(pool.map(run, copies, [candidates[at :: len(copies)] for at in range(len(copies))]))
    return len(candidates) / (time.monotonic() - started)


def measure(case: BugCase, folder: Path) -> tuple[float, float] | None:
    copies = [case.copy(folder / str(number)) for number in range(usable_cores())]
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    with open_context(copies[0], case) as context:
        examples = reproduce(context.runner, context.issue).examples
        if not examples or any(example.kind != "code" for example in examples):
            return None
        with open_repair(context, Budget()) as repair:
            candidates = likeliest(repair)
            fast = by_the_engine(repair, candidates)
    script, sample = (
        "\n".join(each.source for each in examples),
        candidates[:: 1 + len(candidates) // _STARTED],
    )
    return fast, by_starting_python(copies, case.about["source_root"], case.python, script, sample)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of cases")
    parser.add_argument("names", nargs="*", help="only the cases whose name holds one of these")
    args = parser.parse_args()
    ratios = []
    print(f"{'':42}{'engine':>8}{'python':>8}{'ratio':>8}")
    for case in chosen_cases(args.data, args.names):
        with tempfile.TemporaryDirectory() as folder:
            if rates := measure(case, Path(folder)):
                ratios.append(rates[0] / rates[1])
                print(f"{case.name:42}{rates[0]:8.0f}{rates[1]:8.1f}{ratios[-1]:8.1f}", flush=True)
    print(f"\nmedian ratio {statistics.median(ratios):.0f}, lowest {min(ratios):.1f}, of {len(ratios)} cases")


if __name__ == "__main__":
    main()
