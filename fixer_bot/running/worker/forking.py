"""Doing a piece of work in a forked child, so that nothing it does to the process lasts."""

from __future__ import annotations

import json
import os
import select
import signal
import time
import traceback
from contextlib import suppress
from typing import Any, Callable


def in_child(work: Callable[[], Any], timeout: float) -> Any:
    """What `work` returns, through JSON; None if it raised, died or had to be killed."""
    source, sink = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            itself = os.getpid()
            answer = json.dumps(work()).encode() + b"\n"
            if os.getpid() == itself:  # the work may have forked as well
                with os.fdopen(sink, "wb") as stream:
                    stream.write(answer)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(sink)
    try:
        return _answer(source, time.monotonic() + timeout)
    finally:
        os.close(source)
        with suppress(OSError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _answer(source: int, deadline: float) -> Any:
    chunks: list[bytes] = []
    while not (chunks and chunks[-1].endswith(b"\n")):
        ready = select.select([source], [], [], max(0.0, deadline - time.monotonic()))[0]
        chunks.append(os.read(source, 2**16) if ready else b"")
        if not chunks[-1]:
            return None
    return json.loads(b"".join(chunks))
