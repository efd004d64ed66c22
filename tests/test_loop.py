"""The loop's own decisions, with a judge that counts the word `bad`."""

import pytest

from fixer_bot import Declined, Draft, Finding, Review, Verdict
from fixer_bot.budget import Budget
from fixer_bot.generators.chain import Chain
from fixer_bot.issue.example.finding import example_from_script
from fixer_bot.loop import revise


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
    text = change.candidate.text("a.txt")
    findings = (Finding("lint/bad", "error", "a.txt", 1, "Bad."),) * text.count("bad")
    return Review((Verdict(findings), Verdict(ran="error" if "crash" in text else "yes")))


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
