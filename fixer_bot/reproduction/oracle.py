"""Tying what an issue says to what its example really does, which gives the checks that a fix must pass."""

import ast
import re
from dataclasses import replace
from typing import Any

from fixer_bot.errors import CannotRun
from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import expression_of, shape
from fixer_bot.issue.model import Check, Example, Wish
from fixer_bot.reproduction.reported_errors import ReportedErrors, asserts, guarded_body
from fixer_bot.reproduction.targets import Targets, is_shown, raises_as_wished, resembles
from fixer_bot.reproduction.wanted_values import OPPOSITE, value_check
from fixer_bot.running.worker.judging import displayed


class Oracle:
    """`seen` is what each step did on the base, as the worker tells it."""

    def __init__(self, example: Example, seen: list[dict[str, Any]], text: str) -> None:
        self._example, self._steps, self._seen, self._text = example, list(example.steps), seen, text
        self._errors = ReportedErrors(example, seen, text)
        self._dropped = set(self._errors.unreported)
        self._targets = Targets(example, seen, self._dropped)
        self._checks: dict[int, Check] = {}
        self._unlike_report: list[int] = []

    def settled(self) -> Example:
        """The example with its checks; raises CannotRun where it shows nothing either way."""
        self._bind_wishes()
        self._bind_errors()
        if not self._broken():
            self._bind_shown()
        if not self._broken():
            self._require_proof_of_passing()
        self._keep_the_rest()
        unused = {n for n, step in enumerate(self._steps) if step.in_prose and n not in self._checks}
        gone = self._dropped | (unused - {check.other for check in self._checks.values()})
        steps = (replace(step, source="pass") if n in gone else step for n, step in enumerate(self._steps))
        checks = tuple(self._checks[index] for index in sorted(self._checks))
        return replace(self._example, steps=tuple(steps), checks=checks)

    def _broken(self) -> list[Check]:
        return [check for check in self._checks.values() if check.broken]

    def _bind_wishes(self) -> None:
        """Plainest first: a wish that is vaguer than one which found the bug is only more talk about it."""
        asserted = any(
            self._seen[n]["error"] and asserts(self._steps[n].source) for n in self._targets.results
        )

        def vagueness(wish: Wish) -> int:
            if wish.tentative or wish.relation == "completes":
                return 3
            if wish.step is not None and wish.step not in self._dropped:
                return 0
            return 1 if wish.relation == "prints" or not wish.words else 2

        for level in range(4):
            if level >= 2 and (asserted or self._broken() or (level == 3 and self._has_stated_check())):
                return
            wishes = [wish for wish in self._example.wishes if vagueness(wish) == level]
            for wish, index in self._targets.of(wishes):
                is_loose = wish.relation == "raises" and wish.step is None
                check = self._check_for(wish, self._action_before(index) if is_loose else index)
                if check and not self._fails_as_reported(check):
                    self._unlike_report.append(check.step)
                elif check:
                    self._checks.setdefault(check.step, check)

    def _action_before(self, index: int) -> int:
        """What should raise is the call, and not the next line, which only looks at what the call did."""
        step, earlier = self._steps[index], self._steps[max(0, index - 1)]
        only_looks = not self._seen[index]["error"] and not _callee(step.source) and "[" not in step.source
        acts = re.fullmatch(r"[\w.]+\(.*\)", earlier.source) is not None and not earlier.shown
        is_same_code = earlier.block == step.block and index - 1 not in self._dropped
        return index - 1 if index and only_looks and acts and is_same_code else index

    def _has_stated_check(self) -> bool:
        return any(check.relation != "completes" for check in self._checks.values())

    def _check_for(self, wish: Wish, index: int) -> Check | None:
        seen, error = self._seen[index], self._seen[index]["error"]
        if wish.relation == "completes":
            return Check(index, "completes", broken=True) if error else None
        if wish.relation == "raises":
            held, name = bool(error) and raises_as_wished(wish.value, error), wish.value
            if not name and re.search(r"same (error|exception)", wish.words):
                others = (each["error"] for each in self._seen if each["error"] and each is not seen)
                name = next((other["type"] for other in others if other["deliberate"]), "")
            # "Should raise a clear error" doesn't mean the one that the issue complains of.
            is_the_complaint = held and not wish.value and error["type"] in self._text
            return None if is_the_complaint else Check(index, "raises", name, broken=not held)
        if wish.relation in ("same", "like"):
            return self._comparison(wish, index)
        if wish.relation == "prints":
            first = self._targets.first_printing(index)
            return Check(index, "prints", wish.value, other=first, broken=True)
        return value_check(wish, index, self._steps[index], seen)

    def _comparison(self, wish: Wish, index: int) -> Check | None:
        other = wish.other if wish.other is not None else self._targets.counterpart(index)
        if other is None or other == index or other in self._dropped or self._seen[other]["error"]:
            return None
        mine, theirs = self._seen[index], self._seen[other]
        if wish.relation == "like":
            return Check(index, "like", other=other, broken=True) if mine["type"] != theirs["type"] else None
        broken = displayed(mine) != displayed(theirs)
        if " at 0x" in displayed(theirs):
            return Check(max(index, other), "same", other=min(index, other), broken=True)
        # Pinned to today's value, or a patch could make the two agree by breaking the one that is right.
        self._checks.setdefault(other, Check(other, "gives", displayed(theirs)))
        return Check(index, "gives", displayed(theirs), broken=broken)

    def _fails_as_reported(self, check: Check) -> bool:
        if not check.broken:
            return True
        shown, seen = self._steps[check.step].shown, self._seen[check.step]
        if shown is not None:
            return is_shown(shown, seen) or resembles(shown, displayed(seen), check.value)
        if seen["error"] or self._is_in_the_issue(check.step):
            return True
        is_sound = not any(not self._steps[n].in_prose and n < check.step for n in self._dropped)
        return is_sound and not self._targets.contradicts_output(check.step)

    def _is_in_the_issue(self, index: int) -> bool:
        output = displayed(self._seen[index])
        code = "\n".join(f"{step.source}\n{step.shown or ''}" for step in self._steps)
        whole = _as_whole_value(output)
        return bool(output.strip("'")) and len(whole.findall(self._text)) > len(whole.findall(code))

    def _is_complained_of(self, output: str) -> bool:
        """A mere mention won't do: once the bug is fixed, the step gives what the issue names as right."""
        return any(
            (mention := _as_whole_value(output).search(sentence))
            and phrases.DOES.search(sentence, 0, mention.start())
            and not phrases.WANTS.search(sentence)
            for sentence in re.split(r"[.?!]\s|\n", self._text)
        )

    def _bind_errors(self) -> None:
        """A reported error that no wish speaks of must stop, unless it looks like the library saying no."""
        unbound = (index for index in self._targets.results if index not in self._checks)
        failed = [index for index in unbound if self._seen[index]["error"]]
        refusals = {n for n in failed if self._seen[n]["error"]["deliberate"] and self._steps[n].echoes}
        has_other_bug = bool(self._broken() or set(failed) - refusals - self._errors.blocked)
        for index in failed:
            raises_earlier = any(
                each.relation == "raises" and each.step < index for each in self._checks.values()
            )
            if index in self._errors.blocked and raises_earlier:
                self._dropped.add(index)
            elif index in refusals and has_other_bug:
                self._checks[index] = Check(index, "raises", self._seen[index]["error"]["type"], firm=False)
            else:
                self._checks[index] = self._check_for_error(index)

    def _check_for_error(self, index: int) -> Check:
        step, kind = self._steps[index], self._seen[index]["error"]["type"]
        is_plain = asserts(step.source) or self._example.supplied or kind == "Hang"
        if is_plain or self._broken():
            return Check(index, "completes", broken=True, weak=not is_plain)
        if self._errors.is_not_the_pasted_one(index):
            return Check(index, "raises", kind)
        # An error that gets past the example's own `except` should have been one that it catches.
        if (guarded := guarded_body(step.source)) and kind not in guarded[1]:
            self._steps[index] = replace(step, source=guarded[0])
            return Check(index, "raises", "|".join(guarded[1]), broken=True)
        if hoped_for := self._errors.hoped_for():
            return Check(index, "raises", hoped_for, broken=True)
        return Check(index, "completes", broken=True, weak=True)

    def _bind_shown(self) -> None:
        """With no word of what is right, an output shown is the wrong one, unless the issue shows another."""
        shown = [n for n, step in enumerate(self._steps) if step.shown is not None and n not in self._dropped]
        differing = [n for n in shown if not is_shown(self._steps[n].shown or "", self._seen[n])]
        for index in differing if not self._checks else ():
            if self._shows_the_wanted(index):
                self._checks[index] = Check(index, "gives", self._steps[index].shown or "", broken=True)
        if differing or self._unlike_report:
            return
        typed = [index for index in shown if not self._steps[index].in_prose]
        confirmed = typed or shown or self._targets.confirmed_by_output()
        if confirmed and confirmed[-1] not in self._checks:
            first, last = confirmed[0], confirmed[-1]
            was = "\n".join(filter(None, map(displayed, self._seen[first : last + 1])))
            check = Check(last, "differs", was, other=first, broken=True, weak=True)
            should_be_accepted = {wish.relation for wish in self._example.wishes} == {"completes"}
            equations = [index for index in confirmed if _is_equation(self._steps[index].source)]
            should_be_equal = was == "False" and equations == [last]
            if was in OPPOSITE and (should_be_accepted or should_be_equal):
                check = Check(last, "gives", OPPOSITE[was], broken=True)
            self._checks[last] = check

    def _shows_the_wanted(self, index: int) -> bool:
        """Whether the issue reports what a step gives now, so that the output under it is the right one."""
        step, seen = self._steps[index], self._seen[index]
        if step.in_prose or phrases.EXCEPTION.search(step.shown or ""):
            return False
        reporting = [block for block, text in self._example.outputs if is_shown(text, seen)]
        if reporting:  # in a sentence, "twice 2 is 4" reports nothing
            return max(reporting) >= 0 or self._is_complained_of(displayed(seen))
        if any(wish.value for wish in self._example.wishes) or self._is_complained_of(step.shown or ""):
            return False
        is_doctest = phrases.SHOWS_THE_WANTED.search(self._text) is not None
        return is_doctest or (self._is_in_the_issue(index) and self._is_complained_of(displayed(seen)))

    def _require_proof_of_passing(self) -> None:
        """A snippet that merely runs shows nothing: a wish must hold, or a reported failure be gone."""
        lost = [
            index for index in sorted(self._dropped) if not self._steps[index].in_prose or not self._checks
        ]
        for index in (*self._unlike_report, *lost):
            raise self._not_as_reported(index)
        if self._has_stated_check() or self._example.supplied or self._asserts_the_wanted():
            return
        for index in self._targets.results:
            shown = self._steps[index].shown
            if shown and not is_shown(shown, self._seen[index]) and not phrases.EXCEPTION.search(shown):
                advice = 'if the output shown is the right one, put "Expected:" above it'
                raise CannotRun(f"{self._not_as_reported(index)}; {advice}")
        wants_more = any(wish.relation != "completes" and not wish.tentative for wish in self._example.wishes)
        reports = [text for _, text in self._example.outputs] + [step.shown or "" for step in self._steps]
        if wants_more or not self._targets.results or not any(map(phrases.EXCEPTION.search, reports)):
            raise CannotRun("the example runs, but what it should give instead was not understood")

    def _asserts_the_wanted(self) -> bool:
        """Assertions that pass may be there to show the wrong value."""
        asserted = "\n".join(step.source for step in self._steps if asserts(step.source))
        values = [
            wish.value for wish in self._example.wishes if wish.relation == "gives" and not wish.tentative
        ]
        return bool(asserted) and (not values or any(value.strip("'\"") in asserted for value in values))

    def _not_as_reported(self, index: int) -> CannotRun:
        source, did = self._steps[index].source.partition("\n")[0][:100], displayed(self._seen[index])[:300]
        return CannotRun(f"the example doesn't fail in the way reported: `{source}` gives {did or 'nothing'}")

    def _keep_the_rest(self) -> None:
        """What works must go on working. An output is held firmly only where it can't be the bug again."""
        broken = self._broken()
        for index, (step, seen) in enumerate(zip(self._steps, self._seen, strict=True)):
            if index in self._checks or index in self._dropped or seen["error"] or step.in_prose:
                continue
            is_result = step.shown is not None or bool(seen["printed"].strip())
            if is_result and displayed(seen) and not asserts(step.source):
                firm = bool(broken) and all(self._is_apart(index, check) for check in broken)
                self._checks[index] = Check(index, "gives", displayed(seen), firm=firm)
            else:
                after_error = any(check.relation == "raises" and check.step < index for check in broken)
                self._checks[index] = Check(index, "completes", firm=not after_error)

    def _is_apart(self, index: int, bug: Check) -> bool:
        """Whether a step is the reporter's example of what works: a sibling call, shown before the bug."""
        mine, wrong = displayed(self._seen[index]), displayed(self._seen[bug.step])
        if mine == bug.value:
            return True
        if bug.relation in ("differs", "prints") or index > bug.step or wrong.strip("'") in mine:
            return False
        if phrases.SEVERAL_WRONG.search(self._text):
            return False
        source, other = self._steps[index].source, self._steps[bug.step].source
        return _callee(source) == _callee(other) != "" and shape(source) not in shape(other)


def _as_whole_value(output: str) -> re.Pattern[str]:
    text = re.escape(output.strip("'"))
    return re.compile(rf"(?<![\w.]){text}(?!\.?\w)")


def _is_equation(source: str) -> bool:
    node = expression_of(source)
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq)


def _callee(source: str) -> str:
    """The name of the outermost function called, looking through conversions such as `str(...)`."""
    node = expression_of(source)
    calls = (each.func for each in ast.walk(node) if isinstance(each, ast.Call)) if node else ()
    names = (getattr(function, "attr", "") or getattr(function, "id", "") for function in calls)
    return next((name for name in names if name not in ("str", "repr", "list", "len", "dict", "sorted")), "")
