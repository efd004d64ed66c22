import pytest

from fixer_bot.errors import BadInput
from fixer_bot.forge.installing.project import Project, find_projects
from fixer_bot.forge.installing.script import install_script
from fixer_bot.forge.installing.version import python_version

PACKAGE = '[build-system]\nrequires = []\n[project]\nname = "a"\n'
GROUPS = '[dependency-groups]\ndocs = ["sphinx"]\nchecks = ["pytest-cov"]\n'
POETRY = '[tool.poetry.dependencies]\npython = "{}"\n'


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({}, "3.12"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.13"'}, "3.13"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.9,<3.12"'}, "3.11"),
        ({"pyproject.toml": '[project]\nrequires-python = "==3.11.7"'}, "3.11.7"),
        ({"pyproject.toml": POETRY.format("^3.13")}, "3.13"),
        ({"pyproject.toml": POETRY.format("~3.10")}, "3.10"),
        ({"pyproject.toml": POETRY.format("~2.7 || >=3.6, <3.10")}, "3.9"),
        ({".python-version": "\ufeff3.10.4\r\n"}, "3.10"),
        ({".python-version": "3.9", "setup.cfg": "[options]\npython_requires = >=3.10.*"}, "3.12"),
        ({"setup.py": "setup(classifiers=['Programming Language :: Python :: 3.9'])"}, "3.9"),
    ],
)
def test_the_python_is_the_pinned_one_or_the_nearest_allowed(project, files, wanted):
    assert python_version(Project(project.write(files).root)) == wanted


@pytest.mark.parametrize("required", ["<3.7", "three"])
def test_a_python_that_cannot_be_served_is_refused(project, required):
    project.write({"pyproject.toml": f'[project]\nrequires-python = "{required}"'})
    with pytest.raises(BadInput, match=required):
        python_version(Project(project.root))


@pytest.mark.parametrize(
    ("files", "wanted", "unwanted"),
    [
        ({"pyproject.toml": PACKAGE + GROUPS, "uv.lock": ""}, ["uv sync", "--group checks --frozen"], "docs"),
        (
            {"pyproject.toml": PACKAGE + GROUPS, "uv.lock": "", ".gitignore": "uv.lock"},
            ["--group checks"],
            "uv ",
        ),
        (
            {"pyproject.toml": "[tool.poetry.group.test.dependencies]\nmock = '*'", "poetry.lock": ""},
            ["poetry install", "--with test"],
            "rm ",
        ),
        ({"pyproject.toml": POETRY.format("^3.9")}, ["poetry install", "rm poetry.lock"], "--with "),
        ({"pyproject.toml": GROUPS, "pdm.lock": 'groups = ["default"]'}, ["pdm sync"], "checks"),
        ({"Pipfile": "", "Pipfile.lock": ""}, ["pipenv sync --dev"], "-e ."),
        (
            {"pyproject.toml": PACKAGE + '[project.optional-dependencies]\ntests = ["pytest"]\ndev = ["x"]'},
            ["-e '.[tests]'"],
            "dev]",
        ),
        (
            {"requirements/base.txt": "", "requirements/dev.txt": "pytest", "requirements/docs.txt": ""},
            ["-r requirements/base.txt", "-r requirements/dev.txt"],
            "docs",
        ),
        (
            {"setup.py": "", "tox.ini": "[testenv]\ndeps =\n  mock>=4  # why\n  py27: old"},
            ["-e .", "'mock>=4'"],
            "old",
        ),
        ({"backend/requirements.txt": "", "docs/requirements.txt": ""}, ["cd ./backend"], "docs"),
    ],
)
def test_a_project_is_installed_its_own_way_with_what_its_tests_need(project, files, wanted, unwanted):
    root = project.write(files).root
    script = install_script(root, find_projects(root), "$T")
    assert [words for words in wanted if words not in script] == []
    assert unwanted not in script
