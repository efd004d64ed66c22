"""Why the engine has no patch: what it understood, where it looked, and what would help."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fixer_bot.context import Context, Declined, Draft
from fixer_bot.generators.engine.repair import SearchReport
from fixer_bot.generators.engine.weighing.decision import MOST_RIVALS, Solution, Standing
from fixer_bot.generators.engine.weighing.questions import open_point
from fixer_bot.locate.ranking import locate
from fixer_bot.repo.change import Change
from fixer_bot.reproduction.reproducing import Reproduction
from fixer_bot.results import Question
from fixer_bot.text import plural

_MOST_PLACES = 4
_CHOICE_LENGTH = 80
_LARGER_FIX = "a model (--model) or a coding agent (--agent), which can make larger changes"


def says_only_what_is_wrong(reproduction: Reproduction) -> bool:
    checks = (check for example in reproduction.examples for check in example.checks)
    return all(check.relation == "differs" for check in checks if check.broken and check.firm)


def nothing_to_run(context: Context, reproduction: Reproduction | None) -> Declined:
    if reproduction is None or context.attempts:
        what = "the built-in engine has no answer to the findings that are left"
        return Declined(_reason(what, "", (), _LARGER_FIX), "nothing_to_try")
    what = "the built-in engine needs an example that fails as the issue says"
    wish = (
        f"an example that fails, with the result that it should give (or --test, --repro); or {_LARGER_FIX}"
    )
    return Declined(_reason(what, reproduction.reason, _located(context), wish), "nothing_to_try")


def no_right_answer(context: Context, reproduction: Reproduction) -> Declined:
    what = "the issue shows a wrong result but not the right one, so any change would seem to fix it"
    wish = 'the result that is wanted, in the issue or as --hint "it should return ..."'
    return Declined(_reason(what, reproduction.understood, _located(context), wish), question=Question())


def out_of_time(context: Context, reproduction: Reproduction, found: Sequence[Solution]) -> Declined:
    what = "the time limit cut the search short, and an edit that it did not reach may be the right one"
    reason = _reason(what, reproduction.understood, (), "a higher --time-limit, or a quicker example")
    return Declined(reason, "budget", _patches(found, context))


def lost(reproduction: Reproduction, error: Exception) -> Declined:
    return Declined(_reason(f"the search could not go on: {error}", reproduction.understood, (), _LARGER_FIX))


def none_gives_the_answer(reproduction: Reproduction, report: SearchReport) -> Declined:
    what = "none of the edits that make the example pass gives that answer"
    wish = f"that input and its result, added to the issue; or {_LARGER_FIX}"
    return Declined(_reason(what, reproduction.understood, _searched(report), wish))


def no_choice(
    context: Context, reproduction: Reproduction, report: SearchReport, standing: Standing
) -> Declined:
    """The search ended, and no candidate that is left deserves to be written."""
    if not standing.solutions:
        wish = f"a longer search (--effort high); or {_LARGER_FIX}" if standing.untried else _LARGER_FIX
        return Declined(_reason(_why_none(context, report), reproduction.understood, _searched(report), wish))
    rivals = standing.rivals
    point = open_point(rivals, report.variations, report.unpatched)
    wish = _in_words(point.question, len(rivals)) if point else "more examples"
    doubt = rivals[0].doubt if rivals else None
    if doubt:
        what = f"the likeliest edit makes the example pass, but {doubt.reason}"
    elif len(rivals) > 1:
        count = len(standing.solutions)
        what = f"{count} edits pass the example but disagree elsewhere, and nothing decides which"
    else:
        what = "the edits that make the example pass look more like coincidences than a fix of its cause"
        wish = f"{wish}; or {_LARGER_FIX}"
    reason = _reason(what, reproduction.understood, _searched(report), wish)
    declined = Declined(reason, "declined", _patches(standing.solutions, context))
    candidates = [rival.best.candidate for rival in rivals]
    drafts = [(found.applied_to(context.base), Draft(found.summary, found.kind)) for found in candidates]
    return replace(declined, rivals=tuple(drafts), question=point.question if point else None)


def _why_none(context: Context, report: SearchReport) -> str:
    if context.attempts:
        return "the review refused the edits that fix the example"
    if report.standing.solutions:
        return "the edits that passed were turned down before, or fail in a fresh process"
    if report.broke_tests:
        return f"each of {plural(report.broke_tests, 'edit')} that made the example pass breaks a test"
    return f"none of {plural(report.tried, 'small edit')} makes the example pass"


def _reason(what: str, understood: str, places: Iterable[str], wish: str) -> str:
    looked = ", ".join(list(dict.fromkeys(places))[:_MOST_PLACES])
    parts = (("Understood", understood), ("Looked at", looked), ("What would help", wish))
    return "\n".join([what, *(f"{label}: {text}" for label, text in parts if text)])


def _located(context: Context) -> Iterator[str]:
    if context.issue is None:
        return
    for found in locate(context.issue, context.base, context.workspace.cache("locate")):
        yield f"{found.symbol} ({found.path}:{found.line})" if found.symbol else found.path


def _searched(report: SearchReport) -> Iterator[str]:
    for site in report.sites:
        yield f"{site.source.symbol(site.statement) or 'the top level'} ({site.source.path})"


def _patches(solutions: Sequence[Solution], context: Context) -> tuple[str, ...]:
    trees = (solution.best.candidate.applied_to(context.base) for solution in solutions[:MOST_RIVALS])
    return tuple(Change.between(context.base, tree).patch for tree in trees)


def _in_words(question: Question, rivals: int) -> str:
    asked = " after ".join(f"`{statement}`" for statement in reversed(question.code))
    givers = [*(f"alternative {number}" for number in range(1, rivals + 1)), "the code as it is"]
    choices = (textwrap.shorten(choice, _CHOICE_LENGTH, placeholder=" ...") for choice in question.choices)
    given = ", ".join(f"{giver} gives `{choice}`" for giver, choice in zip(givers, choices, strict=False))
    return f"add to the issue what {asked} should give ({given})"
