"""Tying what an issue says to what its example really does, which gives the checks that a fix must pass.

    >>> double(2)
    4                    Check(gives 4): it works, and must go on working
    >>> double(5)
    7                    Check(gives 10, broken): the bug
    It should be 10.

The bug is the first of these that there is: a wish that isn't met, a reported error, an output that the
issue shows as the right one, or an output that it shows as wrong.
"""

import ast
from dataclasses import replace

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import callees, expression_of, shape
from fixer_bot.issue.model import IN_A_SENTENCE, Check, Example
from fixer_bot.issue.sentences import sentences_of
from fixer_bot.reproduction import guesses
from fixer_bot.reproduction.observation import Observation
from fixer_bot.reproduction.readings import OPPOSITE
from fixer_bot.reproduction.reported_errors import asserts, guarded_body
from fixer_bot.reproduction.shown import is_shown
from fixer_bot.reproduction.wishes import Wishes, as_whole_value, is_in_the_issue
from fixer_bot.running.worker.judging import all_displayed
from fixer_bot.running.worker.records import EXIT, HANG, Failure


class Settlement:
    def __init__(self, seen: Observation, wishes: Wishes) -> None:
        self._seen, self._example, self._results = seen, seen.example, seen.results
        self._steps = list(seen.steps)
        self._dropped = set(seen.errors.unreported)
        self._wishes = wishes
        self._checks = dict(self._wishes.checks)  # by step
        self._extra: list[Check] = []  # a second for the same step

    def example(self) -> Example:
        """With its checks, and without the steps that play no part."""
        self._bind_errors()
        if not self._broken():
            self._bind_outputs_shown_as_right()
        if not self._broken():
            self._bind_outputs_shown_as_wrong()
        if all(check.weak for check in self._broken()):
            self._guess()
        self._keep_the_rest()
        checks = sorted([*self._checks.values(), *self._extra], key=lambda check: check.step)
        if self._example.improvised:
            checks = [replace(check, firm=False) for check in checks]
        used = {check.step for check in checks} | {check.other for check in checks}
        for index, step in enumerate(self._steps):
            if index in self._dropped or (step.in_prose and index not in used):
                self._steps[index] = replace(step, source="pass", command="")
        return replace(self._example, steps=tuple(self._steps), checks=tuple(checks))

    def _broken(self) -> list[Check]:
        return [check for check in self._checks.values() if check.broken]

    def _bind_errors(self) -> None:
        """A reported error that no wish speaks of must stop, unless it looks like the library saying no."""
        errors = {n: self._results[n]["error"] for n in self._seen.outcomes if n not in self._checks}
        failed = {index: error for index, error in errors.items() if error and self._is_a_crash(index, error)}
        refusals = {n for n, error in failed.items() if error["deliberate"] and self._steps[n].echoes}
        blocked = self._seen.errors.blocked
        has_other_bug = bool(self._broken() or failed.keys() - refusals - blocked)
        for index, error in failed.items():
            raises_earlier = any(it.relation == "raises" and it.step < index for it in self._checks.values())
            if index in blocked and raises_earlier:
                self._dropped.add(index)
            elif (index in refusals and has_other_bug) or self._only_illustrates(index, error):
                self._checks[index] = Check(index, "raises", error["type"], firm=False)
            else:
                self._checks[index] = self._check_for_error(index, error)

    def _only_illustrates(self, index: int, error: Failure) -> bool:
        """Python's own error, shown before the example comes to the function that the wishes are about."""
        subjects = {it.subject for it in self._example.expectations if it.strength == "stated"}
        calling = [at for at, step in enumerate(self._steps) if subjects.intersection(callees(step.source))]
        comes_before = bool(calling) and self._steps[index].block < self._steps[calling[0]].block
        return comes_before and not error["frames"]

    def _is_a_crash(self, index: int, error: Failure) -> bool:
        return error["type"] != EXIT or self._seen.errors.is_in_the_output(index)

    def _check_for_error(self, index: int, error: Failure) -> Check:
        step, kind, errors = self._steps[index], error["type"], self._seen.errors
        if asserts(step.source) or self._example.supplied or kind == HANG:
            return Check(index, "completes", broken=True)
        if kind == EXIT:  # the command may be meant to fail, with another message
            self._extra.append(Check(index, "completes", broken=True, firm=False))
            return Check(index, "differs", self._seen.did(index), broken=True, weak=True)
        if self._broken():
            return Check(index, "completes", broken=True, weak=True)
        if errors.is_not_the_pasted_one(index):
            return Check(index, "raises", kind)
        # An error that gets past the example's own `except` should have been one that it catches.
        if (guarded := guarded_body(step.source)) and kind not in guarded[1]:
            self._steps[index] = replace(step, source=guarded[0])
            return Check(index, "raises", "|".join(guarded[1]), broken=True)
        if hoped_for := errors.hoped_for():
            return Check(index, "raises", hoped_for, broken=True)
        # A refusal that is followed by another call's result may be there to show what that one should do.
        later = (other for other in self._seen.confirmed if other > index)
        may_be_a_model = error["deliberate"] and any(not self._results[other]["error"] for other in later)
        return Check(index, "completes", broken=True, weak=True, firm=not may_be_a_model)

    def _bind_outputs_shown_as_right(self) -> None:
        if any(check.relation != "completes" for check in self._checks.values()):
            return
        for index in self._seen.unconfirmed:
            if self._shows_the_wanted(index):
                self._checks[index] = Check(index, "gives", self._steps[index].shown or "", broken=True)

    def _shows_the_wanted(self, index: int) -> bool:
        """Whether the issue reports what a step gives now, so that the output under it is the right one."""
        seen, step, shown = self._seen, self._steps[index], self._steps[index].shown or ""
        if step.in_prose or step.blamed or phrases.EXCEPTION.search(shown):
            return False
        if any(self._is_repeated_by(index, later) for later in seen.confirmed):
            return True
        reporting = [block for block, text in self._example.outputs if is_shown(text, self._results[index])]
        if reporting:  # in a sentence, "twice 2 is 4" reports nothing
            return max(reporting) != IN_A_SENTENCE or self._is_complained_of(seen.did(index))
        names_a_value = any(it.value and it.strength == "stated" for it in self._example.expectations)
        if names_a_value or self._is_complained_of(shown):
            return False
        if phrases.SHOWS_THE_WANTED.search(seen.text):
            return True
        return is_in_the_issue(index, seen) and self._is_complained_of(seen.did(index))

    def _is_repeated_by(self, index: int, later: int) -> bool:
        """Old against new: a later session runs the same line, and shows what it gives today."""
        is_same_line = shape(self._example.label(index)) == shape(self._example.label(later))
        return is_same_line and self._steps[later].block > self._steps[index].block

    def _is_complained_of(self, output: str) -> bool:
        """A mere mention won't do: once the bug is fixed, the step gives what the issue names as right."""
        for sentence in sentences_of(self._seen.text.replace("\n", "\n\n")):
            mention = as_whole_value(output).search(sentence)
            if (
                mention
                and phrases.DOES.search(sentence, 0, mention.start())
                and not phrases.WANTS.search(sentence)
            ):
                return True
        return False

    def _wrong_outputs(self) -> list[int]:
        """The steps that give what the issue shows, any of which may be the bug."""
        seen = self._seen
        typed = [index for index in seen.confirmed if not self._steps[index].in_prose]
        shown = typed or seen.confirmed or seen.confirmed_elsewhere
        return [index for index in shown if not self._wishes.names_result_of(index)]

    def _bind_outputs_shown_as_wrong(self) -> None:
        """With no word of what is right, at least one of the outputs must change."""
        wrong = self._wrong_outputs()
        if not wrong or self._seen.unconfirmed or self._wishes.unlike_report:
            return
        first, last = wrong[0], wrong[-1]
        was = all_displayed(self._results[first : last + 1])
        wishes = {it.relation for it in self._example.expectations if it.strength == "stated"}
        equations = [index for index in wrong if _is_equation(self._steps[index].source)]
        if was in OPPOSITE and (wishes == {"completes"} or (was == "False" and equations == [last])):
            self._checks[last] = Check(last, "gives", OPPOSITE[was], broken=True)
            return
        # A request for a feature shows what works today, which its patch leaves alone.
        is_complaint = phrases.WRONG.search(self._seen.text) and not phrases.REQUEST.match(self._seen.text)
        self._checks[last] = Check(
            last, "differs", was, other=first, broken=True, weak=True, firm=bool(is_complaint)
        )

    def _guess(self) -> None:
        crashes = any(check.relation == "completes" for check in self._broken())
        wrong = [] if crashes else self._wrong_outputs()
        candidates = (
            self._wishes.guesses
            or list(guesses.from_mentions(self._seen, wrong))
            or list(guesses.from_contrast(self._seen, wrong))
        )
        if guess := guesses.only_one(candidates):
            self._extra.append(guess)

    def _keep_the_rest(self) -> None:
        """What works must go on working. An output is held firmly only where it can't be the bug again."""
        broken = self._broken()
        is_known = any(check.relation != "differs" for check in broken)
        suspects = {check.step for check in (*broken, *self._extra)}
        for index in self._seen.usable:
            step, result = self._steps[index], self._results[index]
            if index in self._dropped or index in suspects or result["error"] or step.in_prose:
                continue
            may_stop = any(check.relation == "raises" for check in broken) and not self._is_before(
                index, broken
            )
            has_output = (step.shown is not None or result["printed"].strip()) and not asserts(step.source)
            if has_output and self._seen.did(index) and not self._wishes.names_result_of(index):
                is_apart = bool(broken) and all(self._is_apart(index, check) for check in broken)
                self._checks[index] = Check(index, "gives", self._seen.did(index), firm=is_apart)
            elif index not in self._checks:
                self._checks[index] = Check(index, "completes", firm=is_known and not may_stop)

    def _is_before(self, index: int, broken: list[Check]) -> bool:
        """Whether a step only leads up to the call that should raise, and is not one like it."""
        called = set(callees(self._steps[index].source))
        alike = any(called & set(callees(self._steps[check.step].source)) for check in broken)
        return not alike and all(index < check.step for check in broken)

    def _is_apart(self, index: int, bug: Check) -> bool:
        """Whether a step is the reporter's example of what works: a like call, shown before the bug."""
        mine, wrong = self._seen.did(index), self._seen.did(bug.step)
        if mine == bug.value and not bug.weak:
            return True
        if bug.weak or bug.relation == "prints" or index > bug.step or wrong.strip("'") in mine:
            return False
        if phrases.SEVERAL_WRONG.search(self._seen.text):
            return False
        source, other = self._steps[index].source, self._steps[bug.step].source
        is_same_function = callees(source)[:1] == callees(other)[:1] != []
        return is_same_function and shape(source) not in shape(other)


def _is_equation(source: str) -> bool:
    node = expression_of(source)
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq)
