"""Independent tests and whole runs on real issues, answered through the relay.

python -m benchmarks.relay run DATA_FOLDER WORK       # resumes; answer with benchmarks.relay.answer
python -m benchmarks.relay status DATA_FOLDER WORK    # the conversations, and the figures so far
"""

import argparse
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from benchmarks.real_issues.data import RealIssue, read_issues
from benchmarks.relay import figures
from benchmarks.relay.jobs import name_of, result_file
from benchmarks.relay.mailbox import Mailbox
from benchmarks.relay.server import relay

WHOLE_RUNS = 12


def sample(issues: list[RealIssue], positions: list[int] | None) -> tuple[list[RealIssue], list[RealIssue]]:
    """For tests, the held-out third; for whole runs, twelve of those at even distances."""
    if positions:
        chosen = [issues[position] for position in positions]
        return chosen, chosen
    tested = [issue for issue in issues if issue.held_out]
    return tested, [tested[number * len(tested) // WHOLE_RUNS] for number in range(WHOLE_RUNS)]


def run(folder: Path, work: Path, tested: list[RealIssue], fixed: list[RealIssue], at_once: int) -> None:
    work.mkdir(parents=True, exist_ok=True)
    (work / "finished").unlink(missing_ok=True)

    def measure(kind: str, issue: RealIssue, after: Future | None = None) -> None:
        if after:
            after.result()
        if result_file(work, kind, issue).exists():
            return
        if kind == "fix" and not result_file(work, "tests", issue).exists():
            return
        arguments = map(str, (folder, work, url, kind, issue.position))
        done = subprocess.run([sys.executable, "-m", "benchmarks.relay.jobs", *arguments])
        print(name_of(kind, issue), "FAILED; run again to resume" if done.returncode else "done", flush=True)

    # Whole runs take longest, so their tests are written first and they start next.
    with relay(work) as url, ThreadPoolExecutor(at_once) as pool:
        first = [pool.submit(measure, "tests", issue) for issue in fixed]
        for issue, its_tests in zip(fixed, first, strict=True):
            pool.submit(measure, "fix", issue, its_tests)
        for issue in tested:
            if issue not in fixed:
                pool.submit(measure, "tests", issue)
    (work / "finished").touch()


def status(work: Path, tested: list[RealIssue], fixed: list[RealIssue]) -> None:
    for mailbox in Mailbox.all_in(work):
        if not mailbox.has("over"):
            who = "claimed" if mailbox.has("claimed") else "UNCLAIMED"
            turn = "the answerer's turn" if mailbox.waiting else "fixer-bot's turn"
            print(f"{mailbox.name}: {who}, {mailbox.replies} replies, {turn}")
    print("\n| Measure | Result |\n|---|---|")
    for label, figure in (*figures.test_figures(work, tested), *figures.run_figures(work, fixed)):
        print(f"| {label} | {figure} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=("run", "status"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--at-once", type=int, default=10, help="how many conversations are kept open")
    parser.add_argument("--positions", type=int, nargs="+", help="these issues, in place of the sample")
    arguments = parser.parse_args()
    folder, work = arguments.folder.resolve(), arguments.work.resolve()
    tested, fixed = sample(read_issues(folder), arguments.positions)
    if arguments.action == "run":
        run(folder, work, tested, fixed, arguments.at_once)
    status(work, tested, fixed)


if __name__ == "__main__":
    main()
