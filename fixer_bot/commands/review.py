"""One run of `review`: which two trees, which issue, and what a person has waived."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from fixer_bot import events
from fixer_bot.commands import assembly
from fixer_bot.context import Context, Reviewer
from fixer_bot.errors import BadInput
from fixer_bot.repo.change import Change
from fixer_bot.repo.pruning import prune
from fixer_bot.repo.repository import Repository, open_repository
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Review
from fixer_bot.reviewers import panel
from fixer_bot.settings.options import ReviewOptions, names
from fixer_bot.settings.project import Settings, project_settings, user_settings

if TYPE_CHECKING:
    from fixer_bot.issue.model import Issue


@dataclass(frozen=True)
class Subject:
    """A person's change, ready to be judged."""

    change: Change
    context: Context
    reviewers: Sequence[Reviewer]
    options: ReviewOptions
    other_parents: Sequence[Tree]

    def judge(self, change: Change, context: Context) -> Review:
        review = panel.review_change(change, context, self.reviewers, self.options.allow)
        for parent in self.other_parents:
            review = self._also_new_to(parent, review, change.candidate, context)
        return _saying_how_to_waive(review, self.options)

    def _also_new_to(self, parent: Tree, review: Review, candidate: Tree, context: Context) -> Review:
        """A merge causes only what neither parent has."""
        speaking = {verdict.name for verdict in review.verdicts if verdict.findings}
        reviewers = [reviewer for reviewer in self.reviewers if reviewer.name in speaking]
        quiet = replace(context, base=parent, emit=events.ignore)
        other = panel.review_change(Change.between(parent, candidate), quiet, reviewers)
        unchecked = {verdict.name for verdict in other.verdicts if verdict.ran == "error"}
        there = Counter((finding.rule, finding.path, finding.message) for finding in other.findings)
        verdicts = []
        for verdict in review.verdicts:
            kept = []
            for finding in verdict.findings:
                there[key := (finding.rule, finding.path, finding.message)] -= 1
                if there[key] >= 0 or verdict.name in unchecked:
                    kept.append(finding)
            verdicts.append(replace(verdict, findings=tuple(kept)))
        return Review(tuple(verdicts))


def run_review(
    options: ReviewOptions, *, reviewers: Sequence[Reviewer] = (), on_event: events.Observer = events.ignore
) -> Review:
    with open_subject(options, reviewers, on_event) as subject:
        return subject.judge(subject.change, subject.context)


@contextmanager
def open_subject(
    options: ReviewOptions, extra: Sequence[Reviewer], on_event: events.Observer
) -> Iterator[Subject]:
    user = user_settings()
    options = options.with_defaults(user)
    budget = assembly.budget_for(options)
    critic = assembly.critic_for(options, budget) if not options.only or "critic" in options.only else []
    if "critic" in options.only and not critic:
        raise BadInput("--only names the critic, so --critic is needed too")
    with open_repository(options.repo) as repo:
        base, candidate, waived = _trees(repo, options)
        options = replace(
            options, allow=(*options.allow, *names(os.environ.get("FIXER_BOT_ALLOW", "")), *waived)
        )
        change = Change.between(base, candidate)
        settings = _settings_for_a_commit(change) if options.staged else project_settings(base)
        merging = options.base is None and options.patch is None
        parents = [repo.tree(commit) for commit in repo.merging()] if merging else []
        with assembly.open_context(
            repo, base, options, budget, issue=None, run=options.run, observers=[on_event], settings=settings
        ) as context:
            context = replace(context, issue=_issue(context, options), author="person")
            reviewers = [*panel.built_in(options.only), *extra, *critic]
            yield Subject(change, context, reviewers, options, parents)
    prune(user.cache_megabytes)


def _settings_for_a_commit(change: Change) -> Settings:
    """Broken settings or rules stop even the commit that mends them, so the error says how to make it."""
    try:
        if any(path.startswith(".fixer-bot/") for path in change.paths):
            from fixer_bot.reviewers.policy import project_rules

            project_rules(change.base)
        return project_settings(change.base)
    except BadInput as error:
        raise BadInput(
            f"{error}\nSettings and rules come from HEAD: commit the mend with `git commit --no-verify`."
        ) from None


def _trees(repo: Repository, options: ReviewOptions) -> tuple[Tree, Tree, tuple[str, ...]]:
    """The base, the candidate, and the rules that the commits between them waive."""
    head = repo.tree("HEAD")
    if options.base is not None:
        fork = repo.merge_base(options.base)
        trailers = "--format=%(trailers:key=Fixer-Bot-Allow,valueonly,unfold)"
        waived = repo.git.text("rev-list", "--no-commit-header", trailers, f"{fork}..HEAD")
        return repo.tree(fork), head, names(waived)
    if options.patch is not None:
        from fixer_bot.repo.patch_file import apply_patch_file

        return head, apply_patch_file(head, options.patch), ()
    return head, repo.staged() if options.staged else repo.working(), ()


def _issue(context: Context, options: ReviewOptions) -> Issue | None:
    source = options.issue or os.environ.get("FIXER_BOT_ISSUE") or _issue_of_branch(context)
    if not (source or options.test or options.repro or options.hint):
        return None
    from fixer_bot.issue.reading import read_issue, supplied

    if not source:
        raise BadInput("--test, --repro and --hint add to an issue, so --issue is needed too")
    return supplied(read_issue(source), test=options.test, repro=options.repro, hint=options.hint)


def _issue_of_branch(context: Context) -> str | None:
    """On the branch `fix/123-slug`, the file `123.md` or `123-anything.md` in the issues folder."""
    folder = context.repo.root / context.settings.issues
    if not context.settings.issues or not folder.is_dir() or not context.repo.branch:
        return None
    files = sorted(file for file in folder.iterdir() if file.suffix.lower() in (".md", ".txt", ".json"))
    # A number beside a dot is part of a version, as in `release-1.2`.
    for number in re.findall(r"(?<![\d.])\d+(?![\d.])", context.repo.branch):
        for file in files:
            if re.match(rf"\D*0*{int(number)}(?!\d)", file.stem):
                return str(file)
    return None


def _saying_how_to_waive(review: Review, options: ReviewOptions) -> Review:
    if options.staged:
        how = "FIXER_BOT_ALLOW={} git commit"
    elif options.base is not None:
        how = "add the commit trailer `Fixer-Bot-Allow: {}`"
    else:
        how = "pass --allow {}"
    return review.with_findings(
        lambda finding: (
            replace(finding, hint=f"{finding.hint}\nIf you mean it: {how.format(finding.rule)}".strip())
            if finding.blocks
            else finding
        )
    )
