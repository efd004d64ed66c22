"""Which modules and names are public."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from fixer_bot.python.modules import module_name
from fixer_bot.repo import paths
from fixer_bot.reviewers.signatures.classes import Class
from fixer_bot.reviewers.signatures.modules import Definition, Module, is_main_guard
from fixer_bot.reviewers.toolchain import folders_above

# Inside a package these are ordinary subpackages. The second kind may also be a package's own name.
_ASIDE = re.compile(r"scripts|bin|docs?|examples|benchmarks|test|\..*")
_MAYBE_ASIDE = re.compile(r"script|tools?|example|samples?|demos?|bench(mark)?|ci|notebooks")
_RUN_BY_A_TOOL = re.compile(
    r"(^|/)(setup|manage|noxfile|fabfile|dodo|__main__|(alembic|migrations)/env)\.py$"
    r"|(^|/)((alembic|migrations)/versions|management/commands)/"
)
_MIGRATION = re.compile(r"(?m)^(class Migration\b|def (upgrade|downgrade|forwards?|migrate)\()")


def has_api(module: Module) -> bool:
    """Tests, scripts and migrations are run, and not imported."""
    path, tree = module.path, module.project.tree
    if paths.is_test(path) or _RUN_BY_A_TOOL.search(path) or module_name(path, tree) is None:
        return False
    folders = list(folders_above(path))
    if "/migrations/" in f"/{path}" and (_MIGRATION.search(module.source) or path.startswith("migrations/")):
        return False
    for folder, parent in pairwise(folders):
        name, is_package = folder.removeprefix(parent)[:-1], f"{folder}__init__.py" in tree
        is_aside = _ASIDE.fullmatch(name) or (_MAYBE_ASIDE.fullmatch(name) and not is_package)
        if is_aside and f"{parent}__init__.py" not in tree:
            return False
    if f"{folders[0]}__init__.py" in tree:
        return True
    is_run = module.source.startswith("#!") or any(map(is_main_guard, module.body))
    return not is_run or module.listed is not None or _is_imported(module)


def _is_imported(module: Module) -> bool:
    tree = module.project.tree
    word = module.path.rpartition("/")[2].partition(".")[0]
    importing = re.compile(rf"""(?m)^\s*(from|import) .*\b{word}\b|py[-_]modules.*\b{word}\b""".encode())
    others = (path for path in tree.grep([word], "*.py", "*.toml", "*.cfg") if path != module.path)
    return any(importing.search(data) for _, data in tree.read_many(others))


def is_public_module(module: Module) -> bool:
    name = module_name(module.path, module.project.tree) or "_"
    return not any(part.startswith("_") for part in name.split(".")) and has_api(module)


def exports(module: Module) -> set[str]:
    """The names that a module offers, whether or not the module itself is public."""
    if module.listed is not None:
        return module.listed
    names = {name for name, nodes in module.names.items() if _is_offered(name, nodes[-1], module)}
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
    is_used = any(
        isinstance(each, ast.Name) and each.id == name for part in module.body for each in ast.walk(part)
    )
    is_own_part = module.path.rpartition("/")[0] in getattr(module.origin(node), "path", module.path)
    return module.is_package and (is_own_part or not is_used)


def exporters(definition: Definition) -> Iterator[tuple[Module, str]]:
    """The public modules that offer something defined elsewhere, each with its name for it."""
    home, project = definition.module, definition.module.project
    packages = [f"{folder}__init__.py" for folder in folders_above(home.path)]
    word = home.path.rpartition(".")[0].removesuffix("/__init__").rpartition("/")[2]
    mentioning = project.tree.grep([definition.name, word], "*.py")
    offering = re.compile(rf"__all__|\b{definition.name} as {definition.name}\b".encode())
    others = [
        path
        for path, data in project.tree.read_many(path for path in mentioning if not paths.is_test(path))
        if (path.endswith("__init__.py") or offering.search(data))
        and (definition.name.encode() in data or f"{word} import *".encode() in data)
    ]
    for module in filter(None, map(project.module, dict.fromkeys([*reversed(packages), *others]))):
        if module is not home and is_public_module(module):
            aliases = re.findall(
                rf"\b{definition.name} as (\w+)|\b(\w+) = (?:\w+\.)*{definition.name}\b", module.source
            )
            for name in dict.fromkeys([definition.name, *map("".join, aliases)]):
                if module.find(name) == definition and name in exports(module):
                    yield module, name


def public_heirs(definition: Definition) -> Iterator[tuple[Module, str]]:
    """A private class's methods are public in the public classes that inherit them."""
    project = definition.module.project
    mentioning = project.tree.grep([definition.name], "*.py") if definition.members else []
    for module in filter(None, (project.module(path) for path in mentioning if not paths.is_test(path))):
        for name, (*_, node) in module.names.items():
            heir = Definition(module, name, node)
            if isinstance(node, ast.ClassDef) and definition in Class(heir).lineage[1:]:
                is_public = is_public_module(module) and name in exports(module)
                yield from [(module, name)] if is_public else exporters(heir)
