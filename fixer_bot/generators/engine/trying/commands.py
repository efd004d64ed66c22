"""Trying candidates on an example that is a shell command, which needs real files and a process each time."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from fixer_bot.generators.engine.suspects.observed import Line
from fixer_bot.generators.engine.trying.bench import CheckOutcome, ExampleOutcome
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.issue.model import Example
from fixer_bot.locate.ranking import Location
from fixer_bot.python import syntax
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import run_examples
from fixer_bot.running.runner import Runner
from fixer_bot.running.worker.search.records import (
    VISIT,
    CheckRun,
    FunctionPlace,
    LineRecord,
    TraceRecord,
    VariationRuns,
)

_MOST_LOCATED = 6
_COMMAND = 0.25  # the work of one run: a command's own can't be counted, so this is that of starting Python


class CommandBench:
    """A `Bench` that is slow, and blind to values. Where no lines were seen, `locate` chooses them."""

    def __init__(
        self,
        runner: Runner,
        examples: Sequence[Example],
        executed: Mapping[str, Collection[int]],
        locations: Sequence[Location],
    ) -> None:
        self._runner, self._examples = runner, examples
        self._begun: Sequence[Candidate] = ()
        self._lines = [(path, line) for path, lines in executed.items() for line in sorted(lines)]
        if not self._lines:
            self._lines = list(_lines_at(locations[:_MOST_LOCATED], runner.base))
        self.work = 0.0
        self.paths = list(dict.fromkeys(path for path, _ in self._lines))

    def cost_of(self, candidate: Candidate) -> float:
        return _COMMAND

    def trace(self) -> tuple[TraceRecord, None]:
        check = CheckRun(
            holds=False, shown="", timed_out=False, step=0, relation="passes", value="", firm=True, error=None
        )
        lines = [
            LineRecord(path=path, line=line, visits=1, steps=[0], values={}, returns_wrong=False)
            for path, line in self._lines
        ]
        return TraceRecord(checks=[check], lines=lines, returns={}, types={}, classes=[], work=0), None

    def trace_after(self, candidate: Candidate) -> None:
        return None

    def begin(self, candidates: Sequence[Candidate]) -> None:
        self._begun = candidates

    def outcomes(self) -> list[ExampleOutcome]:
        return [self._outcome(candidate) for candidate in self._begun]

    def _outcome(self, candidate: Candidate) -> ExampleOutcome:
        if any(VISIT in text or syntax.parse(text) is None for text in candidate.texts.values()):
            return []
        self.work += _COMMAND
        tree = candidate.applied_to(self._runner.base)
        return [CheckOutcome(run_examples(self._runner, tree, self._examples).passed, "")]

    def observe(
        self, candidate: Candidate, scripts: list[list[str]], function: FunctionPlace | None
    ) -> VariationRuns | None:
        return None


def _lines_at(locations: Sequence[Location], base: Tree) -> Iterator[Line]:
    for location in locations:
        module = syntax.parse(base.text(location.path)) if location.symbol else None
        if module is None:
            continue
        for name, function in syntax.functions(module):
            if name == location.symbol:
                yield from ((location.path, line) for line in syntax.lines_of(function))
