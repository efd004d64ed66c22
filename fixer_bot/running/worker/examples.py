"""The job that runs an example. `records` says what is asked and answered."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from .channel import Channel
from .forking import in_child
from .judging import holds
from .pytest_examples import evaluate_tests
from .records import Condition, ExampleRecord, Questions, Reply, Request, StepResult
from .session import IMPORT_SECONDS, UNSHOWN, Session, is_loading, open_session
from .watching import ROOT, Hang, time_limit

_SETS_UP_IMPORTS = re.compile(r"environ|sys\.(path|modules)|configure\(|setup\(|patch|\.use\(|terminal\.")


def preload(example: ExampleRecord) -> None:
    """Run the example's imports in this process, so that its forks start warm."""
    sources = [step["source"] for step in example["steps"]]
    if example["kind"] == "pytest":
        sources.insert(0, "import pytest")
    namespace: dict[str, Any] = {}
    for source in sources:
        if is_loading(source):
            with suppress(Exception, SystemExit, Hang), time_limit(IMPORT_SECONDS):
                exec(source, namespace)
        elif _SETS_UP_IMPORTS.search(source):
            break
    with suppress(Exception):
        sys.stdout.flush()  # or each fork would print it again


def _evaluate(example: ExampleRecord, timeout: float, trace: bool) -> tuple[list[StepResult], list[bool]]:
    """What each step does, and whether each check holds."""
    if example["kind"] == "pytest":
        return evaluate_tests(example, timeout, trace)
    checks = example["checks"]
    held = [False] * len(checks)
    with open_session(timeout, trace) as session:
        for index, step in enumerate(example["steps"]):
            due = [number for number, check in enumerate(checks) if check["step"] == index]
            session.run(step["source"], look=any(checks[number]["broken"] for number in due))
            for number in due:
                held[number] = holds(checks[number], session)
    return session.steps, held


def _observe(example: ExampleRecord, timeout: float, questions: Questions) -> list[StepResult]:
    with open_session(timeout) as session:
        for index, step in enumerate(example["steps"]):
            result = session.run(step["source"], look=index in questions["look_at"])
            if not step["prepares"] and (result["printed"] or not (result["value"] or "").endswith(UNSHOWN)):
                result["gives"] = [value for value in questions["values"] if _gives(value, session)]
                result["attributes"] = _attributes(session.values[-1], questions["words"])
    return session.steps


def _attributes(value: Any, names: list[str]) -> dict[str, str]:
    try:
        found = {name: getattr(value, name) for name in {*dir(value)} & {*names}}
        return {name: repr(attribute) for name, attribute in found.items() if not callable(attribute)}
    except Exception:
        return {}


def _gives(value: str, session: Session) -> bool:
    return holds(Condition(relation="gives", value=value, part="", other=None), session)


def _answer(request: Request) -> Reply:
    example, questions = request["example"], request["questions"]
    if questions is None:
        steps, held = _evaluate(example, request["timeout"], request["trace"])
    else:
        steps, held = _observe(example, request["timeout"], questions), []
    files = (getattr(sys.modules.get(name), "__file__", None) for name in request["packages"])
    shadowed = [file for file in files if file and not os.path.realpath(file).startswith(ROOT)]
    return Reply(steps=steps, checks=held, shadowed=shadowed)


def serve(channel: Channel) -> None:
    request: Request
    for request in iter(channel.receive, None):
        channel.send({"reply": in_child(partial(_answer, request), request["patience"])})
