"""Running an example's statements one by one, as a prompt would, and recording what each did."""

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
from .watching import ROOT, Hang, failure, listed, time_limit, tracing

_TEXT_LIMIT = 20_000
_IMPORT_SECONDS = 60.0
_KEEP = "__fixer_bot_keep__"
_COROUTINE = 0x80
_ASSIGNMENT = re.compile(r"[\w., ]+(:[^=\n]+)?=(?!=)")
_PRINTERS = ("print", "pprint", "pp")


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
        self.steps: list[dict[str, Any]] = []
        self._value = NOTHING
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

    def run(self, source: str, look: bool = False) -> dict[str, Any]:
        """Showing a lazy object changes it, so one that is only assigned is left alone unless `look` asks."""
        importing = source.startswith(("import ", "from "))
        lines: dict[str, set[int]] | None = {} if self._trace and not importing else None
        self._value, error = NOTHING, None
        try:
            code = self._compile(source)
            with time_limit(_IMPORT_SECONDS if importing else self.timeout), tracing(lines):
                self._execute(code)
        except BaseException as raised:
            # A command's `main` ends by exiting; an assert that exits has asserted nothing.
            ended = isinstance(raised, SystemExit) and not raised.code and "assert" not in source
            error = None if ended else failure(raised)
        step: dict[str, Any] = {"printed": self._out.news(), "logged": self._err.news(), "error": error}
        is_assigned = _ASSIGNMENT.match(source) is not None
        step.update(self._described(self._value, look or not is_assigned, look), lines=listed(lines))
        if self._value is not NOTHING and self._value is not None and not is_assigned:
            self.namespace.setdefault("_", None)
            if not callable(self.namespace["_"]):  # gettext's, which the example may have imported
                self.namespace["_"] = self._value
        self.values.append(self._value)
        self.steps.append(step)
        return step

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

    def _described(self, value: Any, with_repr: bool, with_str: bool) -> dict[str, Any]:
        if value is NOTHING:
            return {"value": None, "text": None, "type": ""}
        shown, text = f"<{type(value).__name__} at 0x0>", None
        with suppress(Exception, Hang), time_limit(self.timeout):
            shown = repr(value)[:_TEXT_LIMIT] if with_repr or type(value) in PLAIN else shown
            text = str(value)[:_TEXT_LIMIT] if with_str else None
        return {"value": shown, "text": text, "type": type(value).__name__}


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
