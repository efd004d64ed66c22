"""Injects faults into real runs, and checks that the repository is then wholly before or wholly after."""

import ctypes
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import click

from benchmarks import injection
from benchmarks.injection import STRUCK, Broken, Run, Strike
from fixer_bot.resident.calling import SWITCH

SETTINGS = 'check-timeout = {0}\ntest-timeout = {0}\nchecks = ["true"]\npass-env = ["PYTEST_*"]\n'
BEFORE = {
    "shop/__init__.py": "",
    "shop/prices.py": (
        "from shop.tax import RATE\n\n\ndef gross(net: int) -> int:\n    return net - net * RATE // 100\n"
    ),
    "shop/tax.py": "RATE = 2\n",
    "tests/test_prices.py": "from shop.prices import gross\n\n\ndef test_free():\n    assert gross(0) == 0\n",
}
EDITS = {
    "shop/prices.py": BEFORE["shop/prices.py"].replace("net - net", "net + net"),
    "shop/tax.py": "RATE = 20\n",
    "tests/tax/test_gross.py": BEFORE["tests/test_prices.py"].replace("(0) == 0", "(100) == 120"),
}
ISSUE = """# gross() subtracts the tax, and RATE in shop/tax.py lacks a zero

```python
from shop.prices import gross

assert gross(100) == 120
```
"""
# Only the project's test rejects the draft: a fault that gets the tests skipped gets it written.
AGENT = (
    "cp -r {edits}/. . && if [ $FIXER_BOT_ATTEMPT = 1 ]; then sed -i 's/100$/100 or 1/' shop/prices.py; fi"
)
# A person's uncommitted work, with a slip in each of two files, for `review --fix`.
THEIRS = EDITS | {
    "shop/prices.py": EDITS["shop/prices.py"].replace("net + net", "net + nett"),
    "tests/tax/test_gross.py": EDITS["tests/tax/test_gross.py"].replace("gross(100)", "gross(hundred)"),
    "notes.txt": "Ask about the rate\n",
}
# Not a shell script, so `init` must set it aside and call it.
EARLIER_HOOK = {".git/hooks/pre-commit": "#!/usr/bin/env python3\nraise SystemExit('Not on a Friday')\n"}
COMMANDS = ("fix", "review", "approve", "undo", "init")
KINDS = (
    *("kill-in-write", "kill", "interrupt", "full-repo", "full-cache", "full-temp"),
    *("read-only-files", "read-only-folders", "read-only-cache", "hang", "crash", "twice"),
)
_CHECKERS = {
    "fix": (*injection.PROGRAMS, *injection.REVIEWERS),
    "review": ("mypy", "ruff", "checks", *injection.REVIEWERS),
}
# A second run of these finds its work done, which is no failure.
_REPEATABLE = ("review", "init")
_WRITE = "write.lock"
_MADE_BY_INIT = {".git/hooks/pre-commit", ".git/hooks.before-fixer-bot/.gitignore"}
_PATIENCE = 400  # seconds for one run; only a broken promise takes them
_SET_CHILD_SUBREAPER = 36
# Three small disks that only this process sees, and then an ordinary user, whom file modes bind.
_SET_APART = (
    *("unshare", "--map-root-user", "--mount", "sh", "-ec"),
    'for disk in repo cache temp; do mount -t tmpfs -o size=64m tmpfs "$0/$disk"; done; '
    'exec unshare --map-user=1000 --map-group=1000 "$@"',
)


@dataclass(frozen=True)
class Command:
    """One that turns the repository saved in `start` into that in `end`, with no fault by way of `steps`."""

    args: tuple[str, ...]
    start: Path
    end: Path
    steps: list[str]

    @property
    def name(self) -> str:
        return self.args[0]

    @property
    def write(self) -> range:
        """Its steps from taking the lock to just after the write."""
        first = next(number for number, step in enumerate(self.steps) if _WRITE in step)
        mark = "/hooks" if self.name == "init" else "/journal"
        last = max(number for number, step in enumerate(self.steps) if mark in step)
        return range(first, min(last + 2, len(self.steps)))


class Bench:
    """One repository, put back before each fault. Its caches stay as the last fault left them."""

    def __init__(self, folder: Path, timeout: int) -> None:
        self.folder, self.repo = folder, folder / "repo" / "shop"
        places = {"XDG_CACHE_HOME": "cache", "XDG_CONFIG_HOME": "config", "TMPDIR": "temp"}
        os.environ.update({name: str(folder / place) for name, place in places.items()})
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # loading ours would double the cost of a run
        os.environ[SWITCH] = "0"  # a resident is meant to outlive a run, and would hide any other that does
        tempfile.tempdir = None
        self._time_limit = f"--time-limit={timeout * 1.5}"
        project = BEFORE | {".fixer-bot.toml": SETTINGS.format(timeout)}
        for name, files in (("pristine", project), ("edits", EDITS), (".", {"issue.md": ISSUE})):
            _write(folder / name, files)
        commit = "-c user.name=B -c user.email=b@localhost commit -qm Shop"
        for command in ("init -q --template=", "add -A", commit):
            subprocess.run(["git", *command.split()], cwd=folder / "pristine", check=True)
        self._learnt: dict[str, Command] = {}

    def command(self, name: str) -> Command:
        """Each is run once with no fault, to learn its steps. That also warms the caches."""
        if name not in self._learnt:
            self._learnt[name] = self._learn(name)
        return self._learnt[name]

    def _learn(self, name: str) -> Command:
        pristine, edits = self.folder / "pristine", self.folder / "edits"
        fix = ("fix", str(self.folder / "issue.md"), "--agent")
        if name == "fix":
            args = (*fix, AGENT.format(edits=edits))
            self._rehearse((*args, "--dry-run"), pristine, {}, "warmed")  # a cold run has other steps
            return self._rehearse(args, pristine, EDITS, "fixed")
        if name == "review":
            args = ("review", "--fix", "--agent", f"cp -r {edits}/. .")
            theirs = self._copy_with(THEIRS, "theirs")
            self._rehearse(args, theirs, EDITS, "warmed-by-review")
            return self._rehearse(args, theirs, EDITS, "mended")
        if name == "approve":
            held = self._rehearse((*fix, f"cp -r {edits}/. .", "--draft"), pristine, {}, "held")
            return self._rehearse(("approve", "last"), held.end, EDITS, "approved")
        if name == "undo":
            undone = {path: BEFORE.get(path) for path in EDITS}
            return self._rehearse(("undo", "last"), self.command("approve").end, undone, "undone")
        hooked = self._copy_with(EARLIER_HOOK, "hooked")
        (hooked / ".git/hooks/pre-commit").chmod(0o755)
        set_aside = {".git/hooks.before-fixer-bot/pre-commit": EARLIER_HOOK[".git/hooks/pre-commit"]}
        return self._rehearse(("init",), hooked, set_aside, "installed")

    def _copy_with(self, files: dict[str, str], name: str) -> Path:
        _write(shutil.copytree(self.folder / "pristine", self.folder / name), files)
        return self.folder / name

    def _rehearse(
        self, args: tuple[str, ...], start: Path, expected: Mapping[str, str | None], keep_as: str
    ) -> Command:
        self._put_back(start)
        run = Run(args, self.repo, self.folder / "first")
        code, now = _ending(run), _contents(self.repo)
        wanted = _contents(start) | {path: text and text.encode() for path, text in expected.items()}
        differing = {path for path in {*now, *wanted} if now.get(path) != wanted.get(path)}
        if code != 0 or differing - _MADE_BY_INIT:
            raise SystemExit(f"`{args[0]}` fails with no fault:\n{run.printed}")
        return Command(args, start, shutil.copytree(self.repo, self.folder / keep_as), run.steps)

    def _put_back(self, saved: Path) -> None:
        shutil.rmtree(self.repo, ignore_errors=True)
        shutil.copytree(saved, self.repo)

    def obstacle(self, kind: str) -> str | None:
        """Why this machine can't have a kind of fault."""
        if kind.startswith("full") and not (self.folder / "repo").is_mount():
            return "mounting a small disk needs `unshare` and user namespaces"
        if kind.startswith("read-only") and os.geteuid() == 0:
            return "root ignores file modes; run as another user, or allow user namespaces"
        return None

    def faults(self, kind: str, command: Command, chance: random.Random) -> Iterator[Strike | Broken]:
        """Every fault of a kind in a random order, or where there are thousands, an endless draw."""
        if kind in ("hang", "crash"):
            checkers = _CHECKERS.get(command.name, ())
            yield from (Broken(checker, kind) for checker in chance.sample(checkers, len(checkers)))
        elif kind == "kill-in-write":
            for number in chance.sample(range(len(command.write)), len(command.write)):
                yield Strike(injection.kill, number, _WRITE)
        else:
            while True:
                yield self._drawn(kind, command, chance)

    def _drawn(self, kind: str, command: Command, chance: random.Random) -> Strike:
        """The write is a few of a run's thousand steps, so half of the faults that can reach it aim there."""
        action, reaches_the_write = self._action(kind, chance), not kind.endswith(("cache", "temp"))
        if reaches_the_write and chance.random() < 0.5:
            return Strike(action, chance.randrange(len(command.write)), _WRITE)
        return Strike(action, chance.randrange(len(command.steps)))

    def _action(self, kind: str, chance: random.Random) -> Callable[[], None]:
        part = self.repo / chance.choice((".", ".git", "shop", "tests"))
        return {
            "kill": injection.kill,
            "interrupt": injection.interrupt,
            "full-repo": partial(injection.fill, self.folder / "repo"),
            "full-cache": partial(injection.fill, self.folder / "cache"),
            "full-temp": partial(injection.fill, self.folder / "temp"),
            "read-only-files": partial(injection.protect, self.repo, folders=False),
            "read-only-folders": partial(injection.protect, part, folders=True),
            "read-only-cache": partial(injection.protect, self.folder / "cache", folders=True),
            "twice": injection.pause,
        }[kind]

    def suffer(self, command: Command, fault: Strike | Broken) -> str | None:
        """`before`, `after` or `broken`; None where the run had too few steps to be struck."""
        self._put_back(command.start)
        start, goal = _contents(command.start), _contents(command.end)
        runs = self._started(command, fault)
        codes = [_ending(run) for run in runs]
        printed = "".join(run.printed for run in runs)
        left_over = _reap()
        self._mend_the_machine()
        at_once = _contents(self.repo)
        recovered = _ending(Run(("review", "--staged"), self.repo, self.folder / "next")) == 0
        now, killed = _contents(self.repo), -signal.SIGKILL in codes
        struck, done = STRUCK in runs[0].steps, now == goal
        successes = codes.count(0) - printed.count("Held, nothing written")
        if command.name in _REPEATABLE:
            successes = min(successes, 1)
        is_whole = now in (start, goal) or (command.name == "init" and self._resumes(command, now))
        broken = {
            "the run did not end": None in codes,
            "the repository is neither as before nor as after": not is_whole,
            "half a change was left in silence": at_once != now and not killed and "roll" not in printed,
            "the next command failed": not recovered,
            "a process was left": left_over,
            "a traceback or a bug was reported": "Traceback (most" in printed or "This is a bug" in printed,
            "the exit code doesn't tell what was written": not killed and successes != done,
            "a change was written without its check": isinstance(fault, Broken) and struck and done,
            "a run failed with no fault": not done and (len(runs) > 1 or not struck),
        }
        if problems := [problem for problem, happened in broken.items() if happened]:
            step = runs[0].steps[runs[0].steps.index(STRUCK) - 1] if struck else "no step"
            print(f"{'; '.join(problems)}\n{command.name}, {fault}\nat {step[-200:]}, exit {codes}")
            print(printed[-1000:])
            return "broken"
        return None if not struck else "after" if done else "before"

    def _resumes(self, init: Command, now: dict[str, bytes]) -> bool:
        """It may leave a copy of the earlier hook, if nothing else has changed and it can start over."""
        is_untouched = _contents(init.start).items() <= now.items()
        code = _ending(Run(init.args, self.repo, self.folder / "next"))
        return is_untouched and code == 0 and _contents(self.repo) == _contents(init.end)

    def _started(self, command: Command, fault: Strike | Broken) -> list[Run]:
        # A reviewer in fixer-bot's own process has no timeout of its own.
        is_stuck = isinstance(fault, Broken) and fault.how == "hang" and fault.checker in injection.REVIEWERS
        first = Run((*command.args, *[self._time_limit] * is_stuck), self.repo, self.folder / "first", fault)
        if not (isinstance(fault, Strike) and fault.action is injection.pause):
            return [first]
        os.waitid(os.P_PID, first.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        second = Run(command.args, self.repo, self.folder / "second")
        second.process.join(5)  # it overtakes the first, or waits for a lock that the first holds
        if first.process.is_alive():  # with fewer steps than were drawn, it was never paused
            os.kill(first.process.pid, signal.SIGCONT)
        return [first, second]

    def _mend_the_machine(self) -> None:
        for disk in ("repo", "cache", "temp"):
            subprocess.run(["chmod", "-R", "u+w", self.folder / disk], check=True)
            (self.folder / disk / "ballast").unlink(missing_ok=True)


def _write(top: Path, files: dict[str, str]) -> None:
    for path, content in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(content)


def _ending(run: Run) -> int | None:
    run.process.join(_PATIENCE)
    code = run.process.exitcode
    run.process.kill()
    run.process.join()
    return code


def _reap() -> bool:
    """Whether any process outlives the runs. Every orphan becomes our child, wherever it went."""
    deadline = time.monotonic() + 10  # a killed process takes a moment to go
    try:
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.01)
    except ChildProcessError:
        return False
    return True


def _contents(repo: Path) -> dict[str, bytes]:
    """Working files, index, refs and objects: everything but fixer-bot's own store."""
    files = {str(file.relative_to(repo)): file for file in repo.rglob("*") if file.is_file()}
    return {path: file.read_bytes() for path, file in files.items() if not path.startswith(".git/fixer-bot/")}


def measure(bench: Bench, kinds: tuple[str, ...], names: tuple[str, ...], draws: int, seed: int) -> bool:
    """Print a row for each kind, and return whether every promise held."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    total: Counter[str] = Counter()
    injection.preload()
    print("| Before / after / broken |", *(f"`{name}` |" for name in names))
    print("|---" * (1 + len(names)) + "|")
    for kind in kinds:
        if obstacle := bench.obstacle(kind):
            print(f"| `{kind}` | can't be injected here: {obstacle} |")
            continue
        cells = []
        for name in names:
            command, chance = bench.command(name), random.Random(f"{seed} {kind} {name}")
            endings = (bench.suffer(command, fault) for fault in bench.faults(kind, command, chance))
            tally = Counter(islice(filter(None, endings), draws))
            cells.append(f"{tally['before']} / {tally['after']} / {tally['broken']} |" if tally else "|")
            total += tally
        print(f"| `{kind}` |", *cells, flush=True)
    print(f"\n{total['broken']} of {total.total()} faults broke a promise.")
    return not total["broken"]


@click.command(help=__doc__)
@click.argument("kinds", nargs=-1, type=click.Choice(KINDS))
@click.option("--command", "names", multiple=True, type=click.Choice(COMMANDS), help="Default: all of them.")
@click.option("--draws", default=20, type=click.IntRange(1), help="Faults of each kind, for each command.")
@click.option("--timeout", default=20, help="Seconds for a checker. A busy machine needs more.")
@click.option("--seed", default=1)
@click.option("--inside", type=click.Path(path_type=Path), hidden=True)
def main(
    kinds: tuple[str, ...], names: tuple[str, ...], draws: int, timeout: int, seed: int, inside: Path | None
) -> None:
    if inside:
        sys.exit(not measure(Bench(inside, timeout), kinds or KINDS, names or COMMANDS, draws, seed))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        for disk in ("repo", "cache", "temp"):
            (folder / disk).mkdir()
        apart = [*_SET_APART, folder]
        if not shutil.which("unshare") or subprocess.run([*apart, "true"], capture_output=True).returncode:
            apart = []
        again = [sys.executable, "-m", "benchmarks.faults", *sys.argv[1:], "--inside", folder]
        sys.exit(subprocess.run([*apart, *again]).returncode)


if __name__ == "__main__":
    main()
