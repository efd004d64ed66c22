"""Where in a repository imports start from, and what each file is called there.

packages/cart/src/cart/tax.py    `cart.tax`: `packages/cart` has a project file, and `src` is a usual name
code/shop/tax.py                 `shop.tax`, where `setup.py` says `package_dir={"": "code"}`
backend/app/tax.py               `app.tax`, where files in `backend` say `from app import ...`
"""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from fixer_bot import text
from fixer_bot.python.configuration import folders_above, pytest_setting
from fixer_bot.python.outline import IMPORT
from fixer_bot.python.roles import is_python, roles_of
from fixer_bot.repo.tree import Tree

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib", "source", "python")
_ASIDE = re.compile(
    r"(^|/)(docs?|examples?|samples?|fixtures?|benchmarks?|templates?|_?vendor(ed)?|third_party|build|\.[^/]*)/"
)
_OF_SCRIPTS = re.compile(r"(^|/)(scripts?|bin|tools?|ci|notebooks)/")
# As setuptools, Poetry, Hatch, PDM, uv and maturin write it, in TOML, INI or a call of `setup`.
_DECLARED = re.compile(
    r"""(?:\b(?:where|from|sources|package-dir|module-root|python-source)["']? *= *\[?\s*["']?"""
    r"""|["']{2} *[:=] *["']|package_dir *=\s*= *|find(?:_namespace)?_packages\(["'])(?:\./)?([\w/-]+)"""
)
_HATCH_PACKAGE = re.compile(r"""\bpackages *= *\[\s*["']([\w/-]+)/\w+["']""")
_SAMPLE = 60  # files of a folder that are read to see how they import each other


def source_roots(tree: Tree) -> list[str]:
    """The folders that belong on `sys.path`, innermost first. The top, `""`, is always the last."""
    return list(_roots(tree))


def module_name(path: str, tree: Tree) -> str | None:
    """The dotted name under which a file is imported, if it can be."""
    if not is_python(path):
        return None
    root = next(root for root in _roots(tree) if not root or path.startswith(f"{root}/"))
    parts = stem(path).removeprefix(f"{root}/").split("/")
    return ".".join(parts) if stem(path) != root and all(part.isidentifier() for part in parts) else None


def stem(path: str) -> str:
    """`shop/cart` for `shop/cart.py` and for `shop/cart/__init__.py`."""
    bare = posixpath.splitext(path)[0]
    return posixpath.dirname(bare) if is_package_file(path) else bare


def last_part(path: str) -> str:
    """The last part of a module's name, which an import of it spells out."""
    return posixpath.basename(stem(path))


def is_package_file(path: str) -> bool:
    return posixpath.basename(path) in ("__init__.py", "__init__.pyi")


def own_packages(tree: Tree) -> list[str]:
    """The top-level packages that the repository provides."""
    names = (module_name(path, tree) for path in tree if path.endswith("/__init__.py") and is_own(path, tree))
    return sorted({name for name in names if name and "." not in name} - sys.stdlib_module_names)


@lru_cache(maxsize=16)
def project_files(tree: Tree) -> tuple[str, ...]:
    """The packaging files of the repository's own projects, without those of its examples and fixtures."""
    named = (path for path in tree if path.endswith(PROJECT_FILES))
    return tuple(path for path in named if posixpath.basename(path) in PROJECT_FILES and is_own(path, tree))


def is_own(path: str, tree: Tree) -> bool:
    return not _ASIDE.search(path) and not roles_of(tree).is_test(path)


@lru_cache(maxsize=16)
def _roots(tree: Tree) -> tuple[str, ...]:
    modules = [path for path in tree if is_python(path)]
    folders: set[str] = set()
    inner = set(modules)
    while inner := {path.rpartition("/")[0] for path in inner} - folders:
        folders |= inner
    plain = {folder for folder in folders if folder and f"{folder}/__init__.py" not in tree}
    roots = plain.intersection(_declared_roots(tree))
    roots.update(_roots_by_use(tree, modules, plain - roots, roots))
    return (*sorted(roots, key=lambda root: (-root.count("/"), root)), "")


def _declared_roots(tree: Tree) -> Iterator[str]:
    files = project_files(tree)
    managed = [path for path in tree if path.endswith("/manage.py") and is_own(path, tree)]
    yield from map(posixpath.dirname, managed)
    for project in {"", *map(posixpath.dirname, files)}:
        for folder in (".", *_SOURCE_FOLDERS, *pytest_setting(tree, "pythonpath", project)):
            yield posixpath.normpath(posixpath.join(project, folder))
    for path, data in tree.read_many(path for path in files if tree[path].is_file):
        written = text.decode_document(data)
        for folder in (*_DECLARED.findall(written), *_HATCH_PACKAGE.findall(written)):
            yield posixpath.normpath(posixpath.join(posixpath.dirname(path), folder))


def _roots_by_use(tree: Tree, modules: list[str], plain: set[str], known: set[str]) -> Iterator[str]:
    """Folders that no file declares, whose modules import each other as if the folder were the top."""
    candidates = {
        folder
        for folder in plain
        if not _OF_SCRIPTS.search(f"{folder}/")
        and not any(above[:-1] in known or f"{above}__init__.py" in tree for above in folders_above(folder))
        and is_own(f"{folder}/", tree)
    }
    inside: dict[str, list[str]] = defaultdict(list)
    within = tuple(f"{folder}/" for folder in candidates)
    for path in (path for path in modules if path.startswith(within)):
        for above in folders_above(path):
            if above[:-1] in candidates and tree[path].is_file:
                inside[above].append(path)
    taken = set(map(stem, {path.partition("/")[0] for path in modules})) | sys.stdlib_module_names
    samples = {folder: paths[:: len(paths) // _SAMPLE + 1] for folder, paths in inside.items()}
    sources = dict(tree.read_many({path for paths in samples.values() for path in paths}))
    for folder, paths in samples.items():
        children = {stem(path).removeprefix(folder).partition("/")[0] for path in inside[folder]} - taken
        # A module that imports its own name, as `stripe.py` may, means a library.
        if any(children & (_tops_imported(sources[path]) - {last_part(path)}) for path in paths):
            yield folder[:-1]


def _tops_imported(source: bytes) -> set[str]:
    statements = IMPORT.findall(source.decode("utf-8", "replace"))
    return {re.split(r"\W", origin or listed)[0] for origin, listed in statements}
