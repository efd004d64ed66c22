"""Real bugs through the installed command: how many end fixed, wrong, declined or in an error.

    python -m benchmarks.bugs DATA_FOLDER [NAME...] [--log FILE] [--model PROVIDER:NAME [--base-url URL]]

`bug_cases.py` says what a case is. One that is in the log already is not run again. CPU time is whole only
with `--sandbox off`, since the kernel reports none for processes that end with their sandbox.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from benchmarks.bug_cases import BugCase, chosen_cases

ENDS = ("fixed", "wrong", "declined", "error")
INSTALLED = Path(sys.executable).with_name("fixer-bot")


@dataclass(frozen=True)
class CaseEnd:
    name: str
    end: str
    seconds: float
    cpu_seconds: float
    said: str
    patch: str


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run_command(
    name: str, repo: Path, command: Sequence[object], cache: Path, is_right: Callable[[], bool]
) -> CaseEnd:
    """Run fixer-bot, and judge what it wrote."""
    env = os.environ | {"XDG_CACHE_HOME": str(cache)}
    started, used = time.monotonic(), _cpu_seconds()
    words = [*map(str, command), "--format", "json"]
    done = subprocess.run(words, cwd=repo, env=env, capture_output=True, text=True)
    spent = time.monotonic() - started, _cpu_seconds() - used
    try:
        result = json.loads(done.stdout)
    except ValueError:
        return CaseEnd(name, "error", *spent, done.stderr[-500:], "")
    if result.get("written"):
        end = "fixed" if is_right() else "wrong"
    else:
        end = "declined" if done.returncode in (0, 1) else "error"
    said = result.get("reason") or result.get("error") or ""
    return CaseEnd(name, end, *spent, str(said), result.get("patch") or "")


def run_case(case: BugCase, program: Path, options: Sequence[str], cache: Path | None) -> CaseEnd:
    """In a new repository, and unless a cache is given with a cold one, as on a first use."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        repo = case.copy(folder / "repo")
        command = [program, "fix", *case.arguments(folder), "--python", case.python, *options]
        return run_command(
            case.name, repo, command, cache or folder / "cache", partial(case.passes_check, repo)
        )


def logged(log: Path | None) -> list[CaseEnd]:
    lines = log.read_text().splitlines() if log and log.exists() else []
    return [CaseEnd(**json.loads(line)) for line in lines]


def logging_to(log: Path | None, endings: Iterable[CaseEnd]) -> Iterator[CaseEnd]:
    for ending in endings:
        if log:
            with log.open("a") as stream:
                stream.write(json.dumps(asdict(ending)) + "\n")
        yield ending


def report(*parts: Iterable[CaseEnd]) -> None:
    seen = []
    for part in parts:
        for ending in part:
            seen.append(ending)
            said = ending.said.partition("\n")[0][:90]
            print(f"{ending.end:9}{ending.cpu_seconds:6.1f} s  {ending.name:42}{said}", flush=True)
    counts = Counter(ending.end for ending in seen)
    totals = ", ".join(f"{end} {counts[end]} ({counts[end] / len(seen):.0%})" for end in ENDS)
    cpu = statistics.median(ending.cpu_seconds for ending in seen)
    clock = statistics.median(ending.seconds for ending in seen)
    print(f"\n{len(seen)} cases: {totals}; median {cpu:.1f} s of CPU, {clock:.1f} s by the clock")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of cases")
    parser.add_argument("names", nargs="*", help="run only the cases whose name holds one of these")
    parser.add_argument("--log", type=Path, help="append each case's patch or reason to this file, as JSON")
    parser.add_argument("--command", type=Path, default=INSTALLED, help="another fixer-bot, to compare with")
    parser.add_argument("--cache", type=Path, help="let the cases share this cache folder")
    passed_on = ("--model", "--base-url", "--generator", "--time-limit", "--effort", "--sandbox")
    for flag in passed_on:
        parser.add_argument(flag, dest=flag, metavar="VALUE", help="passed on to fixer-bot")
    args = parser.parse_intermixed_args()
    options = [f"{flag}={vars(args)[flag]}" for flag in passed_on if vars(args)[flag]]
    earlier = logged(args.log)
    done = {ending.name for ending in earlier}
    left = [case for case in chosen_cases(args.data, args.names) if case.name not in done]
    endings = (run_case(case, args.command, options, args.cache) for case in left)
    report(earlier, logging_to(args.log, endings))


if __name__ == "__main__":
    main()
