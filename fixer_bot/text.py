"""Between bytes and text, for files as people save them."""

import codecs
import re
from collections.abc import Iterable

NESTING_LIMIT = 100
TOO_DEEP = f"nested too deeply, over the limit of {NESTING_LIMIT} levels"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DECLARED = re.compile(rb"(?:[ \t\f]*(?:#[^\n]*)?\r?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")


def _encoding(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark and the codec: by that mark, else a coding comment, else UTF-8."""
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return mark, codec
    if declared := _DECLARED.match(data[:400]):
        try:
            if "#\n".encode(declared[1].decode()) == b"#\n":
                return b"", declared[1].decode()
        except (LookupError, UnicodeError):
            pass
    return b"", "utf-8"


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000] and not _encoding(data)[0]


def decode_keeping_endings(data: bytes) -> str:
    mark, codec = _encoding(data)
    return data[len(mark) :].decode(codec, "replace" if codec[4:6] in ("16", "32") else "surrogateescape")


def decode(data: bytes) -> str:
    """Text with LF endings and no BOM. Bytes that don't decode survive as surrogates."""
    return decode_keeping_endings(data).replace("\r\n", "\n")


def decode_document(data: bytes) -> str:
    """Like `decode`, for what is read and never written back: issues, settings, rules."""
    mark, codec = _encoding(data)
    try:
        text = data[len(mark) :].decode(codec if mark else "utf-8")
    except UnicodeDecodeError:
        text = data[len(mark) :].decode("cp1252", "replace")
    return re.sub(r"\r\n?", "\n", text)


def is_too_deep(document: object) -> bool:
    """Whether parsed JSON, TOML or YAML is past the limit. Counted level by level: YAML's may be a cycle."""
    level = [document]
    for _ in range(NESTING_LIMIT + 1):
        nested = {id(each): each for each in level if isinstance(each, list | dict)}.values()
        if not nested:
            return False
        level = [item for each in nested for item in (each.values() if isinstance(each, dict) else each)]
    return True


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def without_trailing_spaces(text: str) -> str:
    return "\n".join(line.rstrip(" \t") for line in text.split("\n"))


def lines(text: str) -> list[str]:
    """Lines with their endings, split where git splits: `str.splitlines` also splits at form feeds."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def encode_like(text: str, original: bytes) -> bytes:
    """Save LF `text` the way `original` is saved: encoding, BOM, line endings, final newline."""
    mark, codec = _encoding(original)
    before = decode_keeping_endings(original)
    if before and not before.endswith("\n"):
        text = text.removesuffix("\n")
    if "\r\n" in before:
        text = _with_endings_of(before, text)
    try:
        return mark + text.encode(codec, "surrogateescape")
    except UnicodeEncodeError:
        return mark + text.encode(codec, "backslashreplace")


def _with_endings_of(before: str, text: str) -> str:
    crlf, total = before.count("\r\n"), before.count("\n")
    if crlf == total:
        return text.replace("\n", "\r\n")
    from difflib import SequenceMatcher

    old, new = lines(before), lines(text)
    result = [line.replace("\n", "\r\n") if 2 * crlf > total else line for line in new]
    matcher = SequenceMatcher(None, [line.replace("\r\n", "\n") for line in old], new, autojunk=False)
    for start, at, size in matcher.get_matching_blocks():
        result[at : at + size] = old[start : start + size]
    return "".join(result)


def resave_like(edited: bytes, original: bytes) -> bytes:
    """Undo what an editor did to a file's form, unless the form is all that it changed."""
    if is_binary(original) or is_binary(edited) or not original:
        return edited
    before, after = decode(original), decode(edited)
    if before.removesuffix("\n") == after.removesuffix("\n"):
        return edited
    (old_mark, old_codec), (new_mark, new_codec) = _encoding(original), _encoding(edited)
    if not (old_mark or new_mark) and codecs.lookup(old_codec) != codecs.lookup(new_codec):
        return edited
    if _is_utf8(edited) and not old_mark and not _is_utf8(original):
        codec = "latin-1" if old_codec == "utf-8" else old_codec
        text = edited.decode("utf-8-sig").replace("\r\n", "\n")
        after = decode(text.encode(codec, "backslashreplace"))
    return encode_like(after, original)


def _is_utf8(data: bytes) -> bool:
    return data.decode("utf-8", "ignore").encode() == data


def printable(text: str) -> str:
    """Text that any stream can take, with nothing that drives a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text.replace("\r\n", "\n"))


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown word: the nearest known one, else all of them."""
    from difflib import get_close_matches

    known = list(known)
    close = get_close_matches(word.lower(), known, n=1)
    return f"; did you mean {close[0]!r}?" if close else "; choose from " + ", ".join(known)
