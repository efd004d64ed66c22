"""Choosing among drafts, with a judge that passes them all."""

import pytest

from fixer_bot import Draft, Proof, Review, Verdict, loop
from fixer_bot.generators.candidates import Candidates
from tests.generators.model.test_generator import CART, FIXED, ISSUE, VAGUE

RIGHT = {"cart.py": FIXED}
ALSO_RIGHT = {"cart.py": CART.replace("price - tax", "tax + price")}
WRONG = {"cart.py": CART.replace("- tax", "+ max(tax, 1)")}
TESTED = RIGHT | {
    "test_cart.py": "from cart import total\n\n\ndef test_zero():\n    assert total(1, 0) == 1\n"
}


class Writing:
    name = "writing"

    def __init__(self, files):
        self.files, self.was_asked = files, False

    def generate(self, context):
        self.was_asked = True
        for path, content in self.files.items():
            (context.directory / path).write_text(content)
        return Draft()


def chosen(project, generators, proof=(), issue=ISSUE):
    context = project.commit({"cart.py": CART}).context(issue, run=True)
    review = Review((Verdict(proof=proof),))
    ending = loop.revise(Candidates(generators), lambda change, _: change, lambda *_: review, context, 0)
    return ending.attempts[0]


@pytest.mark.parametrize(
    "drafts", [(WRONG, TESTED), (WRONG, RIGHT, ALSO_RIGHT)], ids=["a test", "a majority"]
)
def test_what_decides_between_drafts(project, drafts):
    attempt = chosen(project, list(map(Writing, drafts)))
    assert (attempt.change.candidate.text("cart.py"), attempt.review.holds) == (FIXED, ())


def test_where_nothing_decides_the_patch_is_held_with_the_input(project):
    test = {"test_cart.py": TESTED["test_cart.py"].replace("(1, 0) == 1", "(10, 2) == 12")}
    (hold,) = chosen(project, [Writing(WRONG), Writing(RIGHT | test)], issue=VAGUE).review.holds
    assert (hold.rule, "total(" in hold.message) == ("independent/candidates-differ", True)


def test_no_more_is_drafted_once_the_proof_is_strong(project):
    second = Writing(WRONG)
    chosen(project, [Writing(RIGHT), second], (Proof("independent-test", "it passes"),))
    assert not second.was_asked
