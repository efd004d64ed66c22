"""The pure parts of weighing, by table."""

from dataclasses import fields, replace

import pytest

from fixer_bot.behaviour.variations import Variation
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.generators.engine.suspects.observed import Knowledge
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.weighing import questions, removals
from fixer_bot.generators.engine.weighing.conduct import Contrast, Probe, Seen, disagreements, meant_for
from fixer_bot.generators.engine.weighing.decision import Doubt, Standing, Survivor, with_red_tests_counted
from fixer_bot.generators.engine.weighing.merits import Coincidence, Merits, weights
from fixer_bot.python.source import Source

SOURCE = Source.of("m.py", "a\nb\n")


def seen(text):
    """`IndexError!` is a crash, `ValueError!!` a refusal, and `str: 1` a value with its type."""
    if text.endswith("!"):
        return Seen(text.rstrip("!"), "", text.rstrip("!"), text.endswith("!!"))
    kind, _, value = text.rpartition(": ")
    return Seen(value, kind)


def conduct(*results):
    """One statement for each variation; the first is the example."""
    return {Probe(number, 0): seen(text) for number, text in enumerate(results)}


def contrast(before, after):
    return Contrast(conduct(*before), conduct(*after))


def survivor(prior, *results, line=0, **more):
    site = Site(SOURCE, SOURCE.statements[line], Knowledge({}))
    return Survivor(Candidate((Edit(site, (), kind="flag"),), prior), conduct(*results), **more)


@pytest.mark.parametrize(
    ("before", "after", "merit", "counts"),
    [
        (["6", "7", "8"], ["0", "7", "8"], "other_changes", False),
        (["6", "6", "8"], ["0", "0", "8"], "other_changes", False),
        (["6", "7", "8"], ["0", "1", "8"], "other_changes", True),
        (["6", "7", "8"], ["0", "0", "0"], "variety_lost", True),
        (["6", "7", "8"], ["0", "1", "2"], "variety_lost", False),
        (["KeyError!", "KeyError!"], ["0", "KeyError!"], "crashes_left", True),
        (["KeyError!", "KeyError!"], ["0", "ValueError!!"], "crashes_left", False),
        (["KeyError!", "TypeError!"], ["0", "TypeError!"], "crashes_left", False),
        (["in parts", "as a whole"], ["as a whole", "in parts"], "moves_the_bug", True),
        (["in parts", "as a whole"], ["as a whole", "as a whole"], "moves_the_bug", False),
        (["False", "True"], ["True", "False"], "moves_the_bug", False),
        (["False", "1"], ["True", "1"], "is_yes_or_no", True),
        (["False", "1"], ["7", "1"], "is_yes_or_no", False),
        (["ValueError!!", "ValueError!!"], ["1", "2"], "ends_a_refusal", True),
        (["ValueError!!", "ValueError!!"], ["1", "ValueError!!"], "ends_a_refusal", False),
    ],
)
def test_what_a_change_of_conduct_counts_as(before, after, merit, counts):
    assert bool(getattr(contrast(before, after), merit)) == counts


@pytest.mark.parametrize(
    ("now", "refusal_is_wanted", "counts"),
    [
        ("ValueError!!", True, False),
        ("ValueError!!", False, True),
        ("KeyError!", True, True),
        ("2", False, False),
    ],
)
def test_only_a_wanted_refusal_excuses_a_new_exception(now, refusal_is_wanted, counts):
    assert bool(contrast(["1", "2"], ["3", now]).new_crashes(refusal_is_wanted=refusal_is_wanted)) == counts


@pytest.mark.parametrize(
    ("unpatched", "is_a_disagreement"),
    [("5", True), ("KeyError!", True), ("ValueError!!", True), ("TypeError!", False)],
)
def test_rivals_disagree_only_on_inputs_that_the_code_was_meant_for(unpatched, is_a_disagreement):
    meant = meant_for(conduct("KeyError!", unpatched), {0})
    one, other = (Contrast.of(meant, conduct("0", result), {0}).after for result in ("1", "2"))
    assert bool(disagreements(one, other)) == is_a_disagreement


@pytest.mark.parametrize(
    ("example", "other", "had_a_job"),
    [
        (("'-.25'", "'-0.25'"), ("'-.5'", "'-0.5'"), False),
        (("'-.25'", "'-0.25'"), ("'1e-5'", "'1e-05'"), True),
        (("'a'", "' a'"), ("'bc'", "' bc'"), False),
        (("'a'", "' a'"), ("'a'", "'a '"), True),
        (("str: '1.2'", "Version: Version(1, 2)"), ("str: '3'", "Version: Version(3)"), False),
        (("1", "2"), ("1", "KeyError!"), True),
        (("1", "2"), ("KeyError!", "[]"), False),
        (("ValueError!!", "1"), ("ValueError!!", "2"), True),
    ],
)
def test_removed_code_had_a_job_where_another_input_changes_in_another_way(example, other, had_a_job):
    assert bool(removals.unasked(contrast(*zip(example, other, strict=True)))) == had_a_job


@pytest.mark.parametrize(("second", "counts"), [("61", False), ("4", True)])
def test_an_edit_that_is_right_only_once_has_a_side_effect(second, counts):
    assert contrast(["4", "4"], ["61", second]).has_side_effect([(Probe(0, 0), Probe(1, 0))]) == counts


JOB = {"merits": Merits(removed_code_had_a_job=True), "doubt": Doubt("job", Probe(1, 0))}


@pytest.mark.parametrize(
    ("survivors", "untried", "winner"),
    [
        ([survivor(0.5, "0", "1")], 0, 0),
        ([survivor(0.002, "0", "1")], 0, None),
        ([survivor(0.5, "0", "1")], 1.5, None),
        ([survivor(0.5, "0", "1"), survivor(0.4, "0", "2")], 0, None),
        ([survivor(0.4, "0", "1"), survivor(0.5, "0", "1")], 0, 1),
        ([survivor(0.5), survivor(0.5)], 0, None),
        ([survivor(0.5, "0", "KeyError!"), survivor(0.4, "0", "TypeError!")], 0, 0),
        ([survivor(0.9, "0", "1", merits=Merits(side_effect=True)), survivor(0.5, "0", "2")], 0, 1),
        ([survivor(0.5, "0", "1"), survivor(0.3, "0", "2", mended=frozenset("t"))], 0, 1),
        ([survivor(0.05, "0", "1"), survivor(0.001, "0", "2", mended=frozenset("t"))], 0, 0),
        ([survivor(0.9, "0", "1", doubt=Doubt("pair"))], 0, None),
        ([survivor(0.9, "0", "1", doubt=Doubt("half")), survivor(0.5, "0", "1")], 0, 1),
        ([survivor(0.9, "0", "1"), survivor(0.1, "0", "1", **JOB)], 0, None),
    ],
    ids=[
        "alone",
        "unlikely",
        "much untried",
        "close rivals",
        "alike",
        "nothing to compare on",
        "two ways to fail",
        "side effect",
        "red test",
        "red test mended by chance",
        "in doubt",
        "equal with no doubt",
        "disguised removal",
    ],
)
def test_which_survivor_is_written(survivors, untried, winner):
    found = Standing.of(with_red_tests_counted(survivors), untried).winner
    assert (found and found.candidate) is (None if winner is None else survivors[winner].candidate)


def test_every_merit_has_a_weight_and_no_weight_is_left_over():
    assert weights().keys() == {field.name for signs in (Merits, Coincidence) for field in fields(signs)}


VARIATIONS = [Variation(["f(1)"]), Variation(["f(1000000)"], 0), Variation(["f(2)"], 0)]


def test_the_question_is_the_shortest_input_that_parts_the_rivals():
    standing = Standing.of([survivor(0.5, "0", "'a'", "[1, 2]"), survivor(0.4, "0", "'b'", "KeyError!")])
    asked = questions.open_point(standing.rivals, VARIATIONS, {}).question
    assert (asked.code, asked.choices) == (("f(1000000)",), ("'a'", "'b'"))
    standing = Standing.of([survivor(0.5, "0", "'a'", "1"), survivor(0.4, "0", "'b'", "2")])
    assert questions.open_point(standing.rivals, VARIATIONS, {}).question.code == ("f(2)",)


@pytest.mark.parametrize(
    ("answer", "prior"),
    [('"a"', 0.5), ("a", 0.5), ("[1,2]", 0.4), ("KeyError", 0.3), ("1", None), ("True", 0.2)],
)
def test_an_answer_decides(answer, prior):
    results = {0.5: "'a'", 0.4: "[1, 2]", 0.3: "KeyError!", 0.2: "True"}
    standing = Standing.of(survivor(prior, "0", result) for prior, result in results.items())
    winner = questions.answered(standing, Probe(1, 0), answer).winner
    assert (winner and winner.candidate.prior) == prior


def test_a_person_can_say_that_removed_code_did_harm_there_too():
    standing = Standing.of([replace(survivor(0.9, "0", "'1e-05'"), **JOB)])
    point = questions.open_point(standing.rivals, VARIATIONS, conduct("1", "'1e-5'"))
    assert point.question.choices == ("'1e-05'", "'1e-5'")
    assert questions.answered(standing, point.probe, "'1e-05'").winner
    assert not questions.answered(standing, point.probe, "'1e-5'").solutions
