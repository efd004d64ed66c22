"""An issue's code examples, run thousands of times."""

from __future__ import annotations

import builtins
import os
import re
import shutil
import time
from contextlib import contextmanager, nullcontext, suppress
from types import CodeType
from typing import ClassVar, Iterator

from ..examples import preload
from ..judging import displayed, holds
from ..records import HANG, ExampleRecord, StepResult, empty_result
from ..session import Session, open_session
from .records import CheckRun, ShownRecord
from .tracing import SHOWN_LENGTH, Tracer

# Two candidates are not seen at the same moment, and the clock is no difference between them.
_NOW = re.compile(time.strftime(r"%Y[-/, ]+0?") + str(time.localtime().tm_mon) + r"[-/, \d:.T]+")


class _Rerun(Session):
    """A session that can start again, and compiles each step once."""

    _codes: ClassVar[dict[tuple[int, str], CodeType]] = {}

    def __init__(self, timeout: float) -> None:
        super().__init__(timeout, False)
        self.tracer: Tracer | None = None
        self._blank, self._files = dict(self.namespace), set(os.listdir())
        self._folder = os.getcwd()

    def restart(self) -> None:
        self.values, self.steps = [], []
        self.namespace.clear()
        self.namespace.update(self._blank)
        self._out.news()
        self._err.news()
        os.chdir(self._folder)
        for name in set(os.listdir()) - self._files:
            if os.path.isdir(name) and not os.path.islink(name):
                shutil.rmtree(name)
            else:
                os.remove(name)

    def rehearse(self, sources: list[str]) -> None:
        """Compile the steps without running them, so that no fork has to."""
        self.restart()
        for source in sources:
            with suppress(SyntaxError):
                self._compile(source)
            self.steps.append(empty_result())

    def _compile(self, source: str) -> CodeType:
        key = (len(self.steps), source)
        if key not in self._codes:
            self._codes[key] = super()._compile(source)
        return self._codes[key]

    def _execute(self, code: CodeType) -> None:
        with self.tracer.watching() if self.tracer else nullcontext():
            super()._execute(code)


class RepeatedCode:
    def __init__(self, examples: list[ExampleRecord]) -> None:
        self._examples = examples
        for example in examples:
            preload(example)

    @contextmanager
    def ready(self, timeout: float) -> Iterator[None]:
        """Take over the process's output and folder; for a child only."""
        with open_session(timeout):
            self._session = _Rerun(timeout)
            for example in self._examples:
                self._session.rehearse([step["source"] for step in example["steps"]])
            yield

    def run(self, tracer: Tracer | None = None) -> list[CheckRun]:
        """Each check of each example."""
        self._session.tracer = tracer
        checks: list[CheckRun] = []
        first = 0
        for example in self._examples:
            checks += self._checks_of(example, first, tracer)
            first += len(example["steps"])
        return checks

    run_afresh = run

    def _checks_of(self, example: ExampleRecord, first: int, tracer: Tracer | None) -> Iterator[CheckRun]:
        session = self._session
        session.restart()
        has_hung = False
        for index, step in enumerate(example["steps"]):
            if tracer:
                tracer.step = first + index
            due = [check for check in example["checks"] if check["step"] == index]
            # One hang settles a candidate, so the later steps are not waited for.
            source = "raise TimeoutError" if has_hung and not tracer else step["source"]
            result = session.run(source, any(check["broken"] for check in due))
            has_hung = has_hung or _error_name(result) == HANG
            for check in due:
                yield CheckRun(
                    holds=holds(check, session),
                    shown=displayed(result)[:SHOWN_LENGTH],
                    timed_out=has_hung,
                    step=first + index,
                    relation=check["relation"],
                    value=check["value"],
                    firm=check["firm"],
                    error=result["error"],
                )

    def observe(self, sources: list[str]) -> list[ShownRecord]:
        """What each statement of a variation does, up to one that hangs."""
        self._session.restart()
        seen = []
        for source in sources:
            seen.append(_shown(self._session.run(source)))
            if seen[-1]["error"] == HANG:
                break
        return seen


def _error_name(result: StepResult) -> str:
    return result["error"]["type"] if result["error"] else ""


def _shown(result: StepResult) -> ShownRecord:
    error, name = result["error"], _error_name(result)
    if error and name == "AssertionError" and not error["frames"]:
        # The example's own assert: its answer was for other inputs, so only the value counts.
        return ShownRecord(text=result["value"] or "False", type=result["type"], error="", deliberate=False)
    # An exception class of the project's own is no accident, however it came to be raised.
    is_meant = error is not None and name != HANG and (error["deliberate"] or not hasattr(builtins, name))
    text = _NOW.sub("<now>", displayed(result))[:SHOWN_LENGTH]
    return ShownRecord(text=text, type=result["type"], error=name, deliberate=is_meant)
