"""What a change does to the text of its tests."""

import ast
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from fixer_bot.python import syntax
from fixer_bot.repo.change import FileChange
from fixer_bot.running.testing.outcomes import file_of, function_of


@dataclass(frozen=True)
class EditedTests:
    """`files` are the change's own test files and their helpers."""

    files: tuple[FileChange, ...]

    @cached_property
    def _old(self) -> dict[str, syntax.Function]:
        return {
            name: node
            for file in self.files
            for name, node in _functions(file.old_path, file.old_text).items()
        }

    @cached_property
    def _new(self) -> dict[str, syntax.Function]:
        return {
            name: node for file in self.files for name, node in _functions(file.path, file.new_text).items()
        }

    @cached_property
    def written(self) -> list[str]:
        """The ids of the functions that are new or edited."""
        return [
            name
            for name, node in self._new.items()
            if name not in self._old or ast.dump(node) != ast.dump(self._old[name])
        ]

    @cached_property
    def _written_names(self) -> set[tuple[str, str]]:
        return {(file_of(name), last_name(name)) for name in self.written}

    def is_written(self, test: str) -> bool:
        """Also where it is inherited from another class of its file."""
        function = function_of(test)
        if function in self._new:
            return function in self.written
        return (file_of(test), last_name(test)) in self._written_names

    def is_new(self, test: str) -> bool:
        return function_of(test) in self._new and function_of(test) not in self._old

    def corrects_what_the_issue_reports(self, test: str, failure: str, issue: str, *, is_fixed: bool) -> bool:
        """Whether an edit to a test only swaps the result that the issue calls wrong for the right one.

        The old `assert discounted(200, 10) == 220` now fails with "assert 180 == 220". The edit drops 220,
        and adds 180. Both stand in the issue, and in that failure, so they are results and not inputs.
        Where the issue's example is seen to be fixed, the issue need not spell out the new one.
        """
        old, new = self._old.get(function_of(test)), self._new.get(function_of(test))
        if old is None or new is None:
            return False
        dropped, added = _values(old) - _values(new), _values(new) - _values(old)
        if not all(_stands_in(value, issue) for value in dropped):
            return False
        was_the_wrong_result = any(_stands_in(value, failure) for value in dropped)
        is_the_right_one = any(_stands_in(value, failure) and _stands_in(value, issue) for value in added)
        return was_the_wrong_result and (is_the_right_one or is_fixed)


def last_name(test: str) -> str:
    return function_of(test).rpartition("::")[2]


def _functions(path: str, source: str) -> dict[str, syntax.Function]:
    module = syntax.parse(source) if path.endswith(".py") else None
    found = syntax.functions(module) if module else ()
    return {f"{path}::{name.replace('.', '::')}": node for name, node in found}


def _values(function: syntax.Function) -> Counter[str]:
    """Its constants apart from the docstring, and the errors that it names."""
    values: Counter[str] = Counter()
    for node in ast.walk(function):
        name = getattr(node, "id", None) or getattr(node, "attr", "")
        if isinstance(node, ast.Constant) and node.value != ast.get_docstring(function, clean=False):
            values[str(node.value)] += 1
        elif name.endswith(("Error", "Exception")):
            values[name] += 1
        elif name in ("assertTrue", "assertFalse", "assertIsNone"):
            values[name.removeprefix("assert").removeprefix("Is")] += 1
    return values


def _stands_in(value: str, text: str) -> bool:
    return re.search(rf"(?<![\w.]){re.escape(value)}(?!\w|\.\d)", text) is not None
