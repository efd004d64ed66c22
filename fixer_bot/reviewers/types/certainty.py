"""Whether an error is likely to be a bug, for code that the project has not asked mypy to check."""

import ast
import re
from collections.abc import Iterator
from typing import Literal

from fixer_bot.python.syntax import Function, lines_of, parse
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.types import absence
from fixer_bot.reviewers.types.interface import is_annotated
from fixer_bot.reviewers.types.mypy import Error
from fixer_bot.settings import rulebook

# In what mypy makes of annotations.
Trust = Literal[
    "full",
    "plain",  # the code is written for another checker, or for none, and mypy faults it all over
    "none",  # in tests that nobody type-checks, which pass stand-ins and wrong values on purpose
]
# What mypy makes of mixed values, or of a variable that starts out empty.
_GUESSED_TYPE = re.compile(r"\b(object|Never|None|Any|Collection)\b|<nothing>| \| ")
# mypy takes each value of a `**dict` to go to every parameter, and widens a constant's literal to its class.
_WIDENED = re.compile(r'"\*\*dict\[|type "(str|int|bool)"; expected "Literal\[')
# mypy reads the `self.kind` of `class Sub(self.kind)` as the name of a type.
_COMPUTED_BASE = re.compile(r'Name "(self|cls)\.')
_CONTAINER_METHOD = re.compile(r' of "(list|set|dict|deque|Mutable\w+)"')
_RAISES = {
    "import": "ImportError|ModuleNotFoundError",
    "import-not-found": "ImportError|ModuleNotFoundError",
    "attr-defined": "ImportError|AttributeError",
    "name-defined": "NameError",
    "used-before-def": "NameError",
}


class Site:
    """An error, with the code around it."""

    def __init__(self, error: Error, tree: Tree) -> None:
        self._error, self._tree = error, tree
        self._source = tree.text(error.path) if error.path in tree else ""
        self._module = parse(self._source) or ast.Module([], [])
        self._around = list(_around(self._module, error.line))
        self._statement: ast.AST = self._around[-1] if self._around else self._module
        self._functions = [node for node in self._around if isinstance(node, Function)]
        self._in_typed_function = any(map(self._is_typed, self._functions[-1:]))

    @property
    def is_in_untyped_body(self) -> bool:
        """mypy skips these by default, though it reports an error on the function's header."""
        return (
            bool(self._functions)
            and not self._in_typed_function
            and not isinstance(self._statement, Function)
        )

    def is_likely_bug(self, base: Tree, trust: Trust) -> bool:
        error = self._error
        if not self.looks_wrong(trust):
            return False
        if error.fatal:
            return True
        if error.code.startswith("import"):
            return absence.module_is_missing(error, base, self._tree)
        if error.code == "call-arg":
            return not absence.constructor_is_unseen(error, self._tree)
        if error.code == "override":
            return not absence.overrides_a_library(error, self._tree)
        if error.code != "attr-defined":
            return True
        if error.message.startswith("Module"):
            return absence.name_is_missing(error, base, self._tree)
        is_declared = self._is_typed_code and trust == "full"
        return is_declared or absence.attribute_is_missing(error, base, self._tree)

    def looks_wrong(self, trust: Trust) -> bool:
        """As far as its own file shows. Whether a name is really missing takes a search of the project."""
        error, codes = self._error, rulebook.document("types")["unconfigured"]
        if error.fatal:
            return True
        if error.code in codes["style"] or "explicitly export" in error.message or self._is_expected():
            return False
        is_of_a_module = error.code == "attr-defined" and error.message.startswith("Module")
        if error.code.startswith("import") or is_of_a_module:
            return True
        if _WIDENED.search(error.message) or _COMPUTED_BASE.match(error.message):
            return False
        if error.code == "assignment":
            is_trusted = trust == "full" or (trust == "plain" and isinstance(self._statement, ast.AnnAssign))
            return is_trusted and self._assigns_to_declared()
        if self._is_typed_code and trust == "full":
            return True
        if error.code in codes["wrong-anywhere"]:
            return error.code != "call-arg" or not self._calls_a_variable()
        is_plain = error.code == "attr-defined" or error.message.endswith("not callable")
        if trust == "none" and not is_plain:
            return False
        return error.code in codes["wrong-unless-guessed"] and not self._rests_on_a_guess()

    @property
    def _is_typed_code(self) -> bool:
        return self._in_typed_function or isinstance(self._statement, ast.AnnAssign)

    def _is_typed(self, function: Function) -> bool:
        header = self._source.split("\n")[function.lineno - 1 : function.body[0].lineno]
        return is_annotated(function) or any("# type: (" in line for line in header)

    def _is_expected(self) -> bool:
        """Whether the code means to fail here: a fallback for a missing name, or a test of an exception."""
        raised = _RAISES.get(self._error.code)
        for node in self._around[:-1]:
            if isinstance(node, ast.With):
                managers = " ".join(map(ast.unparse, node.items))
                if "raises" in managers.lower() or (raised and re.search(raised, managers)):
                    return True
            caught = [ast.unparse(each.type) for each in getattr(node, "handlers", ()) if each.type]
            if raised and re.search(raised, " ".join(caught)):
                return True
        return False

    def _culprit(self) -> ast.AST:
        column, end_line, end_column = self._error.span
        for node in ast.walk(self._statement):
            place = [getattr(node, name, None) for name in ("col_offset", "end_lineno", "end_col_offset")]
            if isinstance(node, ast.expr) and place == [column - 1, end_line, end_column]:
                return node
        return self._statement

    def _assigns_to_declared(self) -> bool:
        statement = self._statement
        if isinstance(statement, ast.AnnAssign | Function):
            return not re.search(r'default has type "None"', self._error.message)
        targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
        declared = {_name(node.target) for node in ast.walk(self._module) if isinstance(node, ast.AnnAssign)}
        inputs = (node for function in self._functions[-1:] for node in ast.walk(function.args))
        declared |= {node.arg for node in inputs if isinstance(node, ast.arg) and node.annotation}
        return any(
            (_name(each) or "") in declared
            or (self._in_typed_function and not isinstance(each, ast.Name | ast.Tuple))
            for each in targets
        )

    def _calls_a_variable(self) -> bool:
        """mypy takes an unannotated variable to hold the first function that it was given."""
        call = self._culprit()
        called = _name(call.func) if isinstance(call, ast.Call) else None
        return self._assignments(called) > 0 and f'"{called}"' not in self._error.message

    def _rests_on_a_guess(self) -> bool:
        """Whether a type in the message is one that mypy inferred from the first of several values."""
        culprit = self._culprit()
        if self._error.code == "attr-defined" and isinstance(culprit, ast.Attribute):
            culprit = culprit.value
        found, _, wanted = self._error.message.partition("; expected")
        if _CONTAINER_METHOD.search(found) or "Never" in wanted:
            return True
        if _GUESSED_TYPE.search(found) and not isinstance(culprit, ast.Constant):
            return True
        return any(map(self._may_vary, ast.walk(culprit)))

    def _may_vary(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute) and _name(node.value) in ("self", "cls"):
            return self._assignments(node.attr) > 0
        return isinstance(node, ast.Name) and self._assignments(node.id) > 1

    def _assignments(self, name: str | None) -> int:
        """How often the function, else the module, assigns to a name that it never annotates."""
        for scope in (*self._functions[:1], self._module):
            nodes = list(ast.walk(scope))
            if any(isinstance(node, ast.AnnAssign) and _name(node.target) == name for node in nodes):
                return 0
            stores = sum(
                isinstance(getattr(node, "ctx", None), ast.Store) and _name(node) == name for node in nodes
            )
            is_given = any(isinstance(node, ast.arg) and node.arg == name for node in nodes)
            if stores and name:
                return stores + is_given
        return 0


def _around(node: ast.AST, line: int) -> Iterator[ast.stmt]:
    """The statements that hold a line, outermost first."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt) and line in lines_of(child):
            yield child
            yield from _around(child, line)
            return
        if isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from _around(child, line)


def _name(node: ast.AST | None) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None
