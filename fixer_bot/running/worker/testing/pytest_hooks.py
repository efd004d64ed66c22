"""A plug-in for whatever pytest the project has. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from typing import Any, Iterator

import pytest

from . import recording
from .records import Outcome

recording.recorder.runner_started()


def pytest_configure(config: Any) -> None:
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    config.pluginmanager.register(_Hooks(recording.recorder, config))


class _Hooks:
    def __init__(self, recorder: recording.Recorder, config: Any) -> None:
        self._recorder = recorder
        self._folder = recorder.relative(str(getattr(config, "rootpath", None) or config.rootdir))
        self._reports: dict[str, list[Any]] = {}

    def _id(self, node: str) -> str:
        """pytest's ids start from its own root, and ours from the repository's."""
        file, separator, rest = node.partition("::")
        return os.path.normpath(os.path.join(self._folder, file)) + separator + rest.replace("::()", "")

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._recorder.conclude(self._id(report.nodeid), *_ending([report]))

    def pytest_collection_finish(self, session: Any) -> None:
        self._recorder.note({"listed": [self._id(item.nodeid) for item in session.items]})

    def pytest_runtestloop(self, session: Any) -> bool | None:
        if not self._recorder.plan["files"]:
            return None  # the project's own command, which may have a loop of its own
        wanted = (item for item in session.items if self._recorder.wants(self._id(item.nodeid)))
        item = next(wanted, None)
        while item is not None:
            following = next(wanted, None)
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            item = following
        return True

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._recorder.start(self._id(nodeid))

    # Fixtures have no limit: the first test's may build the database for all the others.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        self._recorder.apply_limits()
        yield
        self._recorder.lift_limits()

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._reports.setdefault(report.nodeid, []).append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._recorder.current = self._id(nodeid)  # under xdist several tests are under way at once
        self._recorder.end(*_ending(self._reports.pop(nodeid, [])))


def _ending(reports: list[Any]) -> tuple[Outcome, str, str]:
    """One test's outcome, message and traceback, from the reports of its phases and subtests."""
    for report in reports:
        if report.failed:
            traceback = str(report.longrepr)
            crash = getattr(report.longrepr, "reprcrash", None)
            last_line = traceback.strip().split("\n")[-1]
            return (
                "failed",
                str(crash.message) if crash else last_line[last_line.startswith("E ") :].strip(),
                traceback,
            )
    for report in reports:
        is_subtest = hasattr(report, "context")
        if hasattr(report, "wasxfail"):
            return "skipped", "it is expected to fail", ""
        if report.skipped and not is_subtest:
            return "skipped", str(report.longrepr[-1] if isinstance(report.longrepr, tuple) else ""), ""
    was_called = any(report.when == "call" for report in reports)
    return ("passed", "", "") if was_called else ("skipped", "pytest did not call it", "")
