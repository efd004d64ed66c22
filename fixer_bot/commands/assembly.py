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
from fixer_bot.secrets.lookup import looking_in
from fixer_bot.settings.options import GENERATORS, FixOptions, Options, names
from fixer_bot.settings.project import Settings, project_settings
from fixer_bot.settings.user import user_settings
from fixer_bot.text import suggestion

if TYPE_CHECKING:
    from fixer_bot.generators.model.tester import Tester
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

    with open_workspace(repo, base, settings.carry) as workspace, looking_in(base):
        runner = None
        if run:
            from fixer_bot.running.runner import Runner

            sandbox = options.sandbox or "auto"
            runner = Runner(workspace, base, python, settings, budget, sandbox, options.allow_network)
        context = Context(repo, workspace, base, settings, python, budget, issue, runner, emit=emit)
        if run or settings.checks:  # the project's code may print a secret, or a piece of one
            from fixer_bot.reviewers.secrets.learning import learn_surroundings

            learn_surroundings(context)
        yield context


def _masked(event: events.Event) -> events.Event:
    texts = [field.name for field in fields(event) if isinstance(getattr(event, field.name), str)]
    if not texts:
        return event
    from fixer_bot.secrets.masking import mask

    changes: dict[str, Any] = {name: mask(getattr(event, name)) for name in texts if name != "run"}
    return replace(event, **changes)


def generator_for(options: Options, budget: Budget) -> Generator:
    from fixer_bot.generators.chain import Chain

    chain = [_drafter(name, options, budget) for name in names(options.generator or "")]
    if not chain:
        raise BadInput("--generator is empty; choose from " + ", ".join(GENERATORS))
    if options.candidates > 1 and all(generator.name == "builtin" for generator in chain):
        raise BadInput("--candidates needs a model or an agent; the engine always weighs all that it finds")
    generator = chain[0] if len(chain) == 1 else Chain(chain)
    if isinstance(options, FixOptions) and options.add_test and (tester := _tester(options, budget)):
        from fixer_bot.generators.shipping import WithIndependentTests

        return WithIndependentTests(generator, tester.write)
    return generator


def _drafter(name: str, options: Options, budget: Budget) -> Generator:
    if options.candidates == 1 or name.lower() == "builtin":
        return _generator(name, options, budget)
    from fixer_bot.generators.candidates import Candidates

    return Candidates([_generator(name, options, budget) for _ in range(options.candidates)])


def _generator(name: str, options: Options, budget: Budget) -> Generator:
    if spec := _model_named(name, options):
        from fixer_bot.generators.model import ModelGenerator

        return ModelGenerator(_connect(spec, options, budget))
    name = name.lower()
    if name == "builtin":
        from fixer_bot.generators.engine import RepairEngine

        return RepairEngine(options.effort)
    if name == "agent" and options.agent:
        from fixer_bot.generators.agent import Agent

        return Agent(options.agent)
    if name in GENERATORS:
        raise BadInput(f"--generator names {name}, so --{name} is needed too")
    raise BadInput(f"--generator names no generator {name!r}{suggestion(name, GENERATORS)}")


def _model_named(generator: str, options: Options) -> str | None:
    if ":" in generator:
        return generator
    return options.model if generator.lower() == "model" else None


def critic_for(options: Options, budget: Budget) -> list[Reviewer]:
    """The reviewers that ask a model: the critic, and the independent test."""
    reviewers: list[Reviewer] = []
    if options.critic:
        from fixer_bot.reviewers.critic import Critic

        reviewers.append(Critic(_connect(options.critic, options, budget), options.min_score))
    elif options.min_score is not None:
        raise BadInput("--min-score is the bar for the critic's score, so --critic is needed too")
    if tester := _tester(options, budget):
        from fixer_bot.reviewers.independent import Independent

        reviewers.append(Independent(tester.write))
    return reviewers


def _tester(options: Options, budget: Budget) -> Tester | None:
    """The model that was named for it; in `fix`, failing that, the last that writes patches."""
    spec = options.tester
    if spec is None and isinstance(options, FixOptions):
        fixers = [_model_named(name, options) for name in names(options.generator or "")]
        spec = next(filter(None, reversed(fixers)), None)
    if spec is None or spec.lower() == "none":
        return None
    from fixer_bot.generators.model.tester import Tester

    return Tester(_connect(spec, options, budget), is_required=options.tester is not None)


def _connect(spec: str, options: Options, budget: Budget) -> Model:
    from fixer_bot.models import connect

    return connect(spec, options.base_url, user_settings().prices, budget, options.effort)
