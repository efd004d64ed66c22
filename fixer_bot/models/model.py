"""A model that can be asked: within the budget, with secrets masked, and again after a known failure."""

import json
import math
import os
import time
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from urllib.parse import urlsplit

from fixer_bot import events
from fixer_bot.budget import Budget
from fixer_bot.errors import BadInput, CannotFinish, OutOfBudget
from fixer_bot.folders import user_settings_file
from fixer_bot.models.apis.wire import Request
from fixer_bot.models.chat import Call, Message, Reply, Tool, Usage, estimate_message, estimate_request
from fixer_bot.models.endpoint import Endpoint, Unanswered
from fixer_bot.models.prices import Tariff
from fixer_bot.models.prompts import sendable
from fixer_bot.models.providers import PROVIDERS, Provider
from fixer_bot.retries import Setback, retrying
from fixer_bot.text import suggestion

_LONGEST_CALL = 3600  # seconds
_MOST_OUTPUT, _LEAST_OUTPUT = 64_000, 200
_OUTPUT_IN_A_SMALL_CONTEXT = 8192
_WAITED_OUT = ("rate-limit", "overloaded", "server-error", "dropped-connection", "garbled-reply")


def connect(
    spec: str,
    base_url: str | None,
    prices: Mapping[str, tuple[float, float]],
    budget: Budget,
    effort: str | None = None,
) -> "Model":
    """The model named `PROVIDER:NAME`. Whatever is wrong with the setup is raised here, before any call."""
    maker, _, name = (part.strip() for part in spec.partition(":"))
    maker = maker.lower()
    if not name:
        raise BadInput(f"{spec!r} is not PROVIDER:NAME; write it like ollama:qwen3:8b")
    if maker not in PROVIDERS:
        raise BadInput(f"there is no provider {maker!r}{suggestion(maker, PROVIDERS)}")
    provider = PROVIDERS[maker]
    if not (find_spec(provider.sdk) and find_spec("genai_prices")):
        raise BadInput(f"{spec} needs fixer-bot's [{provider.sdk}] extra; install fixer-bot again with it")
    tariff = Tariff(maker, name, prices, (base_url or "").strip())
    if budget.max_cost is not None and tariff.cost(Usage(1, 1)) is None:
        raise BadInput(
            f"the price of {spec} is unknown, so --max-cost can't be kept; use --max-tokens, or add "
            f'"{spec}" = [INPUT, OUTPUT] in USD per million tokens to [prices] in {user_settings_file()}'
        )
    endpoint = Endpoint(provider, _url(provider, base_url), _key(provider, required=not base_url))
    return Model(name, endpoint, tariff, budget, effort)


def _url(provider: Provider, given: str | None) -> str:
    if not given:
        # Following the variable would send code where no flag said; ignoring it, past the user's gateway.
        if os.environ.get(provider.url_variable, "").rstrip("/") not in ("", provider.url):
            name = provider.url_variable
            raise BadInput(f'{name} is set, but is not followed; pass --base-url "${name}" or unset it')
        return provider.url
    url = given.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise BadInput("--base-url is not an http or https URL; write it like http://localhost:8080/v1")
    return url if parts.path or provider is not PROVIDERS["ollama"] else f"{url}/v1"


def _key(provider: Provider, *, required: bool) -> str:
    key = os.environ.get(provider.key_variable, "").strip()
    if not key and required and provider.needs_key:
        raise CannotFinish(f"{provider.key_variable} is not set; export your key in it")
    if not (key.isascii() and key.isprintable()):
        raise CannotFinish(f"{provider.key_variable} holds a character that no key has; set it again")
    return key


class Model:
    def __init__(
        self, name: str, endpoint: Endpoint, tariff: Tariff, budget: Budget, effort: str | None
    ) -> None:
        self.spec = f"{tariff.provider}:{name}"
        self._name, self._endpoint, self._tariff, self._budget = name, endpoint, tariff, budget
        self._effort = effort
        self._output, self._most_output = endpoint.provider.output_tokens, _MOST_OUTPUT
        self._last_output = 0
        self._margin = 1.2  # on our count of a request; it grows if the provider's turns out higher

    def code_tokens(self) -> int:
        """How much code to show at first: little enough that the budget leaves room for further calls."""
        usual = self._endpoint.provider.code_tokens
        return bisect_right(range(1, usual + 1), False, key=lambda n: not self._affords(Usage(4 * n, n)))

    def allow_longer_replies(self) -> None:
        self._output = min(2 * self._output, self._most_output)

    def ask(
        self,
        system: str,
        messages: Sequence[Message],
        emit: events.Observer,
        tools: Sequence[Tool] = (),
        clock: Budget | None = None,
    ) -> Reply:
        """The next reply, within the time of `clock` if the caller has only a share of the run's.

        Too much context, or tools that the server won't take, are a `Setback` for the caller to mend.
        """
        masked, time_left = list(map(_masked, messages)), clock or self._budget
        repairs = {**dict.fromkeys(_WAITED_OUT), "output-limit": self._allow_shorter_replies}
        return retrying(lambda: self._call(system, masked, tools, emit, time_left), repairs, time_left, emit)

    def _allow_shorter_replies(self) -> None:
        self._output = self._most_output = max(self._output // 2, 2 * _LEAST_OUTPUT)

    def _call(
        self,
        system: str,
        messages: Sequence[Message],
        tools: Sequence[Tool],
        emit: events.Observer,
        clock: Budget,
    ) -> Reply:
        estimated = estimate_request(system, messages, tools)
        output = self._affordable_output(math.ceil(estimated * self._margin))
        request = Request(self._name, system, messages, tools, estimated, output, self._effort)
        started = time.monotonic()

        def charge(usage: Usage) -> None:
            tokens, usd = usage.input + usage.output, self._tariff.cost(usage)
            self._budget.charge(tokens, usd)
            emit(events.ModelCalled(self.spec, tokens, usd, round(time.monotonic() - started, 2)))

        try:
            reply = self._endpoint.call(request, clock.timeout(_LONGEST_CALL))
        except Unanswered:
            charge(Usage(estimated, output))
            raise
        except Setback as setback:
            # The room kept for the reply counts against the context too, which matters in a small one.
            if setback.row == "too-much-context" and estimated < 2 * self._output:
                self._output = max(min(self._output // 2, _OUTPUT_IN_A_SMALL_CONTEXT), 2 * _LEAST_OUTPUT)
            raise
        usage = reply.usage or Usage(estimated, min(estimate_message(reply.message), output))
        self._margin, self._last_output = max(self._margin, usage.input / estimated), usage.output
        charge(usage)
        return reply

    def _affordable_output(self, sent: int) -> int:
        """The longest reply that the budget covers; raises where one like the last would not be covered."""
        least = Usage(sent, max(_LEAST_OUTPUT, self._last_output))
        if not self._affords(least):
            budget = self._budget
            if self._within_tokens(least):
                limit = f"--max-cost {budget.max_cost:g} (${budget.usd:.4f} spent)"
            else:
                limit = f"--max-tokens {budget.max_tokens} ({budget.tokens} spent)"
            raise OutOfBudget(f"a call of about {sent + least.output} tokens could overrun {limit}; raise it")
        return bisect_right(
            range(1, self._output + 1), False, key=lambda n: not self._affords(Usage(sent, n))
        )

    def _within_tokens(self, usage: Usage) -> bool:
        budget = self._budget
        return budget.max_tokens is None or budget.tokens + usage.input + usage.output <= budget.max_tokens

    def _affords(self, usage: Usage) -> bool:
        budget = self._budget
        if not self._within_tokens(usage):
            return False
        if budget.max_cost is None:
            return True
        # Nothing promises that the cache still holds the prompt, and writing it there costs most.
        dearest = self._tariff.cost(replace(usage, cache_write=usage.input))
        return budget.usd + (dearest or 0) <= budget.max_cost


def _masked(message: Message) -> Message:
    masked = message.copy()
    masked["content"] = sendable(message["content"])
    masked["calls"] = list(map(_masked_call, message.get("calls", ())))
    return masked


def _masked_call(call: Call) -> Call:
    """Argument by argument: in JSON's escapes a secret would go unrecognised."""
    arguments = call.parsed or {}
    for name, value in arguments.items():
        if isinstance(value, str):
            arguments[name] = sendable(value)
    return replace(call, arguments=json.dumps(arguments, ensure_ascii=False))
