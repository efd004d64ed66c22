"""What a conversation's tools work on, and the shape of a tool."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from fixer_bot.context import Context
from fixer_bot.models import Tool
from fixer_bot.models.chat import Json
from fixer_bot.models.prompts import description
from fixer_bot.repo.tree import Tree

_JSON_TYPES = {str: "string", int: "integer"}
_CHARACTERS_A_TOKEN = 2  # low, since `room` is counted in our own generous tokens


class Misuse(Exception):
    """A request that can't be carried out, in words for the model that made it."""


@dataclass
class Desk:
    """The model's copy of the project. Only trees are changed, never a file of the user's."""

    context: Context
    tree: Tree
    room: int  # for one result, in tokens
    in_view: list[str] = field(default_factory=list)  # what an edit that names no file may mean

    @property
    def characters(self) -> int:
        """How long one result may be."""
        return _CHARACTERS_A_TOKEN * self.room


@dataclass(frozen=True)
class Action:
    """A tool, with the function that carries it out. Its description is in `prompts/tools.toml`."""

    name: str
    run: Callable[..., str]
    required: dict[str, type] = field(default_factory=dict)
    optional: dict[str, type] = field(default_factory=dict)
    described_as: str = ""

    @property
    def tool(self) -> Tool:
        kinds = self.required | self.optional
        properties = {name: {"type": _JSON_TYPES[kind]} for name, kind in kinds.items()}
        schema = {"type": "object", "properties": properties, "required": list(self.required)}
        return Tool(self.name, description(self.described_as or self.name), schema)

    def arguments(self, given: Json | None) -> Json:
        """The arguments that a model gave, if they are what the tool takes."""
        kinds = self.required | self.optional
        usage = f"{self.name} takes: " + (", ".join(kinds) or "no arguments")
        if given is None:
            raise Misuse(f"The arguments are not a JSON object. {usage}.")
        given = {name: value for name, value in given.items() if value is not None}
        if unknown := given.keys() - kinds.keys():
            raise Misuse(f"There is no argument {min(unknown)}. {usage}.")
        if missing := self.required.keys() - given.keys():
            raise Misuse(f"The argument {min(missing)} is missing. {usage}.")
        return {name: _as(kinds[name], name, value) for name, value in given.items()}


def _as(kind: type, name: str, value: Any) -> Any:
    if kind is int and str(value).isdecimal():
        return int(str(value)[:9])
    if kind is str and isinstance(value, str) and "\0" not in value:
        return value.encode("utf-8", "replace").decode()
    raise Misuse(f"The argument {name} must be of type {_JSON_TYPES[kind]}.")
