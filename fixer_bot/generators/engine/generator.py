"""The generator: search once, then offer what was found, one candidate for each attempt."""

from fixer_bot.context import Context, Declined, Draft
from fixer_bot.errors import OutOfBudget
from fixer_bot.events import Notice
from fixer_bot.generators.answers import answer_issue, answer_review
from fixer_bot.generators.engine import explanation
from fixer_bot.generators.engine.repair import Findings
from fixer_bot.generators.engine.trying.bench import WorkerLost
from fixer_bot.generators.engine.trying.opening import open_repair
from fixer_bot.generators.engine.weighing import decision
from fixer_bot.generators.engine.weighing.decision import Survivor
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce, run_examples
from fixer_bot.settings.options import ENGINE_TIME_LIMIT
from fixer_bot.text import plural

_SHARE_FOR_SEARCH = 0.6  # the rest is for the review


class RepairEngine:
    name = "builtin"

    def __init__(self) -> None:
        self._findings: Findings | None = None
        self._left: list[Survivor] = []
        self._offered: Survivor | None = None

    def generate(self, context: Context) -> Draft | Declined:
        if not context.attempts:
            self._findings = None
        # An attempt that fixes the bug and is refused for its form is mended before it is given up.
        is_latest = context.best and context.best is context.attempts[-1]
        if is_latest and not _fails_tests(context) and (mended := answer_review(context)):
            return mended
        if self._findings is None and (answer := self._begin(context)) is not None:
            return answer
        return self._offer(context)

    def _begin(self, context: Context) -> Draft | Declined | None:
        """Search, or answer without a search."""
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
        try:
            self._findings = findings = _search(context)
        except (WorkerLost, OutOfBudget) as error:
            return explanation.cut_short(context, reproduction, error)
        self._left, self._offered = [each for group in findings.answers for each in group], None
        tried, passing = plural(findings.tried, "edit"), len(self._left) + findings.broke_tests
        context.emit(Notice(f"Tried {tried}; {passing} made the example pass."))
        return None

    def _offer(self, context: Context) -> Draft | Declined:
        assert self._findings and context.issue and context.runner
        reproduction = reproduce(context.runner, context.issue)
        if self._offered:
            self._discard(self._offered, is_wrong=_fails_tests(context))
        unseen = self._findings.unseen
        while (groups := decision.answers(self._left)) and decision.is_decided(groups, unseen):
            best = groups[0][0]
            tree = best.candidate.applied_to(context.base)
            if Change.between(context.base, tree).fingerprint in context.memory.refused:
                # Another way to write what a person turned down is no new answer, nor is a far weaker one.
                unseen = max(unseen, best.candidate.prior)
                self._left = [each for each in self._left if each not in groups[0]]
            elif not _passes_afresh(tree, context):
                self._discard(best, is_wrong=True)
            else:
                self._offered = best
                context.start_from(tree)
                return Draft(best.candidate.summary, best.candidate.kind)
        self._offered = None
        return explanation.no_choice(context, reproduction, self._findings, groups)

    def _discard(self, survivor: Survivor, *, is_wrong: bool) -> None:
        """A candidate refused for its form may still be right, so it goes on counting against its rivals."""
        alike = (group for group in decision.answers(self._left) if survivor in group)
        equals = [each for each in next(alike, []) if each is not survivor]
        self._left = [each for each in self._left if each is not survivor] if is_wrong else equals


def _fails_tests(context: Context) -> bool:
    return any(finding.reviewer == "tests" for finding in context.attempts[-1].review.blocking)


def _passes_afresh(tree: Tree, context: Context) -> bool:
    """A swapped function keeps old defaults and caches, so a winner is confirmed from real files."""
    assert context.issue and context.runner
    return run_examples(context.runner, tree, reproduce(context.runner, context.issue).examples).passed


def _search(context: Context) -> Findings:
    budget = context.budget
    limit = budget.time_limit or ENGINE_TIME_LIMIT
    deadline = budget.started + limit * _SHARE_FOR_SEARCH
    with open_repair(context, limit) as repair:
        return repair.run(deadline, is_patient=limit > ENGINE_TIME_LIMIT)
