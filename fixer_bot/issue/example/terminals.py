"""What a terminal shows: a shell session, pytest's report of a failure, a diff.

$ cat > cart.py <<EOF        Entry(path="cart.py", code=...)
$ python -c "print(1)"       Entry(code="print(1)", output="1")
1
$ shop total cart.json       Entry(command="shop total cart.json", output="220")
220
"""

import re
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

# `$ `, `(venv) me@host:~/shop$ ` and the arrows of fancier prompts.
SHELL_PROMPT = re.compile(r"(?m)^ ?(?:\([\w.-]+\) ?)?(?:[\w.@:~/-]{0,80} ?\$|[\u276f\u279c]{1,3}) +(?=\S)")
_SHELLS = ("sh", "bash", "zsh", "shell", "console")
_BARE_COMMAND = re.compile(r"\s*(?:python[\d.]*|pytest|py\.test|\./[\w.-]+) (?!=)")
_PYTHON = re.compile(r"python[\d.]*+ ++")
_INLINE = re.compile(r"""-c ++("(?:\\.|[^"\\])*+"|'[^']*+') *+(?:\n|\Z)""", re.DOTALL)
_HERE = re.compile(r"""[^\n<]*+<<-? ?['"]?(\w++)['"]?[^\n]*+\n(.*?\n)(?:> )?\1 *$\n?""", re.S | re.M)
_CAT = re.compile(r"cat +(?:<<\S+ *)?(?:> *)?([\w./-]+)(?: *<<.*)? *")
_ENTRY_LIMIT = 100


@dataclass(frozen=True)
class Entry:
    """A command and its output. `code` is the Python that it holds, or with `path` a file's content."""

    command: str = ""
    output: str = ""
    code: str = ""
    path: str = ""


def is_session(text: str, language: str) -> bool:
    if SHELL_PROMPT.match(text) or _BARE_COMMAND.match(text):
        return True
    return language in _SHELLS and bool(SHELL_PROMPT.search(text) or re.match(r"[a-z][\w-]* +[\w'\"-]", text))


def shell_entries(session: str) -> Iterator[Entry]:
    typed = SHELL_PROMPT.split(session)[1:] or _without_prompts(session)
    written: set[str] = set()  # a `cat` of such a file shows a result, and not an input
    for text in typed[:_ENTRY_LIMIT]:
        entry = _entry(text)
        if entry.path in written:
            entry = Entry(f"cat {entry.path}", entry.code)
        written.update(entry.command.replace(">", " ").split())
        yield entry


def _without_prompts(session: str) -> list[str]:
    """A line is a command if it starts with the same program as the first, or with a usual one."""
    if _HERE.match(session):
        return [session]
    program = re.escape(session.split()[0])
    starts = rf"(?m)^(?=(?:{program}|python[\d.]*|pytest|echo|mkdir|touch|cd) )"
    return [text for text in re.split(starts, session) if text.strip()]


def _entry(text: str) -> Entry:
    here = _HERE.match(text)
    python = _PYTHON.match(text)
    if python and (inline := _INLINE.match(text, python.end())):
        return Entry(code=shlex.split(inline[1])[0], output=text[inline.end() :])
    command, _, output = re.sub(r"\\\n(> )?\s*", "", text).partition("\n")
    cat = _CAT.fullmatch(command)
    if not here:
        return Entry(code=output, path=cat[1]) if cat else Entry(command.strip(), output)
    typed = re.sub(r"(?m)^> ?", "", here[2])
    if cat:
        return Entry(code=typed, path=cat[1])
    if python and text[python.end()] in "-<":
        return Entry(code=typed, output=text[here.end() :])
    return Entry(f"{command}\n{typed}{here[1]}", text[here.end() :])


def failed_test(report: str) -> str:
    """The test that pytest lists, up to the line that it marks as failing."""
    listed, error, _ = report.partition("\nE   ")
    start = re.search(r"(?m)^    def test\w*\(", listed)
    if not (error and start and "\n>   " in listed):
        return ""
    lines = listed[start.start() :].replace("\n>   ", "\n    ").split("\n")
    return textwrap.dedent("\n".join(line for line in lines if line.strip(" ^")))


def added_test(diff: str) -> str:
    """The lines that a diff adds, from its first new test to the end of that run of lines."""
    found = re.search(r"(?m)^\+ *+def test.*(?:\n\+.*)++", diff)
    return textwrap.dedent(re.sub(r"(?m)^\+", "", found[0])) if found else ""
