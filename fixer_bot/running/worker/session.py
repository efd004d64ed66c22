"""Running an example's statements one by one, as a prompt would, and recording what each did.

`print(total(cart))` is run as `print(keep(total(cart)))`, so that both the value and its text are known.
"""

from __future__ import annotations
import __future__

import ast
import linecache
import os
import re
import shutil
import sys
import tempfile
import warnings
from contextlib import contextmanager, suppress
from types import CodeType, ModuleType
from typing import Any, Iterator

from .matching import NOTHING, PLAIN
from .records import StepResult, empty_result
from .watching import ROOT, Hang, failure, listed, time_limit, tracing

IMPORT_SECONDS = 60.0
UNSHOWN = " at 0x0>"  # how the stand-in for the repr of a value that was not looked at ends
DISPLAY = "__display__"  # an example may set this to the function with which its prompt shows a value
_TEXT_LIMIT = 20_000
_KEEP = "__fixer_bot_keep__"
_COROUTINE = 0x80
_ASSIGNMENT = re.compile(r"[\w., ]+(:[^=\n]+)?=(?!=)")
_PRINTERS = ("print", "pprint", "pp")


def is_loading(source: str) -> bool:
    """Whether a step only loads code, which may take long and is no part of the bug's path."""
    return source.startswith(("import ", "from ", "django_site.start(", "django_site.create_tables("))


@contextmanager
def open_session(timeout: float, trace: bool = False) -> Iterator[Session]:
    """It takes over the process's output and `__main__`, so it belongs in a forked child."""
    # The project's files are in reach, and a file that one run leaves is not there for the next.
    folder = tempfile.mkdtemp()
    for name in os.listdir(ROOT):
        os.symlink(ROOT + name, os.path.join(folder, name))
    os.chdir(folder)
    try:
        yield Session(timeout, trace)
    finally:
        os.chdir(ROOT)
        shutil.rmtree(folder, ignore_errors=True)


class _Capture:
    """What is written to a file descriptor, by C code and child processes too."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._read = descriptor, 0
        with tempfile.TemporaryFile() as file:
            os.dup2(file.fileno(), descriptor)

    def news(self) -> str:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        start, self._read = self._read, os.fstat(self._descriptor).st_size
        return os.pread(self._descriptor, _TEXT_LIMIT, start).decode("utf-8", "replace")


class Session:
    def __init__(self, timeout: float, trace: bool) -> None:
        self.timeout, self._trace = timeout, trace
        self.values: list[Any] = []
        self.steps: list[StepResult] = []
        self._value = self._echoed = NOTHING
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._loop: Any = None
        self._out, self._err = _Capture(1), _Capture(2)
        main = sys.modules["__main__"] = ModuleType("__main__")
        self.namespace = vars(main)
        self.namespace.update({_KEEP: self._keep, "__file__": os.path.abspath("example.py")})
        sys.argv[:] = ["example.py"]
        warnings.simplefilter("default")

    def _keep(self, value: Any) -> Any:
        self._value = value
        return value

    def run(self, source: str, look: bool = False) -> StepResult:
        """Showing a lazy object changes it, so one that is only assigned is left alone unless `look` asks."""
        step = empty_result()
        step["assigned"] = _ASSIGNMENT.match(source) is not None
        lines: dict[str, set[int]] | None = {} if self._trace and not is_loading(source) else None
        self._value = NOTHING
        try:
            code = self._compile(source)
            with time_limit(IMPORT_SECONDS if is_loading(source) else self.timeout), tracing(lines):
                self._execute(code)
                self._echo(step, source)
        except BaseException as raised:
            # A command's `main` ends by exiting; an assert that exits has asserted nothing.
            ended = isinstance(raised, SystemExit) and not raised.code and "assert" not in source
            step["error"] = None if ended else failure(raised)
        step["printed"], step["logged"] = self._out.news(), self._err.news()
        step["lines"] = listed(lines)
        self._describe(step, look)
        self.values.append(self._value)
        self.steps.append(step)
        return step

    def _echo(self, step: StepResult, source: str) -> None:
        """Do with the value of an expression what a prompt does."""
        if self._value is NOTHING or self._value is None or step["assigned"]:
            return
        if (
            self.namespace.get("_", self._echoed) is self._echoed
        ):  # else it is the example's own, as gettext's
            self.namespace["_"] = self._echoed = self._value
        if DISPLAY in self.namespace and not source.startswith(("assert", *_PRINTERS)):
            print(self.namespace[DISPLAY](self._value))

    def _compile(self, source: str) -> CodeType:
        name = f"<example step {len(self.steps) + 1}>"
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        module = ast.parse(source, name)
        if module.body:
            _keep_value_of(module.body[-1])
        code: CodeType = compile(ast.fix_missing_locations(module), name, "exec", self._flags, True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        return code

    def _execute(self, code: CodeType) -> None:
        result = eval(code, self.namespace)
        if code.co_flags & _COROUTINE:
            import asyncio

            self._loop = self._loop or asyncio.new_event_loop()
            self._loop.run_until_complete(result)

    def _describe(self, step: StepResult, look: bool) -> None:
        value = self._value
        if value is NOTHING:
            return
        step["type"] = type(value).__name__
        step["value"] = f"<{step['type']}{UNSHOWN}"
        with suppress(Exception, Hang), time_limit(self.timeout):
            if look or not step["assigned"] or type(value) in PLAIN:
                step["value"] = repr(value)[:_TEXT_LIMIT]
            if look:
                step["text"] = str(value)[:_TEXT_LIMIT]


def _keep_value_of(statement: ast.stmt) -> None:
    """Make a statement hand over what it is about: what it computes, assigns, prints or compares."""

    def kept(value: ast.expr) -> ast.expr:
        return ast.copy_location(ast.Call(ast.Name(_KEEP, ast.Load()), [value], []), value)

    if isinstance(statement, ast.Assert):
        if isinstance(statement.test, ast.Compare):
            statement.test.left = kept(statement.test.left)
    elif isinstance(statement, (ast.Expr, ast.Assign, ast.AnnAssign)) and statement.value:
        call = statement.value
        if not (isinstance(call, ast.Call) and _name_of(call.func) in _PRINTERS):
            statement.value = kept(call)
        elif call.args and not isinstance(call.args[-1], ast.Starred):
            call.args[-1] = kept(call.args[-1])


def _name_of(function: ast.expr) -> str:
    return getattr(function, "id", "") or getattr(function, "attr", "")
