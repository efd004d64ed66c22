"""What an agent's work is compared with: the files at the turn's start, and the commits that it only fetched.

Asked to "pull, then fix the rounding", an agent leaves this history:

    start ── theirs ── fix      `theirs` is on a remote, and older than the turn

The base is then the files at the start, the person's uncommitted edits among them, with start..theirs merged
in. So only `fix`, and whatever the agent left uncommitted, is reviewed.
"""

import time

from fixer_bot.commands.hook.conversation import Turn
from fixer_bot.errors import CannotFinish
from fixer_bot.repo.merging import Conflict, merged
from fixer_bot.repo.repository import Repository
from fixer_bot.repo.tree import Tree

_MOST_FETCHED = 1000  # the newest stand for their ancestors, and all must fit on a command line


def start_turn(repo: Repository, agent: str, files: Tree) -> Turn:
    tips = repo.git.text("rev-parse", "--branches").split()
    return Turn(agent, str(repo.root), files.id, repo.commit("HEAD"), repo.branch, tips, time.time())


def base_of(turn: Turn, repo: Repository) -> Tree:
    head = repo.commit("HEAD")
    same_checkout = turn.root == str(repo.root)
    base = Tree(repo.objects, turn.tree) if same_checkout else repo.tree(turn.head or "HEAD")
    if head is None or turn.head is None or head == turn.head:
        return base
    footings = _commits_built_on(turn, repo)
    switched = turn.head not in footings and repo.branch != turn.branch
    for footing in footings:
        left_at = turn.head if switched else _merge_base(repo, turn.head, footing)
        switched = False  # any further footing was merged into that branch
        try:
            base = merged(repo.tree(left_at), repo.tree(footing), base)
        except Conflict as conflict:
            raise CannotFinish(
                f"commits that came in during the turn clash with the earlier {conflict}, so the agent's "
                f"edits can't be told apart; run `fixer-bot review --since {footing[:12]} --author agent`"
            ) from None
    return base


def _commits_built_on(turn: Turn, repo: Repository) -> list[str]:
    """The newest commits under HEAD that the agent didn't make."""
    known = [str(turn.head), *turn.tips]
    limits = (f"--max-count={_MOST_FETCHED}", f"--min-age={int(turn.started) - 1}")
    fetched = repo.git.text("rev-list", *limits, "--remotes", "--not", *known).split()
    return repo.git.text("merge-base", "--all", "HEAD", *known, *fetched, ok=(0, 1)).split()


def _merge_base(repo: Repository, start: str, footing: str) -> str:
    return repo.git.text("merge-base", start, footing, ok=(0, 1)) or start
