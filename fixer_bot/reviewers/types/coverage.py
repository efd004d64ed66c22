"""Which files the project's own run of mypy reports on, by its configuration and its commands."""

from dataclasses import dataclass

from fixer_bot.context import Context
from fixer_bot.reviewers.own_commands import Commands, own_commands
from fixer_bot.reviewers.types import checkers
from fixer_bot.reviewers.types.mypy import Mypy
from fixer_bot.settings import rulebook


@dataclass(frozen=True)
class Coverage:
    mypy: Mypy
    context: Context

    def looks_at(self, path: str) -> bool:
        package = self.mypy.package(path)
        if package.config is None:
            return False
        if package.names_its_files:
            return package.covers(path) or self._commands(path).name(path)
        return package.covers(path) and self._commands(path).look_at(path)

    def passes_over(self, path: str) -> bool:
        """The project checks its types, and has chosen to leave this file out."""
        if self.mypy.package(path).config is None:
            has_another = bool(checkers.configured_for(path, self.context))
            is_left_out = checkers.is_left_out(path, self.context.base) or not self._commands(path).look_at(
                path
            )
            return has_another or is_left_out
        return not self.looks_at(path)

    def stands_in(self, path: str) -> bool:
        """The project configures another checker, and not mypy."""
        return self.mypy.package(path).config is None and checkers.is_configured(path, self.context.base)

    def leaves_to_others(self, path: str) -> bool:
        """Another checker of the project's looks at the file, and the project doesn't run mypy as well."""
        if self.mypy.package(path).config and self.mypy.is_projects_own:
            return False
        others = checkers.configured_for(path, self.context)
        return any(other.looks_at(path, self.context.base) for other in others)

    def reports(self, path: str, code: str) -> bool:
        return self.looks_at(path) and self._commands(path).report(path, code)

    def never_matters(self, path: str, code: str) -> bool:
        """A matter of style in a file that is left out."""
        return code in rulebook.document("types")["unconfigured"]["style"] and self.passes_over(path)

    def _commands(self, path: str) -> Commands:
        return own_commands(self.context.base, "mypy", self.mypy.package(path).folder)
