"""An import statement, and where a sorter such as isort would put it."""

import ast
import re
import sys
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from fixer_bot.python.syntax import Function, lines_of

_FUTURE, _STANDARD, _OTHER, _RELATIVE = range(4)
# A comment on the code below it, which a shebang, a coding line or a licence is not.
_ATTACHED_COMMENT = re.compile(r"#(?!!|.*(coding[:=]|Copyright|SPDX))")


class Import(NamedTuple):
    """`import module`, or `from module import name`. Either may end in `as alias`."""

    module: str
    name: str = ""

    @classmethod
    def of(cls, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> "Import":
        if isinstance(node, ast.Import):
            return cls(ast.unparse(alias))
        return cls("." * node.level + (node.module or ""), ast.unparse(alias))

    @property
    def statement(self) -> str:
        return f"from {self.module} import {self.name}" if self.name else f"import {self.module}"

    @property
    def section(self) -> int:
        top = re.split(r"[. ]", self.module)[0]
        if top == "__future__":
            return _FUTURE
        if top in sys.stdlib_module_names:
            return _STANDARD
        return _OTHER if top else _RELATIVE

    @property
    def order(self) -> tuple[int, bool, str]:
        return self.section, bool(self.name), self.module

    def is_provided_by(self, other: "Import") -> bool:
        """`import os.path` provides `os` too."""
        is_parent = not self.name and not other.name and other.module.startswith(f"{self.module}.")
        return self == other or (is_parent and " as " not in other.module)


def imports_in(statement: ast.stmt) -> list[Import]:
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return []
    return [Import.of(statement, alias) for alias in statement.names]


def leading_imports(module: ast.Module) -> list[ast.stmt]:
    return list(takewhile(imports_in, _code_of(module)))


def _code_of(module: ast.Module) -> list[ast.stmt]:
    return module.body if ast.get_docstring(module) is None else module.body[1:]


def placed(new: Import, module: ast.Module, lines: Sequence[str]) -> tuple[int, str]:
    """The number of the line to insert before, and the text, with a blank line between sections."""
    line = f"{new.statement}\n"
    present = {node: imports_in(node)[0] for node in leading_imports(module)}
    earlier = [node for node, other in present.items() if other.order < new.order]
    later = [node for node in present if node not in earlier]
    if earlier and present[earlier[-1]].section == new.section:
        return lines_of(earlier[-1]).stop, line
    if later and present[later[0]].section == new.section:
        return later[0].lineno, line
    if earlier:
        return lines_of(earlier[-1]).stop, f"\n{line}"
    if later:
        return later[0].lineno, f"{line}\n"
    code = _code_of(module)
    if not code:
        return len(lines) + 1, line
    number = lines_of(code[0]).start
    while number > 1 and _ATTACHED_COMMENT.match(lines[number - 2]):
        number -= 1
    gap = "\n\n" if isinstance(code[0], Function | ast.ClassDef) else "\n"
    return number, line + gap
