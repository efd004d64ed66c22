"""What docs/python-api.md offers."""

import inspect
from operator import attrgetter

import pytest

import fixer_bot
from fixer_bot import events
from tests.release.pins import missing, pinned
from tests.release.sample import BUGGY, FIXED

API = pinned("api")


def described(parameter):
    """As in `hint=''`. A default that is an object may grow, so only its presence counts."""
    if parameter.default is parameter.empty:
        return parameter.name
    plain = isinstance(parameter.default, str | int | float | tuple | None)
    return f"{parameter.name}={parameter.default!r}" if plain else f"{parameter.name}=..."


def kept(old, parameter):
    """A parameter that had no default may gain one."""
    return old in (described(parameter), parameter.name)


def test_every_name_is_still_exported():
    assert missing(API["exports"], fixer_bot.__all__) == []
    assert missing(API["exports"], dir(fixer_bot)) == []
    assert missing(["Event", "Observer"], dir(events)) == []


@pytest.mark.parametrize("name", API["signatures"])
def test_old_calls_mean_the_same(name):
    positional = API["signatures"][name]["positional"]
    keywords = API["signatures"][name]["keywords"]
    signature = inspect.signature(attrgetter(name)(fixer_bot))
    parameters = signature.parameters.values()
    in_order = [each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    assert len(in_order) >= len(positional)
    assert [old for old, new in zip(positional, in_order, strict=False) if not kept(old, new)] == []
    assert missing(keywords, map(described, parameters)) == []
    needed = [each.name for each in parameters if each.default is each.empty]
    assert missing(needed, positional) == []


def test_errors_carry_their_exit_codes(sample):
    with pytest.raises(fixer_bot.BadInput) as raised:
        fixer_bot.fix("absent.md")
    assert isinstance(raised.value, fixer_bot.FixerBotError)
    assert raised.value.exit_code == 2
    assert issubclass(fixer_bot.CannotFinish, fixer_bot.FixerBotError)
    assert fixer_bot.CannotFinish("stopped").exit_code == 3


@pytest.mark.parametrize(
    ("outcome", "code"), [("fixed", 0), ("held", 0), ("rejected", 1), ("no_fix", 1), ("error", 3)]
)
def test_each_outcome_keeps_its_exit_code(outcome, code):
    assert fixer_bot.FixResult("run", outcome, "passed").exit_code == code


class Add:
    name = "add"

    def generate(self, context):
        self.told = (context.issue.text, len(context.attempts), context.best)
        (context.directory / "calc.py").write_text(FIXED)
        return fixer_bot.Draft(summary="Add them")


class Remark:
    name = "remark"

    def review(self, change, context):
        (file,) = change.files
        self.paths = (file.path, file.old_path)
        self.contents = (file.old, file.new, file.old_text, file.new_text)
        self.added = set(file.added_lines)
        return fixer_bot.Verdict((fixer_bot.Finding("remark/seen", "note", file.path, 2, "Seen."),))


def test_a_program_with_its_own_generator_reviewer_and_observer(sample):
    generator, reviewer, seen = Add(), Remark(), []
    result = fixer_bot.fix("add.md", generator=generator, reviewers=[reviewer], on_event=seen.append)
    assert (result.outcome, result.evidence, result.written) == ("fixed", "reproduced", True)
    assert sample.read("calc.py") == FIXED
    assert "add subtracts" in generator.told[0]
    assert generator.told[1:] == (0, None)
    assert reviewer.paths == ("calc.py", "calc.py")
    assert reviewer.contents == (BUGGY.encode(), FIXED.encode(), BUGGY, FIXED)
    assert reviewer.added == {2}
    assert (result.best.generator, result.best.summary) == ("add", "Add them")
    kinds = [events.Started, events.AttemptStarted, events.ReviewerFinished, events.AttemptReviewed]
    assert {*kinds, events.Finished} <= set(map(type, seen))
    review = result.best.review
    for each in (result, result.cost, result.best, review, review.verdicts[0], review.findings[0]):
        assert missing(API["attributes"][type(each).__name__], dir(each)) == []


class Skips:
    name = "skips"

    def review(self, change, context):
        return fixer_bot.Verdict.skipped("Not here.")


class Crashes:
    name = "crashes"

    def review(self, change, context):
        raise RuntimeError("broken")


def test_a_skipped_reviewer_passes_and_a_crashed_one_does_not(sample):
    sample.write({"calc.py": FIXED})
    skipped = fixer_bot.review(reviewers=[Skips()])
    assert (skipped.passed, skipped.exit_code) == (True, 0)
    assert ("skips", "skipped") in [(each.name, each.status) for each in skipped.verdicts]
    crashed = fixer_bot.review(reviewers=[Crashes()])
    assert (crashed.passed, crashed.exit_code) == (False, 3)
