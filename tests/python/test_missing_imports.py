import pytest

from fixer_bot.python.missing_imports import imports_for
from fixer_bot.python.source import Source


def test_the_likeliest_import_comes_first(tree_of):
    tree = tree_of(
        {
            "shop/__init__.py": "from .cart import Cart",
            "shop/cart.py": "from requests import Session as Web\nclass Cart: ...",
            "shop/json.py": "",
            "tests/test_cart.py": "def helper(): ...",
        }
    )
    cases = [
        ("Cart", {}, "from shop import Cart"),
        ("Cart", {"mentioned": "in cart.py"}, "from shop.cart import Cart"),
        ("Cart", {"near": "shop/json.py"}, "from shop.cart import Cart"),
        ("cart", {"attributes": ["Cart"]}, "from shop import cart"),
        ("json", {"attributes": ["loads"]}, "import json"),
        ("datetime", {"attributes": ["now"]}, "from datetime import datetime"),
        ("copy", {"is_called": True}, "from copy import copy"),
        ("urllib", {"attributes": ["parse"]}, "import urllib.parse"),
        ("Web", {}, "from requests import Session as Web"),
        ("np", {}, "import numpy as np"),
    ]
    assert [imports_for(name, tree, **use)[0].statement for name, use, _ in cases] == [c[2] for c in cases]
    assert imports_for("helper", tree) == []


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ("import sys\n", ("os",), "import os\nimport sys\n"),
        ("import os.path\n", ("os",), "import os.path\n"),
        ("import os\n", ("shop", "tax"), "import os\n\nfrom shop import tax\n"),
        ("from typing import List\n", ("typing", "Any"), "from typing import Any, List\n"),
        ('"""Doc."""\n# Why.\ndef f(): ...\n', ("os",), '"""Doc."""\nimport os\n\n\n# Why.\ndef f(): ...\n'),
    ],
)
def test_an_import_goes_where_a_sorter_would_put_it(before, new, after):
    assert Source.read("a.py", before).with_import(*new).text == after
