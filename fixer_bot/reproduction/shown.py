"""Whether what a step did is what an issue shows, allowing for how outputs are pasted and abridged."""

import re
from difflib import SequenceMatcher

from fixer_bot.issue.layout import TRACEBACK
from fixer_bot.running.worker.judging import displayed, exception_of
from fixer_bot.running.worker.matching import NOTHING, fits_around_ellipses, literal, steady
from fixer_bot.running.worker.records import HANG, StepResult

DRAWN = re.compile(r"[\u2190-\u23ff\u2500-\u257f\u03c0]")  # mathematical signs and box drawing
_COMPARED_LENGTH = 300
_LONG_OUTPUT = 20  # characters; a shorter one that differs at all is another result
_NEARLY_THE_SAME = 0.75


def loosely(text: str) -> str:
    """Without blanks and quotes."""
    return re.sub(r"\bu(?=['\"])|[\s'\"]", "", steady(text))


def likeness(one: str, other: str) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, one[:_COMPARED_LENGTH], other[:_COMPARED_LENGTH], autojunk=False).ratio()


def is_shown(shown: str, result: StepResult) -> bool:
    if error := exception_of(result):
        return error["type"] in shown or error["type"] == HANG
    if TRACEBACK.search(shown) and not result["error"]:
        return False
    if literal(shown) is not NOTHING and literal(shown) == literal(result["value"] or ""):
        return True
    texts = (result["printed"], result["value"], result["text"], result["logged"] + displayed(result))
    forms = [loosely(text) for text in texts if text]
    # Prose may follow an unfenced output, and a warning may precede one.
    for written in map(loosely, (shown, shown.partition("\n")[0], shown.rpartition("\n")[2])):
        if written in forms or ("..." in written and any(fits_around_ellipses(written, it) for it in forms)):
            return True
    return False


def resembles(shown: str, did: str, wanted: str = "") -> bool:
    """A long output may differ in a date, a path or the order of a set, and still be the one reported."""
    return len(shown) >= _LONG_OUTPUT and likeness(shown, did) >= max(_NEARLY_THE_SAME, likeness(wanted, did))
