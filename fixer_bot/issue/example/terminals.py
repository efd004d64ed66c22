"""The Python inside what a terminal shows: a shell session, pytest's report of a failure, a diff."""

import re
import shlex
import textwrap
from collections.abc import Iterator

_PYTHON = re.compile(r"python[\d.]*+ ++")
_INLINE = re.compile(r"""-c ++("(?:\\.|[^"\\])*+"|'[^']*+')\n?""", re.DOTALL)
_MODULE = re.compile(r"-m ++([\w.]++)(.*)\n?")
_HERE = re.compile(r"""[^\n<]*+<<-? ?['"]?(\w++)['"]?[^\n]*+\n(.*?\n)(?:> )?\1 *$\n?""", re.S | re.M)
_FILE = re.compile(r"[\w./-]+\.py\b")
_TOOLS = ("pip", "pytest", "venv", "mypy", "ruff", "unittest")


def shell_entries(session: str) -> Iterator[tuple[str, str]]:
    """The Python that each command runs, if any, and its output. No other command is ever run."""
    files: dict[str, str] = {}
    for entry in re.split(r"(?m)^\$ ", session):
        command, _, output = entry.partition("\n")
        here, file = _HERE.match(entry), _FILE.search(command[:300])
        typed = re.sub(r"(?m)^> ?", "", here[2]) if here else ""
        if command.startswith("cat ") and file:
            files[file[0]] = typed or output
        elif not (python := _PYTHON.match(entry)):
            yield "", output
        elif inline := _INLINE.match(entry, python.end()):
            yield shlex.split(inline[1])[0], entry[inline.end() :]
        elif here:
            yield typed, entry[here.end() :]
        elif module := _MODULE.match(entry, python.end()):
            yield "" if module[1] in _TOOLS else _module_run(module[1], module[2]), output
        else:
            yield files.get(file[0], "") if file else "", output


def _module_run(module: str, arguments: str) -> str:
    try:
        argv = [module, *shlex.split(arguments)]
    except ValueError:
        return ""
    run = f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
    return f"import runpy, sys\nsys.argv[:] = {argv!r}\n{run}"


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
