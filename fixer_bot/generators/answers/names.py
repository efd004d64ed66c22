"""A name that isn't defined: the import that it lacks, or the name that was meant."""

import ast
import builtins
import importlib
import posixpath
import re
import sys
from collections.abc import Iterator
from difflib import get_close_matches

from fixer_bot.generators.answers.module import Module
from fixer_bot.python import syntax
from fixer_bot.python.modules import module_name
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree

# Where a bare name most likely comes from, likeliest first.
_USUAL_MODULES = (
    "collections collections.abc typing pathlib dataclasses datetime decimal fractions enum abc functools "
    "itertools contextlib copy io uuid textwrap time math urllib.parse operator statistics"
)
_ACT_ON_IMPORT = ("antigravity", "this", "idlelib", "turtle", "turtledemo", "tkinter")
_MOST_FILES = 50
Import = tuple[str, str]


def defining(module: Module, name: str, line: int | None, tree: Tree, base: Tree) -> Iterator[Module]:
    uses = [node for node in module.on_line(ast.Name, line) if node.id == name]
    if not uses:
        return
    meant = _meant(module, uses[0])
    # A misspelt variable may happen to be the name of something importable.
    source = None if meant and _is_plain_value(module, uses[0]) else _import_of(module, uses[0], tree, base)
    if source:
        yield module.importing(*source)
    elif meant:
        yield module.edited(*(module.replace(use, meant) for use in uses))


def _is_plain_value(module: Module, use: ast.Name) -> bool:
    parent = module.parent(use)
    return use.id.islower() and use not in (getattr(parent, "func", None), _owner(parent))


def _owner(node: ast.AST) -> ast.expr | None:
    return node.value if isinstance(node, ast.Attribute) else None


def _meant(module: Module, use: ast.Name) -> str | None:
    """The one name in scope that is a slip of the finger away."""
    known = {name for name in dir(builtins) if len(name) > 3}
    for scope in module.ancestors(use):
        if isinstance(scope, syntax.Function | ast.Module):
            known |= set(_bound_in(scope))
    close = get_close_matches(use.id, known - {use.id}, n=2, cutoff=0.8)
    close = close or [
        name for name in known if len(name) > 3 and sorted(name.lower()) == sorted(use.id.lower())
    ]
    return close[0] if len(close) == 1 and close[0] != use.id else None


def _bound_in(scope: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, syntax.Function | ast.ClassDef):
            yield node.name
            continue
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        yield from _bound_in(node)


def _import_of(module: Module, use: ast.Name, tree: Tree, base: Tree) -> Import | None:
    """As the file used to import it; else as the project does, or defines it; else the standard library's."""
    if module.path in base:
        for former in _imports(Module(module.path, base.text(module.path)), use.id):
            return former
    others = [path for path in tree.grep([use.id], "*.py") if path != module.path][:_MOST_FILES]
    files = [Module(path, tree.text(path)) for path in others]
    standard = _standard(module, use)
    habits = {
        each
        for file in files
        for each in _imports(file, use.id)
        if not each[0].startswith(".") or posixpath.dirname(file.path) == posixpath.dirname(module.path)
        if each[0].partition(".")[0] not in sys.stdlib_module_names or standard is None
    }
    homes = [file for file in files if not paths.is_test(file.path) and _defines(file, use.id)]
    if len(homes) == 1 and (home := module_name(homes[0].path, tree)):
        if _imports_back(homes[0], module):
            return None
        is_sibling = posixpath.dirname(homes[0].path) == posixpath.dirname(module.path)
        relative = (
            is_sibling and re.search(r"(?m)^from \.", module.source) and "__init__" not in homes[0].path
        )
        return f".{home.rpartition('.')[2]}" if relative else home, use.id
    if len(habits) == 1:
        return habits.pop()
    return None if homes else standard


def _imports(file: Module, name: str) -> Iterator[Import]:
    for node in file.tree.body:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if (alias.asname or alias.name.partition(".")[0]) != name:
                continue
            if isinstance(node, ast.ImportFrom):
                yield "." * node.level + (node.module or ""), ast.unparse(alias)
            else:
                yield ast.unparse(alias), ""


def _defines(file: Module, name: str) -> bool:
    for node in file.tree.body:
        if isinstance(node, syntax.Function | ast.ClassDef) and node.name == name:
            return True
        # Every module has a `logger` of its own, so of variables only constants count.
        if isinstance(node, ast.Assign | ast.AnnAssign) and not name.islower() and name in _bound_in(node):
            return True
    return False


def _imports_back(home: Module, module: Module) -> bool:
    """Whether importing `home` would close a cycle."""
    own = re.escape(module.name)
    return re.search(rf"(?m)^(from [\w.]*\b{own} import|import [\w.]*\b{own}\b)", home.source) is not None


def _standard(module: Module, use: ast.Name) -> Import | None:
    """Checked against the attributes used: `datetime.now()` needs the class, and not the module."""
    attributes = [
        node.attr
        for node in ast.walk(module.tree)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == use.id
    ]
    if attributes and use.id in sys.stdlib_module_names and use.id not in _ACT_ON_IMPORT:
        for submodule in ("", *attributes[:1]):
            dotted = f"{use.id}.{submodule}".rstrip(".")
            is_package_part = submodule or use.id not in ("urllib", "xml", "concurrent", "http", "email")
            if is_package_part and _loaded(dotted) and all(hasattr(_loaded(use.id), a) for a in attributes):
                return dotted, ""
    if _is_plain_value(module, use) and not isinstance(module.parent(use), syntax.Function | ast.ClassDef):
        return None
    for home in _USUAL_MODULES.split():
        names = getattr(_loaded(home), "__all__", None) or dir(_loaded(home))
        if use.id in names and all(hasattr(getattr(_loaded(home), use.id), each) for each in attributes):
            return home, use.id
    return None


def _loaded(name: str) -> object:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None
