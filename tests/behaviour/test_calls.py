from dataclasses import dataclass
from functools import cached_property

import pytest

from fixer_bot.running.worker.behaviour.calls import caught, varied
from fixer_bot.running.worker.behaviour.showing import shown, state_of


def usage(name, args=(), *rest, prefix="Usage: ", **options):
    return caught(usage, locals())


def written(call, **hints):
    return [other.written("usage") for other in varied(call, usage, **hints)]


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (usage("ls"), "usage('ls')"),
        (usage(name="ls", args=[1]), "usage('ls', [1])"),
        (usage("ls", prefix="", wide=True), "usage('ls', prefix='', wide=True)"),
        (usage("ls", (), 1, 2), "usage('ls', (), 1, 2)"),
    ],
)
def test_a_call_is_made_again_as_it_was_but_for_its_defaults(call, text):
    assert call.written("usage") == text
    assert call.make(usage) == call


def test_every_parameter_gets_its_empty_value_before_any_gets_a_far_one():
    first = written(usage("ls", [7], wide=True))[:8]
    assert "usage('', [7], wide=True)" in first
    assert "usage('ls', [], wide=True)" in first
    assert "usage('ls', [7], wide=True, prefix='')" in first
    assert "usage('ls', [7], wide=False)" in first


def test_items_and_the_changes_own_constants_are_tried():
    found = written(usage(3, ["a"]), constants=[500, 2])
    assert {"usage(501, ['a'])", "usage(3, [''])", "usage(3, ['a', 'a', 'a'])"} <= set(found)
    assert len(found) == len(set(found))


def test_none_is_given_only_where_it_is_taken_and_nothing_ordinary_stands_for_it():
    assert "usage(None)" not in written(usage("ls"))
    assert "usage(None)" in written(usage("ls"), optional=["name"])
    assert {other.nature for other in varied(usage(None), usage) if other.varied == "name"} == {"odd"}


class Cart:
    def __init__(self, items):
        self.items, self._log = items, []

    @cached_property
    def total(self):
        return sum(self.items)


def count(cart):
    return caught(count, locals()), len(cart.items)


def test_an_attribute_that_the_function_names_is_varied_in_a_copy():
    cart = Cart([5])
    others = varied(count(cart)[0], count)
    assert {other.varied for other in others} == {"cart.items"}
    assert others[0].written("count") == "count(<Cart items=[5]>) with cart.items = []"
    assert (others[0].copy().make(count)[1], cart.items) == (0, [5])


@dataclass(slots=True)
class Line:
    cart: Cart


@pytest.mark.parametrize(
    ("one", "other"),
    [({1: 2, 3: 4}, {3: 4, 1: 2}), (0.1 + 0.2, 0.3), (Cart([1]), Cart([1])), (lambda: 1, lambda: 2)],
)
def test_what_is_equal_to_a_caller_is_shown_alike(one, other):
    assert shown(one) == shown(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [(1, True), ([1], (1,)), (Cart([1]), Cart([2])), ("a " * 5000 + "b", "a " * 5000 + "c")],
    ids=range(4),
)
def test_what_is_not_is_shown_apart(one, other):
    assert shown(one) != shown(other)


def test_state_follows_slots_and_cycles_and_leaves_out_caches():
    line = Line(Cart([1]))
    line.cart.line = line
    before = state_of({"line": line})
    assert before["line.cart.items"] == "[1]"
    assert line.cart.total == 1
    assert state_of({"line": line}) == before
