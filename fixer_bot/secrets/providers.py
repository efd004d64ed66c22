"""Tokens known by their shape: our own formats, and the detectors of detect-secrets.

Only the detectors' patterns and entropy measure are used. They need none of the library's process-wide
settings, so no filter drops a line, no baseline loads code, nothing is verified over the network, and any
thread may scan. The library is slow to import, so it is loaded once there is text that could hold a token.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from fixer_bot.errors import CannotFinish
from fixer_bot.secrets import formats
from fixer_bot.secrets.values import is_filler, looks_random
from fixer_bot.settings import rulebook

if TYPE_CHECKING:
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

_RUN = re.compile(r"[\w+/=.:-]{20,}")
_WINDOW, _OVERLAP, _LEAD = 600, 300, 60
_CANARY = "AKIA" + "Q7" * 8


@cache
def _library_shapes() -> list[tuple[str, re.Pattern[str]]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    unused = rulebook.rule("secrets/token").table["unused-detectors"]
    detectors: dict[str, type] = get_mapping_from_secret_type_to_class()
    shapes = [
        (kind, pattern)
        for kind, detector in sorted(detectors.items())
        if kind not in unused
        for pattern in getattr(detector, "denylist", ())
    ]
    if not any(pattern.search(_CANARY) for _, pattern in shapes):
        raise CannotFinish("detect-secrets missed a known key, so it can't be trusted; reinstall it")
    return shapes


@cache
def _entropy_detector() -> "Base64HighEntropyString":
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    return Base64HighEntropyString()


def has_high_entropy(value: str) -> bool:
    from detect_secrets.filters.heuristic import is_sequential_string

    detector = _entropy_detector()
    high = detector.calculate_shannon_entropy(value) > detector.entropy_limit
    return high and not is_sequential_string(value)


def could_be_token(run: str) -> bool:
    """False for names, paths and hashes, which are nearly all the long words in code."""
    if re.search(r"AKIA|ASIA|xox.-|k_live_|gh._|glpat-|-us\d|(AC|SK)[0-9a-f]{32}", run):
        return True
    return any(
        not re.fullmatch(r"[0-9a-f-]+", part) and looks_random(part) for part in re.split(r"[.:=]", run)
    )


def tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each token. Some patterns take quadratic time, so they see only windows."""
    yield from formats.tokens(text)
    for run in _RUN.finditer(text):
        for at in range(run.start(), max(run.start() + 1, run.end() - _OVERLAP), _WINDOW - _OVERLAP):
            end = min(at + _WINDOW, run.end())
            if could_be_token(text[at:end]):
                start = max(at - _LEAD, text.rfind("\n", max(0, at - _LEAD), at) + 1)
                yield from _library_tokens(text, start, end + 1)


def _library_tokens(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    for kind, shape in _library_shapes():
        for match in shape.finditer(text, start, end):
            # A group is the value in some patterns, and only its prefix (`ghp`) in others.
            group = max(range(1, shape.groups + 1), key=lambda each: len(match[each] or ""), default=0)
            first, last = match.span(group if len(match[group] or "") >= 20 else 0)
            inner = re.search(r"\w.*[\w=-]", text[first:last])
            assert inner
            first, last = first + inner.start(), first + inner.end()
            if first and text[first - 1].isalnum() and text[first - 2 : first] != "\\n":
                continue  # by chance, inside longer data
            rest = re.match(
                r"[\w.-]*[\w-]" if kind == "JSON Web Token" else r"[\w-]*", text[last : last + 4000]
            )
            value = text[first : last + (rest.end() if rest else 0)]
            if not is_filler(value) and _is_well_formed(kind, value):
                yield kind, first, first + len(value)


def _is_well_formed(kind: str, value: str) -> bool:
    if kind == "JSON Web Token":
        from detect_secrets.plugins.jwt import JwtTokenDetector

        return value.count(".") == 2 and JwtTokenDetector.is_formally_valid(value)
    return kind != "Artifactory Credentials" or (value.startswith("AKC") and looks_random(value, 40))
