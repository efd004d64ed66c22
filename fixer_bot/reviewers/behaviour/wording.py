"""An input and its results, as a finding shows them."""

from typing import Any

from fixer_bot.behaviour.replays import Outcome, Pair
from fixer_bot.results import Finding
from fixer_bot.running.worker.behaviour.records import HANG, PRINTED
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.rulebook import finding

_LONGEST = 240
_MOST_EFFECTS = 2


def found_at(rule: str, pair: Pair, place: str = "", **fields: Any) -> Finding:
    """`place` is "PATH:LINE". Without one it is the function, or for the example a line that it executed."""
    call = pair.call
    of_the_function = f"{call.path}:{call.line}" if call.path else ""
    places = [place, *pair.after.lines[:1], of_the_function]
    path, _, line = next(filter(None, places), "").rpartition(":")
    origin = call.origin if not pair.varied else f"a variation of {call.origin}"
    return finding(rule, path or None, int(line or 0) or None, origin=origin, **both_results(pair), **fields)


def both_results(pair: Pair) -> dict[str, Any]:
    before, after = pair.before, pair.after
    return {"input": short(pair.input), "before": did(before, after), "after": did(after, before)}


def did(outcome: Outcome, other: Outcome | None = None) -> str:
    """Of its effects, only those that the other side doesn't share."""
    if outcome.error == HANG:
        return "does not finish"
    if outcome.error:
        return f"raises {short(outcome.text)}"
    shared = other.effects if other else {}
    own = [(place, value) for place, value in outcome.effects.items() if shared.get(place) != value]
    parts = [] if own and outcome.text == "None" else [f"gives {short(outcome.text)}"]
    for place, value in own[:_MOST_EFFECTS]:
        parts.append(
            f"prints {short(value)}" if place == PRINTED else f"sets {short(place)} to {short(value)}"
        )
    return " and ".join(parts)


def short(text: str) -> str:
    line = mask(text).replace("\n", "\\n")
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST // 2]} ... {line[-_LONGEST // 2 :]}"
