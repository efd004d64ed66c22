"""Where a model is served: one call under a hard deadline, and what each failure of it means."""

import importlib
import re
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from fixer_bot.errors import CannotFinish
from fixer_bot.models.apis.completions import COMPLETIONS
from fixer_bot.models.apis.ollama import OLLAMA
from fixer_bot.models.apis.responses import RESPONSES
from fixer_bot.models.apis.wire import UNREADABLE, Api, BrokeOff, Failed, Request, events_in
from fixer_bot.models.chat import Reply
from fixer_bot.models.prompts import sendable
from fixer_bot.models.providers import Provider
from fixer_bot.retries import Setback, pause, recognise, retry_after

_LONGEST_SILENCE = 600  # seconds; a stream that is still arriving may take longer
_BY_ANSWER = ("too-much-context", "output-limit", "no-tools", "rate-limit", "overloaded", "server-error")
# These come as 429 too, and no wait mends them.
_NO_CREDIT = re.compile(r"insufficient_quota|credit.balance|spend_limit", re.IGNORECASE)
_ON_THIS_MACHINE = re.compile(r"(?i)http://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/|$)")
_DELAY_IN_BODY = re.compile(r'"retryDelay":\s*"(\d{1,6}(?:\.\d+)?)s"')  # Gemini's
_WANTS_RESPONSES = re.compile(r"(?i)v1/responses|responses api|not a chat model|chatCompletion operation")
# A request does without each of these fields, if a server refuses it in these words.
_OPTIONAL = {
    "max_tokens": re.compile(r"max_completion_tokens\W* instead"),
    "stream_options": re.compile(r"stream_options"),
    "stream": re.compile(r"(?i)\bstream(ing)?\b"),
    "include": re.compile(r"(?i)encrypted.content"),
    "cache_control": re.compile(r"cache_control"),
}


class Unanswered(Setback):
    """The request arrived and no whole reply did, so the provider may bill all that was allowed."""


class _Refused(Exception):
    def __init__(self, status: int, body: str, headers: Mapping[str, str]) -> None:
        self.status, self.body, self.headers = status, body, headers


@dataclass
class _Exchange:
    """What the thread that makes a call shares with the one that waits for it."""

    timeout: float
    reply: Future[Reply] = field(default_factory=Future)
    over: threading.Event = field(default_factory=threading.Event)
    is_sent: bool = False


class Endpoint:
    """Remembers which API and which fields its server takes."""

    def __init__(self, provider: Provider, url: str, key: str) -> None:
        self.provider, self._url, self._key = provider, url, key
        self._host = urlsplit(url).netloc.rpartition("@")[2]
        self._api = provider.api_at(url)
        self._without: frozenset[str] = frozenset()

    def call(self, request: Request, timeout: float) -> Reply:
        """Raises `Setback` for a failure that the table of retries knows, else `CannotFinish`."""
        exchange = _Exchange(timeout)

        def work() -> None:
            try:
                exchange.reply.set_result(self._negotiate(request, exchange))
            except Exception as error:
                exchange.reply.set_exception(error)
            exchange.over.set()

        # An SDK takes seconds to import and restarts its timeout at each byte, so the deadline is kept here.
        threading.Thread(target=work, daemon=True).start()
        try:
            pause(timeout, until=exchange.over)
        finally:
            exchange.over.set()
        if not exchange.reply.done():
            raise self._silence("timed out", is_billed=exchange.is_sent)
        return exchange.reply.result()

    def _negotiate(self, request: Request, exchange: _Exchange) -> Reply:
        while True:
            try:
                return self._read(self._post(replace(request, without=self._without), exchange))
            except _Refused as refused:
                if exchange.over.is_set() or not self._adapt(refused):
                    raise self._meaning(refused) from None

    def _adapt(self, refused: _Refused) -> bool:
        """Whether there is another form of the request that the server may take."""
        if refused.status not in (400, 404, 405, 422):
            return False
        if api := self._other_api(refused):
            self._api = api
            return True
        for name, words in _OPTIONAL.items():
            if name not in self._without and words.search(refused.body):
                self._without |= {name}
                return True
        return False

    def _other_api(self, refused: _Refused) -> Api | None:
        if self._api is COMPLETIONS and _WANTS_RESPONSES.search(refused.body):
            return RESPONSES
        is_unknown_path = refused.status in (404, 405) and "model" not in refused.body
        if self._api is OLLAMA and is_unknown_path:  # a proxy that passes on only `/v1`
            return COMPLETIONS
        return None

    def _post(self, request: Request, exchange: _Exchange) -> str:
        sdk = importlib.import_module(self.provider.sdk)
        import httpx2

        # A proxy would take the code off this machine, and couldn't reach the server either.
        direct = {f"http://{self._host}": None} if _ON_THIS_MACHINE.match(self._url) else {}
        http = sdk.DefaultHttpxClient(event_hooks={"response": [_refuse_other_servers]}, mounts=direct)
        options = {
            "api_key": self._key or "none",  # the SDKs want one even for a server that doesn't
            "max_retries": 0,
            "timeout": min(exchange.timeout, _LONGEST_SILENCE),
            "http_client": http,
        }
        client = self.provider.client(self._api, self._url, options)
        body = {name: value for name, value in self._api.body(request).items() if name not in request.without}
        exchange.is_sent = True
        try:
            with http:
                response = client.post(self._api.path, body=body, cast_to=httpx2.Response, stream=True)
                return _received(response, exchange.over)
        except sdk.APIStatusError as error:
            raise _Refused(error.status_code, error.response.text, error.response.headers) from None
        except sdk.APIConnectionError as error:
            if isinstance(error.__cause__, CannotFinish):
                raise error.__cause__ from None
            is_billed = isinstance(error.__cause__, httpx2.ReadTimeout)
            raise self._silence(str(error.__cause__ or error), is_billed=is_billed) from None
        except httpx2.HTTPError as error:
            raise self._silence(str(error), is_billed=True) from None

    def _read(self, body: str) -> Reply:
        try:
            return self._api.read(events_in(body))
        except Failed as failure:
            raise _Refused(failure.status, str(failure), {}) from None
        except BrokeOff:
            raise self._silence("the reply stopped halfway", is_billed=True) from None
        except UNREADABLE:
            message = f"{self._host} sent something other than a chat reply ({self._excerpt(body)})"
            raise Setback("garbled-reply", f"{message}; check --base-url") from None

    def _silence(self, why: str, *, is_billed: bool) -> Setback:
        cause = self._excerpt(why) or "timed out"
        message = f"no answer from {self._host} ({cause}); check that it is up, and --base-url"
        kind = Unanswered if is_billed else Setback
        return kind("dropped-connection", message)

    def _meaning(self, refused: _Refused) -> CannotFinish:
        status, body = refused.status, refused.body
        message = f"{self._host} answered {status}: {self._excerpt(body)}"
        variable = self.provider.key_variable
        if status in (401, 403):
            advice = f"check the key in {variable}" if self._key else f"set {variable}"
        elif status == 402 or _NO_CREDIT.search(body):
            advice = f"the account of the key in {variable} is out of credit"
        elif row := recognise(_BY_ANSWER, body[:4000], status):
            delay = _DELAY_IN_BODY.search(body)
            return Setback(row, message, float(delay[1]) if delay else retry_after(refused.headers))
        elif re.search(r"(?i)effort|think", body):
            advice = "this model may not take that --effort"
        else:
            advice = "check the model's name and --base-url"
        return CannotFinish(f"{message}; {advice}")

    def _excerpt(self, said: str) -> str:
        """A server's words, which may quote the key back. A placeholder such as `x` is no secret."""
        said = said.replace(self._key, "[the key]") if len(self._key) > 7 else said
        return " ".join(sendable(said[:4000]).split())[:300]


def _received(response: Any, abandoned: threading.Event) -> str:
    """Hanging up on a stream that nobody waits for is what makes the provider stop writing, and billing."""
    pieces = []
    for piece in response.iter_text():
        if abandoned.is_set():
            break
        pieces.append(piece)
    return "".join(pieces)


def _refuse_other_servers(response: Any) -> None:
    """The SDKs follow a redirect anywhere, with the code, and Anthropic's with the key too."""
    if response.has_redirect_location:
        asked, named = response.url, response.url.join(response.headers["Location"])
        if (named.scheme, named.netloc) != (asked.scheme, asked.netloc):
            raise CannotFinish(
                f"{asked.netloc.decode()} redirects to {named.scheme}://{named.netloc.decode()}; "
                "if the model is there, pass its --base-url"
            )
