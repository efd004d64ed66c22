from fixer_bot.behaviour.variations import variations
from fixer_bot.python.source import Source


def last_steps(steps, others=(), functions=None, most=200):
    return [each.steps[-1] for each in variations(steps, others, functions or {}, most)]


def test_the_example_comes_first_and_an_assert_becomes_the_value_that_it_asks_about():
    assert last_steps(["assert price(3) == 30"])[0] == "price(3)"
    assert last_steps(["assert 3 in sizes()"])[0] == "3 in sizes()"


def test_numbers_text_and_collections_are_varied_one_at_a_time():
    found = last_steps(["f(7, 'a-12', [1, 2], up=True)"])
    for wanted in (
        "f(0, 'a-12', [1, 2], up=True)",
        "f(7, 'a-13', [1, 2], up=True)",
        "f(7, 'a-12', [], up=True)",
        "f(7, 'a-12', [1, 2], up=False)",
        "f(7, 'a-12', [1, 2])",
    ):
        assert wanted in found


def test_inputs_are_borrowed_from_the_projects_tests():
    tests = Source.of("test_it.py", "def test_it():\n    assert shop.price('gift card') == other('no')\n")
    found = last_steps(["price('pen')"], [tests])
    assert "price('gift card')" in found and "price('no')" not in found


def test_a_limit_is_shared_between_the_values():
    assert last_steps(["f(5, 9)"], most=3)[2:] == ["f(5)", "f(5, 10)", "f(6, 9)"]


def test_an_option_that_the_example_leaves_out_is_added():
    tests = Source.of("test_it.py", "price('ink', currency='EUR')")
    defined = Source.of("shop.py", "def price(item, *, taxed=True, currency=None): pass").functions
    found = last_steps(["price('pen')"], [tests], {"price": defined})
    assert {"price('pen', currency='EUR')", "price('pen', taxed=False)"} <= set(found)


def test_the_examples_questions_are_put_a_second_time():
    again = variations(["it = count()", "next(it)"], (), {}, 10)[1]
    assert (again.steps[1:], again.repeats) == (["next(it)", "next(it)"], ((1, 2),))


def test_operands_change_places_and_a_view_gives_way_to_its_owner():
    assert "(point(5) | holed)" in last_steps(["holed | point(5)"])
    assert len(last_steps(["f(lambda: ages.values())"])) > 1
    assert "find(ages, adult)" in last_steps(["find(ages.values(), adult)"])
