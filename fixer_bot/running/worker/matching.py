"""Whether a value or an output is the one that a person wrote down."""

from __future__ import annotations

import ast
import re
import textwrap
from typing import Any

NOTHING: Any = object()
PLAIN = (bool, int, float, complex, str, bytes, list, tuple, dict, set, frozenset, type(None))
_BUILDS_A_VALUE = re.compile(r"^[\[({]|[A-Za-z_]")  # and not `2023-01-15`, which is no subtraction
_UNREADABLE = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)


def literal(text: str) -> Any:
    """The value that `text` spells out, else NOTHING."""
    try:
        return NOTHING if re.search(r"\.\.\.\s*(?:[,\]})]|$)", text) else ast.literal_eval(text.strip())
    except _UNREADABLE:
        return NOTHING


def steady(text: str) -> str:
    """Without what differs from run to run or is lost in pasting: addresses, blanks at the ends of lines."""
    lines = (line.rstrip() for line in re.sub(r"\b0x[0-9a-fA-F]{6,}\b", "0x", text).split("\n"))
    return textwrap.dedent("\n".join(lines)).strip("\n")


def same_text(written: str, actual: str) -> bool:
    """Equal but for `...`, the kind of quotes, and the layout of a Python expression."""
    written, actual = steady(written), steady(actual)
    if written == actual:
        return True
    if "..." in written and literal(written) is NOTHING and "..." not in actual:
        return fits_around_ellipses(written, actual)
    shape = _shape(written) if written.endswith((")", "]", "}")) else None
    return shape is not None and shape == _shape(actual)


def fits_around_ellipses(written: str, actual: str) -> bool:
    first, *middle, last = written.split("...")
    if not actual.startswith(first):
        return False
    at = len(first)
    for piece in middle:
        at = actual.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return actual[at:].endswith(last)


def _shape(text: str) -> str | None:
    try:
        return re.sub(r", kind=(None|'u')", "", ast.dump(ast.parse(text, mode="eval")))
    except _UNREADABLE:
        return None


def equal(wanted: Any, value: Any) -> bool:
    """`==`, except that 1 is not True, and that an object equal to everything equals nothing."""
    if isinstance(wanted, bool) or isinstance(value, bool) or wanted is None:
        return wanted is value or repr(value) == f"np.{wanted}_"
    if isinstance(wanted, dict) and isinstance(value, dict):
        return wanted.keys() == value.keys() and all(equal(wanted[key], value[key]) for key in wanted)
    if isinstance(wanted, (list, tuple)) and isinstance(value, type(wanted)):
        return len(wanted) == len(value) and all(map(equal, wanted, value))
    return (wanted == value) is True and (value == NOTHING) is not True


def is_value(written: str, value: Any, namespace: dict[str, Any]) -> bool:
    """Whether `written` is the value's repr, a literal or an expression equal to it, or how it prints."""
    if same_text(written, repr(value)):
        return True
    wanted = literal(written)
    if wanted is not NOTHING:
        text = wanted if isinstance(wanted, str) else written
        return equal(wanted, value) or (not isinstance(value, PLAIN) and str(value) == text)
    if same_text(written, str(value)):
        return True
    if not _BUILDS_A_VALUE.search(written):
        return False
    built = eval(written, dict(namespace))
    return (built is value) or (isinstance(value, type(built)) and equal(built, value))
