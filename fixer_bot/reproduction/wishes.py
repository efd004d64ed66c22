"""Choosing among the readings of what an issue wants.

Expectations are taken in rounds, plainest first, and a round that finds the bug ends it: whatever is vaguer
is only more talk about the same thing.

    1. beside a step          >>> double(5)  # expected 10
    2. in a block             Expected: / 10
    3. in a sentence          It should be 10.
    4. implied                I expect the doubled number, `10`.
"""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fixer_bot.issue.example.snippets import callees
from fixer_bot.issue.model import Check, Expectation
from fixer_bot.reproduction.observation import Observation
from fixer_bot.reproduction.readings import ALIKE, is_about_the_result, is_an_input, is_hedged, reading_of
from fixer_bot.reproduction.reported_errors import asserts, raises_as_wished
from fixer_bot.reproduction.shown import is_shown, likeness, loosely, resembles
from fixer_bot.reproduction.targets import Targets
from fixer_bot.running.worker.judging import exception_of

_BESIDE_A_STEP, _IN_A_BLOCK, _IN_A_SENTENCE, _IMPLIED = _ROUNDS = range(4)


class _Plausibility(NamedTuple):
    """Of one reading among several for a step, the most telling first."""

    is_firm: bool
    is_whole_result: bool
    is_about_the_result: bool
    is_like_the_result: bool
    is_no_input: bool


@dataclass
class Wishes:
    checks: dict[int, Check] = field(default_factory=dict)  # by step; firm, and broken or holding
    guesses: list[Check] = field(default_factory=list)  # of the plainest round that had any
    unlike_report: list[int] = field(default_factory=list)  # steps that go wrong, but not as reported

    @property
    def found_the_bug(self) -> bool:
        return any(check.broken for check in self.checks.values())

    def names_result_of(self, step: int) -> bool:
        return step in self.checks and self.checks[step].relation != "completes"


def wishes_of(seen: Observation) -> Wishes:
    wishes, reader = Wishes(), _Reader(seen)
    assertion_fails = any(seen.results[n]["error"] and asserts(seen.steps[n].source) for n in seen.outcomes)
    for round_ in _ROUNDS:
        if round_ >= _IN_A_SENTENCE and (assertion_fails or wishes.found_the_bug):
            break
        guesses = []
        for check in reader.readings(round_):
            if check.broken and not reader.fails_as_reported(check):
                wishes.unlike_report += [check.step] if check.firm else []
            elif check.broken and (not check.firm or reader.prints_another_way(check)):
                guesses.append(replace(check, firm=False))
            else:
                wishes.checks.setdefault(check.step, check)
        wishes.guesses = wishes.guesses or guesses
    return wishes


class _Reader:
    def __init__(self, seen: Observation) -> None:
        self._seen, self._targets = seen, Targets(seen)
        self._steps, self._results = seen.steps, seen.results

    def _round_of(self, expectation: Expectation) -> int | None:
        if expectation.strength == "possible":
            return None
        if expectation.strength == "implied" or expectation.relation == "completes":
            return _IMPLIED
        if expectation.step in self._seen.usable:
            return _BESIDE_A_STEP
        return _IN_A_BLOCK if expectation.is_pasted else _IN_A_SENTENCE

    def readings(self, round_: int) -> list[Check]:
        """Most plausible first. Two that one sentence offers for a step, as in "1 or 2", are both guesses."""
        expectations = [it for it in self._seen.example.expectations if self._round_of(it) == round_]
        ranked: list[tuple[_Plausibility, Expectation, Check]] = []
        for expectation, index in self._targets.of(expectations):
            for check in self._checks_for(expectation, index):
                if check.broken and is_hedged(expectation):
                    check = replace(check, firm=False)
                ranked.append((self._plausibility(expectation, check), expectation, check))
        ranked.sort(key=lambda row: row[0], reverse=True)
        checks = []
        for rank, expectation, check in ranked:
            equals = [
                (it, rival) for other, it, rival in ranked if other == rank and rival.step == check.step
            ]
            has_rival = any(_are_rivals(expectation, check, it, rival) for it, rival in equals)
            checks.append(replace(check, firm=False) if has_rival else check)
        return checks

    def _plausibility(self, expectation: Expectation, check: Check) -> _Plausibility:
        has_result = not self._results[check.step]["error"]
        return _Plausibility(
            is_firm=check.firm,
            is_whole_result=check.relation in ("gives", "prints", "raises"),
            is_about_the_result=is_about_the_result(expectation),
            is_like_the_result=has_result and likeness(check.value, self._seen.did(check.step)) > ALIKE,
            is_no_input=not is_an_input(expectation.value, self._seen.example),
        )

    def _checks_for(self, expectation: Expectation, index: int) -> list[Check]:
        error = self._results[index]["error"]
        if expectation.relation == "completes":
            return [Check(index, "completes", broken=bool(error))]
        if expectation.relation == "raises":
            return self._raising(expectation, index if expectation.step is not None else self._action(index))
        if expectation.relation in ("same", "like"):
            return self._comparison(expectation, index)
        if expectation.relation == "prints":
            first = self._targets.first_printing(index)
            return [Check(index, "prints", expectation.value, other=first, broken=True)]
        check = reading_of(expectation, index, self._seen)
        return [check] if check else []

    def _action(self, index: int) -> int:
        """What should raise is the call, and not the next line, which only looks at what the call did."""
        if index - 1 not in self._seen.usable or self._results[index]["error"]:
            return index
        step, earlier = self._steps[index], self._steps[index - 1]
        only_looks = not callees(step.source) and not re.search(r"[\[@*/+%<>|&-]", step.source)
        acts = re.fullmatch(r"[\w.]+\(.*\)", earlier.source) is not None and not earlier.shown
        return index - 1 if only_looks and acts and earlier.block == step.block else index

    def _raising(self, expectation: Expectation, index: int) -> list[Check]:
        error, name = self._results[index]["error"], expectation.value
        if error and raises_as_wished(name, error):
            return (
                [] if self._is_the_complaint(expectation, error["type"]) else [Check(index, "raises", name)]
            )
        if not name and re.search(r"same (error|exception)", expectation.words):
            errors = (result["error"] for other, result in enumerate(self._results) if other != index)
            name = next((other["type"] for other in errors if other and other["deliberate"]), "")
        if name in self._seen.errors.pasted and error is None and not expectation.is_pasted:
            is_raised_elsewhere = any(self._results[other]["error"] for other in self._seen.usable)
            if not is_raised_elsewhere:  # the pasted error is gone, and the sentence was about that
                return []
        return [Check(index, "raises", name, broken=True)]

    def _is_the_complaint(self, expectation: Expectation, raised: str) -> bool:
        """An error that the issue shows as the bug is not the one that it wants, whatever the words were."""
        if not expectation.value:  # "it should raise a clear error"
            return raised in self._seen.text
        if expectation.is_pasted and not (self._seen.example.outputs or self._seen.unconfirmed):
            return True  # "this should work:", and then the traceback
        return raised in self._seen.errors.pasted

    def _comparison(self, expectation: Expectation, index: int) -> list[Check]:
        other = self._targets.counterpart(index) if expectation.other is None else expectation.other
        if other is None or other == index or other not in self._seen.usable or self._results[other]["error"]:
            return []
        if expectation.relation == "like":
            differs = self._results[index]["type"] != self._results[other]["type"]
            return [Check(index, "like", other=other, broken=True)] if differs else []
        right = self._seen.did(other)
        if not right:  # a step that gives nothing is no model
            return []
        if " at 0x" in right:
            return [Check(max(index, other), "same", other=min(index, other), broken=True)]
        # Pinned to today's value, or a patch could make the two agree by breaking the one that is right.
        return [
            Check(other, "gives", right),
            Check(index, "gives", right, broken=self._seen.did(index) != right),
        ]

    def prints_another_way(self, check: Check) -> bool:
        """If a wrong output is only nearly the one pasted, as with another path, so will the right one be."""
        seen, index = self._seen, check.step
        is_confirmed = index in seen.confirmed_elsewhere or is_shown(
            self._steps[index].shown or "", self._results[index]
        )
        is_whole_output = check.relation in ("gives", "prints") and not check.part
        was_printed_here = any(seen.did(other) == check.value for other in seen.usable)
        if not is_whole_output or self._results[index]["error"] or is_confirmed or was_printed_here:
            return False
        pasted = [self._steps[index].shown or "", *(output.text for output in seen.example.outputs)]
        return any(resembles(text, seen.did(index)) and resembles(text, check.value) for text in pasted)

    def fails_as_reported(self, check: Check) -> bool:
        index, seen = check.step, self._seen
        shown = self._steps[index].shown
        if shown is not None:
            return index in seen.confirmed or resembles(shown, seen.did(index), check.value)
        if exception_of(self._results[index]) or is_in_the_issue(index, seen):
            return True
        if self._results[index]["error"]:  # a command that fails, perhaps for want of something
            return index in seen.confirmed_elsewhere or seen.errors.is_in_the_output(index)
        lost = (self._steps[other] for other in seen.errors.unreported if other < index)
        return all(step.in_prose or step.prepares for step in lost) and not seen.contradicts_output(index)


def _are_rivals(one: Expectation, its_check: Check, other: Expectation, others_check: Check) -> bool:
    in_one_sentence = one.words.startswith(other.words) or other.words.startswith(one.words)
    differ = loosely(its_check.value) != loosely(others_check.value)
    are_values = (
        its_check.relation == others_check.relation == "gives" and its_check.part == others_check.part
    )
    both_broken = its_check.broken and others_check.broken
    return (
        one.block == other.block
        and not one.is_pasted
        and in_one_sentence
        and differ
        and are_values
        and both_broken
    )


def is_in_the_issue(index: int, seen: Observation) -> bool:
    """Whether what a step gives is mentioned outside the example."""
    output = seen.did(index)
    code = "\n".join(f"{step.source}\n{step.shown or ''}" for step in seen.steps)
    whole = as_whole_value(output)
    return bool(output.strip("'")) and len(whole.findall(seen.text)) > len(whole.findall(code))


def as_whole_value(output: str) -> re.Pattern[str]:
    text = re.escape(output.strip("'"))
    return re.compile(rf"(?<![\w.]){text}(?!\.?\w)")
