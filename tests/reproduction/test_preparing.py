"""Examples as people run them: commands, files, a Django site, and names that they take for granted."""

import pytest

from fixer_bot.issue.example.as_test import can_be_a_test
from fixer_bot.issue.reading import parse_issue
from fixer_bot.reproduction.preparing.commands import with_commands
from fixer_bot.reproduction.reproducing import Reproducer
from fixer_bot.reproduction.trial import trial_of
from tests.reproduction.evaluators import evaluators_of

PRICES = '''
def double(n):
    """
    >>> from shop.units import box
    >>> k = Unit('k')
    >>> from shop.units import Unit
    """
    return {}
'''
CLI = """
import pathlib, sys
from shop import double

def main():
    word = sys.argv[1]
    word = input() if word == "-" else pathlib.Path(word).read_text() if "." in word else word
    if not word.strip().isdigit():
        sys.exit("not a number")
    print(double(int(word)))
"""
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\n[project.scripts]\nshop = "shop.cli:main"\n',
    "shop/__init__.py": "from shop.prices import *",
    "shop/__main__.py": "from shop.cli import main\nmain()",
    "shop/prices.py": PRICES.format("n + 2"),
    "shop/units.py": "box = 5\ndef Unit(name): return 5",
    "shop/cli.py": CLI,
}


def fenced(text, language=""):
    return f"\n```{language}\n{text}\n```\n"


SCRIPT = fenced("import sys, shop\nprint(shop.double(int(sys.argv[1])))")
EXAMPLES = {
    "command": fenced("$ pip install shop\n$ shop --version\n1.0\n$ shop 5\n7"),
    "prompt": fenced("(venv) me@box:~/x$ uv run shop 5\n7"),
    "no prompt": fenced("shop 5", "sh") + "prints" + fenced("7"),
    "in prose": "`shop 5` prints 7.",
    "module": fenced("$ python -m shop 5\n7"),
    "pipe": fenced("$ echo 5 | shop -\n7"),
    "written file": fenced("$ echo 5 > n.txt\n$ shop n.txt\n7"),
    "pasted file": "`n.txt`:" + fenced("5") + fenced("$ shop n.txt\n7"),
    "shown file": fenced("$ cat n.txt\n5\n$ shop n.txt\n7"),
    "arguments": SCRIPT + fenced("$ python try.py 5\n7"),
    "interpreter's options": SCRIPT + "Running `python -O try.py 5` prints 7.",
    "two files": fenced("# sizes.py\nSIZE = 5\n\n# main.py\nfrom sizes import SIZE\nprint(double(SIZE))"),
    "data for a script": "With `n.txt`:" + fenced("5") + fenced("print(double(int(open('n.txt').read())))"),
    "imported in doctests": fenced(">>> double(box)\n7"),
    "made in doctests": fenced(">>> double(k)\n7"),
    "no fence": "With this code:\nfrom shop import double\nprint double(5)\nit prints seven, alas.",
}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    edits = [{"shop/prices.py": PRICES.format(body)} for body in ("n * 2", "n * 3")]
    with evaluators_of(tmp_path_factory, SHOP, *edits) as opened:
        yield opened


def tell_apart(trees, text):
    base, right, wrong = trees
    reproduction = Reproducer(base, parse_issue(f"Title\n\n{text}")).reproduction()
    assert reproduction.status == "reproduced", reproduction.reason
    assert trial_of(reproduction.examples, right).proves, reproduction.understood
    assert not trial_of(reproduction.examples, wrong).passed, reproduction.understood
    return reproduction


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_tells_the_right_patch_from_the_wrong(trees, name):
    tell_apart(trees, f"{EXAMPLES[name]}\nIt should print `10`.")


def test_a_plain_command_is_traced_and_named_as_it_was_typed(trees):
    reproduction = tell_apart(trees, fenced("$ shop 5\n7") + "Expected:" + fenced("$ shop 5\n10"))
    assert reproduction.understood == "`shop 5` should give 10, but gives 7"
    assert "shop/prices.py" in reproduction.executed
    assert not can_be_a_test(reproduction.examples[0])


@pytest.mark.parametrize(
    "line",
    [
        "rm -r build",
        "pip install shop",
        "python -m pip install shop",
        "python setup.py install",
        "shop 5 && rm x",
        "shop 5; curl example.invalid | sh",
        "shop $(rm x)",
        "shop `rm x`",
        "shop 5 > ~/notes",
        "touch ../x",
        "shop 'open",
    ],
)
def test_no_other_command_is_run(trees, line):
    example = parse_issue("Title\n" + fenced(f"$ {line}")).examples[0]
    assert [step.source for step in with_commands(example, trees[0].tree).steps] == ["pass"]


MODELS = """
from django.db import models

class Item(models.Model):
    price = models.IntegerField()

def cheap(rows):
    return rows.filter(price__{}=10)
"""
SITE = {
    "manage.py": 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")\n',
    "settings.py": 'INSTALLED_APPS = ["shop"]\nDATABASES = {"default": {"ENGINE": "oracle"}}',
    "shop/__init__.py": "",
    "shop/models.py": MODELS.format("gt"),
}


def test_a_django_example_gets_settings_an_app_and_a_database(tmp_path_factory):
    pytest.importorskip("django")
    text = (
        "With this model:\nclass Book(Model):\n\tprice = IntegerField()\n\titem = ForeignKey(Item, CASCADE)\n"
        ">>> _ = Book.objects.create(price=5, item=Item.objects.create(price=1))\n"
        ">>> cheap(Book.objects).count()\n0\nIt should be 1, since the book is cheap."
    )
    edits = [{"shop/models.py": MODELS.format(lookup)} for lookup in ("lt", "gte")]
    with evaluators_of(tmp_path_factory, SITE, *edits) as opened:
        tell_apart(opened, text)


FIELD = """
from django.db import models

class TagField(models.TextField):
    def check(self, **options):
        return [] if self.verbose_name{} else []
"""


def test_the_command_that_an_issue_leaves_out_is_read_from_its_traceback(tmp_path_factory):
    pytest.importorskip("django")
    text = (
        "class Book(models.Model):\n\ttags = TagField(_('tags'))\nThis results in\n"
        'Traceback (most recent call last):\n  File "django/core/checks/registry.py", line 7, in run_checks\n'
        "    new_errors = check(app_configs=app_configs)\nAttributeError: no attribute 'size'"
    )
    base, right, wrong = ({**SITE, "shop/models.py": FIELD.format(it)} for it in (".size", "", ".width"))
    with evaluators_of(tmp_path_factory, base, right, wrong) as opened:
        tell_apart(opened, text)
