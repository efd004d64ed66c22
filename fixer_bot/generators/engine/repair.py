"""One repair: from a reproduced example to the candidates that survive it, weighed.

It ends by the work that it has done (see the worker's `metering.py`), and never by the clock: a busy machine
makes it slower, and changes nothing else. The clock can only cut it short, and then the report says so.
"""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from fixer_bot.behaviour.variations import Variation, variations
from fixer_bot.context import Context
from fixer_bot.events import Progress
from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.suspects.observed import Knowledge, Symptom, Trace, is_broken
from fixer_bot.generators.engine.suspects.ranking import Relevance, suspects
from fixer_bot.generators.engine.trying.bench import Bench
from fixer_bot.generators.engine.trying.candidate import UNPATCHED, Candidate
from fixer_bot.generators.engine.trying.connection import WorkerLost
from fixer_bot.generators.engine.trying.goal import Goal
from fixer_bot.generators.engine.trying.nearby_tests import NearbyTests
from fixer_bot.generators.engine.trying.scripts import PlainSteps
from fixer_bot.generators.engine.trying.search import Passing, Search
from fixer_bot.generators.engine.weighing.conduct import Conduct
from fixer_bot.generators.engine.weighing.decision import Standing
from fixer_bot.generators.engine.weighing.finalists import Finals
from fixer_bot.generators.engine.weighing.survivors import Survivors
from fixer_bot.generators.engine.weighing.vetting import Vetter
from fixer_bot.issue.model import Example
from fixer_bot.python.roles import roles_of
from fixer_bot.python.source import Source
from fixer_bot.repo import paths
from fixer_bot.running.testing.outcomes import file_of
from fixer_bot.running.worker.records import HANG
from fixer_bot.running.worker.search.records import TraceRecord
from fixer_bot.text import plural

# After the usual work, a search goes on only while that is likely to change its answer. Both were read off
# how much work found each right fix of the bugs that the engine was developed on.
_USUAL_WORK = 8.0
_MOST_WORK = 30.0
_LIKELY = 0.12  # a prior that is still worth the further work
_MARGIN = 3  # a leader must stand against untried candidates this many times as likely as they seem

_LEADS = 3
_MOST_FAILURES = 4
_MOST_FILES = 60
_TEST_FILES_BORROWED_FROM = 4
_WORK_OF_VARIATIONS = 0.35  # for each candidate that passes
_FEWEST_VARIATIONS = 60
_MOST_VARIATIONS = 160
_HANGING_VARIATIONS = 16  # where the example hangs, most of them do, and each is waited for


@dataclass(frozen=True)
class Problem:
    scripts: Sequence[PlainSteps]
    examples: Sequence[Example]
    failing: Sequence[str]  # the ids of the project's tests that are the example
    test_files: Sequence[str]
    relevance: Relevance

    @property
    def code(self) -> str:
        return "\n".join(
            step for script in self.scripts for at, step in enumerate(script.steps) if at not in script.fixed
        )

    @property
    def failures(self) -> list[str]:
        """What the failing tests said. The search runs them with plain assertions, which say nothing."""
        tests = (example for example in self.examples if example.kind == "pytest")
        return [check.was for test in tests for check in test.checks if check.broken][:_MOST_FAILURES]


@dataclass(frozen=True)
class SearchReport:
    standing: Standing
    sites: list[Site]
    variations: list[Variation]
    unpatched: Conduct
    tried: int
    broke_tests: int
    work: float
    is_cut_short: bool  # by the clock, so another run might have ended otherwise


@dataclass(frozen=True)
class Allowance:
    deadline: float = math.inf  # by `time.monotonic`
    effort: float = 1.0  # a factor on the work


class Repair:
    def __init__(self, context: Context, problem: Problem, bench: Bench, tests: NearbyTests) -> None:
        assert context.issue
        self._context, self._problem, self.bench, self._tests = context, problem, bench, tests
        self._unvetted = 0.0  # the highest prior of those that passed when the work was spent
        self._is_cut_short = False

        warm, fresh = bench.trace()
        if not any(map(is_broken, warm["checks"])):
            raise WorkerLost("the example fails on its own, but not in the process where edits are tried")
        symptom = Symptom.of(context.issue.text, problem.code, warm["checks"], problem.failures)
        tests.begin_profile(symptom.words)
        trace = Trace.of(warm, fresh["lines"] if fresh else ())
        self._known = Knowledge(self._editable(trace), trace, symptom, context.base)
        self._variations = self._varied()
        self._vetter = Vetter(bench, tests, self._known, self._variations)
        tests.finish_profile()
        self.sites = suspects(self._known, tests.reach, problem.relevance)
        goal = Goal(warm["checks"])
        self._search = Search(bench, goal, context.memory.edit_kinds)
        self._survivors = Survivors(bench, tests, self._vetter, goal)

    def run(self, allowance: Allowance) -> SearchReport:
        search, survivors = self._search, self._survivors
        vet, goes_on = partial(self._vet, allowance), partial(self._goes_on, allowance)
        self._context.emit(Progress(f"Searching {plural(len(self.sites), 'suspect statement')}"))
        search.add_sites(self.sites)
        search.run(vet, goes_on)
        if not survivors and self._may_work(allowance):
            for lead in search.leads(_LEADS):
                if not self._tests.breaks_a_test(lead):
                    search.add_sites(self._sites_after(lead), lead)
            search.run(vet, goes_on)
        survivors.test_the_leader(partial(self._has_time, allowance))
        standing = survivors.standing(self._untried)
        return SearchReport(
            standing=standing if self._is_cut_short else self._finals.held(standing),
            sites=self.sites,
            variations=self._variations,
            unpatched=self._vetter.unpatched,
            tried=search.tried,
            broke_tests=survivors.broke_tests,
            work=self._work,
            is_cut_short=self._is_cut_short,
        )

    def _sources(self, files: Sequence[str]) -> list[Source]:
        base = self._context.base
        present = (path for path in files if path in base and base[path].is_file)
        return list(filter(None, (Source.of(path, base.text(path)) for path in present)))

    def _editable(self, trace: Trace) -> dict[str, Source]:
        """The product's files that ran, and then those that were only loaded."""
        roles, excluded = roles_of(self._context.base), self._context.settings.exclude
        ran = [path for path, _ in (*trace.visits, *trace.raised)]
        files = [path for path in dict.fromkeys([*ran, *self.bench.paths]) if not roles.is_test(path)]
        files = [path for path in files if not paths.matches(path, excluded)]
        return {source.path: source for source in self._sources(files[:_MOST_FILES])}

    def _varied(self) -> list[Variation]:
        scripts = self._problem.scripts
        if not scripts:
            return []
        tests = self._sources(self._problem.test_files[:_TEST_FILES_BORROWED_FROM])
        if self._known.symptom.raised == HANG:
            most = _HANGING_VARIATIONS
        else:
            affordable = int(_WORK_OF_VARIATIONS / self.bench.cost_of(UNPATCHED))
            most = max(_FEWEST_VARIATIONS, min(_MOST_VARIATIONS, affordable))
        found = []
        for script in scripts:
            offered = variations(script.steps, tests, self._known.functions, 2 * _MOST_VARIATIONS)
            allowed = [variation for variation in offered if variation.changed not in script.fixed]
            found += allowed[: most // len(scripts)]
        return found

    @property
    def _finals(self) -> Finals:
        problem = self._problem

        def reaching(candidate: Candidate) -> list[str]:
            """Less the doctests."""
            return [test for test in self._tests.reaching(candidate) if file_of(test) in problem.test_files]

        assert self._context.runner
        return Finals(self._context.runner, problem.examples, problem.failing, reaching)

    @property
    def _work(self) -> float:
        return self.bench.work + self._tests.work + self._search.work

    @property
    def _untried(self) -> float:
        return max(self._search.best_left, self._unvetted)

    def _has_time(self, allowance: Allowance) -> bool:
        """Only ask when about to do something that the answer may depend on."""
        self._is_cut_short = time.monotonic() >= allowance.deadline
        return not self._is_cut_short

    def _may_work(self, allowance: Allowance) -> bool:
        return self._work < _MOST_WORK * allowance.effort and self._has_time(allowance)

    def _goes_on(self, allowance: Allowance) -> bool:
        self._context.emit(
            Progress(f"Trying edits: {self._search.tried} so far, {len(self._survivors)} pass")
        )
        is_wanted = self._work < _USUAL_WORK * allowance.effort or self._is_open(allowance)
        return is_wanted and self._may_work(allowance)

    def _is_open(self, allowance: Allowance) -> bool:
        standing = self._survivors.standing()
        if standing.has_a_leader:
            # A leader that is no likelier than the untried edits has yet to meet its rivals.
            return not replace(standing, untried=_MARGIN * self._untried).has_a_leader
        return self._search.best_left >= _LIKELY / allowance.effort

    def _vet(self, allowance: Allowance, passing: Passing) -> None:
        for candidate, outcome in sorted(passing, key=lambda passed: -passed[0].prior):
            if self._survivors.is_crowded_out(candidate) or not self._search.could_matter(candidate.prior):
                continue
            if not self._may_work(allowance):
                self._unvetted = max(self._unvetted, candidate.prior)
                continue
            self._survivors.admit(candidate, outcome)
            if self._survivors:
                self._search.raise_bar(self._survivors.standing().bar)

    def _sites_after(self, lead: Candidate) -> list[Site]:
        """The suspects of the failure that is left once a first edit is made."""
        record = self.bench.trace_after(lead)
        if record is None:
            return []
        _renumber(record, lead)
        symptom = Symptom.of(self._known.symptom.prose, self._problem.code, record["checks"])
        known = replace(self._known, trace=Trace.of(record), symptom=symptom)
        return suspects(known, self._tests.reach, self._problem.relevance)


def _renumber(trace: TraceRecord, lead: Candidate) -> None:
    """Give a trace of patched files the line numbers of the unpatched ones."""
    trace["lines"] = [row for row in trace["lines"] if row["visits"]]
    for row in trace["lines"]:
        row["line"] = lead.old_line(row["path"], row["line"])
    for error in filter(None, (check["error"] for check in trace["checks"])):
        error["frames"] = [(path, lead.old_line(path, line), name) for path, line, name in error["frames"]]
