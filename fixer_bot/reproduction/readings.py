"""What a value in the issue would mean for a step, given what that step gives now, and how sure that is.

With `{'name': 'TEA', 'size': 1}` as the result today:

    The name should be 'tea'.                       a key of the result: firm
    I expect the plain record, `{'name': 'tea'}`.   only implied, but of the result's kind: firm
    `MAX_SIZE` should be 3.                         about something that the example lacks: a guess
    It should work for 2 of them.                   no wish, and of another kind: no reading at all

Only a firm reading can reject a patch. A guess can still prove one: see `guesses`.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import expression_of, nodes_of
from fixer_bot.issue.model import Check, Example, Expectation, Step
from fixer_bot.reproduction.observation import Observation
from fixer_bot.reproduction.shown import DRAWN, is_shown, likeness, loosely
from fixer_bot.reproduction.targets import ORDINALS
from fixer_bot.running.worker.judging import displayed, exception_of
from fixer_bot.running.worker.matching import NOTHING, literal, same_text
from fixer_bot.running.worker.records import StepResult

OPPOSITE = {"True": "False", "False": "True"}
ALIKE = 0.5  # the likeness from which two texts are taken for the same sort of output

_KINDS: tuple[type | tuple[type, ...], ...] = (
    bool,
    (int, float, complex),
    (str, bytes),
    (list, tuple, set, dict),
)
_WRITTEN_AS_CODE = re.compile(r"[\w.]+\(.*\)|[\[({].*|b?['\"].*|None|True|False", re.DOTALL)
_NEAR_WORDS = 8  # before a value, that may name the part of the result which it is for
_HEDGE_REACH = 50  # characters before a value, in which a "maybe" is about that value
_MESSAGE_WORDS = 12  # characters before a value, by which it is known as part of an error's message


def reading_of(expectation: Expectation, index: int, seen: Observation) -> Check | None:
    """None where the expectation can't be about this step."""
    result = seen.results[index]
    error = exception_of(result)
    quotation = expectation.words[-_MESSAGE_WORDS:] + expectation.value
    if error and expectation.words and quotation in error["message"]:
        return None
    is_bare_text = result["value"] is None and result["printed"][:1] not in ("", "'", '"')
    if is_bare_text and not expectation.is_pasted:  # a sentence puts quotes round what is printed
        expectation = replace(expectation, value=_unquoted(expectation.value))
    check = Check(index, expectation.relation, expectation.value, broken=True)
    if expectation.relation == "gives":
        reading = _giving(expectation, check, seen)
    else:
        reading = _relating(expectation, check, seen)
    if reading is None or not reading.broken:
        # That the step gives a value which is merely mentioned is no sign that all is well.
        return reading if expectation.strength == "stated" else None
    return replace(reading, firm=False) if expectation.strength == "possible" else reading


def is_hedged(expectation: Expectation) -> bool:
    """With no value, `words` is the whole sentence."""
    near = expectation.words[-_HEDGE_REACH:] if expectation.value else expectation.words
    return phrases.HEDGES.search(near) is not None


def is_about_the_result(expectation: Expectation) -> bool:
    clause = re.split(r"[,;] ", expectation.words.rstrip(",; "))[-1]
    return expectation.is_pasted or not clause or phrases.ABOUT_THE_RESULT.search(clause) is not None


def is_an_input(value: str, example: Example) -> bool:
    """Whether the example itself spells out a value."""
    node = expression_of(value)
    written = ast.dump(node) if node else None
    for step in example.steps:
        if step.command and value in (step.command, *step.command.split()):
            return True
        if not step.prepares and any(ast.dump(part) == written for part in _expressions_of(step, node)):
            return True
    return False


def _expressions_of(step: Step, like: ast.expr | None) -> Iterator[ast.AST]:
    return (node for node in nodes_of(step.source) if type(node) is type(like))


def _relating(expectation: Expectation, check: Check, seen: Observation) -> Check | None:
    """Any reading but that the step gives the value."""
    result, wanted = seen.results[check.step], expectation.value
    if expectation.relation == "differs":
        if wanted not in result["gives"]:
            return None
        if result["value"] in OPPOSITE:
            return replace(check, relation="gives", value=OPPOSITE[result["value"]])
        return replace(check, value=displayed(result), weak=True)
    if expectation.relation == "counts":
        return _counting(expectation, replace(check, relation="gives"), result)
    if expectation.relation == "replaces":
        is_there = expectation.instead_of and displayed(result).count(expectation.instead_of) == 1
        return replace(check, relation="includes") if is_there and wanted not in displayed(result) else None
    is_sure = expectation.strength == "stated" and not _is_about_something_else(expectation, seen.example)
    if expectation.relation == "is_a":
        return replace(check, firm=is_sure) if expectation.strength != "possible" else None
    wanted = re.sub(r",.*(etc|\.\.\.).*", "", wanted)  # of a list that trails off, the first item
    is_there = _unquoted(wanted) in displayed(result) + result["logged"]
    is_met = is_there if expectation.relation == "includes" else not is_there and not result["error"]
    return replace(check, value=wanted, broken=not is_met, firm=is_sure or is_met)


def _counting(expectation: Expectation, check: Check, result: StepResult) -> Check | None:
    now = literal(displayed(result))
    if isinstance(now, list | tuple | set | dict):
        is_sure = expectation.instead_of == str(len(now))
        return replace(check, part="len(_)", broken=str(len(now)) != check.value, firm=is_sure)
    if not isinstance(now, int) or isinstance(now, bool):
        return None
    is_sure = expectation.instead_of == str(now) or expectation.strength == "stated"
    return replace(check, broken=str(now) != check.value, firm=is_sure)


def _replacing(expectation: Expectation, check: Check, result: StepResult) -> Check | None:
    """ "`cd` instead of `CD`", where the output has one `CD` among other things."""
    now = literal(result["value"] or "")
    text = result["printed"] or (now if isinstance(now, str) else "")
    old, new = _unquoted(expectation.instead_of), _unquoted(expectation.value)
    if not old or text.count(old) != 1 or is_shown(expectation.instead_of, result):
        return None
    mended = text.replace(old, new)
    return replace(check, value=mended if result["printed"] else repr(mended))


def _giving(expectation: Expectation, check: Check, seen: Observation) -> Check | None:
    step, result, wanted = seen.steps[check.step], seen.results[check.step], expectation.value
    is_sure = not _is_about_something_else(expectation, seen.example)
    is_a_question = isinstance(expression_of(step.source), ast.Compare) and result["value"] in OPPOSITE
    if is_a_question and wanted.capitalize() not in OPPOSITE and not expectation.is_pasted:
        return None  # "it should be 5" is about a side of `x == 4`
    if wanted == "empty":
        return replace(check, value="0", part="len(_)", firm=is_sure and expectation.strength == "stated")
    if exception_of(result):
        return replace(check, firm=is_sure and _is_a_result(expectation, step))
    if wanted in result["gives"] or same_text(wanted, result["printed"]):
        form = _wanted_form(expectation, step, result)
        return replace(check, value=repr(form), part="repr(_)") if form else replace(check, broken=False)
    if wanted in (step.shown, expectation.instead_of):
        return None
    if part := next(_parts(expectation, check, result), None):
        return part
    whole = _whole(expectation, check, result)
    if whole and whole.relation == "includes":  # one line of a long output: is that output the one meant?
        is_sure = is_sure and check.step in (*seen.confirmed, *seen.confirmed_elsewhere)
    return replace(whole, firm=False) if whole and whole.broken and not is_sure else whole


def _is_about_something_else(expectation: Expectation, example: Example) -> bool:
    names = re.findall(r"[A-Za-z_]\w*", expectation.subject)
    if expectation.step is not None or not names:
        return False
    return not any(re.search(rf"\b{name}\b", example.source) for name in names)


def _is_a_result(expectation: Expectation, step: Step) -> bool:
    """Where the step raises, there is no result to compare a value with, and only the words can tell."""
    if expectation.is_pasted:
        return True
    is_plain = literal(expectation.value) is not NOTHING or "print" in step.source or bool(step.command)
    if expectation.strength != "stated":
        return is_plain and is_about_the_result(expectation) and len(expectation.words.split()) <= _NEAR_WORDS
    return is_plain or (is_about_the_result(expectation) and _looks_printed(expectation.value))


def _looks_printed(value: str) -> bool:
    """Like a repr or a date, and not like a formula, which has many right forms."""
    return re.fullmatch(r"[\w.]*[A-Za-z]\w+\(.*\)|<.*>|[\[{].*|\d[\w.:+ -]*", value) is not None


def _wanted_form(expectation: Expectation, step: Step, result: StepResult) -> str:
    """The repr that is wanted, where a report is about a difference that `==` overlooks, as of 2.0 from 2."""
    shown, wanted = step.shown or expectation.instead_of, expectation.value
    is_plain = result["type"] in ("dict", "set", "list", "tuple", "str")
    if shown != result["value"] or result["printed"] or is_plain or loosely(shown) == loosely(wanted):
        return ""
    if literal(wanted) is not NOTHING:
        return repr(literal(wanted))
    call = re.fullmatch(r"([\w.]+\()[^=]*\)", wanted)
    is_same_call = call and shown.startswith(call[1]) and shown.count(",") == wanted.count(",")
    return wanted.replace('"', "'") if is_same_call else ""


def _parts(expectation: Expectation, check: Check, result: StepResult) -> Iterator[Check]:
    """Readings in which the value is for one key, item, attribute or word of the result."""
    if expectation.is_pasted or expectation.strength == "possible":
        return
    now, wanted = literal(result["value"] or ""), literal(expectation.value)
    words = re.findall(r"[\w@#-]+", expectation.words)[::-1][:_NEAR_WORDS]
    for word in words:
        if isinstance(now, dict) and word in now and wanted is not NOTHING and not isinstance(wanted, dict):
            yield replace(check, value=repr({**now, word: wanted}))
        if isinstance(now, list | tuple) and word in ORDINALS and not isinstance(wanted, list | tuple):
            yield replace(check, part=f"_[{ORDINALS[word]}]") if ORDINALS[word] < len(now) else check
        if word in ("length", "len") and isinstance(wanted, int) and not isinstance(now, int | float):
            yield replace(check, part="len(_)")
        if now is NOTHING and wanted is not NOTHING and word in result["attributes"]:
            yield replace(check, part=f"_.{word}", broken=result["attributes"][word] != repr(wanted))
    decimals = expectation.value.partition(".")[2]
    if isinstance(now, float) and decimals and re.search(r"about|roughly|approx|around", expectation.words):
        yield replace(check, part=f"round(_, {len(decimals)})")
    if replaced := _replacing(expectation, check, result):
        yield replaced


def _whole(expectation: Expectation, check: Check, result: StepResult) -> Check | None:
    """The reading in which the value is all of the result."""
    did, written = displayed(result), expectation.value
    now, wanted = literal(did), literal(written)
    is_stated = expectation.strength == "stated"
    fits = _is_same_kind(now, wanted) or likeness(written, did) >= ALIKE
    if isinstance(now, str) and not result["printed"] and not _WRITTEN_AS_CODE.fullmatch(written):
        # Prose leaves the quotes out.
        return replace(check, value=repr(written), broken=now != written) if is_stated or fits else None
    if not expectation.is_pasted and not fits and is_stated and not expectation.instead_of:
        is_item = isinstance(now, list | tuple | dict | set) and len(now) > 1
        if is_item and isinstance(wanted, str | int | float):
            return replace(check, relation="includes", weak=True)
    if "\n" in result["printed"].strip() and "\n" not in written and not (fits or expectation.is_pasted):
        is_there = _unquoted(written) in did
        return replace(check, relation="includes", broken=not is_there, firm=is_stated or is_there)
    is_pasted = expectation.is_pasted and expectation.strength != "possible"
    is_comparable = wanted is not NOTHING or _is_text(result) or (is_pasted and not DRAWN.search(written))
    if fits or ((is_stated or is_pasted) and is_comparable):
        return check
    if wanted is NOTHING and now is not NOTHING and written.isidentifier():
        return None
    # An object may come to print as anything, so a number or a formula may be what is meant.
    may_be = now is NOTHING and (expectation.strength != "possible" or isinstance(wanted, int))
    return replace(check, firm=False) if is_stated or may_be else None


def _is_text(result: StepResult) -> bool:
    return result["type"] in ("", "str")


def _is_same_kind(now: object, wanted: object) -> bool:
    if now is NOTHING or wanted is NOTHING:
        return False
    if now is None or wanted is None:
        return True
    kinds = [next((kind for kind in _KINDS if isinstance(value, kind)), None) for value in (now, wanted)]
    return kinds[0] == kinds[1] and not (isinstance(now, int) and isinstance(wanted, float))


def _unquoted(value: str) -> str:
    text = literal(value)
    return text if isinstance(text, str) else value
