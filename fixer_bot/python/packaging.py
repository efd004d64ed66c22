"""How a project is shipped: as a library or as an application, and with which entry points."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from fixer_bot import text
from fixer_bot.python.configuration import content, folders_above, section, table
from fixer_bot.python.modules import is_own, project_files
from fixer_bot.repo.tree import Tree

_NOT_A_PACKAGE = (("uv", "package"), ("poetry", "package-mode"), ("pdm", "distribution"))  # set to false
_DEPLOYMENT = re.compile(
    r"(Docker|Container|Proc)file(\..+)?|(docker-)?compose\.ya?ml|(app|serverless|render)\.ya?ml|fly\.toml"
)
_SERVERS = ("FastAPI", "Flask", "Starlette", "Litestar", "Quart", "Sanic")
_DJANGOS = ("get_wsgi_application", "get_asgi_application")
_SERVES = re.compile(rf"(?m)^ *\w+(: \w+)? = (\w+\.)?({'|'.join(_SERVERS + _DJANGOS)})\(".encode())
_TARGET = r"([\w.]+)(?: *: *([\w.]+))?"
_IN_INI = re.compile(rf"(?m)^\s*([\w.-]+) *= *{_TARGET} *(?:\[.*\])?\s*$")
_IN_SETUP = re.compile(r"""(?m)(?:["']|^\s+)([\w.-]+) *= *([\w.]+) *: *([\w.]+)""")


class ProjectKind(NamedTuple):
    """Nothing outside the repository imports an application. `why` is a phrase for `doctor`."""

    name: str
    why: str

    @property
    def is_application(self) -> bool:
        return self.name == "application"


class EntryPoint(NamedTuple):
    """`name = module:attribute`, as `file` declares it."""

    name: str
    module: str
    attribute: str
    file: str


def kind_of(base: Tree, setting: str = "auto", path: str = "") -> ProjectKind:
    """Of the project that holds `path`. It is a library unless something shows it to be an application."""
    if setting != "auto":
        return ProjectKind(setting, "the setting `kind` says so")
    projects = {posixpath.dirname(file) for file in project_files(base)}
    folder = next((above for above in folders_above(path) if above[:-1] in projects), "")
    return _inferred(base, folder)


def described(base: Tree, setting: str) -> str:
    """The kind of each project in the repository, with the reason."""
    folders = sorted({file.removesuffix(posixpath.basename(file)) for file in project_files(base)} | {""})
    kinds = {folder: kind_of(base, setting, folder) for folder in folders}
    others = [f"{folder}: {kind.name} ({kind.why})" for folder, kind in kinds.items() if kind != kinds[""]]
    return "; ".join([f"{kinds[''].name} ({kinds[''].why})", *others])


@lru_cache(maxsize=32)
def _inferred(base: Tree, folder: str) -> ProjectKind:
    document = table(base, f"{folder}pyproject.toml") or {}
    for tool, key in _NOT_A_PACKAGE:
        if _inside(document, "tool", tool).get(key) is False:
            return ProjectKind("application", f"[tool.{tool}] has {key} = false")
    if f"{folder}setup.py" in base or section(base, f"{folder}setup.cfg", "metadata"):
        return ProjectKind("library", "setuptools packages it")
    metadata = {**_inside(document, "project"), **_inside(document, "tool", "poetry")}
    is_built = "build-system" in document
    if is_built and metadata.keys() & {"classifiers", "urls", "keywords", "repository", "homepage"}:
        return ProjectKind("library", "pyproject.toml describes it for publishing")
    own = [path for path in base if path.startswith(folder) and is_own(path, base)]
    managed = next((path for path in own if posixpath.basename(path) == "manage.py"), None)
    deployed = next((path for path in own if _DEPLOYMENT.fullmatch(posixpath.basename(path))), None)
    runs = managed or _server_among(own, base)
    if runs and not is_built:
        return ProjectKind("application", f"{runs} runs it, and nothing packages it")
    if runs and deployed:
        return ProjectKind("application", f"{runs} runs it, and {deployed} deploys it")
    if deployed and not is_built and not metadata:
        return ProjectKind("application", f"{deployed} deploys it, and nothing packages it")
    return ProjectKind("library", "nothing shows it to be an application")


def _server_among(paths: list[str], base: Tree) -> str | None:
    mentioning = set(base.grep(_SERVERS + _DJANGOS, "*.py")).intersection(paths)
    return next((path for path, data in base.read_many(sorted(mentioning)) if _SERVES.search(data)), None)


def _inside(document: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    for key in keys:
        inner = document.get(key)
        document = inner if isinstance(inner, dict) else {}
    return document


def entry_points(tree: Tree) -> list[EntryPoint]:
    """The scripts and plug-ins that the repository's projects declare."""
    return [found for file in project_files(tree) for found in _declared_in(file, tree)]


def _declared_in(file: str, tree: Tree) -> Iterator[EntryPoint]:
    if file.endswith(".toml"):
        written = _as_ini(table(tree, file) or {})
    elif file.endswith(".cfg"):
        written = "\n".join((section(tree, file, "options.entry_points") or {}).values())
    else:
        written = text.decode(content(tree, file)).partition("entry_points")[2]
    pattern = _IN_SETUP if file.endswith(".py") else _IN_INI
    for name, module, attribute in pattern.findall(written):
        yield EntryPoint(name, module, attribute, file)


def _as_ini(document: Mapping[str, Any]) -> str:
    project, poetry = _inside(document, "project"), _inside(document, "tool", "poetry")
    groups = [_inside(project, "scripts"), _inside(project, "gui-scripts"), _inside(poetry, "scripts")]
    for plugins in (_inside(project, "entry-points"), _inside(poetry, "plugins")):
        groups += [_inside(plugins, name) for name in plugins]
    return "\n".join(f"{name} = {target}" for group in groups for name, target in group.items())
