"""Anthropic's Messages API."""

from collections.abc import Sequence

from fixer_bot.models.apis.wire import Api, BrokeOff, Request, call_of, count, text_of
from fixer_bot.models.chat import Json, Message, Reasoning, Reply, Usage

_GROWING = ("text", "thinking", "signature", "partial_json")


def _body(request: Request) -> Json:
    turns = _turns(request.messages)
    # A prompt is cached only up to a mark. The last mark writes this call's, and the one before it reads
    # the previous call's, which a long turn would put out of the last one's reach.
    if "cache_control" not in request.without:
        for turn in [turn for turn in turns if turn["role"] == "user"][-2:]:
            turn["content"][-1]["cache_control"] = {"type": "ephemeral"}
    body: Json = {
        "model": request.model,
        "system": request.system,
        "messages": turns,
        "max_tokens": request.max_output,
        "stream": True,
    }
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    if request.effort == "none":
        body["thinking"] = {"type": "disabled"}
    elif request.effort:
        body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": request.effort}}
    return body


def _turns(messages: Sequence[Message]) -> list[Json]:
    """Roles must alternate, so the results of one reply's calls share a turn."""
    turns: list[Json] = []
    for message in messages:
        role = "assistant" if message["role"] == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += _blocks(message)
    return turns


def _blocks(message: Message) -> list[Json]:
    if "answers" in message:
        return [{"type": "tool_result", "tool_use_id": message["answers"].id, "content": message["content"]}]
    blocks = list(message.get("reasoning", Reasoning()).parts)
    if message["content"]:
        blocks.append({"type": "text", "text": message["content"]})
    for call in message.get("calls", ()):
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": call.parsed or {}})
    return blocks


def _read(events: list[Json]) -> Reply:
    message = events[0] if "content" in events[0] else _assembled(events)
    blocks, reason = message["content"], message.get("stop_reason")
    used = message.get("usage") or {}
    read, written = count(used, "cache_read_input_tokens"), count(used, "cache_creation_input_tokens")
    usage = Usage(count(used, "input_tokens") + read + written, count(used, "output_tokens"), read, written)
    calls = [
        call_of(block["id"], block["name"], block.get("partial_json") or block["input"])
        for block in blocks
        if block["type"] == "tool_use"
    ]
    return Reply(
        text_of(blocks),
        cut_off=reason in ("max_tokens", "model_context_window_exceeded"),
        refused=reason == "refusal",
        usage=usage if usage.input or usage.output else None,
        calls=tuple(calls),
        reasoning=tuple(block for block in blocks if block["type"] in ("thinking", "redacted_thinking")),
    )


def _assembled(events: list[Json]) -> Json:
    """The message that a stream's events add up to."""
    blocks: dict[int, Json] = {}
    usage: Json = {}
    reason = None
    for event in events:
        if event["type"] == "message_start":
            usage |= event["message"].get("usage") or {}
        elif event["type"] == "content_block_start":
            blocks[event["index"]] = event["content_block"]
        elif event["type"] == "content_block_delta":
            block = blocks[event["index"]]
            for name in event["delta"].keys() & _GROWING:
                block[name] = block.get(name, "") + event["delta"][name]
        elif event["type"] == "message_delta":
            reason = event["delta"].get("stop_reason")
            usage |= {name: value for name, value in (event.get("usage") or {}).items() if value}
    if reason is None:
        raise BrokeOff
    return {"content": list(blocks.values()), "stop_reason": reason, "usage": usage}


MESSAGES = Api("/v1/messages", _body, _read)
