"""Private keys, also where a log, a comment or an encoding has changed their form."""

import re
from collections.abc import Iterator

from fixer_bot.secrets.values import is_placeholder, looks_random

# Patterns are compiled on first use, which for most commits never comes.
_HEADER = r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?[- ]*+"
_AS_WRITTEN = (
    rf"(?:{_HEADER}|Private-Lines: \d+)"
    r"(?:[\s\"',+#>-]|\\[nr]?|[A-Z][\w-]{1,20}: [^\n\\]{0,80}){0,200}+"
    r"(?P<value>(?:[A-Za-z0-9+/=]{16,}+|MII[A-Za-z0-9+/=]{8,}+)"
    r"(?:(?:[ \t\"',]|\\[nr])*+\r?\n?[ \t\"'#>-]{0,40}+(?!END )[A-Za-z0-9+/=]{4,}+(?=[\"'\\\r\n]| -|$))*+)"
)
# Whatever a logger or a comment puts between the key's lines, up to the key's end.
_GAP = r"(?:(?!-----)[\s\S])"
_FULL_LINE = r"(?<![A-Za-z0-9+])[A-Za-z0-9+/]{60,}+"
_QUOTED = (
    rf"{_HEADER}{_GAP}{{0,400}}?(?P<value>{_FULL_LINE}(?:{_GAP}{{1,120}}?{_FULL_LINE})*+"
    rf"(?:{_GAP}{{0,200}}[A-Za-z0-9=](?={_GAP}{{0,40}}-----END))?)"
)
_A_LINE = 40  # characters; a smaller difference between the two readings is only punctuation
_IN_A_WEB_KEY = r"""["'](?:d|k|p|q|dp|dq|qi)\\?["']\s*:\s*\\?["'](?P<value>[\w-]{32,})"""
# DER's sequence, then the version that PKCS #1 and #8 or SEC 1 start with. No public structure starts so.
_WITHOUT_ARMOUR = rb"(?s)0(?:[\0-\x7f]|\x81.|\x82..)\x02\x01(?:\0[0\x02]|\x01\x04[ 0B])|openssh-key-v1\0"


def private_keys(text: str) -> Iterator[re.Match[str]]:
    """Matches whose group `value` is a key's body."""
    if "PRIVATE KEY" in text or "Private-Lines" in text:
        yield from _armoured(text)
    if "kty" in text:
        yield from (part for part in re.finditer(_IN_A_WEB_KEY, text) if looks_random(part["value"]))


def _armoured(text: str) -> Iterator[re.Match[str]]:
    by_header = {match.start(): match for match in re.finditer(_AS_WRITTEN, text)}
    for quoted in re.finditer(_QUOTED, text):
        written = by_header.get(quoted.start())
        reads_more = written is None or quoted.end() > written.end() + _A_LINE
        if reads_more and not re.match(r"[0-9a-f]{60}", quoted["value"]):
            by_header[quoted.start()] = quoted
    return (match for match in by_header.values() if not is_placeholder(match["value"][:16]))


def is_private_key(data: bytes) -> bool:
    """For what some base64 decodes to."""
    return re.match(_WITHOUT_ARMOUR, data) is not None or any(private_keys(data.decode("latin-1")))
