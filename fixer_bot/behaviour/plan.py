"""From a change, without running it: which functions to watch, and how to put the old code back."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from fixer_bot.behaviour.definitions import Definitions, Key, Scope, dotted
from fixer_bot.behaviour.twins import twins_of
from fixer_bot.python import syntax
from fixer_bot.python.names import bound_by, scope_statements
from fixer_bot.python.roles import roles_of
from fixer_bot.python.source import is_docstring, parameters
from fixer_bot.python.syntax import Function
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.running.testing.suite import changed_lines
from fixer_bot.running.worker.behaviour.records import (
    ChangedFile,
    Definition,
    OldFunction,
    OldStatement,
    Watched,
)

_PRIVATE = re.compile(r"_[^_]")
_MOST_OMISSIONS = 4
_MOST_CONSTANTS = 8
_LONGEST_CONSTANT = 30


@dataclass(frozen=True)
class Edits:
    """The product's code that a change edits. New files have no old side, and deleted ones no new."""

    change: Change

    @cached_property
    def _files(self) -> list["_File"]:
        is_test = roles_of(self.change.base).is_test
        edited = [file for file in self.change.files if file.old and file.new and file.path.endswith(".py")]
        files = [_File(self.change, file) for file in edited if not is_test(file.path)]
        return [file for file in files if file.old.scopes and file.new.scopes]

    @cached_property
    def files(self) -> dict[str, ChangedFile]:
        """Only those in which something that runs has changed."""
        names = {name for file in self._files for name in file.changed_names}
        return {file.path: file.planned(names) for file in self._files if file.changed_names}

    def uses_less(self, path: str, function: str, parameter: str) -> bool:
        """Whether the function reads the parameter in fewer places than it did, or sets it in more."""
        versions = self._old_and_new(path, function)
        return any(_weight(new, parameter) < _weight(old, parameter) for old, new in versions)

    def calls_more(self, path: str, function: str) -> bool:
        """Whether the function calls anything that it did not. A place that is no edited function may."""
        versions = self._old_and_new(path, function)
        return not versions or any(_called(new) - _called(old) for old, new in versions)

    def _old_and_new(self, path: str, function: str) -> list[tuple[Function, Function]]:
        """Each definition of that name which both sides have."""
        return [
            (old, file.new.functions[key])
            for file in self._files
            for key, old in file.old.functions.items()
            if file.path == path and dotted(key) == function and key in file.new.functions
        ]

    @cached_property
    def constants(self) -> list[str]:
        sources = dict.fromkeys(source for file in self._files for source in file.constants())
        return list(sources)[:_MOST_CONSTANTS]


class _File:
    def __init__(self, change: Change, file: FileChange) -> None:
        self._change, self._file, self.path = change, file, file.path
        self.old, self.new = Definitions(file.old_text), Definitions(file.new_text)
        self._removed = {line for hunk in file.hunks for line in hunk.old_lines}
        self._scopes = [scope for scope in self.old.scopes if scope in self.new.scopes]
        keys = [key for key in self.old.functions | self.new.functions if key[0] in self._scopes]
        self._changed = [key for key in keys if self._differs(key)]

    def _differs(self, key: Key) -> bool:
        old, new = self.old.functions.get(key), self.new.functions.get(key)
        if old is None or new is None or _decorators(old) != _decorators(new):
            return True
        return self.old.code(old) != self.new.code(new) and _running_part(old) != _running_part(new)

    def _only_in(self, one: Definitions, other: Definitions) -> Iterator[tuple[Scope, str, ast.stmt]]:
        for scope in self._scopes:
            others = other.statements(scope)
            yield from (
                (scope, code, node) for code, node in one.statements(scope).items() if code not in others
            )

    @cached_property
    def _lost(self) -> list[tuple[Scope, str, ast.stmt]]:
        return list(self._only_in(self.old, self.new))

    @cached_property
    def _gained(self) -> list[tuple[Scope, str, ast.stmt]]:
        return list(self._only_in(self.new, self.old))

    @cached_property
    def changed_names(self) -> set[str]:
        """Of functions and variables. An import that is only added serves code that changed anyway."""
        gained = [row for row in self._gained if not isinstance(row[2], ast.Import | ast.ImportFrom)]
        variables = {name for _, _, node in (*self._lost, *gained) for name in _set_by(node)}
        return variables | {name for _, name, _ in self._changed}

    def planned(self, changed_names: set[str]) -> ChangedFile:
        gone = [scope for scope in self.old.scopes if scope not in self.new.scopes and len(scope) == 1]
        classes = [
            node for node in self.old.scopes[()] if isinstance(node, ast.ClassDef) and (node.name,) in gone
        ]
        statements = [OldStatement(scope=list(scope), source=code) for scope, code, _ in self._lost]
        statements += [OldStatement(scope=[], source=ast.unparse(node)) for node in classes]
        return ChangedFile(
            lines=changed_lines(self._file),
            removed_lines=sorted(self._removed),
            watched=list(self._watched(changed_names)),
            old_functions=[self._old_function(key) for key in self._changed if key in self.old.functions],
            old_statements=statements,
            new_members=self._new_members(),
        )

    def _old_function(self, key: Key) -> OldFunction:
        old, new = self.old.functions[key], self.new.functions.get(key)
        can_swap = new and _decorators(old) == _decorators(new)
        return OldFunction(
            **self.old.definition(key),
            decorators=_decorators(old),
            new_line=new.lineno if new else 0,
            new_start=syntax.lines_of(new).start if new and can_swap else 0,
        )

    def _new_members(self) -> list[list[str]]:
        members = [(scope, name) for scope, name, _ in self._changed]
        members += [(scope, name) for scope, _, node in self._gained for name in bound_by(node)]
        found = []
        for scope, name in dict.fromkeys(members):
            if scope and not any(name in bound_by(node) for node in self.old.scopes[scope]):
                found.append([*scope, name])
        return found

    def _watched(self, changed_names: set[str]) -> Iterator[Watched]:
        """The changed functions, and those that use a changed name, also by way of a private function."""
        changed_variables = changed_names - {name for _, name, _ in self._changed}
        bodies = {key: self.new.code(node).partition("(")[2] for key, node in self.new.functions.items()}
        used = {key: set(re.findall(r"\w+", body)) for key, body in bodies.items()}
        helpers = {key[1] for key in used if _PRIVATE.match(key[1]) and used[key] & changed_names}
        for key, function in self.new.functions.items():
            is_new, is_changed, words = key not in self.old.functions, key in self._changed, used[key]
            if (is_new and not key[0]) or not (is_changed or words & changed_names or words & helpers):
                continue
            is_edited = is_changed and not is_new
            yield Watched(
                name=dotted(key),
                line=function.lineno,
                is_new=is_new,
                only_from_outside=not (is_changed or words & changed_variables),
                optional=[] if is_new else _optional(self.old.functions[key]),
                twins=twins_of(self._change, self._file, self.old, self.new, key) if is_edited else [],
                omissions=self._omissions(key) if is_edited else {},
            )

    def _omissions(self, key: Key) -> dict[str, Definition]:
        """The function less each new statement that could be left out: an assignment or a call."""
        function = self.new.functions[key]
        old = {ast.dump(node) for node in scope_statements(self.old.functions[key].body)}
        added = [node for node in scope_statements(function.body) if node.lineno in self._file.added_lines]
        simple = [node for node in added if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr)]
        new = [node for node in simple if not is_docstring(node) and ast.dump(node) not in old]
        return {f"{self.path}:{node.lineno}": self.new.without(key, node) for node in new[:_MOST_OMISSIONS]}

    def constants(self) -> Iterator[str]:
        for side, lines in ((self.new, self._file.added_lines), (self.old, self._removed)):
            statements = [node for node in side.scopes[()] if not lines.isdisjoint(syntax.lines_of(node))]
            for node in (inner for statement in statements for inner in ast.walk(statement)):
                if isinstance(node, ast.Compare | ast.Call | ast.Assign) and node.lineno in lines:
                    yield from _literals_in(node)


def _weight(function: Function, parameter: str) -> int:
    """Reads less writes. A keyword that the function doesn't name is one of its `**options`."""
    name = parameter.partition("[")[0]
    if name == parameter and name not in parameters(function) and function.args.kwarg:
        name = function.args.kwarg.arg
    uses = (node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name)
    return sum(1 if isinstance(node.ctx, ast.Load) else -1 for node in uses)


def _called(function: Function) -> set[str]:
    return {ast.unparse(node.func) for node in ast.walk(function) if isinstance(node, ast.Call)}


def _literals_in(node: ast.AST) -> Iterator[str]:
    for inner in ast.walk(node):
        if isinstance(inner, ast.Constant) and type(inner.value) in (int, float, str):
            source = ast.unparse(inner)
            if len(source) <= _LONGEST_CONSTANT:
                yield source


def _set_by(statement: ast.stmt) -> set[str]:
    """With `TABLE` for `TABLE["a"] = 1`, and what is set under an `if`."""
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Import | ast.ImportFrom) and bound_by(
        statement
    ):
        return set(bound_by(statement))
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _decorators(function: Function) -> list[str]:
    return [ast.unparse(decorator) for decorator in function.decorator_list]


def _running_part(function: Function) -> list[str]:
    """Without comments, layout, the docstring and the signature's annotations."""
    arguments = function.args
    names = [node.arg for node in ast.iter_child_nodes(arguments) if isinstance(node, ast.arg)]
    defaults = [f"{name.arg}={ast.dump(default)}" for name, default in syntax.defaults_of(arguments).items()]
    return [*names, *defaults, *(ast.dump(node) for node in function.body if not is_docstring(node))]


def _optional(function: Function) -> list[str]:
    """The parameters that the old code shows to take None: by an annotation, or by asking."""
    found = []
    for node in ast.walk(function):
        match node:
            case ast.arg(name, annotation) if annotation:
                if re.search(r"\| None|None \||^(\w+\.)?Optional\[", ast.unparse(annotation).strip("'")):
                    found.append(name)
            case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
                found.append(name)
    return [name for name in parameters(function) if name in found]
