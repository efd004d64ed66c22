"""Each review starts the tests twice, so one review serves many assertions. The rules carry more examples."""

import ast

from fixer_bot.behaviour.plan import Edits
from fixer_bot.behaviour.replays import compare, differing_input
from fixer_bot.repo.change import Change
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.reviewers.behaviour import Behaviour

BEFORE = """\
import functools
import itertools
import os
import re
import time

SEPARATOR = re.compile(" *, *")
calls = itertools.count()


class Basket:
    def label(self, name):
        return name[:1]

    def size(self, items):
        return len(items)


class Cart(Basket):
    def __init__(self):
        self.__items = []

    def add(self, item, count=1):
        self.__items += [item] * count
        return len(self.__items)

    def label(self, name):
        return super().label(name).upper()


@functools.lru_cache
def tags(text):
    return SEPARATOR.split(text)


def words(text):
    yield from text.split()


async def greeting(name: str | None):
    return f"Hello {name or 'you'}"


def steps(n):
    return len(range(0, n, 2))


def _inner(code):
    return code[:1]


def outer(code):
    return _inner(code + "!")


def stamp(n):
    return n, time.time_ns(), next(calls)


def tidy(folder, name):
    if not name:
        os.remove(os.path.join(folder, "keep"))
    return name
"""
EDITS = {
    'compile(" *, *")': 'compile(",")',
    "return super().label(name).upper()": "return name[0].upper()\n\n    def size(self, items):\n"
    "        return items.index(items[-1]) + 1",
    "[item] * count": "[item]",
    "yield from text.split()": "yield text.split()[0]\n    yield from text.split()[1:]",
    "{name or 'you'}": "{name.strip() or 'you'}",
    "return len(range(0, n, 2))": "k = 0\n    while n:\n        n, k = n - 2, k + 1\n    return k",
    "return code[:1]": "return code[0]",
    "return n, time": "return +n, time",
    "    return name\n": "    return name[0] + name[1:]\n",
}
TESTS = """\
import asyncio

from shop import *


def test_cart():
    cart = Cart()
    assert (cart.add("pen"), cart.label("ada"), cart.size([5, 6])) == (1, "A", 2)


def test_text():
    assert tags("a,b") == list(words("a b"))
    assert asyncio.run(greeting("Al")) == "Hello Al"


def test_others(tmp_path):
    (tmp_path / "keep").touch()
    assert (outer("ab"), stamp(1)[0], tidy(str(tmp_path), "x")) == ("a", 1, "x")
    assert (tmp_path / "keep").exists()


def test_steps():
    assert steps(4) == 2
"""


def review(project, before, after, issue=None, **options):
    return project.commit(before).review(Behaviour(), after, issue, run=True, **options)


def said(verdict):
    return [(found.rule.partition("/")[2], found.severity, found.message) for found in verdict.findings]


def test_the_old_code_of_every_kind_of_function_is_run_on_the_tests_own_calls(project):
    after = BEFORE
    for old, new in EDITS.items():
        assert after.count(old) == 1
        after = after.replace(old, new)
    files = {"shop.py": BEFORE, "test_shop.py": TESTS, ".fixer-bot.toml": "test-budget = 300"}
    project.commit(files)
    context = project.context(run=True)
    edits = Edits(Change.between(context.base, context.base.edited({"shop.py": after.encode()})))
    seen = compare(context.runner, edits, (), ["test_shop.py"])
    results = {pair.input: (pair.before.text, pair.after.error or pair.after.text) for pair in seen.pairs}

    assert results["<Cart>.label('')"] == ("''", "IndexError")  # `super()` still works in the old code
    assert results["<Cart>.size([])"] == ("0", "IndexError")  # against the method that it overrides
    assert results["<Cart>.add('pen', count=2)"] == ("2", "1")  # each from a fresh cart
    assert results["tags('a,b *, *')"] == ("['a', 'b *', '*']", "['a', 'b *', ' *']")  # the old constant
    assert results["words('')"] == ("[]", "IndexError")
    assert results["greeting(None)"] == ("'Hello you'", "AttributeError")
    assert results["steps(5)"] == ("3", "Hang")
    inner = next(pair for pair in seen.pairs if pair.input == "_inner('')")
    assert inner.after.crashes and not inner.call.is_direct
    assert not any(pair.input for pair in seen.pairs if pair.call.function in ("stamp", "tidy"))
    assert seen.unsteady and seen.unrepeatable


PRICES = "def average(prices):\n    return sum(prices) // 2\n"
PRICES_TEST = "from shop import average\n\n\ndef test_two():\n    assert average([2, 4]) == 3\n"
BY_LENGTH = PRICES.replace("// 2", "// len(prices)")
AVERAGE_ISSUE = "`average([3, 3, 3])` returns 4 instead of 3."


def test_a_new_crash_blocks_where_a_test_vouches_for_the_old_code(project):
    verdict = review(project, {"shop.py": PRICES, "test_shop.py": PRICES_TEST}, {"shop.py": BY_LENGTH})
    message = "`average([])` now raises ZeroDivisionError"
    assert [(rule, level, text[: len(message)]) for rule, level, text in said(verdict)] == [
        ("new-crash", "error", message)
    ]
    assert verdict.findings[0].place == "shop.py:2"
    assert "test_shop.py::test_two" in verdict.findings[0].hint


def test_it_only_warns_where_the_fix_is_to_divide_and_not_at_all_where_the_issue_asks(project):
    verdict = review(project, {"shop.py": PRICES}, {"shop.py": BY_LENGTH}, AVERAGE_ISSUE)
    assert [found[:2] for found in said(verdict)] == [("new-crash", "warning")]
    asking = f"{AVERAGE_ISSUE}\n\nA ZeroDivisionError is fine where there are no prices."
    assert said(review(project, {}, {"shop.py": BY_LENGTH}, asking)) == []


def test_the_right_fix_of_an_index_that_is_off_by_one_is_not_blocked(project):
    before = "def nth(items, index):\n    return items[index - 1]\n"
    issue = "`nth([1, 2, 3], 1)` returns 1 instead of 2."
    verdict = review(project, {"shop.py": before}, {"shop.py": before.replace(" - 1", "")}, issue)
    assert [found[:2] for found in said(verdict)] == [("new-crash", "warning")]


def test_a_wrapper_that_was_made_before_the_replay_gets_its_old_code_back(project):
    before = (
        "def titled(show):\n    def wrapper(text):\n        return show(text[:1])\n\n    return wrapper\n"
    )
    issue = "```python\n>>> from shop import titled\n>>> @titled\n... def show(text): return text\n"
    issue += ">>> show('ada')\n'a'\n```\nExpected: `'A'`"
    after = before.replace("[:1]", "[0].upper()")
    (crash,) = review(project, {"shop.py": before}, {"shop.py": after}, issue).findings
    assert crash.blocks and crash.message.startswith("`show('')` now raises IndexError")


def test_a_generators_own_test_cannot_excuse_a_crash_but_puts_it_to_a_person(project):
    before = {"shop.py": "def count(text):\n    return int(text) if text.isdigit() else 0\n"}
    test = "import pytest\nfrom shop import count\n\n\ndef test_count():\n    assert count('12') == 12\n"
    test += "    with pytest.raises(ValueError):\n        count('x')\n"
    verdict = review(
        project, before, {"shop.py": "def count(text):\n    return int(text)\n", "test_it.py": test}
    )
    assert [(found.rule, found.blocks, found.needs_approval) for found in verdict.findings] == [
        ("behaviour/new-crash", False, True)
    ]


def test_a_twin_in_the_next_file_is_shown_with_and_without_the_same_edit(project):
    sale = "def sale(price, percent):\n    return price + price * percent // 100\n"
    voucher = "def voucher(total, off):\n    fee = 5\n    return fee + (total + total * off // 100)\n"
    files = {"shop/__init__.py": "", "shop/sale.py": sale, "shop/voucher.py": voucher}
    issue = "`sale(200, 10)` returns 220 instead of 180."
    (twin,) = review(project, files, {"shop/sale.py": sale.replace("+", "-")}, issue).findings
    assert (twin.rule, twin.place) == ("behaviour/twin", "shop/voucher.py:1")
    assert twin.message.endswith("`voucher(200, 10)` gives 225; with the same edit it gives 185")


def test_no_variation_of_a_secret_is_shown(project):
    token = "ghp_" + "Zq8Lw3Nx7Vb2Kd9Rt4Hy" + "6Mc1Pf5Gs0Ja8Ue3"
    before = {"shop.py": "def kind(token):\n    return token[:2]\n"}
    issue = f"```python\n>>> from shop import kind\n>>> kind('{token}')\n'gh'\n```\nExpected: `'ghp'`"
    verdict = review(
        project, before, {"shop.py": "def kind(token):\n    return token[:2] + token[2]\n"}, issue
    )
    assert verdict.status == "skipped"
    assert token[6:14].lower() not in repr(verdict).lower()


def test_a_change_to_words_alone_starts_nothing(project):
    after = 'def average(prices: list):\n    """Of two."""\n    return sum(prices)//2  # down\n'
    verdict = review(project, {"shop.py": PRICES, ".fixer-bot.toml": 'setup = "false"'}, {"shop.py": after})
    assert (verdict.status, verdict.detail) == ("skipped", "no code that was there before has changed")


def test_two_patches_are_told_apart_by_an_input_near_the_example(project):
    context = project.commit({"shop.py": PRICES}).context(AVERAGE_ISSUE, run=True)
    (example,) = reproduce(context.runner, context.issue).examples
    by_length, by_three = (
        context.base.edited({"shop.py": PRICES.replace("2", divisor).encode()})
        for divisor in ("(len(prices) or 1)", "3")
    )
    pair = differing_input(context.runner, by_length, by_three, [example])
    prices = ast.literal_eval(pair.input.removeprefix("average"))
    assert (pair.before.text, pair.after.text) == (str(sum(prices) // len(prices)), str(sum(prices) // 3))
