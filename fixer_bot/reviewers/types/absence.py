"""Whether what mypy can't find is really missing, or only out of its sight."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from fixer_bot.python.modules import module_name, source_roots
from fixer_bot.python.names import last_name
from fixer_bot.python.syntax import parse
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.types.mypy import Error

_BUILT_IN = re.compile(r"(str|bytes|int|float|list|dict|set|tuple)\b")
# Class decorators that mypy understands, or that leave the constructor alone.
_KNOWN_DECORATORS = {"dataclass", "define", "frozen", "mutable", "s", "attrs", "final", "total_ordering"}
_IGNORED_WHOLE = re.compile(r"\A(?:\s*#.*\n)*?\s*# type: ignore")
_BUILD_FILES = ("*setup*", "*.toml", "*.build", "*.gitignore")
_OFTEN = 10


def made_at_run_time(errors: Iterable[Error], old: Iterable[Error]) -> set[Error]:
    """Those about a name, or a class's attributes, that mypy misses all over the base's working code."""
    misses = Counter(filter(None, map(_what_is_missed, old)))
    return {error for error in errors if misses[_what_is_missed(error)] >= _OFTEN}


def _what_is_missed(error: Error) -> str:
    if error.code not in ("name-defined", "attr-defined") or error.message.startswith("Module"):
        return ""
    owner = error.message.partition(" has no attribute")[0]
    return "" if _BUILT_IN.match(owner.lstrip('"')) else owner


def module_is_missing(error: Error, base: Tree, tree: Tree) -> bool:
    """Only one of the project's own can be: a dependency may just not be installed here."""
    parts = _quoted(error)[0].split(".")
    roots = [f"{root}/".lstrip("/") for root in source_roots(tree)]
    # A compiled module has a source of another kind, and the build names a generated one.
    stems = tuple(root + "/".join(parts) + end for root in roots for end in (".", "/"))
    if any(path.startswith(stems) for path in tree):
        return False
    if any(path.startswith(stems) for path in base):
        return True
    tops = [root + parts[0] + end for root in roots for end in (".py", "/__init__.py")]
    is_own = error.source.lstrip().startswith("from .") or any(top in tree for top in tops)
    return is_own and not base.grep(parts[-1:], *_BUILD_FILES)


def name_is_missing(error: Error, base: Tree, tree: Tree) -> bool:
    """Of a module. A library's stubs leave out its private names, and mypy empties a file that it ignores."""
    module, name, *_ = _quoted(error)
    for path in tree.grep([name], "*.py"):
        if module_name(path, tree) == module and _IGNORED_WHOLE.match(tree.text(path)):
            return False
    private = re.search(r'has no attribute "(_\w+)"', error.message)
    return private is None or any(
        re.search(rf"(?m)^(async def |def |class )?{private[1]}\b", each)
        for each in _mentioning(private[1], base)
    )


def attribute_is_missing(error: Error, base: Tree, tree: Tree) -> bool:
    """A mixin's host or a subclass may supply it, unless no code of the project defines that name."""
    owner, name, *_ = _quoted(error)
    if _BUILT_IN.match(owner):
        return True
    word = re.escape(name)
    defines = re.compile(rf"""(def |class |["']){word}\b|\b{word} *(=[^=]|:|,.* = )""")
    before = _mentioning(name, base)
    # One that was always used and never defined comes from outside.
    is_new_or_lost = any(map(defines.search, before)) or not (before or owner.endswith("Mixin"))
    return is_new_or_lost and not any(map(defines.search, _mentioning(name, tree)))


def constructor_is_unseen(error: Error, tree: Tree) -> bool:
    """Whether the call is to a class with a decorator that may give it other parameters."""
    called = re.search(r'(?:for|to) "(\w+)"(?! of )', error.message)
    classes = _classes(called[1], tree) if called else []
    return any(last_name(each) not in _KNOWN_DECORATORS for node in classes for each in node.decorator_list)


def overrides_a_library(error: Error, tree: Tree) -> bool:
    """Its stubs promise more than callers rely on, so that most subclasses of `dict` fall short of them."""
    parent = re.search(r'supertype "(?:[\w.]+\.)?(\w+)"', error.message)
    return parent is not None and not _classes(parent[1], tree)


def _classes(name: str, tree: Tree) -> list[ast.ClassDef]:
    modules = filter(None, map(parse, _mentioning(f"class {name}", tree)))
    nodes = (node for module in modules for node in ast.walk(module))
    return [node for node in nodes if isinstance(node, ast.ClassDef) and node.name == name]


def _quoted(error: Error) -> list[str]:
    return [*re.findall(r'"([^"]+)"', error.message), "?", "?"]


@lru_cache(maxsize=4)  # a rename gives many errors about one name
def _mentioning(name: str, tree: Tree) -> list[str]:
    return [data.decode("utf-8", "replace") for _, data in tree.read_many(tree.grep([name], "*.py*"))]
