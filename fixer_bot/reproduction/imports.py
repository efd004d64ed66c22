"""Supplying the imports that a snippet leaves out."""

import ast
import builtins
import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from fixer_bot.issue.example.snippets import bound_names, nodes_of
from fixer_bot.issue.model import Example, Step
from fixer_bot.python.modules import module_name
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree

_ALIASES = {
    "np": "numpy",
    "pd": "pandas",
    "dt": "datetime",
    "ET": "xml.etree.ElementTree",
    "pytest": "pytest",
}
_STANDARD = {
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "copy": "copy deepcopy",
    "dataclasses": "dataclass field",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
    "enum": "Enum",
    "fractions": "Fraction",
    "functools": "partial reduce wraps",
    "io": "BytesIO StringIO",
    "pathlib": "Path",
    "pprint": "pprint",
    "typing": "Any Dict List Optional Tuple Union",
    "uuid": "UUID",
}
_NAME_LIMIT = 40


def with_imports(example: Example, tree: Tree, text: str) -> Example:
    """The example with imports put first, and without pasted copies of the project's own definitions."""
    steps = [
        replace(step, source="pass") if step.quoted and _is_projects(step, tree, text) else step
        for step in example.steps
    ]
    code = "\n".join(step.source for step in steps)
    bound = {name for step in steps for name in bound_names(step.source)} | set(dir(builtins))
    used = (node.id for step in steps for node in nodes_of(step.source) if isinstance(node, ast.Name))
    missing = [name for name in dict.fromkeys(used) if name not in bound and len(name) > 1][:_NAME_LIMIT]
    lines = [line for name in missing if (line := _import_of(name, code, tree, text))]
    added = [Step(line, steps[0].block) for line in lines]

    def moved(index: int | None) -> int | None:
        return None if index is None else index + len(added)

    wishes = tuple(replace(wish, step=moved(wish.step), other=moved(wish.other)) for wish in example.wishes)
    return replace(example, steps=(*added, *steps), wishes=wishes)


def _is_projects(step: Step, tree: Tree, text: str) -> bool:
    defined = re.search(r"(?m)^(?:async def|def|class) (\w+)", step.source)
    return defined is not None and _home_of(defined[1], tree, text) is not None


def _import_of(name: str, code: str, tree: Tree, text: str) -> str | None:
    is_called = re.search(rf"(?<![\w.]){name}(\(|\.(now|today|strptime|fromisoformat)\()", code) is not None
    files = [path for path in tree if f"/{path}".endswith((f"/{name}.py", f"/{name}/__init__.py"))]
    modules = sorted(_modules(files, tree), key=len)
    if name in modules and not is_called:
        dotted = (f"{name}.{part}" for part in re.findall(rf"(?<![\w.]){name}\.(\w+)\.", code))
        return "import " + ", ".join(dict.fromkeys([name, *(each for each in dotted if _exists(each, tree))]))
    if name in sys.stdlib_module_names and not is_called and (not modules or name in _STANDARD):
        return f"import {name}"
    if modules and not is_called:
        return f"from {modules[0].rpartition('.')[0]} import {name}"
    if home := _home_of(name, tree, text):
        return f"from {home} import {name}"
    if name in _ALIASES:
        return f"import {name}" if _ALIASES[name] == name else f"import {_ALIASES[name]} as {name}"
    return next(
        (f"from {home} import {name}" for home, names in _STANDARD.items() if name in names.split()), None
    )


def _exists(module: str, tree: Tree) -> bool:
    path = module.replace(".", "/")
    return any(each.endswith((f"{path}.py", f"{path}/__init__.py")) for each in tree)


def _modules(files: Sequence[str], tree: Tree) -> list[str]:
    """Their dotted names; tests and set-up scripts are nothing that an example imports from."""
    own = (path for path in files if not paths.is_test(path) and not re.match(r"setup\.py|docs?/", path))
    return [name for path in own if (name := module_name(path, tree))]


def _home_of(name: str, tree: Tree, text: str) -> str | None:
    """The module that offers `name`: one that the issue mentions, else the outermost."""
    defines = re.compile(rf"^(?:(?:async def|def|class) {name}\b|{name} *[:=])", re.MULTILINE)
    exports = re.compile(rf"^from [\w.]+ import (?:\([^)]*|.*)\b{name}\b", re.MULTILINE)
    sources = {
        path: data.decode("utf-8", "replace") for path, data in tree.read_many(tree.grep([name], "*.py"))
    }
    homes = _modules([path for path, source in sources.items() if defines.search(source)], tree)
    if homes:
        packages = [
            path for path in sources if path.endswith("__init__.py") and exports.search(sources[path])
        ]
        homes += _modules(packages, tree)
    words = set(re.findall(r"\w+", text))
    return min(
        homes, key=lambda home: (home.rpartition(".")[2] not in words, home.count("."), home), default=None
    )
