"""Catching calls to changed functions as they happen. It is loaded into a test process as a watcher.

The probes that show which tests reach a change also say when a function is entered. At that moment its
frame holds the arguments, and nothing has been done to them yet.

Replays are dear, so a call is taken only if its arguments are of a new shape, or it reaches a changed line
that no call has yet. The latter is known only once the function is under way. It is replayed from there,
with the arguments that it started with.
"""

from __future__ import annotations

import ast
import builtins
import json
import os
import signal
import sys
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from types import FrameType, FunctionType
from typing import Any, Callable, Iterator, Sequence

from ..testing.probes import PROBE
from . import outcomes, records, twins
from .calls import Call, caught, varied
from .records import Plan, Recorded, differ
from .replaying import Input, Replayer, cpu_seconds
from .showing import is_plain

_MOST_OF_A_FUNCTION = 8
_MOST_OF_A_FUNCTION_IN_A_TEST = 3
_MOST_ENTRIES = 5000  # in one test; a function that is called more often is not worth slowing down
_encode = json.JSONEncoder().encode

watcher: Watcher


def start(folder: str) -> None:
    global watcher
    watcher = Watcher(folder)


def test_started(test: str) -> None:
    watcher.listen(test)


def test_ended(test: str) -> None:
    watcher.listen("")


class Watcher:
    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, records.PLAN_FILE), encoding="utf-8") as stream:
            self.plan: Plan = json.load(stream)
        self._report = os.open(os.path.join(folder, records.REPORT_FILE), os.O_WRONLY | os.O_APPEND)
        self._replayer = Replayer(self.plan)
        self._constants = [ast.literal_eval(source) for source in self.plan["constants"]]
        self._watched = {
            f"{watched['line']} {path}::{watched['name']}": (path, watched)
            for path, file in self.plan["files"].items()
            for watched in file["watched"]
        }
        self._seconds_left = self.plan["seconds"]
        self._origin = ""
        self._is_replaying = False
        self._entries = 0
        self._entered: dict[str, tuple[str, int, dict[str, Any]]] = {}  # the latest, by function
        self._shapes: set[str] = set()
        self._lines: set[str] = set()
        self._needed_lines: set[str] = set()
        self._taken: Counter[tuple[str, str]] = Counter()
        setattr(builtins, PROBE, self._hit)

    def listen(self, origin: str) -> None:
        self._origin, self._entries = origin, 0

    def _hit(self, hit: str) -> None:
        if self._is_replaying:
            outcomes.executed.add(hit)
        elif self._origin and self._seconds_left > 0 and self._entries < _MOST_ENTRIES:
            kind, _, place = hit.partition(" ")
            with suppress(Exception):  # a test may have replaced anything that a replay needs
                if kind == "executed":
                    self._on_changed_line(place, sys._getframe(1))
                elif place in self._watched:
                    self._on_entry(place, sys._getframe(1))

    def _on_entry(self, place: str, frame: FrameType) -> None:
        self._entries += 1
        variables = dict(frame.f_locals)
        self._entered[place.partition(" ")[2]] = (place, id(frame), variables)
        is_direct = self._is_from_outside(frame)
        if self._watched[place][1]["only_from_outside"] and not is_direct:
            return
        if self._taken[place, self._origin] >= _MOST_OF_A_FUNCTION_IN_A_TEST:
            return
        shape = repr([place, *map(partial(_shape, is_direct=is_direct), variables.values())])
        if shape not in self._shapes and self._taken[place, ""] < _MOST_OF_A_FUNCTION:
            self._shapes.add(shape)
            self._taken.update([(place, ""), (place, self._origin)])
            self._take(place, frame, variables, is_direct)

    def _on_changed_line(self, place: str, frame: FrameType) -> None:
        number, _, function = place.partition(" ")
        line = f"{function.rpartition('::')[0]}:{number}"
        if line in self._lines or function not in self._entered:
            return
        entry, entered_frame, variables = self._entered[function]
        if entered_frame == id(frame):
            self._lines.add(line)
            # Its objects may be half changed by now, so it doesn't stand for what a caller would pass.
            self._take(entry, frame, variables, is_direct=False)

    def _is_from_outside(self, frame: FrameType) -> bool:
        file = frame.f_back.f_code.co_filename if frame.f_back else ""
        return file.startswith("<example") or file[len(self.plan["root"]) :] in self.plan["test_files"]

    def _take(self, place: str, frame: FrameType, variables: dict[str, Any], is_direct: bool) -> None:
        path, watched = self._watched[place]
        function = self._replayer.loaded.function(path, frame.f_code)
        inherited = self._replayer.loaded.inherited(path, watched["name"]) if watched["is_new"] else None
        if function is None or (watched["is_new"] and inherited is None):
            return

        def prepare(call: Call, old_functions: Any) -> tuple[Callable[[], Any], dict[str, Any]]:
            chosen: FunctionType = function
            if old_functions is not None:
                chosen = inherited or old_functions.get((path, watched["line"]), function)
            own = call.copy()
            return partial(own.make, chosen), own.arguments

        real = caught(function, variables)
        calls = [real, *varied(real, function, self._constants, watched["optional"])]
        inputs = [
            Input(partial(prepare, call), partial(call.written, watched["name"]), call.varied, call.nature)
            for call in calls
        ]
        substitute = partial(self._replayer.loaded.substitute, path, function)
        unsettled = watched["omissions"].keys() - self._needed_lines
        omissions = {line: partial(substitute, watched["omissions"][line]) for line in sorted(unsettled)}
        with self._reporting(path, watched["name"], watched["line"], is_direct) as recorded:
            self._replayer.replay(inputs, recorded, omissions)
            first = recorded["replays"][0] if recorded["replays"] else None
            if first and not first["varied"]:
                self._lines.update(first["after"]["lines"])
                if differ(first["before"], first["after"]):
                    tried = (twins.tried_on(twin, real, self.plan["root"]) for twin in watched["twins"])
                    recorded["twins"] = list(filter(None, tried))
            self._needed_lines.update(recorded["needed_lines"])

    def replay_statements(self, inputs: Sequence[Input]) -> None:
        """Those of the example, which belong to no function."""
        if self._seconds_left > 0:
            with self._reporting("", "", 0, is_direct=True) as recorded:
                self._replayer.replay(inputs, recorded, {})

    @contextmanager
    def _reporting(self, path: str, function: str, line: int, is_direct: bool) -> Iterator[Recorded]:
        """A record to fill in. The time that this takes is charged to the budget."""
        recorded = Recorded(
            origin=self._origin,
            path=path,
            function=function,
            line=line,
            is_direct=is_direct,
            replays=[],
            twins=[],
            needed_lines=[],
            unrepeatable=0,
            unsteady=0,
            is_last=False,
        )
        started = cpu_seconds()
        self._is_replaying = True
        clock = signal.setitimer(signal.ITIMER_REAL, 0)  # the wait must not count against the test
        try:
            yield recorded
        finally:
            signal.setitimer(signal.ITIMER_REAL, *clock)
            self._is_replaying = False
            self._seconds_left -= cpu_seconds() - started
        recorded["is_last"] = self._seconds_left <= 0
        os.write(self._report, _encode(recorded).encode() + b"\n")


def _shape(value: Any, is_direct: bool) -> Any:
    """A test's own calls each have their reason. Of those that follow from them, one of a type will do."""
    if is_direct:
        return value if is_plain(value) else id(value)
    return (type(value).__name__, bool(value)) if is_plain(value) else type(value).__name__
