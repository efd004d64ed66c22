"""Which runner a project gets, and which of its files are tests. Nothing runs here."""

import pytest

from fixer_bot.running.testing.pytest_options import pytest_configuration
from fixer_bot.running.testing.suite import suite_of

TEST = "shop/tests/test_cart.py::CartTests::test_empty"
FILE = {"shop/__init__.py": "", "shop/tests/test_cart.py": ""}


def suite_for(project, files):
    return suite_of(project.write(files).context(run=True).runner)


@pytest.mark.parametrize(
    ("files", "test", "command"),
    [
        (FILE, TEST, f"python -m pytest {TEST}"),
        (FILE | {"manage.py": ""}, TEST, "python manage.py test shop.tests.test_cart.CartTests.test_empty"),
        (FILE | {"manage.py": "", "pytest.ini": ""}, TEST, f"python -m pytest {TEST}"),
        (FILE | {".fixer-bot.toml": 'test-command = "make check"'}, TEST, "make check"),
        (
            {"tests/runtests.py": "", "tests/cart/tests.py": ""},
            "tests/cart/tests.py",
            "python tests/runtests.py cart.tests",
        ),
        (
            {"site/manage.py": "", "site/shop/tests.py": ""},
            "site/shop/tests.py",
            "(cd site && python manage.py test shop.tests)",
        ),
        (
            {"libs/a/pyproject.toml": "", "libs/a/test_it.py": ""},
            "libs/a/test_it.py",
            "(cd libs/a && python -m pytest test_it.py)",
        ),
        (
            {"pytest.ini": "", "libs/a/pyproject.toml": "", "libs/a/test_it.py": ""},
            "libs/a/test_it.py",
            "python -m pytest libs/a/test_it.py",
        ),
    ],
)
def test_a_test_is_run_as_the_project_runs_it(project, files, test, command):
    assert suite_for(project, files).command([test]) == command


@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ("", ["samples/test_demo.py", "spec/test_old.py"]),
        ("testpaths = spec\npython_files = check_*.py", ["spec/check_cart.py"]),
        ("addopts = --ignore=samples --doctest-modules", ["shop.py", "spec/test_old.py"]),
        ("norecursedirs = spec build\naddopts = --doctest-glob *.rst", ["guide.rst", "samples/test_demo.py"]),
    ],
)
def test_pytests_own_settings_say_which_files_are_tests(project, settings, found):
    files = dict.fromkeys(
        ["spec/check_cart.py", "spec/test_old.py", "samples/test_demo.py", "build/test_a.py"], ""
    )
    files |= {"shop.py": '""">>> 1\n1"""', "guide.rst": ">>> 1\n1", "pytest.ini": f"[pytest]\n{settings}\n"}
    context = project.write(files).context(run=True)
    assert sorted(suite_of(context.runner).files(context.base)) == found


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"setup.cfg": "[tool:pytest]\naddopts = -m old", "tox.ini": "[tox]"}, ["-m", "old"]),
        ({"setup.cfg": "[tool:pytest]\naddopts = -m old", "pytest.ini": ""}, []),
        ({"tox.ini": "[pytest]\naddopts = -m old", "pyproject.toml": "[tool.pytest.ini_options]"}, []),
        ({".pytest.toml": "[pytest]\naddopts = ['-x']", "pytest.ini": "[pytest]\naddopts = -m old"}, ["-x"]),
    ],
)
def test_only_the_file_that_pytest_reads_counts(project, files, chosen):
    assert pytest_configuration(project.write(files).context().base).setting("addopts") == chosen


def test_the_nearest_tests_come_first(project):
    files = {
        "shop/__init__.py": "",
        "shop/tax.py": "",
        "tests/test_buying.py": "import shop.cart",
        "tests/test_rates.py": "import shop.tax",
        "tests/test_tax.py": "import shop.tax",
    }
    nearest = suite_for(project, files).nearest(["shop/tax.py"])
    assert nearest == ["tests/test_tax.py", "tests/test_rates.py", "tests/test_buying.py"]
