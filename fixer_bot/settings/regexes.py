"""Matching a project's own regular expressions.

One can take exponential time, and `re` holds the interpreter's lock until it ends. So they run in a child
process, which can be stopped.
"""

import json
import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from fixer_bot import processes
from fixer_bot.errors import CannotFinish

Span = tuple[int, int]

# One line for each pattern, so that the count of lines tells which one did not end.
_MATCHER = """
import json, re, sys
patterns, texts = json.load(sys.stdin)
for pattern, flags in patterns:
    spans = [[match.span() for match in re.finditer(pattern, text, flags)] for text in texts]
    print(json.dumps(spans), flush=True)
"""

# Exponential time takes a group that is repeated. Most patterns for paths have none, and need no process.
_REPEATED_GROUP = re.compile(r"\)\s*[*+{]")
_FOR_A_PATH = 5  # seconds


@lru_cache(maxsize=4096)
def is_found_in(pattern: str, path: str) -> bool:
    """For the patterns that choose a tool's files. Raises `re.error` for one that is not valid."""
    compiled = re.compile(pattern)
    if not _REPEATED_GROUP.search(pattern):
        return compiled.search(path) is not None
    return bool(find_all([compiled], [path], _FOR_A_PATH)[0][0])


def find_all(
    patterns: Sequence[re.Pattern[str]], texts: Sequence[str], timeout: float
) -> list[list[list[Span]]]:
    """For each pattern, for each text, where it matches."""
    if not (patterns and texts):
        return [[] for _ in patterns]
    request = [[(pattern.pattern, pattern.flags) for pattern in patterns], texts]
    done = processes.run(
        [sys.executable, "-I", "-S", "-c", _MATCHER],
        cwd=Path("/"),
        timeout=timeout,
        stdin=json.dumps(request).encode(),
    )
    answers = done.stdout.split("\n")[:-1]
    if len(answers) < len(patterns):
        pattern = patterns[len(answers)].pattern
        cause = f"did not end within {timeout:.0f} s" if done.code is None else "could not be matched"
        raise CannotFinish(
            f"the regular expression `{pattern}` {cause}; repeat only parts that can match in one way, "
            r"such as [\s\S] for (.|\s)"
        )
    return [json.loads(answer) for answer in answers]
