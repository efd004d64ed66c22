"""Ollama's own API, the only one of its two that can size the context and refuse to cut a prompt."""

from fixer_bot.models.apis.wire import Api, BrokeOff, Request, call_of, count, function_of
from fixer_bot.models.chat import Json, Message, Reply, Usage

# Each change of size reloads the model, so there are few. Past the last, the conversation is shortened.
_CONTEXTS = (16_384, 32_768, 65_536)


def _body(request: Request) -> Json:
    needed = request.input_tokens + request.max_output
    context = next((size for size in _CONTEXTS if size >= needed), _CONTEXTS[-1])
    body: Json = {
        "model": request.model,
        "messages": [{"role": "system", "content": request.system}, *map(_message, request.messages)],
        "options": {"num_ctx": context, "num_predict": request.max_output},
        "truncate": False,  # or the oldest message, which holds the issue, is dropped without a word
        "shift": False,
        "stream": True,
    }
    if request.tools:
        body["tools"] = [{"type": "function", "function": function_of(tool)} for tool in request.tools]
    if request.effort:
        body["think"] = False if request.effort == "none" else request.effort
    return body


def _message(message: Message) -> Json:
    sent: Json = {"role": message["role"], "content": message["content"]}
    if "answers" in message:
        sent["tool_name"] = message["answers"].name
    for call in message.get("calls", ()):
        function = {"name": call.name, "arguments": call.parsed or {}}
        sent.setdefault("tool_calls", []).append({"function": function})
    return sent


def _read(events: list[Json]) -> Reply:
    pieces = [event["message"] for event in events]
    last = events[-1]
    if not last.get("done"):
        raise BrokeOff
    functions = [call["function"] for piece in pieces for call in piece.get("tool_calls") or ()]
    usage = Usage(count(last, "prompt_eval_count"), count(last, "eval_count"))
    return Reply(
        "".join(piece.get("content") or "" for piece in pieces),
        cut_off=last.get("done_reason") == "length",
        usage=usage if usage.input or usage.output else None,
        calls=tuple(call_of(None, function["name"], function.get("arguments")) for function in functions),
    )


OLLAMA = Api("/api/chat", _body, _read)
