"""Running inputs with and without the change, in forked children of the process that has the real arguments.

A fork for each input would be exact, and too slow. So one child takes input after input, until one of them
changes an object that the next would be given. Whatever differs is then run again on both sides in the
opposite order, and counts only if each side says the same as before. That leaves out clocks, chance, and
what one input leaves in a global for the next.
"""

from __future__ import annotations

from functools import partial
from os import times
from typing import Any, Callable, NamedTuple, Sequence

from ..forking import in_child
from . import fence
from .outcomes import Observation
from .records import HANG, Outcome, Plan, Recorded, Replay, differ
from .reverting import Loaded

_MOST_INPUTS = 60
_MOST_CONFIRMED = 12
# CPU seconds. The real call gets longer than its variations, as it may be the first to import something.
_FOR_THE_REAL_CALL = 1.0
_FOR_A_VARIATION = 0.3
_FOR_A_SIDE = 0.25  # after which no more variations start
_HANG_FACTOR = 10  # the old side must be this much inside the limit for the new one to count as hanging
_PATIENCE = 10.0  # seconds by the clock for one child


class Input(NamedTuple):
    # Given the old functions, or None on the new side: the work to do, and the variables that it may change.
    prepare: Callable[[Any], tuple[Callable[[], Any], dict[str, Any]]]
    written: Callable[[], str]
    varied: str
    is_ordinary: bool


def cpu_seconds() -> float:
    """With those of the children that have ended."""
    return sum(times()[:4])


def fenced(work: Callable[[], Any]) -> Any:
    """What `work` returns in a child that can change nothing outside itself; None if it fails."""
    inherited = fence.open_descriptors()

    def inside() -> Any:
        fence.fence_in(inherited)
        return work()

    return in_child(inside, _PATIENCE)


class Replayer:
    def __init__(self, plan: Plan) -> None:
        self.loaded = Loaded(plan["root"], plan["files"])
        self._root = plan["root"]
        # Where only the bodies of functions changed, an input that executes no changed line can't differ.
        files = plan["files"].values()
        self._is_all_probed = not any(file["old_statements"] or file["new_members"] for file in files)

    def replay(self, inputs: Sequence[Input], recorded: Recorded) -> None:
        """Fill in `recorded`. The first input is the real one."""
        self.loaded.look_again()
        inputs = inputs[:_MOST_INPUTS]
        after = self._run(inputs, range(len(inputs)), is_old=False, seconds=_FOR_A_SIDE)
        ran = {index: outcome for index, outcome in after.items() if outcome}
        recorded["unrepeatable"] = len(after) - len(ran)
        if self._is_all_probed and not any(outcome["lines"] for outcome in ran.values()):
            return
        before = self._run(inputs, list(ran), is_old=True, seconds=2 * _FOR_A_SIDE)
        pairs = {index: (old, ran[index]) for index, old in before.items() if old and old["error"] != HANG}
        if before.get(0) and 0 in ran:  # a hang may be the very fault
            pairs[0] = (before[0], ran[0])  # type: ignore[assignment]
        recorded["unrepeatable"] += len(before) - len(pairs)
        differing = [index for index in pairs if differ(*pairs[index])]
        confirmed = _most_telling(differing, pairs)
        steady = self._steady(inputs, confirmed, pairs) if confirmed else []
        recorded["unsteady"] = len(confirmed) - len(steady)
        certain = [index for index in pairs if index in steady or index not in differing]
        words = fenced(lambda: {index: inputs[index].written() for index in certain}) if steady else None
        for index in (index for index in pairs if index in steady or index not in confirmed):
            (old, new), given = pairs[index], inputs[index]
            written = (words or {}).get(str(index), "")
            recorded["replays"].append(
                Replay(
                    input=written, varied=given.varied, is_ordinary=given.is_ordinary, before=old, after=new
                )
            )

    def _steady(
        self, inputs: Sequence[Input], chosen: list[int], pairs: dict[int, tuple[Outcome, Outcome]]
    ) -> list[int]:
        hangs = {index for index in chosen if pairs[index][1]["error"] == HANG}
        order = chosen[::-1]
        before = self._run(inputs, order, is_old=True, seconds=_FOR_THE_REAL_CALL, hurried=hangs)
        after = self._run(inputs, order, is_old=False, seconds=_FOR_THE_REAL_CALL)

        def is_repeated(first: Outcome, again: Outcome | None) -> bool:
            return again is not None and not differ(first, again)

        return [
            index
            for index in chosen
            if is_repeated(pairs[index][0], before.get(index))
            and is_repeated(pairs[index][1], after.get(index))
        ]

    def _run(
        self,
        inputs: Sequence[Input],
        order: Sequence[int],
        *,
        is_old: bool,
        seconds: float,
        hurried: Any = (),
    ) -> dict[int, Outcome | None]:
        """The outcomes of as many as fit the time. Those in `hurried` get only a part of the usual limit."""

        def until_one_leaves_traces(waiting: Sequence[int], seconds_left: float) -> list[Outcome | None]:
            old_functions = self.loaded.revert() if is_old else None
            outcomes: list[Outcome | None] = []
            for index in waiting:
                limit = _FOR_A_VARIATION if index else _FOR_THE_REAL_CALL
                try:
                    work, variables = inputs[index].prepare(old_functions)
                except Exception:  # an object that can't be copied
                    outcomes.append(None)
                    continue
                seen = Observation(
                    work, variables, self._root, limit / (_HANG_FACTOR if index in hurried else 1)
                )
                outcomes.append(seen.outcome)
                if seen.has_left_traces or cpu_seconds() > seconds_left:  # a child's clock starts at zero
                    break
            return outcomes

        found: dict[int, Outcome | None] = {}
        deadline = cpu_seconds() + seconds
        while len(found) < len(order) and cpu_seconds() < deadline:
            waiting = order[len(found) :]
            outcomes = fenced(partial(until_one_leaves_traces, waiting, deadline - cpu_seconds()))
            found.update(zip(waiting, outcomes or [None] * len(waiting)))
        return found


def _most_telling(differing: list[int], pairs: dict[int, tuple[Outcome, Outcome]]) -> list[int]:
    """One of each kind of difference first: by the exceptions, and by the lines that led to it."""
    firsts: dict[str, int] = {}
    for index in differing:
        firsts.setdefault(repr([(side["error"], side["lines"]) for side in pairs[index]]), index)
    return sorted(list(dict.fromkeys([*firsts.values(), *differing]))[:_MOST_CONFIRMED])
