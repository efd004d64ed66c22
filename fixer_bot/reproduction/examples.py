"""Running an issue's examples: on the base to settle what they must do, then on each candidate."""

from collections.abc import Sequence

from fixer_bot.issue.model import Example, Issue
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.evaluating import open_evaluator
from fixer_bot.reproduction.reproducing import Reproducer, Reproduction
from fixer_bot.reproduction.trial import Trial, trial_of
from fixer_bot.running.runner import Runner
from fixer_bot.running.worker.judging import displayed


def reproduce(runner: Runner, issue: Issue) -> Reproduction:
    """Run the issue's examples on the base, and settle what each must do."""

    def on_the_base() -> Reproduction:
        with open_evaluator(runner, runner.base) as evaluator:
            return Reproducer(evaluator, issue).reproduction()

    return runner.once(("examples", issue.examples), on_the_base)


def run_examples(runner: Runner, tree: Tree, examples: Sequence[Example]) -> Trial:
    """Whether examples that `reproduce` settled do what they should, in a fresh process."""
    with open_evaluator(runner, tree) as evaluator:
        return trial_of(examples, evaluator)


def results_shown(runner: Runner, tree: Tree, examples: Sequence[Example]) -> list[str]:
    """What each step gives, with no judgement of whether that is right."""
    with open_evaluator(runner, tree) as evaluator:
        return [displayed(result) for example in examples for result in evaluator.run(example)["steps"]]
