"""Keeping credentials out of whatever is shown, logged or sent."""

import re
import threading

from fixer_bot.secrets.detection import Credential, find_credentials

MASK = "[masked-secret]"
_SHORTEST = 6
_PIECE = re.compile(r"[A-Za-z0-9+/=_-]{12,}")

_lock = threading.Lock()
_known: set[str] = set()


def remember(value: str) -> None:
    """Mask `value` from now on, also where nothing around it gives it away."""
    if len(value) >= _SHORTEST and value not in MASK:
        with _lock:
            _known.add(value)


def remember_found(credential: Credential, text: str) -> None:
    """Remember a credential, and each piece of one that `text` spreads over lines or literals."""
    remember(credential.value)
    written = text[credential.start : credential.end]
    if written != credential.value or credential.rule == "secrets/private-key":
        for piece in _PIECE.findall(written.replace("\\n", "\n")):
            remember(piece)


def mask(text: str) -> str:
    """`text` with every credential replaced, and as many lines as before."""
    spans = [(each.start, each.end) for each in find_credentials(text)]
    # What one line gives away by its name may stand on another with none.
    values = {text[start:end] for start, end in spans if end - start >= 12}
    with _lock:
        values |= _known
    for value in values:
        at = text.find(value)
        while at >= 0:
            spans.append((at, at + len(value)))
            at = text.find(value, at + len(value))
    parts, done = [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > done:
            parts += [text[done:start], _masked_lines(text[max(start, done) : end])]
            done = end
    return "".join([*parts, text[done:]])


def _masked_lines(secret: str) -> str:
    """Later lines keep their first column, which in a patch says whether they were added."""
    first, *rest = secret.split("\n")
    margins = (line[: len(line) - len(line[1:].lstrip())] if line[:1] in "+- " else "" for line in rest)
    return "\n".join([MASK if first else "", *(margin + MASK for margin in margins)])
