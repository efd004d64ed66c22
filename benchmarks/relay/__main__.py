"""Independent tests and whole runs on real issues, answered through the relay.

python -m benchmarks.relay serve DATA_FOLDER WORK     # resumes; answer with benchmarks.relay.answer
python -m benchmarks.relay status DATA_FOLDER WORK    # the conversations, and the figures so far
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.relay import figures
from benchmarks.relay.plan import Job, planned

_LOOK_EVERY = 1  # seconds


def serve(jobs: list[Job], folder: Path, code: Path) -> None:
    """Start each job when its answerer first calls, until all have ended."""
    for job in jobs:
        job.mailbox.mark("planned")
    waiting = [job for job in jobs if not job.result.exists()]
    running: dict[Job, subprocess.Popen] = {}
    while waiting or running:
        for job in [job for job in waiting if job.mailbox.has("opened")]:
            waiting.remove(job)
            running[job] = _start(job, folder, code.resolve())
        for job in [job for job, process in running.items() if process.poll() is not None]:
            ending = "FAILED; serve again to resume" if running.pop(job).returncode else "done"
            print(job.name, ending, flush=True)
        time.sleep(_LOOK_EVERY)


def _start(job: Job, folder: Path, code: Path) -> subprocess.Popen:
    command = [sys.executable, "-m", "benchmarks.relay.jobs", folder, job.work, job.name]
    process = subprocess.Popen(command, cwd=code)
    print(f"{job.name} started as process {process.pid}, from {code}", flush=True)
    return process


def status(jobs: list[Job]) -> None:
    states: dict[str, list[str]] = {}
    for job in jobs:
        states.setdefault(_state(job), []).append(job.name)
    for state, names in sorted(states.items()):
        print(f"{state}: {' '.join(names)}")
    print("\n| Measure | Result |\n|---|---|")
    tests = figures.test_figures([job for job in jobs if job.kind == "test"])
    runs = figures.run_figures([job for job in jobs if job.kind == "fix"])
    for label, figure in (*tests, *runs):
        print(f"| {label} | {figure} |")


def _state(job: Job) -> str:
    mailbox = job.mailbox
    if job.result.exists():
        return "measured"
    if mailbox.has("over"):
        return "over, and being judged"
    if not mailbox.has("opened"):
        return "needs an answerer"
    return "waiting for its answerer" if mailbox.waiting else "waiting for fixer-bot"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=("serve", "status"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--code", type=Path, default=Path(), help="the checkout of fixer-bot to measure")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    jobs = planned(folder, arguments.work.resolve())
    if arguments.action == "serve":
        serve(jobs, folder, arguments.code)
    status(jobs)


if __name__ == "__main__":
    main()
