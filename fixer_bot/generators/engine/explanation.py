"""Why the engine has no patch: what it understood, where it looked, and what would help."""

from collections.abc import Iterable, Sequence

from fixer_bot.context import Context, Declined
from fixer_bot.errors import OutOfBudget
from fixer_bot.generators.engine.repair import Findings
from fixer_bot.generators.engine.weighing.decision import NONE_OF_THEM, Shown, Survivor, disagreements
from fixer_bot.locate.ranking import locate
from fixer_bot.repo.change import Change
from fixer_bot.reproduction.reproducing import Reproduction
from fixer_bot.text import plural

_SHOWN = 3
_LARGER_FIX = "a model (--model) or a coding agent (--agent), which can make larger changes"


def _reason(what: str, understood: str, places: Iterable[str], wish: str) -> str:
    looked = ", ".join(list(dict.fromkeys(places))[:4])
    parts = (("Understood", understood), ("Looked at", looked), ("What would help", wish))
    return "\n".join([what, *(f"{label}: {text}" for label, text in parts if text)])


def _located(context: Context) -> list[str]:
    if context.issue is None:
        return []
    found = locate(context.issue, context.base, context.workspace.cache("locate"))
    return [f"{each.symbol} ({each.path}:{each.line})" if each.symbol else each.path for each in found]


def says_only_what_is_wrong(reproduction: Reproduction) -> bool:
    broken = [check for example in reproduction.examples for check in example.checks if check.broken]
    return bool(broken) and all(check.relation == "differs" for check in broken)


def nothing_to_run(context: Context, reproduction: Reproduction | None) -> Declined:
    if reproduction is None or context.attempts:
        what = "the built-in engine has no answer to the findings that are left"
        return Declined(_reason(what, "", (), _LARGER_FIX), "nothing_to_try")
    wish = (
        f"an example that fails, with the result that it should give (or --test, --repro); or {_LARGER_FIX}"
    )
    what = "the built-in engine needs an example that fails as the issue says"
    return Declined(_reason(what, reproduction.reason, _located(context), wish), "nothing_to_try")


def no_right_answer(context: Context, reproduction: Reproduction) -> Declined:
    what = "the issue shows a wrong result but not the right one, so any change would seem to fix it"
    wish = 'the result that is wanted, in the issue or as --hint "it should return ..."'
    return Declined(_reason(what, reproduction.understood, _located(context), wish))


def cut_short(context: Context, reproduction: Reproduction, error: Exception) -> Declined:
    if isinstance(error, OutOfBudget):
        what, wish = "the search ran out of time", "a higher --time-limit, or a quicker example"
        return Declined(_reason(what, reproduction.understood, (), wish), "budget")
    return Declined(_reason(f"the search could not go on: {error}", reproduction.understood, (), _LARGER_FIX))


def no_choice(
    context: Context, reproduction: Reproduction, findings: Findings, groups: Sequence[Sequence[Survivor]]
) -> Declined:
    """The search ended, and no candidate that is left deserves to be written."""
    places = (
        f"{site.source.symbol(site.statement) or 'the top level'} ({site.source.path})"
        for site in findings.sites
    )
    leaders = [group[0] for group in groups[:_SHOWN]]
    wish = _LARGER_FIX if findings.is_complete else f"a higher --time-limit; or {_LARGER_FIX}"
    if leaders[1:] and leaders[0].weight > NONE_OF_THEM:
        what = f"{len(groups)} edits pass the example but disagree elsewhere, and nothing decides which"
        wish = _question(leaders, findings) or "a second example, on which they differ"
    elif leaders:
        what = "the edits that make the example pass look more like coincidences than a fix of its cause"
        wish = f"{_question(leaders, findings) or 'more examples'}; or {_LARGER_FIX}"
    elif context.attempts:
        what = "the review refused the edits that fix the example"
    elif findings.answers:
        what = "the edits that passed were turned down before, or fail in a fresh process"
    elif findings.broke_tests:
        what = f"each of {plural(findings.broke_tests, 'edit')} that made the example pass breaks a test"
    else:
        what = f"none of {plural(findings.tried, 'small edit')} makes the example pass"
    patches = (
        Change.between(context.base, each.candidate.applied_to(context.base)).patch for each in leaders
    )
    is_spent = not findings.is_complete and not leaders and context.budget.time_limit is not None
    reason = _reason(what, reproduction.understood, places, wish)
    return Declined(reason, "budget" if is_spent else "declined", tuple(patches))


def _question(leaders: Sequence[Survivor], findings: Findings) -> str:
    """The one input whose answer tells the leading candidates apart best."""

    def rank(key: tuple[int, int]) -> tuple[int, int, int]:
        results = [each.behaviour[key] for each in leaders]
        length = len("".join(findings.variations[key[0]].steps))
        return -len(set(results)), sum(bool(each.error) for each in results), length

    keys = disagreements(leaders[0], leaders[1]) if leaders[1:] else []
    if not keys:
        return ""
    number, at = key = min(keys, key=rank)
    variation = findings.variations[number]
    asked = f"`{variation.steps[at]}`"
    if variation.changed is not None and variation.changed < at:
        asked += f" after `{variation.steps[variation.changed]}`"
    given = ", ".join(f"alternative {n} gives {_short(e.behaviour[key])}" for n, e in enumerate(leaders, 1))
    return f"add to the issue what {asked} should give ({given})"


def _short(shown: Shown) -> str:
    return shown.error or f"`{shown.text.strip()[:80] or None}`"
