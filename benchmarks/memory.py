"""The built-in engine on a stream of faults in one repository, with memory and without.

    python -m benchmarks.memory [--count 12] [--seed 1] [--package inflection]

Each fault is repaired with an empty store, and with the store that the earlier faults left. Its patch is then
rejected, and the issue run once more. Ctrl-C prints the table of the faults done so far.
"""

import argparse
import itertools
import os
import random
import re
import shutil
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.seeded import PACKAGES, Subject
from fixer_bot import events
from fixer_bot.commands.approve import reject
from fixer_bot.commands.fix import run_fix
from fixer_bot.issue.reading import read_issue
from fixer_bot.memory.store import Store
from fixer_bot.repo.repository import Location
from fixer_bot.results import FixResult
from fixer_bot.settings.options import FixOptions

_TIME_LIMIT = 900  # so that a search ends by itself, and its count of edits doesn't depend on the load


@dataclass(frozen=True)
class Trial:
    result: FixResult
    edits: int

    @property
    def patch(self) -> str | None:
        return self.result.patch if self.result.outcome == "fixed" else None


@dataclass(frozen=True)
class Fault:
    without: Trial
    informed: Trial
    after_rejection: Trial | None


def trial(subject: Subject, issue: Path, memory: Path | None) -> Trial:
    """One dry run, on a copy of the store `memory` or on none."""
    store = Store(Location.find(subject.repo)).file
    store.unlink(missing_ok=True)
    if memory and memory.exists():
        shutil.copy(memory, store)
    heard: list[events.Event] = []
    options = FixOptions(repo=subject.repo, python=str(subject.python), time_limit=_TIME_LIMIT, dry_run=True)
    result = run_fix(read_issue(issue), options, on_event=heard.append)
    if result.outcome == "error":
        raise SystemExit(result.reason)
    notices = " ".join(event.message for event in heard if isinstance(event, events.Notice))
    return Trial(result, sum(map(int, re.findall(r"Tried (\d+) edit", notices))))


def faults(subject: Subject, seed: int) -> Iterator[Fault]:
    store = Store(Location.find(subject.repo))
    learnt, refused = subject.folder / "learnt", subject.folder / "refused"
    for number, (name, _, issue) in enumerate(subject.seeded(random.Random(seed))):
        # The later run of a pair finds caches warmer, so the sides take turns to go first.
        without = trial(subject, issue, None) if number % 2 == 0 else None
        informed, again = trial(subject, issue, learnt), None
        shutil.copy(store.file, learnt)
        if informed.patch:
            reject(store, informed.result.run, "not wanted")
            again = trial(subject, issue, Path(shutil.copy(store.file, refused)))
        without = without or trial(subject, issue, None)
        print(f"{name:45} edits tried: {without.edits} without memory, {informed.edits} with", flush=True)
        yield Fault(without, informed, again)


def row(name: str, trials: Sequence[Trial], repeats: object = "") -> str:
    figures = (
        len(trials),
        sum(each.patch is not None for each in trials),
        repeats,
        sum(len(each.result.attempts) for each in trials),
        sum(each.edits for each in trials),
        f"{statistics.median([each.result.cost.seconds for each in trials] or [0]):.1f}",
    )
    return f"| {name} | {' | '.join(map(str, figures))} |"


def report(done: Sequence[Fault]) -> None:
    print(
        "\n| | Runs | Passing patches | The rejected patch again | Attempts | Edits tried | Median seconds |"
    )
    print("|---" + "|---:" * 6 + "|")
    print(row("A new fault, without memory", [each.without for each in done]))
    print(row("A new fault, with memory", [each.informed for each in done]))
    # With no memory, a run after a rejection is the first run over again.
    rejected = [each for each in done if each.after_rejection]
    for name, side in (("without", "without"), ("with", "after_rejection")):
        trials = [getattr(each, side) for each in rejected]
        repeats = sum(getattr(each, side).patch == each.informed.patch for each in rejected)
        print(row(f"After a rejection, {name} memory", trials, repeats))


def main() -> None:
    packages = {package.release.partition("==")[0]: package for package in PACKAGES}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=12)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--package", choices=packages, default="inflection")
    args = parser.parse_args()
    done: list[Fault] = []
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=f"{folder}/cache", XDG_CONFIG_HOME=f"{folder}/config")
        subject = Subject(packages[args.package], Path(folder))
        done += itertools.islice(faults(subject, args.seed), args.count)
    report(done)


if __name__ == "__main__":
    main()
