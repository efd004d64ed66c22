from textwrap import dedent

import pytest

from fixer_bot.reviewers.signatures import Signatures


def found(project, before, after, issue=None, **options):
    """The rules broken, with `?` after one that only warns, then `asked` for each that the issue asks for."""
    before, after = ({"cart.py": each} if isinstance(each, str) else each for each in (before, after))
    before, after = (
        {path: text and dedent(text) + "\n" for path, text in each.items()} for each in (before, after)
    )
    verdict = project.write(before).review(Signatures(), after, issue, **options)
    rules = [each.rule.removeprefix("signatures/") + "?" * (not each.blocks) for each in verdict.findings]
    return " ".join(rules + ["asked"] * verdict.detail.count("as the issue asks"))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("(a, b)", "(a)", "removed-parameter"),
        ("(a, b, c=1)", "(a, c=1)", "removed-parameter"),
        ("(a, b)", "(b, a)", "reordered-parameters"),
        ("(a, b=1)", "(a, **options)", "removed-parameter"),
        ("(a, b=1)", "(a, *rest, **options)", "removed-parameter?"),
        ("(a: int)", "(*rest, **options)", "removed-parameter"),
        ("(a, **options)", "(a)", "removed-parameter"),
        ("(a, **options)", "(a, b=1)", "removed-parameter?"),
        ("(a, *rest)", "(a, *more)", ""),
        ("(a)", "(a, *, b)", "required-parameter"),
        ("(*, a, b)", "(*, b, a)", ""),
        ("(a, b)", "(a, b=1)", ""),
        ("(a, _cache=None)", "(a)", ""),
        ("(a='x')", '(a="x")', ""),
        ("(a=1)", "(a=True)", "changed-default"),
        ("(a=None)", "(a=_UNSET)", "changed-default?"),
        ("(a=now())", "(a=None)", ""),
        ("(a) -> int", "(a)", "dropped-annotation"),
        ("(a: Any)", "(a)", ""),
        ("(a) -> list[Box]", "(a) -> list[Box[Any]]", ""),
        ("(a: Box)", "(a: Box[Any])", ""),
        ("(a: Box)", "(a: Box | Any)", "widened-annotation"),
        ("(a: str)", "(a: int | None)", "changed-type?"),
        ("(a: str)", "(a: str | int)", ""),
        ("() -> None", "() -> str", ""),
        ("(a: int)", "(a: 'typing.Any')", "widened-annotation"),
        ("(a: int)", "(a: object)", "widened-annotation"),
        ("(a: int)", "(a: int | Any)", "widened-annotation"),
        ("(a: dict[str, int])", "(a: dict)", "widened-annotation"),
        ("(a: List[int])", "(a: list[int])", ""),
        ("(a: list[int])", "(a: Sequence[int])", ""),
        ("(a: Optional[int])", "(a: int | None)", ""),
        ("(a: Any)", "(a: list[Any])", ""),
        ("() -> int", "() -> int | None", "optional-return?"),
        ("(a: Optional[int])", "(a: int)", "narrowed-annotation"),
        ("(a: 'typing.Union[Item, None]')", "(a: Item)", "narrowed-annotation"),
        ("(a: str | bytes)", "(a: str)", "narrowed-annotation"),
        ("(a: int | None = None)", "(a: int = 0)", "narrowed-annotation? changed-default"),
        ("(a: int | None = None)", "(a: int = None)", ""),
        ("(a: int | None)", "(a: Hashable)", ""),
        ("() -> str", "() -> dict[str, Any]", "changed-type?"),
        ("(a: str | Sequence[str])", "(a: Sequence[str])", ""),
    ],
)
def test_a_functions_signature(project, before, after, expected):
    assert found(project, f"def total{before}: ...", f"def total{after}: ...") == expected


def test_a_constructors_parameter_is_narrowed_through_an_alias(project):
    before = "Limit = int | None\nclass Cart:\n    def __init__(self, limit: Limit): ..."
    assert found(project, before, before.replace(": Limit", ": int")) == "narrowed-annotation"


@pytest.mark.parametrize(
    ("wider", "expected"), [("object", "widened-annotation?"), ("Any", "widened-annotation")]
)
def test_a_person_may_widen_a_parameter_to_object(project, wider, expected):
    assert found(project, "def f(a: int): ...", f"def f(a: {wider}): ...", author="person") == expected


@pytest.mark.parametrize(("base", "expected"), [("enum.IntEnum", ""), ("object", "dropped-annotation")])
def test_an_enums_member_may_lose_its_annotation(project, base, expected):
    level = f"import enum\nclass Level({base}):\n    LOW"
    assert found(project, f"{level}: int = 1", f"{level} = 1") == expected


def test_any_is_seen_through_an_alias(project):
    after = "from typing import Any as A\nLoose = A\ndef total(a: Loose): ..."
    assert found(project, "def total(a: int): ...", after) == "widened-annotation"


@pytest.mark.parametrize(("author", "expected"), [("generator", ""), ("person", "?")])
def test_a_private_function_may_change_but_keeps_its_annotations(project, author, expected):
    changed = found(project, "def _f(a: int): ...", "def _f(a, b): ...", author=author)
    assert changed == "dropped-annotation" + expected


BASE = "class Base:\n    def add(self, item): ...\n"
RECORD = "@dataclass\nclass Cart:\n    owner: str\n    size: int = 0\n"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("class C:\n def add(self): ...", "class C: ...", "removed-name"),
        ("class C:\n def add(self): ...", "class C:\n def add(this): ...", ""),
        ("class C:\n def _add(self): ...", "class C: ...", ""),
        ("class C:\n def __len__(self): ...", "class C: ...", "removed-name"),
        ("class C:\n def __len__(self): raise TypeError", "class C: ...", "removed-name?"),
        ("class C:\n def __repr__(self): ...", "class C: ...", ""),
        ("class C:\n def __eq__(self, a): ...", "class C:\n def __eq__(self, b): ...", ""),
        ("class C: ...", "class C:\n def __init__(self, size): ...", "required-parameter"),
        (
            "class C:\n def __init__(self, a): ...",
            "class C:\n def __init__(self, b): ...",
            "renamed-parameter",
        ),
        (BASE + "class C(Base):\n def add(self, item): ...", BASE + "class C(Base): ...", ""),
        ("class C(dict):\n def get(self, key): ...", "class C(dict): ...", ""),
        ("from x import B\nclass C(B):\n def f(self): super().f()", "from x import B\nclass C(B): ...", ""),
        (
            "from x import B\nclass C(B):\n def f(self): ...",
            "from x import B\nclass C(B): ...",
            "removed-name?",
        ),
        (BASE + "class C(Base): ...", BASE + "class C: ...", "removed-name"),
        ("class _B:\n def f(self): ...\nclass C(_B): ...", "class _B: ...\nclass C(_B): ...", "removed-name"),
        ("class C:\n @classmethod\n def f(cls): ...", "class C:\n def f(self): ...", "changed-kind"),
        ("class C:\n @property\n def f(self): ...", "class C:\n def f(self): ...", "changed-kind"),
        (
            "class C:\n def __init__(self):\n  self.a = 1",
            "class C:\n def __init__(self):\n  self._a = 1",
            "removed-name",
        ),
        (
            "class C:\n def __init__(self):\n  self.a = 1",
            "class C:\n @cached_property\n def a(self): ...",
            "",
        ),
        (
            "class C:\n class D:\n  def f(self, a): ...",
            "class C:\n class D:\n  def f(self): ...",
            "removed-parameter",
        ),
        ("import enum\nclass C(enum.Enum):\n A = 1", "import enum\nclass C(enum.Enum): ...", "removed-name"),
        (RECORD, RECORD + "    note: str = field(default='')", ""),
        (RECORD, RECORD.replace("size: int = 0", "size: int"), "required-parameter"),
        (RECORD, RECORD.replace("    size", "    note: str = ''\n    size"), "reordered-parameters"),
        (RECORD, RECORD.replace("owner", "user"), "renamed-parameter"),
        (RECORD, RECORD.replace("int", "Any"), "widened-annotation"),
    ],
)
def test_a_classs_members_and_constructor(project, before, after, expected):
    assert found(project, before, after) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("LIMIT = 1", "", "removed-name"),
        ("LIMIT = 1", "LIMIT = 2", ""),
        ("logger = logging.getLogger()", "", "removed-name?"),
        ("import os\nfrom typing import Any", "", ""),
        ("__all__ = ['a']\ndef a(): ...\ndef b(): ...", "__all__ = ['a']\ndef a(): ...", ""),
        (
            "__all__ = []\n__all__ += ['_a']\ndef _a(x): ...",
            "__all__ = ['_a']\ndef _a(): ...",
            "removed-parameter",
        ),
        ("def a(): ...", "def __getattr__(name):\n    return {'a': print}[name]", ""),
        ("def a(x=1): ...", "def a(**options): b(**options)", "removed-parameter?"),
        ("def a(x): ...", "def b(): ...\na = b", "removed-parameter"),
        ("def _a(x): ...\na = _a", "def _a(): ...\na = _a", "removed-parameter"),
        ("if NEW:\n    def a(x): ...", "if NEW:\n    def a(): ...", "removed-parameter"),
        ("def a(x): ...", "@renamed('x', 'y')\ndef a(y): ...", ""),
        ("SIZE: Final = 1", "SIZE = 1", ""),
        ("def a(x: int) -> int: ...", "@overload\ndef a(x: int) -> int: ...\ndef a(x): ...", ""),
        ("def a(x): ...", "@overload\ndef a(): ...\ndef a(x=0): ...", ""),
        ("def a():\n    def b(x): ...", "def a():\n    def b(): ...", ""),
        ("def a(\n    x,\n    y,\n):\n    pass", "def a(\n    x,\n):\n    pass", "removed-parameter"),
        ("def a[T](x: T, y): ...", "type N = int\ndef a[T](x: T): ...", "removed-parameter"),
    ],
)
def test_a_modules_names(project, before, after, expected):
    assert found(project, before, after) == expected


TOTAL, LESS = "def total(items, tax): ...", "def total(items): ..."


@pytest.mark.parametrize(
    ("exported", "expected"),
    [
        ("", ""),
        ("from ._cart import total", "removed-parameter"),
        ("from shop._cart import total as amount", "removed-parameter"),
        ("from ._cart import *", "removed-parameter"),
        ("from . import _cart\ntotal = _cart.total", "removed-parameter"),
        ("from ._cart import total\n__all__ = []", ""),
    ],
)
def test_a_private_module_is_public_where_it_is_re_exported(project, exported, expected):
    before = {"src/shop/__init__.py": exported, "src/shop/_cart.py": TOTAL}
    assert found(project, before, {"src/shop/_cart.py": LESS}) == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"shop/__init__.py": ""}, "removed-name"),
        ({"shop/_cart.py": ""}, "removed-name"),
        ({"shop/_cart.py": None}, "removed-name"),
        ({"shop/_cart.py": None, "shop/_sums.py": TOTAL, "shop/__init__.py": "from ._sums import *"}, ""),
        ({"shop/_cart.py": "from ._sums import total", "shop/_sums.py": LESS}, "removed-parameter"),
        ({"shop/_cart.py": "from ._cart import total"}, ""),
    ],
)
def test_a_re_export_is_followed_to_where_it_now_leads(project, after, expected):
    before = {"shop/__init__.py": "from ._cart import total", "shop/_cart.py": TOTAL}
    assert found(project, before, after) == expected


@pytest.mark.parametrize(
    ("path", "extra", "expected"),
    [
        ("tests/test_cart.py", "", ""),
        ("scripts/release.py", "", ""),
        ("docs/conf.py", "", ""),
        ("setup.py", "", ""),
        ("release.py", "\nif __name__ == '__main__':\n    pass", ""),
        ("shop/migrations/0002_tax.py", "", ""),
        ("shop/migrations/add_tax.py", "\ndef upgrade(): ...", ""),
        ("shop/migrations/planner.py", "", "removed-parameter"),
        ("demo/__init__.py", "", "removed-parameter"),
        ("shop/tools/sums.py", "", "removed-parameter"),
    ],
)
def test_tests_scripts_and_migrations_have_no_api(project, path, extra, expected):
    assert found(project, {"shop/__init__.py": "", path: TOTAL + extra}, {path: LESS + extra}) == expected


def test_a_package_of_tools_beside_src_is_not_shipped(project):
    files = {"src/shop/__init__.py": "", "tasks/__init__.py": "", "tasks/check.py": TOTAL}
    assert found(project, files, {"tasks/check.py": LESS}) == ""


@pytest.mark.parametrize(
    ("issue", "after", "expected"),
    [
        ("Remove the unused `tax` argument of total()", LESS, "asked"),
        ("total() should no longer accept tax", LESS, "asked"),
        ("total() ignores tax", LESS, "removed-parameter"),
        ("total() is slow\n\nPlease don't remove `tax`, we use it.", LESS, "removed-parameter"),
        ("total() drops the tax for small carts", LESS, "removed-parameter"),
        ("total() is slow\n\n```\nremove(tax)\n```", LESS, "removed-parameter"),
        ("total() is slow\n\n<!-- remove tax -->", LESS, "removed-parameter"),
        ("Rename `tax` to `vat`", "def total(items, vat=0): ...", "asked"),
        ("Rename `tax` to `vat`", "def total(goods, vat=0): ...", "renamed-parameter asked"),
        ("Rename `tax` to `vat`", "", "removed-name"),
        ("Rename the `tax` parameter of `total` to `vat`", "", "removed-name"),
        ("total() is obsolete\n\nPlease delete it.", "", "asked"),
        ("Remove the debug print from total()", "", "removed-name"),
        ("total() has an unused variable", "", "removed-name"),
        ("Get rid of `subtotal` and `total`", "", "asked"),
        ("`total` is not used and should be removed", "", "asked"),
        ("total() removes duplicates", "", "removed-name"),
        ("total() should use a tax of 20 by default", "def total(items, tax=20): ...", "asked"),
        ("The default tax should be 20", "def total(items, tax=25): ...", "changed-default"),
        ("total() crashes with the default tax", "def total(items, tax=20): ...", "changed-default"),
        (
            "Add an optional `unit` argument to total()",
            "def total(items, tax=0, *, unit): ...",
            "required-parameter",
        ),
        ("Make `tax` keyword-only", "def total(items, *, tax=0): ...", "asked"),
        ("total() blocks when called from async code", "async def total(items, tax=0): ...", "changed-async"),
        ("    cart.py:1:18: ARG001 Unused function argument: `tax`\n", LESS, "asked"),
    ],
)
def test_a_break_passes_only_if_the_issue_asks_for_that_one(project, issue, after, expected):
    assert found(project, "def total(items, tax=0): ...", after, issue) == expected


def test_a_finding_names_the_place_and_the_parameter(project):
    before = "class Cart:\n    def add(self, item, count=1): ...\n"
    verdict = project.commit({"cart.py": before}).review(
        Signatures(), {"cart.py": before.replace("=1", "=2")}
    )
    assert [(each.place, each.message) for each in verdict.findings] == [
        ("cart.py:2", "the default of `count` in `Cart.add` was 1 and is now 2")
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if tax is None:\n        tax = 5", ""),
        ("return tax if tax is not None else 5", ""),
        ("if tax is None:\n        tax = 6", "changed-default"),
        ("tax = tax or 5", "changed-default"),
    ],
)
def test_a_default_may_move_into_the_body_unchanged(project, body, expected):
    assert found(project, "def total(tax=5): ...", f"def total(tax=None):\n    {body}") == expected


EAGER = {"shop/__init__.py": "from ._cart import total", "shop/_cart.py": TOTAL}
TABLE = "_LAZY = {'total': '._cart'}\n__all__ = list(_LAZY)\ndef __getattr__(name): ..."
BY_STUB = "__getattr__, __dir__, __all__ = lazy.attach_stub(__name__, __file__)"
BY_LIST = "__getattr__, __dir__, __all__ = lazy.attach(__name__, submod_attrs={'_cart': ['total']})"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"shop/__init__.py": BY_LIST}, ""),
        ({}, {"shop/__init__.py": BY_STUB, "shop/__init__.pyi": EAGER["shop/__init__.py"]}, ""),
        ({}, {"shop/__init__.py": BY_STUB, "shop/__init__.pyi": "other: int"}, "removed-name"),
        ({"shop/__init__.py": TABLE}, {"shop/_cart.py": LESS}, "removed-parameter"),
        ({"shop/__init__.py": TABLE}, {"shop/_cart.py": "other = 1"}, "removed-name"),
        (
            {"shop/__init__.py": TABLE},
            {"shop/__init__.py": TABLE.replace("'total': '._cart'", "")},
            "removed-name",
        ),
    ],
)
def test_lazy_exports_are_followed(project, before, after, expected):
    assert found(project, EAGER | before, after) == expected


APPLICATION = {
    "manage.py": "",
    "shop/__init__.py": "",
    "shop/cart.py": "def total(items, tax): ...\ndef spare(): ...\nclass Cart:\n    def put(self, item): ...",
    "shop/views.py": "from . import cart\ndef page(basket):\n    basket.put(1)\n    return cart.total([], 1)",
}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def spare(): ...", "", ""),
        ("items, tax", "goods, tax", ""),
        ("items, tax", "tax, items", "reordered-parameters"),
        ("def total", "def amount", "removed-name"),
        ("self, item", "self, item, count", "required-parameter"),
    ],
)
def test_in_an_application_only_a_caller_left_behind_counts(project, old, new, expected):
    assert (
        found(project, APPLICATION, {"shop/cart.py": APPLICATION["shop/cart.py"].replace(old, new)})
        == expected
    )


def test_an_application_may_rename_what_it_updates_unless_a_setting_says_it_is_a_library(project):
    renamed = {path: code.replace("total", "amount") for path, code in APPLICATION.items() if "total" in code}
    assert found(project, APPLICATION, renamed) == ""
    assert found(project, APPLICATION, {"shop/cart.py": None}) == "removed-module"
    assert found(project, {".fixer-bot.toml": 'kind = "library"'}, renamed) == "removed-name"


@pytest.mark.parametrize(("base", "expected"), [("BaseModel", "required-parameter"), ("BaseSettings", "")])
def test_a_setting_that_the_environment_gives_leaves_no_caller_behind(project, base, expected):
    before = f"class Config({base}):\n    key: str = 'a'\n\nconfig = Config()"
    after = before.replace(" = 'a'", "\n    url: str")
    rules = found(project, {"manage.py": "", "cart.py": before}, after)
    assert set(rules.split()) == set(expected.split())


def test_a_module_that_cannot_be_parsed_is_never_passed(project):
    project.write({"cart.py": TOTAL, "old.py": "print 1"})
    assert project.review(Signatures(), {"cart.py": "def total(:"}).status == "error"
    assert project.review(Signatures(), {"old.py": "print 2"}).status == "skipped"


@pytest.mark.parametrize(("default", "severity"), [("lazily", "warning"), ("exit", "error")])
def test_a_default_function_may_give_way_to_one_written_for_its_place(project, default, severity):
    before = "from time import sleep\ndef retry(wait=sleep): ...\n"
    after = f"from time import sleep\ndef lazily(seconds): ...\ndef retry(wait={default}): ...\n"
    verdict = project.commit({"shop.py": before}).review(Signatures(), {"shop.py": after})
    assert [(found.rule, found.severity) for found in verdict.findings] == [
        ("signatures/changed-default", severity)
    ]


@pytest.mark.parametrize(
    ("more", "author", "severity"),
    [
        ({}, "person", "warning"),
        ({}, "generator", "error"),
        ({"docs/0.md": "Call `rate`."}, "person", "error"),
        ({"docs/0.md": "::: shop.tax"}, "person", "error"),
        ({"docs/conf.py": "extensions = ['autoapi.extension']"}, "person", "error"),
        ({"shop/__init__.py": "from .tax import *"}, "person", "error"),
        ({"shop/cart.py": "from shop.tax import rate\nTAX = rate()"}, "person", "error"),
    ],
)
def test_a_person_may_change_a_helper_that_the_manual_leaves_out(project, more, author, severity):
    pages = {f"docs/{number}.md": "The shop." for number in range(5)}
    project.commit({"shop/__init__.py": "", "shop/tax.py": "def rate(): ..."} | pages | more)
    verdict = project.review(Signatures(), {"shop/tax.py": "def rate(zone): ..."}, author=author)
    assert [found.severity for found in verdict.findings] == [severity]
