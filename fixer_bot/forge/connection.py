"""Picking a forge's client, and what is asked of all three in the same way."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Literal, TypeVar

from fixer_bot import events
from fixer_bot.forge import marks
from fixer_bot.forge.api import Api, Refused, Unconfirmed
from fixer_bot.forge.gitea import Gitea
from fixer_bot.forge.github import GitHub
from fixer_bot.forge.gitlab import GitLab
from fixer_bot.forge.model import Comment, Forge, PullRequest
from fixer_bot.forge.site import Site
from fixer_bot.repo.repository import Location
from fixer_bot.retries import Retries

T = TypeVar("T")
_CLIENTS: dict[str, Callable[[Api], Forge]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}


def connect(site: Site, emit: events.Observer = events.ignore) -> Forge:
    return _CLIENTS[site.forge](Api(site, emit))


def exactly_once(forge: Forge, step: Callable[[], T]) -> T:
    """Repeat a step that looks before it creates, while the forge leaves open whether it did create."""
    retries = Retries(emit=forge.api.emit)
    while True:
        try:
            return step()
        except Unconfirmed:
            if not retries.allow("server-error"):
                raise


def pulls_from(forge: Forge, branch: str, state: Literal["open", "closed"]) -> list[PullRequest]:
    """Anyone can give a fork's branch the same name, so forks don't count."""
    listed = forge.pulls(branch, state)
    return [
        each for each in listed if each.state == state and each.branch in (branch, "") and not each.from_fork
    ]


def turned_down(forge: Forge, branch: str, location: Location) -> dict[str, PullRequest]:
    """The pull requests that were closed unmerged, by their patches' fingerprints. Memory is told."""
    from fixer_bot.memory.recording import refuse

    try:
        closed = pulls_from(forge, branch, "closed")
    except Refused:
        return {}
    found = {fingerprint: pull for pull in closed for fingerprint in marks.values(pull.body, "patch") or ()}
    for fingerprint, pull in found.items():
        refuse(
            location, fingerprint, f"pull request {pull.url or pull.number} was closed without being merged"
        )
    return found


def own_comment(forge: Forge, number: int, kind: marks.Kind, *, on_pull: bool = False) -> Comment | None:
    """Our latest comment with a mark. A stranger can copy the mark, so the author is checked too."""
    comments = forge.comments(number, on_pull=on_pull)
    candidates = [each for each in comments if marks.values(each.body, kind) is not None]
    me = ""
    if not all(each.author.is_bot for each in candidates):
        with suppress(Refused):  # the token of a GitHub Actions job has no user
            me = forge.me()
    for comment in reversed(candidates):
        author = comment.author
        if author.is_bot or (author.name == me if me and author.name else author.is_bot is None):
            return comment
    return None


def say(forge: Forge, number: int, body: str, *, on_pull: bool = False, failed: bool = False) -> None:
    """Write our one comment on an issue or a pull request, or update it."""
    text = marks.marked(body, "status", [marks.FAILED] if failed else [])

    def step() -> None:
        earlier = own_comment(forge, number, "status", on_pull=on_pull)
        forge.comment(number, text, on_pull=on_pull, replacing=earlier.id if earlier else None)

    exactly_once(forge, step)
