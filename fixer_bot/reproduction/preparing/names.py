"""Supplying the names that a snippet takes for granted.

    latex(Matrix([f(x)]))       from sympy import latex       the project's package offers it
                                from sympy import Matrix
                                f = Function("f")             as the project's doctests make it
                                from sympy.abc import x       as they import it

Whatever is left is looked for among the project's modules, and in the standard library.
"""

import ast
import builtins
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from fixer_bot import text as texts
from fixer_bot.issue.example.snippets import bound_names, callees, is_import, nodes_of
from fixer_bot.issue.model import Example, Step
from fixer_bot.python.import_order import Import
from fixer_bot.python.missing_imports import homes, imports_for
from fixer_bot.python.modules import module_name, own_packages
from fixer_bot.python.names import bound_as
from fixer_bot.python.roles import is_python
from fixer_bot.repo.tree import Tree

# Says which of some statements run without an error.
Probe = Callable[[Sequence[str]], list[bool]]

_DOCTEST_LINE = re.compile(
    r"(?m)^\s*>>> (from [\w.]+ import [\w, ]+|import [\w.]+ as \w+|[\w, ]+ = \w+\(.*\))$"
)
_DEFINITION = re.compile(r"(?m)^(async def|def|class) (\w+)")
_NAME_LIMIT = 40
_PACKAGE_LIMIT = 3
_SHORT_NAME = 2  # letters; such a name is a symbol or a loop's variable, and no module's definition is meant


def with_names(example: Example, tree: Tree, text: str, probe: Probe, usual: Sequence[str] = ()) -> Example:
    """`usual` are modules of a framework, whose names its users take for granted as well."""
    steps = [replace(step, source="pass") if _is_quotation(step, tree) else step for step in example.steps]
    code = "\n".join(step.source for step in steps)
    missing = _missing_names(steps)[:_NAME_LIMIT]
    packages = sorted(own_packages(tree), key=lambda name: name not in text.lower())[:_PACKAGE_LIMIT]
    # A project's own `Case` comes before its framework's.
    borrowed = [module for module in usual if module.partition(".")[0] not in packages]
    offered = _offered([*packages, *usual], missing, code, probe)
    lines: list[str] = []
    for name in missing:
        if name in offered and not (offered[name].module in borrowed and homes(name, tree)):
            lines.append(offered[name].statement)
        else:
            lines += _from_doctests(name, code, tree) or _from_modules(name, code, tree, text)
    first = next((index for index, step in enumerate(steps) if not step.prepares), 0)
    added = [Step(line, prepares=True) for line in dict.fromkeys(lines)]
    return replace(example, steps=tuple(steps)).with_steps_added({first: added})


def without_comparisons(example: Example, tree: Tree) -> Example:
    """A block that shows what another library does ("NumPy raises here") is run, and not judged."""
    blocks: dict[int, list[Step]] = defaultdict(list)
    for step in example.steps:
        if not step.prepares:
            blocks[step.block].append(step)
    foreign = set()
    for number, steps in blocks.items():
        imported = {_top_of(step.source) for step in steps if is_import(step.source)}
        if imported and imported.isdisjoint(_top_modules(tree)) and not _missing_names(steps):
            foreign.add(number)
    if foreign == blocks.keys():
        return example
    marked = (replace(step, prepares=True) if step.block in foreign else step for step in example.steps)
    return replace(example, steps=tuple(marked))


def imports_the_project(source: str, tree: Tree) -> bool:
    return is_import(source) and _top_of(source) in _top_modules(tree)


def _top_of(statement: str) -> str:
    """`shop` for `from shop.cart import Cart`."""
    return re.split(r"[\s.,]+", statement)[1]


@lru_cache(maxsize=2)
def _top_modules(tree: Tree) -> set[str]:
    return {(module_name(path, tree) or "").partition(".")[0] for path in tree if is_python(path)}


def _is_quotation(step: Step, tree: Tree) -> bool:
    """A pasted copy of the project's own definition, which would hide the real one."""
    defined = _DEFINITION.search(step.source) if step.quoted else None
    files = homes(defined[2], tree) if defined else []
    if not (defined and files):
        return False
    if defined[1] != "class":
        return True
    # People do call a class of their own `Group`, where the project has one too.
    lines = [line.strip() for line in step.source.split("\n") if line.strip()]
    return any(sum(line in tree.text(path) for line in lines) * 2 > len(lines) for path in files)


def _missing_names(steps: Sequence[Step]) -> list[str]:
    """In the order of use. A function's body may use what a later step binds."""
    ever_bound = {name for step in steps for name in bound_names(step.source)}
    known = {*dir(builtins), "__file__"}
    missing: dict[str, None] = {}
    for step in steps:
        known |= ever_bound if _DEFINITION.search(step.source) else bound_names(step.source)
        used = (node.id for node in nodes_of(step.source) if isinstance(node, ast.Name))
        missing.update((name, None) for name in used if name not in known and not name.startswith("_"))
    return list(missing)


def _offered(modules: Sequence[str], names: Sequence[str], code: str, probe: Probe) -> dict[str, Import]:
    """What can be imported from some modules. Only a run can tell, as they import with `*` or lazily."""
    names = [name for name in names if name not in sys.stdlib_module_names or _is_called(name, code)]
    imports = [Import(module, name) for name in names for module in modules]
    trials = [source for it in imports for source in _trials_of(it, code)]
    passed = probe(trials) if trials else []
    found: dict[str, Import] = {}
    # `models.Model` is Django's, though the project's package has a `models` too.
    for results in (passed[1::2], passed[::2]):
        for candidate, works in zip(imports, results, strict=True):
            if works:
                found.setdefault(candidate.name, candidate)
    return found


def _trials_of(candidate: Import, code: str) -> tuple[str, str]:
    """Whether it can be imported, and whether it also has the attributes that the code reads."""
    name = candidate.name
    lines = [candidate.statement]
    if _is_called(name, code):
        lines.append(f"assert callable({name})")
    reads = [f"assert hasattr({name}, {attribute!r})" for attribute in _attributes_read(name, code)]
    return "\n".join(lines), "\n".join([*lines, *reads])


def _attributes_read(name: str, code: str) -> list[str]:
    return list(dict.fromkeys(re.findall(rf"(?<![\w.]){name}\.(\w+)", code)))


def _is_called(name: str, code: str) -> bool:
    return re.search(rf"(?<![\w.]){name}\(", code) is not None


def _from_doctests(name: str, code: str, tree: Tree) -> list[str]:
    """The commonest way in which they bind a name. One that is called is rather made than imported."""
    bindings = _doctest_bindings(tree)
    ways = [line for line, _ in bindings.get(name, Counter()).most_common()]
    if len(name) <= _SHORT_NAME and _is_called(name, code):
        ways.sort(key=lambda line: not re.search(r"= \w*Func", line))
    for line in ways:
        makers = [bindings.get(maker) for maker in callees(line)]
        if all(makers):
            return [*(maker.most_common(1)[0][0] for maker in makers if maker), line]
    return []


@lru_cache(maxsize=2)
def _doctest_bindings(tree: Tree) -> dict[str, Counter[str]]:
    """By name, the lines that import it, or that make a thing of that name, as `x = Symbol("x")` does."""
    lines: Counter[str] = Counter()
    for _, data in tree.read_many(tree.grep([">>>"], "*.py", "*.rst", "*.md", "*.txt")):
        lines.update(_DOCTEST_LINE.findall(texts.decode(data)))
    importable = {*_top_modules(tree), *sys.stdlib_module_names}
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for line, count in lines.items():
        target, _, value = line.partition(" = ")
        if value and re.fullmatch(rf"""\w+\(['"]{target}['"]\)""", value):
            found[target][line] += count
        for node in nodes_of(line) if not value else ():
            # Manuals also import from a `myapp` that doesn't exist.
            if isinstance(node, ast.Import | ast.ImportFrom) and _top_of(line) in importable:
                for alias in node.names:
                    found[bound_as(alias)][Import.of(node, alias).statement] += count
    return dict(found)


def _from_modules(name: str, code: str, tree: Tree, text: str) -> list[str]:
    if len(name) == 1:
        return []
    attributes = _attributes_read(name, code)
    found = imports_for(name, tree, attributes=attributes, is_called=_is_called(name, code), mentioned=text)
    if not found:
        return []
    lines = [found[0].statement]
    if found[0] == Import(name):  # which doesn't bring `shop.cart` with `shop`
        modules = {module_name(path, tree) for path in tree if f"{name}/" in path}
        lines += [
            f"import {name}.{attribute}" for attribute in attributes if f"{name}.{attribute}" in modules
        ]
    return lines
