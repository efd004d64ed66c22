"""The independent test: what is kept, and how it judges."""

from dataclasses import replace

import pytest

from fixer_bot import loop
from fixer_bot.generators.model import ModelGenerator
from fixer_bot.generators.model import tester as testing
from fixer_bot.generators.shipping import WithIndependentTests
from fixer_bot.repo.change import Change
from fixer_bot.results import Review
from fixer_bot.reviewers.independent import Independent, IndependentTests
from fixer_bot.reviewers.panel import built_in, review_change
from tests.generators.model.test_generator import CART, FIX, FIXED, SUBMIT, VAGUE, edit
from tests.model_server import ModelServer, block, calls, failure

TEST = "from cart import total\n\n\ndef test_refund():\n    assert total(5, -1) == 4\n"
KEPT = IndependentTests({"test_cart.py": TEST.encode()}, ("test_cart.py::test_refund",), ())
HALF = FIX.replace("price + tax", "price + abs(tax)")


def written(test):
    return block("test_cart.py", "", test.rstrip())


@pytest.fixture
def context(project):
    return project.commit({"cart.py": CART}).context(VAGUE, run=True)


def revised(context, generator, write):
    def judge(change, context):
        return Review((Independent(write).review(change, context),))

    return loop.revise(generator, lambda change, context: change, judge, context, 3)


def test_it_never_sees_the_patch_and_stops_half_a_fix(context):
    passing, whole = written(TEST.replace("== 4", "== 6")), "<revert>test_cart.py</revert>\n" + written(TEST)
    with ModelServer(HALF, FIX) as fixer, ModelServer(passing, whole) as writer:
        write = testing.Tester(writer.model(), is_required=True).write
        first, second = revised(context, ModelGenerator(fixer.model()), write).attempts

    assert "Not kept: on the project as it was, all 1 pass" in writer.last_said(1)
    assert (len(writer.requests), "abs(" in writer.sent(1)) == (2, False)
    assert first.review.blocked_by == ("independent/fails",)
    assert "assert total(5, -1) == 4" in fixer.last_said(1)
    assert [proof.kind for proof in second.review.proof] == ["independent-test"]
    assert second.paths == ("cart.py",)


def test_a_test_that_its_writers_own_fix_fails_is_not_kept_nor_is_that_fix(context):
    mistaken = calls(edit("- tax", "+ tax"), edit("", TEST.replace("== 4", "== 3"), "test_cart.py"), SUBMIT)
    with ModelServer(mistaken, calls(edit("== 3", "== 4", "test_cart.py"), SUBMIT)) as writer:
        tests = testing.Tester(writer.model(), is_required=True).write(context)
    assert "don't pass with your own trial fix" in writer.last_said(1)
    assert tests == KEPT


def test_a_dispute_holds_the_patch(context):
    with ModelServer(HALF, "<dispute>A tax is never negative.</dispute>") as fixer:
        ending = revised(context, ModelGenerator(fixer.model()), lambda context: KEPT)
    review = ending.attempts[-1].review
    (hold,) = review.holds
    assert (ending.stop_reason, hold.rule, review.proof) == ("passed", "independent/disputed", ())
    assert "A tax is never negative." in hold.message


def test_a_patch_cannot_change_what_the_test_runs_with(context):
    cheat = b"import cart\ncart.total = lambda price, tax: 4\n"
    candidate = context.base.edited({"conftest.py": cheat, "test_cart.py": b"def test_refund(): pass\n"})
    verdict = Independent(lambda context: KEPT).review(Change.between(context.base, candidate), context)
    assert verdict.status == "failed"


def test_it_can_ship_with_the_patch(context):
    with ModelServer(FIX) as fixer:
        WithIndependentTests(ModelGenerator(fixer.model()), lambda context: KEPT).generate(context)
    assert (context.draft().text("cart.py"), context.draft().text("test_cart.py")) == (FIXED, TEST)


def test_a_test_that_could_not_be_written_is_no_tick_and_no_proof(context):
    change = Change.between(context.base, context.base.edited({"cart.py": FIXED.encode()}))
    with ModelServer(failure(404, "gone")) as writer:
        reviewer = Independent(testing.Tester(writer.model(), is_required=False).write)
        by_the_engine = reviewer.review(change, context)
        context.model_drafts.add(change.candidate)
        rehearsed = reviewer.review(change, replace(context, ask_models=False))
        assert (by_the_engine.status, rehearsed.status, writer.requests) == ("skipped", "skipped", [])
        verdict = reviewer.review(change, context)
    assert (verdict.status, verdict.proof, bool(verdict.unchecked)) == ("skipped", (), True)


IN_TEST, IN_CODE = 'File "tests/test_cart.py", line 5', "tests/test_cart.py:5: in test\ncart.py:2: in total"


@pytest.mark.parametrize(
    ("message", "traceback", "is_reported", "is_slip"),
    [
        ("assert 6 == 4", IN_TEST, True, False),
        ("Failed: DID NOT RAISE <class 'ValueError'>", IN_TEST, True, False),
        ("KeyError: 3", IN_CODE, True, False),
        ("TypeError: total() got an unexpected keyword argument 'rounding'", IN_TEST, True, False),
        ("ImportError: cannot import name 'rounding' from 'cart' (cart.py)", IN_TEST, True, False),
        ("AttributeError: module 'cart' has no attribute 'totl'", IN_TEST, False, True),
        ("NameError: name 'Decimal' is not defined", IN_TEST, False, True),
        ("TypeError: total() takes 1 positional argument but 2 were given", IN_TEST, False, True),
        ('TypeError: can only concatenate list (not "Cart") to list', IN_TEST, False, False),
        ("TypeError: bad operand", IN_CODE, False, False),
    ],
)
def test_why_a_test_fails(message, traceback, is_reported, is_slip):
    issue = "`cart.total` raises KeyError, and should take `rounding`."
    assert testing.is_reported(message, issue) == is_reported
    assert testing.is_slip(message, traceback, issue) == is_slip


BOTH = TEST + "\n\ndef test_tax():\n    assert total(5, 1) == 6\n"
TAX, REFUND = "test_cart.py::test_tax", "test_cart.py::test_refund"
SPLIT = IndependentTests({"test_cart.py": BOTH.encode()}, (REFUND, TAX), (), further=(REFUND,))


def test_the_writer_says_which_tests_are_of_the_issues_own_cases(context):
    mistaken = written(BOTH) + "\n<stated>test_taxes</stated>"
    with ModelServer(mistaken, f"<submit>Both.</submit><stated>{TAX}</stated>") as writer:
        tests = testing.Tester(writer.model(), is_required=True).write(context)
    assert "`stated` names test_taxes" in writer.last_said(1)
    assert (set(tests.failing), tests.further) == ({TAX, REFUND}, (REFUND,))


@pytest.mark.parametrize("mends", [True, False])
def test_a_further_case_only_warns_and_the_fixer_is_shown_it_once(context, mends):
    half = calls(
        edit("- tax", "+ abs(tax)"),
        edit("", TEST.replace("-1", "-0").replace("4", "5"), "test_own.py"),
        SUBMIT,
    )
    answer = calls(edit("abs(tax)", "tax"), SUBMIT) if mends else calls(SUBMIT)
    with ModelServer(half, answer) as fixer:
        (attempt,) = revised(context, ModelGenerator(fixer.model()), lambda context: SPLIT).attempts
    assert "assert total(5, -1) == 4" in fixer.last_said(1)
    assert [found.rule for found in attempt.findings] == ([] if mends else ["independent/further-case"])
    (proof,) = attempt.review.proof
    assert (attempt.review.passed, REFUND in proof.detail) == (True, mends)


@pytest.mark.parametrize("file", ["test_cart.py", "test_other.py"])
def test_an_old_expectation_that_the_writer_corrects_too_holds_nothing(project, file):
    old = TEST.replace("== 4", "== 6")
    context = project.commit({"cart.py": CART, "test_cart.py": old}).context(VAGUE, run=True)
    candidate = context.base.edited({"cart.py": FIXED.encode(), "test_cart.py": TEST.encode()})
    tests = IndependentTests({file: TEST.encode()}, (f"{file}::test_refund",), ())
    reviewers = [*built_in(["tests"]), Independent(lambda context: tests)]
    review = review_change(Change.between(context.base, candidate), context, reviewers)
    assert [found.rule for found in review.findings] == ["tests/expectation-changed"]
    assert bool(review.holds) == (file != "test_cart.py")
