import pytest

from fixer_bot.python.modules import module_name
from fixer_bot.running.testing.pytest_options import pytest_setting
from fixer_bot.running.testing.related import all_tests, related_tests


@pytest.mark.parametrize(
    ("path", "others", "name"),
    [
        ("shop/cart.py", {}, "shop.cart"),
        ("src/shop/__init__.py", {}, "shop"),
        ("src/cart.py", {"src/__init__.py": ""}, "src.cart"),
        ("packages/a/src/shop/cart.py", {"packages/a/pyproject.toml": ""}, "shop.cart"),
        ("code/shop/cart.py", {"setup.py": "setup(package_dir={'': 'code'})"}, "shop.cart"),
        ("my-scripts/run.py", {}, None),
    ],
)
def test_a_file_is_named_as_it_is_imported(project, path, others, name):
    assert module_name(path, project.write({path: "", **others}).context().base) == name


def test_related_tests_follow_imports_closest_first(project):
    files = {
        "shop/__init__.py": "",
        "shop/tax.py": "",
        "shop/cart.py": "from . import tax",
        "shop/mail.py": "open('letter.txt')",
        "tests/test_buying.py": "from shop.cart import total",
        "tests/test_rates.py": "from shop import (\n    tax,\n)",
        "tests/test_post.py": "import shop.mail as mail",
    }
    tree = project.write(files).context().base
    assert related_tests(tree, ["shop/tax.py"]) == ["tests/test_rates.py", "tests/test_buying.py"]
    assert related_tests(tree, ["letter.txt"]) == ["tests/test_post.py"]
    assert related_tests(tree, ["README.md"]) == []


def test_pytests_own_settings_say_which_files_are_tests(project):
    files = dict.fromkeys(["spec/check_cart.py", "spec/test_old.py", "samples/check_demo.py"], "")
    files["pytest.ini"] = "[pytest]\ntestpaths = spec\npython_files = check_*.py\n"
    assert all_tests(project.write(files).context().base) == ["spec/check_cart.py"]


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
    assert pytest_setting(project.write(files).context().base, "addopts") == chosen
