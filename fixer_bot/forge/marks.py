"""How a later run knows our branches, pull requests and comments. A CI job has no other memory."""

import hashlib
import re
from collections.abc import Iterable
from typing import Literal

# status: an issue's one comment. patch: a pull request, with its change's fingerprint.
# answered: a reply to review, with the keys of the threads.
Kind = Literal["status", "patch", "answered"]
FAILED = "failed"  # a status which says that the job broke, and so is no answer to the issue
_MARK = re.compile(r"\s*<!-- fixer-bot:(\w+)((?: [\w-]+)*) -->")


def marked(body: str, kind: Kind, values: Iterable[str] = ()) -> str:
    """The mark is the first line, where no quoted text can stand."""
    return f"<!-- fixer-bot:{' '.join([kind, *values])} -->\n\n{body}"


def is_marked(body: str) -> bool:
    return _MARK.match(body) is not None


def values(body: str, kind: Kind) -> list[str] | None:
    """What a text's mark says; None if it has none of this kind."""
    found = _MARK.match(body)
    return found[2].split() if found and found[1] == kind else None


def branch_for(number: int | None, title: str = "") -> str:
    if number is not None:
        return f"fixer-bot/issue-{number}"
    title = " ".join(title.casefold().split())
    slug = "-".join(re.findall(r"[a-z0-9]+", title))[:48].rstrip("-")
    # Titles that are long, or not in Latin letters, must not share a branch.
    digest = hashlib.sha256(ascii(title).encode()).hexdigest()[:6]
    return f"fixer-bot/{slug or 'untitled'}-{digest}"
