"""Where a model is served: one call under a hard deadline, and what each failure of it means."""

import importlib
import re
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from fixer_bot.errors import CannotFinish
from fixer_bot.models.chat import Reply
from fixer_bot.models.prompts import sendable
from fixer_bot.models.providers import UNREADABLE, Provider, Request
from fixer_bot.retries import Setback, pause, recognise, retry_after

_BY_ANSWER = ("too-much-context", "output-limit", "rate-limit", "server-error")
# These come as 429 too, and no wait mends them.
_NO_CREDIT = re.compile(r"insufficient_quota|credit.balance|spend_limit", re.IGNORECASE)
_ON_THIS_MACHINE = re.compile(r"(?i)http://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/|$)")


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    url: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def call(self, request: Request) -> Reply:
        """Raises `Setback` for a failure that the table of retries knows, else `CannotFinish`."""
        reply: Future[Reply] = Future()
        over = threading.Event()

        def exchange() -> None:
            try:
                reply.set_result(self._exchange(request))
            except Exception as error:
                reply.set_exception(error)
            over.set()

        # An SDK takes seconds to import and restarts its timeout at each byte, so the deadline is kept here.
        threading.Thread(target=exchange, daemon=True).start()
        pause(request.timeout, until=over)
        if not over.is_set():
            raise self._silence("timed out")
        return reply.result()

    def _exchange(self, request: Request) -> Reply:
        sdk = importlib.import_module(self.provider.sdk)
        # A proxy would take the code off this machine, and couldn't reach the server either.
        direct = {f"http://{self.host}": None} if _ON_THIS_MACHINE.match(self.url) else {}
        http = sdk.DefaultHttpxClient(event_hooks={"response": [_refuse_other_servers]}, mounts=direct)
        options = {
            "base_url": self.url,
            "api_key": self.key or "none",  # the SDKs want one even for a server that doesn't
            "max_retries": 0,
            "timeout": request.timeout,
            "http_client": http,
        }
        try:
            with http:
                body = self.provider.send(request, options)
        except sdk.APIStatusError as error:
            raise self._refusal(error.status_code, error.response.text, error.response.headers) from None
        except sdk.APIConnectionError as error:
            if isinstance(error.__cause__, CannotFinish):
                raise error.__cause__ from None
            raise self._silence(self._excerpt(str(error.__cause__ or error)) or "timed out") from None
        try:
            return self.provider.read(body)
        except UNREADABLE:
            message = f"{self.host} sent something other than a chat reply ({self._excerpt(body)})"
            raise Setback("garbled-reply", f"{message}; check --base-url") from None

    def _silence(self, why: str) -> Setback:
        message = f"no answer from {self.host} ({why}); check that it is up, and --base-url"
        return Setback("dropped-connection", message)

    def _refusal(self, status: int, body: str, headers: Mapping[str, str]) -> CannotFinish:
        message = f"{self.host} answered {status}: {self._excerpt(body)}"
        variable = self.provider.key_variable
        if status in (401, 403):
            advice = f"check the key in {variable}" if self.key else f"set {variable}"
        elif status == 402 or _NO_CREDIT.search(body):
            advice = f"the account of the key in {variable} is out of credit"
        elif row := recognise(_BY_ANSWER, body[:4000], status):
            return Setback(row, message, retry_after(headers))
        else:
            advice = "check the model's name and --base-url"
        return CannotFinish(f"{message}; {advice}")

    def _excerpt(self, said: str) -> str:
        """A server's words, which may quote the key back. A placeholder such as `x` is no secret."""
        said = said.replace(self.key, "[the key]") if len(self.key) > 7 else said
        return " ".join(sendable(said[:4000]).split())[:300]


def _refuse_other_servers(response: Any) -> None:
    """The SDKs follow a redirect anywhere, with the code, and Anthropic's with the key too."""
    if response.has_redirect_location:
        asked, named = response.url, response.url.join(response.headers["Location"])
        if (named.scheme, named.netloc) != (asked.scheme, asked.netloc):
            raise CannotFinish(
                f"{asked.netloc.decode()} redirects to {named.scheme}://{named.netloc.decode()}; "
                "if the model is there, pass its --base-url"
            )
