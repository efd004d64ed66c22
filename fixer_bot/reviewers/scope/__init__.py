"""Blocks what a change does that the issue didn't ask for.

The issue says that `mean([])` should return 0. The change guards `mean`, adds an import that the guard
needs, rewords `label`, and adds a line to the changelog.

    edits       cuts it into four edits: one for each function, or place outside any
    purposes    three of them are to code, and one to a changelog
    grouping    the import joins the guard, since one needs the other; `label` stands alone
    necessity   where the example may run: it fails without the first group, and passes without the second
    judging     else the issue decides: by `closeness` in a small repository, by `relevance` in a large one
    companions  the changelog goes with the fix
    findings    one finding, at the hunk in `label`
"""

from fixer_bot.context import Context
from fixer_bot.repo.change import Change
from fixer_bot.results import Verdict


class Scope:
    name = "scope"

    def review(self, change: Change, context: Context) -> Verdict:
        if context.issue is None:
            return Verdict.skipped("no issue was given")
        # Most commits have no issue, and their hook shouldn't load the search.
        from fixer_bot.reviewers.scope.findings import find_out_of_scope

        return Verdict(tuple(find_out_of_scope(change, context, context.issue)))
