"""Where a text holds credentials."""

import base64
import binascii
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from fixer_bot.python.roles import is_python, roles_of
from fixer_bot.secrets import providers
from fixer_bot.secrets.assignments import assignments
from fixer_bot.secrets.commands import in_commands
from fixer_bot.secrets.private_keys import is_private_key, private_keys
from fixer_bot.secrets.values import is_credential, is_placeholder, looks_random, vocabulary, words
from fixer_bot.text import decode, is_binary

_JOINT = re.compile(r"""(?<=[\w+/=:@!.-])(?<!\s.)["'](?:\n-|[\s+\\]|#[^\n]*\n)++[rbuf]?["'](?=[\w+/-])""")
_JOINED_LIST = re.compile(r"""(?:""|'')\.join\(\s*[\[(][^\])]{1,2000}""")
_COMMA = re.compile(r"""["'],[\s+]*["']""")
_URL_PASSWORD = re.compile(r"://(?P<user>[^\s:/@\"']{0,100}+):(?P<value>[^\s/\"']{1,200})@(?P<host>[\w.-]*)")
_SIGNED_URL = r"[?&;](?:sig|Signature|X-(?:Amz|Goog)-Signature)=(?P<value>[\w%+/~=-]{27,})"
_ENCODED = re.compile(
    r"(?<![A-Za-z0-9+/])(?P<value>[A-Za-z0-9+/]{28,}+"
    r"(?:(?<=[A-Za-z0-9+/]{60})\r?\n[ \t]*+[A-Za-z0-9+/]{2,}+(?![^=\s\"']))*+={0,2})"  # it may be wrapped
)
_HEADER = re.compile(r"\b(?:Bearer|Basic|Token) (?P<value>[\w+/.=-]{16,})")
_QUOTED = re.compile(r"""(["'])(?P<value>[A-Za-z0-9+/_-]{28,120}={0,2})\1""")
_LENIENT = re.compile(
    r"(?i)(^|/)(docs?|examples?|samples?|fixtures?|test_?data|locales?|i18n|test)/"
    r"|\.(md|rst|po|example|sample|template|dist)$"
)
_DATA_FILE = re.compile(
    r"(?i)[.-]lock(\.json|\.ya?ml|\.toml)?$|(^|/)(go\.sum|RECORD)$|\.(svg|css|map|ipynb|min\.js)$"
)


@dataclass(frozen=True)
class Credential:
    """`start` and `end` are offsets in the text; they span several literals where `value` was split."""

    rule: str
    kind: str
    value: str
    start: int
    end: int
    name: str = ""


def find_credentials(text: str, path: str | None = None) -> list[Credential]:
    """In order, and none overlapping. With no path, the text may be anything: a patch, a log, an issue."""
    found = list(_candidates(text, path))
    joints = _joints(text)
    if joints:
        found = [*_across(joints, text, path), *found]
    taken = bytearray(len(text) if found else 0)
    kept = []
    for each in found:
        if taken.find(1, each.start, each.end) < 0:
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
            kept.append(each)
    return sorted(kept, key=lambda each: each.start)


def readable(data: bytes) -> str:
    """A file's text. For a binary one, or UTF-16 with no mark, that is the runs of letters in it."""
    if not is_binary(data):
        return decode(data)
    narrow = re.sub(rb"(?:[\t-~]\0){8,}", lambda wide: wide[0][::2], data)
    return b"\n".join(re.findall(rb"[ -~]{16,}", narrow)).decode()


def joined(text: str) -> str:
    """The text with strings that are written in pieces made whole."""
    return _without(_joints(text), text)


def _joints(text: str) -> list[tuple[int, int]]:
    lists = _JOINED_LIST.finditer(text)
    commas = [comma.span() for each in lists for comma in _COMMA.finditer(text, *each.span())]
    return sorted([*(joint.span() for joint in _JOINT.finditer(text)), *commas])


def _without(spans: list[tuple[int, int]], text: str) -> str:
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _across(joints: list[tuple[int, int]], text: str, path: str | None) -> Iterator[Credential]:
    """The credentials that span a joint, placed in the original text."""
    places, cut = [], [0]
    for start, end in joints:
        places.append(start - cut[-1])
        cut.append(cut[-1] + end - start)
    for each in _candidates(_without(joints, text), path):
        first, last = bisect_right(places, each.start), bisect_right(places, each.end - 1)
        if first != last and each.rule != "secrets/high-entropy":
            start, end = each.start + cut[first], each.end + cut[last]
            yield Credential(each.rule, each.kind, each.value, start, end, each.name)


def _candidates(text: str, path: str | None) -> Iterator[Credential]:
    """The surest first, since the first to claim a place keeps it."""
    lenient = path is not None and (roles_of(None).is_test(path) or _LENIENT.search(path) is not None)
    for match in private_keys(text):
        yield _credential("private-key", "private key", match)
    for kind, start, end in providers.tokens(text):
        if not (lenient and "EXAMPLE" in text[start:end] and not is_python(path or "")):
            yield Credential("secrets/token", kind, text[start:end], start, end)
    yield from _encoded(text, path)
    for match in re.finditer(_SIGNED_URL, text) if "://" in text and not lenient else ():
        if looks_random(match["value"]) and not is_placeholder(match["value"]):
            yield _credential("token", "signed URL", match)
    for match in _URL_PASSWORD.finditer(text):
        is_local = re.search(r"^localhost$|^127\.|(^|\.)example(\.|$)", match["host"]) is not None
        strong = r"(?=.*[A-Z])(?=.*\d)" if lenient else r"\d" if is_local else ""
        password = unquote(match["value"])
        guessable = not re.search(strong, password)
        if match["user"] != match["value"] and is_credential("password", password, lenient=guessable):
            yield _credential("url-password", "password", match)
    for match in _HEADER.finditer(text):
        if is_credential("key", match["value"], lenient=True):
            yield _credential("hard-coded", "authorization header", match)
    if path is not None and _DATA_FILE.search(path) and not path.endswith(".ipynb"):
        return
    for name, role, match in (*assignments(text, path), *in_commands(text)):
        if is_credential(role, match["value"], lenient=lenient):
            yield _credential("hard-coded", "password" if role == "password" else "key", match, name)
    for match in _QUOTED.finditer(text):
        if _is_unnamed_key(text, match, lenient or _DATA_FILE.search(path or "") is not None):
            yield _credential("high-entropy", "random string", match)


def _encoded(text: str, path: str | None) -> Iterator[Credential]:
    """Base64 hides nothing, and Kubernetes asks for it."""
    for match in _ENCODED.finditer(text):
        decoded = _decoded(match["value"])
        if is_private_key(decoded):
            yield _credential("private-key", "private key", match)
        elif _is_text(decoded):
            for inner in _candidates(decoded.decode(), path):
                if inner.rule in ("secrets/token", "secrets/url-password"):
                    yield Credential(inner.rule, inner.kind, match["value"], *match.span("value"))


def _is_text(data: bytes) -> bool:
    return re.fullmatch(rb"[\s -~]+", data) is not None


def _credential(rule: str, kind: str, match: re.Match[str], name: str = "") -> Credential:
    return Credential(f"secrets/{rule}", kind, match["value"], *match.span("value"), name)


def _is_unnamed_key(text: str, match: re.Match[str], lenient: bool) -> bool:
    value = match["value"]
    if not providers.could_be_token(value) or re.match(r"sha\d+-|pk_|.*(abcdef|ABCDEF|012345)", value):
        return False
    decoded = _decoded(value)
    if _is_text(decoded):
        return any(providers.tokens(decoded.decode()))
    line_start = text.rfind("\n", max(0, match.start() - 200), match.start()) + 1
    before = text[max(line_start, match.start() - 200) : match.start()]
    if lenient or not re.search(r"\w", before) or vocabulary("data").intersection(words(before)):
        return False
    is_file = decoded.startswith(
        (b"\x89PNG", b"GIF8", b"\xff\xd8", b"\x1f\x8b", b"PK", b"x\x9c", b"x\xda", b"RIFF")
    )
    return (
        not is_file
        and looks_random(value)
        and not is_placeholder(value)
        and providers.has_high_entropy(value)
    )


def _decoded(value: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(value + "==")
    except binascii.Error:
        return b""
