"""One request to one provider through its maker's SDK, and reading what comes back."""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from fixer_bot.models.chat import Message, Reply, Usage

Options = dict[str, Any]  # what both SDKs' clients are made with


@dataclass(frozen=True)
class Request:
    model: str
    system: str
    messages: Sequence[Message]
    max_output: int
    timeout: float


@dataclass(frozen=True)
class Provider:
    """`send` returns the answer's body. `read` raises one of `UNREADABLE` where that is no reply."""

    sdk: str  # the module, and the extra that installs it
    url: str
    key_variable: str
    url_variable: str
    send: Callable[[Request, Options], str]
    read: Callable[[str], Reply]
    needs_key: bool = True
    code_tokens: int = 10_000  # how much code the first message shows


UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def _send_completion(request: Request, options: Options) -> str:
    import openai

    url = options["base_url"].removesuffix("/chat/completions")
    client = openai.OpenAI(**options | {"base_url": url})

    def send(limit: str) -> str:
        body: dict[str, Any] = {
            "model": request.model,
            "messages": [{"role": "system", "content": request.system}, *request.messages],
            limit: request.max_output,
        }
        return str(client.chat.completions.with_raw_response.create(**body).http_response.text)

    # OpenAI's reasoning models refuse the old name, behind a gateway too, and Ollama ignores the new one.
    if not (urlsplit(url).hostname or "").endswith((".openai.com", ".azure.com")):
        try:
            return send("max_tokens")
        except openai.BadRequestError as error:
            if not re.search(r"max_completion_tokens\W* instead", error.response.text):
                raise
    return send("max_completion_tokens")


def _send_to_ollama(request: Request, options: Options) -> str:
    """The SDK adds headers from OpenAI's variables, which are not meant for this server."""
    import openai

    custom = re.findall(r"(?m)^\s*([^:\s]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
    headers: Options = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit)
    logins = ["Authorization", *(name for name in custom if name.lower() == "authorization")]
    headers |= dict.fromkeys(logins, f"Bearer {options['api_key']}")
    return _send_completion(request, options | {"default_headers": headers})


def _read_completion(body: str) -> Reply:
    if body.lstrip().startswith(("data:", "event:", "id:", ":")):  # some servers stream unasked
        events = (line[5:].strip() for line in body.split("\n") if line.startswith("data:"))
        chunks = [json.loads(event) for event in events if event != "[DONE]"]
        if any(chunk.get("error") for chunk in chunks):
            raise ValueError("the stream failed halfway")
        choices = [choice for chunk in chunks for choice in (chunk.get("choices") or ())[:1]]
        messages = [choice.get("delta") or {} for choice in choices]
        reason = next((choice["finish_reason"] for choice in choices if choice.get("finish_reason")), None)
        if reason is None and "[DONE]" not in body[-20:]:
            raise ValueError("the stream stopped halfway")
    else:
        chunks = [json.loads(body)]
        messages, reason = [chunks[0]["choices"][0]["message"]], chunks[0]["choices"][0].get("finish_reason")
    refusal = "".join(message.get("refusal") or "" for message in messages)
    used: dict[str, Any] = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), {})
    details = used.get("prompt_tokens_details") or {}
    sent = _count(used, "prompt_tokens")
    # Some servers count reasoning in the total alone.
    written = max(_count(used, "completion_tokens"), _count(used, "total_tokens") - sent)
    read = min(sent, _count(details, "cached_tokens"))
    return Reply(
        refusal or "".join(_text_of(message.get("content")) for message in messages),
        cut_off=reason == "length",
        refused=bool(refusal) or reason == "content_filter",
        usage=Usage(sent, written, read, min(sent - read, _count(details, "cache_write_tokens")))
        if sent or written
        else None,
    )


def _send_message(request: Request, options: Options) -> str:
    import anthropic

    body: dict[str, Any] = {
        "model": request.model,
        "system": request.system,
        "messages": request.messages,
        "max_tokens": request.max_output,
    }
    url = options["base_url"].removesuffix("/messages").removesuffix("/v1")
    client = anthropic.Anthropic(**options | {"base_url": url})
    return str(client.messages.with_raw_response.create(**body).http_response.text)


def _read_message(body: str) -> Reply:
    message = json.loads(body)
    used, reason = message.get("usage") or {}, message.get("stop_reason")
    read, written = _count(used, "cache_read_input_tokens"), _count(used, "cache_creation_input_tokens")
    usage = Usage(_count(used, "input_tokens") + read + written, _count(used, "output_tokens"), read, written)
    return Reply(
        _text_of(message["content"]),
        cut_off=reason in ("max_tokens", "model_context_window_exceeded"),
        refused=reason == "refusal",
        usage=usage if usage.input or usage.output else None,
    )


def _text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part["type"] == "text")


def _count(usage: Any, field: str) -> int:
    value = usage.get(field)
    return value if type(value) is int and value > 0 else 0


PROVIDERS = {
    "openai": Provider(
        "openai",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        _send_completion,
        _read_completion,
    ),
    "anthropic": Provider(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        _send_message,
        _read_message,
    ),
    # Ollama drops what doesn't fit its small default context, and doesn't say so.
    "ollama": Provider(
        "openai",
        "http://localhost:11434/v1",
        "OLLAMA_API_KEY",
        "",
        _send_to_ollama,
        _read_completion,
        needs_key=False,
        code_tokens=2_500,
    ),
}
