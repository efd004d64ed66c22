"""The definitions in a Python file, found by indentation, so that a file that doesn't parse has them too."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

SymbolKind = Literal["module", "class", "function", "variable"]

STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
    r'|"(?:[^"\\\n]++|\\.)*+"'
    r"|'(?:[^'\\\n]++|\\.)*+'"
    r"|#[^\n]*+",
    re.DOTALL,
)
_DEFINITION = re.compile(r"(?:async\s+)?(def|class)\s+(\w+)")
_ASSIGNMENT = re.compile(r"(?!(?:else|try|except|finally)\b)([^\W\d]\w*)\s*(?::[^=]+)?=(?!=)")
IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|(?:\\\n|[^\n;])+)", re.MULTILINE
)


class Symbol(NamedTuple):
    """`name` is dotted within the file. `start` to `end` includes the decorators; `line` holds the name."""

    name: str
    kind: SymbolKind
    line: int
    start: int
    end: int

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def bare_code(source: str) -> str:
    """The source, line for line, without comments and with each string as an empty pair of brackets."""

    def blank(found: re.Match[str]) -> str:
        return "" if found[0][0] == "#" else "[" + "\n" * found[0].count("\n") + "]"

    return STRING_OR_COMMENT.sub(blank, source)


@lru_cache(maxsize=4)
def statements(code: str) -> Sequence[tuple[int, int, int, str]]:
    """The first line, last line, indentation and first line's text of each statement of `bare_code`."""
    found: list[tuple[int, int, int, str]] = []
    depth, continued = 0, False
    for number, line in enumerate(code.split("\n"), 1):
        if not (text := line.strip()):
            continue
        # A definition always starts afresh: one unclosed bracket must not swallow the file.
        if (depth > 0 or continued) and not _DEFINITION.match(text):
            found[-1] = (found[-1][0], number, *found[-1][2:])
        else:
            depth = 0
            found.append((number, number, len(line) - len(line.lstrip()), text))
        depth += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        continued = text[-1] == "\\"
    return found


def outline(code: str) -> list[Symbol]:
    """The module, then its classes, functions and variables. What a function defines is part of it."""
    symbols = [Symbol("", "module", 1, 1, code.count("\n") + 1)]
    around: list[tuple[int, int]] = []  # the indentation and position of each open definition
    decorated = previous = 0
    for first, last, indent, text in [*statements(code), (0, 0, -1, "")]:
        while around and indent <= around[-1][0]:
            _, at = around.pop()
            symbols[at] = symbols[at]._replace(end=previous)
        previous = last
        parent = symbols[around[-1][1] if around else 0]
        if parent.kind == "function":
            continue
        if definition := _DEFINITION.match(text):
            name = f"{parent.name}.{definition[2]}".removeprefix(".")
            kind: SymbolKind = "function" if definition[1] == "def" else "class"
            around.append((indent, len(symbols)))
            symbols.append(Symbol(name, kind, first, decorated or first, last))
        elif not around and (assignment := _ASSIGNMENT.match(text)):
            symbols.append(Symbol(assignment[1], "variable", first, first, last))
        decorated = (decorated or first) if text.startswith("@") else 0
    return symbols


def symbol_at(symbols: Sequence[Symbol], line: int) -> Symbol:
    """The innermost symbol around a line."""
    return next((each for each in reversed(symbols) if each.start <= line <= each.end), symbols[0])


def imported(code: str) -> list[str]:
    """The dotted names that `bare_code` imports; relative ones keep their leading dots."""
    names = []
    for module, listed in IMPORT.findall(code):
        prefix = module if module.endswith(".") or not module else f"{module}."
        names += [prefix + name for name in re.findall(r"(?:^|[,(])[\s\\]*([\w.*]+)", listed)]
    return list(dict.fromkeys(names))
