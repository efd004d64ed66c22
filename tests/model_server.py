"""A provider on loopback that answers from a script, in the form of the API whose path was asked."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fixer_bot.budget import Budget
from fixer_bot.models import connect

DROP, DRIP = object(), object()  # close the connection; send a byte at a time for ever


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def failure(status, message="no", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw({"error": {"message": message}}, status, named)


def completion(text, finish_reason="stop", **fields):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return Raw({"object": "chat.completion", "choices": [choice], **fields})


def message(text, stop_reason="end_turn", **fields):
    return Raw(
        {"type": "message", "content": [{"type": "text", "text": text}], "stop_reason": stop_reason, **fields}
    )


def response(text, status="completed", **fields):
    output = [{"type": "message", "content": [{"type": "output_text", "text": text}]}]
    return Raw({"object": "response", "status": status, "error": None, "output": output, **fields})


def ollama_chat(text, **fields):
    return Raw({"message": {"role": "assistant", "content": text}, "done": True, **fields})


def stream(*events):
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Raw(body, headers={"Content-Type": "text/event-stream"})


def calls(*wanted):
    """A completion with tool calls, each given as a name and its arguments."""
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in wanted]
    made = [{"id": f"call_{number}", "function": function} for number, function in enumerate(functions)]
    return Raw(
        {"choices": [{"message": {"content": None, "tool_calls": made}, "finish_reason": "tool_calls"}]}
    )


FORMS = {"messages": message, "responses": response, "chat": ollama_chat}


def block(path, old, new):
    halves = "".join(f"{half}\n" * bool(half) + end for half, end in ((old, "=======\n"), (new, "")))
    return f"{path}\n```python\n<<<<<<< SEARCH\n{halves}>>>>>>> REPLACE\n```\n"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request | {"path": self.path, "headers": self.headers})
        answer = server.script[min(len(server.requests), len(server.script)) - 1]
        answer = answer(request) if callable(answer) else answer
        if isinstance(answer, str):
            answer = FORMS.get(self.path.rpartition("/")[2], completion)(answer)
        with suppress(OSError):
            if answer is DRIP:
                self.start(200, {"Content-Length": "1000000"})
                while not server.closed.wait(0.02):
                    self.wfile.write(b" ")
            elif answer is not DROP:
                body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
                self.start(answer.status, {"Content-Length": str(len(body)), **answer.headers})
                self.wfile.write(body)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *args):
        pass


class ModelServer(ThreadingHTTPServer):
    """The script's last answer is given to every later request too."""

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.closed = script, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def model(self, spec="openai:scripted", budget=None, prices=None, path="", effort=None):
        return connect(spec, self.url + path, prices or {}, budget or Budget(), effort)

    def sent(self, number):
        """All the text of one request."""
        return "\n".join(str(turn["content"]) for turn in self.requests[number]["messages"])

    def last_said(self, number):
        return self.requests[number]["messages"][-1]["content"]
