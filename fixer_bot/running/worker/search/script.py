"""An issue's code examples, run thousands of times."""

from __future__ import annotations

import builtins
import os
import re
import shutil
import time
from contextlib import contextmanager, nullcontext, suppress
from types import CodeType
from typing import Any, ClassVar, Iterator

from ..examples import preload
from ..judging import displayed, holds
from ..session import Session, open_session
from .tracing import Tracer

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
        self._out.news(), self._err.news()
        os.chdir(self._folder)
        for name in set(os.listdir()) - self._files:
            (shutil.rmtree if os.path.isdir(name) and not os.path.islink(name) else os.remove)(name)

    def rehearse(self, sources: list[str]) -> None:
        """Compile the steps without running them, so that no fork has to."""
        self.restart()
        for source in sources:
            with suppress(SyntaxError):
                self._compile(source)
            self.steps.append({})

    def _compile(self, source: str) -> CodeType:
        key = (len(self.steps), source)
        if key not in self._codes:
            self._codes[key] = super()._compile(source)
        return self._codes[key]

    def _execute(self, code: CodeType) -> None:
        with self.tracer.watching() if self.tracer else nullcontext():
            super()._execute(code)


class Script:
    def __init__(self, examples: list[dict[str, Any]]) -> None:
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

    def run(self, tracer: Tracer | None = None) -> list[dict[str, Any]]:
        """A result for each check of each example."""
        session, results, number = self._session, [], 0
        session.tracer = tracer
        for example in self._examples:
            session.restart()
            has_hung = False
            for index, step in enumerate(example["steps"]):
                if tracer:
                    tracer.step = number
                look = any(check["broken"] and check["step"] == index for check in example["checks"])
                error = session.run("raise TimeoutError" if has_hung else step["source"], look)["error"]
                has_hung = has_hung or (not tracer and bool(error) and error["type"] == "Hang")
                for check in example["checks"]:
                    if check["step"] == index:
                        result = {"holds": holds(check, session), "shown": displayed(session.steps[-1])[:400]}
                        results.append(dict(result, check=check, step=number, error=error))
                number += 1
        return results

    run_afresh = run

    def observe(self, sources: list[str]) -> list[Any]:
        """What each statement of a variation shows, and the type of its exception."""
        self._session.restart()
        seen: list[Any] = []
        for source in sources:
            step = self._session.run(source)
            error = step["error"]
            if error and error["type"] == "AssertionError" and not error["frames"]:
                step, error = dict(step, error=None, value=step["value"] or "False"), None
            name = error["type"] if error else ""
            # An exception class of the project's own is no accident, however it came to be raised.
            is_meant = bool(error) and (error["deliberate"] or not hasattr(builtins, name)) and name != "Hang"
            seen.append([_NOW.sub("<now>", displayed(step))[:400], name, is_meant])
            if error and error["type"] == "Hang":
                break
        return seen
