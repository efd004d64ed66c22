"""One repair: from a reproduced example to the candidates that survive it, weighed."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fixer_bot.behaviour.variations import Variation, variations
from fixer_bot.context import Context
from fixer_bot.events import Progress
from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.edits.twins import twins_of
from fixer_bot.generators.engine.suspects.observed import Knowledge, Symptom, Trace, is_broken
from fixer_bot.generators.engine.suspects.ranking import Relevance, suspects
from fixer_bot.generators.engine.trying.bench import Bench, Outcome, Result, WorkerLost
from fixer_bot.generators.engine.trying.candidate import Candidate
from fixer_bot.generators.engine.trying.commands import CommandBench
from fixer_bot.generators.engine.trying.search import Goal, Search
from fixer_bot.generators.engine.trying.suite import Suite
from fixer_bot.generators.engine.weighing import decision
from fixer_bot.generators.engine.weighing.decision import Survivor
from fixer_bot.generators.engine.weighing.vetting import Vetter
from fixer_bot.python.source import Source
from fixer_bot.repo import paths
from fixer_bot.text import plural

# Seconds of work. After the first, a search goes on only while that is likely to change its answer.
_USUAL_SECONDS, _MOST_SECONDS = 15.0, 40.0
_LIKELY = 0.12
_LEADS = 3
_CROWDED = 0.003
_MOST_FILES = 60
_SECONDS_OF_VARIATIONS = 0.3


@dataclass(frozen=True)
class Findings:
    """What a search found. `answers` are groups of candidates that behave alike, best first."""

    answers: list[list[Survivor]]
    sites: list[Site]
    variations: list[Variation]
    tried: int
    broke_tests: int
    unseen: float  # the prior of the likeliest candidate that there was no time for

    @property
    def is_complete(self) -> bool:
        return not self.unseen


@dataclass(frozen=True)
class Problem:
    code: str
    scripts: Sequence[Sequence[str]]  # the examples that can be varied
    test_files: Sequence[str]
    relevance: Relevance


def sources_in(context: Context, files: Sequence[str]) -> list[Source]:
    present = (path for path in files if path in context.base and context.base[path].is_file)
    return [source for path in present if (source := Source.of(path, context.base.text(path)))]


class Repair:
    def __init__(self, context: Context, problem: Problem, bench: Bench | CommandBench, suite: Suite) -> None:
        self._context, self._problem, self.bench, self._suite = context, problem, bench, suite
        self._survivors: list[Survivor] = []
        self._broke_tests = 0
        self._unvetted = 0.0
        self._vetted: Counter[Site] = Counter()
        self._started = time.process_time()

        wrong = [result.shown for result in bench.base if not result.holds]
        warm, fresh = bench.trace(Candidate(), wrong)
        if not any(map(is_broken, warm["results"])):
            raise WorkerLost("the example fails on its own, but not in the process where edits are tried")
        assert context.issue
        symptom = Symptom.of(context.issue.text, problem.code, warm["results"])
        suite.begin_profile(symptom.words)
        trace = Trace.from_json(warm, fresh["lines"] if fresh else ())
        files = dict.fromkeys([*(path for path, _ in (*trace.visits, *trace.raised)), *bench.paths])
        editable = [
            p for p in files if not paths.is_test(p) and not paths.matches(p, context.settings.exclude)
        ]
        sources = sources_in(context, editable[:_MOST_FILES])
        self._known = Knowledge({source.path: source for source in sources}, trace, symptom)
        self._goal = Goal(
            [Result(result["holds"], result["shown"]) for result in warm["results"]],
            [result["check"]["firm"] for result in warm["results"]],
        )
        self._variations = self._varied()
        self._vetter = Vetter(bench, suite, self._known, self._variations)
        suite.finish_profile()
        self.sites = suspects(self._known, suite, problem.relevance)
        self._search = Search(bench, self._goal, context.memory.edit_kinds)

    def _varied(self) -> list[Variation]:
        scripts = self._problem.scripts
        tests = sources_in(self._context, self._problem.test_files[:4]) if scripts else []
        most = max(70, min(160, int(_SECONDS_OF_VARIATIONS / self.bench.seconds)))
        return [
            each
            for steps in scripts
            for each in variations(steps, tests, self._known.functions, most // len(scripts))
        ]

    @property
    def cpu_seconds(self) -> float:
        """Roughly the time that the work so far takes on an idle machine."""
        return self.bench.cpu_seconds + self._suite.cpu_seconds + (time.process_time() - self._started) / 2

    def run(self, deadline: float, *, is_patient: bool) -> Findings:
        """A patient search has been given more time than usual, and also spends it on unlikely edits."""
        search = self._search

        def has_time() -> bool:
            return time.monotonic() < deadline and (is_patient or self.cpu_seconds < _MOST_SECONDS)

        def goes_on() -> bool:
            self._context.emit(Progress(f"Trying edits: {search.tried} so far, {len(self._survivors)} pass"))
            return has_time() and (self.cpu_seconds < _USUAL_SECONDS or self._is_open(is_patient))

        self._context.emit(Progress(f"Searching {plural(len(self.sites), 'suspect statement')}"))
        search.add_sites(self.sites)
        search.run(partial(self._vet, has_time), goes_on)
        if not self._survivors and has_time():
            for lead in search.leads(_LEADS):
                if not self._suite.broken_by(lead):
                    search.add_sites(self._sites_after(lead), lead)
            search.run(partial(self._vet, has_time), goes_on)
        self._survivors = decision.with_red_tests_counted(self._survivors)
        self._settle()
        answers = decision.answers(self._survivors)
        return Findings(answers, self.sites, self._variations, search.tried, self._broke_tests, self._unseen)

    @property
    def _unseen(self) -> float:
        return max(self._search.best_left, self._unvetted)

    def _is_open(self, is_patient: bool) -> bool:
        groups = decision.answers(self._survivors)
        if groups and decision.is_decided(groups, unseen=0):
            # A leader that is no likelier than the untried edits has yet to meet its rivals.
            return not decision.is_decided(groups, 3 * self._unseen)
        return is_patient or self._search.best_left >= _LIKELY

    def _sites_after(self, lead: Candidate) -> list[Site]:
        """The suspects of the failure that is left once a first edit is made."""
        fresh = self.bench.trace(lead, [])[1]
        if fresh is None:
            return []
        assert self._context.issue
        symptom = Symptom.of(self._context.issue.text, self._problem.code, fresh["results"])
        known = replace(self._known, trace=Trace.from_json(_renumbered(fresh, lead)), symptom=symptom)
        return suspects(known, self._suite, self._problem.relevance)

    def _vet(self, has_time: Callable[[], bool], passing: list[tuple[Candidate, Outcome]]) -> None:
        for candidate, outcome in sorted(passing, key=lambda each: -each[0].prior):
            # Where edit after edit passes, the example says little about that statement.
            site = candidate.edits[-1].site
            is_crowded_out = candidate.prior < _CROWDED * self._vetted[site] ** 2
            if is_crowded_out or not self._search.could_matter(candidate.prior):
                continue
            self._vetted[site] += 1
            if not has_time():
                self._unvetted = max(self._unvetted, candidate.prior)
            elif survivor := self._survivor(candidate, outcome):
                self._survivors.append(survivor)
                self._search.raise_bar(decision.worth_trying(self._survivors))

    def _survivor(self, candidate: Candidate, outcome: Outcome) -> Survivor | None:
        if not self._suite.broken_by(candidate, known_only=True):
            survivor = self._vetter.survivor(candidate, self._goal.kept(outcome, firm=False))
            # One that only repeats a better one's answer is tested if it ever comes to lead.
            leaders = [group[0] for group in decision.answers([*self._survivors, survivor])]
            if survivor not in leaders or not self._suite.broken_by(candidate):
                return survivor
        self._broke_tests += 1
        return None

    def _settle(self) -> None:
        """Give the leader the tests that there was no time to give everyone, and its twin sites."""
        for _ in range(4):
            leader = max(self._survivors, key=lambda each: each.weight, default=None)
            if leader is None or leader.weight < decision.NONE_OF_THEM:
                return
            if not self._suite.broken_by(leader.candidate, thorough=True):
                self._add_twins(leader)
                return
            left = [each for each in self._survivors if each is not leader]
            left = [each for each in left if not self._suite.broken_by(each.candidate, known_only=True)]
            self._broke_tests += len(self._survivors) - len(left)
            self._survivors = left

    def _add_twins(self, leader: Survivor) -> None:
        edit, *others = leader.candidate.edits
        wider = Candidate((edit, *twins_of(edit)), leader.candidate.prior)
        if others or len(wider.edits) == 1 or wider.overlaps:
            return
        self.bench.begin([wider])
        (outcome,) = self.bench.outcomes()
        survivor = self._survivor(wider, outcome) if self._goal.is_met(outcome) else None
        if survivor and survivor.weight >= 0.8 * leader.weight and survivor.mended >= leader.mended:
            # It is the leader's answer carried further, so it takes the leader's place, just ahead of it.
            factors = leader.factors | {"twin sites": 1.01}
            self._survivors.append(replace(leader, candidate=wider, factors=factors))


def _renumbered(trace: dict[str, Any], lead: Candidate) -> dict[str, Any]:
    """A trace of patched files, with the line numbers of the unpatched ones."""
    texts = {edit.site.source.path: edit.site.source.text for edit in lead.edits}

    def number(path: str, line: int) -> int:
        for start, end, new in lead.splices.get(path, ()):
            first = texts[path].count("\n", 0, start) + 1
            if line > first:
                line = max(first, line - new.count("\n") + texts[path].count("\n", start, end))
        return line

    for row in trace["lines"]:
        row["line"] = number(row["path"], row["line"])
    for frame in (frame for each in trace["results"] if each["error"] for frame in each["error"]["frames"]):
        frame[1] = number(frame[0], frame[1])
    return trace | {"lines": [row for row in trace["lines"] if row["visits"]]}
