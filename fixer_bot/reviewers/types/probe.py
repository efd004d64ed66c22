"""The quick way to pass a change that only edits function bodies, or adds what nothing uses yet.

mypy analyses all the modules of an import cycle again if one of them changes, and most packages are one
cycle. So the edited functions are copied, old and new, into modules of their own that import the rest from
the base, which is cached. A probe only ever passes a change: at the least doubt, the real files are checked.
"""

import hashlib
import json
import posixpath
import re
from collections import Counter
from contextlib import suppress

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish
from fixer_bot.python.configuration import content
from fixer_bot.python.modules import last_part
from fixer_bot.python.roles import is_python
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import REGULAR, Entry
from fixer_bot.reviewers.types.excerpts import NEW, OLD, Doubt, excerpts
from fixer_bot.reviewers.types.interface import interface
from fixer_bot.reviewers.types.mypy import Error, Mypy

_MOST_STALE = 25
_BLINDING = ("name-defined", "used-before-def")  # what follows such an error is checked against Any


def passes(change: Change, mypy: Mypy, context: Context) -> bool:
    """Whether the change is sure to cause no error in its own files."""
    files = [file for file in change.files if is_python(file.path) or is_python(file.old_path)]
    if not all(_suits(file, change, mypy) for file in files):
        return False
    sources: dict[str, str] = {}
    try:
        for file in files:
            sources |= excerpts(file, [each for each in files if each is not file])
    except Doubt:
        return False
    if not sources:
        return True
    add = change.base.objects.add
    entries = {path: Entry(REGULAR, add(source.encode(errors="replace"))) for path, source in sources.items()}
    errors = mypy.check(change.base, list(sources), "base", _as_last_checked(change, context) | entries)
    errors = [each for each in errors if each.path in sources]
    if any(each.fatal or each.code in _BLINDING for each in errors):
        return False
    return not any(_errors_of(file, NEW, errors) - _errors_of(file, OLD, errors) for file in files)


def _suits(file: FileChange, change: Change, mypy: Mypy) -> bool:
    """Whether it is an edit to a package's module, which mypy would treat as it treats one beside it."""
    folder, name = posixpath.split(file.path)
    config = mypy.package(file.path).config
    settings = text.decode(content(change.base, config)) if config else ""
    edits = (line for hunk in file.hunks for line in (*hunk.removed, *hunk.added))
    return (
        file.path == file.old_path
        and None not in (file.old, file.new)
        and name.removesuffix(".py").isidentifier()
        and f"{folder}/__init__.py" in change.base
        and f"{file.path}i" not in change.base
        and not re.search(r"#\s*mypy:", file.new_text)
        and not any(re.search(r"#\s*(type|mypy):", line) for line in edits)
        and not _has_own_section(file.path, settings)
    )


def _errors_of(file: FileChange, side: str, errors: list[Error]) -> Counter[tuple[str, ...]]:
    """An error is known by its line's text, except in the only hunk, where that is what changed."""
    hunks = file.hunks if len(file.hunks) == 1 else ()
    edited = {line.strip() for hunk in hunks for line in (*hunk.removed, *hunk.added)}
    return Counter(
        (each.code, each.wording, "" if each.source.strip() in edited else each.source.strip())
        for each in errors
        if each.path == file.path.removesuffix(".py") + side and _is_about_the_code(each)
    )


def _is_about_the_code(error: Error) -> bool:
    return not (
        error.code == "unused-ignore" and re.match(r"from \.\w* import \w+  # type: ignore", error.source)
    )


def _as_last_checked(change: Change, context: Context) -> dict[str, Entry]:
    """Earlier versions of files whose interface is still the same, so that a commit leaves the cache warm."""
    record = context.workspace.cache("types") / "probed-2.json"
    base = {path: entry.blob for path, entry in change.base.entries.items() if path.endswith(".py")}
    held: dict[str, str] = {}
    digests: dict[str, str] = {}

    def digest(blob: str) -> str:
        if blob not in digests:
            outline = interface(text.decode(next(change.base.objects.read([blob]))))
            digests[blob] = hashlib.sha256(ascii(outline or blob).encode()).hexdigest()
        return digests[blob]

    with suppress(OSError, ValueError, TypeError, CannotFinish):  # git may have dropped an old version
        last, known = map(dict, json.loads(record.read_bytes()))
        stale = {path: blob for path, blob in last.items() if base.get(path, blob) != blob}
        if len(stale) <= _MOST_STALE and list(change.base.objects.read([*stale.values()])):
            digests |= {
                blob: known[blob] for path in stale for blob in (stale[path], base[path]) if blob in known
            }
            held = {path: blob for path, blob in stale.items() if digest(blob) == digest(base[path])}
    record.write_text(json.dumps([base | held, digests]))
    return {path: Entry(REGULAR, blob) for path, blob in held.items()}


def _has_own_section(path: str, settings: str) -> bool:
    """Whether a module pattern in mypy's configuration ends in this module's name."""
    lines = re.findall(r"(?m)^\[mypy-.*|^module *= *(?:\[[^]]*|.*)", settings)
    ending = r"(?![\w.])" if path.endswith("/__init__.py") else r"\b"
    return any(re.search(rf"\b{re.escape(last_part(path))}{ending}", line) for line in lines)
