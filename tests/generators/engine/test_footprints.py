from fixer_bot.generators.engine.weighing.footprints import Drift, Footprint, drift

ROWS = frozenset({"if a:", "return 1", "return 2"})
EARLY, LATE = frozenset({"if a:", "return 1"}), frozenset({"if a:", "return 2"})
BEFORE = Footprint(ROWS, EARLY | LATE, {"early": EARLY, "late": LATE})


def with_new_condition(in_variations, **by_test):
    def edited(lines):
        return lines - {"if a:"} | {"if a and b:"}

    after = Footprint(edited(ROWS), edited(in_variations), {k: edited(v) for k, v in by_test.items()})
    return drift(BEFORE, after)


def test_tests_that_keep_to_their_lines_speak_for_an_edit():
    found = with_new_condition(ROWS, early=EARLY, late=LATE)
    assert found == Drift(tests_on_their_way=2)


def test_a_passing_test_that_is_sent_another_way_speaks_against_it():
    found = with_new_condition(ROWS, early=LATE, late=LATE)
    assert found == Drift(diverts_a_test=True)


def test_so_does_a_branch_that_nothing_reaches_any_more():
    assert with_new_condition(LATE, early=LATE, late=LATE).strands_code
