"""Fits the weights of `locate` and `scope` to the issues that are not held out, and writes them.

python -m tools.fit DATA_FOLDER
"""

import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.regression import fit_choice, fit_odds
from benchmarks.scope import following
from benchmarks.swebench import Row, by_release, change_of, index_folder, load_fixes, open_release
from fixer_bot.issue.reading import parse_issue
from fixer_bot.locate import index, ranking
from fixer_bot.locate.leads import Leads
from fixer_bot.locate.signals import SignalReader
from fixer_bot.repo.change import Change
from fixer_bot.reviewers.scope import relevance
from fixer_bot.reviewers.scope.edits import LocalEdit, edits_of
from fixer_bot.reviewers.scope.grouping import Group, group_edits

OTHERS = 5
# The shares of real fixes to give up: as a whole, and for a further group of theirs.
BLOCKED_ALONE, BLOCKED_BESIDE = 0.02, 0.008


@dataclass
class Case:
    """An issue in its release, or in a `miniature` that holds only the files of its fix and of the others."""

    row: Row
    reader: SignalReader
    fix: Change
    others: list[Change]
    miniature: bool


@dataclass
class Trial:
    """A case's groups: those of its fix, and those that each other fix adds or would have alone."""

    case: Case
    judge: relevance.Relevance
    own: list[Group]
    foreign: list[list[Group]]


def load_cases(folder: Path, stack: ExitStack) -> Iterator[Case]:
    for requirement, rows in by_release(row for row in load_fixes(folder) if not row.held_out).items():
        context = stack.enter_context(open_release(requirement))
        database = stack.enter_context(
            closing(sqlite3.connect(index_folder(requirement) / index.FILE, timeout=600))
        )
        whole, changes = (
            index.Index(database, context.base, index_folder(requirement)),
            {row.id: change_of(context, row.patch) for row in rows},
        )
        for row in rows:
            issue, rest = parse_issue(row.issue), following(row, rows)
            others = [changes[each.id] for each in rest if not set(each.files) & set(row.files)][:OTHERS]
            beside = [changes[each.id] for each in rest if each.files == row.files][:1]
            yield Case(row, SignalReader(Leads(issue, whole, {})), changes[row.id], others + beside, False)
            wanted = {*row.files, *(path for other in others[:2] for path in other.paths)}
            tree = context.base.objects.tree(
                {path: context.base[path] for path in wanted if path in context.base}
            )
            yield Case(
                row,
                SignalReader(Leads(issue, index.Index(database, tree, index_folder(requirement)), {})),
                changes[row.id],
                others[:2],
                True,
            )


def edits_in(change: Change) -> list[LocalEdit]:
    return [edit for file in change.files for edit in edits_of(file) if not edit.is_layout]


def fit_locate(cases: list[Case]) -> ranking.Weights:
    symbols = []
    for case in cases:
        edits = edits_in(case.fix)
        for path in set(case.row.files) & case.reader.leads.index.files.keys():
            edited = {edit.home for edit in edits if edit.path == path and not edit.is_import}
            symbols.append([(each, symbol in edited) for symbol, each in case.reader.symbols(path).items()])
    weights = {"symbol": fit_choice(symbols, penalty=1, free={"function"})}
    files = []
    for case in cases:
        ranked = ranking.Ranking(case.reader, weights)
        files.append([(ranked.file_signals(path), path in case.row.files) for path in ranked.leads.shortlist])
    return weights | {"file": fit_choice(files, penalty=1, free={"test", "around", "size", "imports"})}


def trials_of(cases: list[Case], located: ranking.Weights, weights: ranking.Weights) -> Iterator[Trial]:
    for case in cases:
        is_rare, own = case.reader.leads.words.is_rare, edits_in(case.fix)
        places = {(edit.path, edit.symbol.name) for edit in own if edit.symbol.name}
        others = [edits_in(other) for other in case.others]
        foreign = [
            group_edits(edits, is_rare)
            for edits in others
            if not any((edit.path, edit.symbol.name) in places for edit in edits)
        ]
        judge = relevance.Relevance(ranking.Ranking(case.reader, located), weights)
        yield Trial(case, judge, group_edits(own, is_rare), foreign)


def lower_bar(weights: dict[str, float], worst: list[float], total: int, blocked: float) -> None:
    """Move the bias, so that only the `blocked` share of `total` real fixes falls below zero."""
    at = int(blocked * total)
    weights["bias"] = round(weights.get("bias", 0) - sum(sorted(worst)[at - 1 : at + 1]) / 2, 2)


def fit_scope(trials: list[Trial], weights: ranking.Weights) -> None:
    """Fills in `weights`, which the trials' judges already hold."""
    whole = [trial for trial in trials if not trial.case.miniature]
    for _ in range(2):  # which group of a fix is its best depends on the weights
        examples = [
            (trial.judge.signals(max(groups, key=trial.judge.alone)), groups is trial.own)
            for trial in trials
            for groups in (trial.own, *trial.foreign)
            if groups
        ]
        weights["alone"] = fit_odds(examples, penalty=1, free={"bias", "files"})
    best = [max(map(trial.judge.alone, trial.own)) for trial in whole if trial.own]
    lower_bar(weights["alone"], best, len(whole), BLOCKED_ALONE)

    examples = []
    for trial in trials:
        trial.own.sort(key=trial.judge.alone, reverse=True)
        further = [(group, trial.own[:at], True) for at, group in enumerate(trial.own) if at]
        further += [(group, trial.own, False) for groups in trial.foreign for group in groups if trial.own]
        examples += [(trial.judge.signals_beside(group, kept), right) for group, kept, right in further]
    weights["beside"] = fit_odds(examples, penalty=0.5, free={"bias", "best", "lines"})
    worst = [
        min(trial.judge.beside(group, trial.own[:at]) for at, group in enumerate(trial.own) if at)
        for trial in whole
        if len(trial.own) > 1
    ]
    lower_bar(weights["beside"], worst, len(whole), BLOCKED_BESIDE)


def save(file: Path, weights: ranking.Weights) -> None:
    file.write_text(json.dumps(weights, indent=2) + "\n")


def main() -> None:
    with ExitStack() as stack:
        cases = list(load_cases(Path(sys.argv[1]), stack))
        located = fit_locate([case for case in cases if not case.miniature])
        save(ranking.WEIGHTS, located)
        weights: ranking.Weights = {"alone": {"place": 1}}
        fit_scope(list(trials_of(cases, located, weights)), weights)
        save(relevance.WEIGHTS, weights)


if __name__ == "__main__":
    main()
