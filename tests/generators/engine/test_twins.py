"""Where an edit is repeated, and what it is taken to be, by table."""

import textwrap

import pytest

from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.generators.engine.edits.tokens import only_removes
from fixer_bot.generators.engine.edits.twins import twins_of
from fixer_bot.generators.engine.suspects.observed import Knowledge, Symptom
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.weighing import doubts
from fixer_bot.python.source import Source, Splice, own_lines


def edits(code, *changes, kind="comparison", prose=""):
    """Each change is of the first place where its old text stands; `^text` inserts before that line."""
    source = Source.of("m.py", textwrap.dedent(code).lstrip("\n"))
    known = Knowledge({"m.py": source}, symptom=Symptom(prose))
    for old, new in changes:
        start = source.text.index(old.lstrip("^"))
        line = source.text.count("\n", 0, start) + 1
        statement = [node for node in source.statements if line in own_lines(node)][-1]
        span = [source.line_start(line)] * 2 if old[0] == "^" else [start, start + len(old)]
        yield Edit(Site(source, statement, known), (Splice(*span, new),), kind=kind)


def widened(code, old, new, **about):
    (edit,) = edits(code, (old, new), **about)
    return Candidate((edit, *twins_of(edit))).texts["m.py"]


SIDES = """
def area(width, height, sep):
    if not width:
        width = 1
    if not sep:
        sep = "x"
    if not height:  # as above
        height = 1
"""
BRANCHES = """
def fee(total, rush):
    if rush:
        log(total > limit(rush))
    else:
        return 5 if total > limit(rush) else 0
"""
ENDS = """
def first(items):
    return items[0]

def last(things, note=None):
    log(note)
    return things[0]

def middle(items):
    half = len(items) // 2
    return items[half]

def head(items):
    return first(items)
"""
GUARD = "    if not items:\n        return None\n"


def test_a_statement_that_differs_by_one_name_is_a_twin():
    fixed = widened(SIDES, "not width", "width is None")
    assert "if height is None:  # as above" in fixed and "if not sep:" in fixed


def test_the_same_expression_in_the_same_function_is_a_twin():
    assert widened(BRANCHES, ">", ">=").count(">=") == 2


def test_the_line_that_another_was_copied_from_is_no_twin():
    code = "def f(a, b):\n    x = scale(a, 2)\n    y = scale(a, 2)\n"
    assert widened(code, "a, 2", "b, 2", kind="variable").count("scale(b") == 1


@pytest.mark.parametrize(
    ("prose", "guards"),
    [
        ("`first` fails.", 1),
        ("The same goes for `last`.", 2),
        ("`shop.middle([])` fails too.", 2),
        ("`last` also works.", 1),
        ("`head` is affected as well.", 1),
        ("Same problem with:\n\n```\nprint('also `last`')\n```", 1),
    ],
)
def test_a_sibling_is_mended_if_the_issue_says_that_it_has_the_same_fault(prose, guards):
    (edit,) = edits(ENDS, ("^return items[0]", GUARD), prose=prose)
    whole = Candidate((edit, *twins_of(edit)))
    assert whole.texts["m.py"].count("return None") == guards
    assert doubts.of_half_a_fix(whole) is None
    assert bool(doubts.of_half_a_fix(Candidate((edit,)))) == (guards == 2)


def test_a_siblings_edit_uses_its_own_names():
    assert "if not things:" in widened(ENDS, "^return items[0]", GUARD, prose="So does `last`.")


PAIRED = "def f(a, b):\n    x = a < 1\n    y = b < 2\n    z = a + b\n\ndef g(c):\n    return c * 2\n"


@pytest.mark.parametrize(
    ("second", "each_mends_a_check", "is_doubted"),
    [
        (("b < 2", "b <= 2"), False, False),
        (("a + b", "a - b"), True, True),
        (("c * 2", "c / 2"), True, False),
        (("c * 2", "c / 2"), False, True),
    ],
)
def test_a_pair_that_merely_fits_is_doubted(second, each_mends_a_check, is_doubted):
    pair = Candidate(tuple(edits(PAIRED, ("a < 1", "a <= 1"), second)))
    assert bool(doubts.of_a_pair(pair, each_mends_a_check=each_mends_a_check)) == is_doubted


@pytest.mark.parametrize(
    ("old", "new", "removes"),
    [
        ("a.strip()", "a", True),
        ("f(a, safe='/')", "f(a)", True),
        ("a and b", "a", True),
        ("a - 1", "a", False),
        ("not a", "a", False),
        ("self.a", "a", False),
        ("a.strip()", "a.rstrip()", False),
    ],
)
def test_what_counts_as_removing_code(old, new, removes):
    (edit,) = edits(f"x = {old}\n", (old, new))
    assert only_removes(edit) == removes
