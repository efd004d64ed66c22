"""Turning an issue's command lines and pasted files into steps.

    $ shop 200 10               terminal.run_function("shop.cli:main", ["shop", "200", "10"])
    $ python hello.py Bob       terminal.run_script(["hello.py", "Bob"])
    $ echo 200 | shop -         terminal.run_shell("echo 200 | shop -", {"shop": "shop.cli:main"})
    $ pip install shop          pass

Only the project's own commands are run, and the few tools with which people make and look at files.
"""

import posixpath
import re
import shlex
from dataclasses import replace
from functools import cached_property

from fixer_bot.issue.model import WORKER_PACKAGE, Example, File, Step
from fixer_bot.python.modules import module_name
from fixer_bot.python.packaging import entry_points
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.tree import Tree

_FILE_TOOLS = ("cat", "cd", "echo", "grep", "head", "ls", "mkdir", "printf", "tail", "touch", "wc")
_RUNNERS = re.compile(r"^(?:(?:uv|poetry|pipenv|pdm|hatch) run|time) ")
_PYTHON = re.compile(r"python[\d.]*")
_PYTHON_OPTION = re.compile(r"-(?:b+|O+|u|B|W\S*|X\S*)|error\S*|dev")
_VARIABLE = re.compile(r"[A-Za-z_]\w*=.*")
_JOINS = ("|", "&&", "||", ";")
_NEEDS_A_SHELL = re.compile(r"[|&;<>*?$\n]|^\w+=")
_OUTSIDE = re.compile(r"[/~]|.*\.\.(/|$)")
_NO_EXAMPLE = re.compile(r"\b(setup\.py|runtests\.py|manage\.py test)\b")


def with_commands(example: Example, tree: Tree) -> Example:
    """The example with its files laid out, and a source for each command that may be run."""
    typed = "\n".join(step.command for step in example.steps)
    files = [
        file for file in example.files if _is_the_reporters(file, tree) and f"> {file.path}" not in typed
    ]
    terminal = _Terminal(tree, files)
    steps = [terminal.step_for(step) if step.command else step for step in example.steps]
    lines = [step.command for step in steps if step.command]
    if not (files or lines):
        return replace(example, steps=tuple(steps))
    added = [f"from {WORKER_PACKAGE} import terminal"]
    if files or any(re.search(r">|\b(mkdir|touch) ", line) for line in lines):
        # Among the project's own files, a command would find the project's tests and configuration.
        named = set(re.findall(r"[\w.-]+", "\n".join(step.command or step.source for step in steps)))
        written = re.findall(r"(?:>!? *|mkdir (?:-p )?|touch )([\w.-]+)", "\n".join(lines))
        written += [file.path.partition("/")[0] for file in files]
        keep = ({path.partition("/")[0] for path in tree} & named) - set(written)
        added.append(f"terminal.lay_out({dict(files)!r}, {sorted(keep)!r})")
    prepared = replace(example, steps=tuple(steps))
    return prepared.with_steps_added({0: [Step(source, prepares=True) for source in added]})


def runs_the_project(example: Example) -> bool:
    """Whether a prepared example has a command that is more than a look at a file."""
    lines = (step.command for step in example.steps if step.command)
    return any(words[0] not in _FILE_TOOLS for line in lines for words in _simple_commands(line))


def _is_the_reporters(file: File, tree: Tree) -> bool:
    is_quoted = file.path in tree and roles_of(tree).is_product_code(file.path)
    return not is_quoted and not _OUTSIDE.match(file.path)


def _simple_commands(line: str) -> list[list[str]]:
    """The words of each program's call in a line, without the variables set for it. Empty if it is odd."""
    lexer = shlex.shlex(line.partition("\n")[0] if "<<" in line else line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word in _JOINS:
                commands.append([])
            elif word in ("(", "&") or _substitutes(word, line):
                return []
            elif commands[-1] or not _VARIABLE.fullmatch(word):
                commands[-1].append(word)
    except ValueError:
        return []
    return commands if all(commands) else []


def _substitutes(word: str, line: str) -> bool:
    """Whether the shell would run part of a word as a command."""
    return re.search(r"`|\$\(|[<>]\(", word) is not None and f"'{word}'" not in line


class _Terminal:
    def __init__(self, tree: Tree, files: list[File]) -> None:
        self._tree = tree
        self._pasted = {file.path for file in files}

    @cached_property
    def _entry_points(self) -> dict[str, str]:
        return {it.name: f"{it.module}:{it.attribute}" for it in entry_points(self._tree) if it.attribute}

    @cached_property
    def _modules(self) -> set[str]:
        own = {module_name(path, self._tree) or "" for path in self._tree}
        return own | {path.removesuffix(".py").replace("/", ".") for path in self._pasted}

    def step_for(self, step: Step) -> Step:
        """One that can't be run is left as `pass`, and its output as that of the code before it."""
        line = re.sub(r"^\./(?=\S+\.py\b)", "python ", _RUNNERS.sub("", step.command)).replace(">! ", "> ")
        if "django" in self._modules and "manage.py" not in self._tree:
            line = re.sub(r"^(python[\d.]* )?manage\.py\b", "python -m django", line)
        source = self._source_of(line)
        return replace(step, source=source, command=line) if source else Step("pass", step.block)

    def _source_of(self, line: str) -> str:
        commands = _simple_commands(line)
        if not commands or _NO_EXAMPLE.search(line) or not all(map(self._may_run, commands)):
            return ""
        words = commands[0]
        unquoted = re.sub(r"""'[^']*'|"[^"$]*\"""", "", line)
        if not _NEEDS_A_SHELL.search(unquoted) and (source := self._in_process(words)):
            return source
        if "manage.py" in line:  # another process would use the project's real database
            return ""
        programs = {words[0] for words in commands} & self._entry_points.keys()
        launchers = {name: self._entry_points[name] for name in sorted(programs)}
        return f"terminal.run_shell({line!r}, {launchers!r})"

    def _in_process(self, words: list[str]) -> str:
        match words:
            case ["cd", folder]:
                return f"terminal.change_to({folder!r})"
            case [python, "-m", module, *arguments] if _PYTHON.fullmatch(python):
                return f"terminal.run_module({module!r}, {[module, *arguments]!r})"
            case [python, script, *arguments] if _PYTHON.fullmatch(python) and not script.startswith("-"):
                return f"terminal.run_script({[self._script(script), *arguments]!r})"
            case [program, *_] if program in self._entry_points:
                return f"terminal.run_function({self._entry_points[program]!r}, {words!r})"
        return ""

    def _may_run(self, words: list[str]) -> bool:
        program, *arguments = words
        redirected = [target for mark, target in zip(words, arguments, strict=False) if mark in (">", ">>")]
        if any(_OUTSIDE.match(target) and target != "/dev/null" for target in redirected):
            return False
        if program in _FILE_TOOLS:
            return program in ("echo", "printf") or not any(map(_OUTSIDE.match, arguments))
        if not _PYTHON.fullmatch(program):
            return program in self._entry_points or ("/" in program and bool(self._script(program)))
        match [word for word in arguments if not _PYTHON_OPTION.fullmatch(word)]:
            case ["-m", module, *_]:
                return module in self._modules or f"{module}.__main__" in self._modules
            case ["-c", code, *_]:
                return not self._modules.isdisjoint(re.findall(r"\w+", code))
            case [script, *_]:
                return bool(self._script(script))
        return False

    def _script(self, name: str) -> str:
        """The path of a script that is pasted, or that the project has."""
        path = posixpath.normpath(name)
        if path in self._pasted or path in self._tree:
            return path
        known = (*self._pasted, *(self._tree if path == "manage.py" else ()))
        return next((other for other in known if other.endswith(f"/{path}")), "")
