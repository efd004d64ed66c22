"""One run of a project's tests, judged by a report for each test and never by pytest's exit code."""

import json
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from fixer_bot.errors import CannotFinish
from fixer_bot.processes import Exit
from fixer_bot.running.installation import REPORT_PLUGIN
from fixer_bot.running.launcher import Stage

WHOLE_COMMAND = "test-command"


@dataclass(frozen=True)
class SuiteRun:
    """An outcome is passed, failed or skipped; or waiting, for a test that the run never reached."""

    outcomes: dict[str, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    timed_out: bool = False
    last_words: str = ""
    killed: bool = False  # from outside, as for lack of memory

    def having(self, outcome: str) -> list[str]:
        return [test for test, had in self.outcomes.items() if had == outcome]


def run_suite(
    stage: Stage, command: str | Sequence[str], timeout: float, limits: Mapping[str, float]
) -> SuiteRun:
    """Run a shell command, or pytest with arguments. `limits` are CPU seconds by test; 0 leaves one out."""
    (stage.private / "limits").write_text(json.dumps(limits))
    env = {"FIXER_BOT_REPORT": str(stage.private), "PYTEST_PLUGINS": REPORT_PLUGIN}
    if isinstance(command, str):
        ended = stage.shell(command, timeout, **env)
    else:
        ended = stage.run([stage.python, "-m", "pytest", *command], timeout, **env)
        if "while parsing the following warning configuration" in ended.stderr:
            # `filterwarnings` names a class that this version of pytest, or of a package, lacks.
            ended = stage.run(
                [stage.python, "-m", "pytest", "-o", "filterwarnings=", *command], timeout, **env
            )
    run = SuiteRun(
        timed_out=ended.code is None,
        last_words=_last_words(ended),
        killed=ended.signal == signal.SIGKILL,
    )
    report = stage.private / "report"
    # The plug-in makes the report before any of the project's code is loaded, so this is no fault of that.
    if not isinstance(command, str) and not report.exists() and (ended.code is None or ended.signal):
        how = f"was ended by signal {ended.signal}" if ended.signal else "ran out of time"
        raise CannotFinish(
            f"pytest {how} as it started; try `{stage.python} -m pytest`, or raise test-timeout"
        )
    for line in report.read_bytes().splitlines() if report.is_file() else ():
        with suppress(ValueError, TypeError):  # the last line of a killed run
            test, outcome, seconds, message = json.loads(line)
            if run.outcomes.get(test) != "failed":
                run.outcomes[test], run.seconds[test], run.messages[test] = outcome, seconds, message
    for test in run.having("started"):
        run.outcomes[test], run.seconds[test] = "failed", timeout
        run.messages[test] = "it does not finish" if run.timed_out else "the process ends during it"
    if isinstance(command, str) and not run.having("failed"):
        # It may not be pytest at all, or do more than run it.
        run.outcomes[WHOLE_COMMAND] = "passed" if ended.code == 0 else "failed"
        run.messages[WHOLE_COMMAND] = "it does not finish" if run.timed_out else run.last_words
    return run


def _last_words(ended: Exit) -> str:
    """The last line that speaks of an error, else the last of all."""
    lines = ended.tail.split("\n")
    return next((line for line in reversed(lines) if re.search("[Ee]rror", line)), lines[-1]).strip()[:300]
