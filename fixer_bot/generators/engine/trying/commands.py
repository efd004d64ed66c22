"""Trying candidates on an example that is a shell command, which needs real files and a process each time."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from fixer_bot.context import Context
from fixer_bot.generators.engine.trying.bench import Observed, Outcome, Place, Result
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.issue.model import Example
from fixer_bot.locate.ranking import Location
from fixer_bot.python import syntax
from fixer_bot.reproduction.examples import run_examples

_LOCATED = 6


class CommandBench:
    """`Bench`, but slow and blind to values. Where no lines were seen, the issue's words choose them."""

    round_size = 2
    seconds = 0.2

    def __init__(
        self,
        context: Context,
        examples: Sequence[Example],
        executed: Mapping[str, Collection[int]],
        locations: Sequence[Location],
    ) -> None:
        self.cpu_seconds = 0.0
        self.base = [Result(False, "")]
        self._context, self._examples = context, examples
        self._begun: Sequence[Candidate] = ()
        self._lines = [(path, line) for path, lines in executed.items() for line in sorted(lines)]
        for location in () if self._lines else locations[:_LOCATED]:
            tree = syntax.parse(context.base.text(location.path)) if location.symbol else None
            for name, function in syntax.functions(tree) if tree else ():
                if name == location.symbol:
                    self._lines += [(location.path, line) for line in syntax.lines_of(function)]
        self.paths = list(dict.fromkeys(path for path, _ in self._lines))

    def trace(self, candidate: Candidate, wrong: list[str]) -> tuple[dict[str, Any], None]:
        blank = {"visits": 1, "steps": [0], "values": {}, "echo": False}
        check = {"relation": "passes", "value": "", "firm": True}
        return {
            "lines": [{"path": path, "line": line, **blank} for path, line in self._lines],
            "returns": {},
            "types": {},
            "classes": [],
            "results": [{"holds": False, "shown": "", "check": check, "step": 0, "error": None}],
        }, None

    def begin(self, candidates: Sequence[Candidate]) -> None:
        self._begun = candidates

    def outcomes(self) -> list[Outcome]:
        started = time.monotonic()
        outcomes = [self._outcome(candidate) for candidate in self._begun]
        self.cpu_seconds += (time.monotonic() - started) / 2
        return outcomes

    def _outcome(self, candidate: Candidate) -> Outcome:
        assert self._context.runner
        if any("__visit__" in text or syntax.parse(text) is None for text in candidate.texts.values()):
            return None
        tree = candidate.applied_to(self._context.base)
        return [Result(run_examples(self._context.runner, tree, self._examples).passed, "")]

    def observe(self, candidate: Candidate, scripts: list[list[str]], place: Place | None) -> Observed:
        return [], []
