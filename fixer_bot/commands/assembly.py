"""From options to the parts of a run. Each part is imported only where it was asked for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from fixer_bot import events
from fixer_bot.budget import Budget
from fixer_bot.context import Context, Generator, Reviewer
from fixer_bot.errors import BadInput
from fixer_bot.repo.workspace import open_workspace
from fixer_bot.running.interpreter import find_interpreter
from fixer_bot.settings.options import GENERATORS, Options, names
from fixer_bot.settings.project import Settings, project_settings, suggestion, user_settings

if TYPE_CHECKING:
    from fixer_bot.issue.model import Issue
    from fixer_bot.models import Model
    from fixer_bot.repo.repository import Repository
    from fixer_bot.repo.tree import Tree


def budget_for(options: Options) -> Budget:
    return Budget(options.time_limit, options.max_cost, options.max_tokens)


@contextmanager
def open_context(
    repo: Repository,
    base: Tree,
    options: Options,
    budget: Budget,
    *,
    issue: Issue | None,
    run: bool,
    observers: list[events.Observer],
    settings: Settings | None = None,
) -> Iterator[Context]:
    """A context over `base`. Observers that are appended to the list later hear what follows."""
    settings = settings or project_settings(base)
    python = find_interpreter(repo.root, options.python)

    def emit(event: events.Event) -> None:
        event = _masked(event)
        for observer in observers:
            observer(event)

    with open_workspace(repo, base, settings.carry) as workspace:
        runner = None
        if run:
            from fixer_bot.running.runner import Runner

            sandbox = options.sandbox or "auto"
            runner = Runner(workspace, base, python, settings, budget, sandbox, options.allow_network)
        yield Context(repo, workspace, base, settings, python, budget, issue, runner, emit=emit)


def _masked(event: events.Event) -> events.Event:
    texts = [each.name for each in fields(event) if isinstance(getattr(event, each.name), str)]
    if not texts:
        return event
    from fixer_bot.secrets.masking import mask

    changes: dict[str, Any] = {name: mask(getattr(event, name)) for name in texts if name != "run"}
    return replace(event, **changes)


def generator_for(options: Options, budget: Budget) -> Generator:
    from fixer_bot.generators.chain import Chain

    chain = [_generator(name.lower(), options, budget) for name in names(options.generator or "")]
    if not chain:
        raise BadInput("--generator is empty; choose from " + ", ".join(GENERATORS))
    return chain[0] if len(chain) == 1 else Chain(chain)


def _generator(name: str, options: Options, budget: Budget) -> Generator:
    if name == "builtin":
        from fixer_bot.generators.engine import RepairEngine

        return RepairEngine()
    if name == "agent" and options.agent:
        from fixer_bot.generators.agent import Agent

        return Agent(options.agent)
    if name == "model" and options.model:
        from fixer_bot.generators.model import ModelGenerator

        return ModelGenerator(_connect(options.model, options, budget))
    if name in GENERATORS:
        raise BadInput(f"--generator names {name}, so --{name} is needed too")
    raise BadInput(f"--generator names no generator {name!r}{suggestion(name, GENERATORS)}")


def critic_for(options: Options, budget: Budget) -> list[Reviewer]:
    if not options.critic:
        if options.min_score is not None:
            raise BadInput("--min-score is the bar for the critic's score, so --critic is needed too")
        return []
    from fixer_bot.reviewers.critic import Critic

    return [Critic(_connect(options.critic, options, budget), options.min_score)]


def _connect(spec: str, options: Options, budget: Budget) -> Model:
    from fixer_bot.models import connect

    return connect(spec, options.base_url, user_settings().prices, budget)
