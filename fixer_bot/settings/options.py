"""What a user can ask of a fix or a review: the command's flags, as data."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from fixer_bot.errors import BadInput
from fixer_bot.settings.project import REVIEWERS
from fixer_bot.settings.user import EFFORTS, SANDBOX_MODES, UserSettings
from fixer_bot.text import suggestion

MAX_REVISIONS = 3
MAX_CANDIDATES = 8
_ENGINE_TIME_LIMIT = 120.0
_ENGINE_WORK = {"none": 0.25, "minimal": 0.25, "low": 0.5, "high": 4.0, "xhigh": 8.0, "max": 16.0}
GENERATORS = ("builtin", "model", "agent")
AUTHORS = ("person", "agent")


@dataclass(frozen=True)
class Options:
    repo: Path | str = "."
    python: str | None = None
    agent: str | None = None
    model: str | None = None
    generator: str | None = None
    base_url: str | None = None
    critic: str | None = None
    min_score: float | None = None
    test: tuple[str, ...] = ()
    repro: str | None = None
    hint: str | None = None
    max_revisions: int = MAX_REVISIONS
    time_limit: float | None = None
    max_cost: float | None = None
    max_tokens: int | None = None
    sandbox: str | None = None
    allow_network: bool = False
    allow: tuple[str, ...] = ()
    tester: str | None = None  # "none" turns the independent test off
    candidates: int = 1
    effort: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.max_revisions <= MAX_REVISIONS:
            raise BadInput(f"--max-revisions must be from 0 to {MAX_REVISIONS}, not {self.max_revisions}")
        if not 1 <= self.candidates <= MAX_CANDIDATES:
            raise BadInput(f"--candidates must be from 1 to {MAX_CANDIDATES}, not {self.candidates}")
        if self.time_limit is not None and not self.time_limit > 0:
            raise BadInput(f"--time-limit must be above 0, not {self.time_limit}")
        for flag, limit in (("--max-cost", self.max_cost), ("--max-tokens", self.max_tokens)):
            if limit is not None and not limit >= 0:
                raise BadInput(f"{flag} must be 0 or more, not {limit}")
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise BadInput(f"--min-score must be from 0 to 1, not {self.min_score}")
        if self.sandbox not in (None, *SANDBOX_MODES):
            raise BadInput(
                f"there is no sandbox mode {self.sandbox!r}{suggestion(self.sandbox, SANDBOX_MODES)}"
            )
        if self.effort not in (None, *EFFORTS):
            raise BadInput(f"there is no effort {self.effort!r}{suggestion(self.effort, EFFORTS)}")
        if self.agent is not None and not self.agent.strip():
            raise BadInput("--agent is empty; give the command that edits the code")
        if self.agent and self.model and not self.generator:
            raise BadInput("give --agent or --model, or say in which order with --generator agent,model")

    def with_defaults(self, user: UserSettings) -> Self:
        """Fill what no flag gave from the user's own settings file."""
        chosen = bool(self.agent or self.model) and not self.generator
        agent = self.agent or (None if chosen else user.agent or None)
        model = self.model or (None if chosen else user.model or None)
        return replace(
            self,
            agent=agent,
            model=model,
            generator=self.generator or ("agent" if agent else "model" if model else "builtin"),
            critic=self.critic or user.critic or None,
            tester=self.tester or user.tester or None,
            effort=self.effort or user.effort or None,
            base_url=self.base_url or user.base_url or None,
            sandbox=self.sandbox or user.sandbox,
            allow_network=self.allow_network or user.allow_network,
        )


@dataclass(frozen=True)
class FixOptions(Options):
    dry_run: bool = False
    draft: bool = False
    out: Path | None = None
    add_test: bool = False
    require_evidence: bool = False
    require_proof: bool = False
    log_file: Path | None = None
    otel: bool = False
    base_commit: str | None = None  # start from this commit, not the working files, and write nothing


@dataclass(frozen=True)
class ReviewOptions(Options):
    staged: bool = False
    base: str | None = None
    patch: Path | str | None = None
    issue: Path | str | None = None
    only: tuple[str, ...] = ()
    run: bool = False
    since: str | None = None
    author: str = "person"

    def __post_init__(self) -> None:
        super().__post_init__()
        sources = (self.staged, self.base is not None, self.since is not None, self.patch is not None)
        if sum(sources) > 1:
            raise BadInput("give only one of --staged, --base, --since and --patch")
        if self.author not in AUTHORS:
            raise BadInput(f"--author names no author {self.author!r}{suggestion(self.author, AUTHORS)}")
        for name in self.only:
            if name not in REVIEWERS:
                raise BadInput(f"--only names no reviewer {name!r}{suggestion(name, REVIEWERS)}")
        if (self.test or self.repro) and not self.run:
            raise BadInput("--test and --repro run code, so they need --run")


def engine_work(effort: str | None) -> float:
    """A factor on how much the engine searches."""
    return _ENGINE_WORK.get(effort or "", 1.0)


def engine_time_limit(effort: str | None) -> float:
    """Where none is given."""
    return _ENGINE_TIME_LIMIT * max(1.0, engine_work(effort))


def names(*lists: str) -> tuple[str, ...]:
    """The words of comma-separated lists."""
    return tuple(name for each in lists for name in each.replace(",", " ").split())
