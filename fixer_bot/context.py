"""The two protocols of the loop, and what it hands them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from fixer_bot import events
from fixer_bot.budget import Budget
from fixer_bot.results import Attempt, Finding, Question, Review, Verdict, best_attempt

if TYPE_CHECKING:
    from fixer_bot.issue.model import Example, Issue
    from fixer_bot.repo.change import Change
    from fixer_bot.repo.repository import Repository
    from fixer_bot.repo.tree import Tree
    from fixer_bot.repo.workspace import Workspace
    from fixer_bot.running.interpreter import Interpreter
    from fixer_bot.running.runner import Runner
    from fixer_bot.settings.project import Settings

DRAFT = "draft"


@dataclass(frozen=True)
class Recall:
    """What earlier runs know. It informs a generator, and never loosens a review."""

    text: str = ""
    refused: dict[str, str] = field(default_factory=dict)  # Change.fingerprint: the person's reason
    edit_kinds: tuple[str, ...] = ()  # Draft.kind of fixes that worked here, best first


@dataclass(frozen=True)
class Context:
    repo: Repository
    workspace: Workspace
    base: Tree
    settings: Settings
    python: Interpreter
    budget: Budget
    issue: Issue | None = None
    runner: Runner | None = None  # None where the example and the tests may not be run
    author: Literal["generator", "person"] = "generator"
    memory: Recall = field(default_factory=Recall)
    attempts: tuple[Attempt, ...] = ()
    emit: events.Observer = events.ignore
    dispute: str = ""  # why the author of the change under review holds the independent test to be wrong
    ask_models: bool = True  # whether reviewers that need a model take part
    judge: Callable[[Tree, Context], Review] | None = None  # set by the loop, for `rehearse`
    rehearsals: dict[tuple[Tree, Issue | None], Review] = field(default_factory=dict)
    ask: Callable[[Question], str] | None = None  # set where a person is there; the answer may be empty
    # The rules' verdicts on a base and a candidate that a model asked about, to serve its submission too.
    previews: dict[tuple[Tree, Tree, Issue | None], tuple[Verdict, ...]] = field(default_factory=dict)
    model_drafts: set[Tree] = field(default_factory=set)  # what a model has submitted in this run

    @property
    def directory(self) -> Path:
        """The scratch tree that a generator edits. It starts as `starting_point`."""
        return self.workspace.folder(DRAFT)

    @property
    def best(self) -> Attempt | None:
        return best_attempt(self.attempts)

    @property
    def starting_point(self) -> Tree:
        """What the next attempt builds on: the best so far, else the base."""
        return self.best.change.candidate if self.best else self.base

    def start_from(self, tree: Tree) -> None:
        """Make `directory` hold exactly `tree`."""
        self.workspace.checkout(DRAFT, tree)

    def draft(self) -> Tree:
        """What `directory` holds now."""
        return self.workspace.snapshot(DRAFT, self.base)

    def with_claims(self, draft: Draft) -> Context:
        """The context in which a draft is reviewed."""
        issue = self.issue
        if issue and draft.example:
            issue = replace(issue, examples=(*issue.examples, draft.example))
        return replace(self, issue=issue, dispute=draft.dispute)

    def rehearse(self, tree: Tree, *, ask_models: bool = True) -> Review:
        """The review that `tree` would get. It is no attempt, and no observer hears of its verdicts."""

        def only_spending(event: events.Event) -> None:
            if isinstance(event, events.ModelCalled | events.Retried):
                self.emit(event)

        assert self.judge, "only a generator that the loop called can rehearse"
        if ask_models and (known := self.rehearsals.get((tree, self.issue))):
            return known
        review = self.judge(tree, replace(self, emit=only_spending, ask_models=ask_models, dispute=""))
        if ask_models:
            self.rehearsals[tree, self.issue] = review
        return review

    def rehearsed(self, tree: Tree) -> Review | None:
        """The whole review that `tree` has had already, announced now, so that it is not paid for twice."""
        review = None if self.dispute else self.rehearsals.get((tree, self.issue))
        for verdict in review.verdicts if review else ():
            self.emit(events.ReviewerFinished(verdict))
        return review


@dataclass(frozen=True)
class Draft:
    """What a generator says of the edit that it made."""

    summary: str = ""
    kind: str = ""
    generator: str = ""  # who made it, where one generator stands for several
    example: Example | None = None  # written for an issue that had none, and failing on the base
    dispute: str = ""  # why the independent test is wrong; a patch that fails it is then held
    doubts: tuple[Finding, ...] = ()  # added to the review, for a person to settle


@dataclass(frozen=True)
class Declined:
    """Why a generator made no edit, with any patches that it could not choose between."""

    reason: str
    stop_reason: Literal["declined", "nothing_to_try", "no_progress", "budget"] = "declined"
    alternatives: tuple[str, ...] = ()
    rivals: tuple[tuple[Tree, Draft], ...] = ()  # the first of them, to be reviewed and kept for `approve`
    question: Question | None = None


class Generator(Protocol):
    @property
    def name(self) -> str: ...

    def generate(self, context: Context) -> Draft | Declined | None:
        """Edit the files under `context.directory`, or decline."""


class Reviewer(Protocol):
    @property
    def name(self) -> str: ...

    def review(self, change: Change, context: Context) -> Verdict:
        """Report what the change causes. Raising means that it could not be checked."""
