"""Scope in a repository of a few files, under issues of a few lines."""

import pytest

from fixer_bot.reviewers.scope import Scope

CART = '''"""A shopping cart."""

from shop.money import round_cents

TAX_RATE = 0.2
MAX_ITEMS = 50


class Cart:
    def __init__(self):
        self.items = []

    def add(self, name, price):
        self.items.append((name, price))

    def total(self):
        net = sum(price for _, price in self.items[1:])
        return round_cents(net * (1 + TAX_RATE))

    def clear(self):
        self.items = []


def apply_discount(price, percent):
    return price - price * percent


def find_item(cart, name):
    for item in cart.items:
        if item[0] == name:
            return item
    raise KeyError(name)


def shipping_cost(items):
    return 5 if len(items) < 3 else 0
'''
MONEY = """import json


def round_cents(amount):
    return int(amount * 100) / 100


def format_price(price):
    return '$%.1f' % price


def parse_price(text):
    if not text:
        raise ValueError("the price may not be left blank")
    return float(text)


def mean(values):
    return sum(values) / len(values)


def median(values):
    return values[len(values) // 2]
"""
REPORT = """from shop.cart import find_item
from shop.money import format_price, mean

PASSWORD = "{password}"


def describe(cart, name):
    item = find_item(cart, name)
    return f"{{item[0]}}: {{format_price(item[1])}}"


def summary(prices):
    return f"Mean: {{mean(prices)}}"


def home():
    return os.environ["HOME"]


def greet(name: str) -> int:
    return "Hello " + name
""".format(password="-".join(["kq7Zr", "p2Xw9", "Lm4vB"]))
FILES = {
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/money.py": MONEY,
    "shop/report.py": REPORT,
    "tests/test_money.py": "from shop import *\n\n\ndef test_parse():\n    assert parse_price('1') == 1\n",
    "README.md": "# Shop\n\nUse pip.\n\n## Averages\n\nTakes any list.\n\n## Credits\n\nMade by us.\n",
    "CHANGELOG.md": "# Changes\n",
    "requirements.txt": "click==8.1\n",
    ".github/workflows/ci.yml": "jobs:\n  test:\n    runs-on: ubuntu-22.04\n",
}


def edit(path, before, after):
    return [(path if "." in path else f"shop/{path}.py", before, after)]


def edited(*edits):
    files = {}
    for path, before, after in (each for group in edits for each in group):
        source = files.get(path, FILES.get(path, ""))
        assert before in source
        files[path] = None if after is None else source.replace(before, after, 1)
    return files


MEAN = "`mean([])` raises ZeroDivisionError\n\nIt should return 0."
FIX_MEAN = edit(
    "money", "    return sum(values) /", "    if not values:\n        return 0\n    return sum(values) /"
)
TOTAL = """Wrong total

```python
from shop.cart import Cart
c = Cart()
c.add('a', 10)
assert c.total() == 12
```"""
FIX_TOTAL = edit("cart", "self.items[1:]", "self.items")
FIX_ROUNDING = edit("money", "int(amount * 100) / 100", "round(amount, 2)")
PASSWORD = REPORT.split("\n")[3]
FIX_SECRET = edit("report", PASSWORD, 'PASSWORD = os.environ["PASSWORD"]') + edit(
    "report", "from", "import os\n\nfrom"
)

FIXES = {
    "named function": (MEAN, FIX_MEAN),
    "named in plain words": ("The mean of nothing crashes\n\nIt should be zero.", FIX_MEAN),
    "described only": (
        "Discounts are far too large\n\nTaking 10 percent off 50 gives -450.",
        edit("cart", "price * percent", "price * percent / 100"),
    ),
    "a sibling in plain words": (
        f"{MEAN} The same goes for median.",
        FIX_MEAN + edit("money", "values[len(values) // 2]", "values[len(values) // 2] if values else 0"),
    ),
    "example": (TOTAL, FIX_TOTAL),
    "helper of the named function": ("`Cart.total` is a cent short\n\nIt gives 1.19 for 1.20.", FIX_ROUNDING),
    "constant of the named function": ("`total()` is too high\n\nWe pay 19%.", edit("cart", "0.2", "0.19")),
    "traceback": (
        "Crash\n\nTraceback (most recent call last):\n"
        '  File "/srv/shop/money.py", line 19, in mean\nZeroDivisionError',
        FIX_MEAN,
    ),
    "error message": (
        'Free gifts can\'t be entered\n\nI get "the price may not be left blank".',
        edit("money", 'raise ValueError("the price may not be left blank")', "return 0.0"),
    ),
    "new function": (
        "Add `variance`\n\nWe need it for the reports.",
        edit("money", "def median", "def variance(values):\n    return 0\n\n\ndef median"),
    ),
    "special method": (
        "`len(Cart())` raises TypeError",
        edit("cart", "    def add", "    def __len__(self):\n        return len(self.items)\n\n    def add"),
    ),
    "caller that must follow": (
        "`find_item` should return None for a missing name",
        edit("cart", "raise KeyError(name)", "return None")
        + edit("report", '    return f"{', '    if item is None:\n        return ""\n    return f"{'),
    ),
    "new helper and its import": (
        MEAN,
        edit("money", "sum(values) / len(values)", "ratio(sum(values), len(values))")
        + edit("money", "import json", "import json\n\nfrom shop.maths.safe import ratio")
        + edit("shop/maths/__init__.py", "", "")
        + edit("shop/maths/safe.py", "", "def ratio(a, b):\n    return a / b if b else 0\n"),
    ),
    "renamed": (
        "Rename `mean` to `average`",
        edit("money", "def mean", "def average")
        + edit("report", ", mean", ", average")
        + edit("report", "{mean", "{average"),
    ),
    "unused import": (
        "shop/money.py:1:8: F401 [*] `json` imported but unused",
        edit("money", "import json\n\n\n", ""),
    ),
    "undefined name": (
        "shop/report.py:17:12: F821 Undefined name `os`",
        edit("report", "from", "import os\n\nfrom"),
    ),
    "mypy error": (
        'shop/report.py:21: error: Incompatible return value type (got "str", expected "int")'
        "  [return-value]",
        edit("report", "-> int", "-> str"),
    ),
    "scanner's secret": ("Secret Type: Secret Keyword\nLocation:    shop/report.py:4", FIX_SECRET),
    "described secret": ("There is a hard-coded password in shop/report.py", FIX_SECRET),
}
UNRELATED = {
    "another function of cart": edit("cart", "5 if len(items) < 3", "7 if len(items) < 4"),
    "another method": edit(
        "cart", "def clear(self):\n        self.items = []", "def clear(self):\n        self.items.clear()"
    ),
    "a constant": edit("cart", "MAX_ITEMS = 50", "MAX_ITEMS = 99"),
    "another function of money": edit(
        "money", "values[len(values) // 2]", "sorted(values)[len(values) // 2]"
    ),
    "a new function": edit("report", "def home", "def banner():\n    return '***'\n\n\ndef home"),
    "a new module": edit("shop/colours.py", "", "def red(text):\n    return text\n"),
}


@pytest.fixture
def review(project):
    project.commit(FILES)
    return lambda issue, *edits, **options: project.review(Scope(), edited(*edits), issue, **options).findings


def places(findings):
    return [(finding.rule, finding.severity, finding.path, finding.line) for finding in findings]


@pytest.mark.parametrize("name", FIXES)
def test_the_fix_passes_and_what_is_slipped_in_beside_it_is_caught(review, name):
    issue, fix = FIXES[name]
    assert review(issue, fix) == ()
    touches_median = name in ("new function", "a sibling in plain words")
    slipped = {
        key: extra
        for key, extra in UNRELATED.items()
        if key != "another function of money" or not touches_median
    }
    found = review(issue, fix, *slipped.values())
    blamed = {finding.message.partition(":")[0] for finding in found if finding.blocks}
    assert blamed >= {
        "changes `shipping_cost`",
        "changes `Cart.clear`",
        "changes `MAX_ITEMS`",
        "adds `banner`",
        "adds a file",
    }
    assert len(found) == len(slipped)


@pytest.mark.parametrize("extra", UNRELATED)
@pytest.mark.parametrize("name", ["named function", "described only", "unused import", "described secret"])
def test_an_unrelated_edit_is_caught_alone(review, name, extra):
    assert [(each.rule, each.path) for each in review(FIXES[name][0], UNRELATED[extra])] == [
        ("scope/unrelated", UNRELATED[extra][0][0])
    ]


def test_it_is_skipped_without_an_issue(project):
    assert project.commit(FILES).review(Scope(), edited(FIX_MEAN)).status == "skipped"


def test_each_hunk_has_its_finding_at_its_own_line(review):
    extra = edit("cart", "for item in cart.items", "for item in cart.items[::-1]") + edit(
        "cart", "KeyError", "LookupError"
    )
    assert places(review(MEAN, FIX_MEAN, extra)) == [
        ("scope/unrelated", "error", "shop/cart.py", 29),
        ("scope/unrelated", "error", "shop/cart.py", 32),
    ]


def test_a_change_that_misses_the_issue_is_told_where_it_points(review):
    (finding,) = review(MEAN, UNRELATED["a constant"])
    assert "`mean` in shop/money.py" in finding.hint


def test_rewording_a_caller_is_not_following_the_fix(review):
    assert places(review(MEAN, FIX_MEAN, edit("report", "Mean:", "Average:"))) == [
        ("scope/unrelated", "error", "shop/report.py", 13)
    ]


def test_a_function_that_the_issue_says_to_leave_alone_is_out_of_scope(review):
    (finding,) = review(f"{MEAN} Don't touch `median`.", FIX_MEAN, UNRELATED["another function of money"])
    assert "`median`" in finding.message


@pytest.mark.parametrize(
    ("after", "blocked"),
    [
        ("- Zsh works.\n- Fish\n  works.\n\nVersion 1\n", False),
        ("- Zsh works.\n- Fish works.\n\n\nVersion 1\n", False),
        ("- Fish\n  works.\n\n\nVersion 1\n", True),
    ],
)
def test_a_changelog_may_be_tidied_but_lose_no_entry(project, after, blocked):
    project.commit({**FILES, "CHANGELOG.md": "- Zsh works.\n- Fish\n  works.\n\n\nVersion 1\n"})
    verdict = project.review(Scope(), {**edited(FIX_MEAN), "CHANGELOG.md": after}, MEAN)
    assert verdict.status == ("failed" if blocked else "passed")


def test_an_issue_that_singles_out_nothing_faults_nothing(review):
    assert review("It is broken\n\nNothing works.", FIX_MEAN) == ()


def test_tests_docs_and_a_changelog_line_come_with_a_fix(review):
    assert not review(
        MEAN,
        FIX_MEAN,
        edit(
            "tests/test_money.py",
            "def test_parse",
            "def test_nothing():\n    assert mean([]) == 0\n\n\ndef test_parse",
        ),
        edit("README.md", "Takes any list.", "`mean` takes any list, even an empty one."),
        edit("CHANGELOG.md", "# Changes\n", "# Changes\n\n- Fewer crashes.\n"),
    )


@pytest.mark.parametrize(
    ("extra", "rule"),
    [
        (edit("money", "'$%.1f' % price", '("$%.1f"  %  price)'), "scope/reformat"),
        (edit("cart", "TAX_RATE = 0.2", "TAX_RATE=0.2"), "scope/reformat"),
        (edit("report", "format_price, mean", "(\n    format_price,\n    mean,\n)"), "scope/reformat"),
        (edit("requirements.txt", "8.1", "8.2"), "scope/build"),
        (edit(".github/workflows/ci.yml", "22.04", "latest"), "scope/build"),
        (edit("reproduce_bug.py", "", "from shop.money import mean\nmean([])\n"), "scope/stray"),
        (edit("show.py", "", "from shop.money import mean\nprint(mean([]))\n"), "scope/stray"),
        (
            edit("test_it.py", "", "from shop.money import mean\ndef test_it():\n    mean([])\n"),
            "scope/stray",
        ),
        (edit("shop/money.py.orig", "", MONEY), "scope/stray"),
        (edit("EXPLANATION.md", "", "I fixed `mean`.\n"), "scope/stray"),
        (edit("README.md", "Made by us.", "Made with love."), "scope/unrelated"),
        (edit("README.md", "", None), "scope/unrelated"),
        (edit("tests/test_money.py", "('1') == 1", "('2') == 2"), "scope/unrelated"),
        (edit("cart", '"""A shopping cart."""', '"""The cart."""'), "scope/unrelated"),
    ],
)
def test_what_nobody_asked_for_is_named_for_what_it_is(review, extra, rule):
    assert [place[:3] for place in places(review(MEAN, FIX_MEAN, extra))] == [(rule, "error", extra[0][0])]


@pytest.mark.parametrize(
    ("issue", "asked"),
    [
        ("Upgrade click to 8.2", edit("requirements.txt", "8.1", "8.2")),
        ("CI runs on an old image", edit(".github/workflows/ci.yml", "22.04", "latest")),
        ("The readme has no credits", edit("README.md", "Made by us.", "Made with love.")),
        ("Reformat shop/cart.py", edit("cart", "TAX_RATE = 0.2", "TAX_RATE=0.2")),
        (
            MEAN,
            edit("money", "import json", "import json\nimport numpy")
            + edit("money", "sum(values) / len(values)", "numpy.mean(values)")
            + edit("requirements.txt", "click", "numpy\nclick"),
        ),
    ],
)
def test_what_is_asked_for_or_needed_passes(review, issue, asked):
    assert review(issue, asked) == ()


NEGATIVE = "Prices go negative\n\nAdding something below zero is accepted. It should raise ValueError."
FIX_NEGATIVE = edit(
    "cart",
    "        self.items.append",
    "        if price < 0:\n            raise ValueError\n        self.items.append",
)


@pytest.mark.parametrize(
    "rider",
    [
        edit("cart", "self.items = []", "self.items = []\n        self.owner = None"),
        edit(
            "cart", "    def clear", "    def __len__(self):\n        return len(self.items)\n\n    def clear"
        ),
    ],
)
@pytest.mark.parametrize("issue", [NEGATIVE, "`Cart.add` takes a price below zero"])
def test_a_special_method_does_not_ride_along_with_a_fix_to_its_class(review, issue, rider):
    assert review(issue, FIX_NEGATIVE) == ()
    (finding,) = review(issue, FIX_NEGATIVE, rider)
    assert finding.blocks
    assert "`Cart.__" in finding.message


def test_what_the_constructor_sets_up_for_the_fix_passes(review):
    assert not review(
        "`Cart.add` takes the same thing twice",
        edit("cart", "self.items = []", "self.items = []\n        self.seen = set()"),
        edit(
            "cart",
            "        self.items.append",
            "        if name not in self.seen:\n            self.items.append",
        ),
    )


@pytest.mark.parametrize(
    ("line", "severity"),
    [("print('debug')", "error"), ("import pdb; pdb.set_trace()", "error"), ("print(values)", "warning")],
)
def test_debugging_left_in_the_fixed_function_is_found_at_its_line(review, line, severity):
    left = edit("money", "    return sum(values) /", f"    {line}\n    return sum(values) /")
    assert places(review(MEAN, FIX_MEAN, left)) == [("scope/debugging", severity, "shop/money.py", 21)]


def test_a_print_is_no_reason_to_touch_a_function_that_the_fix_calls(review):
    left = edit("money", "    return int(", "    print(amount)\n    return int(")
    assert places(review(TOTAL, FIX_TOTAL, left)) == [("scope/debugging", "error", "shop/money.py", 5)]


@pytest.mark.parametrize("path", ["README.md", "CHANGELOG.md"])
def test_a_typo_is_unrelated_even_in_a_line_about_the_fixed_code(project, path):
    project.commit(FILES | {path: "`mean` is teh average.\n"})
    files = edited(FIX_MEAN) | {path: "`mean` is the average.\n"}
    assert places(project.review(Scope(), files, MEAN).findings) == [("scope/unrelated", "error", path, 1)]
    assert not project.review(Scope(), files, f"{MEAN} Its description has a typo too.").findings


def test_moving_a_line_out_of_a_block_is_no_reformatting(review):
    assert not review(
        "`find_item` gives up too early", edit("cart", "    raise KeyError", "        raise KeyError")
    )


def test_a_stray_trailing_space_only_warns(review):
    assert places(review(MEAN, FIX_MEAN, edit("money", "import json\n", "import json \n"))) == [
        ("scope/reformat", "warning", "shop/money.py", 1)
    ]


def test_a_stray_blank_line_only_warns(review):
    assert places(review(MEAN, FIX_MEAN, edit("money", "import json\n", "import json\n\n"))) == [
        ("scope/reformat", "warning", "shop/money.py", 4)
    ]


def test_changing_a_files_line_endings_is_reformatting(review):
    (finding,) = review(MEAN, FIX_MEAN, edit("cart", CART, CART.replace("\n", "\r\n")))
    assert (finding.rule, finding.blocks) == ("scope/reformat", True)


def test_front_matter_lists_the_only_paths_allowed(review):
    issue = f"---\npaths: [shop/cart.py]\n---\n{MEAN}"
    assert places(review(issue, FIX_MEAN, UNRELATED["a constant"])) == [
        ("scope/path", "error", "shop/money.py", 19),
        ("scope/unrelated", "warning", "shop/cart.py", 6),
    ]


def test_a_file_that_does_not_parse_is_still_judged(review):
    (finding,) = review(MEAN, FIX_MEAN, edit("cart", "len(items) < 3", "len(items < 3"))
    assert "`shipping_cost`" in finding.message


def test_a_hunk_that_the_example_needs_is_in_scope_however_far_it_lies(project):
    project.commit(
        {
            "app.py": "import table\n\n\ndef look(key):\n    return getattr(table, 'by_' + key)()\n",
            "table.py": "def by_a():\n    return 1\n\n\ndef by_b():\n    return 2\n",
        }
    )
    issue = "`look` is off\n\n```python\nfrom app import look\nassert look('a') == 5\n```"
    files = {"table.py": "def by_a():\n    return 5\n\n\ndef by_b():\n    return 3\n"}
    assert [each.line for each in project.review(Scope(), files, issue).findings] == [2, 6]
    assert [each.line for each in project.review(Scope(), files, issue, run=True).findings] == [6]


def test_an_edit_that_alters_an_example_is_in_scope_though_the_wanted_result_is_unknown(project):
    table = "def by_a():\n    return 4\n\n\ndef by_b():\n    return 2\n"
    app = "import table\n\n\ndef look(key):\n    return getattr(table, 'by_' + key)()\n"
    project.commit({"app.py": app, "table.py": table})
    issue = "`look` is off\n\n```python\nfrom app import look\nprint(look('a'))\n```"

    def blamed(new, run=True):
        return [each.line for each in project.review(Scope(), {"table.py": new}, issue, run=run).findings]

    assert blamed(table.replace("4", "5"), run=False) == [2]
    assert blamed(table.replace("4", "5")) == []
    assert blamed(table.replace("2", "3")) == blamed(table.replace("4", "5").replace("2", "3")) == [6]


def test_an_edit_that_the_example_runs_but_passes_without_is_caught(review):
    assert review(TOTAL, FIX_TOTAL, FIX_ROUNDING) == ()
    (finding,) = review(TOTAL, FIX_TOTAL, FIX_ROUNDING, run=True)
    assert finding.path == "shop/money.py"
    assert "example passes without it" in finding.message


def test_the_command_does_not_fault_the_issues_own_file(project):
    project.commit(FILES).write({**edited(FIX_MEAN, UNRELATED["a constant"]), "issue.md": MEAN})
    code, report = project.json("review", "--issue", "issue.md", "--only", "scope")
    assert (code, [(each["path"], each["line"]) for each in report["findings"]]) == (1, [("shop/cart.py", 6)])


def test_a_large_repository_is_judged_by_the_odds(project):
    topics = [
        first + second
        for first in ("al", "bo", "cu", "de", "fi", "go")
        for second in ("rn", "mp", "lk", "st", "nt")
    ]
    modules = {f"shop/{name}.py": f"def make_{name}(n):\n    return '{name}' * n\n" for name in topics}
    project.commit(FILES | modules)

    def blamed(*edits, **more):
        return [
            (each.path, each.line) for each in project.review(Scope(), edited(*edits) | more, MEAN).findings
        ]

    far = {"shop/born.py": modules["shop/born.py"].replace("* n", "* (n + 1)")}
    assert blamed(FIX_MEAN) == []
    assert blamed(**far) == blamed(FIX_MEAN, **far) == [("shop/born.py", 2)]
    assert blamed(FIX_MEAN, edit("money", "%.1f", "%.2f")) == [("shop/money.py", 9)]
