"""Wrong numbers, flags, strings and collections."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from string import punctuation

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.edits.kinds import kind, likeness, shared
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.generators.engine.edits.tokens import is_text, tokens_in
from fixer_bot.python.names import last_name

_CONFUSED_NUMBERS = ({1000, 1024}, {12, 24, 60}, {365, 366, 360}, {8, 10, 16}, {60, 100, 3600}, {127, 255})
_CONFUSED_TEXT = (
    {"%m", "%M"},
    {"%H", "%I"},
    {"%y", "%Y"},
    {"%d", "%m"},
    {"%s", "%r", "%d"},
    {"{}", "{!r}"},
    {"ascii", "utf-8", "latin-1"},
    {"\\n", "\\r\\n"},
)
_NUMBER_IN_PROSE = re.compile(r"(?<![\w.])[1-9]\d{0,6}(?![\w.])")
# Limits that keep a table or a long text from flooding the search.
_LONGEST_CONSTANT = 40
_MOST_DIFFERENCES = 24
_MOST_PLACES = 4
_ADDED_CHARACTER = 0.8  # the odds for a set of characters, be it a string or a tuple
_LONGEST_COLLECTION = 40
_MOST_CONSTANTS = 150


def constants_near(site: Site, of_type: type) -> dict[object, float]:
    """The file's constants of a type; those of the same function count for more."""
    found: dict[object, float] = {}
    for value in site.source.constants[:_MOST_CONSTANTS]:
        if type(value) is of_type:
            found[value] = 0.15
    for node in site.scope[: 4 * _MOST_CONSTANTS]:
        if (
            isinstance(node, ast.Constant)
            and type(node.value) is of_type
            and len(str(node.value)) <= _LONGEST_CONSTANT
        ):
            found[node.value] = 1
    return found


@kind(ast.Constant, ("return a[1]", "return a[0]"), ("return a * 1000", "return a * 1024"))
def number(node: ast.Constant, site: Site) -> Iterator[Edit]:
    """Change a number."""
    value = node.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return
    by_one = 0.05 if value >= 100 and value % 100 == 0 else 0.35  # a round number is seldom a slip
    options: dict[float, float] = {value + 1: by_one, value - 1: by_one}
    if value in (0, 1) and not isinstance(site.parent(node), ast.UnaryOp):
        options[-1] = 0.25
    if value >= 10 or isinstance(value, float):
        options |= {value * 10: 0.15, value / 10 if value % 10 else value // 10: 0.15}
    options |= {other: 0.3 for group in _CONFUSED_NUMBERS if value in group for other in group}
    written = dict(shared(_guessed_numbers(value, site), 0.2))
    written |= {repr(new): odds for new, odds in options.items()}
    sign = site.parent(node)
    if isinstance(sign, ast.BinOp) and isinstance(sign.op, ast.Add | ast.Sub) and node is sign.right:
        written = {new: odds for new, odds in written.items() if new[0] != "-"}  # nobody writes `a + -1`
    for new, odds in written.items():
        yield site.replace(sign if isinstance(sign, ast.UnaryOp) and new == "0" else node, new, odds)


def _guessed_numbers(value: float, site: Site) -> dict[str, float]:
    """Those of the file and of the issue's prose, and a few that are plain."""
    guesses = {repr(other): odds for other, odds in constants_near(site, type(value)).items()}
    guesses |= dict.fromkeys(_NUMBER_IN_PROSE.findall(site.known.symptom.prose), 0.5)
    return guesses | dict.fromkeys((repr(value + 2), repr(value - 2), "0", "1"), 1)


@kind(ast.Constant, ("return f(a, strict=True)", "return f(a, strict=False)"))
def flag(node: ast.Constant, site: Site) -> Iterator[Edit]:
    """Flip True or False."""
    if isinstance(node.value, bool):
        yield site.replace(node, repr(not node.value), 0.35)


@kind(ast.Constant | ast.List | ast.Dict | ast.Tuple, ("return None", "return []"))
def empty_value(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Use another kind of empty value."""
    empties = ["None", "[]", "{}", "()", "0", "False", site.source.literal("")]
    is_empty = ast.unparse(node).replace("''", empties[-1]) in empties
    if is_empty and not isinstance(site.parent(node), ast.Compare):
        yield from (site.replace(node, other, 0.15 if other == "None" else 0.07) for other in empties)
    if isinstance(site.parent(node), ast.Return) and ast.unparse(node) in ("False", "None"):
        is_special = site.function and site.function.name.startswith("__")
        yield site.replace(node, "NotImplemented", 0.4 if is_special else 0)


@lru_cache(maxsize=64)
def differences(given: str, wanted: str) -> list[tuple[str, str]]:
    """Short pieces of the wrong output, each with what the right output has there."""
    found: list[tuple[str, str]] = []
    for token in (r"\\.|\w+|.", r"\\.|."):  # by words, then by characters
        old, new = (re.findall(token, text, re.DOTALL) for text in (given, wanted))
        found += _changed_pieces(old, new)
    short = [(old, new) for old, new in dict.fromkeys(found) if len(old + new) <= _LONGEST_CONSTANT]
    return short[:_MOST_DIFFERENCES]


def _changed_pieces(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each alone, with the token before it, and with the one after."""
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        for before, after in ((0, 0), (min(start, new_start, 1), 0), (0, 1)):
            yield (
                "".join(old[start - before : end + after]),
                "".join(new[new_start - before : new_end + after]),
            )


def string_body(node: ast.expr, site: Site) -> tuple[int, str] | None:
    """Where the text between a string literal's outer quotes starts, and that text as written."""
    is_string = isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str | bytes)
    found = re.fullmatch(r"""(?s)\w*('''|\"""|'|")(.*)\1""", site.source.code(node)) if is_string else None
    return (site.source.start(node) + found.start(2), found[2]) if found else None


@kind(
    ast.Constant | ast.JoinedStr,
    ('return f"{a} itmes"', 'return f"{a} items"'),
    outputs=(("3 itmes", "3 items"),),
)
def wording(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Correct the text of a string."""
    if not (found := string_body(node, site)):
        return
    start, body = found
    for given, wanted in site.known.symptom.outputs:
        shows = any(piece in given for piece in re.split(r"\{.*?\}|%\w", body) if len(piece) > 1)
        for old, new in differences(given, wanted):
            odds = 0.4 if shows else 0.1
            if re.search(r"\d", new):
                odds *= 0.02  # text that only this example has doesn't belong in the code
            if old:
                places = [found.start() for found in re.finditer(re.escape(old), body)][:_MOST_PLACES]
            else:
                places, odds = [0, len(body)], odds * 0.3
            for at in places:
                yield site.splice(start + at, start + at + len(old), new, odds)


@kind(
    ast.Constant | ast.JoinedStr,
    ('return a["colour"], b["color"]', 'return a["color"], b["color"]'),
    ('return f"{a:%H:%m}"', 'return f"{a:%H:%M}"'),
    ('return "%d" % a', 'return "%02d" % a'),
)
def string(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Use another string."""
    if not (found := string_body(node, site)) or len(found[1]) > 80:
        return
    start, body = found
    options = {body.lower(): 0.05, body.upper(): 0.05, body.strip(): 0.1, "": 0.03, body + " ": 0.03}
    for group in _CONFUSED_TEXT:
        options |= {body.replace(old, new): 0.3 for old in sorted(group) for new in sorted(group)}
    for spec in re.finditer(r"(?<=[%:])(0?\d*|\.\d)(?=[dxXf]\b)", body):
        for width in ("", "02", "03", "04", "06", ".1", ".2", ".3"):
            options[body[: spec.start()] + width + body[spec.end() :]] = 0.15
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        options |= shared(_alike_strings(node.value, body, site), 0.4)
    yield from (site.splice(start, start + len(body), new, odds) for new, odds in options.items())


def _alike_strings(value: str, body: str, site: Site) -> dict[str, float]:
    """From the file and from the issue, as they would be written. One that is nearly the same is a typo's."""
    near = {str(other): odds for other, odds in constants_near(site, str).items()}
    near |= {other: 0.5 for other in site.known.symptom.quoted if likeness(body, other) > 0.4}
    alike = {}
    for other, odds in near.items():
        if other != value and abs(len(other) - len(body)) < 12:
            closeness = likeness(body, other)
            alike[repr(other)[1:-1]] = odds * (0.1 + closeness) + (1 if closeness > 0.6 else 0)
    return alike


@kind(
    ast.Name | ast.Attribute | ast.Call | ast.BinOp | ast.Subscript,
    ("return f(a)", 'return f(a).rstrip("/")'),
    outputs=(("shop/", "shop"),),
)
def trim(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Strip a separator from the end of a text."""
    if not site.is_value(node) or site.is_tested(node):
        return
    surplus = set()
    for given, wanted in site.known.symptom.outputs:
        surplus |= {old[0] for old, new in differences(given, wanted) if not new and len(set(old)) == 1}
    for separator in sorted(surplus.intersection(punctuation)):
        for method in ("rstrip", "lstrip", "strip"):
            stripped = f"{site.code(node, precedence.ATOM)}.{method}({site.source.literal(separator)})"
            yield site.replace(node, stripped, 0.08 * site.fits(node, "text"))


def _is_character_set(node: ast.Constant, site: Site) -> bool:
    parent = site.parent(node)
    if isinstance(parent, ast.Compare):
        return isinstance(parent.ops[0], ast.In | ast.NotIn) and parent.left is not node
    listed = isinstance(node.value, str) and 2 < len(node.value) == len(set(node.value))
    return last_name(parent).endswith(("strip", "set")) or (listed and not str(node.value).isalpha())


@kind(ast.Constant, ('return a in " \\t"', 'return a in " \\t\\n"'))
def characters(node: ast.Constant, site: Site) -> Iterator[Edit]:
    """Change a set of characters."""
    if (found := string_body(node, site)) and _is_character_set(node, site):
        start, body = found
        for character, odds in shared(site.known.symptom.characters, _ADDED_CHARACTER):
            yield site.splice(start + len(body), start + len(body), repr(character)[1:-1], odds)
        for each in re.finditer(r"\\.|.", body[:_LONGEST_COLLECTION]):
            yield site.splice(start + each.start(), start + each.end(), "", 0.1)


@kind(
    ast.List | ast.Tuple | ast.Set | ast.Compare,
    ('return a in ("yes", "y")', 'return a in ("yes", "y", "on")'),
    ('return a == "yes"', 'return a in ("yes", "on")'),
    ("f(re.M)\nreturn a == re.I", "f(re.M)\nreturn a in (re.I, re.M)"),
    ("return a in [1, 2, 3]", "return a in [1, 3]"),
    ('return a in ["de", "van"]', 'return a in ["de", "van", "al"]'),
    code='f("on", "Ali Al Said")',
)
def elements(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Add or remove an element."""
    match node:
        case ast.Compare(
            left, [ast.Eq() | ast.NotEq() as operator], [ast.Constant(str()) | ast.Attribute() as only]
        ):
            test = f"{site.code(left)} {'in' if isinstance(operator, ast.Eq) else 'not in'}"
            for new, odds in _further_elements([only], site):
                yield site.replace(node, f"{test} ({site.code(only)}, {new})", odds / 2)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) if items:
            end = site.source.end(items[-1])
            for new, odds in _further_elements(items, site):
                yield site.splice(end, end, _separator(items, site) + new, odds)
            fewest = 2 if isinstance(node, ast.Tuple) else 1  # a tuple of one would need its comma
            if fewest < len(items) <= _LONGEST_COLLECTION:
                yield from (site.remove(item, items, 0.1) for item in items)


def _separator(items: list[ast.expr], site: Site) -> str:
    """As between the last two, which may each have a line."""
    if len(items) < 2:
        return ", "
    gap = site.source.text[site.source.end(items[-2]) : site.source.start(items[-1])]
    return gap if gap.strip() == "," else ", "


def _further_elements(items: list[ast.expr], site: Site) -> list[tuple[str, float]]:
    options: dict[str, float] = {}
    total = 0.4
    if all(isinstance(item, ast.Constant) for item in items):
        options["None"] = 0.1
        if site.types(items[-1]) == {"str"}:
            texts = {text: 0.3 for text, near in constants_near(site, str).items() if near == 1}
            texts |= dict.fromkeys(site.known.symptom.quoted, 1)
            values = [str(getattr(item, "value", "")) for item in items]
            if len(values) > 1 and all(value.islower() for value in values):  # a list of words
                said = re.findall(r"[^\W\d]{2,}", " ".join(site.known.symptom.quoted).lower())
                texts = dict.fromkeys(said, 0.5) | texts
            if all(len(value) == 1 for value in values):
                texts = {text: odds for text, odds in texts.items() if len(str(text)) == 1}
                texts.update(site.known.symptom.characters.items())
                total = _ADDED_CHARACTER
            options |= {site.source.literal(text): odds for text, odds in texts.items()}
    elif all(isinstance(item, ast.Name | ast.Attribute) for item in items):
        options |= {name: 1 if name in site.unused else 0.1 for name in site.variables}
        if owner := site.source.code(items[-1]).rpartition(".")[0]:
            options |= {name: 0.5 for name in site.values if name.startswith(f"{owner}.")}
            if owner in site.source.globals:  # such as `tokenize.NAME`, beside `tokenize.STRING`
                options |= {f"{owner}.{name}": 0.5 for name in sorted(site.source.attributes.get(owner, ()))}
    for item in items:
        options.pop(site.source.code(item), None)
    return shared(options, total)


@kind(
    ast.Constant,
    ('return ["a", "b" "c"]', 'return ["a", "b", "c"]'),
    ('return a in ("yes")', 'return a in ("yes",)'),
)
def missing_comma(node: ast.Constant, site: Site) -> Iterator[Edit]:
    """Add a missing comma."""
    if not isinstance(node.value, str):
        return
    text, start, end = site.source.text, site.source.start(node), site.source.end(node)
    parent = site.parent(node)
    if isinstance(parent, ast.List | ast.Tuple | ast.Set):
        pieces = [token for token in tokens_in(text, start, end) if is_text(token.text)]
        yield from (site.splice(piece.end, piece.end, ",", 2) for piece in pieces[:-1])
    elif isinstance(parent, ast.Compare | ast.Assign) and text[start - 1] + text[end : end + 1] == "()":
        yield site.splice(end, end, ",", 2)
