"""One run of `review`: which two trees, which issue, whose work it is, and what a person has waived."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fixer_bot import events
from fixer_bot.budget import Budget
from fixer_bot.commands import assembly
from fixer_bot.context import Context, Reviewer
from fixer_bot.errors import BadInput
from fixer_bot.python.roles import is_python
from fixer_bot.repo.change import Change
from fixer_bot.repo.pruning import prune
from fixer_bot.repo.repository import Repository, open_repository
from fixer_bot.repo.tree import Tree
from fixer_bot.report.for_agents import worded_for_agent
from fixer_bot.results import Review, Verdict
from fixer_bot.reviewers import panel
from fixer_bot.secrets.lookup import looking_in
from fixer_bot.settings.options import ReviewOptions, names
from fixer_bot.settings.project import Settings, project_settings
from fixer_bot.settings.roster import traits_of
from fixer_bot.settings.user import user_settings
from fixer_bot.text import plural

if TYPE_CHECKING:
    from fixer_bot.issue.model import Issue


@dataclass(frozen=True)
class Subject:
    """A change that is already made, ready to be judged."""

    change: Change
    context: Context
    reviewers: Sequence[Reviewer]
    options: ReviewOptions
    other_parents: Sequence[Tree]

    def judge(self, change: Change, context: Context) -> Review:
        """The review, worded for the change's author."""
        review = self.review(change, context)
        if self.options.author == "agent":
            return Review(tuple(map(_put_to_the_person, review.verdicts)))
        return _saying_how_to_waive(review, self.options)

    def review(self, change: Change, context: Context) -> Review:
        if context.issue:
            from fixer_bot.reviewers.secrets.learning import learn_issue

            learn_issue(context.issue)
        with looking_in(change.candidate):
            review = panel.review_change(change, context, self.reviewers, self.options.allow)
        for parent in self.other_parents:
            review = self._also_new_to(parent, review, change.candidate, context)
        return review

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
    models = _model_reviewers(options, budget)
    with open_repository(options.repo, budget) as repo:
        base, candidate, waived = _trees(repo, options)
        if options.author == "agent":  # it can set a variable or write a trailer, so neither waives
            base = _with_issue_file(base, candidate, repo, options.issue)
        else:
            in_environment = names(os.environ.get("FIXER_BOT_ALLOW", ""))
            options = replace(options, allow=(*options.allow, *in_environment, *waived))
        if options.base is not None:
            _say_what_is_left_out(repo, options.base, on_event)
        change = Change.between(base, candidate)
        settings = _settings_for_a_commit(change) if options.staged else project_settings(base)
        merging = options.base is None and options.patch is None
        parents = [repo.tree(commit) for commit in repo.merging()] if merging else []
        with assembly.open_context(
            repo, base, options, budget, issue=None, run=options.run, observers=[on_event], settings=settings
        ) as context:
            # With no change there is no work to judge, which only a person's review lets pass.
            by_agent = options.author == "agent" and bool(change.files)
            context = replace(
                context, issue=_issue(context, options), author="generator" if by_agent else "person"
            )
            reviewers = [*panel.built_in(options.only), *extra, *models]
            yield Subject(change, context, reviewers, options, parents)
    prune(user.cache_megabytes)


def _model_reviewers(options: ReviewOptions, budget: Budget) -> list[Reviewer]:
    """No model is connected to where `--only` leaves it out."""
    if not options.only:
        return assembly.critic_for(options, budget)
    wanted = [name for name in options.only if traits_of(name).asks_model]
    if not wanted:
        return []
    asked = [reviewer for reviewer in assembly.critic_for(options, budget) if reviewer.name in wanted]
    for name in wanted:
        if all(reviewer.name != name for reviewer in asked):
            raise BadInput(f"--only names the {name}, so {traits_of(name).flag} is needed too")
    return asked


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
    ref = options.since if options.base is None else options.base
    if ref is not None:
        fork = repo.merge_base(ref)
        trailers = "--format=%(trailers:key=Fixer-Bot-Allow,valueonly,unfold)"
        waived = repo.git.text("rev-list", "--no-commit-header", trailers, f"{fork}..HEAD")
        candidate = repo.working() if options.base is None else head
        return repo.tree(fork), candidate, names(waived)
    if options.patch is not None:
        from fixer_bot.repo.patch_file import apply_patch_file

        return head, apply_patch_file(head, options.patch), ()
    return head, repo.staged() if options.staged else repo.working(), ()


def _with_issue_file(base: Tree, candidate: Tree, repo: Repository, issue: Path | str | None) -> Tree:
    """An issue that lies uncommitted in the checkout is the person's work, and not the agent's."""
    if issue is None:
        return base
    path = os.path.relpath(Path(issue).resolve(), repo.root)
    if path in base or path not in candidate or is_python(path):
        return base
    return base.objects.tree({**base, path: candidate[path]})


def _say_what_is_left_out(repo: Repository, ref: str, emit: events.Observer) -> None:
    head, working = repo.tree("HEAD"), repo.working()
    if working == head:
        return
    edited = sum(head.get(path) != working.get(path) for path in {*head, *working})
    emit(
        events.Notice(
            f"Uncommitted edits to {plural(edited, 'file')} are left out; `--since {ref}` reviews them too."
        )
    )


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


def _put_to_the_person(verdict: Verdict) -> Verdict:
    """What needs approval is not the agent's to mend, and its change has not passed without it."""
    verdict = replace(verdict, findings=tuple(map(worded_for_agent, verdict.findings)))
    held = [finding.rule for finding in verdict.findings if finding.needs_approval]
    if not held or verdict.ran == "error":
        return verdict
    detail = f"only a person can judge {', '.join(dict.fromkeys(held))}"
    return replace(verdict, ran="error", detail=detail)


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
