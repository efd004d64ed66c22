"""What earlier runs learnt of a project's tests. It orders the work, and never decides an outcome."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fixer_bot.running.testing.outcomes import SuiteRun, file_of, function_of

_FILE = "history.1.json"


@dataclass
class History:
    """It holds names only, as messages and parameters may hold a secret."""

    runners: dict[str, str] = field(default_factory=dict)  # by package: the command under which tests pass
    callers: dict[str, list[str]] = field(default_factory=dict)  # by "path::function": test files
    watched: dict[str, list[str]] = field(default_factory=dict)  # by path: test files run whole while probed
    slow: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "History":
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((folder / _FILE).read_bytes()))
        return cls()

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(vars(self)))

    def learn(self, run: SuiteRun, probed: Iterable[str]) -> None:
        """Note which test files executed which functions of the `probed` files."""
        for test, hits in run.hits.items():
            for hit in hits:
                _add(self.callers, f"{hit.path}::{hit.function}", file_of(test))
        whole = {file_of(test) for test in run.having("passed")} - {
            file_of(test) for test in run.having("waiting")
        }
        for path in probed:
            self.watched[path] = sorted(whole.union(self.watched.get(path, ())))

    def learn_speed(self, run: SuiteRun, slow: Iterable[str], limit: float) -> None:
        quick = {function_of(test) for test in run.having("passed") if run.seconds.get(test, 0) < limit}
        self.slow = sorted({*self.slow, *map(function_of, slow)} - quick)


def _add(table: dict[str, list[str]], key: str, item: str) -> None:
    if item not in table.setdefault(key, []):
        table[key].append(item)
