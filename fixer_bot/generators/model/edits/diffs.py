"""Unified diffs and `apply_patch`, read by their lines: a model's numbers and counts are seldom right."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fixer_bot.generators.model.edits.edit import Edit, Swap
from fixer_bot.repo.paths import in_diff_header

_NOWHERE = "/dev/null"
_COUNTS = re.compile(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_ENVELOPE = re.compile(r"\*\*\* (Update|Add|Delete) File: (.+)")  # the form that OpenAI's models are taught
_MOVE, _END_OF_FILE = "*** Move to:", "*** End of File"
_FENCE = re.compile(r"(`{3,}|~{3,})\w*\s*$")
_BULLET = re.compile(r"- \S")


def read_diff(lines: Sequence[str], at: int) -> tuple[list[Edit], int] | None:
    """The edits of the file's diff that starts at a line, if one does, and the number of the line after."""
    margin = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
    diff = _Diff(lines, margin)
    line = diff.line(at)
    if line.startswith("rename from ") and diff.line(at + 1).startswith("rename to "):
        return [
            Edit(in_diff_header(line[12:]), action="rename", new_path=in_diff_header(diff.line(at + 1)[10:]))
        ], at + 2
    if diff.has_header(at):
        old, new = in_diff_header(line[4:]), in_diff_header(diff.line(at + 1)[4:])
        edits, end = diff.hunks(old if new == _NOWHERE else new, at + 2)
        if new == _NOWHERE:
            return [replace(edits[0] if edits else Edit(old), action="delete")], end
        return edits, end
    if envelope := _ENVELOPE.match(line):
        return diff.section(envelope[1], envelope[2].strip(), at + 1)
    if line.startswith("@@ ") or line.rstrip() == "@@":
        return diff.hunks("", at)
    return None


class _Diff:
    """A reply's lines, seen from the margin at which a diff in it starts."""

    def __init__(self, lines: Sequence[str], margin: str) -> None:
        self._lines, self._margin = lines, margin

    def line(self, at: int) -> str:
        return self._lines[at].removeprefix(self._margin) if at < len(self._lines) else "```"

    def has_header(self, at: int) -> bool:
        return self.line(at).startswith("--- ") and self.line(at + 1).startswith("+++ ")

    def section(self, action: str, path: str, at: int) -> tuple[list[Edit], int]:
        """What `apply_patch` says of one file."""
        if action == "Delete":
            return [Edit(path, action="delete")], at
        if action == "Add":
            edits, end = self.hunks(path, at)
            return edits or [Edit(path, (Swap((), ()),))], end
        moves = []
        if self.line(at).startswith(_MOVE):
            moves.append(Edit(path, action="rename", new_path=self.line(at).removeprefix(_MOVE).strip()))
            at += 1
        edits, end = self.hunks(path, at)
        return [*(replace(edit, in_order=True) for edit in edits), *moves], end

    def hunks(self, path: str, at: int) -> tuple[list[Edit], int]:
        edits = []
        anchors: list[str] = []
        while True:
            header = self.line(at) if self.line(at).startswith("@@") else ""
            start = at + bool(header)
            at = self._end_of_hunk(start)
            body = [line for line in map(self.line, range(start, at)) if not line.startswith("\\ ")]
            at_end = self.line(at).startswith(_END_OF_FILE)
            at += at_end
            anchor = header.strip("@ \t")
            if anchor and not re.match(r"[-+.]", anchor):
                anchors.append(anchor)
            if any(line.startswith(("+", "-")) for line in body):
                edits.append(replace(_edit(path, header, body), anchors=tuple(anchors), at_end=at_end))
                anchors = []
            if not self.line(at).startswith("@@"):
                return edits, at

    def _is_boundary(self, at: int) -> bool:
        line = self.line(at)
        starts = ("@@", "diff --git ", "*** ", "</diff>", "</patch>")
        return line.startswith(starts) or self.has_header(at) or _FENCE.match(line) is not None

    def _end_of_hunk(self, at: int) -> int:
        """A hunk runs to a boundary, or to the first paragraph that is prose."""
        start = at
        while not self._is_boundary(at):
            end = at
            while self.line(end) and not self._is_boundary(end):
                end += 1
            paragraph = [self.line(number) for number in range(at, end)]
            changes = [n for n, line in enumerate(paragraph) if line.startswith(("+", "-"))]
            if at > start and all(_BULLET.match(paragraph[n]) for n in changes):
                changes = []
            # Context may have lost its leading space, so only what follows the last change can be prose.
            for number in range(changes[-1] + 1 if changes else 0, len(paragraph)):
                if not paragraph[number].startswith((" ", "\t", "\\ ")) and not self._changes_follow(end):
                    return at + number
            at = end + (not self._is_boundary(end))
        return at

    def _changes_follow(self, at: int) -> bool:
        """Whether the hunk goes on within a few lines: ending it early would drop part of the edit."""
        for number in range(at, at + 30):
            if self._is_boundary(number):
                break
            if self.line(number).startswith(("+", "-")) and not re.match(r"- \S|---", self.line(number)):
                return True
        return False


def _edit(path: str, header: str, body: list[str]) -> Edit:
    while not body[-1]:
        body.pop()
    marked = _swap([line if line.startswith((" ", "+", "-")) else f" {line}" for line in body])
    unmarked = _swap([line if line.startswith(("+", "-")) else f" {line}" for line in body])
    counts = _COUNTS.match(header)
    right = counts and (int(counts[1] or 1), int(counts[3] or 1)) == (len(marked.old), len(marked.new))
    return Edit(
        path, tuple(dict.fromkeys((marked, unmarked))), line=int(counts[2]) if counts and right else None
    )


def _swap(body: Sequence[str]) -> Swap:
    return Swap(
        tuple(line[1:] for line in body if line[0] != "+"), tuple(line[1:] for line in body if line[0] != "-")
    )
