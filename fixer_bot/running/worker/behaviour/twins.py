"""Giving the arguments that showed a fault to functions like the one that was fixed."""

from __future__ import annotations

import inspect
from functools import partial
from importlib import import_module
from typing import Any

from .calls import Call
from .outcomes import Observation
from .records import Outcome, Twin, TwinReplay
from .replaying import fenced
from .reverting import compiled, defined

_SECONDS = 0.5


def tried_on(twin: Twin, call: Call, root: str) -> TwinReplay | None:
    """None where the twin doesn't take these arguments, or can't be run."""
    definition = twin["definition"]
    as_it_is = fenced(partial(_outcome, twin, definition["source"], call, root))
    if as_it_is is None:
        return None
    mended = fenced(partial(_outcome, twin, twin["mended"], call, root)) if twin["mended"] else None
    written = fenced(partial(call.written, ".".join([*definition["scope"], definition["name"]])))
    return TwinReplay(twin=twin, input=written or definition["name"], as_it_is=as_it_is, mended=mended)


def _outcome(twin: Twin, source: str, call: Call, root: str) -> Outcome | None:
    definition: Any = {**twin["definition"], "source": source}
    function = defined(
        import_module(twin["module"]), definition, compiled(root, twin["path"], definition, [])
    )
    inspect.signature(function).bind(*call.positional.values(), **call.keywords)
    return Observation(partial(call.make, function), call.arguments, root, _SECONDS).outcome
