"""The base's tests that may reach a changed function. A patch can fit their inputs as it can an issue's."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from fixer_bot import text
from fixer_bot.python import syntax
from fixer_bot.python.modules import last_part
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.integrity.sources import ChangedModule, assigned_in

_MOST_FILES = 20  # to parse for one branch; on Django a common name is in hundreds


@dataclass(frozen=True)
class OldTest:
    name: str
    parts: tuple[ast.AST, ...]  # itself, and the tables of cases that it takes from its module
    constants: frozenset[object]

    @property
    def code(self) -> str:
        return "\n".join(f"_ = {ast.unparse(part)}" for part in self.parts)


class OldTests:
    """Those in the files that name a module, or a function or class of it that has changed."""

    def __init__(self, module: ChangedModule, base: Tree) -> None:
        self._module, self._base = module, base
        self._tests_in = cache(self._by_constant)

    def holding(self, constants: frozenset[object], function: str) -> Iterator[OldTest]:
        paths = [path for path, code in self._files.items() if _may_hold(code, constants)]
        paths.sort(key=lambda path: function.rpartition(".")[2] not in self._files[path])
        for path in paths[:_MOST_FILES]:
            tests = self._tests_in(path)
            fewest = min((tests.get(constant, []) for constant in constants), key=len, default=[])
            yield from (test for test in fewest if constants <= test.constants)

    @cached_property
    def _files(self) -> dict[str, str]:
        file = self._module.file
        changed = {self._module.function_at(line) for line in file.added_lines}
        words = {word for name in changed for word in name.split(".") if not word.startswith("__")}
        naming = self._base.grep([*words, last_part(file.old_path)], "*.py")
        tests = filter(roles_of(self._base).is_test, naming)
        return {path: text.decode(data) for path, data in self._base.read_many(tests)}

    def _by_constant(self, path: str) -> dict[object, list[OldTest]]:
        module = syntax.parse(self._files[path]) or ast.Module([], [])
        shared = assigned_in(module.body)
        found = defaultdict(list)
        for name, function in syntax.functions(module):
            if function.name.startswith("test"):
                used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
                parts = (function, *(shared[table] for table in sorted(used & shared.keys())))
                test = OldTest(name, parts, constants_in(*parts))
                for constant in test.constants:
                    found[constant].append(test)
        return found


def constants_in(*nodes: ast.AST) -> frozenset[object]:
    parts = (part for node in nodes for part in ast.walk(node))
    return frozenset(part.value for part in parts if isinstance(part, ast.Constant))


def _may_hold(code: str, constants: frozenset[object]) -> bool:
    """Spares most files the parsing. Only letters and digits are sure to be written as they read."""
    written = (str(constant) for constant in constants if isinstance(constant, str | int))
    return all(word in code for word in written if word.isascii() and word.replace(" ", "").isalnum())
