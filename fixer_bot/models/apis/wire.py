"""What the APIs have in common: a request, the events of an answer, and a failure among them."""

import json
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fixer_bot.models.chat import Call, Json, Message, Reply, Tool

UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

_STATUS_BY_NAME = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
    "server_is_overloaded": 503,
}
_UNEXPLAINED = 500


@dataclass(frozen=True)
class Request:
    model: str
    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool]
    input_tokens: int  # an estimate
    max_output: int
    effort: str | None
    without: frozenset[str] = frozenset()  # the fields that this server has refused


@dataclass(frozen=True)
class Api:
    """`read` raises `Failed`, `BrokeOff`, or one of `UNREADABLE` where the events are no reply."""

    path: str
    body: Callable[[Request], Json]
    read: Callable[[list[Json]], Reply]


class BrokeOff(Exception):
    """A stream ended before its reply did."""


class Failed(Exception):
    """An error inside an answer whose status was 200, with the status that it stands for."""

    def __init__(self, error: object) -> None:
        super().__init__(json.dumps(error))
        fields = error if isinstance(error, dict) else {}
        self.status = _UNEXPLAINED
        for name in ("type", "status", "code"):
            said = str(fields.get(name))
            is_status = len(said) == 3 and said.isdecimal()
            self.status = int(said) if is_status else _STATUS_BY_NAME.get(said, self.status)


def events_in(body: str) -> list[Json]:
    """The objects of an answer, be it server-sent events, JSON lines or one object: servers send any."""
    body = body.strip()
    lines = body.split("\n")
    if body.startswith(("data:", "event:", "id:", ":")):
        payloads = [line.removeprefix("data:").strip() for line in lines if line.startswith("data:")]
    elif lines[0].rstrip().endswith("}"):
        payloads = lines
    else:
        payloads = [body]
    events = [{"done": True} if data == "[DONE]" else json.loads(data) for data in payloads if data]
    for event in events:
        if event.get("error") or event.get("type") == "error":
            raise Failed(event.get("error") or event)
    return events


def call_of(id: str | None, name: str, arguments: object) -> Call:
    """Not every server gives a call an id, and some give its arguments as an object."""
    written = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
    return Call(id or f"call_{secrets.token_hex(6)}", name, written)


def function_of(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters}


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part["type"] == "text")


def count(usage: Any, field: str) -> int:
    value = usage.get(field)
    return value if type(value) is int and value > 0 else 0
