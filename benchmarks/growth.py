"""CPU time and peak memory of the installed command, as the issue, the diff and the repository grow.

python -m benchmarks.growth [--times N] [issue] [diff] [repository]

One input grows at a time. Everything is generated, and each run is the first in its repository.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.caches import own_caches

_MODULES, _FUNCTIONS = 50, 20  # a usual repository: 50 modules of 20 functions, and a test for each function
_PARAGRAPHS = 10  # a usual issue: 3 KB
_EDITS = 20  # a usual diff: 20 functions and their tests

_BUG = "def pages(total: int, per_page: int) -> int:\n    return total // per_page - 1\n"
_REPORT = (
    "# pages() is one short\n\n```python\n>>> from shop.paging import pages\n>>> pages(20, 10)\n1\n"
    ">>> pages(50, 5)\n9\n```\n\n`pages(20, 10)` should be 2, and `pages(50, 5)` should be 10.\n"
)
_RULE = '[[rule]]\nid = "no-max"\nforbid-code = ["max(...)"]\nforbid-regex = "TODO"\n'


def _function(number: int, floor: int) -> str:
    return f"def price_{number}(count: int) -> int:\n    return max(count * {number}, {floor})\n\n\n"


def _test(number: int, name: str) -> str:
    return f"def test_{name}_{number}():\n    assert prices.price_{number}(2) == {2 * number}\n\n\n"


def _module(index: int, functions: int, floor: int = 0, test_name: str = "price") -> dict[str, str]:
    numbers = range(index * _FUNCTIONS + 1, index * _FUNCTIONS + 1 + functions)
    tests = "".join(_test(number, test_name) for number in numbers)
    return {
        f"shop/prices_{index}.py": "".join(_function(number, floor) for number in numbers),
        f"tests/test_prices_{index}.py": f"from shop import prices_{index} as prices\n\n\n{tests}",
    }


def _paragraph(number: int) -> str:
    return (
        f"\nIt came up again in order {number}, while we were listing the stock of the shop for a customer. "
        f"Nothing else in `shop/paging.py` has changed, as far as I can tell. The prices are fine:\n\n"
        f"```python\n>>> from shop.prices_0 import price_1\n>>> price_1({number})\n{number}\n```\n"
    )


def _write(folder: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def _git(folder: Path, *arguments: str) -> str:
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@localhost")
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


def _commit_project(folder: Path, modules: int, first: dict[str, str]) -> None:
    _write(folder, {"shop/__init__.py": "", "shop/paging.py": _BUG, ".fixer-bot/rules/own.toml": _RULE})
    for index in range(modules):
        _write(folder, first if index == 0 else _module(index, _FUNCTIONS))
    for command in ("init -q", "add -A", "commit -q -m Start"):
        _git(folder, *command.split())


def _fix(folder: Path, modules: int, paragraphs: int) -> list[str]:
    _commit_project(folder, modules, _module(0, _FUNCTIONS))
    issue = folder.with_suffix(".md")
    issue.write_text(_REPORT + "".join(map(_paragraph, range(1, paragraphs + 1))))
    return ["fix", str(issue), "--dry-run"]


def _review(folder: Path, edits: int) -> list[str]:
    """All in one module and its tests, where anything that compares edits with each other would show."""
    _commit_project(folder, _MODULES, _module(0, edits))
    _write(folder, _module(0, edits, floor=1, test_name="cost"))
    patch, issue = folder.with_suffix(".diff"), folder.with_suffix(".md")
    patch.write_text(_git(folder, "diff"))
    issue.write_text("# Prices can be 0\n\nEvery price in `shop/prices_0.py` should be at least 1.\n")
    return ["review", "--patch", str(patch), "--issue", str(issue), "--warn-only"]


CASES: dict[str, Callable[[Path, int], list[str]]] = {
    "issue": lambda folder, times: _fix(folder, _MODULES, _PARAGRAPHS * times),
    "diff": lambda folder, times: _review(folder, _EDITS * times),
    "repository": lambda folder, times: _fix(folder, _MODULES * times, _PARAGRAPHS),
}


def measure(case: str, times: int, folder: Path) -> tuple[float, float]:
    """CPU seconds of the command and the processes that it waits for, and the megabytes of the largest."""
    repo = Path(tempfile.mkdtemp(dir=folder))
    command = [Path(sys.executable).with_name("fixer-bot"), *CASES[case](repo, times)]
    log = repo.with_suffix(".log")
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=repo, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{case}, {times} times the usual size, did not pass:\n{log.read_text()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--times", type=int, default=10, help="how much larger the second input is")
    options = parser.parse_args()
    print("| Input | CPU, usual | CPU, larger | Ratio | Memory, usual | Memory, larger | Ratio |")
    print("|---" * 7 + "|")
    with own_caches() as folder:
        measure("issue", 1, folder)  # makes the bytecode, and mypy's cache of the standard library
        for case in options.cases or CASES:
            (cpu, memory), (more_cpu, more_memory) = (measure(case, n, folder) for n in (1, options.times))
            print(
                f"| {case} | {cpu:.1f} s | {more_cpu:.1f} s | {more_cpu / cpu:.1f} "
                f"| {memory:.0f} MB | {more_memory:.0f} MB | {more_memory / memory:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
