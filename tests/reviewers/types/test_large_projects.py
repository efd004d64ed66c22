"""In a project of many files, not all are checked: which are, and that no shortcut changes a verdict."""

from dataclasses import replace

import pytest

from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.types import Types
from fixer_bot.reviewers.types.dependents import Dependents, dependents
from fixer_bot.reviewers.types.judging import FEW

CART = """\
import os
from typing import TYPE_CHECKING

from shop.base import Base

if TYPE_CHECKING:
    from shop.till import Till

Price = int
LIMIT = 10


class Cart(Base):
    def __init__(self, till: "Till") -> None:
        self.till = till
        self.size = 0

    def total(self, tax: Price = 0) -> Price:
        return super().total() + self.till.ring(self)

    def label(self, prefix):
        return prefix


def empty(till: "Till") -> Cart:
    return Cart(till)
"""
FILES = {
    "shop/__init__.py": "from shop.cart import empty as new_cart\n",
    "shop/base.py": "class Base:\n    def total(self) -> int:\n        return 0\n",
    "shop/cart.py": CART,
    "shop/till.py": "from shop.cart import Cart\n\nclass Till:\n"
    "    def ring(self, cart: Cart) -> int:\n        return 1\n",
    "renamed.py": "import shop\nshop.new_cart\n",
    "limits.py": "from shop.cart import LIMIT, os\n",
    "labels.py": "from shop import new_cart\nnew_cart(None).label('')\n",
    "big.py": "from shop.cart import Cart\nclass Big(Cart): ...\n",
    "bigger.py": "from big import Big\nBig\n",
    **{f"other_{number}.py": "import os\n" for number in range(FEW)},
}


@pytest.fixture(autouse=True)
def much_code(monkeypatch):
    monkeypatch.setattr("fixer_bot.reviewers.types.dependents.LITTLE_CODE", 0)


def change_to(context, old, new):
    source = context.base.text("shop/cart.py")
    assert old in source
    return Change.between(
        context.base, context.base.edited({"shop/cart.py": source.replace(old, new).encode()})
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return prefix", "return prefix * 2", ""),
        ("LIMIT = 10", "LIMIT = 11\nSTEP = 1", ""),
        ("self, prefix", "self, prefix, suffix=''", "labels"),
        ("LIMIT = 10", "LIMIT = '10'", "limits"),
        ("import os\n", "", "limits"),
        ("def empty(", "def empty(size, ", "labels renamed shop/__init__"),
        ("self.size = 0", "self.size = ''", "big bigger labels renamed shop/__init__ shop/till"),
    ],
)
def test_other_files_are_checked_only_if_they_may_use_what_changed(project, old, new, expected):
    found = dependents(change_to(project.write(FILES).context(), old, new), lambda path: False)
    assert [path.removesuffix(".py") for path in found.files] == expected.split()


def test_where_the_importers_are_little_code_all_are_checked(project, monkeypatch):
    monkeypatch.setattr("fixer_bot.reviewers.types.dependents.LITTLE_CODE", 2000)
    change = change_to(project.write(FILES).context(), "LIMIT = 10", "LIMIT = '10'")
    assert {"limits.py", "bigger.py"} <= set(dependents(change, lambda path: False).files)


def test_with_a_plugin_a_file_may_use_a_module_that_it_does_not_import(project):
    view = "from django.conf import settings\nsettings.LIMIT + 1\n"
    context = project.write({"settings.py": "LIMIT = 1\n", "view.py": view, "other.py": ""}).context()
    change = Change.between(context.base, context.base.edited({"settings.py": b"LIMIT = ''\n"}))
    assert dependents(change, lambda path: False).files == ()
    assert dependents(change, lambda path: False, has_plugins=True).files == ("view.py",)


def test_unannotated_tests_are_checked_only_if_they_name_the_member_that_changed(project):
    test = "from shop.cart import Cart\ndef test_it(){}:\n    Cart(None).{}\n"
    files = {
        "tests/test_label.py": test.format("", "label('')"),
        "tests/test_size.py": test.format("", "size"),
        "tests/test_typed.py": test.format(" -> None", "size"),
    }
    context = project.write({"shop/cart.py": CART, **files}).context()
    found = dependents(change_to(context, "self, prefix", "self, prefix, suffix"), lambda path: False)
    assert found.files == ("tests/test_label.py", "tests/test_typed.py")


def test_much_untyped_code_is_checked_nearest_first_and_the_rest_is_owned_up_to(project, monkeypatch):
    monkeypatch.setattr("fixer_bot.reviewers.types.dependents.MUCH_UNTYPED_CODE", 0)
    monkeypatch.setattr("fixer_bot.reviewers.types.dependents.UNTYPED_ALLOWANCE", 1)
    user = "from shop.cart import Cart\ndef of(till):\n    return Cart(till).{}\n"
    files = {"shop/cart.py": CART, "a.py": user.format("label"), "b.py": user.format("label('')")}
    change = change_to(project.write(files).context(), "self, prefix", "self, prefix, suffix")
    assert dependents(change, lambda path: False) == Dependents(("a.py",), left_out=("b.py",))
    assert dependents(change, lambda path: True) == Dependents(("a.py", "b.py"))


def test_an_edit_to_a_body_passes_on_its_own_and_a_fault_in_one_is_still_found(project):
    context = project.commit(FILES).context()
    verdict = Types().review(change_to(context, "super().total()", "super().total() + tax + LIMIT"), context)
    assert (verdict.status, verdict.detail) == ("passed", "mypy checked the edited parts of 1 file")
    # Cart.total takes a tax; Base.total, which `super()` means, doesn't.
    verdict = Types().review(change_to(context, "super().total()", "super().total(tax)"), context)
    assert [(each.rule, each.place) for each in verdict.findings] == [("types/call-arg", "shop/cart.py:19")]


def test_a_new_file_and_an_edited_test_pass_with_the_edited_parts_and_a_fault_in_either_is_found(project):
    test = "from shop.cart import LIMIT\n\ndef test_limit({}):\n    assert {}\n"
    context = project.commit(FILES | {"tests/test_limit.py": test.format("", "LIMIT")}).context()

    def verdict(asserted, added):
        files = {"tests/test_limit.py": test.format("capsys", asserted), "shop/new.py": added}
        candidate = context.base.edited({path: source.encode() for path, source in files.items()})
        return Types().review(Change.between(context.base, candidate), context)

    assert verdict("LIMIT > 1", "A = 1\n").detail == "mypy checked the edited parts of 2 files"
    assert [found.place for found in verdict("LIMIT > 1", "A: str = 1\n").findings] == ["shop/new.py:1"]
    assert [found.place for found in verdict("LIMIT()", "A = 1\n").findings] == ["tests/test_limit.py:4"]


def test_a_cached_version_of_a_file_is_dropped_when_a_commit_changes_its_interface(project):
    def status(context):
        return (
            Types()
            .review(change_to(context, "return prefix", "return self.till.ring(self) + 1"), context)
            .status
        )

    context = project.commit(FILES).context()
    assert status(context) == "passed"
    till = FILES["shop/till.py"].replace("int", "str").replace("return 1", "return ''")
    later = context.base.edited({"shop/till.py": till.encode()})
    assert status(replace(context, base=later)) == "failed"


def test_old_errors_cost_no_search_of_the_project_each(project, monkeypatch):
    old = "class Thing: pass\nclass Old: pass\n\ndef test_old():\n"
    old += "".join(f"    Old().old_{n}\n" for n in range(20))
    project.write({"tests/test_thing.py": old})
    searched, grep = [], Tree.grep
    monkeypatch.setattr(
        Tree, "grep", lambda *given, **more: searched.append(given[1]) or grep(*given, **more)
    )
    verdict = project.review(Types(), {"tests/test_thing.py": old + "    Thing().nowhere\n"})
    assert [(found.rule, found.line) for found in verdict.findings] == [("types/attr-defined", 25)]
    assert not [words for words in searched if any(word.startswith("old_") for word in words)]


@pytest.mark.parametrize(
    ("header", "is_probed"),
    [("Generic[T]", True), ("list[T], Generic[T]", True), ("list[str]", True), ("list[T]", False)],
)
def test_a_method_of_a_generic_class_or_of_one_imported_again_is_checked_alone(project, header, is_probed):
    item = "T" if "T" in header else "str"
    box = f"from typing import Generic, TypeVar\nT = TypeVar('T')\nclass Box({header}):\n    item: {item}\n"
    box += f"    def get(self) -> {item}:\n        return RESULT\n"
    box += "if __name__ == '__main__':\n    from shop.box import Box\n"
    context = project.commit(FILES | {"shop/box.py": box.replace("RESULT", "self.item")}).context()

    def verdict_with(result):
        candidate = context.base.edited({"shop/box.py": box.replace("RESULT", result).encode()})
        return Types().review(Change.between(context.base, candidate), context)

    right = verdict_with("[self.item][0]")
    assert (right.status, "edited parts" in right.detail) == ("passed", is_probed)
    assert [found.rule for found in verdict_with("[self.item]").findings] == ["types/return-value"]
