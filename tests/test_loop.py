"""The loop's own decisions, with a judge that counts the word `bad`."""

import pytest

from fixer_bot import Declined, Draft, Finding, Proof, Review, Verdict
from fixer_bot.budget import Budget
from fixer_bot.generators.chain import Chain
from fixer_bot.issue.example.finding import example_from_script
from fixer_bot.loop import revise

judged = []


class Scripted:
    def __init__(self, *drafts, name="scripted"):
        self.name, self.drafts, self.started_from = name, list(drafts), []

    def generate(self, context):
        file = context.directory / "a.txt"
        self.started_from.append(file.read_text())
        draft = self.drafts.pop(0)
        if isinstance(draft, Declined):
            file.write_text("left over")
            return draft
        file.write_text(draft)
        return None


def judge(change, context):
    judged.append(change.candidate.text("a.txt"))
    text = change.candidate.text("a.txt")
    findings = (Finding("lint/bad", "error", "a.txt", 1, "Bad."),) * text.count("bad")
    proof = (Proof("own-test", "it passes"),) if "proven" in text else ()
    return Review((Verdict(findings, proof=proof), Verdict(ran="error" if "crash" in text else "yes")))


def looped(project, generator, revisions=3, **fields):
    context = project.write({"a.txt": "base"}).context(**fields)
    return revise(generator, lambda change, context: change, judge, context, revisions)


@pytest.mark.parametrize(
    ("drafts", "revisions", "stop_reason", "attempts"),
    [
        (["good"], 3, "passed", 1),
        (["bad 1", "bad 2", "bad 3", "good"], 3, "passed", 4),
        (["bad 1", "bad 2", "bad 3", "bad 4", "good"], 3, "revisions_spent", 4),
        (["bad", "good"], 0, "revisions_spent", 1),
        (["bad 1", "bad 2", "bad 1", "good"], 3, "no_progress", 2),
        (["base", "good"], 3, "no_progress", 0),
        (["crash", "good"], 3, "error", 1),
        (["bad crash", "good"], 3, "passed", 2),
        (["bad", Declined("No idea.")], 3, "declined", 1),
    ],
)
def test_when_the_loop_stops(project, drafts, revisions, stop_reason, attempts):
    ending = looped(project, Scripted(*drafts), revisions)
    assert (ending.stop_reason, len(ending.attempts)) == (stop_reason, attempts)


def test_a_revision_starts_from_the_best_attempt_not_the_last(project):
    generator = Scripted("bad", "bad bad bad", "good")
    scores = [attempt.score for attempt in looped(project, generator).attempts]
    assert generator.started_from == ["base", "bad", "bad"]
    assert 0 < scores[1] < scores[0] < scores[2] <= 1


def test_no_attempt_starts_once_the_time_is_spent(project):
    ending = looped(project, Scripted("good"), budget=Budget(time_limit=1, started=-2))
    assert (ending.stop_reason, ending.attempts) == ("budget", ())


@pytest.mark.parametrize("giving_up", [Declined("No idea."), "base"])
def test_the_next_generator_of_a_chain_starts_clean_and_costs_no_revision(project, giving_up):
    second = Scripted("good", name="second")
    ending = looped(project, Chain([Scripted(giving_up), second]), revisions=0)
    assert (ending.stop_reason, ending.attempts[0].generator, second.started_from) == (
        "passed",
        "second",
        ["base"],
    )


def test_a_chain_leaves_revisions_for_its_last_generator(project):
    chain = Chain([Scripted("bad 1", "bad 2", "bad 3", name="first"), Scripted("good", name="second")])
    assert [attempt.generator for attempt in looped(project, chain).attempts] == ["first", "first", "second"]


@pytest.mark.parametrize(
    ("drafts", "winner"),
    [
        (["proven 1", "proven 2", "proven 3"], "0"),
        (["good 1", "good 2", "proven 3"], "2"),
        (["good 1", "bad proven", Declined("No idea.")], "0"),
    ],
)
def test_a_chain_moves_on_from_an_unproven_patch_and_keeps_it_if_none_is_better(project, drafts, winner):
    judged.clear()
    chain = Chain([Scripted(draft, name=str(number)) for number, draft in enumerate(drafts)])
    (attempt,) = looped(project, chain).attempts
    assert (attempt.generator, attempt.change.candidate.text("a.txt")) == (winner, drafts[int(winner)])
    assert len(judged) == len(set(judged))


def test_each_generator_of_a_chain_has_a_clock_of_its_own(project):
    clocks = []

    class Timed(Scripted):
        def generate(self, context):
            clocks.append(context.budget)
            context.budget.charge(0, None)
            return Declined("No idea.")

    budget = Budget(time_limit=9000)
    looped(project, Chain([Timed(), Timed(), Timed()]), budget=budget)
    assert [round(clock.time_limit, -2) for clock in clocks] == [3000, 4500, 9000]
    assert budget.started < clocks[0].started < clocks[1].started
    assert budget.unpriced


def test_a_generators_own_example_is_no_evidence(project):
    class Inventive(Scripted):
        def generate(self, context):
            super().generate(context)
            return Draft(example=example_from_script("assert True"))

    def reproducing(change, context):
        assert len(context.issue.examples) == 1
        return Review((Verdict(evidence="reproduced"),))

    context = project.write({"a.txt": "base"}).context("It is wrong")
    ending = revise(Inventive("good"), lambda change, context: change, reproducing, context, 0)
    assert ending.attempts[0].review.evidence == "reviewed"
