"""How a reporter's prompt may have shown values. The way that gives the issue's outputs is kept."""

import re
from collections.abc import Iterator

from fixer_bot.issue.model import Example, Step
from fixer_bot.python.modules import own_packages
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.shown import DRAWN
from fixer_bot.running.worker.session import DISPLAY

_AS_SQL = "lambda value: getattr(value, 'query', None) or repr(value)"
_IN_A_NOTEBOOK = (
    "lambda value: [getattr(value, f'_repr_{form}_', str)() for form in ('html', 'latex', 'svg', 'markdown')]"
    " and repr(value)"
)


def other_displays(example: Example, tree: Tree, text: str) -> Iterator[Example]:
    """The example once for each display that its issue hints at."""
    displays = []
    if "SELECT " in text and "django_site" in example.source:
        displays.append(_AS_SQL)
    if re.search(r"IPython/core/formatters|_repr_[a-z]+_", text):
        displays.append(_IN_A_NOTEBOOK)
    if DRAWN.search(text):
        displays += [f"__import__({package!r}).pretty" for package in own_packages(tree)[:1]]
    for display in displays:
        first = next((index for index, step in enumerate(example.steps) if not step.prepares), 0)
        yield example.with_steps_added({first: [Step(f"{DISPLAY} = {display}", prepares=True)]})
