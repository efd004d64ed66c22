"""The import that a name lacks: from the project's own modules, its habits, or the standard library."""

import ast
import importlib
import posixpath
import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from fixer_bot import text
from fixer_bot.python.import_order import Import
from fixer_bot.python.modules import is_package_file, last_part, module_name
from fixer_bot.python.names import bound_as
from fixer_bot.python.outline import IMPORT
from fixer_bot.python.roles import roles_of
from fixer_bot.python.syntax import parse
from fixer_bot.repo.tree import Tree

# Where a bare name most likely comes from, likeliest first.
_USUAL_MODULES = (
    "collections collections.abc typing pathlib dataclasses datetime decimal fractions enum abc functools "
    "itertools contextlib copy io uuid textwrap time math pprint urllib.parse operator statistics"
)
_CUSTOMARY = {
    "np": "numpy as np",
    "pd": "pandas as pd",
    "dt": "datetime as dt",
    "ET": "xml.etree.ElementTree as ET",
    "pytest": "pytest",
}
_ACT_ON_IMPORT = ("antigravity", "this", "idlelib", "turtle", "turtledemo", "tkinter")
_EMPTY_PACKAGES = ("urllib", "xml", "concurrent", "http", "email")  # only their submodules are of use
_NEVER_IMPORTED = re.compile(r"setup\.py|docs?/")


def imports_for(
    name: str,
    tree: Tree,
    *,
    near: str = "",
    attributes: Sequence[str] = (),
    is_called: bool = False,
    mentioned: str = "",
) -> list[Import]:
    """Every import that could supply a name, likeliest first.

    `near` is the file that lacks it, `attributes` are those used on it, and modules that `mentioned` names
    come before others.
    """
    standard = standard_import(name, attributes, is_called=is_called)
    modules = [] if is_called else _modules_called(name, tree)
    found: list[Import | None] = [module for module in modules if not module.name]
    if standard and not standard.name:
        found.append(standard)
    found += [*modules, *_from_homes(name, tree, near, mentioned), standard, *habits(name, tree, near)]
    if name in _CUSTOMARY:
        found.append(Import(_CUSTOMARY[name]))
    return [candidate for candidate in dict.fromkeys(found) if candidate]


def homes(name: str, tree: Tree) -> list[str]:
    """The product's modules that define a name. Every module has its own `logger`, so that has many."""
    defines = re.compile(rf"(?m)^(?:(?:async def|def|class) {name}\b|{name} *[:=])")
    sources = _mentioning(name, tree)
    return [path for path in sources if _is_importable(path, tree) and defines.search(sources[path])]


def habits(name: str, tree: Tree, near: str = "") -> list[Import]:
    """How the project's other files import a name, commonest first."""
    found: Counter[Import] = Counter()
    for path, source in _mentioning(name, tree).items():
        is_sibling = bool(near) and posixpath.dirname(path) == posixpath.dirname(near)
        if path != near:
            written = imports_of(name, source)
            found.update(habit for habit in written if is_sibling or not habit.module.startswith("."))
    return [habit for habit, _ in found.most_common()]


def imports_of(name: str, source: str) -> list[Import]:
    """The imports by which one file binds a name."""
    found = []
    for written in IMPORT.finditer(source):
        module = parse(written[0].strip()) if name in written[0] else None
        for node in module.body if module else ():
            if isinstance(node, ast.Import | ast.ImportFrom):
                found += [Import.of(node, alias) for alias in node.names if bound_as(alias) == name]
    return found


def standard_import(name: str, attributes: Sequence[str], *, is_called: bool) -> Import | None:
    """Checked against the attributes used: `datetime.now()` needs the class, and not the module."""
    if name in sys.stdlib_module_names and name not in _ACT_ON_IMPORT and not is_called:
        candidates = [] if name in _EMPTY_PACKAGES else [name]
        candidates += [f"{name}.{attribute}" for attribute in attributes[:1]]
        for dotted in candidates:
            if _loaded(dotted) and _has_all(_loaded(name), attributes):
                return Import(dotted)
    for home in _USUAL_MODULES.split():
        module = _loaded(home)
        offered = getattr(module, "__all__", None) or dir(module)
        if name in offered and _has_all(getattr(module, name), attributes):
            return Import(home, name)
    return None


def _has_all(thing: object, attributes: Sequence[str]) -> bool:
    return all(hasattr(thing, attribute) for attribute in attributes)


def _loaded(standard_module: str) -> object:
    if standard_module.endswith(".__main__"):  # importing it would run it
        return None
    try:
        return importlib.import_module(standard_module)
    except ImportError:
        return None


@lru_cache(maxsize=2)
def _mentioning(name: str, tree: Tree) -> dict[str, str]:
    return {path: text.decode(data) for path, data in tree.read_many(tree.grep([name], "*.py"))}


def _is_importable(path: str, tree: Tree) -> bool:
    is_product = roles_of(tree).is_product_code(path) and not _NEVER_IMPORTED.match(path)
    return is_product and module_name(path, tree) is not None


def _modules_called(name: str, tree: Tree) -> list[Import]:
    files = (path for path in tree if name in path and last_part(path) == name and _is_importable(path, tree))
    packages = sorted({(module_name(path, tree) or "").rpartition(".")[0] for path in files}, key=len)
    return [Import(package, name) if package else Import(name) for package in packages]


def _from_homes(name: str, tree: Tree, near: str, mentioned: str) -> list[Import]:
    """From where it is defined or offered: a module that is mentioned first, then the outermost."""
    files = homes(name, tree)
    if files:
        for path, source in _mentioning(name, tree).items():
            if is_package_file(path) and _is_importable(path, tree) and imports_of(name, source):
                files.append(path)
    if near:  # a package's own modules can't import from its `__init__`, which imports them
        files = [path for path in files if path != near and not _encloses(path, near)] or files
    words = set(re.findall(r"\w+", mentioned))
    modules = {module_name(path, tree) or "" for path in files if path != near}
    ordered = sorted(modules, key=lambda home: (home.rpartition(".")[2] not in words, home.count("."), home))
    return [Import(home, name) for home in ordered]


def _encloses(package_file: str, path: str) -> bool:
    return is_package_file(package_file) and path.startswith(package_file.rpartition("__init__")[0])
