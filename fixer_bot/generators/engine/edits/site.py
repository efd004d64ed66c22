"""One suspect statement, with the means to rewrite it."""

from __future__ import annotations

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.suspects.observed import Knowledge, ValueType
from fixer_bot.python.names import last_name
from fixer_bot.python.source import (
    Placed,
    Source,
    Splice,
    assigned,
    names_in,
    own_lines,
    own_nodes,
    parameters,
)
from fixer_bot.python.syntax import Function

# A sketch is an edit whose condition is still open. It departs from the old code when the condition holds.
WHEN, UNLESS = "__when__", "__unless__"

_UNKNOWN_TYPE = 0.4
_BUILT_IN_TYPES = {
    "int": "len int ord index find rfind count round",
    "float": "float total_seconds",
    "str": "str repr chr format join strip lstrip rstrip lower upper replace decode group",
    "list": "list sorted split rsplit splitlines findall",
    "bool": "bool isinstance hasattr any all startswith endswith callable",
    "dict": "dict",
    "set": "set",
    "tuple": "tuple",
}
_RESULTS = {name: kind for kind, names in _BUILT_IN_TYPES.items() for name in names.split()}
_FAMILIES = {
    "NoneType": "none",
    "bool": "bool",
    "int": "number",
    "float": "number",
    "str": "text",
    "bytes": "bytes",
    "list": "sequence",
    "tuple": "sequence",
    "dict": "mapping",
    "set": "set",
}
_DISPLAYS: dict[type[ast.AST], str] = {
    ast.JoinedStr: "str",
    ast.Compare: "bool",
    ast.Tuple: "tuple",
    **dict.fromkeys((ast.List, ast.ListComp), "list"),
    **dict.fromkeys((ast.Dict, ast.DictComp), "dict"),
    **dict.fromkeys((ast.Set, ast.SetComp), "set"),
}


@lru_cache(maxsize=512)
def _nodes(whole: ast.stmt) -> list[ast.AST]:
    return list(ast.walk(whole))


@lru_cache(maxsize=256)
def _importing(source: Source, module: str) -> Splice:
    return source.importing(f"import {module}")


@dataclass(frozen=True)
class Edit:
    """`odds` is how readily such an edit is a fault's true fix: 1 for `<` to `<=`, less for most.

    The odds that a kind gives are set by judgement, and rank its own edits. How much the kind as a whole is
    trusted is fitted on real fixes: see `kinds.fitted_odds`.
    """

    site: Site = field(compare=False, repr=False)
    splices: tuple[Splice, ...]
    odds: float = 1.0
    kind: str = ""
    was_a_sketch: bool = False

    @property
    def is_sketch(self) -> bool:
        return any(WHEN in splice.text or UNLESS in splice.text for splice in self.splices)

    @property
    def old_text(self) -> str:
        """All that it replaces."""
        return " ".join(self.site.source.text[start:end] for start, end, _ in self.splices)

    @property
    def new_text(self) -> str:
        return " ".join(splice.text for splice in self.splices)

    def filled(self, when: str, unless: str, odds: float = 1.0) -> Edit:
        """The sketch with its condition, given along with its negation."""
        splices = (s._replace(text=s.text.replace(WHEN, when).replace(UNLESS, unless)) for s in self.splices)
        return replace(self, splices=tuple(splices), odds=self.odds * odds, was_a_sketch=True)

    def needing(self, module: str) -> Edit:
        """The edit with an import of the module, where the file lacks one."""
        if module in self.site.source.globals or not self.splices:
            return self
        return replace(self, splices=(_importing(self.site.source, module), *self.splices))


@dataclass(frozen=True, eq=False)
class Site:
    source: Source
    statement: ast.stmt
    known: Knowledge
    suspicion: float = 1.0
    least_odds: float = 0.0  # below 1; a replacement with less is not worked out, since most are never tried

    @cached_property
    def function(self) -> Function | None:
        return self.source.function_around(self.statement)

    @cached_property
    def scope(self) -> list[ast.AST]:
        """Every node of the function that holds the statement."""
        return _nodes(self.function or self.statement)

    @cached_property
    def lines(self) -> list[tuple[str, int]]:
        return [(self.source.path, line) for line in sorted(own_lines(self.statement))]

    @cached_property
    def raises(self) -> bool:
        """Whether this is where the example's exception comes from."""
        return any(line in self.lines for line in self.known.trace.raised[:1])

    @cached_property
    def runs_at_import(self) -> bool:
        return self.function is None or any(line in self.known.trace.at_import for line in self.lines)

    @cached_property
    def values(self) -> dict[str, set[str]]:
        """The types that variables, and their attributes, had when the statement ran."""
        seen: dict[str, set[str]] = {}
        for line in self.lines:
            for name, types in self.known.trace.values.get(line, {}).items():
                seen.setdefault(name, set()).update(types)
        return seen

    @cached_property
    def variables(self) -> list[str]:
        """The local variables that have a value here."""
        if self.function is None:
            return []
        if self.values:
            return [name for name in self.values if name.isidentifier() and name != "__class__"]
        earlier = (n for n in self.scope if isinstance(n, ast.stmt) and n.lineno < self.statement.lineno)
        return list(dict.fromkeys([*parameters(self.function), *(v for n in earlier for v in assigned(n))]))

    @cached_property
    def loop_variables(self) -> list[str]:
        """Those of the statement's own comprehensions."""
        loops = (node for node in own_nodes(self.statement) if isinstance(node, ast.comprehension))
        return sorted(names_in(node for loop in loops for node in ast.walk(loop.target)))

    @cached_property
    def own_fields(self) -> list[str]:
        return [name for name in self.values if name.startswith("self.")]

    @cached_property
    def bound(self) -> set[str]:
        """Every variable that the function assigns."""
        return {name for node in self.scope if isinstance(node, ast.stmt) for name in assigned(node)}

    @cached_property
    def function_lines(self) -> range:
        whole = self.function or self.statement
        return range(whole.lineno, (whole.end_lineno or 0) + 1)

    @cached_property
    def wrappers(self) -> dict[str, float]:
        """The project's functions that this file applies to one value; near ones count more."""
        found: dict[str, float] = {}
        for name, calls in self.source.calls.items():
            for call in calls:
                code = self.source.code(call.func)
                is_ours = name in self.known.functions or name in self.source.globals or code == f"cls.{name}"
                in_reach = re.fullmatch(r"((self|cls)\.)?\w+", code) and (is_ours or code == f"self.{name}")
                if (
                    in_reach
                    and len(call.args) == 1
                    and not isinstance(self.parent(call), ast.Expr | ast.Raise)
                ):
                    is_near = call.lineno in self.function_lines
                    found[code] = max(found.get(code, 0), 1 if is_near else 0.2)
        return found

    @cached_property
    def unused(self) -> set[str]:
        """Variables that the function never reads: a sign that something was forgotten."""
        return set(self.variables) - self.reads.keys() - {"self", "cls", "_"}

    @cached_property
    def reads(self) -> Counter[str]:
        names = (node for node in self.scope if isinstance(node, ast.Name))
        return Counter(node.id for node in names if isinstance(node.ctx, ast.Load))

    def parent(self, node: ast.AST) -> ast.AST:
        return self.source.parents[node]

    def code(self, node: ast.expr, needed: int = precedence.CHOICE) -> str:
        """The node's text, in brackets if its operators bind less tightly than `needed`."""
        return precedence.bracketed(self.source.code(node), needed)

    def types(self, node: ast.expr) -> set[str]:
        """The names of the types that the expression is known to have had; empty where none is known."""
        match node:
            case ast.Constant():
                return {type(node.value).__name__}
            case ast.Name(name):
                return self.values.get(name, set())
            case ast.Attribute():
                return self.values.get(self.source.code(node), set())
            case ast.Call():
                name = last_name(node)
                return {*self.known.trace.returns.get(name, [_RESULTS[name]] if name in _RESULTS else [])}
            case ast.BinOp():
                return self.types(node.left) or (
                    set() if type(node.op) is ast.Mod else self.types(node.right)
                )
            case ast.UnaryOp():
                return {"bool"} if isinstance(node.op, ast.Not) else self.types(node.operand)
            case ast.Subscript(value, ast.Slice()):
                return self.types(value)
        return {_DISPLAYS[type(node)]} if type(node) in _DISPLAYS else set()

    def about(self, type_name: str) -> ValueType:
        return self.known.trace.types.get(type_name) or ValueType(_FAMILIES.get(type_name, "object"))

    def families(self, value: ast.expr | str) -> set[str]:
        types = self.values.get(value, set()) if isinstance(value, str) else self.types(value)
        return {self.about(name).family for name in types}

    def fits(self, node: ast.expr | str, *families: str) -> float:
        """1 if the expression was of one of the families, 0 if it wasn't, and in between if unknown."""
        seen = self.families(node)
        if not seen:
            return _UNKNOWN_TYPE
        return 0 if seen.isdisjoint(families) else 1

    def is_tested(self, node: ast.expr) -> bool:
        """Whether only the expression's truth matters."""
        match parent := self.parent(node):
            case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test):
                return node is test
            case ast.comprehension():
                return node in parent.ifs
            case ast.BoolOp():
                return self.is_tested(parent)
        return isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)

    def is_value(self, node: ast.expr) -> bool:
        """Whether the expression is read for its value: not assigned to, called or a piece of syntax."""
        parent = self.parent(node)
        return (
            isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            and not isinstance(node, ast.Starred | ast.Slice | ast.FormattedValue | ast.Lambda | ast.Yield)
            and not isinstance(parent, ast.Expr | ast.ExceptHandler | ast.Raise | ast.JoinedStr)
            and not (isinstance(parent, ast.Call) and parent.func is node)
            and last_name(node) not in ("self", "cls", "super")
            and self.families(node) != {"callable"}
            and not (isinstance(node, ast.Name) and self._is_definition(node.id))
        )

    def _is_definition(self, name: str) -> bool:
        return name not in self.variables and isinstance(
            self.source.globals.get(name), ast.Import | ast.ClassDef | Function
        )

    def splice(self, start: int, end: int, text: str, odds: float = 1.0) -> Edit:
        return Edit(self, (Splice(start, end, text),), odds)

    def replace(self, node: ast.expr | ast.stmt | ast.keyword, code: str, odds: float = 1.0) -> Edit:
        if odds < self.least_odds:
            return Edit(self, (), 0)
        start, end = self.source.start(node), self.source.end(node)
        if isinstance(node, ast.expr):
            needed = precedence.needed_at(node, self.parent(node))
            enclosed = self.source.text[start - 1 : start] + self.source.text[end : end + 1] == "()"
            if enclosed and precedence.strength(self.source.code(node)) < needed and "\n" not in code:
                start, end, enclosed = start - 1, end + 1, False  # the brackets were the old node's own
            if not enclosed or isinstance(self.parent(node), ast.Call):
                code = precedence.bracketed(code, needed)
        return self.splice(start, end, code, odds)

    def swap(self, one: ast.expr, other: ast.expr, odds: float = 1.0) -> Edit:
        there, back = self.replace(one, self.source.code(other)), self.replace(other, self.source.code(one))
        return Edit(self, there.splices + back.splices, odds)

    def operator(self, left: ast.expr, right: ast.expr, new: str, odds: float = 1.0) -> Edit:
        """Replace the operator that stands between two operands."""
        start = self.source.end(left)
        between = re.sub(
            r"#.*", lambda m: " " * len(m[0]), self.source.text[start : self.source.start(right)]
        )
        found = re.search(r"not\s+in|is\s+not|[^\s()\\]+", between)
        begin, end = found.span() if found else (0, 0)
        tight = new[0].isalpha() and between == between.strip()
        return self.splice(start + begin, start + end, f" {new} " if tight else new, odds)

    def remove(self, item: Placed, items: Sequence[Placed], odds: float = 1.0) -> Edit:
        """Remove one of several items, with its comma."""
        at, start, end = items.index(item), self.source.start(item), self.source.end(item)
        if at:
            start = self.source.end(items[at - 1])
        elif items[1:]:
            end = self.source.start(items[1])
        return self.splice(start, end, "", odds)

    def add_argument(self, call: ast.Call, code: str, odds: float = 1.0) -> Edit:
        """Add an argument after the others, on a line of its own if they each have one."""
        given: list[Placed] = [*call.args, *(each for each in call.keywords if each.arg)]
        if not given:
            at = self.source.start(call.keywords[0]) if call.keywords else self.source.end(call) - 1
            return self.splice(at, at, f"{code}, " if call.keywords else code, odds)
        last = max(given, key=self.source.end)
        before = self.source.text[self.source.line_start(last.lineno) : self.source.start(last)]
        at = self.source.end(last)
        return self.splice(at, at, f", {code}" if before.strip() else f",\n{before}{code}", odds)

    def indented(self, code: str, like: ast.stmt | None = None) -> str:
        """Lines of code, a tab for each level, as they would stand beside a statement."""
        indent = self.source.indent(like or self.statement) or ""
        return textwrap.indent(re.sub(r"(?m)^\t", self.source.step, code), indent) + "\n"

    def insert_before(self, code: str, odds: float = 1.0) -> Edit:
        line = self.statement.lineno
        while line > 1 and self.source.lines[line - 2].lstrip().startswith("#"):
            line -= 1  # a comment stays with its statement
        at = self.source.line_start(line)
        return self.splice(at, at, self.indented(code), odds)

    def insert_after(self, code: str, odds: float = 1.0) -> Edit:
        at = self.source.rows(self.statement)[1]
        ending = "" if self.source.text[:at].endswith("\n") else "\n"
        return self.splice(at, at, ending + self.indented(code), odds)

    def enclose(self, head: str, tail: str = "", odds: float = 1.0) -> Edit:
        """Put the statement in a new block that `head` opens."""
        start, end = self.source.rows(self.statement)
        body = textwrap.indent(self.source.text[start:end].rstrip("\n") + "\n", self.source.step)
        return self.splice(start, end, self.indented(head) + body + (tail and self.indented(tail)), odds)

    @cached_property
    def stands_alone(self) -> bool:
        """Whether statements can be put around this one, inside a function."""
        return self.function is not None and self.source.indent(self.statement) is not None
