from fixer_bot.python.imports import ImportGraph
from fixer_bot.python.modules import module_name, source_roots

SHOP = {
    "src/shop/__init__.py": "",
    "src/shop/tax.py": '"""\nimport shop.mail\n\ndef example(): ...\n"""\nimport json',
    "src/shop/json.py": "",
    "src/shop/cart.py": "def total(:\n    from . import (\n        tax as t,  # mail\n    )",
    "src/shop/mail.py": "from .gone import send",
    "src/shop/web/views.py": "from ..cart import *",
    "tests/helpers.py": "",
    "tests/test_buying.py": "import helpers, shop.cart as cart",
    "tests/test_post.py": "patch('shop.mail.send')",
    "bin/report": "#!/usr/bin/env python\nfrom shop.tax import RATE",
}


def test_the_graph_follows_every_way_to_import(tree_of):
    graph = ImportGraph(tree_of(SHOP), None, ["src/shop/gone.py"])
    assert {path: graph.imports(path) for path in SHOP if graph.imports(path)} == {
        "src/shop/cart.py": {"src/shop/tax.py"},
        "src/shop/mail.py": {"src/shop/gone.py"},
        "src/shop/web/views.py": {"src/shop/cart.py"},
        "tests/test_buying.py": {"tests/helpers.py", "src/shop/cart.py"},
        "bin/report": {"src/shop/tax.py"},
    }
    assert graph.distances(["src/shop/cart.py", "tests/helpers.py"])["tests/test_buying.py"] == 1
    assert graph.distances(["src/shop/tax.py"])["tests/test_buying.py"] == 2
    assert "tests/test_buying.py" in graph.dependents("src/shop/__init__.py")
    assert "tests/test_post.py" not in graph.distances(["src/shop/gone.py"])
    assert graph.distances(["src/shop/gone.py"], named=True)["tests/test_post.py"] == 2


def test_a_file_is_read_once_and_a_damaged_cache_is_made_again(tree_of, tmp_path, monkeypatch):
    tree, cache = tree_of(SHOP), tmp_path / "cache"
    cache.mkdir()
    (cache / "imported-1.json").write_text("[1")
    first = ImportGraph(tree, cache, ()).importers("src/shop/tax.py")
    monkeypatch.setattr("fixer_bot.python.imports.bare_code", None)
    assert ImportGraph(tree, cache, ()).importers("src/shop/tax.py") == first != set()


def test_each_project_of_a_repository_has_its_own_root(tree_of):
    names = {
        "packages/a/src/a/cart.py": "a.cart",
        "packages/b/code/b/__init__.py": "b",
        "backend/app/main.py": "app.main",
        "company/billing/stripe.py": "company.billing.stripe",
        "examples/demo/run.py": "examples.demo.run",
        "my-scripts/run.py": None,
    }
    tree = tree_of(
        dict.fromkeys(names, "")
        | {
            "packages/a/pyproject.toml": "",
            "packages/b/pyproject.toml": '[tool.uv.build-backend]\nmodule-root = "code"',
            "backend/tests/test_main.py": "from app.main import api",
            "company/billing/stripe.py": "import stripe",
            "examples/demo/setup.py": "",
        }
    )
    assert {path: module_name(path, tree) for path in names} == names
    assert source_roots(tree) == [
        "packages/a/src",
        "packages/b/code",
        "packages/a",
        "packages/b",
        "backend",
        "",
    ]
