"""Small repairs to regular expressions."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from fixer_bot.generators.engine.edits.constants import string_body
from fixer_bot.generators.engine.edits.kinds import kind, shared
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.names import last_name

_TOKEN = re.compile(
    r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\\\?.|\(\?(?:P?<\w+>|<?[=!]|[:\w]*:?)|(?:[*+?]|\{\d*,?\d*\})\??|.",
    re.DOTALL,
)
_LOOKS_LIKE_ONE = re.compile(r"\\[dwsbDWS]|\(\?|\[[^\]]+\][*+?{]|\.[*+]|^\^|\[.-.")
_FLAGS_POSITION = {"compile": 1, "match": 2, "search": 2, "fullmatch": 2, "findall": 2, "finditer": 2}
_REPLACEMENTS: dict[str, dict[str, float]] = {
    "+": {"*": 0.4, "+?": 0.15, "": 0.05},
    "*": {"+": 0.3, "*?": 0.2, "?": 0.05},
    "?": {"*": 0.15, "": 0.1},
    "+?": {"+": 0.2, "*?": 0.3},
    "*?": {"*": 0.2, "+?": 0.2},
    ".": {r"\.": 0.6, r"[\s\S]": 0.05},
    "^": {"": 0.1},
    "$": {r"\Z": 0.5, "": 0.1},
    "(": {"(?:": 0.1},
    " ": {r"\s": 0.1, r"\s+": 0.15, r"\s*": 0.15},
    r"\n": {r"\r?\n": 0.3},
    r"\b": {"": 0.1},
    r"\d": {r"\w": 0.03},
    r"\w": {r"\S": 0.03},
}


def _is_pattern(node: ast.expr, body: str, site: Site) -> bool:
    parent = site.parent(node)
    given_to_re = isinstance(parent, ast.Call) and site.source.code(parent.func).startswith("re.")
    return (given_to_re and getattr(parent, "args", [])[:1] == [node]) or bool(_LOOKS_LIKE_ONE.search(body))


@kind(
    ast.Constant | ast.JoinedStr,
    (r'return re.match(r"\d.\d", a)', r'return re.match(r"\d\.\d", a)'),
    (r'return re.match(r"v\d", a)', r'return re.match(r"v\d+", a)'),
    (r'return re.match(r"[a-z]+", a)', r'return re.match(r"[a-z_]+", a)'),
    (r'return re.match(r"1[1-2]\b", a)', r'return re.match(r"1[0-2]\b", a)'),
    (r'return re.match(r"\d{2}", a)', r'return re.match(r"\d{1,2}", a)'),
    (r'return re.match(r"\d+", a)', r'return re.match(r"\d+$", a)'),
    code='f("a_b")',
)
def regex(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Repair a regular expression."""
    found = string_body(node, site)
    if not found or len(found[1]) > 2000 or not _is_pattern(node, found[1], site):
        return
    start, body = found
    is_raw = "r" in site.source.text[site.source.start(node) : start].lower()
    tokens = list(_TOKEN.finditer(body))
    changes = [(0, 0, "^", 0.2), (0, 0, r"\b", 0.1), (0, 0, "-?", 0.1), (0, 0, r"\s*", 0.05)]
    changes += [(len(body), len(body), *end) for end in (("$", 0.4), (r"\b", 0.15), (r"\s*", 0.05))]
    for token, following in zip(tokens, [*(each[0] for each in tokens[1:]), ""], strict=False):
        if not (token[0].isspace() and "\n" in body):  # the layout of a verbose pattern
            for at, end, new, odds in _changes(token[0], following, site):
                changes.append((token.start() + at, token.start() + end, new, odds))
    for at, end, new, odds in changes:
        yield site.splice(start + at, start + end, new if is_raw else new.replace("\\", "\\\\"), odds)


class _Change(NamedTuple):
    """A span of one token, and what replaces it."""

    start: int
    end: int
    new: str
    odds: float


def _changes(token: str, following: str, site: Site) -> Iterator[_Change]:
    size = len(token)
    for new, odds in _REPLACEMENTS.get(token, {}).items():
        yield _Change(0, size, new, odds)
    yield from _of_repetition(token, following)
    yield from _of_class(token, site)
    if token[0] in "[(" or token in (r"\d", r"\w"):
        yield from (_Change(0, 0, new, 0.04) for new in ("-?", "[-+]?", r"\s*"))


def _of_repetition(token: str, following: str) -> Iterator[_Change]:
    size = len(token)
    if counts := re.fullmatch(r"\{(\d+)(,?)(\d*)\}", token):
        low, high = int(counts[1]), int(counts[3] or counts[1])
        bounds = [(low - 1, high), (low + 1, high), (low, high + 1), (low, high - 1), (1, high), (low, "")]
        yield from (_Change(0, size, f"{{{least},{most}}}", 0.2) for least, most in bounds if least >= 0)
        yield _Change(0, size, "+", 0.15)
    elif token[0] not in "(|^$*+?{" and following[:1] not in ("*", "+", "?", "{"):
        # A letter is mostly part of a word, which is not repeated.
        quantifiers = {"?": 0.015, "+": 0.015} if token.isalnum() else {"?": 0.15, "+": 0.15, "*": 0.025}
        yield from (_Change(size, size, new, odds) for new, odds in quantifiers.items())


def _of_class(token: str, site: Site) -> Iterator[_Change]:
    forgotten = shared(site.known.symptom.characters, 0.8, most=8)
    further = [(_in_class(character), odds) for character, odds in forgotten]
    if token in (r"\w", r"\d", r"\s"):
        yield from (_Change(0, len(token), f"[{token}{new}]", odds / 2) for new, odds in further)
    elif token[0] == "[" and len(token) > 2:
        end = len(token) - len("-]" if token.endswith("-]") else "]")  # a hyphen must stay last
        further += [(letters, 0.2) for letters in ("a-z", "A-Z", "0-9") if letters not in token]
        further += [(letters.swapcase(), 0.4) for letters in ("a-f", "A-F") if letters in token]
        yield from (_Change(end, end, new, odds) for new, odds in further)
        for digits in re.finditer(r"\d-\d", token):
            for at in (digits.start(), digits.end() - 1):
                beside = (digit for digit in (int(token[at]) - 1, int(token[at]) + 1) if digit in range(10))
                yield from (_Change(at, at + 1, str(digit), 0.3) for digit in beside)
        for member in re.finditer(r"\w-\w|\\\\?.|[^^]", token[1:-1]):
            yield _Change(member.start() + 1, member.end() + 1, "", 0.08)


def _in_class(character: str) -> str:
    return "\\" + character if character in "]-^\\'\"" else repr(character)[1:-1]


@kind(
    ast.Call,
    ("return re.compile(a)", "return re.compile(a, re.IGNORECASE)"),
    ("return re.sub(a, b, c, flags=re.I)", "return re.sub(a, b, c, flags=re.I | re.DOTALL)"),
    ('return re.sub(a, "", c, re.I)', 'return re.sub(a, "", c, flags=re.I)'),
)
def regex_flag(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Give a regular expression a flag."""
    if not site.source.code(node.func).startswith("re.") or not node.args:
        return
    position = _FLAGS_POSITION.get(last_name(node))
    present = [each.value for each in node.keywords if each.arg == "flags"]
    if position:
        present += node.args[position:]
    for flag in ("re.IGNORECASE", "re.DOTALL", "re.MULTILINE", "re.ASCII"):
        if present:
            yield site.replace(present[0], f"{site.code(present[0])} | {flag}", 0.3)
        else:
            yield site.add_argument(node, flag if position == len(node.args) else f"flags={flag}", 0.3)
    if not position and (last := site.code(node.args[-1])).startswith("re."):
        yield site.splice(site.source.start(node.args[-1]), site.source.end(node.args[-1]), f"flags={last}")
