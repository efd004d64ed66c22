"""An example that is a pytest test: one of the project's, or one that the issue holds."""

from __future__ import annotations

import json
import os
from typing import Any

from .records import HANG, ExampleRecord, StepResult, empty_result
from .watching import ROOT, failure, listed, time_limit, tracing

_AFTER_A_HANG = 1.0  # CPU seconds for each test, once one has run out of time


def evaluate_tests(
    example: ExampleRecord, timeout: float, trace: bool
) -> tuple[list[StepResult], list[bool]]:
    """A step for each test that ran. A check names its test; one that names none is about them all."""
    import pytest

    results: dict[str, StepResult] = {}
    failed: set[str] = set()

    def result_of(node: str) -> StepResult:
        name = node if example["target"] else node.partition("::")[2]
        result = results.setdefault(name, empty_result())
        result["test"] = name
        return result

    class Watcher:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_call(self, item: Any) -> Any:
            lines: dict[str, set[int]] | None = {} if trace else None
            errors = (result["error"] for result in results.values())
            has_hung = any(error and error["type"] == HANG for error in errors)
            with time_limit(min(timeout, _AFTER_A_HANG) if has_hung else timeout), tracing(lines):
                yield
            result_of(item.nodeid)["lines"] = listed(lines)

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.failed:  # a test can pass after one of its subtests has failed
                failed.add(report.nodeid)
            if report.when == "call":
                result_of(report.nodeid)["passed"] = report.passed and report.nodeid not in failed

        def pytest_exception_interact(self, node: Any, call: Any) -> None:
            error = call.excinfo.value
            is_wrapped = type(error).__name__ == "CollectError" and error.__cause__
            result = result_of(node.nodeid)
            result["error"] = failure(error.__cause__ if is_wrapped else error)
            result["passed"] = False

    file = os.path.join(_tests_folder(), f"test_issue_{os.getpid()}.py")
    if not example["target"]:
        with open(file, "w", encoding="utf-8") as stream:
            stream.write("\n".join(step["source"] for step in example["steps"]) + "\n")
    try:
        options = json.loads(os.environ["FIXER_BOT_PYTEST_OPTIONS"])
        pytest.main([*options, "--tb=no", "--", example["target"] or file], plugins=[Watcher()])
    finally:
        if not example["target"]:
            os.remove(file)
    passed = {name for name, result in results.items() if result["passed"]}
    all_pass = bool(passed) and not any(result["error"] for result in results.values())
    held = [check["value"] in passed if check["value"] else all_pass for check in example["checks"]]
    return list(results.values()), held


def _tests_folder() -> str:
    """Where the project's fixtures apply."""
    folders = (os.path.join(ROOT, name) for name in ("tests", "test", "testing"))
    return next((folder for folder in folders if os.path.isfile(os.path.join(folder, "conftest.py"))), ROOT)
