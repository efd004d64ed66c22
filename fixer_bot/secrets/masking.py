"""Keeping credentials out of whatever is shown, logged or sent."""

import base64
import re
import zlib
from collections.abc import Iterator

from fixer_bot.secrets import lookup
from fixer_bot.secrets.detection import find_credentials, readable
from fixer_bot.secrets.known import MASK, PIECE, remember, remember_all_in, repeated_in
from fixer_bot.secrets.values import is_path, looks_random

__all__ = ["MASK", "mask", "remember"]

# pytest, unittest and reprlib shorten a long value in the middle, before we see it.
_CUT = r"(?:\.\.\.|…|\[\d+ chars\])"
_BESIDE_A_CUT = re.compile(
    rf"(?<![\w+/-])[\w+/-]{{{PIECE},}}+(?={_CUT})|{_CUT}(?P<after>[\w+/-]{{{PIECE},}})"
)
_LONG_WORD = re.compile(rf"(?<![A-Za-z0-9])(?!0x)[A-Za-z0-9]{{{PIECE},}}")  # not an object's address
_BINARY_HUNK = re.compile(r"(?m)^(?:literal|delta) \d+\n((?:[A-Za-z][!-~]+\n)+)")
_LARGEST_BINARY = 20 * 2**20


def mask(text: str) -> str:
    """`text` with every credential replaced, and as many lines as before."""
    _learn_origins(text)
    parts, done = [], 0
    spans = [*_secrets_in(text), *_beside_a_cut(text), *_in_binary_hunks(text)]
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            parts += [text[done:start], _masked_lines(text[start:end])]
        elif end > done:  # it overlaps the last one, whose mask stands for the rest of that line too
            parts.append(_masked_lines(text[done:end]).removeprefix(MASK))
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _learn_origins(text: str) -> None:
    """Remember the project's secrets from which the random strings in `text` may come."""
    if not lookup.is_looking():
        return
    pieces = []
    for word in _LONG_WORD.findall(text):
        if looks_random(word, PIECE):
            margin = (len(word) - PIECE) // 2  # its ends may be glued to something else, such as `\n`
            pieces.append(word[margin : margin + PIECE])
    if pieces:
        with lookup.lock:
            for path, data in lookup.places_of(pieces):
                remember_all_in(readable(data), path)


def _secrets_in(text: str) -> list[tuple[int, int]]:
    spans = [(found.start, found.end) for found in find_credentials(text)]
    # What one line gives away by its name may stand on another with none.
    for value in {text[start:end] for start, end in spans if end - start >= PIECE}:
        spans += [match.span() for match in re.finditer(re.escape(value), text)]
    return [*spans, *repeated_in(text)]


def _beside_a_cut(text: str) -> Iterator[tuple[int, int]]:
    """A piece of a secret has lost what would tell it from any random string, so all of those go."""
    for match in _BESIDE_A_CUT.finditer(text):
        group = "after" if match["after"] else 0
        is_mixed = all(re.search(kind, match[group]) for kind in ("[a-z]", "[A-Z]", r"\d"))
        if is_mixed and looks_random(match[group], PIECE) and not is_path(match[group]):
            yield match.span(group)


def _in_binary_hunks(text: str) -> Iterator[tuple[int, int]]:
    """Git writes a binary file into a patch compressed and in base85, from which it comes back whole."""
    for hunk in _BINARY_HUNK.finditer(text) if "GIT binary patch" in text else ():
        data = _unpacked(hunk[1])
        if data is None or _secrets_in(readable(b"\0" + data)):
            yield hunk.start(1), hunk.end(1) - 1


def _unpacked(hunk: str) -> bytes | None:
    """Each line starts with a letter for its length. Only the last is padded, which zlib leaves unread."""
    unpacker = zlib.decompressobj()
    try:
        packed = b"".join(base64.b85decode(line[1:]) for line in hunk.split())
        data = unpacker.decompress(packed, _LARGEST_BINARY)
    except (ValueError, zlib.error):
        return None
    return data if unpacker.eof else None


def _masked_lines(secret: str) -> str:
    """Later lines keep their first column, which in a patch says whether they were added."""
    first, *rest = secret.split("\n")
    margins = (line[: len(line) - len(line[1:].lstrip())] if line[:1] in "+- " else "" for line in rest)
    return "\n".join([MASK if first else "", *(margin + MASK for margin in margins)])
