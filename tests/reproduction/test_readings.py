"""The run decides among the possible readings of an issue: what proves a patch, and what may reject one."""

import pytest

from fixer_bot.issue.reading import parse_issue
from fixer_bot.reproduction import reproducing
from fixer_bot.reproduction.reproducing import Reproducer
from fixer_bot.reproduction.trial import trial_of
from tests.reproduction.evaluators import evaluators_of

SHOP = """
def double(n):
    return {double}

def twice(n):
    return 2 * n

def dearest(prices):
    return max(prices{dearest})

def cheapest(prices):
    return min(prices{cheapest})

def check(n):
    if n < 0:
        raise ValueError("negative")
    return n

def formula():
    return {formula!r}

def spin(n):
    while n {spin}:
        n -= 2
"""
DEFAULT = ", default=None"
BASE = {"double": "n + 2", "dearest": "", "cheapest": "", "formula": "Max(2, x) ASC", "spin": "!= 0"}
RIGHT = {
    "double": "n * 2",
    "dearest": DEFAULT,
    "cheapest": DEFAULT,
    "formula": "Max[2, x] ASC",
    "spin": "> 0",
}
OTHER = {**BASE, "double": "n * 3", "dearest": DEFAULT, "formula": "Max(2, x) DESC"}


def fenced(text):
    return f"\n```\n{text}\n```\n"


SEVEN = fenced(">>> double(5)\n7")
CRASH = fenced(">>> dearest([])\nTraceback (most recent call last):\nValueError: empty")
FORMULA = fenced(">>> formula()\n'Max(2, x) ASC'")

# An issue, then its end with the right patch and with the other.
CASES = [
    (SEVEN + "I expect the doubled number, `10`.", "proven", "rejected"),
    (SEVEN + "That should be ten items, not seven.", "proven", "rejected"),
    ("With 1.2:" + fenced(">>> double(5)\n10") + "With 1.3:" + SEVEN, "proven", "rejected"),
    ("Before:" + fenced(">>> double(5)\n10") + "After:" + SEVEN, "proven", "rejected"),
    (fenced("# 1.2\n>>> double(5)\n10\n# 1.3\n>>> double(5)\n7"), "proven", "rejected"),
    (
        fenced(">>> abs(1000001)\n1000001\n>>> double(500000)\n500002")
        + "Expected:"
        + fenced("1000000")
        + "for the last one.",
        "proven",
        "rejected",
    ),
    (FORMULA + "It is sorted ASC but I expect DESC.", "rejected", "proven"),
    # A guess proves the patch that meets it, and rejects none.
    (SEVEN + "How do I get 10? Seen on 3.11.", "proven", "passed"),
    (SEVEN + "Maybe it should be `10`.", "proven", "passed"),
    (SEVEN + "`FACTOR` should be 10.", "proven", "passed"),
    ("This is right:" + fenced(">>> twice(5)\n10") + "This is wrong:" + SEVEN, "proven", "passed"),
    # Of several readings, none is used.
    (SEVEN + "It should be `10` or `15`.", "passed", "passed"),
    (SEVEN + "Is it 10? Is it 15? This is wrong.", "passed", "passed"),
    (FORMULA + "It should be `'Max[x,2] ASC'`.", "passed", "rejected"),
    (FORMULA + "The bracket is wrong (it should be `[`).", "passed", "rejected"),
    (
        fenced(">>> {}.pop(1)\nTraceback (most recent call last):\nKeyError: 1")
        + "It would be good to do the same in `double`, which is wrong:"
        + SEVEN,
        "passed",
        "passed",
    ),
    (fenced(">>> check(-1)\nValueError: negative\n>>> double(-1)  <-- not handled\n1"), "passed", "passed"),
    # The patch changes another call than the one that the words were tied to.
    (SEVEN + fenced(">>> twice(0)\n0") + "That should fail.", "passed", "passed"),
    (fenced(">>> twice(0)\n0") + "That should fail.", "rejected", "rejected"),
    (SEVEN + fenced(">>> twice(0)\n0") + "That should be `1`.", "rejected", "rejected"),
    (fenced(">>> twice(0)\n0") + "Maybe that should fail.", "rejected", "rejected"),
    (SEVEN + "Maybe that should fail.", "passed", "passed"),
    (CRASH + "I want `ValueError` not to be thrown.", "proven", "proven"),
    (CRASH + "It should work with 2 or more too.", "proven", "proven"),
    (CRASH + "It should return `None`. The same goes for `cheapest`.", "proven", "rejected"),
    (CRASH + "It should return `None`. `cheapest` is fine too.", "proven", "proven"),
    (CRASH + "It should return `None`. `twice` is also in that file.", "proven", "proven"),
    (
        SEVEN
        + "It should be 10. With JSON:"
        + fenced(">>> import json\n>>> json.loads('')\nJSONDecodeError"),
        "proven",
        "rejected",
    ),
]


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    files = [{"shop.py": SHOP.format(**bodies)} for bodies in (BASE, RIGHT, OTHER)]
    with evaluators_of(tmp_path_factory, *files) as opened:
        yield opened


def reproduced(trees, text):
    return Reproducer(trees[0], parse_issue(f"Title\n\n{text}")).reproduction()


def end_of(trial):
    if not trial.passed:
        return "rejected"
    return "proven" if trial.proves else "passed"


@pytest.mark.parametrize(("text", "right", "other"), CASES, ids=range(len(CASES)))
def test_a_patch_is_proven_rejected_or_neither(trees, text, right, other):
    reproduction = reproduced(trees, text)
    assert reproduction.status == "reproduced", reproduction.reason
    ends = [end_of(trial_of(reproduction.examples, tree)) for tree in trees[1:]]
    assert ends == [right, other], reproduction.understood


@pytest.mark.parametrize(
    "text",
    [
        fenced("import pytest\n@pytest.mark.parametrize('n', [1])\ndef test_it(n):\n    double(n)"),
        "This should work:" + fenced(">>> double(2)\n4"),
        "With 1.2:" + SEVEN + "With 1.3:" + fenced(">>> double(5)\n8"),
        fenced(">>> double(2)\n4") + "I expect the doubled number, `4`, for every input.",
        fenced("assert double(2) == 4\ndouble(3)")
        + fenced("Traceback (most recent call last):\nKeyError: 3"),
    ],
    ids=["no assertion", "all as shown", "older output", "merely implied", "assertion before a crash"],
)
def test_only_a_stated_expectation_that_holds_ends_the_run(trees, text):
    assert reproduced(trees, text).status != "already_passes"


def test_an_issue_that_is_not_understood_is_shown_the_line_that_would_do(trees):
    advice = '"`double(5)` should give `...`"'
    assert advice in reproduced(trees, fenced("double(5)") + "Hmm.").reason
    assert advice in trial_of(reproduced(trees, SEVEN + "Wrong!").examples, trees[1]).detail


def test_a_step_that_runs_out_of_time_is_the_bug_only_where_a_hang_is_reported(trees, monkeypatch):
    for name in ("STEP_SECONDS", "HANG_SECONDS", "RETRACE_SECONDS"):
        monkeypatch.setattr(reproducing, name, 0.1)
    (example,) = reproduced(trees, "`spin(1)` never returns.").examples
    assert [check.timed_out for check in example.checks if check.broken] == [True]
    assert trial_of([example], trees[1]).proves
    assert reproduced(trees, fenced("spin(1)") + "Output of pip freeze: none").status == "cannot_run"
