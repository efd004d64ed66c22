"""Which of an issue's scripts are files, to be imported or run by a command, and which are its steps.

An issue with commands can be read in two ways, and only the project can tell which is meant:

                             as one script        as a terminal session
    import sys               a step               the file `hello.py`
    print(sys.argv[1:])      a step
    $ python hello.py Bob    left out             the only step
"""

import ast
import keyword
import posixpath
import re
from dataclasses import replace

from fixer_bot.issue.example.snippets import mended, nodes_of
from fixer_bot.issue.layout import Block

_COMMAND_IN_PROSE = re.compile(r"`(?:\$ )?((?:\./)?[a-z][\w.-]*(?: [^`\s=(][^`\s]*)+)`")
_PYTHON_FILE = re.compile(r"(?<!\S)(?:\./)?([\w/-]+\.py)\b")
_PLAIN_RUN = re.compile(r"python[\d.]* [\w./-]+\.py")
_RUNS_TESTS = re.compile(r"\b(pytest|py\.test)\b")
# These wait for a person, or only say what is installed.
_NO_EXAMPLE = re.compile(r" (--version|-V|shell|shell_plus|dbshell|runserver)( |$)|^python[\d.]*$")
_PROJECT_SCRIPTS = ("manage.py", "setup.py", "runtests.py")
_KEPT_AS_STEPS = ("models.py",)  # Django's are defined step by step, in an app that is made for them
_PROSE_COMMAND_LIMIT = 3


def as_one_script(blocks: list[Block]) -> list[Block]:
    """Every script is run in turn, except those that another imports."""
    imported = {module for block in blocks for module in _modules_imported_by(block)}
    return [_as_file(block) if _is_among(block, imported) else block for block in blocks]


def as_terminal_session(blocks: list[Block]) -> list[Block] | None:
    """The commands are run, on the files that they name. None where that would come to the same."""
    blocks = _with_commands_from_prose(as_one_script(blocks))
    blocks = [replace(block, role="aside") if _is_no_example(block) else block for block in blocks]
    commands = [n for n, block in enumerate(blocks) if block.kind == "command" and block.role != "aside"]
    scripts = [n for n, block in enumerate(blocks) if block.kind == "script" and block.role != "aside"]
    if not commands or (len(scripts) == 1 and all(_PLAIN_RUN.fullmatch(blocks[n].text) for n in commands)):
        return None
    for number in commands:
        line = blocks[number].text
        for name in _files_run_by(line):
            script = _script_called(name, number, blocks)
            if script is not None:
                blocks[script] = _as_file(replace(blocks[script], path=blocks[script].path or name))
    return [_as_file(block) if _is_side_file(block) else block for block in blocks]


def _is_no_example(block: Block) -> bool:
    return block.kind == "command" and _NO_EXAMPLE.search(block.text) is not None


def _as_file(block: Block) -> Block:
    return replace(block, kind="file", text=mended(block.text) or block.text)


def _is_side_file(block: Block) -> bool:
    """Such as `conftest.py`, which a command reads without naming it."""
    return block.kind == "script" and bool(block.path) and not block.path.endswith(_KEPT_AS_STEPS)


def _modules_imported_by(block: Block) -> set[str]:
    if block.kind not in ("script", "transcript"):
        return set()
    lines = re.findall(r"(?m)^(?:>>> |In \[\d+\]: )?\s*((?:import|from) .*)", block.text)
    return {name for line in lines for name in re.findall(r"\w+", line)}


def _is_among(block: Block, imported: set[str]) -> bool:
    module = block.path.removesuffix(".py").removesuffix("/__init__")
    return _is_side_file(block) and posixpath.basename(module) in imported


def _with_commands_from_prose(blocks: list[Block]) -> list[Block]:
    """In an issue that shows no session, "`shop total` prints 220" names the command."""
    if any(block.kind in ("command", "transcript") for block in blocks):
        return blocks
    found: list[Block] = []
    named: list[str] = []
    for block in blocks:
        lines = _COMMAND_IN_PROSE.findall(block.text) if block.kind == "prose" else []
        for line in lines:
            if line not in named and len(named) < _PROSE_COMMAND_LIMIT and _may_be_a_command(line):
                named.append(line)
                found.append(Block("command", line, "aside" if block.role == "aside" else ""))
        found.append(block)
    tests = [n for n, block in enumerate(found) if block.kind == "script" and "def test" in block.text]
    if tests and not any(
        map(_RUNS_TESTS.search, named)
    ):  # it goes without saying, and matters to pytest itself
        found.insert(tests[0] + 1, Block("command", "pytest"))
    return found


def _may_be_a_command(line: str) -> bool:
    return not any(nodes_of(line)) and not keyword.iskeyword(line.split()[0])


def _files_run_by(line: str) -> list[str]:
    names = [name for name in _PYTHON_FILE.findall(line) if posixpath.basename(name) not in _PROJECT_SCRIPTS]
    if not names and _RUNS_TESTS.search(line):
        return ["test_example.py"]
    return names


def _script_called(name: str, command: int, blocks: list[Block]) -> int | None:
    """The script of that name; else the last unnamed one before the command, or the first after it."""
    named = [n for n, block in enumerate(blocks) if block.path and f"/{block.path}".endswith(f"/{name}")]
    unnamed = [n for n, block in enumerate(blocks) if block.kind == "script" and not block.path]
    unnamed = [n for n in unnamed if blocks[n].role != "aside" and not _is_quotation(blocks[n].text, name)]
    candidates = named or unnamed
    earlier = [number for number in candidates if number < command]
    return earlier[-1] if earlier else min(candidates, default=None)


def _is_quotation(code: str, name: str) -> bool:
    """Definitions with no import and nothing that calls them are most often the project's own."""
    module = next(nodes_of(mended(code) or ""), None)
    body = module.body if isinstance(module, ast.Module) else []
    only_defines = all(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in body)
    return only_defines and "test" not in name
