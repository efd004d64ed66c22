"""One run of `propose`: from a saved bundle to a draft pull request, an answer to review, or a comment."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from fixer_bot import events
from fixer_bot.errors import BadInput, CannotFinish, FixerBotError
from fixer_bot.forge import commits, marks, threads
from fixer_bot.forge.api import Refused
from fixer_bot.forge.bundle import REPORT, Bundle, load
from fixer_bot.forge.connection import connect, exactly_once, own_comment, pulls_from, say, turned_down
from fixer_bot.forge.model import Forge, PullRequest
from fixer_bot.forge.placing import Obstacle, holding, is_ancestor, place
from fixer_bot.forge.recheck import recheck
from fixer_bot.forge.site import (
    Site,
    find_site,
    parse_reference,
    require_reference,
    server_of,
    triggering_issue,
)
from fixer_bot.repo.remote import Remote, origin_url
from fixer_bot.repo.repository import open_repository
from fixer_bot.report.pull_request import describe_failure, describe_fix, describe_obstacle
from fixer_bot.report.quoting import block
from fixer_bot.report.saved import Report, SavedIssue
from fixer_bot.settings.project import project_settings

_NO_REPORT = "the job that looks for a fix saved no report: an earlier step failed, such as the installation"


@dataclass(frozen=True)
class ProposeOptions:
    repo: Path | str = "."
    forge: str | None = None
    api_url: str | None = None
    project: str | None = None
    issue: str | None = None
    base: str | None = None
    allow: tuple[str, ...] = ()
    log_url: str | None = None


@dataclass(frozen=True)
class Proposal:
    """What was done. `nothing` is a run with no fix, and no issue to say so on."""

    action: Literal["opened", "updated", "answered", "commented", "nothing"]
    issue: int | None = None
    pull_request: int | None = None
    url: str | None = None
    branch: str | None = None
    commit: str | None = None


def propose(folder: Path, options: ProposeOptions, emit: events.Observer = events.ignore) -> Proposal:
    if options.log_url and not options.issue:
        raise BadInput("--log-url is for a comment on the issue, so --issue is needed too")
    try:
        if options.log_url and not (folder / REPORT).exists():
            raise CannotFinish(_NO_REPORT)
        return _propose(load(folder), options, emit)
    except (BadInput, CannotFinish) as error:
        if options.log_url and options.issue:
            _report_failure(str(error), options.issue, options.log_url, options, emit)
        raise


def _report_failure(
    cause: str, issue: str, log_url: str, options: ProposeOptions, emit: events.Observer
) -> None:
    """In CI nobody watches the log, and an issue with no answer looks as if nothing had been tried."""
    try:
        forge = connect(_site(origin_url(Path(options.repo)), options), emit)
        reference = require_reference(issue)
        link = quote(log_url, safe=":/?=&%")
        body = f"**The job failed** before it could open a draft. [Its log]({link}) has more."
        say(forge, reference.number, f"{body}\n\n{block(cause)}", on_pull=reference.is_pull, failed=True)
    except FixerBotError as error:
        emit(events.Notice(f"The issue could not be told of this failure: {error}"))


def _site(remote_url: str, options: ProposeOptions) -> Site:
    return find_site(remote_url, forge=options.forge, api_url=options.api_url, project=options.project)


def _propose(bundle: Bundle, options: ProposeOptions, emit: events.Observer) -> Proposal:
    with open_repository(options.repo) as repo:
        remote = Remote.origin(repo, push=True)
        site = _site(remote.url, options)
        if not site.token:
            raise BadInput(
                f"{site.variable} is not set; `propose` needs a token that can write to {site.project}"
            )
        if server_of(remote.url) in (site.server, server_of(site.api_url)):
            remote = remote.logged_in(site.token)
        forge = connect(site, emit)
        number, on_pull = _subject(bundle.report.issue, options.issue, site, emit)
        if not bundle.report.passed:
            if number is not None:
                say(forge, number, describe_failure(bundle.report), on_pull=on_pull)
            return Proposal("nothing" if number is None else "commented", number)
        try:
            if on_pull and number is not None:
                return _answer(forge, remote, bundle, number, options)
            return _open(forge, remote, bundle, number, options)
        except Obstacle as obstacle:
            if number is not None:
                with suppress(CannotFinish):  # the obstacle is the error to report
                    say(forge, number, describe_obstacle(str(obstacle)), on_pull=on_pull)
            raise


def _subject(
    saved: SavedIssue, flag: str | None, site: Site, emit: events.Observer
) -> tuple[int | None, bool]:
    """The issue's or pull request's number, and whether it is a pull request's."""
    answers_review = bool(saved.threads)
    if named := flag or triggering_issue():
        reference = require_reference(named)
        if reference.address and not _is_project(reference.address.path, site):
            raise BadInput(f"--issue is not in {site.project}; pass its --project too")
        kind_known = reference.is_pull or site.forge == "gitlab"
        if kind_known and reference.is_pull != answers_review and saved.title:
            made_for = "a pull request's review" if answers_review else "an issue"
            raise BadInput(f"the saved run was made for {made_for}, which {named} is not")
        return reference.number, answers_review or reference.is_pull
    page = parse_reference(saved.url)
    if saved.number is None or saved.number < 1:
        why = ""
    elif os.environ.get("GITHUB_ACTIONS") or os.environ.get("GITLAB_CI"):
        why = "in CI, the saved issue's number is not trusted"
    elif page and page.address and not _is_project(page.address.path, site):
        why = f"the saved issue is not in {site.project}"
    else:
        return saved.number, answers_review
    if answers_review:
        raise BadInput(f"pass --issue to say which pull request to answer{why and f': {why}'}")
    if why:
        emit(events.Notice(f"No issue is closed or commented on: {why}. Pass --issue to name one."))
    return None, False


def _is_project(path: str, site: Site) -> bool:
    return f"/{path}".lower().endswith(f"/{site.project}".lower())


def _open(
    forge: Forge, remote: Remote, bundle: Bundle, number: int | None, options: ProposeOptions
) -> Proposal:
    repo, issue = remote.repo, bundle.report.issue
    branch, default = marks.branch_for(number, issue.title), _default_branch(forge, remote)
    target = options.base or default
    if branch in (default, target):
        raise BadInput(f"{branch} is the default or the base branch, and is never pushed to")
    heads = remote.heads(target, branch)
    if target not in heads:
        raise BadInput(f"`origin` has no branch {target!r}; push it, or name another with --base")
    for commit in heads.values():
        remote.fetch(commit)
    placed = place(repo, bundle, target, heads[target])
    recheck(repo, placed.change, options.allow)
    settings, fingerprint = project_settings(placed.change.base), placed.change.fingerprint
    title = commits.title_of(settings, issue.title, number)
    closes = f"Closes #{number}\n\n" if number else ""

    existing = next(iter(pulls_from(forge, branch, "open")), None)
    if not existing and (closed := turned_down(forge, branch, repo.location).get(fingerprint)):
        raise Obstacle(f"the same patch was closed unmerged in pull request {closed.number}; reopen that one")
    old = heads.get(branch)
    pushed = old and holding(repo, bundle.patch, placed.parent, old)
    if not pushed:
        if old and not _may_replace(remote, old, heads[target]):
            raise Obstacle(
                f"{branch} holds a person's commits or answers to review, which are never overwritten; "
                "to revise it, run `fix` on its pull request, and to start over, delete the branch"
            )
        text = f"{title}\n\n{closes}".strip()
        pushed = commits.make(repo, settings, placed.tree, placed.parent, text, replaceable=True)
        remote.push(pushed, branch, expecting=old)

    description = describe_fix(bundle.report, placed.change.paths, placed.notes)
    body = marks.marked(_why_held(bundle.report) + closes + description, "patch", [fingerprint])
    try:
        if existing:
            forge.describe(existing.number, body)
        pull = existing or _create(forge, branch, target, title, body)
    except CannotFinish as error:
        raise CannotFinish(f"{error}\n{branch} is pushed: run `propose` again to finish") from None
    if number is not None:
        _withdraw_comment(forge, number, pull)
    return Proposal("updated" if existing else "opened", number, pull.number, pull.url, branch, pushed)


def _why_held(report: Report) -> str:
    """A run that was only asked for a draft is held with no reason."""
    if report.outcome != "held" or not report.reason:
        return ""
    return f"**Held for a person.** No fault was found, but look at this first:\n\n{block(report.reason)}\n\n"


def _default_branch(forge: Forge, remote: Remote) -> str:
    name = remote.default_branch()
    with suppress(Refused):
        name = name or forge.default_branch()
    if name := name or remote.repo.branch:
        return name
    raise BadInput("`origin` has no default branch; set one, or check out the branch to propose to")


def _may_replace(remote: Remote, old: str, target_tip: str) -> bool:
    """Nothing is lost with a commit of ours alone, or with a branch that was merged."""
    return commits.is_replaceable(remote.repo, old) or is_ancestor(remote.repo, old, target_tip)


def _create(forge: Forge, branch: str, target: str, title: str, body: str) -> PullRequest:
    def step() -> PullRequest:
        try:
            return forge.open_draft(branch, target, title, body)
        except CannotFinish:
            # It may be there all the same: the answer was lost, or another run was quicker.
            for pull in pulls_from(forge, branch, "open"):
                forge.describe(pull.number, body)
                return pull
            raise

    return exactly_once(forge, step)


def _withdraw_comment(forge: Forge, number: int, pull: PullRequest) -> None:
    """An earlier run's "no fix" is no longer true. The pull request stands even if this fails."""
    with suppress(CannotFinish):
        if own_comment(forge, number, "status"):
            sign = "!" if forge.api.site.forge == "gitlab" else "#"
            say(forge, number, f"A patch is proposed in {sign}{pull.number}.")


def _answer(forge: Forge, remote: Remote, bundle: Bundle, number: int, options: ProposeOptions) -> Proposal:
    repo, report, pull = remote.repo, bundle.report, forge.pull(number)
    if pull.state != "open":
        raise Obstacle(f"pull request {number} is {pull.state}")
    if pull.from_fork or pull.branch == _default_branch(forge, remote):
        raise Obstacle(
            f"pull request {number} comes from a fork or the default branch, which are never pushed to"
        )
    tip = remote.heads(pull.branch).get(pull.branch)
    if tip is None:
        raise BadInput(f"`origin` has no branch {pull.branch!r}; is it a clone of {forge.api.site.project}?")
    remote.fetch(tip)
    base = report.base or tip
    pushed = holding(repo, bundle.patch, base, tip)
    if pushed:
        placed = place(repo, bundle, pull.branch, base)
    else:
        placed = place(repo, bundle, pull.branch, tip, on_tip=True)
        recheck(repo, placed.change, options.allow)
        settings = project_settings(placed.change.base)
        title = commits.title_of(settings, "address review comments", number)
        pushed = commits.make(repo, settings, placed.tree, tip, title, replaceable=False)
        remote.push(pushed, pull.branch, expecting=tip)
    description = _why_held(report) + describe_fix(report, placed.change.paths, placed.notes)
    try:
        threads.reply(forge, number, report.issue.threads, pushed, description)
    except CannotFinish as error:
        raise CannotFinish(f"{error}\n{pull.branch} is pushed: run `propose` again to finish") from None
    return Proposal("answered", None, number, pull.url, pull.branch, pushed)
