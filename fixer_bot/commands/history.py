"""What the hook would have said of a repository's recent commits."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fixer_bot import events
from fixer_bot.commands import assembly
from fixer_bot.errors import CannotFinish
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import Repository, open_repository
from fixer_bot.results import Review
from fixer_bot.reviewers import panel
from fixer_bot.secrets.masking import mask
from fixer_bot.settings.options import Options

_PATIENCE = 60  # seconds, after which no further commit is begun


@dataclass(frozen=True)
class PastCommit:
    id: str
    subject: str
    review: Review


def review_history(options: Options, count: int, on_event: events.Observer) -> list[PastCommit]:
    """The last commits under today's settings, oldest first: as many as there is time for.

    The hook is in place by now, so neither Ctrl-C nor a fault of the machine makes the command fail.
    """
    reviewed: list[PastCommit] = []
    try:
        reviewed.extend(_reviews(options, count, on_event))  # which keeps what came before a failure
    except (KeyboardInterrupt, CannotFinish, OSError) as error:
        on_event(events.Notice(mask(f"No further past commits were tried: {str(error) or 'interrupted'}")))
    return reviewed[::-1]


def _reviews(options: Options, count: int, on_event: events.Observer) -> Iterator[PastCommit]:
    with open_repository(options.repo) as repo:
        commits = _last_commits(repo, count)
        if not commits:
            return
        budget = assembly.budget_for(options)
        with assembly.open_context(
            repo, repo.working(), options, budget, issue=None, run=False, observers=[]
        ) as now:
            for number, (commit, parent, subject) in enumerate(commits, 1):
                on_event(events.Progress(f"Reviewing past commit {number} of {len(commits)}"))
                context = replace(now, base=repo.tree(parent), author="person")
                change = Change.between(context.base, repo.tree(commit))
                review = panel.review_change(change, context, panel.built_in())
                yield PastCommit(commit, mask(subject), review)
                if budget.cost.seconds > _PATIENCE:
                    break


def _last_commits(repo: Repository, count: int) -> list[list[str]]:
    """Id, parent and subject, newest first. A commit with no parent only seems to add a whole project."""
    if not count or repo.commit("HEAD") is None:
        return []
    chosen = ("--no-merges", "--min-parents=1", f"-{count}", "HEAD", "--")
    rows = repo.git.text("rev-list", "--no-commit-header", "--format=%h%x00%P%x00%s", *chosen)
    return [row.split("\0") for row in rows.split("\n") if row]


def blocking_rules(commits: list[PastCommit]) -> Counter[str]:
    """How many commits each rule would have blocked."""
    return Counter(
        rule for commit in commits for rule in sorted({each.rule for each in commit.review.blocking})
    )
