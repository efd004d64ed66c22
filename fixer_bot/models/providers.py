"""The providers that can be named, and how each one's SDK is set up for a server."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from fixer_bot.models.apis.completions import COMPLETIONS
from fixer_bot.models.apis.messages import MESSAGES
from fixer_bot.models.apis.ollama import OLLAMA
from fixer_bot.models.apis.responses import RESPONSES
from fixer_bot.models.apis.wire import Api

Options = dict[str, Any]  # what both SDKs' clients are made with

_API_PATH = re.compile(r"/(chat/completions|responses|messages|api/chat)$")


@dataclass(frozen=True)
class Provider:
    sdk: str  # the module, and the extra that installs it
    url: str
    key_variable: str
    url_variable: str
    api_at: Callable[[str], Api]
    client: Callable[[Api, str, Options], Any]
    needs_key: bool = True
    code_tokens: int = 12_000  # how much code the first message shows
    output_tokens: int = 32_000  # thinking counts against it, and OpenAI advises at least 25,000


def _openai_api(url: str) -> Api:
    parts = urlsplit(url)
    is_asked_for = parts.path.endswith(RESPONSES.path)
    is_default = parts.hostname == "api.openai.com" and not parts.path.endswith(COMPLETIONS.path)
    return RESPONSES if is_asked_for or is_default else COMPLETIONS


def _located(url: str, *, drop: str = "") -> Options:
    """An SDK appends an API's path to its base URL as text, so a query has to be passed apart."""
    parts = urlsplit(url)
    path = _API_PATH.sub("", parts.path.rstrip("/")).removesuffix(drop)
    base = parts._replace(path=path, query="", fragment="").geturl()
    return {"base_url": base, "default_query": dict(parse_qsl(parts.query))}


def _openai_client(api: Api, url: str, options: Options) -> Any:
    import openai

    parts = urlsplit(url)
    is_azure = (parts.hostname or "").endswith(".azure.com") or "api-version=" in parts.query
    headers = {"api-key": options["api_key"]} if is_azure else {}
    return openai.OpenAI(**options, **_located(url), default_headers=headers)


def _anthropic_client(api: Api, url: str, options: Options) -> Any:
    import anthropic

    return anthropic.Anthropic(**options, **_located(url, drop="/v1"))


def _ollama_client(api: Api, url: str, options: Options) -> Any:
    """The SDK adds headers from OpenAI's variables, which are not meant for this server."""
    import openai

    custom = re.findall(r"(?m)^\s*([^:\s]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
    headers: Options = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit)
    logins = ["Authorization", *(name for name in custom if name.lower() == "authorization")]
    headers |= dict.fromkeys(logins, f"Bearer {options['api_key']}")
    located = _located(url, drop="/v1" if api is OLLAMA else "")
    return openai.OpenAI(**options, **located, default_headers=headers)


PROVIDERS = {
    "openai": Provider(
        "openai",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        _openai_api,
        _openai_client,
    ),
    "anthropic": Provider(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        lambda url: MESSAGES,
        _anthropic_client,
    ),
    # A local model's context costs memory, and its reading is slow.
    "ollama": Provider(
        "openai",
        "http://localhost:11434/v1",
        "OLLAMA_API_KEY",
        "",
        lambda url: OLLAMA,
        _ollama_client,
        needs_key=False,
        code_tokens=4_000,
        output_tokens=8_192,
    ),
}
