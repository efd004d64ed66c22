"""Where in a repository imports start from."""

import re
import sys
from collections.abc import Mapping
from functools import lru_cache

from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib", "source", "python")
_ASIDE = re.compile(
    r"(^|/)(docs?|examples?|samples?|fixtures?|benchmarks?|templates?|_?vendor(ed)?|third_party|build|\.[^/]*)/"
)
_DECLARED = re.compile(
    r"""(?:\b(?:where|from|pythonpath|sources)["']? *= *\[? *["']?|["']{2} *[:=] *["']"""
    r"""|package_dir *=\s*= *|find(?:_namespace)?_packages\(["'])(?:\./)?([\w/-]+)"""
)


def source_roots(tree: Tree) -> list[str]:
    """The folders that belong on `sys.path`, innermost first. The top, `""`, is always the last."""
    return list(_roots(tree))


@lru_cache(maxsize=16)
def _roots(tree: Tree) -> tuple[str, ...]:
    modules = [path for path in tree if paths.is_python(path)]
    folders = {path.rpartition("/")[0] for path in modules}
    folders |= {folder[: at.start()] for folder in folders for at in re.finditer("/", folder)}
    files = [path for path in tree if path.rpartition("/")[2] in _PROJECT_FILES and _is_own(path)]
    projects = {path.rpartition("/")[0] for path in files} | {""}
    found = projects | {_join(project, name) for project in projects for name in _SOURCE_FOLDERS}
    for path, data in tree.read_many(path for path in files if tree[path].is_file):
        declared = _DECLARED.findall(data.decode("utf-8", "replace"))
        found |= {_join(path.rpartition("/")[0], folder.rstrip("/")) for folder in declared}
    found |= {path.rpartition("/")[0] for path in modules if path.endswith("/manage.py") and _is_own(path)}
    roots = [root for root in found if root and root in folders and not _is_package(root, tree)]
    return (*sorted(roots, key=lambda root: (-root.count("/"), root)), "")


def _is_own(path: str) -> bool:
    return not paths.is_test(path) and not _ASIDE.search(path)


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _is_package(folder: str, files: Mapping[str, object]) -> bool:
    return f"{folder}/__init__.py" in files


def module_name(path: str, tree: Tree) -> str | None:
    """The dotted name under which a file is imported, if it can be."""
    if not paths.is_python(path):
        return None
    root = next(root for root in _roots(tree) if not root or path.startswith(f"{root}/"))
    parts = path.removeprefix(f"{root}/").rpartition(".")[0].split("/")
    if parts[-1] == "__init__":
        parts.pop()
    return ".".join(parts) if parts and all(part.isidentifier() for part in parts) else None


def own_packages(tree: Tree) -> list[str]:
    """The top-level packages that the repository provides."""
    names = (module_name(path, tree) for path in tree if path.endswith("/__init__.py") and _is_own(path))
    return sorted({name for name in names if name and "." not in name} - sys.stdlib_module_names)
