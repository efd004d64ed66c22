"""Chat Completions, which gateways and most local servers speak."""

import json
from dataclasses import replace

from fixer_bot.models.apis.wire import Api, BrokeOff, Failed, Request, call_of, count, function_of, text_of
from fixer_bot.models.chat import Call, Json, Message, Reasoning, Reply, Usage


def _body(request: Request) -> Json:
    limit = "max_completion_tokens" if "max_tokens" in request.without else "max_tokens"
    body: Json = {
        "model": request.model,
        "messages": [{"role": "system", "content": request.system}, *map(_message, request.messages)],
        limit: request.max_output,
    }
    if request.tools:
        body["tools"] = [{"type": "function", "function": function_of(tool)} for tool in request.tools]
    if request.effort:
        body["reasoning_effort"] = request.effort
    if "stream" not in request.without:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    return body


def _message(message: Message) -> Json:
    sent: Json = {"role": message["role"], "content": message["content"]}
    if "answers" in message:
        sent["tool_call_id"] = message["answers"].id
    for call in message.get("calls", ()):
        # Servers parse the calls that come back to them, so a malformed one would fail every later request.
        function = {"name": call.name, "arguments": json.dumps(call.parsed or {}, ensure_ascii=False)}
        written = {"id": call.id, "type": "function", "function": function, **call.signature}
        sent.setdefault("tool_calls", []).append(written)
    if message.get("calls"):
        for part in message.get("reasoning", Reasoning()).parts:
            sent |= part
    return sent


def _read(events: list[Json]) -> Reply:
    choices = [event["choices"][0] for event in events if event.get("choices")]
    reason = next((choice["finish_reason"] for choice in choices if choice.get("finish_reason")), None)
    errors = [choice["error"] for choice in choices if choice.get("error")]
    if errors or reason == "error":
        raise Failed(errors[0] if errors else "the reply ended in an error")
    is_streamed = "message" not in choices[0]
    if is_streamed and reason is None and not events[-1].get("done"):
        raise BrokeOff
    pieces = [choice.get("delta") or choice.get("message") or {} for choice in choices]
    refusal = "".join(piece.get("refusal") or "" for piece in pieces)
    return Reply(
        refusal or "".join(text_of(piece.get("content")) for piece in pieces),
        cut_off=reason == "length",
        refused=bool(refusal) or reason == "content_filter",
        usage=_usage(next((event["usage"] for event in reversed(events) if event.get("usage")), {})),
        calls=_calls([part for piece in pieces for part in piece.get("tool_calls") or ()]),
        reasoning=_reasoning(pieces),
    )


def _calls(parts: list[Json]) -> tuple[Call, ...]:
    """A part with a name starts a call; one without adds to the arguments of the call at its index."""
    calls: list[Call] = []
    latest: dict[int | None, int] = {}
    for part in parts:
        function, at = part.get("function") or {}, latest.get(part.get("index"))
        if at is None or (function.get("name") and part.get("id") != calls[at].id):
            latest[part.get("index")] = len(calls)
            call = call_of(part.get("id"), function["name"], function.get("arguments") or "")
            signature = {name: part[name] for name in part if name == "extra_content"}
            calls.append(replace(call, signature=signature))
        else:
            calls[at] = replace(calls[at], arguments=calls[at].arguments + (function.get("arguments") or ""))
    return tuple(calls)


def _reasoning(pieces: list[Json]) -> tuple[Json, ...]:
    """DeepSeek and its like refuse a turn with calls that comes back without its reasoning."""
    thought = "".join(piece.get("reasoning_content") or "" for piece in pieces)
    return ({"reasoning_content": thought},) if thought else ()


def _usage(used: Json) -> Usage | None:
    details = used.get("prompt_tokens_details") or {}
    sent = count(used, "prompt_tokens")
    # Some servers count reasoning in the total alone.
    written = max(count(used, "completion_tokens"), count(used, "total_tokens") - sent)
    read = min(sent, count(details, "cached_tokens"))
    cached = min(sent - read, count(details, "cache_write_tokens"))
    return Usage(sent, written, read, cached) if sent or written else None


COMPLETIONS = Api("/chat/completions", _body, _read)
