"""Python scripts with no extension, which only their first line gives away."""

import re
from collections.abc import Iterable

from fixer_bot.repo.tree import Tree

_SHEBANG = re.compile(rb"(\xef\xbb\xbf)?#!.{0,200}?(\b(python|pypy)(3[\d.]*t?)?(?!\S)|\buv run .*--script)")


def is_script(path: str, data: bytes) -> bool:
    return _has_no_extension(path) and _SHEBANG.match(data) is not None


def scripts_among(tree: Tree, names: Iterable[str]) -> list[str]:
    files = (path for path in names if _has_no_extension(path) and path in tree and tree[path].is_file)
    return [path for path, data in tree.read_many(files) if is_script(path, data)]


def _has_no_extension(path: str) -> bool:
    return "." not in path.rpartition("/")[2]
