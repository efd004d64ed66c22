"""In an application, a changed signature matters only to the callers that the change leaves behind.

def parse(href, host): ...      was `parse(href)`
parse("/", "a.example")         edited by the change: the author has seen to it, and `types` checks it
parse("/")                      as it was, and short of `host`: left behind
"""

import ast
from collections.abc import Iterator
from functools import cache

from fixer_bot.python.modules import last_part
from fixer_bot.python.names import last_name
from fixer_bot.reviewers.signatures.breaks import Located
from fixer_bot.reviewers.signatures.modules import Module, ModuleTable
from fixer_bot.reviewers.signatures.parameters import Break

_OF_BUILT_IN_TYPES = frozenset(name for kind in (str, list, dict, set) for name in dir(kind))


class Callers:
    def __init__(self, located: list[Located], base: ModuleTable, candidate: ModuleTable) -> None:
        self._base, self._candidate = base, candidate
        self._paths = candidate.tree.grep({_word_of(found) for found in located}, "*.py")
        self._uses = cache(self._uses_by_name)
        self._old_calls = cache(self._calls_in_base)

    def left_behind(self, located: Located) -> str | None:
        """The place of one use that the break affects, if there is any."""
        for module, use in self._uses().get(_word_of(located), ()):
            if self._affects(located.what, module, use) and self._means_it(located, module, use):
                return f"{module.path}:{use.lineno}"
        return None

    def _uses_by_name(self) -> dict[str, list[tuple[Module, ast.expr | ast.stmt]]]:
        found: dict[str, list[tuple[Module, ast.expr | ast.stmt]]] = {}
        for module in filter(None, map(self._candidate.module, self._paths)):
            for name, use in _uses_in(module):
                found.setdefault(name, []).append((module, use))
        return found

    def _calls_in_base(self, path: str) -> set[str]:
        module = self._base.module(path)
        return (
            {ast.dump(use) for _, use in _uses_in(module) if isinstance(use, ast.Call)} if module else set()
        )

    def _affects(self, what: Break, module: Module, use: ast.expr | ast.stmt) -> bool:
        if what.rule in ("removed-name", "removed-module"):
            return True
        if not isinstance(use, ast.Call) or ast.dump(use) not in self._old_calls(module.path):
            return False
        by_name = any(keyword.arg == what.part for keyword in use.keywords)
        by_place = what.place is not None and len(use.args) > what.place
        is_unpacked = any(isinstance(given, ast.Starred) for given in use.args)
        is_unpacked = is_unpacked or any(keyword.arg is None for keyword in use.keywords)
        return {
            "removed-parameter": by_name or by_place,
            "renamed-parameter": by_name,
            "positional-only": by_name,
            "keyword-only": by_place,
            "reordered-parameters": by_place,
            "required-parameter": not (by_name or by_place or is_unpacked),
            "changed-kind": what.was == "a method",
        }.get(what.rule, False)

    def _means_it(self, located: Located, module: Module, use: ast.expr | ast.stmt) -> bool:
        """Whether the name led to the changed definition in the base, and leads to nothing else now."""
        owner, _, name = located.subject.rpartition(".")
        old = self._base.module(module.path)
        named = use.func if isinstance(use, ast.Call) else use
        if located.what.rule == "removed-module":
            return _imports(use, module, located.module.path, self._base)
        if owner:  # what an object is can't be told without its type, so only a name with one owner counts
            return isinstance(named, ast.Attribute) and self._is_unique(name, located)
        if old is None:
            return False
        was = old.evaluate(named) if isinstance(named, ast.expr) else old.find(name)
        if was is None or was.module.path != located.module.path:
            return False
        now = module.evaluate(named) if isinstance(named, ast.expr) else module.find(name)
        if located.what.rule == "removed-name":
            return now is None and (
                not isinstance(named, ast.Name) or name in module.names or old is was.module
            )
        return now is not None and now.module.path == located.module.path

    def _is_unique(self, name: str, located: Located) -> bool:
        definitions = [use for _, use in self._uses().get(f"def {name}", ())]
        expected = 0 if located.what.rule == "removed-name" else 1
        return name not in _OF_BUILT_IN_TYPES and len(definitions) <= expected


def _word_of(located: Located) -> str:
    if located.what.rule == "removed-module":
        return last_part(located.module.path)
    return located.subject.rpartition(".")[2]


def _uses_in(module: Module) -> Iterator[tuple[str, ast.expr | ast.stmt]]:
    """Each use under the name that it uses. What defines `name` comes under `def name`."""
    for node in ast.walk(module.syntax) if module.syntax else ():
        match node:
            case ast.Call() | ast.Name(_, ast.Load()) | ast.Attribute(_, _, ast.Load()):
                yield last_name(node), node
            case ast.Import() | ast.ImportFrom():
                written = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                yield from ((part, node) for part in ".".join(written).split("."))
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.Name(name) | ast.Attribute(_, name):
                yield f"def {name}", node


def _imports(use: ast.expr | ast.stmt, module: Module, path: str, base: ModuleTable) -> bool:
    if isinstance(use, ast.Import):
        names = [alias.name for alias in use.names]
    elif isinstance(use, ast.ImportFrom):
        origin = "." * use.level + (use.module or "")
        prefix = f"{origin}." if use.module else origin
        names = [origin, *(prefix + alias.name for alias in use.names)]
    else:
        return False
    return any(base.named(name, module.path) is base.module(path) for name in names)
