"""A project's settings. They come from the base, so that no change can loosen its own review."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from fixer_bot import text
from fixer_bot.errors import BadInput
from fixer_bot.folders import user_settings_file
from fixer_bot.repo import paths
from fixer_bot.settings import rulebook, tables
from fixer_bot.settings.patterns import patterns
from fixer_bot.settings.roster import ROSTER
from fixer_bot.settings.tables import choice, positive, require, string, strings, tables_of, true_or_false
from fixer_bot.settings.user import UserSettings

if TYPE_CHECKING:
    from fixer_bot.repo.tree import Tree

Level = Literal["block", "warn", "off"]
REVIEWERS = tuple(ROSTER)


def _levels(value: Any) -> dict[str, str]:
    require(isinstance(value, dict), value, 'a table such as { lint = "warn" }')
    read_level = choice(*get_args(Level))
    return {_reviewer_or_rule(name): read_level(level) for name, level in value.items()}


def _reviewer_or_rule(written: str) -> str:
    name = written.strip().lower().removesuffix("/*")
    reviewer = name.partition("/")[0]
    if reviewer not in REVIEWERS:
        raise ValueError(f"names no reviewer {reviewer!r}{text.suggestion(reviewer, REVIEWERS)}")
    if name not in REVIEWERS and reviewer != "policy":  # whose rules the project names itself
        rules = rulebook.rules_of(reviewer)
        if not any(rule.covers(name) for rule in rules.values()):
            raise ValueError(f"names no rule {written!r}{text.suggestion(name, rules)}")
    return name


def _variables(value: Any) -> tuple[str, ...]:
    names = " ".join(strings(value)).replace(",", " ").split()
    for name in names:
        require("=" not in name, name.partition("=")[0] + "=...", "the names of variables alone")
    return tuple(re.sub(r"^\$\{?|\}$", "", name) for name in names)


@dataclass(frozen=True)
class Override:
    paths: Annotated[tuple[str, ...], patterns] = ()
    levels: Annotated[Mapping[str, Level], _levels] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.levels and not self.paths:
            raise ValueError("needs `paths`; levels for the whole project go under `levels`")


@dataclass(frozen=True)
class CheckCommand:
    """A further command that must pass, where any of `paths` changed (anywhere, if there are none)."""

    run: Annotated[str, string] = ""
    name: Annotated[str, string] = ""
    paths: Annotated[tuple[str, ...], patterns] = ()


def _checks(value: Any) -> tuple[CheckCommand, ...]:
    items = [value] if isinstance(value, str) else value
    require(isinstance(items, list), value, "a list of commands or tables")
    checks = tables_of(CheckCommand)([{"run": item} if isinstance(item, str) else item for item in items])
    require(all(check.run.strip() for check in checks), value, "commands, each given as `run`")
    return checks


@dataclass(frozen=True)
class Settings:
    exclude: Annotated[tuple[str, ...], patterns] = ()
    generated: Annotated[tuple[str, ...], patterns] = ()
    kind: Annotated[str, choice("auto", "library", "application")] = "auto"
    levels: Annotated[Mapping[str, Level], _levels] = field(default_factory=dict)
    overrides: Annotated[tuple[Override, ...], tables_of(Override)] = ()
    tests: Annotated[str, choice("related", "all")] = "related"
    test_command: Annotated[str, string] = ""
    test_timeout: Annotated[float, positive] = 300
    test_budget: Annotated[float, positive] = 30
    check_timeout: Annotated[float, positive] = 600
    pass_env: Annotated[tuple[str, ...], _variables] = ()
    carry: Annotated[tuple[str, ...], patterns] = ()
    setup: Annotated[tuple[str, ...], strings] = ()
    checks: Annotated[tuple[CheckCommand, ...], _checks] = ()
    issues: Annotated[str, string] = ""
    commit_author: Annotated[str, string] = ""
    commit_title: Annotated[str, string] = ""
    sign_off: Annotated[bool, true_or_false] = False

    def level(self, rule: str, path: str | None = None) -> Level | None:
        """The level set for a rule or reviewer: by path before project-wide, by rule before reviewer."""
        by_path = [one.levels for one in self.overrides if path and paths.matches(path, one.paths)]
        for levels in (*reversed(by_path), self.levels):
            for name in (rule.lower(), rule.partition("/")[0]):
                if name in levels:
                    return levels[name]
        return None

    def is_off(self, reviewer: str) -> bool:
        """Whether nothing that the reviewer finds could be shown."""
        set_to = set()
        for levels in (self.levels, *(override.levels for override in self.overrides)):
            set_to |= {level for name, level in levels.items() if name.partition("/")[0] == reviewer}
        return self.level(reviewer) == "off" and set_to == {"off"}


def project_settings(base: "Tree") -> Settings:
    """From `.fixer-bot.toml` if there is one, else `[tool.fixer-bot]` of `pyproject.toml`."""
    if ".fixer-bot.toml" in base:
        document = tables.read_toml(base.read(".fixer-bot.toml"), ".fixer-bot.toml")
        return _read(tables.own_table(document) or document, ".fixer-bot.toml")
    if "pyproject.toml" in base:
        data = base.read("pyproject.toml")
        # A broken pyproject.toml with nothing of ours in it must not stop the commit that mends it.
        if "fixer-bot" in tables.plain_key(text.decode_document(data)):
            table = tables.own_table(tables.read_toml(data, "pyproject.toml"))
            return _read({} if table is None else table, "pyproject.toml [tool.fixer-bot]")
    return Settings()


def _read(table: Any, source: str) -> Settings:
    users_own = set(map(tables.plain_key, UserSettings.__dataclass_fields__))
    if isinstance(table, dict):
        for key in table:
            if tables.plain_key(key) in users_own:
                advice = f"pass a flag, or set it in {user_settings_file()}"
                raise BadInput(f"{source}: a repository can't set {key!r}; {advice}")
    return tables.read_settings(Settings, table, source)
