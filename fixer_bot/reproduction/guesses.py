"""What is probably wanted, where no sentence says so plainly.

    print(simplify(a - b))
    The output is `-0.5*x + 0.5*x`. How do I get 0? Seen on 1.1.1.

`0` is the only value in the issue that the step could give and doesn't. A patch that makes it so has hardly
done that by chance, and is proven. One that gives something else may be right all the same, and is only
warned. Where several values are left, none is used.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations

from fixer_bot.issue.example.snippets import bound_names, nodes_of
from fixer_bot.issue.model import Check
from fixer_bot.reproduction.observation import Observation
from fixer_bot.reproduction.readings import is_an_input, reading_of
from fixer_bot.reproduction.shown import is_shown, loosely
from fixer_bot.reproduction.targets import Targets

_CONTRAST_LIMIT = 20  # steps


def only_one(guesses: Sequence[Check]) -> Check | None:
    distinct = {(guess.step, guess.relation, loosely(guess.value), guess.part): guess for guess in guesses}
    return next(iter(distinct.values())) if len(distinct) == 1 else None


def from_mentions(seen: Observation, wrong: Sequence[int]) -> Iterator[Check]:
    """The values that the issue merely mentions, as results for the steps that give what it shows."""
    mentions = [
        expectation
        for expectation in seen.example.expectations
        if expectation.strength == "possible" and expectation.relation != "raises"
        if not is_an_input(expectation.value, seen.example)
        if not any(is_shown(expectation.value, seen.results[index]) for index in seen.outcomes)
    ]
    for expectation, index in Targets(seen).of(mentions):
        is_for_one_step = index in wrong and expectation.relation != "prints"
        if is_for_one_step and (guess := reading_of(expectation, index, seen)):
            yield guess


def from_contrast(seen: Observation, wrong: Sequence[int]) -> Iterator[Check]:
    """Two ways to work on the same data that are shown to disagree: they should probably agree."""
    shown = [index for index in seen.confirmed if not seen.results[index]["error"]][-_CONTRAST_LIMIT:]
    data = {index: _data_of(index, seen) for index in shown}
    for first, second in combinations(shown, 2):
        if not data[first] or data[first] != data[second] or seen.did(first) == seen.did(second):
            continue
        blamed = [index for index in (first, second) if seen.steps[index].blamed]
        if len(blamed) == 1 and blamed[0] in wrong:
            right = second if blamed[0] == first else first
            yield Check(blamed[0], "gives", seen.did(right), broken=True, firm=False)
        else:
            yield Check(second, "same", other=first, broken=True, firm=False)


def _data_of(index: int, seen: Observation) -> set[str]:
    """The constants and imported values that a step works on, also through the variables that it reads."""
    data: set[str] = set()
    needed: set[str] = set()
    for earlier in range(index, -1, -1):
        source = seen.steps[earlier].source
        made = bound_names(source) & needed if seen.results[earlier]["assigned"] else set()
        if earlier == index or made:
            nodes = list(nodes_of(source))
            called = [node.func for node in nodes if isinstance(node, ast.Call)]
            names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
            needed = (needed - made) | {name.id for name in names if isinstance(name.ctx, ast.Load)}
            data |= {repr(node.value) for node in nodes if isinstance(node, ast.Constant)}
    return data | needed
