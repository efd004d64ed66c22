"""How `scope` judges real fixes, and other issues' fixes put beside them or in their place.

python -m benchmarks.scope DATA_FOLDER
"""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.swebench import (
    Row,
    by_release,
    index_folder,
    load_fixes,
    open_release,
    print_rates,
)
from fixer_bot.context import Context
from fixer_bot.errors import BadInput
from fixer_bot.issue.reading import parse_issue
from fixer_bot.locate.index import Index, with_index
from fixer_bot.locate.leads import Leads
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding
from fixer_bot.reviewers.scope.findings import judged
from fixer_bot.reviewers.scope.judging import ScopeJudge

Result = tuple[Row, str, bool]


def following(row: Row, rows: list[Row]) -> list[Row]:
    """The release's other fixes, from the next one round to the one before."""
    at = rows.index(row)
    return rows[at + 1 :] + rows[:at]


def touched_files(base: Tree, *patches: str) -> Change:
    """The patches, applied to just the files that they name: a static review reads no other of the candidate.

    Rewriting a whole release for each patch would take most of the run.
    """
    named = re.findall(r"(?m)^(?:--- a/|diff --git a/(?=.* b/))(.+?)(?: b/.*|\t.*)?$", "\n".join(patches))
    before = after = base.objects.tree({path: base[path] for path in named if path in base})
    for patch in patches:
        after = after.patched(patch.encode())
    return replace(Change.between(before, after), base=base)


class Release:
    """Reviews patches as `Scope` does, but reads each issue only once for all of them."""

    def __init__(self, context: Context, rows: list[Row], attempts: Sequence[dict[str, Any]]) -> None:
        self.context, self.rows, self.attempts = context, rows, attempts
        self.change = cache(partial(touched_files, context.base))

    def blocking(self, judge: ScopeJudge, *patches: str) -> list[Finding]:
        return [finding for finding in judged(self.change(*patches), self.context, judge) if finding.blocks]

    def results(self, index: Index) -> list[Result]:
        results = []
        for row in self.rows:
            judge = ScopeJudge(Leads(parse_issue(row.issue), index, {}))
            results += [(row, *each) for each in (*self.of_fixes(row, judge), *self.of_agents(row, judge))]
        return results

    def of_fixes(self, row: Row, judge: ScopeJudge) -> Iterator[tuple[str, bool]]:
        own, rest = self.blocking(judge, row.patch), following(row, self.rows)
        show(row, "real fix", own)
        yield "blocked: real fixes", bool(own)
        if len(row.files) > 1:
            yield "blocked: real fixes of several files", bool(own)
        if other := next((each for each in rest if not set(each.files) & set(row.files)), None):
            spliced = self.blocking(judge, row.patch, other.patch)
            yield "caught: spliced", any(finding.path in other.files for finding in spliced)
            yield "caught: alone", bool(self.blocking(judge, other.patch))
        if other := next((each for each in rest if each.files == row.files), None):
            try:
                yield (
                    "caught: spliced into the same file",
                    len(self.blocking(judge, row.patch, other.patch)) > len(own),
                )
            except BadInput:
                return  # both change the same lines

    def of_agents(self, row: Row, judge: ScopeJudge) -> Iterator[tuple[str, bool]]:
        for attempt in (each for each in self.attempts if each["id"] == row.id):
            kind = f"agents' {'right' if attempt['resolved'] else 'wrong'} patches"
            found = self.blocking(judge, attempt["patch"])
            show(row, f"{attempt['agent']}, {kind}", found)
            yield f"blocked: {kind}", bool(found)


def show(row: Row, author: str, findings: list[Finding]) -> None:
    if findings:
        print(f"{row.id} ({author}):", *sorted({f"{each.rule}={each.path}" for each in findings}), flush=True)


def main() -> None:
    folder = Path(sys.argv[1])
    with (folder / "agent_patches.jsonl").open(encoding="utf-8") as lines:
        attempts = [json.loads(line) for line in lines]
    results = []
    for requirement, rows in by_release(load_fixes(folder)).items():
        with open_release(requirement) as context:
            results += with_index(
                context.base, index_folder(requirement), Release(context, rows, attempts).results
            )
    print_rates(sorted(results, key=lambda result: result[1]))


if __name__ == "__main__":
    main()
