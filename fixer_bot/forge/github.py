"""GitHub and GitHub Enterprise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal
from urllib.parse import quote

from fixer_bot.errors import CannotFinish
from fixer_bot.forge.api import PAGE_LIMIT, Api, Refused, dig
from fixer_bot.forge.model import Comment, PullRequest, Thread, Ticket, User, number_in
from fixer_bot.secrets.masking import mask

_THREADS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved comments(first: 1) { nodes { databaseId: fullDatabaseId } } }
    }
  } }
}"""


class GitHub:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.repo = f"/repos/{api.site.project}"

    def default_branch(self) -> str:
        return str(self.api.get(self.repo).get("default_branch") or "")

    def me(self) -> str:
        return str(self.api.get("/user").get("login") or "")

    def can_write(self, user: User) -> bool:
        try:
            return self._has_write_permission(user)
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return user.is_member

    def _has_write_permission(self, user: User) -> bool:
        answer = self.api.get(f"{self.repo}/collaborators/{quote(user.name, safe='')}/permission")
        return answer.get("permission") in ("owner", "admin", "maintain", "write")

    def issue(self, number: int) -> Ticket:
        return _ticket({"number": number} | self.api.get(f"{self.repo}/issues/{number}"))

    def labelled(self, label: str) -> Iterator[Ticket]:
        for data in self.api.pages(f"{self.repo}/issues", state="open", labels=label):
            # Gitea drops the filter for a label that doesn't exist.
            names = {str(dig(each, "name") or each).lower() for each in data.get("labels") or ()}
            if label.lower() in names and not data.get("pull_request"):
                yield _ticket(data)

    def comments(self, number: int, *, on_pull: bool = False) -> Iterator[Comment]:
        return map(read_comment, self.api.pages(f"{self.repo}/issues/{number}/comments"))

    def comment(self, number: int, body: str, *, on_pull: bool = False, replacing: int | None = None) -> None:
        if replacing is None:
            self.api.send("POST", f"{self.repo}/issues/{number}/comments", body=body)
        else:
            self.api.send("PATCH", f"{self.repo}/issues/comments/{replacing}", body=body)

    def pull(self, number: int) -> PullRequest:
        return self._pull(self.api.get(f"{self.repo}/pulls/{number}"))

    def pulls(self, branch: str, state: Literal["open", "closed"]) -> Iterator[PullRequest]:
        owner = self.api.site.project.partition("/")[0]
        return map(self._pull, self.api.pages(f"{self.repo}/pulls", state=state, head=f"{owner}:{branch}"))

    def open_draft(self, branch: str, target: str, title: str, body: str) -> PullRequest:
        fields = {"head": branch, "base": target, "title": title, "body": body, "draft": True}
        return self._pull(self.api.send("POST", f"{self.repo}/pulls", **fields))

    def describe(self, number: int, body: str) -> None:
        self.api.send("PATCH", f"{self.repo}/pulls/{number}", body=body)

    def _pull(self, data: dict[str, Any]) -> PullRequest:
        merged = data.get("merged") or data.get("merged_at")
        source = dig(data, "head", "repo", "full_name")
        home = dig(data, "base", "repo", "full_name") or self.api.site.project
        fork_deleted = isinstance(data.get("head"), dict) and data["head"].get("repo", {}) is None
        return PullRequest(
            number=number_in(data, "number"),
            title=data.get("title") or "",
            body=data.get("body") or "",
            url=data.get("html_url") or "",
            state="merged" if merged else "closed" if data.get("state") == "closed" else "open",
            branch=dig(data, "head", "ref") or "",
            head=dig(data, "head", "sha") or "",
            from_fork=fork_deleted or (source or home).lower() != home.lower(),
        )

    def unresolved(self, number: int) -> Sequence[Thread]:
        threads: dict[int, Thread] = {}
        for data in self.api.pages(f"{self.repo}/pulls/{number}/comments"):
            first = data.get("in_reply_to_id") or number_in(data, "id")
            start = Thread("line", (), data.get("path") or "", data.get("line"), str(first))
            thread = threads.get(first, start)
            threads[first] = replace(thread, comments=(*thread.comments, read_comment(data)))
        resolved = self._resolved(number) if threads else set()
        on_lines = [thread for first, thread in threads.items() if str(first) not in resolved]
        return [*on_lines, *self._summaries(number, self._reviews(number))]

    def _reviews(self, number: int) -> list[dict[str, Any]]:
        """Submitted reviews. A pending one is its author's private draft."""
        reviews = self.api.optional_pages(f"{self.repo}/pulls/{number}/reviews")
        return [review for review in reviews if review.get("state") != "PENDING"]

    def _summaries(self, number: int, reviews: list[dict[str, Any]]) -> list[Thread]:
        """Remarks on the whole pull request. These can't be resolved, but an approval settles a review."""
        standing: list[Comment] = []
        for review in reviews:
            comment = read_comment(review)
            if review.get("state") == "APPROVED":
                standing = [each for each in standing if each.author != comment.author]
            elif comment.body and review.get("state") != "DISMISSED" and not review.get("dismissed"):
                standing.append(comment)
        remarks = map(read_comment, self.api.optional_pages(f"{self.repo}/issues/{number}/comments"))
        return [
            *(Thread("review", (comment,)) for comment in standing),
            *(Thread("comment", (comment,)) for comment in remarks),
        ]

    def _resolved(self, number: int) -> set[str]:
        """The first comment of each resolved thread. Only the GraphQL API tells."""
        site = self.api.site
        graphql = Api(replace(site, api_url=site.api_url.removesuffix("/v3")), self.api.emit)
        owner, name = site.project.split("/")
        variables = {"owner": owner, "name": name, "number": number, "after": None}
        resolved: set[str] = set()
        for _ in range(PAGE_LIMIT):
            try:
                answer = graphql.ask("/graphql", query=_THREADS, variables=variables)
            except Refused as refusal:
                if refusal.status != 404:
                    raise
                break
            if errors := answer.get("errors"):  # these come with status 200
                raise CannotFinish(f"could not learn which comments are resolved: {mask(str(errors))[:300]}")
            page = dig(answer, "data", "repository", "pullRequest", "reviewThreads")
            for thread in dig(page, "nodes") or ():
                if dig(thread, "isResolved"):
                    # The id comes as text, since it may not fit 32 bits.
                    comments = dig(thread, "comments", "nodes") or ()
                    resolved.update(str(dig(comment, "databaseId")) for comment in comments)
            if not dig(page, "pageInfo", "hasNextPage"):
                break
            variables["after"] = dig(page, "pageInfo", "endCursor")
        return resolved

    def reply(self, number: int, thread: Thread, body: str) -> None:
        self.api.send("POST", f"{self.repo}/pulls/{number}/comments/{thread.reply_to}/replies", body=body)


def _ticket(data: dict[str, Any]) -> Ticket:
    title, body, url = (data.get(key) or "" for key in ("title", "body", "html_url"))
    return Ticket(number_in(data, "number"), title, body, url, is_pull=bool(data.get("pull_request")))


def read_comment(data: dict[str, Any]) -> Comment:
    name, kind = dig(data, "user", "login") or "", dig(data, "user", "type")
    author = User(
        name,
        is_bot=True if name.endswith("[bot]") else kind and kind == "Bot",
        is_member=data.get("author_association") in ("OWNER", "MEMBER", "COLLABORATOR"),
    )
    return Comment(data.get("id") or 0, author, data.get("body") or "")
