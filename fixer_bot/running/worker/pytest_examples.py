"""An example that is a pytest test: one of the project's, or one that the issue holds."""

from __future__ import annotations

import json
import os
from typing import Any

from .watching import ROOT, failure, listed, time_limit, tracing


def evaluate_tests(
    example: dict[str, Any], timeout: float, trace: bool
) -> tuple[list[dict[str, Any]], list[bool]]:
    """A step for each test that ran. A check names its test; one that names none is about them all."""
    import pytest

    steps: dict[str, dict[str, Any]] = {}
    failed: set[str] = set()

    def step(node: str) -> dict[str, Any]:
        blank = {"value": None, "text": None, "type": "", "printed": "", "logged": "", "error": None}
        name = node if example["target"] else node.partition("::")[2]
        return steps.setdefault(name, dict(blank, test=name, passed=False, lines={}))

    class Watcher:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_call(self, item: Any) -> Any:
            lines: dict[str, set[int]] | None = {} if trace else None
            with time_limit(timeout), tracing(lines):
                yield
            step(item.nodeid).update(lines=listed(lines))

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.failed:  # a test can pass after one of its subtests has failed
                failed.add(report.nodeid)
            if report.when == "call":
                step(report.nodeid)["passed"] = report.passed and report.nodeid not in failed

        def pytest_exception_interact(self, node: Any, call: Any) -> None:
            error = call.excinfo.value
            is_wrapped = type(error).__name__ == "CollectError" and error.__cause__
            step(node.nodeid).update(error=failure(error.__cause__ if is_wrapped else error), passed=False)

    file = os.path.join(_tests_folder(), f"test_issue_{os.getpid()}.py")
    if not example["target"]:
        with open(file, "w", encoding="utf-8") as stream:
            stream.write("\n".join(each["source"] for each in example["steps"]) + "\n")
    try:
        options = json.loads(os.environ["FIXER_BOT_PYTEST_OPTIONS"])
        options += ["--tb=no", "--", example["target"] or file]
        if pytest.main(options, plugins=[Watcher()]) == pytest.ExitCode.USAGE_ERROR and not steps:
            # `filterwarnings` may name a class that this version of pytest, or of a package, lacks.
            pytest.main(["-o", "filterwarnings=", *options], plugins=[Watcher()])
    finally:
        if not example["target"]:
            os.remove(file)
    passed = {name for name, each in steps.items() if each["passed"]}
    all_pass = bool(passed) and not any(each["error"] for each in steps.values())
    return list(steps.values()), [
        each["value"] in passed if each["value"] else all_pass for each in example["checks"]
    ]


def _tests_folder() -> str:
    """Where the project's fixtures apply."""
    folders = (os.path.join(ROOT, name) for name in ("tests", "test", "testing"))
    return next((folder for folder in folders if os.path.isfile(os.path.join(folder, "conftest.py"))), ROOT)
