"""The base's `.secrets.baseline`. Only its hashes are read: its filters and plug-ins can run code."""

import hashlib
import json
import re
from functools import cached_property

from fixer_bot import text
from fixer_bot.repo.change import FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.secrets.scanning import Found

_FILE = ".secrets.baseline"
# detect-secrets hashes only this much of some credentials, so that all of one kind look alike to it.
_KIND_ONLY = re.compile(r"gh[pousr](?=_)|gl[a-z]+(?=-)|BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?")


class Baseline:
    """Read only once there is a credential to look up."""

    def __init__(self, base: Tree) -> None:
        self._base = base
        self.complaint = ""

    @cached_property
    def _entries(self) -> dict[tuple[str, str], int | None]:
        if _FILE not in self._base:
            return {}
        try:
            document = json.loads(text.decode_document(self._base.read(_FILE)).strip() or "{}")
            return {
                (path.replace("\\", "/").removeprefix("./"), entry["hashed_secret"]): entry.get("line_number")
                for path, entries in document.get("results", {}).items()
                for entry in entries
            }
        except (ValueError, AttributeError, TypeError, KeyError, RecursionError) as error:
            # Refusing to review would also stop the commit that mends the file.
            self.complaint = f"{_FILE} can't be read ({error}), so it accepts nothing"
            return {}

    def accepts(self, found: Found, file: FileChange) -> bool:
        names = (file.path, file.old_path)
        if any((name, _hashed(found.credential.value)) in self._entries for name in names):
            return True
        lines = ["", *file.new_text.split("\n")]
        return any(
            self._entries.get((file.path, _hashed(kind))) == number and kind not in file.old_text
            for number in (found.line - 1, found.line)
            for kind in _KIND_ONLY.findall("".join(lines[number : number + 1]))
        )


def _hashed(value: str) -> str:
    return hashlib.sha1(value.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()
