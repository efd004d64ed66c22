"""Which modules and names are public."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from fixer_bot import text
from fixer_bot.python.configuration import folders_above
from fixer_bot.python.modules import is_package_file, last_part, module_name, source_roots
from fixer_bot.python.roles import roles_of
from fixer_bot.reviewers.signatures.classes import Class
from fixer_bot.reviewers.signatures.modules import Definition, Module, is_main_guard

# Inside a package these are ordinary subpackages. The second kind may also be a package's own name.
_ASIDE = re.compile(r"scripts|bin|docs?|examples|benchmarks|test|\..*")
_MAYBE_ASIDE = re.compile(r"script|tools?|example|samples?|demos?|bench(mark)?|ci|notebooks|tasks")
_RUN_BY_A_TOOL = re.compile(
    r"(^|/)(setup|manage|noxfile|fabfile|dodo|__main__|(alembic|migrations)/env)\.py$"
    r"|(^|/)((alembic|migrations)/versions|management/commands)/"
)
_MIGRATION = re.compile(r"(?m)^(class Migration\b|def (upgrade|downgrade|forwards?|migrate)\()")
_WORD = re.compile(r"\w+(?: import \*)?")  # a star import counts as one
_EXPLICIT_EXPORT = re.compile(rb"\b(\w+) as \1\b")
_IMPORTED_AS = re.compile(r"\b(\w+) as (\w+)")
_ASSIGNED_TO = re.compile(r"\b(\w+) = (?:\w+\.)*(\w+)")


def has_api(module: Module) -> bool:
    """Tests, scripts and migrations are run, and not imported."""
    path, tree = module.path, module.project.tree
    if roles_of(tree).is_test(path) or _RUN_BY_A_TOOL.search(path) or module_name(path, tree) is None:
        return False
    folders = list(folders_above(path))
    if "/migrations/" in f"/{path}" and (_MIGRATION.search(module.source) or path.startswith("migrations/")):
        return False
    for folder, parent in pairwise(folders):
        name = folder.removeprefix(parent)[:-1]
        may_be_shipped = f"{folder}__init__.py" in tree and f"{parent}src" not in source_roots(tree)
        is_aside = _ASIDE.fullmatch(name) or (_MAYBE_ASIDE.fullmatch(name) and not may_be_shipped)
        if is_aside and f"{parent}__init__.py" not in tree:
            return False
    if f"{folders[0]}__init__.py" in tree:
        return True
    is_run = module.source.startswith("#!") or any(map(is_main_guard, module.body))
    return not is_run or module.listed is not None or _is_imported(module)


def _is_imported(module: Module) -> bool:
    tree = module.project.tree
    word = last_part(module.path)
    importing = re.compile(rf"""(?m)^\s*(from|import) .*\b{word}\b|py[-_]modules.*\b{word}\b""".encode())
    others = (path for path in tree.grep([word], "*.py", "*.toml", "*.cfg") if path != module.path)
    return any(importing.search(data) for _, data in tree.read_many(others))


@lru_cache(maxsize=256)
def is_public_module(module: Module) -> bool:
    name = module_name(module.path, module.project.tree) or "_"
    return not any(part.startswith("_") for part in name.split(".")) and has_api(module)


@lru_cache(maxsize=256)
def exports(module: Module) -> set[str]:
    """The names that a module offers, whether or not the module itself is public."""
    if module.listed is not None:
        return module.listed
    names = {name for name, nodes in module.names.items() if _is_offered(name, nodes[-1], module)}
    names |= {name for name in module.lazy if module.find(name)}
    names |= exports(module.stub) if module.stub else set()
    if module.is_package:
        starred = ((name, module.find(name)) for name in module.starred())
        names |= {
            name
            for name, found in starred
            if found and not isinstance(found.node, ast.Import | ast.ImportFrom)
        }
    return {name for name in names if not name.startswith("_") or name == "__version__"}


def _is_offered(name: str, node: ast.stmt, module: Module) -> bool:
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return True
    if any(alias.name == alias.asname == name for alias in node.names):
        return True
    if isinstance(node, ast.Import) or not (node.level or module.origin(node)):
        return False
    # A package imports its own parts to offer them, unless it has a use for them itself.
    is_own_part = module.path.rpartition("/")[0] in getattr(module.origin(node), "path", module.path)
    return module.is_package and (is_own_part or name not in _used_names(module))


@lru_cache(maxsize=16)
def _used_names(module: Module) -> set[str]:
    return {node.id for part in module.body for node in ast.walk(part) if isinstance(node, ast.Name)}


def public_names(definitions: Sequence[Definition]) -> Iterator[tuple[Module, str]]:
    """The public modules, each with a name in it, through which code outside reaches private definitions."""
    if not definitions:
        return
    tree = definitions[0].module.project.tree
    homes = {last_part(definition.module.path) for definition in definitions}
    found = tree.grep({definition.name for definition in definitions} | homes, "*.py", "*.pyi")
    sources = dict(tree.read_many(path for path in found if not roles_of(tree).is_test(path)))
    mentioning = {path: set(_WORD.findall(text.decode(data))) for path, data in sources.items()}
    exporting = {path: mentioning[path] for path, data in sources.items() if _may_export(path, data)}
    hidden_heirs = []
    for definition in definitions:
        yield from _exporters(definition, exporting)
        for heir in _heirs(definition, mentioning):
            if is_public_module(heir.module) and heir.name in exports(heir.module):
                yield heir.module, heir.name
            else:
                hidden_heirs.append(heir)
    seen = set(definitions)
    yield from public_names([heir for heir in dict.fromkeys(hidden_heirs) if heir not in seen])


def _may_export(path: str, source: bytes) -> bool:
    return is_package_file(path) or b"__all__" in source or _EXPLICIT_EXPORT.search(source) is not None


def _exporters(definition: Definition, candidates: dict[str, set[str]]) -> Iterator[tuple[Module, str]]:
    """`candidates` are the files that may export something, each with the words in it."""
    home, name = definition.module, definition.name
    packages = [f"{folder}__init__.py" for folder in folders_above(home.path)]
    star = f"{last_part(home.path)} import *"
    others = [path for path, words in candidates.items() if name in words or star in words]
    for path in dict.fromkeys([*reversed(packages), *others]):
        module = home.project.module(path)
        if module and module is not home and is_public_module(module):
            for alias in dict.fromkeys([name, *_aliases(module).get(name, ())]):
                if alias in exports(module) and module.find(alias) == definition:
                    yield module, alias


@lru_cache(maxsize=256)
def _aliases(module: Module) -> dict[str, list[str]]:
    """For each name, the others under which the module may offer it."""
    found = defaultdict(list)
    for name, alias in _IMPORTED_AS.findall(module.source):
        found[name].append(alias)
    for alias, name in _ASSIGNED_TO.findall(module.source):
        found[name].append(alias)
    for alias in module.lazy:
        if target := module.find(alias):
            found[target.name].append(alias)
    return found


def _heirs(definition: Definition, mentioning: dict[str, set[str]]) -> Iterator[Definition]:
    """A private class's methods are public in the public classes that inherit them."""
    if not definition.members:
        return
    paths = [path for path, words in mentioning.items() if definition.name in words]
    for module in filter(None, map(definition.module.project.module, paths)):
        for name, (*_, node) in module.names.items():
            heir = Definition(module, name, node)
            if isinstance(node, ast.ClassDef) and definition in Class(heir).lineage[1:]:
                yield heir
