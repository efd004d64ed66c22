"""OpenAI's Responses API: it alone serves all their models, and keeps reasoning between calls."""

from fixer_bot.models.apis.wire import Api, BrokeOff, Failed, Request, call_of, count, function_of
from fixer_bot.models.chat import Json, Message, Reasoning, Reply, Usage

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


def _body(request: Request) -> Json:
    body: Json = {
        "model": request.model,
        "instructions": request.system,
        "input": [item for message in request.messages for item in _items(message)],
        "max_output_tokens": request.max_output,
        "stream": True,
        "store": False,  # the provider keeps nothing, so the reasoning travels with the conversation
        "include": ["reasoning.encrypted_content"],
    }
    if request.tools:
        body["tools"] = [{"type": "function", "strict": False, **function_of(tool)} for tool in request.tools]
    if request.effort:
        body["reasoning"] = {"effort": request.effort}
    return body


def _items(message: Message) -> list[Json]:
    if "answers" in message:
        return [
            {"type": "function_call_output", "call_id": message["answers"].id, "output": message["content"]}
        ]
    items = list(message.get("reasoning", Reasoning()).parts)
    if message["content"]:
        items.append({"role": message["role"], "content": message["content"]})
    for call in message.get("calls", ()):
        items.append(
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        )
    return items


def _read(events: list[Json]) -> Reply:
    response = _response(events)
    if response.get("status") == "failed":
        raise Failed(response.get("error") or "the response failed")
    streamed = [event["item"] for event in events if event.get("type") == "response.output_item.done"]
    output = response["output"] or streamed
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    refusal = "".join(part["refusal"] for part in parts if part["type"] == "refusal")
    reason = (response.get("incomplete_details") or {}).get("reason")
    calls = [item for item in output if item["type"] == "function_call"]
    return Reply(
        refusal or "".join(part["text"] for part in parts if part["type"] == "output_text"),
        cut_off=response.get("status") == "incomplete" and reason != "content_filter",
        refused=bool(refusal) or reason == "content_filter",
        usage=_usage(response.get("usage") or {}),
        calls=tuple(call_of(call["call_id"], call["name"], call["arguments"]) for call in calls),
        reasoning=tuple(item for item in output if item.get("encrypted_content")),
    )


def _response(events: list[Json]) -> Json:
    """A stream's last event holds the whole response."""
    if "type" not in events[0]:
        return events[0]
    for event in events:
        if event.get("type") in _ENDINGS:
            return dict(event["response"])
    raise BrokeOff


def _usage(used: Json) -> Usage | None:
    details = used.get("input_tokens_details") or {}
    sent, written = count(used, "input_tokens"), count(used, "output_tokens")
    read = min(sent, count(details, "cached_tokens"))
    cached = min(sent - read, count(details, "cache_write_tokens"))
    return Usage(sent, written, read, cached) if sent or written else None


RESPONSES = Api("/responses", _body, _read)
