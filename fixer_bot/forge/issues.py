"""Reading from a forge: an issue with its comments, a pull request's review, or the labelled issues."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields

from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.forge import marks, threads
from fixer_bot.forge.api import Refused
from fixer_bot.forge.connection import connect, own_comment, pulls_from, turned_down
from fixer_bot.forge.model import Forge, ReviewRequest, Ticket
from fixer_bot.forge.site import find_site, require_reference
from fixer_bot.issue.cleaning import visible
from fixer_bot.issue.model import Issue
from fixer_bot.issue.reading import SIZE_LIMIT, parse_issue
from fixer_bot.repo.remote import origin_url
from fixer_bot.repo.repository import Location


@dataclass(frozen=True)
class Fetched:
    """`base_commit` is a pull request's head, to revise in place of the working files."""

    issue: Issue
    base_commit: str | None = None


def fetch_issue(
    reference: str,
    location: Location,
    *,
    forge: str | None = None,
    api_url: str | None = None,
    project: str | None = None,
) -> Fetched:
    named = require_reference(reference)
    remote = origin_url(location.root)
    client = connect(find_site(remote, named.address, forge=forge, api_url=api_url, project=project))
    try:
        ticket = None if named.is_pull else client.issue(named.number)
        if ticket is None or ticket.is_pull:
            review = _review_of(client, named.number, reference)
            return Fetched(review, review.head)
    except Refused as refusal:
        if refusal.status in (404, 410):
            raise BadInput(f"{reference} was not found: {refusal}") from None
        raise
    turned_down(client, marks.branch_for(ticket.number), location)
    text = _with_comments(client, ticket)
    return Fetched(
        parse_issue(text, source=reference, title=ticket.title, number=ticket.number, url=ticket.url)
    )


def _with_comments(forge: Forge, ticket: Ticket) -> str:
    """The earliest comments that fit. What bots say, we among them, is not part of the report."""
    parts, room = [ticket.body], SIZE_LIMIT - len(ticket.body)
    try:
        for comment in forge.comments(ticket.number):
            if not (comment.author.is_bot or marks.is_marked(comment.body)):
                parts.append(visible(comment.body))  # one by one, or an unclosed `<!--` hides the rest
                room -= len(parts[-1]) + 2
                if room < 0:
                    return "\n\n".join(parts[:-1])
    except Refused as refusal:
        if refusal.status != 404:
            raise
    return "\n\n".join(parts)


def _review_of(forge: Forge, number: int, source: str) -> ReviewRequest:
    pull = forge.pull(number)
    if pull.state != "open":
        raise BadInput(f"{source} is {pull.state}, so there is no review to answer")
    if not pull.head.isalnum():
        raise CannotFinish(f"the forge names no head commit for {source}; try again in a moment")
    waiting = threads.unanswered(forge, number)
    if not waiting:
        raise BadInput(f"{source} has no unresolved, unanswered comment by someone with write access")
    text = "\n\n".join(
        ["Make the changes that these review comments ask for.", *map(threads.as_text, waiting)]
    )
    title = pull.title.removeprefix("WIP: ").removeprefix("Draft: ")
    issue = parse_issue(text, source=source, title=f"Review of: {title}", number=number, url=pull.url)
    understood = {each.name: getattr(issue, each.name) for each in fields(issue)}
    return ReviewRequest(**understood, head=pull.head, threads=tuple(thread.key for thread in waiting))


def waiting_issues(forge: Forge, label: str) -> Iterator[Ticket]:
    """The open issues with a label that have neither a pull request nor an answer from us."""
    for ticket in forge.labelled(label):
        branch = marks.branch_for(ticket.number)
        if not (
            pulls_from(forge, branch, "open")
            or _is_answered(forge, ticket.number)
            or pulls_from(forge, branch, "closed")
        ):
            yield ticket


def _is_answered(forge: Forge, number: int) -> bool:
    comment = own_comment(forge, number, "status")
    return comment is not None and marks.values(comment.body, "status") != [marks.FAILED]
