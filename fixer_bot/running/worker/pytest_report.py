"""A pytest plug-in that notes each test's fate as it happens, so that a crash or a hang loses nothing.

It is loaded on its own, by whatever pytest the project has, so it imports nothing from beside it.
"""

from __future__ import annotations

import json
import os
import signal
from typing import Any

# Taken out of the environment, so that a pytest which the tests themselves start reports nothing.
_FOLDER = os.environ.pop("FIXER_BOT_REPORT", "")
os.environ.pop("PYTEST_PLUGINS", None)
# Made at once: that it exists says that pytest itself has started.
_FILE = (
    os.open(os.path.join(_FOLDER, "report"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600) if _FOLDER else -1
)


def pytest_configure(config: Any) -> None:
    if _FOLDER:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(_Report(_FOLDER))


class _Report:
    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, "limits"), encoding="utf-8") as stream:
            self._limits = json.load(stream)
        self._encode, self._write = json.JSONEncoder().encode, os.write  # tests patch these modules

    def _note(self, node: str, outcome: str, seconds: float = 0.0, message: str = "") -> None:
        self._write(_FILE, self._encode([node, outcome, seconds, message[:500]]).encode() + b"\n")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._note(report.nodeid, "failed", message=_message(report))

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if self._limits.get(item.nodeid) != 0]

    def pytest_collection_finish(self, session: Any) -> None:
        for item in session.items:
            self._note(item.nodeid, "waiting")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._note(nodeid, "started")
        if self._limits.get(nodeid):
            signal.signal(signal.SIGPROF, _interrupt)
            signal.setitimer(signal.ITIMER_PROF, self._limits[nodeid])

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            if not hasattr(report, "context"):  # a subtest's report comes while the test goes on
                signal.setitimer(signal.ITIMER_PROF, 0)
            self._note(
                report.nodeid, report.outcome, report.duration, _message(report) if report.failed else ""
            )


def _interrupt(number: int, frame: Any) -> None:
    import pytest

    pytest.fail("it does not finish", pytrace=False)


def _message(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return str(crash.message).split("\n")[0]
    return str(report.longrepr).strip().split("\n")[-1].lstrip("E ")
