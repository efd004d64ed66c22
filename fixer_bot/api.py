"""The two functions of the Python API."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from fixer_bot import events
from fixer_bot.context import Generator, Reviewer
from fixer_bot.results import FixResult, Review


def fix(
    issue: Path | str,
    *,
    repo: Path | str = ".",
    python: Path | str | None = None,
    generator: Generator | None = None,
    reviewers: Sequence[Reviewer] = (),
    on_event: events.Observer | None = None,
    agent: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    critic: str | None = None,
    tester: str | None = None,
    candidates: int = 1,
    effort: str | None = None,
    test: str | Sequence[str] = (),
    repro: str | None = None,
    hint: str | None = None,
    max_revisions: int = 3,
    time_limit: float | None = None,
    max_cost: float | None = None,
    max_tokens: int | None = None,
    dry_run: bool = False,
    draft: bool = False,
    add_test: bool = False,
    require_evidence: bool = False,
    require_proof: bool = False,
    sandbox: str | None = None,
) -> FixResult:
    """Do what `fixer-bot fix` does for the issue in a file. `reviewers` join the built-in ones."""
    from fixer_bot.commands.fix import run_fix
    from fixer_bot.issue.reading import read_issue
    from fixer_bot.settings.options import FixOptions

    options = FixOptions(
        repo=repo,
        python=None if python is None else str(python),
        agent=agent,
        model=model,
        base_url=base_url,
        critic=critic,
        tester=tester,
        candidates=candidates,
        effort=effort,
        test=_several(test),
        repro=repro,
        hint=hint,
        max_revisions=max_revisions,
        time_limit=time_limit,
        max_cost=max_cost,
        max_tokens=max_tokens,
        dry_run=dry_run,
        draft=draft,
        add_test=add_test,
        require_evidence=require_evidence,
        require_proof=require_proof,
        sandbox=sandbox,
    )
    observer = on_event or events.ignore
    return run_fix(read_issue(issue), options, generator=generator, reviewers=reviewers, on_event=observer)


def review(
    repo: Path | str = ".",
    *,
    staged: bool = False,
    base: str | None = None,
    since: str | None = None,
    author: str = "person",
    patch: Path | str | None = None,
    issue: Path | str | None = None,
    only: str | Sequence[str] = (),
    run: bool = False,
    allow: str | Sequence[str] = (),
    python: Path | str | None = None,
    reviewers: Sequence[Reviewer] = (),
    on_event: events.Observer | None = None,
) -> Review:
    """Do what `fixer-bot review` does. `reviewers` join the built-in ones."""
    from fixer_bot.commands.review import run_review
    from fixer_bot.settings.options import ReviewOptions, names

    options = ReviewOptions(
        repo=repo,
        python=None if python is None else str(python),
        staged=staged,
        base=base,
        since=since,
        author=author,
        patch=patch,
        issue=issue,
        only=names(*_several(only)),
        run=run,
        allow=names(*_several(allow)),
    )
    return run_review(options, reviewers=reviewers, on_event=on_event or events.ignore)


def _several(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
