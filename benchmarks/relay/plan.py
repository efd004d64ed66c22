"""The sample, chosen by position alone, and the conversations that it takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from benchmarks.real_issues.data import RealIssue, read_issues
from benchmarks.relay.mailbox import Mailbox

WHOLE_RUNS = 12
# The data is sorted by project. Going round it in long steps mixes them, wherever a measurement stops.
_STRIDE = 12


@dataclass(frozen=True)
class Job:
    """`test-5` writes the independent test of the sample's fifth issue, and `fix-5` is its whole run."""

    kind: Literal["test", "fix"]
    number: int
    issue: RealIssue
    work: Path

    @property
    def name(self) -> str:
        """Not the issue's id, which would help a model to recall its fix."""
        return f"{self.kind}-{self.number}"

    @property
    def mailbox(self) -> Mailbox:
        return Mailbox.named(self.work, self.name)

    @property
    def stored_tests(self) -> Mailbox:
        return Mailbox.named(self.work, f"stored-{self.number}")

    @property
    def result(self) -> Path:
        return self.work / "results" / f"{self.name}.json"


def planned(folder: Path, work: Path) -> list[Job]:
    """Every third issue from the second. The prompts were developed on every third from the first."""
    third = read_issues(folder)[1::3]
    order = sorted(range(len(third)), key=lambda at: (at * _STRIDE % len(third), at))
    sample = list(enumerate((third[at] for at in order), 1))
    tests = [Job("test", number, issue, work) for number, issue in sample]
    fixes = [Job("fix", number, issue, work) for number, issue in sample[:WHOLE_RUNS]]
    return tests + fixes
