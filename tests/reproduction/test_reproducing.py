"""What is understood of issues in many phrasings, judged by running them."""

import pytest

from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.issue.example.as_test import as_test
from fixer_bot.issue.reading import parse_issue, supplied
from fixer_bot.reproduction.reproducing import Reproducer
from fixer_bot.reproduction.trial import trial_of
from fixer_bot.running.launcher import Job
from tests.reproduction.evaluators import evaluators_of

SHOP = """
class ShopError(Exception):
    pass

class Item:
    def __init__(self, name, size=1):
        self.name, self.size = name, size
    def __repr__(self):
        return f"Item({self.name!r}, {self.size})"

def double(n):
    return n + 2

def label(text):
    return text.upper()

def is_even(n):
    return n < 3

def first(items):
    return items[0]

def record():
    return {"name": "TEA", "size": 1}

def half(n):
    return n / 2

def spin(n):
    while n:
        n -= 2

def checked(n):
    if n <= 0:
        raise ShopError("must be positive")
    return n
"""


def code(text):
    return f"\n```python\n{text}\n```\n"


def output(text):
    return f"\n```\n{text}\n```\n"


SESSION = code(">>> from shop import double\n>>> double(2)\n4\n>>> double(5)\n7")
SCRIPT = code("from shop import double\nprint(double(5))")
CRASH = code("from shop import first\nfirst([])") + output(
    'Traceback (most recent call last):\n  File "shop.py", line 21, in first\nIndexError: out of range'
)
TEN = ("double(5)", "gives", "10")

UNDERSTOOD = [
    (SESSION + "It should be 10.", TEN),
    (SESSION + "I get 7 instead of 10.", TEN),
    (SESSION + "The last call gives 7, not 10.", TEN),
    (SESSION + "It should give `10`, not `7`.", TEN),
    (SESSION + "I expected 10 but got 7. Seen on 3.11 with version 1.2.", TEN),
    (SESSION + "The correct answer is 10.", TEN),
    (SESSION + "`10` is the expected result.", TEN),
    (SESSION + "In 1.4 this used to return 10.", TEN),
    (SESSION + "Version 1.4 returned 10 here.", TEN),
    (SESSION + "Shouldn't that be 10?", TEN),
    (SESSION + "With 5 as input I would expect to see 10.", TEN),
    (SESSION + "The first is right. The second should be 10, like in the docs.", TEN),
    (SESSION + "Expected: 10", TEN),
    (SESSION + "**Expected:** `10`\n**Actual:** `7`", TEN),
    (SESSION + "- Expected result: 10\n- Actual result: 7", TEN),
    (SESSION + "### Expected behavior\n\n10\n\n### Version\n\n2.1", TEN),
    (SESSION + "### Expected behavior\n\nThe second call returns `10`.", TEN),
    (SESSION + "What I expected:" + code(">>> double(5)\n10"), TEN),
    (SESSION + "It should be 10.\n\nWorkaround:" + code("import shop\nshop.double = lambda n: n * 2"), TEN),
    ("Doubling is off\n\n>>> double(5)\n7\nIt should be 10.", TEN),
    ("Doubling is off\n\n    >>> shop.double(5)\n    7\n\nI want 10.", ("shop.double(5)", "gives", "10")),
    (code("In [1]: from shop import double\n\nIn [2]: double(5)\nOut[2]: 7") + "Should be 10", TEN),
    (code(">>> double(5)\n7  # expected 10"), TEN),
    (code(">>> double(5)\n7   <-- should be 10"), TEN),
    (code("double(2)  # 4\ndouble(5)  # 7, expected 10"), TEN),
    (code("double(5)\n# Expected: 10\n# Actual: 7"), TEN),
    (code("result = double(5)") + "`result` should be 10", TEN),
    ("The README has" + code(">>> double(5)\n10") + "but I get 7.", TEN),
    ("Doubling five comes out at 7\n" + code(">>> double(5)\n10"), TEN),
    ("Off\n\nThis doctest fails:" + code(">>> double(5)\n10"), TEN),
    ("Off\n" + code(">>> double(5)\n10") + "That is what I expect.", TEN),
    ("`double(5)` returns 7. It should return 10.", TEN),
    ("double(5) gives 7 where 10 is expected", TEN),
    ("Calling `double(5)` gives `7`.\n\nExpected: `10`", TEN),
    ("I expect `double(5)` to be `10`.", TEN),
    ("Off\n\n| call | actual | expected |\n|-|-|-|\n| `double(5)` | 7 | 10 |\n| `double(2)` | 4 | 4 |", TEN),
    ("`double` is off\n\n| input | expected | got |\n|---|---|---|\n| 5 | 10 | 7 |", TEN),
    (SCRIPT + "prints" + output("7") + "instead of" + output("10"), TEN),
    (SCRIPT + "Expected output:" + output("10") + "Actual output:" + output("7"), TEN),
    (SCRIPT + output("Expected: 10\nActual: 7"), TEN),
    ("Off\n\nfrom shop import double\nprint(double(5))\n\nExpected:\n10\n\nActual:\n7", TEN),
    (
        output("$ python -c 'import shop; print(shop.double(5))'\n7") + "Should print 10.",
        ("shop.double(5)", "gives", "10"),
    ),
    (
        "The source is"
        + code("def double(n):\n    return n + 2")
        + "and"
        + code("double(5)")
        + "should be 10",
        TEN,
    ),
    (code(">>> label('a')\n'A'") + 'It should stay "a".', ("label('a')", "gives", '"a"')),
    (code(">>> label('1.10a')\n'1.10A'") + "I expected `1.10a`.", ("label('1.10a')", "gives", "'1.10a'")),
    (code(">>> is_even(4)\nFalse") + "That should not be False.", ("is_even(4)", "gives", "True")),
    (code(">>> is_even(1)\nTrue") + "This should be false.", ("is_even(1)", "gives", "False")),
    (
        code(">>> record()\n{'name': 'TEA', 'size': 1}") + "The name should be 'tea'.",
        ("record()", "gives", "{'name': 'tea', 'size': 1}"),
    ),
    (code(">>> Item('a')\nItem('a', 1)") + "Its size should be 0.", ("Item('a')", "gives", "0")),
    (code(">>> half(4)\n2.0") + "It should be 2.", ("half(4)", "gives", "'2'")),
    (
        code(">>> from decimal import Decimal\n>>> half(Decimal('3.00'))\nDecimal('1.50')")
        + "It should be `Decimal('1.5')`.",
        ("half(Decimal('3.00'))", "gives", repr("Decimal('1.5')")),
    ),
    (code(">>> half(4)\n2.0") + "It should return an integer.", ("half(4)", "is_a", "int")),
    (code(">>> double(5)\n7") + "It should give the same as `max(10, 1)`.", TEN),
    (code(">>> double(-1)\n1") + "This should raise a `ValueError`.", ("double(-1)", "raises", "ValueError")),
    (code(">>> double(-1)\n1") + "Negative numbers should be rejected.", ("double(-1)", "raises", "")),
    (CRASH + "It should raise ShopError, not IndexError.", ("first([])", "raises", "ShopError")),
    (CRASH + "I expected a `ShopError` instead of an `IndexError`.", ("first([])", "raises", "ShopError")),
    (CRASH + "It should return None instead of raising IndexError.", ("first([])", "gives", "None")),
    (CRASH + "I'd expect an empty list.", ("first([])", "gives", "[]")),
    (CRASH + "This shouldn't raise an IndexError.", ("first([])", "completes", "")),
    (CRASH + "### Expected\nNo exception.", ("first([])", "completes", "")),
    ("`checked(0)` raises ShopError, but zero should be accepted.", ("checked(0)", "completes", "")),
    (
        code("try:\n    first([])\nexcept ShopError:\n    pass") + "IndexError escapes.",
        ("first([])", "raises", "ShopError"),
    ),
    (code("def test_it():\n    assert double(5) == 10"), ("assert double(5) == 10", "completes", "")),
    (
        code("item = first([])\nprint(str(item).lower())") + "Dies with IndexError. Should print `none`.",
        ("str(item)", "gives", "none"),
    ),
    (code("assert first([]) is None"), ("first([])", "completes", "")),
    (code(">>> double(5)\n7\n>>> double(2)\n4") + "The first call should give 10.", TEN),
    (code(">>> double(5)\n7\n>>> double(2)\n4") + "For 5 the answer should be 10.", TEN),
    (code(">>> double(5)\n7\n>>> double(2)\n4") + "That 7 should be a 10.", TEN),
    (SESSION + "I was expecting `10` here, as with `max(10, 1)`.", TEN),
    (SESSION + "It should double its argument, giving `10`.", TEN),
    (SESSION + "It should double the number (`10`).", TEN),
    (SESSION + "This should add 5 rather than 2 and return `10`.", TEN),
    (SESSION + "It should be `10`, the same as `2 * 5`; instead it's `7`.", TEN),
    (SESSION + "The result should be:\n\n    10\n", TEN),
    (SESSION + "I'd expect the last line to give" + output("10"), TEN),
    (SESSION + "`double(2)` should be 4 and is. `double(5)` should be 10.", TEN),
    (SESSION + "It should not be 7 but 10.", TEN),
    (SESSION + "The factor should be 2, so the result should be 10.", TEN),
    (
        code(">>> a = [3]\n>>> first([a]).append(1)\n>>> a\n[3, 1]") + "`a` should be unchanged.",
        ("a", "gives", "[3]"),
    ),
    (
        code(">>> checked(0)\nTraceback (most recent call last):\nshop.ShopError: must be positive")
        + "Expected `0`.",
        ("checked(0)", "gives", "0"),
    ),
    (code(">>> is_even(4)\nFalse") + "4 should be accepted.", ("is_even(4)", "gives", "True")),
    (
        code(">>> Item('a')\nItem('a', 1)") + "I expected `Item('a', 0)`.",
        ("Item('a')", "gives", "Item('a', 0)"),
    ),
    (
        code(">>> label('a b')\n'A B'") + "The second word should be `b`, so I expect `'A b'`.",
        ("label", "gives", "'A b'"),
    ),
    (
        code(">>> label('ab cd')\n'AB CD'") + "It should say `cd` instead of `CD`.",
        ("label", "gives", "'AB cd'"),
    ),
    (
        code("first([])\nprint('done')") + "IndexError! It should just carry on.",
        ("first([])", "completes", ""),
    ),
    (code("first([])\nprint('done')") + "IndexError! It should return None.", ("first([])", "gives", "None")),
    (code(">>> double(5)\n7\n>>> double(2)\n4") + "Expected `10` for the first and `4` for the second.", TEN),
    (SESSION + "Per the spec this is `10`.", TEN),
    (SESSION + "In Python 2 the output was `10`.", TEN),
    (
        code(">>> checked(-1)\nShopError: must be positive\n>>> double(-1)\n1")
        + "It should raise the same error.",
        ("double(-1)", "raises", "ShopError"),
    ),
    (SESSION + "I didn't expect 7. I expected 10.", TEN),
    (SESSION + "I don't think it should return 7; it should return 10.", TEN),
    (CRASH + "I wouldn't expect it to raise.", ("first([])", "completes", "")),
    (CRASH + "No `IndexError` should be raised.", ("first([])", "completes", "")),
    (CRASH + "A `ShopError` should be raised.", ("first([])", "raises", "ShopError")),
    (SESSION + "Instead of 10 it gives 7.", TEN),
    (SESSION + "Instead of 7, it should give 10.", TEN),
    (SESSION + "Instead of the expected 10, it gives 7.", TEN),
    (CRASH + "Instead of raising IndexError, it should return None.", ("first([])", "gives", "None")),
]


def shop_with(body):
    tests = "from shop import double\ndef test_bad(): assert double(5) == 10\n"
    return {"shop.py": SHOP.replace("return n + 2", body), "test_shop.py": tests}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    bodies = {
        "base": "return n + 2",
        "right": "return n * 2",
        "wrong": "return n",
        "constant": "return 10",
        "killed": "import os; os._exit(0)",
        "exits": "raise SystemExit(0)",
    }
    with evaluators_of(tmp_path_factory, *map(shop_with, bodies.values())) as opened:
        yield dict(zip(bodies, opened, strict=True))


def reproduced(trees, text, **given):
    return Reproducer(trees["base"], supplied(parse_issue(text), **given)).reproduction()


@pytest.mark.parametrize(("text", "wanted"), UNDERSTOOD, ids=range(len(UNDERSTOOD)))
def test_the_wanted_behaviour_is_found(trees, text, wanted):
    reproduction = reproduced(trees, text)
    assert reproduction.status == "reproduced", reproduction.reason
    (example,) = reproduction.examples
    (check,) = (check for check in example.checks if check.broken and not check.weak)
    assert wanted[0] in example.steps[check.step].source
    assert (check.relation, check.value) == wanted[1:]


@pytest.mark.parametrize("text", [CRASH, SESSION + "That looks wrong."], ids=["traceback", "output"])
def test_showing_only_what_is_wrong_is_a_weak_expectation(trees, text):
    (example,) = reproduced(trees, text).examples
    assert example.weak


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (code(">>> double(2)\n5") + "It should be 4.", "already_passes"),
        (code("assert double(2) == 4"), "already_passes"),
        (code("first([1])") + output("Traceback (most recent call last):\nIndexError: no"), "cannot_run"),
        (code("double(2)") + "Please make this faster. It should work well.", "cannot_run"),
        (code(">>> double(5)\n99") + "It should be 10.", "cannot_run"),
        (code(">>> double(5)\n99") + "Wrong!", "cannot_run"),
        (code("import no_such_package\nno_such_package.run()") + "It should be 10.", "cannot_run"),
        (code("first([])") + output("Traceback (most recent call last):\nKeyError: 3"), "cannot_run"),
        (code("double(1).size") + output("AttributeError: no cart is open in this shop"), "cannot_run"),
        ("The manual should have 3 chapters.", "no_example"),
        (code("assert double(5) == 7") + "This passes. It should be 10.", "cannot_run"),
        (code(">>> double(2)\n5") + "Twice 2 is 4.", "cannot_run"),
    ],
    ids=range(12),
)
def test_an_example_counts_only_if_it_fails_as_reported(trees, text, status):
    assert reproduced(trees, text).status == status


def test_a_line_that_was_right_must_stay_right(trees):
    examples = reproduced(trees, SESSION + "It should be 10.").examples
    assert trial_of(examples, trees["right"]).passed
    trial = trial_of(examples, trees["constant"])
    assert (trial.passed, trial.detail) == (False, "`double(2)` should give 4, but gives 10")


@pytest.mark.parametrize("body", ["killed", "exits"])
def test_exiting_early_is_no_pass(trees, body):
    examples = reproduced(trees, code("assert double(5) == 10")).examples
    assert not trial_of(examples, trees[body]).passed


def test_the_lines_and_frames_of_the_failure_are_known(trees):
    reproduction = reproduced(trees, CRASH)
    line = SHOP.split("\n").index("    return items[0]") + 1
    assert reproduction.executed == {"shop.py": {line}}
    assert [(frame.path, frame.line, frame.function) for frame in reproduction.frames] == [
        ("shop.py", line, "first")
    ]


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("Doubling is off", {"test": ["test_shop.py::test_bad"]}),
        ("Doubling is off", {"repro": "python -c 'import shop; assert shop.double(5) == 10'"}),
        ("Doubling is off", {"hint": "`double(5)` should be 10"}),
        ("`test_shop.py::test_bad` fails", {}),
        (code("@pytest.mark.parametrize('n', [2, 5])\ndef test_it(n):\n    assert double(n) == 2 * n"), {}),
    ],
    ids=["test", "repro", "hint", "test id", "parametrised"],
)
def test_tests_and_commands_are_examples(trees, text, given):
    reproduction = reproduced(trees, text, **given)
    assert reproduction.status == "reproduced", reproduction.reason
    assert trial_of(reproduction.examples, trees["right"]).passed
    assert not trial_of(reproduction.examples, trees["wrong"]).passed


def test_a_test_that_does_not_exist_is_named(trees):
    with pytest.raises(BadInput, match=r"test_shop\.py::test_gone"):
        reproduced(trees, "Off", test=["test_shop.py::test_gone"])


def test_an_example_becomes_a_test(trees):
    (example,) = reproduced(trees, SESSION + "It should be 10.").examples
    assert as_test(example, "test_double") == (
        "from shop import double\n\n\ndef test_double():\n"
        "    assert double(2) == 4\n    assert double(5) == 10\n"
    )


def test_watching_does_not_disturb_a_lazy_object(trees):
    lazy = "class Lazy:\n    shown = 0\n    def __repr__(self):\n        Lazy.shown += 1\n        return ''\n"
    text = code(f"{lazy}lazy = Lazy()\nassert double(Lazy.shown) == 2")
    assert reproduced(trees, text).status == "already_passes"


def test_a_silent_worker_is_a_failure_and_not_a_skip(trees, monkeypatch):
    monkeypatch.setattr(Job, "send", lambda job, request: None)
    monkeypatch.setattr(Job, "receive", lambda job, timeout: None)
    with pytest.raises(CannotFinish, match="doesn't answer"):
        reproduced(trees, code("assert double(6) == 12"))
