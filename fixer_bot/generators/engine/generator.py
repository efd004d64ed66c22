"""The generator: search once, then offer what was found, one candidate for each attempt."""

from dataclasses import replace

from fixer_bot.context import Context, Declined, Draft
from fixer_bot.errors import OutOfBudget
from fixer_bot.events import Notice
from fixer_bot.generators.answers import answer_issue, answer_review
from fixer_bot.generators.engine import explanation
from fixer_bot.generators.engine.repair import Allowance, SearchReport
from fixer_bot.generators.engine.trying.connection import WorkerLost
from fixer_bot.generators.engine.trying.opening import open_repair
from fixer_bot.generators.engine.weighing import questions
from fixer_bot.generators.engine.weighing.decision import Solution, Standing, Survivor
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce, run_examples
from fixer_bot.settings.options import engine_time_limit, engine_work
from fixer_bot.text import plural

# Shares of the time limit. What is left after the first is for the review.
_FOR_THE_SEARCH = 0.8
_FOR_A_LAST_ANSWER = 0.95
_MOST_QUESTIONS = 3


class RepairEngine:
    name = "builtin"

    def __init__(self, effort: str | None = None) -> None:
        self._effort = effort
        self._report: SearchReport | None = None
        self._standing = Standing(())
        self._offered: Survivor | None = None

    def generate(self, context: Context) -> Draft | Declined:
        if not context.attempts:
            self._report = self._offered = None
        # An attempt that fixes the bug and is refused for its form is mended before it is given up.
        is_latest = context.best and context.best is context.attempts[-1]
        if is_latest and not _is_shown_wrong(context) and (mended := answer_review(context)):
            return mended
        if self._report is None:
            found = self._search(context)
            if not isinstance(found, SearchReport):
                return found
            self._report, self._standing = found, found.standing
        elif self._offered:
            self._discard(self._offered, is_wrong=_is_shown_wrong(context))
        self._offered = None
        return self._offer(context, self._report)

    def _search(self, context: Context) -> SearchReport | Draft | Declined:
        """Or answer without a search."""
        issue, runner = context.issue, context.runner
        reproduction = reproduce(runner, issue) if issue and runner else None
        is_reproduced = reproduction is not None and reproduction.status == "reproduced"
        answer = answer_issue(context) if issue and not context.attempts else None
        if isinstance(answer, Draft) or (answer and not is_reproduced):
            return answer
        if reproduction is None or not is_reproduced:
            return explanation.nothing_to_run(context, reproduction)
        if explanation.says_only_what_is_wrong(reproduction):
            return explanation.no_right_answer(context, reproduction)
        limit = context.budget.time_limit or engine_time_limit(self._effort)
        allowance = Allowance(context.budget.started + limit * _FOR_THE_SEARCH, engine_work(self._effort))
        try:
            with open_repair(
                context, replace(context.budget, time_limit=limit * _FOR_A_LAST_ANSWER)
            ) as repair:
                report = repair.run(allowance)
        except OutOfBudget:
            return explanation.out_of_time(context, reproduction, ())
        except WorkerLost as error:
            return explanation.lost(reproduction, error)
        passing = len(report.standing.survivors) + report.broke_tests
        context.emit(Notice(f"Tried {plural(report.tried, 'edit')}; {passing} made the example pass."))
        return report

    def _offer(self, context: Context, report: SearchReport) -> Draft | Declined:
        assert context.issue and context.runner
        reproduction = reproduce(context.runner, context.issue)
        self._set_refused_aside(context)
        if report.is_cut_short:
            return explanation.out_of_time(context, reproduction, self._standing.solutions)
        questions_left = _MOST_QUESTIONS
        while True:
            if winner := self._standing.winner:
                tree = winner.candidate.applied_to(context.base)
                if _passes_afresh(tree, context):
                    self._offered = winner
                    context.start_from(tree)
                    return Draft(winner.candidate.summary, winner.candidate.kind)
                self._discard(winner, is_wrong=True)
            elif questions_left and self._ask(context, report):
                questions_left -= 1
                if not self._standing.solutions:
                    return explanation.none_gives_the_answer(reproduction, report)
            else:
                return explanation.no_choice(context, reproduction, report, self._standing)

    def _ask(self, context: Context, report: SearchReport) -> bool:
        """Whether there was a question for a person, and it was answered."""
        point = questions.open_point(self._standing.rivals, report.variations, report.unpatched)
        answer = context.ask(point.question) if point and context.ask else None
        if point and answer:
            self._standing = questions.answered(self._standing, point.probe, answer)
        return bool(answer)

    def _set_refused_aside(self, context: Context) -> None:
        """Another way to write what a person turned down is no new solution, nor is a far weaker one."""
        for solution in self._standing.solutions:
            if context.memory.refused and _was_refused(solution, context):
                left = self._standing.without(solution.survivors)
                self._standing = replace(left, untried=max(left.untried, solution.best.candidate.prior))

    def _discard(self, survivor: Survivor, *, is_wrong: bool) -> None:
        """A candidate refused for its form may still be right, so only its equals may take its place."""
        standing = self._standing
        if not is_wrong:
            own = [solution for solution in standing.solutions if survivor in solution.survivors]
            standing = replace(standing, solutions=tuple(own))
        self._standing = standing.without([survivor])


def _is_shown_wrong(context: Context) -> bool:
    """Whether a run faults the last attempt, and not just a reading of it."""
    return any(finding.reviewer in ("tests", "behaviour") for finding in context.attempts[-1].review.blocking)


def _was_refused(solution: Solution, context: Context) -> bool:
    trees = (survivor.candidate.applied_to(context.base) for survivor in solution.survivors)
    return any(Change.between(context.base, tree).fingerprint in context.memory.refused for tree in trees)


def _passes_afresh(tree: Tree, context: Context) -> bool:
    """A swapped function keeps old defaults and caches, so a winner is confirmed from real files."""
    assert context.issue and context.runner
    return run_examples(context.runner, tree, reproduce(context.runner, context.issue).examples).passed
