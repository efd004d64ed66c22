"""JSON over HTTP to one forge: its token, paging, rate limits and errors."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

import requests

from fixer_bot import events, text
from fixer_bot.errors import CannotFinish
from fixer_bot.forge.site import Site, server_of
from fixer_bot.retries import Setback, retry_after, retrying
from fixer_bot.secrets.masking import mask, remember

PAGE_LIMIT = 100
_TIMEOUT = 30
_REDIRECT_LIMIT = 5
_PASSING = dict.fromkeys(("rate-limit", "server-error", "dropped-connection"))
_LOGINS = {
    "github": ("Authorization", "Bearer "),
    "gitlab": ("PRIVATE-TOKEN", ""),
    "gitea": ("Authorization", "token "),
}
_PERMISSIONS = {
    "github": "access to the project's contents, issues and pull requests; in Actions, also turn on "
    '"Allow GitHub Actions to create and approve pull requests"',
    "gitlab": "the `api` scope and the Developer role (to read, `read_api` and Reporter)",
    "gitea": "the `write:repository`, `write:issue` and `read:user` scopes",
}


class Refused(CannotFinish):
    """The forge answered with a status that asking again won't change."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Unconfirmed(CannotFinish):
    """A request to create something failed in a way that leaves open whether it was created."""


def dig(data: Any, *keys: str) -> Any:
    """A nested field, or None. Forges leave out or null what is gone, such as a deleted user."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


class Api:
    def __init__(self, site: Site, emit: events.Observer = events.ignore) -> None:
        self.site, self.emit = site, emit
        self._headers = {"Accept": "application/json", "User-Agent": "fixer-bot"}
        if token := site.token:
            remember(token)
            name, scheme = _LOGINS[site.forge]
            self._headers[name] = scheme + token

    def get(self, path: str) -> dict[str, Any]:
        return self.send("GET", path)

    def send(self, method: str, path: str, **body: Any) -> dict[str, Any]:
        """One object. `path` is relative to the API's URL."""
        answer: dict[str, Any] = self._json(self._request(method, self.site.api_url + path, body), dict)
        return answer

    def ask(self, path: str, **body: Any) -> dict[str, Any]:
        """A POST that changes nothing, and so is safe to repeat."""
        response = self._request("POST", self.site.api_url + path, body, repeatable=True)
        answer: dict[str, Any] = self._json(response, dict)
        return answer

    def optional_pages(self, path: str) -> list[dict[str, Any]]:
        """A list that a forge may not have."""
        try:
            return list(self.pages(path))
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return []

    def pages(self, path: str, **query: str | int) -> Iterator[dict[str, Any]]:
        """The objects of a list, each page fetched when it is needed."""
        url = self.site.api_url + path
        size = {"limit": 50} if self.site.forge == "gitea" else {"per_page": 100}
        query = query | size
        for _ in range(PAGE_LIMIT):
            response = self._request("GET", url, query=query)
            yield from (item for item in self._json(response, list) if isinstance(item, dict))
            if link := response.links.get("next", {}).get("url"):
                # Its query alone: behind a proxy, the link names a server that must not get the token.
                query = query | dict(parse_qsl(urlsplit(link).query))
            elif page := response.headers.get("X-Next-Page"):
                query = query | {"page": page}
            else:
                return
        raise CannotFinish(f"{url} lists more than the limit of {PAGE_LIMIT} pages")

    def _request(
        self,
        method: str,
        url: str,
        body: dict[str, Any] | None = None,
        query: dict[str, Any] | None = None,
        repeatable: bool = False,
    ) -> requests.Response:
        def once() -> requests.Response:
            try:
                return self._judged(self._following(method, url, body, query))
            except Setback as setback:
                if method == "POST" and not repeatable and setback.row != "rate-limit":
                    raise Unconfirmed(str(setback)) from None
                raise

        return retrying(once, _PASSING, emit=self.emit)

    def _following(
        self, method: str, url: str, body: dict[str, Any] | None, query: dict[str, Any] | None
    ) -> requests.Response:
        """Follow a renamed project's redirects, but never to another server."""
        for _ in range(_REDIRECT_LIMIT):
            try:
                response = requests.request(
                    method,
                    url,
                    params=query,
                    json=body or None,
                    headers=self._headers,
                    auth=lambda request: request,  # or a line in ~/.netrc replaces the token
                    timeout=_TIMEOUT,
                    allow_redirects=False,
                )
            except requests.RequestException as error:
                cause = mask(str(error))
                raise Setback("dropped-connection", f"could not reach {server_of(url)}: {cause}") from None
            if not response.is_redirect:
                return response
            url, query = urljoin(url, response.headers["Location"]), None
            if server_of(url) != server_of(self.site.api_url):
                break
        raise CannotFinish(
            f"{self.site.api_url} redirects to {server_of(url)}; if the forge is there, pass its --api-url"
        )

    def _judged(self, response: requests.Response) -> requests.Response:
        status = response.status_code
        if status < 300:
            return response
        said = _explanation(response)
        message = f"{_asked(response)} was answered with {status}{said and f' ({said})'}"
        spent = "0" in map(response.headers.get, ("X-RateLimit-Remaining", "RateLimit-Remaining"))
        limited = spent or "Retry-After" in response.headers or "rate limit" in said.lower()
        if status == 429 or (status == 403 and limited):
            wait = _wait(response, spent)
            when = f"in {wait:.0f} s" if wait else "later"
            raise Setback("rate-limit", f"{message}: the rate limit is spent; try again {when}", wait)
        if status >= 500:
            raise Setback("server-error", f"{message}; try again later", _wait(response, spent))
        raise Refused(status, message + self._advice(status))

    def _advice(self, status: int) -> str:
        site = self.site
        if status not in (401, 403, 404):
            return ""
        if not site.configured:
            return f"; only the URL names that server, so it got no token: pass --api-url for {site.variable}"
        if not site.token:
            return f"; if that needs a login, set {site.variable}"
        if status == 401:
            return f"; {site.variable} is wrong or has expired"
        if status == 403:
            return f"; {site.variable} lacks a permission: it needs {_PERMISSIONS[site.forge]}"
        return f"; check that it exists, and that {site.variable} has permission to see {site.project}"

    @staticmethod
    def _json(response: requests.Response, kind: type) -> Any:
        with suppress(ValueError, RecursionError):
            data = response.json() if response.content else None
            if data is None or isinstance(data, kind):
                return data or kind()
        raise Refused(
            response.status_code, f"{_asked(response)} gave no answer of a forge's API; check --api-url"
        )


def _asked(response: requests.Response) -> str:
    return f"{response.request.method} {response.url.partition('?')[0]}"


def _explanation(response: requests.Response) -> str:
    try:
        data = response.json()
    except (ValueError, RecursionError):
        return ""
    parts = [dig(data, "message") or dig(data, "error"), dig(data, "errors")]
    return text.printable(mask(" ".join(str(part) for part in parts if part)))[:300]


def _wait(response: requests.Response, spent: bool) -> float | None:
    """The seconds that the forge asks us to wait, if it says."""
    headers = response.headers
    reset = headers.get("X-RateLimit-Reset") or headers.get("RateLimit-Reset")
    if (asked := retry_after(headers)) is None and spent and reset and reset.isdecimal():
        return max(1, int(reset) - time.time())
    return asked
