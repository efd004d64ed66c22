"""Calling tests that need no runner, while their calls are recorded. Starting pytest would take longer."""

from __future__ import annotations

import os
import runpy
import sys

from ..channel import Channel
from ..testing.probes import probe_on_import
from ..watching import time_limit
from .recording import Watcher


def serve(channel: Channel) -> None:
    """Answers whether they all passed, as they did under their runner."""
    request = channel.receive()
    watcher = Watcher(request["folder"])
    plan = watcher.plan
    probe_on_import(plan["root"], {path: file["lines"] for path, file in plan["files"].items()})
    modules = {}
    try:
        for test in request["tests"]:
            path, name = test.split("::")
            with time_limit(request["timeout"]):
                if path not in modules:
                    sys.path.append(os.path.dirname(plan["root"] + path))
                    modules[path] = runpy.run_path(plan["root"] + path)
                watcher.listen(test)
                modules[path][name]()
                watcher.listen("")
    except BaseException:
        channel.send(False)
    else:
        channel.send(True)
