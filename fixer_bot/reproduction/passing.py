"""Whether an example that doesn't fail shows its bug to be gone. If it doesn't, CannotRun says why.

    >>> double(5)
    7                       the code now gives 10, as the issue states that it should: the bug is gone
    It should be 10.

A snippet that merely runs, or gives another wrong result, may only lack something that its reporter had.
"""

import re

from fixer_bot.errors import BadInput, CannotRun
from fixer_bot.issue import phrases
from fixer_bot.issue.model import Check, Example, Expectation
from fixer_bot.reproduction.observation import Observation
from fixer_bot.reproduction.reported_errors import asserts
from fixer_bot.reproduction.trial import line_that_would_do
from fixer_bot.reproduction.wishes import Wishes
from fixer_bot.running.worker.records import StepResult


def require_proof_of_passing(seen: Observation, wishes: Wishes) -> None:
    example = seen.example
    lost = [n for n in sorted(seen.errors.unreported) if not (seen.steps[n].in_prose and wishes.checks)]
    for index in (*wishes.unlike_report, *lost):
        raise CannotRun(_not_as_reported(index, seen))
    if example.improvised:
        raise CannotRun("the example doesn't fail with stand-ins for its models; paste the real ones")
    if (
        example.supplied
        or _asserts_the_wanted(seen)
        or any(_is_met(it, seen) for it in wishes.checks.values())
    ):
        return
    for index in seen.unconfirmed:
        if phrases.EXCEPTION.search(seen.steps[index].shown or ""):
            raise CannotRun(_not_as_reported(index, seen))
        advice = 'if the output shown is the right one, put "Expected:" above it'
        raise CannotRun(f"{_not_as_reported(index, seen)}; {advice}")
    if not seen.outcomes:
        raise CannotRun("the example runs, and shows no result")
    if seen.errors.pasted:
        raise CannotRun(_not_as_reported(seen.outcomes[-1], seen))
    advice = line_that_would_do(example, seen.outcomes[-1])
    raise CannotRun(f"the example runs, but what it should give instead was not understood; {advice}")


def require_tests_to_prove_it(example: Example, results: list[StepResult], text: str) -> None:
    """The same for a pytest example, or a command that was given."""
    if example.kind == "pytest" and not any(result["passed"] for result in results):
        # Going on without a test that was asked for would pass patches that it never judged.
        error = BadInput if example.supplied and example.target else CannotRun
        raise error(f"pytest ran no test for `{example.target or 'the example'}` on the base; check its id")
    if example.supplied:
        return
    if not example.target and not re.search(r"\bassert|\braises\(|\bwarns\(", example.source):
        raise CannotRun("the issue's test passes, but it asserts nothing; add an `assert` of what is wanted")
    if example.target and not phrases.FAILS.search(text):
        raise CannotRun(f"`{example.target}` passes, and the issue doesn't say that it fails")


def _stated(example: Example) -> list[Expectation]:
    return [expectation for expectation in example.expectations if expectation.strength == "stated"]


def _is_met(check: Check, seen: Observation) -> bool:
    """A wish that holds says nothing if the step did the same for the reporter, or the bug still shows."""
    if check.step in seen.confirmed or (seen.steps[check.step].shown is None and seen.confirmed_elsewhere):
        return False
    stated = _stated(seen.example)
    if check.relation == "completes":  # "it shouldn't crash", of a crash that was pasted
        return {it.relation for it in stated} == {"completes"} and bool(seen.errors.pasted)
    shows_a_wrong_result = bool(seen.example.outputs or seen.unconfirmed)
    is_only_a_session = all(it.is_pasted and it.step is not None for it in stated)
    return bool(stated) and (shows_a_wrong_result or not is_only_a_session)


def _asserts_the_wanted(seen: Observation) -> bool:
    """Assertions that pass may be there to show the wrong value, or to lead up to a crash."""
    sources = [seen.steps[index].source for index in seen.usable]
    asserted = "\n".join(filter(asserts, sources))
    reports_a_crash = bool(seen.errors.pasted - {"AssertionError"})
    if not asserted or (reports_a_crash and not asserts(sources[-1])):
        return False
    values = [it.value.strip("'\"") for it in _stated(seen.example) if it.relation == "gives"]
    return not values or any(value in asserted for value in values)


def _not_as_reported(index: int, seen: Observation) -> str:
    source = seen.example.label(index).partition("\n")[0][:100]
    did = seen.did(index)[:300] or "nothing"
    return f"the example doesn't fail in the way reported: `{source}` gives {did}"
