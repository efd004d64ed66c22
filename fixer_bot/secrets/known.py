"""The secrets that this process has met, and where a text repeats one: whole, cut short or encoded.

Once `k3Jd92mZq7LxPw0Tn` is remembered, so is every run of twelve characters of it, of its base64 and of its
hex. So `assert 'k3Jd92mZq7Lx...' == ''` is caught, though nothing in that line says that it holds a secret.
"""

import base64
import json
import os
import re
import threading
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import quote, quote_plus

from fixer_bot.secrets.detection import Credential, find_credentials
from fixer_bot.secrets.values import is_credential, is_path, looks_random, role_of

MASK = "[masked-secret]"
PIECE = 12  # fewer characters give little away, and turn up by chance
_SHORTEST = 6
_LONGEST = 20_000  # a private key has about 3,000
_LINE_OF_A_KEY = re.compile(rf"[A-Za-z0-9+/=_-]{{{PIECE},}}")
_SERVER = re.compile(r"^\w+://[^/@]*(?=/)")
# A name, a number or an address, which a project passes to its tests for other reasons than secrecy.
_PLAIN_SETTING = re.compile(r"[\d.:, -]*|[A-Za-z_.:, -]+\d?|[a-z]{2}_[A-Z]{2}\S*|\w+/\w+|[\w+]+://[^?#]*")
_REST_OF_A_PATH = re.compile(r"[\w.-]*(/|\.[a-z]{1,4}\b)")

_lock = threading.Lock()
_values: set[str] = set()
_pieces: set[str] = set()


def remember(value: str) -> None:
    """Mask `value` from now on, also where nothing around it gives it away."""
    if len(value) < _SHORTEST or value in MASK or value in _values:
        return
    telling = _SERVER.sub("", value)[:_LONGEST]
    forms = _encodings(telling) if _is_wordy(telling) else (telling, *_encodings(telling))
    pieces = {form[at : at + PIECE] for form in forms for at in range(len(form) - PIECE + 1)}
    with _lock:
        _values.add(value)
        _pieces.update(piece for piece in pieces if len(set(piece)) > 2 and "\n" not in piece)


def remember_found(credential: Credential, text: str) -> None:
    """Remember a credential, and each piece of one that `text` spreads over lines or literals."""
    written = text[credential.start : credential.end]
    if credential.rule != "secrets/private-key":
        remember(credential.value)
    if written != credential.value or credential.rule == "secrets/private-key":
        for piece in _LINE_OF_A_KEY.findall(written.replace("\\n", "\n")):
            remember(piece)


def remember_all_in(text: str, path: str | None = None) -> None:
    for credential in find_credentials(text, path):
        remember_found(credential, text)


def remember_passed(patterns: Sequence[str]) -> None:
    """The values that `pass-env` hands to the project's code: all but those that are plainly no secret."""
    for name, value in os.environ.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            remember_all_in(value)
            is_named_so = role_of(name) in ("password", "key")
            is_plain = _PLAIN_SETTING.fullmatch(value) and (not looks_random(value) or "://" in value)
            if not is_path(value) and (is_named_so or not is_plain):
                remember(value)


@lru_cache(maxsize=1)
def _remember_environment(variables: frozenset[tuple[str, str]]) -> None:
    """An agent and the project's checks inherit these, and may print them."""
    for name, value in variables:
        role = role_of(name)
        if role and not is_path(value) and is_credential(role, value, lenient=False):
            remember(value)
        elif "@" in value:
            remember_all_in(value)


def _encodings(value: str) -> tuple[str, ...]:
    data = value.encode("utf-8", "replace")
    # Base64 reads three bytes at a time, so what stands before a value can shift it in three ways.
    shifted = [data[skip : len(data) - (len(data) - skip) % 3] for skip in range(3)]
    encoded = [
        encode(part).decode() for part in shifted for encode in (base64.b64encode, base64.urlsafe_b64encode)
    ]
    escaped = (quote(data, safe=""), quote_plus(data), json.dumps(value)[1:-1])
    return (*encoded, data.hex(), data.hex().upper(), *(form for form in escaped if form != value))


def _is_wordy(value: str) -> bool:
    return re.fullmatch(r"[A-Za-z_./ -]+", value) is not None and not looks_random(value, PIECE)


def repeated_in(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each repetition."""
    _remember_environment(frozenset(os.environ.items()))
    with _lock:
        values = tuple(_values)
    spans = [
        match.span() for value in values if value in text for match in re.finditer(re.escape(value), text)
    ]
    for start, end in (*spans, *_runs_of_pieces(text)):
        if not _is_part_of_a_name(text, start, end):
            yield start, end


def _runs_of_pieces(text: str) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for at in range(len(text) - PIECE + 1 if _pieces else 0):
        if text[at : at + PIECE] in _pieces:
            start = runs.pop()[0] if runs and at <= runs[-1][1] else at
            runs.append((start, at + PIECE))
    return runs


def _is_part_of_a_name(text: str, start: int, end: int) -> bool:
    """The password `pricing` is not repeated by `shop/pricing.py`, or by `pricing_rules`."""
    if not _is_wordy(text[start:end]):
        return False
    neighbours = text[max(0, start - 1) : start] + text[end : end + 1]
    is_in_a_word = end - start < PIECE and re.search(r"\w", neighbours) is not None
    return is_in_a_word or _REST_OF_A_PATH.match(text, end, end + 200) is not None
