"""What a run here would use, and how to mend what is missing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from importlib import metadata
from typing import Literal

from fixer_bot.commands import assembly
from fixer_bot.errors import CannotFinish, FixerBotError
from fixer_bot.folders import cache_folder, user_settings_file
from fixer_bot.python import packaging
from fixer_bot.repo.hooks import is_hooked
from fixer_bot.repo.repository import Repository, open_repository
from fixer_bot.reviewers.policy import project_rules
from fixer_bot.reviewers.toolchain import site_packages
from fixer_bot.running.installation import inspect_installation
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.running.isolation import confinement
from fixer_bot.running.isolation.obstacles import why_no_isolation
from fixer_bot.running.testing.suite import CURE, Suite, is_convincing, suite_of
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import Options
from fixer_bot.settings.project import Settings, project_settings
from fixer_bot.settings.user import UserSettings, user_settings
from fixer_bot.text import plural

_MOST_PACKAGES = 6
_FILES_TRIED = 3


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
        "tests": tried_tests,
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
            yield Item(tool, "missing", mend=f"If the tests need it: {installation.why_no_pytest}.")
        elif theirs:
            yield Item(tool, f"{theirs.version} (the project's)")
        else:
            yield Item(tool, f"{metadata.version(tool)} (fixer-bot's)")
    yield Item("detect-secrets", f"{metadata.version('detect-secrets')} (never verifies over the network)")


def _settings(repo: Repository, options: Options) -> Iterator[Item]:
    tree = repo.working()
    project = project_settings(tree)
    yield Item("settings", _set_in(project))
    yield Item("kind", packaging.described(tree, project.kind))
    yield Item("rules", f"{plural(len(project_rules(tree)), 'rule')} of the project's own")
    if project != project_settings(repo.tree("HEAD")):
        yield Item(
            "settings", "differ from HEAD's", "warning", "Commit them: `review` reads them from the base."
        )


def _set_in(chosen: Settings | UserSettings) -> str:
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
    user = user_settings()
    yield Item("your settings", f"{_set_in(user)} ({user_settings_file()})")
    options = options.with_defaults(user)
    budget = assembly.budget_for(options)
    yield Item("generator", assembly.generator_for(options, budget).name)
    if assembly.critic_for(options, budget):
        yield Item("critic", str(options.critic))


def _sandbox(repo: Repository, options: Options) -> Iterator[Item]:
    options = options.with_defaults(user_settings())
    mechanism = "none" if options.sandbox == "off" else confinement.strongest()
    found = confinement.describe(mechanism, options.allow_network)
    if mechanism != "none" or options.sandbox == "off":
        yield Item("sandbox", found)
    else:
        mend = f"To isolate code: {why_no_isolation()}."
        yield Item("sandbox", found, "error" if options.sandbox == "require" else "warning", mend)


def tried_tests(repo: Repository, options: Options) -> Iterator[Item]:
    """For each package: the runner that was found, and how a few of its tests fare under it."""
    options = options.with_defaults(user_settings())
    budget = assembly.budget_for(options)
    base = repo.working_bytes()
    with assembly.open_context(repo, base, options, budget, issue=None, run=True, observers=[]) as context:
        assert context.runner
        suite = suite_of(context.runner)
        packages = suite.by_package(list(suite.files(base)))
        if context.settings.test_command:
            packages = {"": packages.get("", [])}
        if not packages:
            yield Item("tests", "none found", "warning", "If there are some, set `test-command`.")
        cure = CURE
        for package, files in list(packages.items())[:_MOST_PACKAGES]:
            found, works = _tried(suite, package, files)
            if works:
                yield Item("tests", found)
            else:
                yield Item("tests", found, "warning", cure)
                cure = ""  # it is the same for each package
        if len(packages) > _MOST_PACKAGES:
            yield Item("tests", f"{plural(len(packages) - _MOST_PACKAGES, 'more package')}, not tried")
        suite.remember()


def _tried(suite: Suite, package: str, files: list[str]) -> tuple[str, bool]:
    """What was found, and whether the tests can be run."""
    spread = files[:: max(1, len(files) // _FILES_TRIED)][:_FILES_TRIED]
    try:
        run = suite.try_runners(package, spread)
    except CannotFinish as error:
        return mask(str(error)), False
    passed, failed = run.having("passed"), run.having("failed")
    found = f"`{suite.command_of(files)}`, {plural(len(files), 'test file')}"
    if package:
        found += f" in {package}"
    found += f"; in a short trial {len(passed)} passed and {len(failed)} failed"
    if is_convincing(run):
        return found, True
    cause = mask(run.cause_of([*failed, *run.having("skipped")])).split("\n")[0]
    return f"{found}: {cause}", False
