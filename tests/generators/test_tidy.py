import pytest

from fixer_bot.generators.effects import keeps_effects
from fixer_bot.generators.strays import stray_files
from fixer_bot.generators.tidy import tidy
from fixer_bot.repo.change import Change


def tidied(project, before, after, files=None):
    context = project.commit({"a.py": before, **(files or {})}).context()
    candidate = context.base.edited({"a.py": after if isinstance(after, bytes) else after.encode()})
    return tidy(Change.between(context.base, candidate), context).read("a.py").decode()


def test_the_patchs_unused_import_goes_and_an_old_one_stays(project):
    assert tidied(project, "import re\nA = 1\n", "import re\nimport os\nA = 2\n") == "import re\nA = 2\n"


def test_a_name_added_to_a_long_import_goes(project):
    before = "from os import (\n    sep,\n)\nA = sep\n"
    assert (
        tidied(project, before, before.replace("sep,\n", "sep,\n    name,\n") + "B = 1\n")
        == before + "B = 1\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import os\nA = os.sep\n", "import os\nA = '/'\n"),
        ("from os import sep\n", "from os import name, sep\n"),
        ("def f():\n    pass\n", "def f():\n    unused = print(1)\n"),
        ("A = 1\n", "import os\nA = (\n"),
        ("A = 1\n", "A  =  'no formatter here'\n"),
    ],
    ids=["old-line", "old-name", "unsafe-fix", "syntax-error", "no-formatter"],
)
def test_what_is_not_the_patchs_own_or_not_safe_is_left(project, before, after):
    assert tidied(project, before, after) == after


def test_line_endings_and_the_byte_order_mark_are_kept(project):
    assert tidied(project, "\ufeffA = 'é'\r\n", "\ufeffimport os\r\nA = 'è'\r\n") == "\ufeffA = 'è'\r\n"


def test_a_new_import_is_sorted_into_place_where_the_project_sorts(project):
    config = {"ruff.toml": 'lint.select = ["I"]\n'}
    after = tidied(project, "import re\n\nA = re\n", "import re\nimport os\n\nA = re, os\n", config)
    assert after == "import os\nimport re\n\nA = re, os\n"


@pytest.mark.parametrize(
    ("config", "wanted"),
    [
        ({"ruff.toml": "[format]\n"}, 'B = ["b", 2]\n'),
        ({"pyproject.toml": "[tool.black]\nskip-string-normalization = true\n"}, "B = ['b', 2]\n"),
        ({".pre-commit-config.yaml": "repos:\n- hooks:\n  - id: ruff-format\n"}, 'B = ["b", 2]\n'),
    ],
)
def test_only_the_patchs_lines_get_the_projects_formatting(project, config, wanted):
    assert tidied(project, "A  =  'a'\n", "A  =  'a'\nB = [ 'b',2 ]\n", config) == "A  =  'a'\n" + wanted


def test_a_formatted_file_stays_formatted(project):
    after = tidied(project, "A = 1\n", "A = 1\ndef f( ):  return 2\n", {"ruff.toml": "[format]\n"})
    assert after == "A = 1\n\n\ndef f():\n    return 2\n"


def test_a_failing_ruff_leaves_the_patch_for_the_reviewer(project):
    assert tidied(project, "A = 1\n", "import os\n", {"ruff.toml": "select = ["}) == "import os\n"


def changed(context, files):
    return Change.between(
        context.base, context.base.edited({path: text.encode() for path, text in files.items()})
    )


def test_no_line_goes_that_the_fix_may_need(project):
    files = {"shop/signals.py": "", "user.py": "from cart import Decimal\n"}
    context = project.write(files).context()
    for source, tidier, may in [
        ("import os\n", "", True),
        ("from shop.money import cents, euros\n", "from shop.money import cents\n", True),
        ("import shop.audit\n", "", False),
        ("from .audit import handler\n", "", False),
        ("import logging.handlers\n", "", False),
        ("import readline\n", "", False),
        ("from shop import cents, signals\n", "from shop import cents\n", False),
        ("from decimal import Decimal\n", "", False),
        ("print(1)\n", "", False),
    ]:
        change = changed(context, {"cart.py": source})
        assert keeps_effects(change.files[0], tidier, change) is may, source


def test_tidy_says_what_it_did(project):
    heard = []
    context = project.write({"a.py": ""}).context(emit=heard.append)
    tree = tidy(changed(context, {"a.py": "import os\nimport shop.audit\n", "a.py.orig": "A\n"}), context)
    assert (list(tree), tree.text("a.py")) == (["a.py"], "import shop.audit\n")
    assert [notice.message for notice in heard] == [
        "Tidy dropped scratch files: a.py.orig.",
        "Tidy applied ruff's fixes to a.py: removed `import os`.",
    ]


def test_a_scratch_file_is_one_that_nothing_asks_for(project):
    base = {"shop/cart.py": "", "tests/data/old.log": "", "Makefile": "sh verify.sh\n"}
    context = project.write(base).context("Please add demo.py too")
    strays = {
        "reproduce_issue.py": "import temp_models\n",
        "temp_models.py": "A = 1\n",
        "test_fix.py": "print(2)\n",
        "FIX_SUMMARY.md": "Done\n",
        "shop/cart.py.bak": "A = 2\n",
        "scratch/a.py": "A = 3\n",
    }
    wanted = {
        "shop/cart.py": "import debug\n",
        "debug.py": "A = 4\n",
        "demo.py": "A = 5\n",
        "verify.sh": "true\n",
        "shop/reproduce.py": "A = 6\n",
        "templates.py": "A = 7\n",
        "test_cart.py": "def test_it():\n    assert 1\n",
        "tests/data/new.log": "line\n",
    }
    assert stray_files(changed(context, strays | wanted), context) == sorted(strays)
    assert stray_files(changed(context, strays), context) == []
