import pytest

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
