"""A Chat Completions server whose replies come from mailboxes. A request's model names its conversation."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.relay.mailbox import Mailbox

_LOOK_EVERY, _LOOKS_A_HEARTBEAT = 0.25, 80  # seconds; a comment every 20 s keeps the client waiting
_NO_MORE = {"role": "assistant", "content": "<decline>The stored conversation ends here.</decline>"}


@contextmanager
def relay(work: Path) -> Iterator[str]:
    """Serve for as long as the block lasts, and give the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            with suppress(OSError):  # a client that gave up asks again, and finds the same step
                for event in _events(Mailbox.named(work, request["model"]), request):
                    self.wfile.write(f"{event}\n\n".encode())

        def log_message(self, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def _events(mailbox: Mailbox, request: dict) -> Iterator[str]:
    step = 1 + sum(message["role"] == "assistant" for message in request["messages"])
    if mailbox.read(step, "reply") is None and not mailbox.has("over"):
        mailbox.write(step, "request", request)
    looks = 0
    while (reply := mailbox.read(step, "reply")) is None and not mailbox.has("over"):
        if looks % _LOOKS_A_HEARTBEAT == 0:
            yield ": waiting"
        looks += 1
        time.sleep(_LOOK_EVERY)
    choice = {"index": 0, "delta": reply or _NO_MORE, "finish_reason": "stop"}
    yield f"data: {json.dumps({'choices': [choice]})}"
    yield "data: [DONE]"
