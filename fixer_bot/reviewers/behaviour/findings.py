"""From inputs that were run on both sides to findings. Each shows one input, and what both sides did."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fixer_bot.behaviour.plan import Edits
from fixer_bot.behaviour.replays import Comparison, Outcome, Pair
from fixer_bot.results import Finding
from fixer_bot.reviewers.behaviour.intent import Intent
from fixer_bot.reviewers.behaviour.wording import both_results, did, found_at, short
from fixer_bot.running.worker.behaviour.records import PRINTED, TwinReplay, differ
from fixer_bot.settings.rulebook import finding

_MOST_OF_A_RULE = 3
_COMMON_RESULTS = ("None", "True", "False", "0", "''", "[]", "{}")  # too often the same by chance
_RECEIVERS = ("self", "cls", PRINTED)


@dataclass(frozen=True)
class Findings:
    seen: Comparison
    edits: Edits
    intent: Intent
    is_by_person: bool

    def all(self) -> list[Finding]:
        # The plainest input stands for the others: one from the outside, and short.
        pairs = [pair for pair in self.seen.pairs if pair.nature != "odd" and pair.input]
        pairs.sort(key=lambda pair: (not pair.is_from_outside, not pair.call.path, len(pair.input)))
        found = [self._of(pair) for pair in pairs if pair not in self.intent.case]
        found += [*self._ignored_parameters(), *self._changed_arguments(pairs), *self._twins()]
        return _fewest([one for one in found if one])

    def _of(self, pair: Pair) -> Finding | None:
        intent, before, after = self.intent, pair.before, pair.after
        if not pair.differs:
            return found_at("behaviour/still-crashes", pair, after.place) if self._is_left(pair) else None
        if after.error and (before.error or intent.asks_for(after.error)):
            return None
        if after.crashes:
            return self._new_crash(pair)
        untested = [line for line in after.lines if line not in intent.tested_lines]
        if pair.cause and intent.case and pair.cause not in self.seen.needed_lines:
            untested.append(pair.cause)
        if self._is_far(pair):
            return found_at("behaviour/result-changed", pair)
        if untested:
            return found_at("behaviour/untested-line", pair, untested[0])
        if not intent.case:  # so this may be the very fix
            return replace(found_at("behaviour/result-changed", pair), severity="note")
        return None

    def _is_far(self, pair: Pair) -> bool:
        """Whether something that worked has changed in a way that the issue's case has not."""
        intent = self.intent
        if not intent.case or pair.before.error:
            return False
        if pair.after.error:
            return not intent.own_tests_expect(pair.after.error)
        return intent.is_an_exception or not intent.old_lines.issuperset(pair.before.lines)

    def _is_left(self, pair: Pair) -> bool:
        """The issue's own exception, from a line that the change has left as it was."""
        is_reported = any(
            case.before.crashes and case.before.text == pair.after.text for case in self.intent.case
        )
        is_untouched = pair.after.place not in pair.after.lines and pair.before.place not in pair.before.lines
        return is_reported and is_untouched and pair.is_from_outside and bool(pair.varied)

    def _new_crash(self, pair: Pair) -> Finding:
        crash = found_at("behaviour/new-crash", pair, pair.after.place)
        if not pair.is_from_outside or not self.intent.trusts_the_old_result(pair):
            return replace(crash, severity="warning")
        if self.intent.own_tests_expect(pair.after.error):
            return replace(crash, severity="warning", needs_approval=not self.is_by_person)
        return crash

    def _ignored_parameters(self) -> Iterator[Finding]:
        by_parameter: dict[tuple[str, str, str], list[tuple[Pair, Pair]]] = {}
        for call in self.seen.calls:
            real = call.real
            for pair in call.pairs:
                if call.path and real and pair.varied:
                    by_parameter.setdefault((call.path, call.function, pair.varied), []).append((real, pair))
        for (path, function, parameter), tried in by_parameter.items():
            # The inputs tried may all happen to give one result, so the code must agree.
            if not self.edits.uses_less(path, function, parameter):
                continue
            if any(_has_an_effect(real.after, pair.after) for real, pair in tried):
                continue
            shown = [(real, pair) for real, pair in tried if _shows_a_lost_effect(real, pair)]
            if shown:
                real, pair = min(shown, key=lambda both: (bool(both[1].before.error), not both[1].differs))
                words = both_results(pair)
                words.update(parameter=parameter, other=short(real.input), other_before=did(real.before))
                yield finding("behaviour/parameter-ignored", path, pair.call.line, **words)

    def _changed_arguments(self, pairs: list[Pair]) -> Iterator[Finding]:
        meant = {
            name for pair in self.intent.case if pair.after.text == "None" for name in _changed(pair.after)
        }
        for pair in pairs:
            worked = not (pair.before.error or pair.after.error)
            newly = _changed(pair.after) - _changed(pair.before) - meant
            if pair.call.path and worked and newly:
                yield found_at("behaviour/argument-changed", pair, parameter=min(newly))

    def _twins(self) -> Iterator[Finding]:
        for pair in self.intent.case:
            for tried in pair.call.twins:
                if evidence := _same_fault(pair, tried):
                    twin = tried["twin"]
                    yield finding(
                        "behaviour/twin",
                        twin["path"],
                        twin["definition"]["line"],
                        fixed=pair.call.function,
                        input=short(tried["input"]),
                        evidence=evidence,
                    )


def _same_fault(pair: Pair, tried: TwinReplay) -> str:
    """What shows the twin to share the fault; empty if nothing does."""
    twin, mended = Outcome(**tried["as_it_is"]), tried["mended"]
    if mended and not mended["error"] and differ(tried["as_it_is"], mended):
        return f"{did(twin)}; with the same edit it {did(Outcome(**mended))}"
    # Given an instance of another class, any method may miss an attribute.
    is_the_same_error = twin.text == pair.before.text or twin.error not in ("AttributeError", "TypeError")
    fails_alike = twin.crashes and twin.error == pair.before.error and is_the_same_error
    is_telling = not (twin.error or tried["twin"]["is_short"] or twin.text in _COMMON_RESULTS)
    if fails_alike or (is_telling and twin.text == pair.before.text != pair.after.text):
        return f"{did(twin)}, as `{pair.call.function}` did"
    return ""


def _shows_a_lost_effect(real: Pair, varied: Pair) -> bool:
    worked = not (real.before.error or real.after.error)
    return worked and bool(varied.input) and _has_an_effect(real.before, varied.before)


def _has_an_effect(one: Outcome, other: Outcome) -> bool:
    return (one.error, one.text, one.effects) != (other.error, other.text, other.effects)


def _changed(outcome: Outcome) -> set[str]:
    """The parameters whose objects were changed."""
    names = {place.replace("[", ".").partition(".")[0] for place in outcome.effects}
    return names.difference(_RECEIVERS)


def _fewest(findings: list[Finding]) -> list[Finding]:
    """One finding for a rule and a place, and notes only where there is nothing graver to say."""
    findings.sort(key=lambda found: (not found.blocks, not found.needs_approval))
    graver = [found for found in findings if found.severity != "note"]
    by_rule: dict[str, dict[str, Finding]] = {}
    for found in graver or findings:
        by_rule.setdefault(found.rule, {}).setdefault(found.place, found)
    return [found for places in by_rule.values() for found in list(places.values())[:_MOST_OF_A_RULE]]
