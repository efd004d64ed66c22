"""What a run here would use, and how to mend what is missing."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from importlib import metadata
from typing import Literal

from fixer_bot.commands import assembly
from fixer_bot.errors import FixerBotError
from fixer_bot.folders import cache_folder, user_settings_file
from fixer_bot.repo.hooks import is_hooked
from fixer_bot.repo.repository import Repository, open_repository
from fixer_bot.reviewers.policy import project_rules
from fixer_bot.reviewers.toolchain import site_packages
from fixer_bot.running.installation import inspect_installation
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.running.isolation import confinement
from fixer_bot.settings import project as settings
from fixer_bot.settings.options import Options
from fixer_bot.text import plural


@dataclass(frozen=True)
class Item:
    name: str
    found: str
    status: Literal["ok", "warning", "error"] = "ok"
    mend: str = ""


def diagnose(options: Options) -> list[Item]:
    """One part's failure is an item, and doesn't hide the others."""
    parts: dict[str, Callable[[Repository, Options], Iterator[Item]]] = {
        "repository": _repository,
        "python": _python,
        "settings": _settings,
        "generator": _generators,
        "sandbox": _sandbox,
    }
    items: list[Item] = []
    with open_repository(options.repo) as repo:
        for name, part in parts.items():
            try:
                items.extend(part(repo, options))
            except FixerBotError as error:
                items.append(Item(name, str(error), "error"))
    return items


def _repository(repo: Repository, options: Options) -> Iterator[Item]:
    yield Item("repository", f"{repo.root} ({repo.git.text('version')})")
    yield Item("cache", str(cache_folder()))
    if is_hooked(repo.location):
        yield Item("hook", "installed")
    else:
        yield Item("hook", "not installed", mend="To review each commit, run `fixer-bot init`.")
    repo.require_settled()


def _python(repo: Repository, options: Options) -> Iterator[Item]:
    python = find_interpreter(repo.root, options.python)
    installation = inspect_installation(python.executable, repo.root)
    found = f"{python.executable}, {'.'.join(map(str, installation.version))} ({python.origin})"
    if python.is_own:
        mend = "Install the project's dependencies into a .venv in the repository, or pass --python."
        yield Item("python", found, "warning", mend)
    else:
        yield Item("python", found)
    site = None if python.is_own else site_packages(python)
    for tool in ("mypy", "ruff", "pytest"):
        theirs = next(iter(metadata.distributions(name=tool, path=[str(site)])), None) if site else None
        if tool == "pytest" and installation.why_no_pytest:
            yield Item(tool, "missing, so no test can run", "warning", f"{installation.why_no_pytest}.")
        elif theirs:
            yield Item(tool, f"{theirs.version} (the project's)")
        else:
            yield Item(tool, f"{metadata.version(tool)} (fixer-bot's)")
    yield Item("detect-secrets", f"{metadata.version('detect-secrets')} (never verifies over the network)")


def _settings(repo: Repository, options: Options) -> Iterator[Item]:
    tree = repo.working()
    project = settings.project_settings(tree)
    yield Item("settings", _set_in(project))
    yield Item("rules", f"{plural(len(project_rules(tree)), 'rule')} of the project's own")
    if project != settings.project_settings(repo.tree("HEAD")):
        yield Item(
            "settings", "differ from HEAD's", "warning", "Commit them: `review` reads them from the base."
        )


def _set_in(chosen: settings.Settings | settings.UserSettings) -> str:
    defaults = type(chosen)()
    names = [
        each.name for each in fields(chosen) if getattr(chosen, each.name) != getattr(defaults, each.name)
    ]
    return (
        "; ".join(f"{name.replace('_', '-')} = {_shown(getattr(chosen, name))}" for name in names)
        or "defaults"
    )


def _shown(value: object) -> str:
    return repr(list(value) if isinstance(value, tuple) else value)


def _generators(repo: Repository, options: Options) -> Iterator[Item]:
    user = settings.user_settings()
    yield Item("your settings", f"{_set_in(user)} ({user_settings_file()})")
    options = options.with_defaults(user)
    budget = assembly.budget_for(options)
    yield Item("generator", assembly.generator_for(options, budget).name)
    if assembly.critic_for(options, budget):
        yield Item("critic", str(options.critic))


def _sandbox(repo: Repository, options: Options) -> Iterator[Item]:
    options = options.with_defaults(settings.user_settings())
    mechanism = "none" if options.sandbox == "off" else confinement.strongest()
    found = confinement.describe(mechanism, options.allow_network)
    if mechanism != "none" or options.sandbox == "off":
        yield Item("sandbox", found)
    else:
        linux = "Install bubblewrap, and allow unprivileged user namespaces."
        mend = linux if sys.platform == "linux" else "Run issues from strangers in a Linux container or VM."
        yield Item("sandbox", found, "error" if options.sandbox == "require" else "warning", mend)
