"""The answerer's side of the relay: `python -m benchmarks.relay.answer WORK next NAME`, then `reply NAME`.

It reads the requests and nothing else, so it can show no patch that fixer-bot did not send.
"""

import argparse
import json
import re
import sys
import time
from pathlib import Path

from benchmarks.relay.mailbox import Mailbox

_PAGE = 26_000  # characters; a coding agent's shell cuts longer output
_PATIENCE, _LOOK_EVERY = 500, 0.5  # seconds; and stops a command that takes much longer
_MARKER = re.compile(r"^:::(call|arg) +(\S+)(?: (.*))?$\n?", re.MULTILINE)
_HOW_TO_REPLY = """\
Your conversation is {name}. Give `reply {name}` your reply on stdin.
Plain text comes first, then any tool calls:

:::call read
:::arg path shop/cart.py:1-40
:::call edit
:::arg path shop/cart.py
:::arg old
    a value of several lines stands below its name, as it is,
    with no quoting or escaping
:::arg new
    and ends at the next ::: line
"""


def message_in(written: str, step: int) -> dict:
    """A reply as an assistant's message."""
    text, *marked = _MARKER.split(written)
    calls: list[tuple[str, dict[str, str]]] = []
    for at in range(0, len(marked), 4):
        kind, name, inline, below = marked[at : at + 4]
        if kind == "call":
            calls.append((name, {}))
        elif calls:
            calls[-1][1][name] = f"{inline}\n{below}".rstrip("\n") if inline else below.removesuffix("\n")
        else:
            sys.exit("Nothing was sent: an :::arg line comes before any :::call line.")
    message: dict = {"role": "assistant", "content": text.strip()}
    for index, (name, arguments) in enumerate(calls):
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": index, "id": f"call_{step}_{index}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    return message


def rendered(messages: list[dict]) -> str:
    parts, called = [], {}
    for message in messages:
        heading, body = message["role"], message["content"]
        for call in message.get("tool_calls", ()):
            called[call["id"]] = call["function"]["name"]
            body += f"\n{call['function']['name']}({call['function']['arguments']})"
        if "tool_call_id" in message:
            heading = f"result of {called.get(message['tool_call_id'], 'a call')}"
        parts.append(f"======== {heading}\n{body}\n")
    return "\n".join(parts)


def whole(mailbox: Mailbox, request: dict) -> str:
    tools = []
    for tool in request.get("tools", ()):
        function, schema = tool["function"], tool["function"]["parameters"]
        names = [name if name in schema["required"] else f"{name}?" for name in schema["properties"]]
        tools.append(f"{function['name']}({', '.join(names)}): {function['description']}")
    how = _HOW_TO_REPLY.format(name=mailbox.name)
    listed = "\n".join(tools)
    return f"{how}\n======== tools\n{listed}\n\n{rendered(request['messages'])}"


def news(request: dict) -> str:
    """What follows the last reply."""
    messages = request["messages"]
    last = max(at for at, message in enumerate(messages) if message["role"] == "assistant")
    return rendered(messages[last:]).removeprefix(rendered(messages[last : last + 1]) + "\n")


def reply(mailbox: Mailbox, written: str, patience: float) -> str:
    step = mailbox.waiting
    if not written.strip():
        sys.exit("Nothing was sent: the reply is empty.")
    if step is None or _unread(mailbox) != (step, ""):
        sys.exit(f"Nothing was sent: there is more to read first. Run `next {mailbox.name}`.")
    mailbox.write(step, "reply", message_in(written, step))
    return following(mailbox, patience)


def following(mailbox: Mailbox, patience: float) -> str:
    """The next page of what is unread, or else what is new in the next request."""
    mailbox.mark("opened")
    shown, rest = _unread(mailbox)
    if rest:
        return _page(mailbox, rest, shown)
    deadline = time.monotonic() + patience
    while not mailbox.has("over"):
        if step := mailbox.waiting:
            request = mailbox.read(step, "request")
            is_news = shown and step > 1
            return _page(mailbox, news(request) if is_news else whole(mailbox, request), step)
        if time.monotonic() > deadline:
            return f"======== The next request has not come yet. Run `next {mailbox.name}`."
        time.sleep(_LOOK_EVERY)
    return "======== The conversation is over."


def _unread(mailbox: Mailbox) -> tuple[int, str]:
    """The step last shown, and what is left of it. Delete the file to give a new answerer the whole."""
    file = mailbox.folder / "unread"
    step, rest = json.loads(file.read_text()) if file.exists() else (0, "")
    return step, rest


def _page(mailbox: Mailbox, text: str, step: int) -> str:
    end = len(text) if len(text) <= _PAGE else text.rfind("\n", 0, _PAGE) + 1 or _PAGE
    (mailbox.folder / "unread").write_text(json.dumps([step, text[end:]]))
    then = (
        f"There is more. Run `next {mailbox.name}`." if text[end:] else f"Your turn: `reply {mailbox.name}`."
    )
    return f"{text[:end]}\n======== {then}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("action", choices=("next", "reply"))
    parser.add_argument("name")
    arguments = parser.parse_args()
    mailbox = Mailbox.named(arguments.work, arguments.name)
    if not mailbox.has("planned"):
        parser.error(f"there is no conversation {arguments.name}")
    if arguments.action == "reply":
        print(reply(mailbox, sys.stdin.read(), _PATIENCE))
    else:
        print(following(mailbox, _PATIENCE))


if __name__ == "__main__":
    main()
