"""Evaluating an example. It comes as `dataclasses.asdict` of `issue.model.Example`."""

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
from .session import Session, open_session
from .watching import ROOT, Hang, time_limit

_SETS_UP_IMPORTS = re.compile(r"environ|sys\.(path|modules)|configure\(|setup\(|patch|\.use\(")


def preload(example: dict[str, Any]) -> None:
    """Run the example's imports in this process, so that its forks start warm."""
    sources = ["import pytest"] * (example["kind"] == "pytest") + [
        step["source"] for step in example["steps"]
    ]
    for source in sources:
        if source.startswith(("import ", "from ")):
            with suppress(Exception, SystemExit, Hang), time_limit(60):
                exec(source, {})
        elif _SETS_UP_IMPORTS.search(source):
            break
    with suppress(Exception):
        sys.stdout.flush()  # or each fork would print it again


def _evaluate(example: dict[str, Any], timeout: float, trace: bool) -> dict[str, Any]:
    """What each step does, and whether each check holds."""
    checks = example["checks"]
    if example["kind"] == "pytest":
        steps, results = evaluate_tests(example, timeout, trace)
        return {"checks": results, "steps": steps}
    results = [False] * len(checks)
    with open_session(timeout, trace) as session:
        for index, step in enumerate(example["steps"]):
            due = [number for number, check in enumerate(checks) if check["step"] == index]
            session.run(step["source"], look=any(checks[each]["broken"] for each in due))
            for number in due:
                results[number] = holds(checks[number], session)
    return {"checks": results, "steps": session.steps}


def _observe(example: dict[str, Any], timeout: float, values: list[str], words: list[str]) -> dict[str, Any]:
    """What each step does, which of `values` it gives, and which of `words` are its value's attributes."""
    steps, wishes = example["steps"], example["wishes"]
    with open_session(timeout) as session:
        for index, each in enumerate(steps):
            is_last = all(later["block"] != each["block"] for later in steps[index + 1 : index + 2])
            is_meant = any(
                w["step"] == index or each["source"].startswith(f"{w['subject']} =") for w in wishes
            )
            step = session.run(each["source"], look=is_last or is_meant or each["in_prose"])
            is_result = step["printed"] or not (step["value"] or "").endswith(" at 0x0>")
            step["gives"] = [value for value in values if is_result and _gives(value, session)]
            step["attributes"] = _attributes(session.values[-1], words) if is_result else {}
    return {"steps": session.steps}


def _attributes(value: Any, names: list[str]) -> dict[str, str]:
    try:
        found = {name: getattr(value, name) for name in {*dir(value)} & {*names}}
        return {name: repr(attribute) for name, attribute in found.items() if not callable(attribute)}
    except Exception:
        return {}


def _gives(value: str, session: Session) -> bool:
    return holds({"relation": "gives", "value": value, "part": "", "other": None}, session)


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    example, timeout = request["example"], request["timeout"]
    if "values" in request:
        reply = _observe(example, timeout, request["values"], request["words"])
    else:
        reply = _evaluate(example, timeout, request["trace"])
    files = {name: getattr(sys.modules.get(name), "__file__", None) for name in request["packages"]}
    reply["shadowed"] = [
        file for file in files.values() if file and not os.path.realpath(file).startswith(ROOT)
    ]
    return reply


def serve(channel: Channel) -> None:
    for request in iter(channel.receive, None):
        channel.send({"reply": in_child(partial(_answer, request), request["patience"])})
