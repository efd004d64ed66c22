"""A patch file as people save it, applied to a tree."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from fixer_bot import text
from fixer_bot.errors import BadInput
from fixer_bot.repo import paths
from fixer_bot.repo.git import to_bytes
from fixer_bot.repo.tree import Tree

SIZE_LIMIT = 20 * 2**20
_REACH = 500  # in lines, from where a hunk says that it is
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_NAMES = re.compile(r'^--- "?([^\t\n"]++).*\n\+\+\+ "?([^\t\n"]+)', re.MULTILINE)


def apply_patch_file(tree: Tree, source: Path | str) -> Tree:
    """As it was saved, or else with the whitespace that an editor may have changed taken from the files."""
    marked = list(_recounted(_lines_of(_read(source))))
    headers = "".join(line for line, in_hunk in marked if not in_hunk)
    names = _NAMES.search(headers)
    if not names and not re.search("^diff --git ", headers, re.MULTILINE):
        raise BadInput(f"{source} holds no patch; give a unified diff, as `git diff` prints it")
    has_prefixes = not (names and _lacks_prefixes(names[1], names[2]))
    options = [] if has_prefixes else ["-p0"]
    if not any(line[0] == " " for line, in_hunk in marked if in_hunk):
        options.append("--unidiff-zero")
    try:
        return tree.patched(to_bytes("".join(line for line, _ in marked)), *options)
    except BadInput as error:
        with suppress(BadInput):
            return tree.patched(to_bytes("".join(_fitted(marked, tree, has_prefixes))), *options)
        raise BadInput(f"{source}: {error}\n--patch applies it to HEAD, not to the working files") from None


def _lines_of(data: bytes) -> list[str]:
    """Without what was done to the whole file. Done to some lines only, it may be the change itself."""
    saved = text.decode_keeping_endings(data)
    if "\n" not in saved.removesuffix("\n"):
        saved = saved.replace("\r", "\n")
    if saved.count("\r\n") == saved.count("\n"):
        saved = saved.replace("\r\n", "\n")
    if re.search(r"(?m)^\x1b\[[0-9;]*m(@@|diff )", saved):
        saved = text.without_colours(saved)
    if "@@\xa0-" in saved:
        saved = saved.replace("\xa0", " ")
    if re.search(r"(?m)^\+\+\+ .* \n@@ .* $", saved):
        saved = "\n".join(line.rstrip(" ") for line in saved.split("\n"))
    return [f"{line}\n" for line in saved.removesuffix("\n").split("\n")]


def _read(source: Path | str) -> bytes:
    try:
        with sys.stdin.buffer if str(source) == "-" else open(source, "rb") as stream:
            data = stream.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise BadInput(f"can't read the patch {source}: {error.strerror}") from None
    if len(data) > SIZE_LIMIT:
        raise BadInput(f"the patch {source} is over the limit of 20 MB; commit it and use --base")
    return data


def _lacks_prefixes(old: str, new: str) -> bool:
    if "/dev/null" in (old, new):
        return not (old.startswith("a/") or new.startswith("b/"))
    return old.removesuffix(".orig") == new


def _recounted(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is a file's. git silently cuts short a hunk whose header miscounts."""
    at = 0
    while at < len(lines):
        header = _HUNK.match(lines[at])
        at += 1
        if not header:
            yield text.without_colours(lines[at - 1]).replace("\xa0", " ").rstrip(" \r\n") + "\n", False
            continue
        body = _body(lines, at, int(header[2] or 1), int(header[4] or 1))
        at += len(body)
        old, new = (sum(line[0] in " " + sign for line in body) for sign in "-+")
        yield f"@@ -{header[1]},{old} +{header[3]},{new} @@\n", False
        yield from ((line, line[0] != "\\") for line in body)


def _body(lines: list[str], start: int, old: int, new: int) -> list[str]:
    body, spare = [], 0
    for at in range(start, len(lines)):
        line, counted = lines[at], old <= 0 and new <= 0
        blank = not line.strip("\r\n") or (counted and line.isspace())
        next_file = line.startswith("--- ") and "".join(lines[at + 1 : at + 2]).startswith("+++ ")
        next_file = next_file and (counted or "".join(lines[at + 2 : at + 3]).startswith("@@"))
        # After the counted lines, a blank line starts prose, and `-- ` a mail's signature.
        if next_file or (not blank and line[0] not in " +-\\") or (counted and line.rstrip() == "--"):
            break
        if counted and blank and not "".join(lines[at + 1 : at + 2]).startswith((" ", "+")):
            break
        line = (
            " " + line if blank and line[0] != " " else line
        )  # editors strip the space of an empty context line
        spare = spare + 1 if blank else 0
        old, new = old - (line[0] in " -"), new - (line[0] in " +")
        body.append(line)
    return body if old == new == 0 else body[: len(body) - spare]


def _fitted(marked: list[tuple[str, bool]], tree: Tree, has_prefixes: bool) -> Iterator[str]:
    """The patch with each hunk's old lines as they stand in its file."""
    file, start = _File(b""), 0
    for in_hunk, group in groupby(marked, key=lambda pair: pair[1] or pair[0].startswith("\\")):
        lines = [line for line, _ in group]
        yield from file.fitted(lines, start) if in_hunk else lines
        for line in () if in_hunk else lines:
            if line.startswith("--- "):
                path = paths.in_diff_header(line[4:])
                path = path.partition("/")[2] if has_prefixes else path
                file = _File(tree.read(path) if path in tree and tree[path].is_file else b"")
            elif header := _HUNK.match(line):
                start = max(0, int(header[1]) - 1)


def _loosely(line: str) -> str:
    return line.replace("\xa0", " ").rstrip()


class _File:
    def __init__(self, data: bytes) -> None:
        self._lines = text.lines(data.decode("utf-8", "surrogateescape"))
        self._loose = [_loosely(line) for line in self._lines]
        self._ending = "\r\n" if 2 * data.count(b"\r\n") > data.count(b"\n") else "\n"
        self._shift = 0  # how far from its header's line the last hunk was

    def fitted(self, hunk: list[str], start: int) -> Iterator[str]:
        place = self._place([_loosely(line[1:]) for line in hunk if line[0] in " -"], start)
        real = iter(self._lines[place.start : place.stop])
        for line, following in zip(hunk, [*hunk[1:], ""], strict=True):
            if line[0] == "+":
                yield line.rstrip("\r\n") + ("\n" if following.startswith("\\") else self._ending)
            elif line[0] == "\\":
                yield line
            else:
                yield line[0] + next(real).removesuffix("\n") + "\n"

    def _place(self, old: list[str], start: int) -> range:
        """The nearest to `start` where the lines stand."""
        if not old:
            return range(0)
        expected = start + self._shift
        for at in (expected + sign * distance for distance in range(_REACH) for sign in (1, -1)):
            if at >= 0 and self._loose[at : at + 1] == old[:1] and self._loose[at : at + len(old)] == old:
                self._shift = at - start
                return range(at, at + len(old))
        raise BadInput("a hunk's lines are not in its file")
