"""Literal values given to names that promise a credential, in any language."""

import re
from collections.abc import Iterator

from fixer_bot.secrets.values import Role, looks_random, role_of

_PROMISING = re.compile(r"(?i)pass|pw|secret|key|token|auth|cred|login|curl|jwt|hmac")
_NAME = r"(?<![\w.])(?P<name>[A-Za-z_][\w.-]{1,80}+)"
_LITERAL = (
    r"""[rbuf]{0,2}(?P<quote>\\?(?:"{3}|'{3}|["'`]))(?P<break>(?<="{3}|'{3})\n[ \t+-]*+)?"""
    r"""(?P<value>(?:(?!(?P=quote))[^\n]){1,500}+)(?(break)[\s+-]*+)(?P=quote)"""
)
_OPENING = r"[ \t]*(?:(?:(?:Secret\w*|str|bytes|[Ff]ield)?\(|\\)(?:\s|(?<=\n)[+-])*(?:default=)?)?"
# Each form is a lookahead after the name, so that one match does not swallow the next.
_QUOTED = re.compile(
    rf"""{_NAME}(?=(?:
        (?:\\?["']\]?)?[ \t]*(?::=|=>|[=!]==?|[=:])     # an assignment, an entry or a comparison
      | [ \t]*:[ \t]*[\w.\[\]|, ]{{1,60}}=              # with an annotation
      | ["']\)[ \t]+or                                  # a fallback
    ){_OPENING}{_LITERAL})""",
    re.VERBOSE,
)
_NAMED = (
    re.compile(rf"""(?:get|env|setdefault|config|define)\(\s*["']{_NAME}["'],\s*(?:default=)?{_LITERAL}"""),
    re.compile(rf"""(?P<name>set_?[Pp]assword)\({_LITERAL}"""),
    re.compile(rf"""["']--{_NAME}["'],[^()]{{0,200}}?\bdefault={_LITERAL}"""),
    # Name and value as two fields, as in XML or a Kubernetes manifest.
    re.compile(rf"""\b(?:key|name)="{_NAME}"\s+value={_LITERAL}"""),
    re.compile(rf"""\bname: ["']?{_NAME}["']?\r?\n[ +-]+value: ["']?(?P<value>[^\s"']{{6,500}})"""),
    re.compile(rf"""(?m)^[+-]?ENV +{_NAME} +["']?(?P<value>[^\s"']{{6,500}})"""),
)
# Places that hold a credential without a name of its own.
_UNNAMED = (
    (
        "password",
        re.compile(
            rf"""(?:[Aa]uth ?=? ?|\.login)\(\s*(?:["'][^"'\n]{{1,80}}["']|[\w.]{{1,80}}),\s*{_LITERAL}"""
        ),
    ),
    ("password", re.compile(rf"""\bPASSWORD (?='){_LITERAL}""")),
    ("password", re.compile(r"\blogin \S{1,80}[\s+-]{1,20}password (?P<value>(?=\S*\d)\S{6,200})")),
    ("password", re.compile(r"""curl .{0,200}?(?:-u|--user) ["']?[\w.@-]{1,80}:(?P<value>[^\s"']{6,200})""")),
    ("secret", re.compile(rf"""(?:jwt\.(?:en|de)code\([\w.]{{1,80}},|hmac\.new\()\s*{_LITERAL}""")),
)
_SEVERAL = re.compile(
    rf"""{_NAME}(?<=[sS])["']?(?:: [\w\[\], ]{{1,60}})? ?[=:] ?[\[({{](?P<items>[^\])}}]{{1,2000}})"""
)
_ITEM = re.compile(rf"{_LITERAL}(?P<is_key>:)?")
_REVERSED = re.compile(rf"""(?P<quote>["'])(?P<value>[^\s"']{{6,200}})(?P=quote) ?[=!]==? ?{_NAME}""")
_BARE = re.compile(
    rf"""{_NAME}(?=(?P<operator>[ \t]*=[ \t]*|:[ \t]+|>)(?P<value>[^\s"'`=<(\[{{][^\s"'`<]{{5,500}}+))"""
)
_IN_PROSE = re.compile(
    rf"""{_NAME}(?: is|:)? \(?(?P<quote>["'`])(?P<value>(?=\S*\d)[^\s"'`]{{6,200}})(?P=quote)"""
)
# "The password is hunter2x": unquoted, so only a digit inside a word tells it from the next word.
_SAID = re.compile(
    r"(?i)\b(?P<name>passw(?:or)?d)(?: is|:)? (?P<value>[a-z]+\d+[a-z][a-z\d]*+)(?![(\[_]|\.\w)"
)
_CODE = re.compile(r"\.(pyi?|[cm]?[jt]sx?|go|rs|java|kt|rb|php|[ch](pp)?|cs|swift|scala|tf|ipynb|json|toml)$")
_EXPRESSION = re.compile(r"[*&-]*[A-Za-z_][\w.]*([(\[].*|[,;:)\]}]*)")


def assignments(text: str, path: str | None) -> Iterator[tuple[str, Role, re.Match[str]]]:
    """Each name, what it promises, and a match whose group `value` is the literal's content."""
    if not _PROMISING.search(text):
        return
    for form in (_QUOTED, *_NAMED, _REVERSED, *([] if path else [_IN_PROSE, _SAID])):
        for match in form.finditer(text):
            if role := role_of(match["name"]):
                yield match["name"], role, match
    for name, form in _UNNAMED:
        for match in form.finditer(text):
            yield name, "password" if name == "password" else "key", match
    for several in _SEVERAL.finditer(text):
        # A list of passwords may be one of those to refuse, so only random items count.
        if role_of(several["name"][:-1]) in ("password", "key"):
            items = _ITEM.finditer(text, *several.span("items"))
            yield from ((several["name"], "vague", item) for item in items if not item["is_key"])
    for match in _BARE.finditer(text):
        if (role := role_of(match["name"])) and (value := _bare_value(match, path)):
            yield match["name"], role, value


def _bare_value(match: re.Match[str], path: str | None) -> re.Match[str] | None:
    """An unquoted value is a literal in a settings file or inside a string; elsewhere it is code."""
    text, (start, end) = match.string, match.span("value")
    before = text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
    if match["operator"] == ">" and not before.endswith("<"):
        return None
    starts_line = re.fullmatch(r"[\s+#-]*((export|ENV|ARG|set) +|//\S*:|<)?", before) is not None
    ends_line = re.match(r"[ \t\r]*(\n|$|#|\\|<)", text[end : end + 40]) is not None
    if path is not None and not _CODE.search(path) and starts_line and ends_line:
        is_word = match["operator"].startswith(":") and not path.endswith((".yml", ".yaml"))
        return None if is_word and match["value"].isalpha() else _value(r".+", text, start, end)
    value = _value(r"[^&;,)\\]+", text, start, end)
    if value is None or re.match(r"[\w.]+[(\[]", value[0]):
        return None
    if looks_random(value[0]) and not re.fullmatch(r"[a-z_.]+\d*[a-z_.]*\d*", value[0]):
        return value
    is_script = not _CODE.search(path) if path else starts_line and match["name"].isupper()
    in_command = is_script or before.endswith("--")
    in_string = match["operator"] == "=" and (in_command or before.count('"') % 2 or before.count("'") % 2)
    in_settings = path is None and starts_line and ends_line
    if in_settings and match["name"].isupper() and match["operator"] == "=":
        return _value(r".+", text, start, end)
    is_literal = in_string or (in_settings and not _EXPRESSION.fullmatch(match["value"]))
    return value if is_literal and re.search(r"\d", value[0]) else None


def _value(pattern: str, text: str, start: int, end: int) -> re.Match[str] | None:
    return re.compile(f"(?P<value>{pattern})").match(text, start, end)
