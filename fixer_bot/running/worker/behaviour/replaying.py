"""Running inputs with and without the change, in forked children of the process that has the real arguments.

A fork for each input would be exact, and too slow. So one child takes input after input, until one of them
changes an object that the next would be given. Whatever differs is then run again on both sides in the
opposite order, and counts only if each side says the same as before. That leaves out clocks, chance, and
what one input leaves in a global for the next.
"""

from __future__ import annotations

from functools import partial
from os import times
from typing import Any, Callable, Dict, Mapping, NamedTuple, Sequence, Tuple

from ..forking import in_child
from . import fence
from .outcomes import Observation
from .records import HANG, Nature, Outcome, Plan, Recorded, Replay, differ
from .reverting import Loaded

_MOST_INPUTS = 60
_MOST_CONFIRMED = 12
# CPU seconds. The real call gets longer than its variations, as it may be the first to import something.
_FOR_THE_REAL_CALL = 1.0
_FOR_A_VARIATION = 0.3
_FOR_A_SIDE = 0.25  # after which no more variations start
# A hang is an input on which the old side finishes in the first time, and the new side not in the second.
_QUICK, _ENDLESS = 0.03, 2.0
_PATIENCE = 20.0  # seconds by the clock for one child

Switch = Callable[[], Any]  # alters the code in a child, and returns what `Input.prepare` is given
Pairs = Dict[int, Tuple[Outcome, Outcome]]  # before and after, by the position of the input


class Input(NamedTuple):
    # Given the old functions, or None on the new side: the work to do, and the variables that it may change.
    prepare: Callable[[Any], tuple[Callable[[], Any], dict[str, Any]]]
    written: Callable[[], str]
    varied: str
    nature: Nature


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

    def replay(self, inputs: Sequence[Input], recorded: Recorded, omissions: Mapping[str, Switch]) -> None:
        """Fill in `recorded`. The first input is the real one. Each of `omissions` takes out a statement."""
        self.loaded.look_again()
        pairs, recorded["unrepeatable"] = self._on_both_sides(inputs[:_MOST_INPUTS])
        differing = [index for index in pairs if differ(*pairs[index])]
        doubted = _most_telling(differing, pairs)
        steady = self._steady(inputs, doubted, pairs)
        recorded["unsteady"] = len(doubted) - len(steady)
        certain = [index for index in pairs if index in steady or index not in differing]
        words = fenced(lambda: {index: inputs[index].written() for index in certain}) if steady else None
        causes, recorded["needed_lines"] = self._without_each(inputs, omissions, pairs, steady)
        for index, (before, after) in pairs.items():
            if index in steady or index not in doubted:
                written, given = (words or {}).get(str(index), ""), inputs[index]
                replay = Replay(
                    input=written,
                    varied=given.varied,
                    nature=given.nature,
                    before=before,
                    after=after,
                    cause=causes.get(index, ""),
                )
                recorded["replays"].append(replay)

    def _on_both_sides(self, inputs: Sequence[Input]) -> tuple[Pairs, int]:
        """With the number of inputs that could not be replayed."""
        limits = {index: _limit(index) for index in range(len(inputs))}
        after = self._run(inputs, limits, _as_it_is, _FOR_A_SIDE)
        ran = {index: outcome for index, outcome in after.items() if outcome}
        if self._is_all_probed and not any(outcome["lines"] for outcome in ran.values()):
            return {}, len(after) - len(ran)
        before = self._run(
            inputs, {index: limits[index] for index in ran}, self.loaded.revert, 2 * _FOR_A_SIDE
        )
        pairs = {}
        for index, old in before.items():
            # The real call's hang may be the very fault. A variation's is a large number at work.
            if old and (old["error"] != HANG or not index):
                pairs[index] = (old, ran[index])
        return pairs, len(after) - len(ran) + len(before) - len(pairs)

    def _steady(self, inputs: Sequence[Input], doubted: list[int], pairs: Pairs) -> list[int]:
        hangs = [index for index in doubted if pairs[index][1]["error"] == HANG]
        limits = {index: _limit(index) for index in reversed(doubted) if index not in hangs}
        old_limits = {**limits, **dict.fromkeys(hangs[:1], _QUICK)}
        new_limits = {**limits, **dict.fromkeys(hangs[:1], _ENDLESS)}
        before = self._run(inputs, old_limits, self.loaded.revert, _FOR_THE_REAL_CALL)
        after = self._run(inputs, new_limits, _as_it_is, _FOR_THE_REAL_CALL)

        def is_repeated(index: int) -> bool:
            sides = zip(pairs[index], (before.get(index), after.get(index)))
            return all(again is not None and not differ(first, again) for first, again in sides)

        return list(filter(is_repeated, doubted))

    def _without_each(
        self, inputs: Sequence[Input], omissions: Mapping[str, Switch], pairs: Pairs, steady: list[int]
    ) -> tuple[dict[int, str], list[str]]:
        """Which statement each difference is due to, and which statements the real call needs."""
        causes, needed = {}, []
        limits = {index: _limit(index) for index in (0, *steady)}
        for line, omit in omissions.items():
            if 0 not in pairs or line not in pairs[0][1]["lines"]:
                continue
            without = self._run(inputs, limits, omit, _FOR_A_SIDE)
            real = without.pop(0, None)
            if real is None or differ(real, pairs[0][1]):
                needed.append(line)
                continue
            for index, outcome in without.items():
                if outcome and not differ(outcome, pairs[index][0]):
                    causes[index] = line
        return causes, needed

    def _run(
        self, inputs: Sequence[Input], limits: dict[int, float], switch: Switch, seconds: float
    ) -> dict[int, Outcome | None]:
        """The outcomes of the inputs in `limits`, in that order, of as many as start within `seconds`."""

        def until_one_leaves_traces(waiting: list[int], seconds_left: float) -> list[Outcome | None]:
            old_functions = switch()
            outcomes: list[Outcome | None] = []
            for index in waiting:
                try:
                    work, variables = inputs[index].prepare(old_functions)
                except Exception:  # an object that can't be copied
                    outcomes.append(None)
                    continue
                seen = Observation(work, variables, self._root, limits[index])
                outcomes.append(seen.outcome)
                if seen.has_left_traces or cpu_seconds() > seconds_left:  # a child's clock starts at zero
                    break
            return outcomes

        found: dict[int, Outcome | None] = {}
        deadline = cpu_seconds() + seconds
        while len(found) < len(limits) and cpu_seconds() < deadline:
            waiting = list(limits)[len(found) :]
            outcomes = fenced(partial(until_one_leaves_traces, waiting, deadline - cpu_seconds()))
            found.update(zip(waiting, outcomes or [None] * len(waiting)))
        return found


def _as_it_is() -> None:
    """The switch for the new side."""


def _limit(index: int) -> float:
    return _FOR_A_VARIATION if index else _FOR_THE_REAL_CALL


def _most_telling(differing: list[int], pairs: Pairs) -> list[int]:
    """One of each kind of difference first: by the exceptions, and by the lines that led to it."""
    firsts: dict[str, int] = {}
    for index in differing:
        firsts.setdefault(repr([(side["error"], side["lines"]) for side in pairs[index]]), index)
    return sorted(list(dict.fromkeys([*firsts.values(), *differing]))[:_MOST_CONFIRMED])
