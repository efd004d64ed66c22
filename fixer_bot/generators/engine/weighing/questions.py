"""The one input whose right result would settle the most, and what follows from a person's answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fixer_bot.behaviour.variations import Variation
from fixer_bot.generators.engine.weighing.conduct import Conduct, Probe, Seen, disagreements
from fixer_bot.generators.engine.weighing.decision import Solution, Standing, Survivor
from fixer_bot.results import Question
from fixer_bot.running.worker.matching import NOTHING, literal, same_text


@dataclass(frozen=True)
class OpenPoint:
    probe: Probe
    question: Question


def open_point(
    rivals: Sequence[Solution], variations: Sequence[Variation], unpatched: Conduct
) -> OpenPoint | None:
    """Where the first two rivals part; with one alone, where the code that it removes mattered."""
    conducts = [rival.best.conduct for rival in rivals]
    if len(rivals) > 1 and (probes := disagreements(conducts[0], conducts[1])):
        probe = min(probes, key=lambda probe: _awkwardness(probe, conducts, variations))
    elif rivals and rivals[0].doubt and rivals[0].doubt.probe:
        probe = rivals[0].doubt.probe
        conducts.append(unpatched)
    else:
        return None
    variation = variations[probe.variation]
    code = [variation.steps[probe.step]]
    if variation.changed is not None and variation.changed < probe.step:
        code.insert(0, variation.steps[variation.changed])
    return OpenPoint(probe, Question(tuple(code), tuple(_as_choice(conduct[probe]) for conduct in conducts)))


def _awkwardness(probe: Probe, conducts: Sequence[Conduct], variations: Sequence[Variation]) -> list[int]:
    """Best is an input that parts the most rivals; then one on which none raises; then a short one."""
    results = [conduct[probe] for conduct in conducts]
    alike = len(results) - len(set(results))
    raising = sum(bool(result.error) for result in results)
    return [alike, raising, len("".join(variations[probe.variation].steps))]


def _as_choice(seen: Seen) -> str:
    return seen.error or seen.text.strip() or "None"


def answered(standing: Standing, probe: Probe, answer: str) -> Standing:
    """With only the candidates that give the answer there."""

    def confirmed(survivor: Survivor) -> Survivor | None:
        if not _is_meant(answer, survivor.conduct[probe]):
            return None
        survivor = replace(survivor, confirmations=survivor.confirmations + 1)
        if survivor.doubt and survivor.doubt.probe == probe:
            return replace(
                survivor, doubt=None, merits=replace(survivor.merits, removed_code_had_a_job=False)
            )
        return survivor

    return standing.mapped(confirmed)


def _is_meant(answer: str, seen: Seen) -> bool:
    """A person may write `"a"` or `a` for `'a'`, and `[1,2]` for `[1, 2]`."""
    choice = _as_choice(seen)
    written, value = literal(answer), literal(choice)
    if written is not NOTHING and value is not NOTHING:
        return type(written) is type(value) and bool(written == value)
    return same_text(answer, choice) or answer == value
