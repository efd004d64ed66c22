"""Blocks a change that causes a new type error, in whichever file.

The rest of the package is imported while mypy is already loading.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from fixer_bot.context import Context
from fixer_bot.python.roles import is_python
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding, Verdict
from fixer_bot.reviewers.diagnostics import python_files, reports
from fixer_bot.reviewers.types.launcher import launching


class Types:
    name = "types"

    def review(self, change: Change, context: Context) -> Verdict:
        changes_code = any(map(is_python, change.paths)) or python_files(change.candidate, change.paths)
        if not changes_code and not reports(context, self.name):
            return Verdict.skipped("no Python file changed")
        with launching(context) as launcher, ThreadPoolExecutor(1) as beside:
            launcher.stand_by()
            beside.submit(lambda: context.workspace.carried)  # git walks the whole checkout for these
            from fixer_bot.reviewers.types.judging import verdict_on

            return verdict_on(change, context, launcher)


def findings_in(tree: Tree, paths: Sequence[str], context: Context) -> list[Finding]:
    """All that mypy finds in some files, old or new, the codes that the issue reports included."""
    from fixer_bot.reviewers.types.judging import all_findings

    with launching(context) as launcher:
        return all_findings(tree, paths, context, launcher)
