"""`--candidates`: several drafts, each made with no sight of the others, and a choice made by running them.

    draft    review   the other's tests   on a variation of a real call
    A        passes   fails one           discounted(100, 0) is 99
    B        passes   passes              discounted(100, 0) is 100

B is chosen, since it passes A's tests and A fails its. With no such test, and no majority for one result,
the patch is held and `discounted(100, 0)` is shown.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from fixer_bot.behaviour.replays import Pair, differing_input
from fixer_bot.context import Context, Declined, Draft, Generator
from fixer_bot.errors import CannotFinish, CannotRun
from fixer_bot.events import Notice, Progress
from fixer_bot.generators.chain import with_share_of_time
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.results import Review
from fixer_bot.reviewers.independent import IndependentTests, new_tests
from fixer_bot.running.testing.suite import suite_of
from fixer_bot.settings.rulebook import finding
from fixer_bot.text import plural


@dataclass(frozen=True, eq=False)
class _Candidate:
    author: Generator
    draft: Draft
    tree: Tree
    review: Review

    @property
    def is_settled(self) -> bool:
        """Whether its proof is so strong that another draft would be money spent for nothing."""
        kinds = {proof.kind for proof in self.review.proof}
        has_warnings = any(found.severity == "warning" for found in self.review.findings)
        return bool(kinds & {"independent-test", "finding"}) and not has_warnings


class Candidates:
    def __init__(self, generators: Sequence[Generator]) -> None:
        self.name = generators[0].name
        self._generators = generators
        self._chosen: Generator | None = None

    def generate(self, context: Context) -> Draft | Declined | None:
        if self._chosen:  # a revision is for the author of the rejected draft
            return self._chosen.generate(context)
        candidates, declined = self._drafts(context)
        if not candidates:
            return declined
        candidates.sort(key=lambda it: (len(it.review.proof), it.review.score), reverse=True)
        passing = [candidate for candidate in candidates if candidate.review.approvable]
        chosen = _choice(passing, context) if len(passing) > 1 else (passing or candidates)[0]
        context.emit(
            Notice(f"Chose among {plural(len(candidates), 'draft')}, of which {len(passing)} passed.")
        )
        context.start_from(chosen.tree)
        self._chosen = chosen.author
        return chosen.draft

    def _drafts(self, context: Context) -> tuple[list[_Candidate], Declined | None]:
        candidates: list[_Candidate] = []
        declined = None
        for number, generator in enumerate(self._generators):
            context.emit(Progress(f"Drafting candidate {number + 1}"))
            context.start_from(context.starting_point)
            # The first may take all the time that it needs: one finished draft beats several unfinished.
            among = len(self._generators) - number + 1 if candidates else 1
            try:
                draft = with_share_of_time(generator, context, among)
                if isinstance(draft, Declined):
                    declined = draft
                elif (tree := context.draft()) != context.starting_point:
                    candidates.append(_Candidate(generator, draft, tree, context.rehearse(tree)))
            except CannotFinish as error:
                if not candidates:
                    raise
                context.emit(Notice(f"No more candidates are drafted: {error}"))
                break
            if candidates and candidates[-1].is_settled:
                break
        return candidates, declined


def _choice(passing: list[_Candidate], context: Context) -> _Candidate:
    """By each other's tests, then by a majority. `passing` has the best review first."""
    failures = [_failures(candidate, passing, context) for candidate in passing]
    fittest = [it for it, count in zip(passing, failures, strict=True) if count == min(failures)]
    difference_of = cache(lambda one, other: _difference(one, other, context))
    groups: list[list[_Candidate]] = []
    for candidate in fittest:
        alike = next((group for group in groups if not difference_of(group[0], candidate)), None)
        if alike:
            alike.append(candidate)
        else:
            groups.append([candidate])
    largest, *others = sorted(groups, key=len, reverse=True)
    best = largest[0]
    if 2 * len(largest) > len(fittest) or not (difference := difference_of(best, others[0][0])):
        return best
    doubt = finding(
        "independent/candidates-differ",
        None,
        None,
        count=len(fittest),
        input=difference.input,
        chosen=difference.before.text,
        other=difference.after.text,
    )
    return replace(best, draft=replace(best.draft, doubts=(replace(doubt, needs_approval=True),)))


def _failures(candidate: _Candidate, rivals: Sequence[_Candidate], context: Context) -> int:
    """How many of the other drafts have a new test that this one fails."""
    base, runner, count = context.base, context.runner, 0
    for tree in {rival.tree for rival in rivals} - {candidate.tree}:
        changed = Change.between(base, tree).files
        files = {it.path: it.new for it in changed if it.new is not None and roles_of(base).is_test(it.path)}
        tests = IndependentTests(files, tuple(new_tests(base, base.edited(files))), ())
        if runner and tests.failing:
            with suppress(CannotRun):
                count += bool(tests.run_on(Change.between(base, candidate.tree), runner).having("failed"))
    return count


def _difference(one: _Candidate, other: _Candidate, context: Context) -> Pair | None:
    runner, issue = context.runner, context.issue
    if runner is None:
        return None
    examples = reproduce(runner, issue).examples if issue else ()
    # They are run in the other's tree, so its own tests serve; failing those, the nearest old ones.
    tests = new_tests(context.base, other.tree)
    tests = tests or suite_of(runner).nearest(Change.between(one.tree, other.tree).paths)[:1]
    with suppress(CannotRun):
        return differing_input(runner, one.tree, other.tree, examples, tests)
    return None
