"""GitLab, where a pull request is a merge request and has numbers of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal
from urllib.parse import quote

from fixer_bot.errors import BadInput
from fixer_bot.forge import marks
from fixer_bot.forge.api import Api, Refused, dig
from fixer_bot.forge.model import Comment, PullRequest, Thread, Ticket, User, number_in

_DEVELOPER = 30
_BOT = re.compile(r"(project|group)_\d+_bot\w*|service_account_\w+")


class GitLab:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.project = f"/projects/{quote(api.site.project, safe='')}"

    def default_branch(self) -> str:
        return str(self.api.get(self.project).get("default_branch") or "")

    def me(self) -> str:
        return str(self.api.get("/user").get("username") or "")

    def can_write(self, user: User) -> bool:
        try:
            member = self.api.get(f"{self.project}/members/all/{user.id}")
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return False
        return bool((member.get("access_level") or 0) >= _DEVELOPER)

    def issue(self, number: int) -> Ticket:
        data = self.api.get(f"{self.project}/issues/{number}")
        if data.get("confidential"):
            raise BadInput(
                f"issue #{number} is confidential, and a merge request would quote it; "
                "save what may be shown to a file, and fix that"
            )
        return _ticket({"iid": number} | data)

    def labelled(self, label: str) -> Iterator[Ticket]:
        listed = self.api.pages(f"{self.project}/issues", state="opened", labels=label)
        return (_ticket(data) for data in listed if not data.get("confidential"))

    def _notes(self, number: int, on_pull: bool) -> str:
        return f"{self.project}/{'merge_requests' if on_pull else 'issues'}/{number}/notes"

    def comments(self, number: int, *, on_pull: bool = False) -> Iterator[Comment]:
        notes = self.api.pages(self._notes(number, on_pull), sort="asc")
        return (_comment(note) for note in notes if _is_public_remark(note))

    def comment(self, number: int, body: str, *, on_pull: bool = False, replacing: int | None = None) -> None:
        if replacing is None:
            self.api.send("POST", self._notes(number, on_pull), body=body)
        else:
            self.api.send("PUT", f"{self._notes(number, on_pull)}/{replacing}", body=body)

    def pull(self, number: int) -> PullRequest:
        return _pull(self.api.get(f"{self.project}/merge_requests/{number}"))

    def pulls(self, branch: str, state: Literal["open", "closed"]) -> Iterator[PullRequest]:
        query = {"state": "opened" if state == "open" else state, "source_branch": branch}
        return map(_pull, self.api.pages(f"{self.project}/merge_requests", **query))

    def open_draft(self, branch: str, target: str, title: str, body: str) -> PullRequest:
        fields = {"source_branch": branch, "target_branch": target, "title": f"Draft: {title}"}
        return _pull(self.api.send("POST", f"{self.project}/merge_requests", description=body, **fields))

    def describe(self, number: int, body: str) -> None:
        self.api.send("PUT", f"{self.project}/merge_requests/{number}", description=body)

    def unresolved(self, number: int) -> Sequence[Thread]:
        threads = []
        for discussion in self.api.pages(f"{self.project}/merge_requests/{number}/discussions"):
            notes = [note for note in discussion.get("notes") or () if _is_public_remark(note)]
            if not all(note.get("resolved") for note in notes):
                path, line = (dig(notes[0], "position", key) for key in ("new_path", "new_line"))
                reply_to = "" if discussion.get("individual_note") else str(discussion.get("id") or "")
                threads.append(Thread("note", tuple(map(_comment, notes)), path or "", line, reply_to))
        return threads

    def reply(self, number: int, thread: Thread, body: str) -> None:
        discussion = f"{self.project}/merge_requests/{number}/discussions/{quote(thread.reply_to, safe='')}"
        self.api.send("POST", f"{discussion}/notes", body=body)


def _is_public_remark(note: dict[str, Any]) -> bool:
    """An internal note must not be quoted in a merge request that anyone can read."""
    hidden = note.get("system") or note.get("internal") or note.get("confidential")
    return not (hidden or _is_another_bots(note))


def _is_another_bots(note: dict[str, Any]) -> bool:
    """A note doesn't say that its author is a bot, and an access token's user has a member's role."""
    is_bot = _BOT.fullmatch(dig(note, "author", "username") or "") is not None
    return is_bot and not marks.is_marked(note.get("body") or "")


def _ticket(data: dict[str, Any]) -> Ticket:
    title, body, url = (data.get(key) or "" for key in ("title", "description", "web_url"))
    return Ticket(number_in(data, "iid"), title, body, url)


def _comment(note: dict[str, Any]) -> Comment:
    author = User(dig(note, "author", "username") or "", dig(note, "author", "id"))
    return Comment(note.get("id") or 0, author, note.get("body") or "")


def _pull(data: dict[str, Any]) -> PullRequest:
    ticket, state = _ticket(data), data.get("state")
    return PullRequest(
        number=ticket.number,
        title=ticket.title,
        body=ticket.body,
        url=ticket.url,
        state="merged" if state == "merged" else "closed" if state == "closed" else "open",
        branch=data.get("source_branch") or "",
        head=data.get("sha") or "",
        from_fork=data.get("source_project_id") != data.get("target_project_id"),
    )
