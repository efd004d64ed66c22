"""The shell lines that make a project's environment, with its own installer and lock file.

For a uv project with the groups `docs` and `test`:

    python -I -m venv "$RUNNER_TEMP/project"
    source "$RUNNER_TEMP/project/bin/activate"
    ...                                          uv, in an environment of its own
    uv sync --inexact --all-packages --frozen --group test

The checkout is left as it was, since it is the base of the fix.
"""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fixer_bot.forge.installing.project import Dependencies, Project, strings

# The files whose change outdates the cache of downloads.
LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock")
_FOR_TESTS = re.compile(r"(?i)(unit-?)?test(s|ing)?")
_FOR_DEVELOPMENT = re.compile(r"(?i)dev(el|elop|elopment)?|local")
_FOR_RUNNING = ("", "base", "common", "main")
_PYTEST = re.compile(r"(?i)(?<![\w-])pytest")


@dataclass(frozen=True)
class Steps:
    """`tool` is the requirement for an installer other than pip."""

    name: str
    commands: tuple[str, ...]
    tool: str = ""


def install_script(root: Path, projects: Sequence[Project], temporary: str) -> str:
    """`temporary` is the job's folder, as the shell spells it. fixer-bot's environment is already there."""
    lines = [f'python -I -m venv "{temporary}/project"', f'source "{temporary}/project/bin/activate"']
    plans = {project: steps_for(project) for project in projects}
    if tools := sorted({steps.tool for steps in plans.values() if steps.tool}):
        own, installer = f"{temporary}/fixer-bot/bin", f"{temporary}/installer"
        lines += [
            f'"{own}/python" -I -m venv --without-pip "{installer}"',
            f'"{own}/pip" --python "{installer}" install --quiet {shlex.join(tools)}',
            f'export PATH="$PATH:{installer}/bin"',
        ]
    for project, steps in plans.items():
        if project.folder == root:
            lines += steps.commands
        else:
            lines += [f"cd ./{shlex.quote(project.folder.name)}", *steps.commands, "cd .."]
    lines.append("python -I -c 'import pytest' 2> /dev/null || pip install --quiet pytest")
    return "\n".join(lines)


def steps_for(project: Project) -> Steps:
    """A lock file names the installer. Without one, so do settings that pip would not understand."""
    by_lock = {"uv.lock": _uv, "poetry.lock": _poetry, "pdm.lock": _pdm, "Pipfile.lock": _pipenv}
    for lock, steps in by_lock.items():
        if project.has(lock):
            return steps(project)
    if project.table("tool", "uv").keys() & {"workspace", "sources", "dev-dependencies"}:
        return _uv(project)
    if project.table("tool", "poetry").keys() & {"dependencies", "group", "dev-dependencies"}:
        return _poetry(project)
    if project.table("tool", "pdm", "dev-dependencies"):
        return _pdm(project)
    return _pipenv(project) if project.has("Pipfile") else _pip(project)


def _for_tests(declared: Iterable[Dependencies]) -> list[Dependencies]:
    """Those named for tests; if they lack pytest, also one that has it; else those for development."""
    declared = list(declared)
    chosen = [found for found in declared if _FOR_TESTS.fullmatch(found.name)]
    for_development = [found for found in declared if _FOR_DEVELOPMENT.fullmatch(found.name)]
    if not any(map(_has_pytest, chosen)):
        chosen += list(filter(_has_pytest, [*for_development, *declared]))[:1]
    return list(dict.fromkeys(chosen or for_development))


def _has_pytest(found: Dependencies) -> bool:
    return any(map(_PYTEST.search, found.requirements))


def _flags(chosen: Iterable[Dependencies], **flag_by_kind: str) -> list[str]:
    return [word for found in chosen for word in (flag_by_kind[found.kind], found.name)]


def _uv(project: Project) -> Steps:
    chosen = _for_tests([*project.groups(), *project.extras()])
    words = ["uv", "sync", "--inexact", "--all-packages", *_flags(chosen, group="--group", extra="--extra")]
    into = 'UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" UV_PYTHON="$VIRTUAL_ENV/bin/python"'
    version = str(project.value("tool", "uv", "required-version") or "")
    tool = f"uv=={version}" if version[:1].isdigit() else f"uv{version}"
    if project.has("uv.lock"):
        return Steps("uv, from uv.lock", (f"{into} {shlex.join(words)} --frozen",), tool)
    return Steps("uv", (f"{into} {shlex.join(words)}", "rm uv.lock"), tool)


def _poetry(project: Project) -> Steps:
    chosen = _for_tests([*project.groups(), *project.extras()])
    words = ["poetry", "install", "--no-interaction", *_flags(chosen, group="--with", extra="--extras")]
    commands = (
        f"{shlex.join(words)} --no-root",
        "poetry install --no-interaction --only-root || echo 'The project is not a package.'",
    )
    tool = f"poetry{project.value('tool', 'poetry', 'requires-poetry') or ''}"
    if project.has("poetry.lock"):
        return Steps("Poetry, from poetry.lock", commands, tool)
    return Steps("Poetry", (*commands, "rm poetry.lock"), tool)


def _pdm(project: Project) -> Steps:
    declared = [*project.groups(), *project.extras()]
    locked = re.search(r"(?m)^groups = (\[[^\]]*\])", project.text("pdm.lock"))
    if locked and project.has("pdm.lock"):  # PDM refuses a group that was not locked
        declared = [found for found in declared if f'"{found.name}"' in locked[1]]
    flags = _flags(_for_tests(declared), group="--group", extra="--group")
    into = 'PDM_PYTHON="$VIRTUAL_ENV/bin/python" PDM_CHECK_UPDATE=false'
    if project.has("pdm.lock"):
        return Steps("PDM, from pdm.lock", (f"{into} {shlex.join(['pdm', 'sync', *flags])}",), "pdm")
    return Steps("PDM", (f"{into} {shlex.join(['pdm', 'install', '--frozen-lockfile', *flags])}",), "pdm")


def _pipenv(project: Project) -> Steps:
    if project.has("Pipfile.lock"):
        return Steps("Pipenv, from Pipfile.lock", ("pipenv sync --dev",), "pipenv")
    return Steps("Pipenv", ("pipenv install --dev --skip-lock",), "pipenv")


def _pip(project: Project) -> Steps:
    files, extras = list(project.requirement_files()), list(project.extras())
    chosen = _for_tests([*project.groups(), *extras, *files])
    if not chosen:
        chosen = [found for found in project.lists_of_other_tools() if found.requirements][:1]
    for_running = [file for file in files if file.name in _FOR_RUNNING]
    # A command for each file, since one with hashes makes pip demand them of all.
    commands = [_pip_install("-r", file.path) for file in dict.fromkeys([*for_running, *chosen]) if file.path]
    commands += _the_project_itself(project, [found for found in chosen if found.kind == "extra"])
    for found in chosen:
        if found.kind == "group":
            commands += [_pip_install("pip>=25.1"), _pip_install("--group", found.name)]
        elif found.kind == "list":
            commands.append(_pip_install(*found.requirements))
    return Steps("pip", tuple(dict.fromkeys(commands)))


def _the_project_itself(project: Project, extras: Sequence[Dependencies]) -> list[str]:
    names = ",".join(dict.fromkeys(extra.name for extra in extras))
    editable = _pip_install("-e", f".[{names}]" if names else ".")
    if project.has("setup.py") or project.table("build-system"):
        return [editable]
    if not project.table("project"):
        return []
    # An application may declare its dependencies so, though it can't be built.
    needed = list(strings(project.value("project", "dependencies")))
    for extra in extras:
        needed += extra.requirements
    return [f"{editable} || {_pip_install(*needed) if needed else 'true'}"]


def _pip_install(*words: str) -> str:
    return shlex.join(["pip", "install", "--quiet", *words])
