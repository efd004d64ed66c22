"""Turning a process that has loaded the change into one that has loaded the base.

Real arguments, such as a query that is half built, can't be sent to another process. So the old code is
brought to them, in a forked child: a changed function gets its old `__code__`, which also reaches those
that have imported it by name; what was removed is defined again; and a method that is new is deleted.

What was computed from the new code on import stays, so a difference can be missed.
"""

from __future__ import annotations
import __future__

import ast
import gc
import os
import sys
from contextlib import suppress
from functools import reduce
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..testing.probes import Prober
from .records import ChangedFile, Definition, OldFunction, OldStatement


class Loaded:
    """The changed files, as this process has them."""

    def __init__(self, root: str, files: dict[str, ChangedFile]) -> None:
        self._root, self._files = root, files
        self._functions: dict[tuple[str, int, str], FunctionType] = {}
        self._modules: dict[str, ModuleType] = {}
        self._modules_seen = 0
        self._old_code = {
            (path, old["line"]): compiled(root, path, old, file["removed_lines"])
            for path, file in files.items()
            for old in file["old_functions"]
        }

    def look_again(self) -> None:
        """Find the functions in memory: by name, a decorator would stand in the way."""
        if self._modules_seen == len(sys.modules):
            return
        self._modules_seen = len(sys.modules)
        paths = {self._root + path: path for path in self._files}
        found = {}
        for module in list(sys.modules.values()):
            file = type(module) is ModuleType and vars(module).get("__file__")
            if file and os.path.abspath(file) in paths:
                found[paths[os.path.abspath(file)]] = module
        if found == self._modules:
            return
        self._modules = found
        names = {vars(module)["__file__"]: path for path, module in found.items()}
        for item in gc.get_objects():
            if type(item) is FunctionType and item.__code__.co_filename in names:
                code = item.__code__
                self._functions[names[code.co_filename], code.co_firstlineno, code.co_name] = item

    def function(self, path: str, code: CodeType) -> FunctionType | None:
        self.look_again()
        return self._functions.get((path, code.co_firstlineno, code.co_name))

    def inherited(self, path: str, name: str) -> FunctionType | None:
        """The method that a new one overrides."""
        *scope, method = name.split(".")
        for parent in getattr(owner_of(self._modules[path], scope), "__mro__", ())[1:]:
            if method in vars(parent):
                return unwrapped(vars(parent)[method])
        return None

    def revert(self) -> dict[tuple[str, int], FunctionType]:
        """Returns each old function, by the path and line of the one that replaced it."""
        replaced = {}
        for path, module in self._modules.items():
            file = self._files[path]
            for *scope, name in file["new_members"]:
                with suppress(AttributeError):  # a metaclass has taken it elsewhere
                    delattr(owner_of(module, scope), name)
            # Twice: a statement may call an old function, whose default may need a statement.
            for statement in file["old_statements"]:
                with suppress(Exception):
                    _execute(module, statement)
            for old in file["old_functions"]:
                replaced[path, old["new_line"]] = self._restore(path, module, old)
            for statement in file["old_statements"]:
                _execute(module, statement)
        return replaced

    def substitute(self, path: str, function: FunctionType, definition: Definition) -> None:
        """Give a function another body."""
        other = defined(self._modules[path], definition, compiled(self._root, path, definition, []))
        function.__code__ = other.__code__

    def _restore(self, path: str, module: ModuleType, old: OldFunction) -> FunctionType:
        function = defined(module, old, self._old_code[path, old["line"]])
        live = self._functions.get((path, old["new_start"], old["name"]))
        if live and live.__code__.co_freevars == function.__code__.co_freevars:
            _restore_closures(live.__code__, function.__code__)
            live.__code__ = function.__code__
            live.__defaults__ = function.__defaults__
            live.__kwdefaults__ = function.__kwdefaults__
            return function
        owner = owner_of(module, old["scope"])
        decorated: Any = function
        for decorator in reversed(old["decorators"]):
            decorated = eval(decorator, vars(module), dict(vars(owner)))(decorated)
        setattr(owner, old["name"], decorated)
        if hasattr(decorated, "__set_name__"):
            decorated.__set_name__(owner, old["name"])
        return function


def _restore_closures(new: CodeType, old: CodeType) -> None:
    """Inner functions that were made before the fork, such as a decorator's wrappers."""
    old_inner = _inner_functions(old)
    for name, code in _inner_functions(new).items():
        if name in old_inner and code.co_freevars == old_inner[name].co_freevars:
            _restore_closures(code, old_inner[name])
            for holder in gc.get_referrers(code):
                if type(holder) is FunctionType:
                    holder.__code__ = old_inner[name]


def _inner_functions(code: CodeType) -> dict[str, CodeType]:
    """Those whose name is theirs alone, which leaves out lambdas and comprehensions."""
    inner = [constant for constant in code.co_consts if type(constant) is CodeType]
    names = [one.co_name for one in inner]
    return {name: one for name, one in zip(names, inner) if name.isidentifier() and names.count(name) == 1}


def owner_of(module: ModuleType, scope: list[str]) -> Any:
    return reduce(getattr, scope, module)


def unwrapped(member: Any) -> FunctionType | None:
    """The function in a property, a class method or a static one."""
    function = getattr(member, "fget", None) or getattr(member, "__func__", member)
    return function if type(function) is FunctionType else None


def compiled(root: str, path: str, definition: Definition, probed_lines: list[int]) -> CodeType:
    """Code that binds the function's name, in a class of the right name if it is a method."""
    source = definition["source"]
    header = f"class {definition['scope'][-1]}:" if definition["scope"] else "if True:"
    is_indented = source[:1].isspace()
    module = ast.parse(f"{header}\n{source}" if is_indented else source)
    ast.increment_lineno(module, definition["line"] - 1 - is_indented)
    module.body[0].lineno = definition["line"]  # the header has no line of its own
    Prober(path, {"added": probed_lines, "gaps": []}).probe(module)
    ast.fix_missing_locations(module)
    code: CodeType = compile(module, root + path, "exec", __future__.annotations.compiler_flag, True)
    return code


def defined(module: ModuleType, definition: Definition, code: CodeType) -> FunctionType:
    """The function that `compiled` code defines, seeing the module's names and bound to none of them."""
    names: dict[str, Any] = {}
    exec(code, vars(module), names)
    (bound,) = names.values()
    if not definition["scope"]:
        return bound  # type: ignore[no-any-return]
    (function,) = filter(None, map(unwrapped, vars(bound).values()))
    for cell in function.__closure__ or ():  # `__class__`, for `super()`
        cell.cell_contents = owner_of(module, definition["scope"])
    return function


def _execute(module: ModuleType, statement: OldStatement) -> None:
    if not statement["scope"]:
        exec(statement["source"], vars(module))
        return
    owner = owner_of(module, statement["scope"])
    members = dict(vars(owner))
    exec(statement["source"], vars(module), members)
    for name, value in members.items():
        if value is not vars(owner).get(name):
            setattr(owner, name, value)
