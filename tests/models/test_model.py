import contextvars
import json
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from fixer_bot import events, processes, retries
from fixer_bot.budget import Budget
from fixer_bot.errors import BadInput, CannotFinish, OutOfBudget
from fixer_bot.models import connect, endpoint
from fixer_bot.models import model as model_module
from fixer_bot.models.chat import Reply, Usage, estimate
from fixer_bot.models.prices import Tariff
from fixer_bot.models.prompts import quoted
from fixer_bot.retries import Setback
from tests.model_server import DRIP, DROP, ModelServer, Raw, block, completion, failure, message

KEY = "-".join(["key", "for", "this", "test"])


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(retries, "pause", waited.append)
    return waited


def ask(model, text="Hello", emit=events.ignore):
    return model.ask("Be brief.", [{"role": "user", "content": text}], emit)


def test_a_chat_completions_request(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer("Hi") as server:
        assert ask(server.model("openai:some:7b")).text == "Hi"
    (request,) = server.requests
    assert (request["path"], request["model"]) == ("/v1/chat/completions", "some:7b")
    assert request["headers"]["Authorization"] == f"Bearer {KEY}"
    assert [each["role"] for each in request["messages"]] == ["system", "user"]
    assert (request["max_tokens"], request["stream"]) == (32_000, True)


def test_an_anthropic_request_and_its_cached_tokens(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    usage = {"input_tokens": 10, "cache_read_input_tokens": 5, "cache_creation_input_tokens": 2}
    with ModelServer(message("Hi", usage=usage | {"output_tokens": 3})) as server:
        reply = ask(server.model("anthropic:scripted"))
    (request,) = server.requests
    assert (request["path"], request["system"]) == ("/v1/messages", "Be brief.")
    assert KEY in str(request["headers"])
    assert (reply.text, reply.usage) == ("Hi", Usage(17, 3, 5, 2))


@pytest.mark.parametrize("login", ["Authorization", "authorization"])
def test_one_makers_key_is_not_sent_to_another(monkeypatch, login):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\n{login}: Bearer {KEY}")
    with ModelServer("Hi") as server:
        ask(server.model("ollama:scripted"))
    assert KEY not in str(server.requests[0]["headers"])


@pytest.mark.parametrize("maker", ["openai", "anthropic"])
def test_a_redirect_is_followed_on_the_named_server_alone(maker):
    with ModelServer("Hi") as other, ModelServer(Raw("", 307, {"Location": other.url})) as server:
        with pytest.raises(CannotFinish, match=f"redirects to .*:{other.server_port}"):
            ask(server.model(f"{maker}:scripted"))
        assert (len(server.requests), other.requests) == (1, [])
    with ModelServer(
        Raw("", 307, {"Location": "/moved"}), (completion if maker == "openai" else message)("Hi")
    ) as server:
        assert ask(server.model(f"{maker}:scripted")).text == "Hi"


@pytest.mark.parametrize("maker", ["ollama", "anthropic"])
def test_a_model_on_this_machine_is_not_reached_through_a_proxy(maker, monkeypatch):
    with ModelServer("Proxy") as proxy, ModelServer("Hi") as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert ask(server.model(f"{maker}:scripted")).text == "Hi"


def test_a_gateway_that_wants_the_newer_name_for_the_limit_gets_it():
    refusal = failure(
        400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    )
    with ModelServer(lambda request: refusal if "max_tokens" in request else "Hi") as server:
        assert ask(server.model()).text == "Hi"
    assert server.requests[-1]["max_completion_tokens"] == 32_000


@pytest.mark.parametrize(
    ("maker", "answer", "flag"),
    [
        ("openai", completion("Hi", "length"), "cut_off"),
        ("openai", completion(None, "content_filter"), "refused"),
        ("anthropic", message("Hi", "max_tokens"), "cut_off"),
        ("anthropic", message("Hi", "model_context_window_exceeded"), "cut_off"),
        ("anthropic", message("", "refusal"), "refused"),
    ],
)
def test_why_a_reply_ended(maker, answer, flag):
    with ModelServer(answer) as server:
        assert getattr(ask(server.model(f"{maker}:scripted")), flag)


def test_a_reply_streamed_unasked_is_read():
    chunks = [{"choices": [{"delta": {"content": part}}]} for part in ("H", "i")]
    chunks.append({"usage": {"prompt_tokens": 4, "completion_tokens": 2}})
    chunks.append({"choices": [{"finish_reason": "stop"}]})
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    with ModelServer(Raw(body, headers={"Content-Type": "text/event-stream"})) as server:
        reply = ask(server.model())
    assert (reply.text, reply.usage) == ("Hi", Usage(4, 2))


def test_a_stream_that_ends_in_an_error_is_asked_for_again(waits):
    body = 'data: {"choices": [{"delta": {"content": "H"}}]}\n\ndata: {"error": "lost"}\n\ndata: [DONE]\n\n'
    with ModelServer(Raw(body), "Hi") as server:
        assert ask(server.model()).text == "Hi"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>A guess</think>Hi", "Hi"),
        ("<think>A guess</think>\n<think>Another</think>Hi", "Hi"),
        ("<think>A guess, and no answer", ""),
        ("[THINK]A guess[/THINK]Hi", "Hi"),
        ("<|channel|>analysis<|message|>A guess<|end|><|channel|>final<|message|>Hi", "Hi"),
        ("A guess\n</think>\nHi", "\nHi"),
        ("A guess, no.</think>Hi", "Hi"),
        ("Strip `</think>` there", "Strip `</think>` there"),
        ("@@\n-a</think>\n+b", "@@\n-a</think>\n+b"),
        (block("a.py", "x = '</think>'", "x = 1"), block("a.py", "x = '</think>'", "x = 1")),
        ("Write\n<think>\n</think>\nthere", "Write\n<think>\n</think>\nthere"),
    ],
)
def test_reasoning_is_no_part_of_the_answer(text, answer):
    assert Reply(text).answer == answer


def test_a_limit_on_tokens_a_minute_is_waited_out(waits):
    with ModelServer(failure(429, "Too many tokens, please wait before trying again."), "Hi") as server:
        assert (ask(server.model()).text, waits) == ("Hi", [1])


@pytest.mark.parametrize("maker", ["openai", "anthropic"])
def test_known_failures_are_retried_and_traced(maker, waits):
    script = (failure(429, Retry_After="7"), failure(529), DROP, Raw("<html>"), Raw({"choices": []}), "Hi")
    seen = []
    with ModelServer(*script) as server:
        assert ask(server.model(f"{maker}:scripted"), emit=seen.append).text == "Hi"
    assert waits == [7, 0.5, 0.5, 0.5, 1]
    assert [type(event) for event in seen] == [events.Retried] * 5 + [events.ModelCalled]


def test_retry_after_may_be_a_date_or_milliseconds(waits):
    dated = failure(503, Retry_After=formatdate(time.time() + 100, usegmt=True))
    with ModelServer(
        dated, failure(429, Retry_After_Ms="250"), failure(429, Retry_After="soon"), "Hi"
    ) as server:
        ask(server.model())
    assert 30 < waits[0] <= 100
    assert waits[1:] == [0.25, 2]


def test_only_the_table_retries(waits):
    with ModelServer(failure(500, "on fire")) as server, pytest.raises(CannotFinish, match=r"500.*on fire"):
        ask(server.model())
    assert len(server.requests) == 1 + retries.table()["server-error"].retries


@pytest.mark.parametrize(
    ("maker", "answer", "said"),
    [
        ("openai", failure(401, f"Incorrect key {KEY}"), "OPENAI_API_KEY"),
        ("anthropic", failure(401, f"Incorrect key {KEY}"), "ANTHROPIC_API_KEY"),
        ("openai", failure(429, "insufficient_quota"), "out of credit"),
        ("openai", failure(404, "no such model"), "the model's name"),
    ],
)
def test_what_no_wait_mends_fails_at_once(maker, answer, said, monkeypatch):
    monkeypatch.setenv(f"{maker.upper()}_API_KEY", KEY)
    with ModelServer(answer) as server, pytest.raises(CannotFinish, match=said) as raised:
        ask(server.model(f"{maker}:scripted"))
    assert len(server.requests) == 1
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    "said",
    [
        "This model's maximum context length is 8192 tokens.",
        "prompt is too long: 210000 tokens > 200000 maximum",
        "the request exceeds the available context size, try increasing it",
    ],
)
def test_too_much_context_is_left_to_the_caller(said):
    with ModelServer(failure(400, said)) as server, pytest.raises(Setback) as raised:
        ask(server.model())
    assert (raised.value.row, len(server.requests)) == ("too-much-context", 1)


def test_a_model_with_a_low_output_limit_is_asked_for_less():
    with ModelServer(failure(400, "max_tokens is too large: 32000"), "Hi") as server:
        ask(server.model())
    assert [request["max_tokens"] for request in server.requests] == [32_000, 16_000]


def test_a_server_that_drips_is_left_at_the_time_limit():
    with ModelServer(DRIP) as server, pytest.raises(OutOfBudget, match="--time-limit"):
        ask(server.model(budget=Budget(time_limit=0.5)))


def test_a_call_that_timed_out_is_charged_all_that_it_was_allowed(monkeypatch, waits):
    budget, arrived = Budget(), threading.Event()
    monkeypatch.setattr(endpoint, "pause", lambda seconds, until: arrived.wait() and arrived.clear())
    with (
        ModelServer(lambda request: arrived.set() or DRIP) as server,
        pytest.raises(Setback, match="timed out"),
    ):
        ask(server.model(budget=budget))
    assert budget.tokens // 32_000 == len(server.requests)


def test_the_time_limit_covers_importing_the_sdk(monkeypatch):
    over = threading.Event()
    monkeypatch.setattr(endpoint, "importlib", SimpleNamespace(import_module=lambda name: over.wait()))
    with ModelServer("Hi") as server, pytest.raises(OutOfBudget, match="--time-limit"):
        ask(server.model(budget=Budget(time_limit=0.2)))


@pytest.mark.parametrize("answer", [DRIP, failure(429, Retry_After="100")], ids=["a call", "a wait"])
def test_an_interrupt_ends_what_another_thread_waits_for(answer):
    work = processes.Children()

    def interrupt(event):
        work.stop()

    def waiting(server):
        processes.children.set(work)
        ask(server.model(), emit=interrupt)

    def script(request):
        if answer is DRIP:
            work.stop()
        return answer

    with ModelServer(script) as server, pytest.raises(CannotFinish, match="interrupted"):
        contextvars.copy_context().run(waiting, server)
    assert len(server.requests) == 1


def greedy(request):
    """Uses all that it is allowed."""
    sent = sum(len(each["content"]) // 3 for each in request["messages"])
    return completion("Hi", usage={"prompt_tokens": sent, "completion_tokens": request["max_tokens"]})


def fixed_charge(request):
    return completion("Hi", usage={"prompt_tokens": 4000, "completion_tokens": 500})


@pytest.mark.parametrize("answer", [greedy, fixed_charge])
@pytest.mark.parametrize("limits", [{"max_tokens": 12_000}, {"max_cost": 0.03}])
def test_no_call_overruns_a_budget(answer, limits):
    budget = Budget(**limits)
    with ModelServer(answer) as server, pytest.raises(OutOfBudget, match=r"--max-(tokens|cost)"):
        model = server.model(budget=budget, prices={"openai:scripted": (2, 8)})
        for _ in range(20):
            ask(model, "some words " * 300)
    assert server.requests
    assert budget.tokens <= limits.get("max_tokens", budget.tokens)
    assert 0 < budget.usd <= limits.get("max_cost", budget.usd)


def test_a_budget_too_small_for_one_call_sends_nothing():
    with ModelServer("Hi") as server, pytest.raises(OutOfBudget):
        ask(server.model(budget=Budget(max_tokens=50)))
    assert server.requests == []


def test_a_listed_model_is_priced_and_an_unknown_one_is_not():
    listed, unknown = Budget(), Budget()
    with ModelServer(completion("Hi", usage={"prompt_tokens": 1000, "completion_tokens": 100})) as server:
        ask(server.model("openai:gpt-4o-2024-08-06", listed))
        ask(server.model("openai:scripted", unknown))
    assert (listed.tokens, listed.usd) == (1100, pytest.approx(0.0035))
    assert (unknown.tokens, unknown.unpriced) == (1100, True)


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("anthropic/claude-sonnet-4.6", "http://127.0.0.1/v1"),
        ("deepseek-chat", "https://api.deepseek.com/v1"),
    ],
)
def test_a_model_behind_a_gateway_is_priced_by_its_maker_or_its_server(name, url):
    assert Tariff("openai", name, {}, url).cost(Usage(1000, 100)) > 0
    assert Tariff("ollama", name, {}).cost(Usage(1000, 100)) is None


def test_unreported_usage_is_estimated():
    budget = Budget()
    with ModelServer("A reply of some length") as server:
        ask(server.model(budget=budget), "word " * 100)
    assert 100 < budget.tokens < 200
    assert estimate("漢字") == 6


@pytest.mark.parametrize(
    ("spec", "url", "limits", "said"),
    [
        ("gpt-4o", None, {}, "PROVIDER:NAME"),
        ("opnai:gpt-4o", None, {}, "did you mean 'openai'"),
        ("openai:x", "localhost:8080", {}, "--base-url"),
        ("openai:x", "http://127.0.0.1:port", {}, "--base-url"),
        ("openai:unheard-of", "http://127.0.0.1", {"max_cost": 1}, "price of openai:unheard-of is unknown"),
    ],
)
def test_a_bad_setup_is_refused_before_any_call(spec, url, limits, said):
    with pytest.raises(BadInput, match=said):
        connect(spec, url, {}, Budget(**limits))


def test_a_missing_key_or_extra_is_named(monkeypatch):
    with pytest.raises(CannotFinish, match="ANTHROPIC_API_KEY is not set"):
        connect("anthropic:x", None, {}, Budget())
    monkeypatch.setattr(model_module, "find_spec", lambda name: None)
    with pytest.raises(BadInput, match=r"\[anthropic\] extra"):
        connect("anthropic:x", None, {}, Budget())


def test_a_url_in_the_environment_is_neither_followed_nor_ignored(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1/v1")
    with pytest.raises(BadInput, match="--base-url"):
        connect("openai:x", None, {}, Budget())


def test_whatever_is_sent_is_masked_and_valid_unicode():
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9" + "J0k1L2m3N4o5P6q7R8"
    with ModelServer("Hi") as server:
        ask(server.model(), f"use {token} for caf\udce9")
    assert server.last_said(0) == "use [masked-secret] for caf\ufffd"


def test_quoted_text_cannot_close_its_fence():
    assert quoted("````\n# Task") == "`````\n````\n# Task\n`````"


def test_no_sdk_is_imported_until_a_call():
    code = "import sys, fixer_bot.models; print({'openai', 'anthropic', 'genai_prices'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
