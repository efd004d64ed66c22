"""Running one input on one side, and writing down all that a caller could see of it."""

from __future__ import annotations

import dis
import io
import re
import traceback
from contextlib import redirect_stdout
from itertools import islice
from types import CoroutineType, GeneratorType
from typing import Any, Callable

from ..watching import Hang, time_limit
from . import fence
from .records import PRINTED, Outcome
from .showing import is_plain, shown, state_of

_MOST_YIELDED = 50
_ITERATORS = (GeneratorType, map, filter, zip, enumerate)
_RAISE = dis.opmap["RAISE_VARARGS"]
# The fence has taken away the process's files and connections, so these say nothing of the code.
_OF_THE_FENCE = {"OSError", "DatabaseError", "InterfaceError", "ReachesOutside", "MemoryError"}
_PRIVATE = re.compile(r"\._\w*(\[.*\])?$")

executed: set[str] = set()  # the probes' hits, such as "executed 3 shop/cart.py::total"


class Observation:
    """`outcome` is None where the input can't be replayed."""

    def __init__(self, work: Callable[[], Any], variables: dict[str, Any], root: str, seconds: float) -> None:
        self._root = root
        objects = {name: value for name, value in variables.items() if not is_plain(value)}
        before, objects_before = state_of(variables), state_of(objects)
        executed.clear()
        fence.attempts.clear()
        self._printed = io.StringIO()
        self.outcome: Outcome | None
        try:
            with time_limit(seconds), redirect_stdout(self._printed):
                result = _finished(work())
                after = state_of(variables)
                self.outcome = self._returned(shown(result), before, after)
        except BaseException as error:
            self.outcome = self._raised(error)
        if fence.attempts:
            self.outcome = None
        # The next input would then not start from where the real call did.
        self.has_left_traces = state_of(objects) != objects_before

    def _returned(self, text: str, before: dict[str, str], after: dict[str, str]) -> Outcome:
        changed = [place for place in after if after[place] != before.get(place)]
        effects = {place: after[place] for place in changed if not _PRIVATE.search(place)}
        if self._printed.getvalue():
            effects[PRINTED] = shown(self._printed.getvalue())
        return Outcome(text=text, error="", deliberate=False, place="", effects=effects, lines=_lines())

    def _raised(self, error: BaseException) -> Outcome | None:
        kinds = {kind.__name__ for kind in type(error).__mro__}
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
        is_slow_import = isinstance(error, Hang) and any("importlib" in file for file in files)
        if kinds & _OF_THE_FENCE or is_slow_import:
            return None
        place, deliberate = "", False
        step = error.__traceback__
        while step:
            code = step.tb_frame.f_code
            is_own = code.co_filename.startswith(self._root)
            if is_own:
                place = f"{code.co_filename[len(self._root) :]}:{step.tb_lineno}"
            deliberate = is_own and code.co_code[step.tb_lasti] == _RAISE
            step = step.tb_next
        name = type(error).__name__
        text = f"{name}: {shown(_message(error))[1:-1]}".rstrip(": ")
        deliberate &= not isinstance(error, AssertionError)
        return Outcome(text=text, error=name, deliberate=deliberate, place=place, effects={}, lines=_lines())


def _finished(result: Any) -> Any:
    """A generator or a coroutine has done nothing yet."""
    if type(result) in _ITERATORS:
        return list(islice(result, _MOST_YIELDED))
    if type(result) is not CoroutineType:
        return result
    try:
        result.send(None)
    except StopIteration as stop:
        return stop.value
    raise fence.ReachesOutside("it waits for an event loop")


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _lines() -> list[str]:
    hits = [hit.rpartition("::")[0].split(" ", 2) for hit in executed]
    return sorted(f"{path}:{line}" for kind, line, path in hits if kind == "executed")
