import pytest

from fixer_bot.python.modules import module_name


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
