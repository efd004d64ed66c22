"""JSON lines to and from fixer-bot, on pipes that the project's own prints and reads can't disturb."""

from __future__ import annotations

import json
import os
from typing import Any


class Channel:
    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)

    def receive(self) -> Any:
        """The next request, or None when there are no more."""
        line = self._requests.readline()
        return json.loads(line) if line else None

    def send(self, reply: Any) -> None:
        self._replies.write(json.dumps(reply).encode() + b"\n")
        self._replies.flush()
