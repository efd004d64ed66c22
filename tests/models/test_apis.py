"""Each API's form of a conversation with tools, through the real SDKs."""

import json

import pytest

from fixer_bot import events, retries
from fixer_bot.errors import CannotFinish
from fixer_bot.models import Call, Tool
from fixer_bot.models.apis.responses import RESPONSES
from fixer_bot.models.chat import Usage
from fixer_bot.models.providers import PROVIDERS
from tests.model_server import ModelServer, Raw, failure, stream

READ = Tool("read", "Show a file.", {"type": "object", "properties": {"path": {"type": "string"}}})
HELLO = {"role": "user", "content": "Hello"}
ARGUMENTS = '{"path": "a.py"}'


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(retries, "pause", waited.append)
    return waited


def ask(model, *messages):
    return model.ask("Be brief.", messages or [HELLO], events.ignore, [READ])


def round_trip(answer, spec, **options):
    """A reply that calls `read`, and the request that returns its result."""
    with ModelServer(answer, "Done") as server:
        model = server.model(spec, effort="high", **options)
        reply = ask(model)
        (call,) = reply.calls
        ask(model, HELLO, reply.message, {"role": "tool", "content": "x = 1", "answers": call})
    assert (call.name, call.parsed) == ("read", {"path": "a.py"})
    return reply, server.requests[1]


def test_chat_completions():
    def delta(reason=None, **call):
        return {"choices": [{"delta": {"tool_calls": [{"index": 0, **call}]}, "finish_reason": reason}]}

    signature = {"google": {"thought_signature": "s"}}
    start = delta(id="c1", function={"name": "read", "arguments": ARGUMENTS[:5]}, extra_content=signature)
    _, sent = round_trip(
        stream(start, delta("tool_calls", function={"arguments": ARGUMENTS[5:]})), "openai:x"
    )

    assert sent["messages"][2]["tool_calls"][0]["extra_content"] == signature
    assert sent["messages"][3] == {"role": "tool", "content": "x = 1", "tool_call_id": "c1"}
    assert sent["reasoning_effort"] == "high"


def test_responses():
    thought = {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "opaque"}
    call = {"type": "function_call", "call_id": "c1", "name": "read", "arguments": ARGUMENTS}
    usage = {"input_tokens": 9, "output_tokens": 4, "input_tokens_details": {"cached_tokens": 5}}
    whole = {"status": "completed", "output": [thought, call], "usage": usage}
    answer = stream({"type": "response.created"}, {"type": "response.completed", "response": whole})
    reply, sent = round_trip(answer, "openai:x", path="/responses")

    result = {"type": "function_call_output", "call_id": "c1", "output": "x = 1"}
    assert (sent["path"], sent["input"]) == ("/v1/responses", [HELLO, thought, call, result])
    assert (sent["store"], sent["reasoning"], reply.usage) == (False, {"effort": "high"}, Usage(9, 4, 5))
    assert PROVIDERS["openai"].api_at(PROVIDERS["openai"].url) is RESPONSES


def test_messages():
    def block(index, start, *deltas):
        grown = ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        return {"type": "content_block_start", "index": index, "content_block": start}, *grown

    use = {"type": "tool_use", "id": "c1", "name": "read", "input": {}}
    answer = stream(
        {"type": "message_start", "message": {"usage": {"input_tokens": 2, "cache_read_input_tokens": 7}}},
        *block(0, {"type": "thinking", "thinking": ""}, {"thinking": "Hm"}, {"signature": "s"}),
        *block(1, use, {"partial_json": ARGUMENTS[:5]}, {"partial_json": ARGUMENTS[5:]}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 4}},
    )
    reply, sent = round_trip(answer, "anthropic:x")

    question, turn, result = (message["content"] for message in sent["messages"])
    assert turn == [
        {"type": "thinking", "thinking": "Hm", "signature": "s"},
        use | {"input": {"path": "a.py"}},
    ]
    assert question[0]["cache_control"] == result[0]["cache_control"] == {"type": "ephemeral"}
    assert (result[0]["tool_use_id"], sent["output_config"]) == ("c1", {"effort": "high"})
    assert reply.usage == Usage(9, 4, 7)


def test_ollama():
    call = {"function": {"name": "read", "arguments": {"path": "a.py"}}}
    lines = [{"message": {"tool_calls": [call]}}, {"message": {}, "done": True, "eval_count": 4}]
    _, sent = round_trip(Raw("\n".join(map(json.dumps, lines))), "ollama:qwen3:8b")

    assert (sent["path"], sent["truncate"], sent["options"]["num_ctx"]) == ("/api/chat", False, 16_384)
    assert (sent["messages"][2]["tool_calls"], sent["messages"][3]["tool_name"]) == ([call], "read")


def test_ollamas_context_grows_with_the_conversation():
    with ModelServer("Hi") as server:
        ask(server.model("ollama:x"), {"role": "user", "content": "word " * 12_000})
    assert server.requests[0]["options"]["num_ctx"] == 32_768


@pytest.mark.parametrize(
    ("spec", "refusal", "changed"),
    [
        ("openai:x", failure(404, "only supported in v1/responses"), {"path": "/v1/responses"}),
        ("openai:x", failure(400, "Unknown field stream_options"), {"stream_options": None, "stream": True}),
        ("openai:x", failure(400, "You must be verified to stream this model"), {"stream": None}),
        ("ollama:x", Raw("404 page not found", 404), {"path": "/v1/chat/completions"}),
    ],
)
def test_a_request_that_a_server_refuses_for_its_form_is_changed_for_good(spec, refusal, changed):
    with ModelServer(refusal, "Hi") as server:
        model = server.model(spec)
        assert [ask(model).text, ask(model).text] == ["Hi", "Hi"]
    assert {name: server.requests[2].get(name) for name in changed} == changed


def test_an_azure_url_keeps_its_query(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    with ModelServer("Hi") as server:
        ask(server.model(path="/deployments/ours/chat/completions?api-version=2024-10-21"))
    (sent,) = server.requests
    assert sent["path"] == "/v1/deployments/ours/chat/completions?api-version=2024-10-21"
    assert sent["headers"]["api-key"] == "key"


def in_choice(code):
    return {"choices": [{"finish_reason": "error", "error": {"code": code}, "message": {"content": ""}}]}


@pytest.mark.parametrize(
    ("spec", "answer", "wait"),
    [
        ("openai:x", Raw(in_choice(429)), 1),
        ("openai:x", stream(in_choice(502)), 0.5),
        ("openai:x", Raw({"error": {"code": 429, "message": "Slow down"}}), 1),
        ("openai:x", Raw({"choices": [{"finish_reason": "error", "message": {}}]}), 0.5),
        ("openai:x", Raw([{"error": {"details": [{"retryDelay": "47s"}]}}], 429), 47),
        ("openai:x", stream({"choices": [{"delta": {"content": "H"}}]}), 0.5),
        ("anthropic:x", stream({"type": "error", "error": {"type": "rate_limit_error"}}), 1),
        ("ollama:x", Raw({"error": "the runner stopped"}), 0.5),
    ],
)
def test_a_failure_inside_an_answer_is_waited_out_as_its_status_would_be(spec, answer, wait, waits):
    with ModelServer(answer, "Hi") as server:
        assert (ask(server.model(spec)).text, waits) == ("Hi", [wait])


def test_a_refusal_inside_an_answer_is_an_error_and_no_empty_reply():
    with ModelServer(Raw(in_choice(400))) as server, pytest.raises(CannotFinish, match="answered 400"):
        ask(server.model())


def test_a_secret_in_a_call_does_not_go_back():
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9" + "J0k1L2m3N4o5P6q7R8"
    call = Call("c1", "edit", json.dumps({"new": f"x\n{token}"}))
    with ModelServer("Hi") as server:
        ask(server.model(), HELLO, {"role": "assistant", "content": "", "calls": [call]})
    assert token not in json.dumps(server.requests[0]["messages"])
