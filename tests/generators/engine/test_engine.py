"""The engine on small projects, with real workers."""

import math
import re
import textwrap
from dataclasses import replace
from types import SimpleNamespace

import pytest

from fixer_bot.budget import Budget
from fixer_bot.context import Declined, Draft, Recall
from fixer_bot.generators.engine import RepairEngine, repair
from fixer_bot.generators.engine.weighing.survivors import Survivors
from fixer_bot.issue.reading import supplied
from fixer_bot.repo.change import Change
from fixer_bot.running.runner import Runner


def issue(*asserts, title="Wrong result"):
    return f"# {title}\n\n```python\nfrom shop import *\n" + "\n".join(asserts) + "\n```\n"


def context_for(project, code, text, files=None, **fields):
    project.commit({"shop.py": textwrap.dedent(code).lstrip("\n"), **(files or {})})
    context = project.context(text, run=True, **fields)
    context.start_from(context.base)
    return context


def repaired(project, code, text, files=None):
    context = context_for(project, code, text, files)
    answer = RepairEngine().generate(context)
    assert isinstance(answer, Draft), answer
    return context.draft().text("shop.py")


SHIPPING = """
def shipping(total):
    if total > 50:  # free from 50 on
        return 0
    return 5
"""
AT_FIFTY = issue("assert shipping(50) == 0", "assert shipping(49) == 5")


def test_it_fixes_a_boundary_and_keeps_every_other_byte(project):
    saved = b"\xef\xbb\xbf" + SHIPPING.strip().replace("\n", "\r\n").encode()
    context = context_for(project, "", AT_FIFTY, {"shop.py": saved})
    draft = RepairEngine().generate(context)
    assert (draft.kind, draft.summary) == (
        "comparison",
        "In shipping, change a comparison: `if total >= 50: # free from 50 on`.",
    )
    assert context.draft().read("shop.py") == saved.replace(b">", b">=")


def test_it_synthesises_a_guard_from_the_values_seen(project):
    code = "def cheapest(prices):\n    ordered = sorted(prices)\n    return ordered[0]\n"
    fixed = repaired(project, code, issue("assert cheapest([]) is None", "assert cheapest([3, 2]) == 2"))
    assert "    if not " in fixed and "        return None\n" in fixed


def test_it_repairs_a_pattern_that_is_compiled_on_import(project):
    code = r"""
    import re

    CODE = re.compile(r"[A-Z]+-\d")

    def code_in(text):
        return CODE.search(text)[0]
    """
    assert r'r"[A-Z]+-\d+"' in repaired(project, code, issue("assert code_in('see AB-123.') == 'AB-123'"))


def test_it_ends_a_hang(project):
    code = """
    def digits(number):
        count = 0
        while number >= 0:
            number //= 10
            count += 1
        return count
    """
    text = issue("assert digits(123) == 3", title="digits hangs")
    assert "while number > 0:" in repaired(project, code, text)


def test_it_sees_through_a_cache_and_into_a_closure(project):
    code = """
    import functools

    def taxed(price_of):
        def wrapper(item):
            return price_of(item) - price_of(item) // 10
        return wrapper

    @functools.lru_cache
    @taxed
    def price(item):
        return len(item) * 100
    """
    assert "price_of(item) + price_of(item) // 10" in repaired(
        project, code, issue("assert price('ab') == 220")
    )


def test_it_makes_the_same_edit_at_a_twin_site_that_the_example_never_runs(project):
    code = """
    def first_page(items, size):
        return list(items[: size - 1])

    def first_page_of_keys(items, size):
        return list(items[: size - 1])
    """
    assert "- 1" not in repaired(project, code, issue("assert first_page([4, 5, 6, 7], 3) == [4, 5, 6]"))


def test_it_pairs_edits_that_each_mend_a_part(project):
    code = SHIPPING + "\ndef dearest(prices):\n    return min(prices)\n"
    text = issue("assert shipping(50) == 0", "assert shipping(49) == 5", "assert dearest([1, 9, 4]) == 9")
    fixed = repaired(project, code, text)
    assert "total >= 50" in fixed and "max(prices)" in fixed


TIE = "def pick(low, high, other):\n    note = (low, high, other)\n    return low\n"


def test_where_candidates_disagree_it_asks_and_carries_on_from_the_answer(project):
    asked = []

    def as_if_other_were_meant(question):
        asked.append(question)
        return str(eval(question.code[-1], {"pick": lambda low, high, other: other}))

    context = context_for(project, TIE, issue("assert pick(1, 7, 7) == 7"), ask=as_if_other_were_meant)
    assert isinstance(answer := RepairEngine().generate(context), Draft), answer
    assert "return other" in context.draft().text("shop.py")
    assert len(set(asked[0].choices)) == 2


def test_with_nobody_to_ask_a_red_test_leaves_reviewed_rivals_that_approve_can_take(project):
    tests = "from shop import pick\n\n\ndef test_it():\n    assert pick(1, 7, 7) == 7\n"
    project.commit({"shop.py": TIE, "test_shop.py": tests})
    code, result = project.json("fix", "--test", "test_shop.py::test_it")
    assert (code, project.read("shop.py")) == (1, TIE)
    assert "add to the issue what `pick(1, " in result["reason"] and len(result["question"]["choices"]) == 2
    rivals = {rival["patch"].split()[-1]: rival for rival in result["rivals"]}
    assert rivals.keys() == {"high", "other"}
    assert "--alternative 1" in project.run("approve", "last").stderr
    assert "it has 1, 2" in project.run("approve", "last", "--alternative", 3).stderr
    assert project.run("approve", "last", "--alternative", rivals["other"]["alternative"]).returncode == 0
    assert project.read("shop.py") == TIE.replace("return low", "return other")
    assert project.run("undo", "last").returncode == 0 and project.read("shop.py") == TIE


def test_code_that_has_a_job_is_not_removed(project):
    code = 'def short(number):\n    return f"{number:.3g}".replace("-0", "-")\n'
    answer = RepairEngine().generate(context_for(project, code, issue("assert short(-0.25) == '-0.25'")))
    assert "has a job" in answer.reason and answer.rivals


def test_an_exception_is_not_silenced(project):
    code = """
    def save(order, store):
        store.write(order)
        return True
    """
    text = issue("save({'id': 1}, {})") + "\nThis raises `AttributeError`. It should not raise.\n"
    answer = RepairEngine().generate(context_for(project, code, text))
    assert isinstance(answer, Declined)
    assert any("-    store.write(order)" in patch for patch in answer.alternatives)


def test_with_no_fix_it_says_what_it_understood_where_it_looked_and_what_would_help(project):
    answer = RepairEngine().generate(
        context_for(project, SHIPPING, issue("assert shipping(3) == 'by pigeon'"))
    )
    assert answer.stop_reason == "declined"
    for part in ("Understood: ", "by pigeon", "Looked at: shipping (shop.py)", "What would help: "):
        assert part in answer.reason


def test_with_no_example_there_is_nothing_to_try(project):
    answer = RepairEngine().generate(context_for(project, SHIPPING, "# Shipping is too dear\n\nLower it."))
    assert answer.stop_reason == "nothing_to_try" and "--test" in answer.reason


def test_a_patch_that_a_person_refused_is_not_offered_again_in_other_words(project):
    context = context_for(project, SHIPPING, AT_FIFTY)
    assert isinstance(RepairEngine().generate(context), Draft)
    refused = {Change.between(context.base, context.draft()).fingerprint: "50 is meant to pay"}
    context.start_from(context.base)
    answer = RepairEngine().generate(replace(context, memory=Recall(refused=refused)))
    assert isinstance(answer, Declined)
    assert not any("> 49" in patch for patch in answer.alternatives)


def test_a_supplied_command_is_searched_with(project):
    command = "python -c 'from shop import *; assert (shipping(50), shipping(49)) == (0, 5)'"
    context = context_for(project, SHIPPING, "# Shipping at fifty")
    context = replace(context, issue=supplied(context.issue, repro=command))
    assert isinstance(answer := RepairEngine().generate(context), Draft), answer
    assert "total >= 50" in context.draft().text("shop.py")


def test_a_search_that_the_time_limit_cuts_short_writes_nothing_though_it_has_a_fix(project, monkeypatch):
    context = context_for(project, SHIPPING, AT_FIFTY, budget=Budget(time_limit=1000))
    admit = Survivors.admit

    def admit_and_lose_time(*arguments):
        admit(*arguments)
        monkeypatch.setattr(repair, "time", SimpleNamespace(monotonic=lambda: math.inf))

    monkeypatch.setattr(Survivors, "admit", admit_and_lose_time)
    answer = RepairEngine().generate(context)
    assert answer.stop_reason == "budget" and "cut the search short" in answer.reason
    assert "total >= 50" in answer.alternatives[0]


def test_the_next_candidate_answers_a_review_that_refuses_the_first(project):
    check = "[tool.fixer-bot]\nchecks = [\"! grep -q '>=' shop.py\"]\n"
    project.commit({"shop.py": SHIPPING, "pyproject.toml": check})
    code, result = project.json("fix", "-", stdin=AT_FIFTY)
    assert (code, len(result["attempts"]), result["evidence"]) == (0, 2, "reproduced")
    assert ">=" in result["attempts"][0]["patch"] and ">=" not in project.read("shop.py")


def test_with_no_sandbox_a_candidate_cannot_delete_what_the_example_only_names(project, tmp_path):
    (kept := tmp_path / "kept.txt").write_text("precious")
    code = """
    import os

    def tidy(draft, original):
        open(draft, "w").close()
        os.remove(draft)
    """
    only_deleting_it_would_pass = [
        f"tidy('draft.txt', {str(kept)!r})",
        f"assert not os.path.exists({str(kept)!r})",
    ]
    context = context_for(project, code, issue(*only_deleting_it_would_pass))
    runner = Runner(context.workspace, context.base, context.python, context.settings, context.budget, "off")
    answer = RepairEngine().generate(replace(context, runner=runner))
    assert re.match(r"none of [1-9]\d* small edits", answer.reason), answer
    assert kept.read_text() == "precious"


def test_tests_that_cannot_be_loaded_do_not_stop_the_search(project):
    files = {"conftest.py": "import os\nos._exit(1)\n", "test_shop.py": "import shop\n"}
    assert "total >= 50" in repaired(project, SHIPPING, AT_FIFTY, files)


def test_a_red_test_that_only_one_candidate_mends_decides(project):
    tests = {"test_shop.py": "from shop import pick\n\ndef test_it():\n    assert pick(1, 2, 9) == 9\n"}
    assert "return other" in repaired(project, TIE, issue("assert pick(1, 7, 7) == 7"), tests)


def test_a_failing_subtest_rules_a_candidate_out_though_another_test_hangs(project):
    tests = """
    import unittest
    from time import sleep
    from shop import pick

    class Picking(unittest.TestCase):
        def test_for_ever(self):
            sleep(1000)

        def test_it(self):
            with self.subTest():
                self.assertEqual(pick(2, 2, 9), 2)
    """
    files = {"test_shop.py": textwrap.dedent(tests)}
    assert "return high" in repaired(project, TIE, issue("assert pick(1, 7, 7) == 7"), files)


def test_a_whole_test_file_with_fixtures_is_searched_with(project):
    code = "def wait(start, attempt):\n    return start + 100 * (attempt + 1)\n"
    tests = """
    from shop import wait

    class TestWaiting:
        def test_it(self, monkeypatch):
            assert [wait(500, 1), wait(500, 2), wait(50, 4)] == [500, 600, 350]
    """
    context = context_for(project, code, "# Too long", {"test_shop.py": textwrap.dedent(tests)})
    issue = supplied(context.issue, test=["test_shop.py"], repro=None, hint=None)
    assert isinstance(answer := RepairEngine().generate(replace(context, issue=issue)), Draft), answer
    assert "(attempt - 1)" in context.draft().text("shop.py")


def test_a_result_is_converted_to_the_collection_that_is_wanted(project):
    code = "def paired(names, prices):\n    return list(zip(names, prices))\n"
    example = ">>> from shop import *\n>>> paired('ab', [3, 4])\n[('a', 3), ('b', 4)]"
    text = f"# paired\n\n```\n{example}\n```\n\nIt should be `{{'a': 3, 'b': 4}}`."
    assert "return dict(" in repaired(project, code, text)


@pytest.mark.parametrize(
    "assertion", ["assert label(3) == '3 items'", "self.assertEqual('3 items', label(3))"]
)
def test_a_red_test_says_what_text_is_wanted_however_it_finds_the_project(project, assertion):
    tests = "import os, sys, unittest\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), '..'))\n"
    tests += "from shop import label\n\n"
    tests += f"class TestIt(unittest.TestCase):\n    def test_it(self):\n        {assertion}\n"
    project.commit(
        {"shop.py": 'def label(count):\n    return f"{count} itmes"\n', "tests/test_shop.py": tests}
    )
    project.run("fix", "--test", "tests/test_shop.py")
    assert "{count} items" in project.read("shop.py")
