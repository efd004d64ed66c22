"""Which existing tests a patch breaks, among the files that the maintainers' tests are in.

They run under the project's own command, and not through fixer-bot, whose findings this is to check.
"""

import re
import shlex
from functools import cache
from pathlib import Path

from benchmarks.real_issues.data import RealIssue, apply, checkout, files_of, run_offline

_FAILED = re.compile(r"^(?:FAILED|ERROR|FAIL):? (\S+(?: \([\w.]+\))?)", re.MULTILINE)
_SECONDS = 240


def tests_broken_by(issue: RealIssue, patch: str, parent: Path) -> list[str] | None:
    """None where the files take too long to tell."""
    before = _failing(issue, "", parent)
    after = None if before is None else _failing(issue, patch, parent)
    return None if before is None or after is None else sorted(after - before)


@cache
def _failing(issue: RealIssue, patch: str, parent: Path) -> frozenset[str] | None:
    folder = checkout(issue, parent)
    touched = [path for path in files_of(issue.test_patch, folder) if (folder / path).exists()]
    files = [path for path in touched if re.search(r"(/test[^/]*|^testing/python/\w+)\.py$", path)]
    if not files:
        return frozenset()
    old_tests = {path: (folder / path).read_bytes() for path in touched}
    if patch:
        apply(patch, folder)
    for path, content in old_tests.items():
        (folder / path).write_bytes(content)
    if "runtests.py" in issue.hidden_tests:
        labels = [path.removeprefix("tests/").removesuffix(".py").replace("/", ".") for path in files]
        words = ["tests/runtests.py", "--parallel", "1", *labels]
    else:
        words = ["-m", "pytest", "-q", "-rfE", "--tb=no", "--assert=plain", "-m", "not slow", *files]
    line = f'PYTHONPATH="$PWD/src:$PWD" PYTHONHASHSEED=0 timeout {_SECONDS} python {shlex.join(words)}'
    done = run_offline(issue, line, folder)
    if done.returncode == 124:
        return None
    failed = {name for name in _FAILED.findall(done.stdout + done.stderr) if not name.startswith("(")}
    return frozenset(failed or (["the whole run"] if done.returncode else []))
