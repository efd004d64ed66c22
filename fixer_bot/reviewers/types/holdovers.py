"""Earlier versions of files whose interface is still the same, which keep a cache warm after a commit.

mypy would analyse a whole import cycle again for a body that the last commit edited. So where only the types
that a file offers matter, mypy is shown the version that its cache has.
"""

import hashlib
import json
from contextlib import suppress

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.reviewers.types.caches import Versions
from fixer_bot.reviewers.types.interface import interface

_MOST_STALE = 25  # files; comparing more takes as long as analysing them


def holdovers(cached: Versions, wanted: Versions, context: Context) -> Versions:
    stale = {path: blob for path, blob in cached.items() if wanted.get(path, blob) != blob}
    if not stale or len(stale) > _MOST_STALE:
        return {}
    record = context.workspace.cache("types") / "interfaces-1.json"
    known: dict[str, str] = {}
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads(record.read_bytes()))
    blobs = [*stale.values(), *(wanted[path] for path in stale)]
    try:
        sources = dict(zip(blobs, context.base.objects.read(blobs), strict=True))
    except CannotFinish:  # git has dropped an old version, or it was never committed
        return {}
    digests = {blob: known.get(blob) or _digest(source) for blob, source in sources.items()}
    record.write_text(json.dumps(digests))
    return {path: blob for path, blob in stale.items() if digests[blob] == digests[wanted[path]]}


def _digest(source: bytes) -> str:
    return hashlib.sha256(ascii(interface(text.decode(source)) or source).encode()).hexdigest()
