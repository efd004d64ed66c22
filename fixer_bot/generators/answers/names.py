"""A name that isn't defined: the import that it lacks, or the name that was meant."""

import ast
import builtins
import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches

from fixer_bot.python import missing_imports, syntax
from fixer_bot.python.import_order import Import
from fixer_bot.python.imports import import_graph
from fixer_bot.python.modules import is_package_file, last_part, module_name
from fixer_bot.python.names import bound_in
from fixer_bot.python.source import Source
from fixer_bot.repo.tree import Tree

_LIKENESS = 0.8  # of two names, by difflib's ratio: one slip in five letters
_SHORT = 3  # letters, up to which every name is like some other


def defining(module: Source, name: str, line: int | None, tree: Tree, base: Tree) -> Iterator[Source]:
    uses = [node for node in module.on_line(ast.Name, line) if node.id == name]
    if not uses:
        return
    meant = _meant(module, uses[0])
    # A misspelt variable may happen to be the name of something importable.
    source = None if meant and _is_plain_value(module, uses[0]) else _import_of(module, uses[0], tree, base)
    if source:
        yield module.with_import(*source)
    elif meant:
        yield module.edited(*(module.replace(use, meant) for use in uses))


def _is_plain_value(module: Source, use: ast.Name) -> bool:
    parent = module.parents[use]
    return use.id.islower() and use not in (getattr(parent, "func", None), _owner(parent))


def _owner(node: ast.AST) -> ast.expr | None:
    return node.value if isinstance(node, ast.Attribute) else None


def _meant(module: Source, use: ast.Name) -> str | None:
    """The one name in scope that is a slip of the finger away."""
    known = {name for name in dir(builtins) if len(name) > _SHORT}
    for scope in module.ancestors(use):
        if isinstance(scope, syntax.Function | ast.Module):
            known |= bound_in(scope)
    close = get_close_matches(use.id, known - {use.id}, n=2, cutoff=_LIKENESS)
    letters = sorted(use.id.lower())
    close = close or [name for name in known if len(name) > _SHORT and sorted(name.lower()) == letters]
    return close[0] if len(close) == 1 and close[0] != use.id else None


def _import_of(module: Source, use: ast.Name, tree: Tree, base: Tree) -> Import | None:
    """As the file used to import it; else as the project defines or imports it; else the standard library's.

    None where the project leaves a choice, since the checker would accept a wrong one too.
    """
    if module.path in base:
        for former in missing_imports.imports_of(use.id, base.text(module.path)):
            return former
    homes = [path for path in missing_imports.homes(use.id, tree) if path != module.path]
    # Every module has a `logger` of its own, so of variables only constants count.
    homes = [path for path in homes if not use.id.islower() or not _assigns(tree.text(path), use.id)]
    if len(homes) == 1:
        return _from_home(homes[0], module, use.id, tree)
    standard = _standard(module, use)
    habits = missing_imports.habits(use.id, tree, module.path)
    habits = [habit for habit in habits if standard is None or habit.section != standard.section]
    if len(habits) == 1:
        return habits[0]
    return None if homes else standard


def _assigns(source: str, name: str) -> bool:
    return re.search(rf"(?m)^{name} *[:=]", source) is not None


def _from_home(home: str, module: Source, name: str, tree: Tree) -> Import | None:
    if module.path in import_graph(tree).imports(home):  # it would close a cycle
        return None
    is_sibling = posixpath.dirname(home) == posixpath.dirname(module.path) and not is_package_file(home)
    if is_sibling and re.search(r"(?m)^from \.", module.text):
        return Import(f".{last_part(home)}", name)
    return Import(module_name(home, tree) or "", name)


def _standard(module: Source, use: ast.Name) -> Import | None:
    parent = module.parents[use]
    if _is_plain_value(module, use) and not isinstance(parent, syntax.Function | ast.ClassDef):
        return None
    attributes = sorted(module.attributes.get(use.id, ()))
    return missing_imports.standard_import(use.id, attributes, is_called=not attributes)
